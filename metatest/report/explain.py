"""The words, tables and figures of `explain`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Frame
from metatest.report import charts, version1
from metatest.report.bestest import pvalue_fact
from metatest.report.compare import agreement_facts
from metatest.report.fit import aware_sentence, model_name, partition_charts, search_sentence
from metatest.report.inputs import ASSUMPTION, coverage_facts, input_section
from metatest.report.methods import OVERLAP_RULE, unlabelled_sentence
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural, probability, score, share, show_pvalue
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.explanation import Explanation


TERM_COLUMNS = {
    "size": "members in the network",
    "part": "the term's part of the share explained; with that of the unlabelled nodes, the parts add up to it",
    "explained": "the share explained among its members alone",
    "block": "the block that holds most of its members",
}
BLOCK_COLUMNS = {
    "labelled": "its nodes that have a label",
    "share": "its share of the pattern in the links",
    "explained": "the share explained among its nodes alone",
    "best_terms": "the terms whose members are most nearly the block's",
}


def headline(result: Explanation) -> dict[str, Any]:
    low, high = result.explained_interval or (None, None)
    row: dict[str, Any] = {"annotation": result.annotation, "verdict": result.verdict, "explained": result.explained}
    row |= {"explained_low": low, "explained_high": high}
    names = ("saving", "unique", "tied", "pvalue", "qvalue", "pvalue_free", "coverage", "n_groups", "gain", "noise")
    row |= {name: getattr(result, name) for name in names}
    row |= {"ami": result.agreement.ami, "ari": result.agreement.ari} | vars(result.lengths)
    return {name: np.nan if value is None else value for name, value in row.items()}


def tables(result: Explanation) -> dict[str, Frame]:
    named = {"nodes": result.nodes, "terms": result.terms, "blocks": result.blocks}
    return {name: table for name, table in named.items() if table is not None}


def summary(result: Explanation) -> Summary:
    derived = result.options["derived"]
    remarks = [] if derived else [f"{ASSUMPTION} If they are clusters of this network, use derived=True (--derived)."]
    if result.definitions == 1:
        remarks.append(version1.NOTE)
    coverage = coverage_facts(
        result.coverage, result.n_labelled, result.n_groups, None if derived else result.n_movable
    )
    sections = [
        Section("How much it explains", facts=[*_share_facts(result), *coverage]),
        *_where_sections(result),
        Section(
            f"Description lengths (nats; shorter is better; {model_name(result.options)} model)",
            ["A length is the information needed to write the network down; a nat is 1.44 bits."],
            _length_facts(result),
        ),
        _test_section(result),
        _agreement_section(result),
        input_section(result, *remarks),
    ]
    return Summary(f"Does {result.annotation} explain {result.network_name}?", result.reason, sections)


def _share_facts(result: Explanation) -> list[Fact]:
    if result.definitions == 1:
        return [Fact("explained", share(result.explained), version1.EXPLAINED)]
    meaning = "how well it predicts where each node's links go, as a share of how well the node's fitted block does"
    if (addition := result.addition) is None:
        return [Fact("explained", share(result.explained), meaning)]
    facts = [
        Fact("given alone", share(addition.given_explained), f"{addition.given}: {meaning}"),
        Fact("together", share(addition.joint_explained), f"{addition.given} and {result.annotation}"),
        Fact("added", share(result.explained), f"the difference, which saves {number(result.saving)} nats"),
    ]
    for name, part, verb in (("inside", addition.inside, "labels"), ("outside", addition.outside, "does not label")):
        nodes = f"{plural(part.n_nodes, 'node')} that {addition.given} {verb}"
        facts.append(
            Fact(name, share(part.explained), f"the part added at the {nodes}, with {number(part.saving)} nats")
        )
    return facts


def _where_sections(result: Explanation) -> list[Section]:
    if result.terms is None or result.blocks is None or result.verdict not in ("explains", "partial"):
        return []
    terms = result.terms[result.terms["same_as"] == ""]
    brief = ["name", "size", "part", "explained"]
    sections = [Section("The terms that account for most", table=terms, rows=5, brief=brief, columns=TERM_COLUMNS)]
    if len(result.blocks) > 1:
        missed = result.blocks["share"] * (1 - result.blocks["explained"])
        blocks = result.blocks.loc[missed.sort_values(ascending=False, kind="stable").index]
        sections.append(
            Section("The blocks, from where most is left unexplained", table=blocks, rows=5, columns=BLOCK_COLUMNS)
        )
    return sections


def _length_facts(result: Explanation) -> list[Fact]:
    lengths = result.lengths
    paid = ", paying for the partition" if result.options["derived"] else ""
    known = "both annotations" if result.addition else "the annotation"
    facts = [Fact("null", number(lengths.null), "no structure at all")]
    if not np.isnan(lengths.labels):
        facts += [
            Fact("chance", number(lengths.chance), f"shuffled labels as the blocks{paid}"),
            Fact("labels", number(lengths.labels), f"the labels as the blocks{paid}"),
        ]
    saving = "plain - aware: what knowing the annotation saves, roughly a log Bayes factor"
    if result.addition:
        saving = (
            f"plain - aware, less the {number(result.addition.given_saving)} that {result.addition.given} saves alone"
        )
    return [
        *facts,
        Fact(
            "plain", number(lengths.plain), f"the best fit without the annotation ({plural(result.n_blocks, 'block')})"
        ),
        Fact(
            "aware",
            number(lengths.aware),
            f"the best fit that knows {known} ({plural(result.n_aware_blocks, 'block')})",
        ),
        Fact("saving", number(result.saving), saving),
    ]


def _test_section(result: Explanation) -> Section:
    if result.pvalue is None or result.pvalue_free is None:
        cause = (
            "Labels made from these edges would pass any shuffle test."
            if result.options["derived"]
            else "No shuffle would change anything."
        )
        return Section("Shuffle tests", [f"There is no p-value. {cause}"])
    n_resamples = result.options["n_resamples"]
    facts = [
        pvalue_fact("degree-matched", result.pvalue, result.z, n_resamples, "decides the verdict"),
        pvalue_fact("free", result.pvalue_free, result.z_free, n_resamples, "degree alone can pass it"),
    ]
    if result.qvalue is not None:
        lost = "; no longer significant" if result.pvalue <= result.options["alpha"] < result.qvalue else ""
        facts.append(
            Fact(
                "adjusted",
                f"q = {probability(result.qvalue)}",
                f"for the number of annotations tested{lost}",
            )
        )
    return Section("Shuffle tests", facts=facts)


def _agreement_section(result: Explanation) -> Section:
    heading = "Agreement of the labels with the plain fit's blocks"
    if result.n_blocks == 1:
        text = (
            "The plain fit finds no blocks at all, so agreement with it is "
            f"{score(result.agreement.ami)} (AMI) whatever the labels are. That does not make them wrong."
        )
        return Section(heading, [text])
    low = result.agreement.ami < 0.5 and result.verdict in ("explains", "partial")
    caution = (
        ["Low agreement does not make the labels wrong: a network can have several good partitions."] if low else []
    )
    return Section(heading, caution, agreement_facts(result.agreement, "label", "block"))


def figures(result: Explanation) -> dict[str, Chart]:
    titles = (
        "null: one block",
        "chance: shuffled labels",
        "labels as blocks",
        "plain: fit without labels",
        "aware: fit with labels",
    )
    lengths = {
        title: value for title, value in zip(titles, vars(result.lengths).values(), strict=True) if not np.isnan(value)
    }
    found = {"lengths": charts.lengths(lengths, ["labels as blocks", "aware: fit with labels"])}
    if result.null_distribution is not None and result.statistic is not None and result.pvalue is not None:
        shown = show_pvalue(result.pvalue, result.options["n_resamples"])
        found["null"] = charts.null_distribution(result.null_distribution, result.statistic, shown)
    return found | partition_charts(result.network, result.nodes)


def methods(result: Explanation) -> list[str]:
    if result.options["derived"]:
        test = [
            "As the labels were derived from the edges, they paid for their partition and were judged on lengths alone."
        ]
    else:
        test = [
            "The labels were taken as given, at no partition cost.",
            aware_sentence(result),
            "Significance came from the entropy of the degree-corrected block model (Karrer and Newman 2011) under "
            f"{result.options['n_resamples']:,} shuffles of the labels among nodes of equal degree, "
            "after Peel et al. 2017, "
            f"at alpha = {result.options['alpha']:g}.",
        ]
    agreement = "Agreement with the fitted blocks was measured by adjusted mutual information (Vinh et al. 2010)."
    return [
        OVERLAP_RULE,
        unlabelled_sentence(result.options["unlabelled"]),
        search_sentence(result.options),
        *test,
        *_share_sentences(result),
        agreement,
    ]


def _share_sentences(result: Explanation) -> list[str]:
    if result.definitions == 1:
        return [version1.EXPLAINED_SENTENCE]
    fit = (
        "without the annotation"
        if result.blocks_without_labels
        else "with the annotation, as none were found without it"
    )
    sentences = [
        "The share explained was the log-likelihood of the blocks of each node's partners given the annotation alone, "
        f"over that given the node's own block, each against no information, for the blocks fitted {fit}.",
        "Its 95% interval came from resampling nodes and restarts of the search.",
    ]
    if result.addition:
        sentences.append(
            f"The share and the saving were those of the annotation together with {result.addition.given}, less those "
            f"of {result.addition.given} alone."
        )
    return sentences


VIEW = View(headline=headline, tables=tables, summary=summary, charts=figures, methods=methods)
