"""From the evidence to a verdict. `report.verdicts` words it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import UNLABELLED, Ints
from metatest.model.graph import Graph
from metatest.sbm.lengths import Lengths
from metatest.stats.shuffle_test import ShuffleTest

MARGIN = 5.0  # nats: odds of about 150 to 1
MAJORITY = 0.5


class Verdict(NamedTuple):
    name: str
    cause: str | None = None


@dataclass(frozen=True)
class Evidence:
    """`matched` and `free` are None where there is no test. `coverage` leaves out a side that has no labels."""

    graph: Graph
    labels: Ints
    derived: bool
    lengths: Lengths
    saving: float
    explained: float
    explained_where_labelled: float
    coverage: float
    matched: ShuffleTest | None
    free: ShuffleTest | None
    alpha: float


def decide(evidence: Evidence) -> Verdict:
    if evidence.labels.max() == 0 and evidence.matched is None:
        return Verdict("untestable", "one group")
    if evidence.derived:
        if not evidence.lengths.null - evidence.lengths.labels >= MARGIN:
            return Verdict("unrelated")
        return Verdict("explains") if evidence.explained >= MAJORITY else Verdict("partial", _shortfall(evidence))
    if evidence.matched is None or evidence.free is None:
        return Verdict("untestable", "no shared label")
    if not evidence.matched.testable(evidence.alpha):
        return Verdict("untestable", "few outcomes" if evidence.matched.n_movable else "nothing can move")
    if evidence.matched.pvalue <= evidence.alpha:
        if evidence.explained >= MAJORITY and evidence.saving >= MARGIN:
            return Verdict("explains")
        return Verdict("partial", _shortfall(evidence))
    if evidence.free.pvalue <= evidence.alpha and _degree_differs(evidence):
        return Verdict("degree-only")
    return Verdict("unrelated")


def _shortfall(evidence: Evidence) -> str:
    held_back_by_blanks = evidence.explained < MAJORITY <= evidence.explained_where_labelled
    if evidence.coverage < MAJORITY or held_back_by_blanks:
        return "low coverage"
    if evidence.saving < MARGIN and not evidence.derived:
        return "weak effect"
    return "other structure"


def _degree_differs(evidence: Evidence) -> bool:
    """Kruskal and Wallis's test by label, of each kind of degree that shuffles are matched on."""
    from scipy.stats import kruskal

    graph, labelled = evidence.graph, evidence.labels != UNLABELLED
    labels = evidence.labels[labelled]
    if labels.max() == 0:
        return False
    matrices = [graph.arcs] if graph.weights is None else [graph.arcs, graph.arcs.sign()]
    degrees = [matrix.sum(axis=axis)[labelled] for matrix in matrices for axis in range(2 if graph.directed else 1)]
    order, bounds = np.argsort(labels), np.cumsum(np.bincount(labels))[:-1]
    pvalues = [kruskal(*np.split(values[order], bounds)).pvalue for values in degrees if np.ptp(values) > 0]
    return any(pvalue * len(pvalues) <= evidence.alpha for pvalue in pvalues)
