"""The words, tables and figure of two partitions compared."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame
from metatest.report import partitions
from metatest.report.inputs import input_section
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural, score
from metatest.report.view import View
from metatest.stats.agreement import Agreement

if TYPE_CHECKING:
    from metatest.analyses.compare import Comparison


def agreement_facts(scores: Agreement, first: str, second: str) -> list[Fact]:
    groups = f"{plural(scores.n_groups_a, first)} against {plural(scores.n_groups_b, second)}"
    return [
        Fact("AMI", score(scores.ami), f"adjusted mutual information: 0 by chance, 1 if identical; {groups}"),
        Fact("ARI", score(scores.ari), "adjusted Rand index: the same, for pairs of nodes"),
        Fact(
            "RMI",
            score(scores.rmi),
            "reduced mutual information: the share of each that the other saves describing",
        ),
        Fact(
            "NMI",
            score(scores.nmi),
            f"not corrected for chance, so it favours many groups ({scores.normalisation} normalisation)",
        ),
        Fact("VI", number(scores.vi), "variation of information, in bits: 0 if identical"),
    ]


def headline(result: Comparison) -> dict[str, Any]:
    return {name: getattr(result, name) for name in Agreement.__dataclass_fields__}


def tables(result: Comparison) -> dict[str, Frame]:
    return {} if result.contingency is None else {"contingency": result.contingency}


def summary(result: Comparison) -> Summary:
    pair = " and ".join(result.names)
    outcome = (
        "are the same partition"
        if result.vi == 0
        else f"agree with an AMI of {score(result.ami)} (0 is chance, 1 is identical)"
    )
    lead = f"{pair} {outcome} on the {plural(result.n_nodes, 'node')} that both label."
    data = input_section(result)
    scores = Section("Agreement", facts=agreement_facts(result, "group", "group"))
    return Summary(f"Do {pair} agree?", lead, [scores, data] if data.text else [scores])


def figures(result: Comparison) -> dict[str, Chart]:
    return (
        {} if result.contingency is None else {"contingency": partitions.contingency(result.contingency, *result.names)}
    )


def methods(result: Comparison) -> list[str]:
    return [
        f"The partitions {' and '.join(result.names)} ({result.n_groups_a:,} and {result.n_groups_b:,} "
        f"groups on {result.n_nodes:,} "
        "shared nodes) were compared by the adjusted Rand index (Hubert and Arabie 1985), "
        "adjusted mutual information "
        f"with {result.normalisation} normalisation (Vinh et al. 2010), and reduced mutual "
        "information (Jerdee et al. 2024)."
    ]


VIEW = View(headline=headline, tables=tables, summary=summary, charts=figures, methods=methods)
