"""The words and figure of two families of sets compared."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.report import charts
from metatest.report.inputs import input_section
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import plural, score
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.compare import SetComparison


_SET_SCORES = {
    "omega": ("Omega", "node pairs that share equally many sets"),
    "onmi": ("overlapping NMI", "information that the sets carry about each other"),
    "mmr": ("MMR", "maximum matching ratio: the overlap of each reference set with its own partner"),
    "accuracy": ("accuracy", "geometric mean of sensitivity and positive predictive value"),
}


def headline(result: SetComparison) -> dict[str, Any]:
    row = {name: getattr(result, name) for name in (*_SET_SCORES, "n_nodes", "n_shared", "n_groups_a", "n_groups_b")}
    return row | {f"{name}_chance": value for name, value in result.chance.items()}


def summary(result: SetComparison) -> Summary:
    a, b = result.names
    lead = (
        f"The sets of {a} and {b} agree with an Omega index of {score(result.omega)}, against "
        f"{score(result.chance['omega'])} by chance, and a matching ratio of {score(result.mmr)}, against "
        f"{score(result.chance['mmr'])} (1 is identical)."
    )
    facts = [
        Fact(title, score(getattr(result, name)), f"by chance {score(result.chance[name])}; {meaning}")
        for name, (title, meaning) in _SET_SCORES.items()
    ]
    sizes = (
        f"{a}, the reference, has {plural(result.n_groups_a, 'set')}, and {b} has {result.n_groups_b:,}. "
        f"They cover {plural(result.n_nodes, 'node')}, and share {result.n_shared:,}."
    )
    return Summary(f"Do {a} and {b} agree?", lead, [Section("Agreement", facts=facts), input_section(result, sizes)])


def figures(result: SetComparison) -> dict[str, Chart]:
    return {
        "scores": charts.scores(
            {title: getattr(result, name) for name, (title, _) in _SET_SCORES.items()}, result.chance
        )
    }


def methods(result: SetComparison) -> list[str]:
    return [
        f"The sets of {result.names[1]} were compared with those of {result.names[0]}, over the "
        f"{result.n_nodes:,} nodes in either, "
        "by the Omega index (Collins and Dent 1988), overlapping normalised mutual information "
        "(McDaid et al. 2011), and "
        f"the maximum matching ratio and accuracy (Nepusz et al. 2012). Chance levels are means over "
        f"{result.options['n_resamples']:,} shuffles of the nodes of {result.names[1]}."
    ]


VIEW = View(headline=headline, summary=summary, charts=figures, methods=methods)
