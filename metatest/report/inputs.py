"""The account of a result's inputs: what was read, and what was dropped, merged or remapped on the way."""

from __future__ import annotations

from typing import TYPE_CHECKING

from metatest.model.provenance import Provenance
from metatest.report.counts import worded
from metatest.report.summary import Fact, Section
from metatest.report.text import plural, share

if TYPE_CHECKING:
    from metatest.analyses.result import Result

ASSUMPTION = "This assumes that the labels were made without looking at these edges."


def n_annotated(result: Result) -> int:
    """The analysed nodes that carry a term. Dropping unlabelled nodes can remove some that had one of their own."""
    if result.matches is None or result.network is None:
        return 0
    return min(int((result.matches["terms"] > 0).sum()), result.network.n_nodes)


def input_section(result: Result, *remarks: str) -> Section:
    lines = []
    if network := result.network:
        size = f"{plural(network.n_nodes, 'node')}, {plural(network.n_edges, 'edge')}"
        lines += _account(f"Network {network.name}: {size}", network.provenance)
    if network and result.matches is not None:
        covered = f"terms on {n_annotated(result):,} of {plural(network.n_nodes, 'node')}"
        lines += _account(f"Annotation {result.annotation}: {covered}", result.provenance)
    elif result.provenance.counts or result.provenance.notes:
        lines += _account("Input", result.provenance)
    lines += filter(None, remarks)
    if result.seed is not None:
        lines.append(f"Seed: {result.seed}.")
    return Section("Data, and what was dropped", lines)


def _account(opening: str, provenance: Provenance) -> list[str]:
    counts = "".join(f"; {worded(key, number)}" for key, number in provenance.counts.items())
    return [f"{opening}{counts}.", *(f"Note: {note}" for note in provenance.notes)]


def coverage_facts(coverage: float, n_labelled: int, n_groups: int, n_movable: int | None = None) -> list[Fact]:
    facts = [
        Fact("coverage", share(coverage), f"{plural(n_labelled, 'node')} labelled, in {plural(n_groups, 'group')}")
    ]
    if n_movable is not None:
        facts.append(Fact("movable", f"{n_movable:,}", "nodes whose label a shuffle can change"))
    return facts
