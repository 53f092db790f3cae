"""The words, tables and figures of `explain`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Frame
from metatest.report import charts, shares, shuffling, version1
from metatest.report.compare import agreement_facts
from metatest.report.fit import (
    EDGES_SECTION,
    aware_sentence,
    model_name,
    partition_charts,
    search_sentence,
    values_section,
    weights_sentence,
)
from metatest.report.inputs import ASSUMPTION, input_section
from metatest.report.map_files import MAP_SECTION
from metatest.report.methods import label_sentence, unlabelled_sentence
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import is_lowest, number, plural, probability, score
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.explanation import Explanation


_TEST_BACKGROUND = (
    "The test deals the annotation out again at random, many times, and counts how often chance fits the edges as "
    "well. Passing it shows a relation, not a cause or a meaning: any labels that follow real modules pass, even "
    "arbitrary ones."
)
_LENGTH_BACKGROUND = (
    "A description length is the information needed to write the network down with a model's help, in nats (1.44 "
    "bits each). The plain and the aware fit are different partitions, so their numbers of blocks may differ. The "
    "map and the tables use the plain one."
)
_LENGTH_TITLES = {
    "null": "null: no structure",
    "chance": "chance: shuffled labels as the blocks",
    "labels": "labels: the labels as the blocks",
    "plain": "plain: the best fit without the annotation",
    "aware": "aware: the best fit that knows it",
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
    if result.blocks is not None and result.addition:  # what is not added may yet be explained by the given one
        named["blocks"] = result.blocks.drop(columns="unexplained")
    return {name: table for name, table in named.items() if table is not None}


def summary(result: Explanation) -> Summary:
    derived = result.options["derived"]
    remarks = [] if derived else [f"{ASSUMPTION} If they are clusters of this network, use derived=True (--derived)."]
    if result.definitions == 1:
        remarks.append(version1.NOTE)
    sections = [
        shares.share_section(result),
        *shares.where_sections(result),
        MAP_SECTION,
        *values_section(result.nodes),
        _test_section(result),
        Section(
            f"Description lengths (nats; shorter is better; {model_name(result.options)} model)",
            facts=_length_facts(result),
            figures=["lengths"],
            background=_LENGTH_BACKGROUND,
        ),
        _agreement_section(result),
        EDGES_SECTION,
        input_section(result, *remarks),
    ]
    return Summary(f"Does {result.annotation} explain {result.network_name}?", result.reason, sections)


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
    matched = f"shuffles {shuffling.among(result)}, which decide the verdict"
    free = f"shuffles {shuffling.among(result, 'free')}, which even labels that only follow degree can beat"
    facts = [
        shuffling.pvalue_fact("matched", result.pvalue, shuffling.lone_z(result), n_resamples, matched),
        shuffling.pvalue_fact("free", result.pvalue_free, None, n_resamples, free),
    ]
    if result.qvalue is not None:
        lost = "; no longer significant" if result.pvalue <= result.options["alpha"] < result.qvalue else ""
        facts.append(
            Fact(
                "adjusted",
                f"q {'<=' if is_lowest(result.pvalue, n_resamples) else '='} {probability(result.qvalue)}",
                f"for the number of annotations tested{lost}",
            )
        )
    if result.concentration is not None:
        facts += shuffling.statistic_facts(result)
    remarks, figures = shuffling.why_two_statistics(result), list(shuffling.null_charts(result))
    return Section("Shuffle tests", remarks, facts, figures=figures, background=_TEST_BACKGROUND)


def _agreement_section(result: Explanation) -> Section:
    heading = "Agreement of the labels with the plain fit's blocks"
    if result.n_blocks == 1:
        text = (
            "The plain fit finds no blocks at all, so agreement with it is "
            f"{score(result.agreement.ami)} (AMI) whatever the labels are. That does not make them wrong."
        )
        return Section(heading, [text], figures=["contingency"])
    low = result.agreement.ami < 0.5 and result.verdict in ("explains", "partial")
    caution = (
        ["Low agreement does not make the labels wrong: a network can have several good partitions."] if low else []
    )
    return Section(heading, caution, agreement_facts(result.agreement, "label", "block"), figures=["contingency"])


def figures(result: Explanation) -> dict[str, Chart]:
    drawn = {} if result.definitions == 1 else {"explained": shares.lead_chart(result)}
    lengths = {_LENGTH_TITLES[name]: value for name, value in vars(result.lengths).items() if not np.isnan(value)}
    drawn["lengths"] = charts.lengths(lengths, [_LENGTH_TITLES["labels"], _LENGTH_TITLES["aware"]])
    return drawn | shuffling.null_charts(result) | partition_charts(result)


def methods(result: Explanation) -> list[str]:
    if result.options["derived"]:
        test = [
            "As the labels were derived from the edges, they paid for their partition and were judged on lengths alone."
        ]
    else:
        given = "The labels were taken as given, at no partition cost."
        test = [aware_sentence(result), given, *shuffling.shuffle_sentences(result)]
        if result.pvalue is not None:
            test.append(f"The significance level was {result.options['alpha']:g}.")
    agreement = "Agreement with the fitted blocks was measured by adjusted mutual information (Vinh et al. 2010)."
    return [
        label_sentence(result),
        unlabelled_sentence(result.options["unlabelled"]) if result.coverage < 1 else "",
        search_sentence(result.options),
        weights_sentence(result),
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
        "The weights of the terms were cross-validated tenfold.",
        "The 95% interval came from resampling nodes and restarts of the search.",
    ]
    if result.addition:
        sentences.append(
            f"The share and the saving were those of the annotation together with {result.addition.given}, less those "
            f"of {result.addition.given} alone."
        )
    return sentences


VIEW = View(
    headline=headline, tables=tables, summary=summary, charts=figures, methods=methods, terms=shares.terms_with_members
)
