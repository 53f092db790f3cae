"""The words, tables and figures of `explain`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Frame
from metatest.report import charts
from metatest.report.bestest import pvalue_fact
from metatest.report.compare import agreement_facts
from metatest.report.fit import AWARE_SENTENCE, model_name, partition_charts, search_sentence
from metatest.report.inputs import ASSUMPTION, coverage_facts, input_section
from metatest.report.methods import OVERLAP_RULE, unlabelled_sentence
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural, probability, score, share, show_pvalue
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.explanation import Explanation


def headline(result: Explanation) -> dict[str, Any]:
    names = (
        "annotation",
        "verdict",
        "gain",
        "noise",
        "explained",
        "saving",
        "pvalue",
        "qvalue",
        "pvalue_free",
        "coverage",
        "n_groups",
    )
    row = {name: np.nan if getattr(result, name) is None else getattr(result, name) for name in names}
    return row | {"ami": result.agreement.ami, "ari": result.agreement.ari} | vars(result.lengths)


def tables(result: Explanation) -> dict[str, Frame]:
    return {"nodes": result.nodes}


def summary(result: Explanation) -> Summary:
    derived = result.options["derived"]
    sections = [
        Section(
            f"Description lengths (nats; shorter is better; {model_name(result.options)} model)",
            ["A length is the information needed to write the network down; a nat is 1.44 bits."],
            _length_facts(result),
        ),
        _test_section(result),
        _agreement_section(result),
        Section(
            "Coverage",
            facts=coverage_facts(
                result.coverage, result.n_labelled, result.n_groups, None if derived else result.n_movable
            ),
        ),
        input_section(
            result,
            "" if derived else f"{ASSUMPTION} If they are clusters of this network, use derived=True (--derived).",
        ),
    ]
    return Summary(f"Does {result.annotation} explain {result.network_name}?", result.reason, sections)


def _length_facts(result: Explanation) -> list[Fact]:
    lengths, paid = result.lengths, ", paying for the partition" * result.options["derived"]
    return [
        Fact("null", number(lengths.null), "one block: no structure at all"),
        Fact("chance", number(lengths.chance), f"the labels shuffled among nodes of equal degree{paid}"),
        Fact("labels", number(lengths.labels), f"the labels as the blocks{paid}"),
        Fact(
            "plain",
            number(lengths.plain),
            f"the best fit without the labels ({plural(result.n_blocks, 'block')})",
        ),
        Fact(
            "aware",
            number(lengths.aware),
            f"the best fit that knows the labels ({plural(result.n_aware_blocks, 'block')})",
        ),
        Fact(
            "saving",
            number(result.saving),
            "plain - aware: what knowing the labels saves, roughly a log Bayes factor",
        ),
        Fact(
            "explained",
            share(result.explained),
            "of the gain over chance in the best fit, the share that the labels give alone",
        ),
    ]


def _test_section(result: Explanation) -> Section:
    if result.pvalue is None or result.pvalue_free is None:
        cause = (
            "Labels made from these edges would pass any shuffle test."
            if result.options["derived"]
            else "One group cannot be shuffled."
        )
        return Section("Shuffle tests", [f"There is no p-value. {cause}"])
    n_resamples = result.options["n_resamples"]
    facts = [
        pvalue_fact("degree-matched", result.pvalue, result.z, n_resamples, "decides the verdict"),
        pvalue_fact("free", result.pvalue_free, result.z_free, n_resamples, "degree alone can pass it"),
    ]
    if result.qvalue is not None:
        lost = "; no longer significant" * (result.pvalue <= result.options["alpha"] < result.qvalue)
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
    caution = ["Low agreement does not make the labels wrong: a network can have several good partitions."] * low
    return Section(heading, caution, agreement_facts(result.agreement, "label", "block"))


def figures(result: Explanation) -> dict[str, Chart]:
    titles = (
        "null: one block",
        "chance: shuffled labels",
        "labels as blocks",
        "plain: fit without labels",
        "aware: fit with labels",
    )
    found = {"lengths": charts.lengths(dict(zip(titles, vars(result.lengths).values(), strict=True)), titles[2::2])}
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
            AWARE_SENTENCE,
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
        agreement,
    ]


VIEW = View(headline=headline, tables=tables, summary=summary, charts=figures, methods=methods)
