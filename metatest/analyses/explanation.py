"""The results of `explain` and `rank`."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from metatest.analyses.result import Result, Results
from metatest.io.saved.serialise import BULK
from metatest.model.arrays import Frame
from metatest.report import explain as explain_report
from metatest.report import rank as rank_report
from metatest.sbm.lengths import Lengths
from metatest.stats.agreement import Agreement


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """A verdict and its evidence. `gain` is chance - labels, and `noise` its spread between searches."""

    verb = "explain"
    view = explain_report.VIEW

    verdict: str
    reason: str
    pvalue: float | None
    pvalue_free: float | None
    qvalue: float | None = None
    z: float | None
    z_free: float | None
    explained: float
    saving: float
    gain: float
    noise: float
    lengths: Lengths
    agreement: Agreement
    coverage: float
    n_labelled: int
    n_groups: int
    n_movable: int
    n_blocks: int
    n_aware_blocks: int
    statistic: float | None
    null_distribution: np.ndarray | None = field(default=None, metadata=BULK)
    nodes: Frame


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Results):
    """Several explanations of one network, best first."""

    verb = "rank"
    view = rank_report.VIEW

    results: tuple[Explanation, ...]

    @property
    def table(self) -> Frame:
        """One row for each annotation."""
        return self.to_frame()
