"""The words and figures of `bestest`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.report import shuffling
from metatest.report.inputs import ASSUMPTION, coverage_facts, input_section
from metatest.report.methods import OVERLAP_RULE, unlabelled_sentence
from metatest.report.summary import Section, Summary
from metatest.report.text import plural, show_pvalue
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.bestest import BestestResult

_BACKGROUND = (
    "The test deals the labels out again, many times, and asks how often they then fit the edges as well as the real "
    "ones do. That share is the p-value. It says whether there is a relation, not how strong it is: explain does that. "
    "Any labels that follow real modules pass it, even arbitrary ones."
)


def headline(result: BestestResult) -> dict[str, Any]:
    tests = ("pvalue", "z", "concentration_z", "statistic")
    names = ("annotation", *tests, "coverage", "n_groups", "n_movable", "n_labelled", "testable")
    return {name: getattr(result, name) for name in names}


def _lead(result: BestestResult) -> str:
    name, among, n_resamples = result.annotation, shuffling.among(result), result.options["n_resamples"]
    shown = show_pvalue(result.pvalue, n_resamples)
    if not result.testable:
        return f"{name} cannot be tested: {_why_untestable(result)}."
    if 1 / (n_resamples + 1) > result.options["alpha"]:
        too_few = plural(n_resamples, "shuffle is", "shuffles are")
        return f"{too_few} too few to show whether {name} is related to the edges ({shown})."
    shuffled = "its values shuffled" if result.numeric else "labels shuffled"
    if result.pvalue <= result.options["alpha"]:
        return f"{name} is related to the edges: it fits them better than {shuffled} {among} ({shown})."
    return f"There is no evidence that {name} fits the edges better than {shuffled} {among} ({shown})."


def _why_untestable(result: BestestResult) -> str:
    among = shuffling.among(result)
    if result.n_groups == result.n_labelled and not result.overlapping:
        return "every labelled node has a label of its own, so shuffling changes nothing"
    if not result.n_movable:
        return f"no shuffle {among} can change a label"
    if result.z is None and result.concentration_z is None:
        return f"every shuffle {among} fits the edges equally well"
    return f"shuffling {among} gives too few different outcomes for p to reach {result.options['alpha']:g}"


def summary(result: BestestResult) -> Summary:
    how = f"shuffles {shuffling.among(result)}"
    facts = [
        shuffling.pvalue_fact("p-value", result.pvalue, shuffling.lone_z(result), result.options["n_resamples"], how),
        *shuffling.statistic_facts(result),
        *coverage_facts(result.coverage, result.n_labelled, result.n_groups, result.n_movable),
    ]
    remarks = shuffling.why_two_statistics(result)
    if result.options["null"] == "free":
        remarks.append("A free shuffle also rewards labels that merely follow degree.")
    figures = list(shuffling.null_charts(result))
    test = Section("Shuffle test", remarks, facts, figures=figures, background=_BACKGROUND)
    title = f"Is {result.annotation} related to {result.network_name}?"
    return Summary(title, _lead(result), [test, input_section(result, ASSUMPTION)])


def methods(result: BestestResult) -> list[str]:
    sentences = []
    if result.numeric:
        sentences.append(
            "Numbers were coded as overlapping quantile ranges, and as labels by up to eight quantile groups."
        )
    elif result.overlapping:
        sentences.append("Each node's label was its smallest term with at least two members in the network.")
    elif result.definitions == 1:
        sentences.append(OVERLAP_RULE)
    if result.coverage < 1:
        sentences.append(unlabelled_sentence(result.options["unlabelled"]))
    return sentences + shuffling.shuffle_sentences(result)


VIEW = View(headline=headline, summary=summary, charts=shuffling.null_charts, methods=methods)
