"""The methods paragraph, and the sentences that several verbs use in it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from metatest.model.provenance import Provenance
from metatest.report.citations import cited_in
from metatest.report.inputs import KIND_FILTERS, annotated_nodes, kind_of
from metatest.report.text import plural

if TYPE_CHECKING:
    from metatest.analyses.explanation import Explanation
    from metatest.analyses.fit import Fit
    from metatest.analyses.result import NetworkRecord, Presentable, Result

OVERLAP_RULE = "Where terms overlapped, each node took its smallest term with at least two members in the network."
SHORT_MODEL_NAMES = {"dc": "degree-corrected", "poisson": "Poisson", "bernoulli": "Bernoulli"}
MODEL_NAMES = SHORT_MODEL_NAMES | {"dc": "degree-corrected (Karrer and Newman 2011)"}


def with_references(result: Presentable) -> str:
    text = paragraph(result)
    return "\n".join([text, "", *cited_in(text)]).strip()


def paragraph(result: Presentable) -> str:
    members = result.members
    sentences = [_network_sentence(member.network) for member in members if member.network]
    sentences += [_annotation_sentence(member) for member in members if member.matches is not None]
    sentences += _member_sentences(result)
    if members[0] is not result:
        sentences += result.view.methods(result)
    sentences.append(_software_sentence(members[0]))
    return " ".join(dict.fromkeys(filter(None, sentences)))


def _member_sentences(result: Presentable) -> list[str]:
    """Each sentence once. One that holds for only some of the results says for which."""
    holders: dict[str, list[Result]] = {}
    for member in result.members:
        for sentence in dict.fromkeys(filter(None, member.view.methods(member))):
            holders.setdefault(sentence, []).append(member)
    return [
        sentence if len(members) == len(result.members) else f"For {_naming(members, result)}: {sentence}"
        for sentence, members in holders.items()
    ]


def _naming(members: list[Result], result: Presentable) -> str:
    if len({member.network_name for member in result.members}) == 1:
        return ", ".join(str(member.annotation) for member in members)
    return ", ".join(f"{member.annotation} on {member.network_name}" for member in members)


def _network_sentence(network: NetworkRecord) -> str:
    return (
        f"The network ({'; '.join([network.name, *_choices(network.provenance)])}) had "
        f"{plural(network.n_nodes, 'node')} and {plural(network.n_edges, 'edge')}, and was taken as "
        f"{kind_of(network)}, without self-loops or repeated edges."
    )


def _annotation_sentence(result: Result) -> str:
    subject = f"The annotation {result.annotation}"
    if details := "; ".join([*result.provenance.files, *_choices(result.provenance)]):
        subject += f" ({details})"
    return f"{subject} had terms on {annotated_nodes(result)} in {result.network_name}."


def _software_sentence(result: Result) -> str:
    sentence = f"The analysis used metatest {result.versions['metatest']}"
    if "graph-tool" in result.versions:
        sentence += f" and graph-tool {result.versions['graph-tool']} (Peixoto 2014)"
    if result.seed is not None:
        sentence += f", with random seed {result.seed}"
    return f"{sentence}."


def _choices(provenance: Provenance) -> list[str]:
    choices = list(provenance.releases)
    for key, value in provenance.filters.items():
        if key not in ("format", "header", *KIND_FILTERS) and value != []:
            text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else value
            choices.append(f"{key.replace('_', ' ')}: {text}")
    return choices


def label_sentence(result: Fit | Explanation) -> str:
    """How each node got its one label, if it had a choice."""
    if "value" in result.nodes:
        return (
            "Numbers were coded as overlapping quantile ranges; where one label a node was needed, it was one of up "
            "to eight quantile groups."
        )
    if result.matches is None or (result.matches["terms"] <= 1).all():
        return ""
    if result.definitions == 1:
        return OVERLAP_RULE
    return "Where one label a node was needed, it was its smallest term with at least two members in the network."


def unlabelled_sentence(unlabelled: str) -> str:
    if unlabelled == "drop":
        return "Unlabelled nodes were removed."
    return "Unlabelled nodes formed one group, which shuffles held in place."
