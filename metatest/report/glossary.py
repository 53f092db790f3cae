"""The words that a page explains at its foot. docs/glossary.md has the same meanings, and more words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from metatest.report.summary import Summary

MEANINGS = {
    "annotation": "Something known about the nodes, such as their complexes, GO terms or abundance.",
    "block": "A group of nodes that link to the rest of the network in the same way, found from the edges. A dense "
    "complex can be a block, but so can a set of hubs, or many nodes with few links.",
    "degree": "The number of edges that a node has.",
    "description length": "The information needed to write the network down with a model's help. A model that "
    "captures more of the network gives a shorter one.",
    "edge": "A link between two nodes, such as an interaction.",
    "label": "The one term that stands for a node where only one can: its smallest term with at least two members in "
    "the network, or its range of values.",
    "nat": "The unit of description lengths, equal to 1.44 bits. Saving 5 nats makes the network about 150 times as "
    "probable.",
    "node": "One of the things that the network links, such as a protein.",
    "pattern": "All that the blocks say about where each node's links go, beyond what the degrees say.",
    "shuffle": "The same annotation dealt out again at random, to see what chance alone would give. By default a node "
    "swaps only with one that has as many edges, because well-studied nodes have both more edges and more terms.",
    "term": "One named set of nodes in an annotation, such as a complex. A node can have several.",
}


def used_in(summaries: Sequence[Summary]) -> dict[str, str]:
    texts = [summary.lead for summary in summaries]
    for section in (section for summary in summaries for section in summary.sections):
        texts += [section.heading, section.background, *section.text, *section.columns.values()]
        texts += [fact.meaning for fact in section.facts]
    text = " ".join(texts).lower()
    return {word: meaning for word, meaning in MEANINGS.items() if re.search(rf"\b{word}[sd]?\b", text)}
