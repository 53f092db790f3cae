"""The words and figure of `bestest`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.report import charts
from metatest.report.inputs import ASSUMPTION, coverage_facts, input_section
from metatest.report.methods import MODEL_NAMES, OVERLAP_RULE, unlabelled_sentence
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, show_pvalue
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.bestest import BestestResult


def pvalue_fact(label: str, pvalue: float, z: float | None, n_resamples: int, how: str) -> Fact:
    n_matching = round(pvalue * (n_resamples + 1)) - 1
    outcome = (
        f"{n_matching:,} of {n_resamples:,} did as well"
        if n_matching
        else f"the floor: none of {n_resamples:,} did as well"
    )
    return Fact(
        label,
        show_pvalue(pvalue, n_resamples),
        f"{how}; {outcome}{'' if z is None else f' (z = {number(z)})'}",
    )


def headline(result: BestestResult) -> dict[str, Any]:
    names = (
        "annotation",
        "pvalue",
        "z",
        "statistic",
        "coverage",
        "n_groups",
        "n_movable",
        "n_labelled",
        "testable",
    )
    return {name: getattr(result, name) for name in names}


def _shuffle(result: BestestResult) -> str:
    among = "nodes of equal degree" if result.options["null"] == "degree" else "all labelled nodes"
    return f"among {among}" + (f", within the groups of {result.options['given']}" if result.options["given"] else "")


def summary(result: BestestResult) -> Summary:
    n_resamples = result.options["n_resamples"]
    shown = show_pvalue(result.pvalue, n_resamples)
    if not result.testable:
        lead = f"{result.annotation} cannot be tested: shuffling {_shuffle(result)} gives too few different outcomes."
    elif 1 / (n_resamples + 1) > result.options["alpha"]:
        lead = (
            f"{n_resamples} shuffles are too few to show whether {result.annotation} is related to the edges ({shown})."
        )
    elif result.pvalue <= result.options["alpha"]:
        lead = (
            f"{result.annotation} is related to the edges: it fits them better than labels shuffled "
            f"{_shuffle(result)} ({shown})."
        )
    else:
        lead = (
            f"There is no evidence that {result.annotation} fits the edges better than labels shuffled "
            f"{_shuffle(result)} ({shown})."
        )
    facts = [
        pvalue_fact("p-value", result.pvalue, result.z, n_resamples, f"shuffles {_shuffle(result)}"),
        Fact(
            "observed",
            number(result.statistic),
            f"entropy of the {result.options['model']} block model, in nats; lower fits better",
        ),
        Fact("shuffled", number(result.null_distribution.mean()), "its mean over the shuffles"),
        *coverage_facts(result.coverage, result.n_labelled, result.n_groups, result.n_movable),
    ]
    caution = (
        "A free shuffle also rewards labels that merely follow degree." if result.options["null"] == "free" else ""
    )
    title = f"Is {result.annotation} related to {result.network_name}?"
    return Summary(title, lead, [Section("Shuffle test", facts=facts), input_section(result, caution, ASSUMPTION)])


def figures(result: BestestResult) -> dict[str, Chart]:
    shown = show_pvalue(result.pvalue, result.options["n_resamples"])
    return {"null": charts.null_distribution(result.null_distribution, result.statistic, shown)}


def methods(result: BestestResult) -> list[str]:
    return [
        OVERLAP_RULE,
        unlabelled_sentence(result.options["unlabelled"]),
        f"The entropy of the {MODEL_NAMES[result.options['model']]} stochastic block model under "
        "the labels was compared "
        f"with that under {result.options['n_resamples']:,} shuffles of the labels "
        f"{_shuffle(result)} (Peel et al. 2017).",
    ]


VIEW = View(headline=headline, summary=summary, charts=figures, methods=methods)
