"""The results of `scan`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from metatest.analyses.result import Result, Results
from metatest.io.saved.serialise import BULK
from metatest.model.arrays import Frame, Series
from metatest.report import scan as scan_report
from metatest.report.view import View
from metatest.stats.modules import LEAST_FOLD


def is_module(table: Frame, least_fold: float = LEAST_FOLD) -> Series:
    """Enriched is not the same as a module: most members must hang together, on more than one link, and densely."""
    links = table["pairs"] if "pairs" in table else table["edges"]
    return (table["connected"] >= 0.5) & (links > 1) & (table["fold"] >= least_fold)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScanResult(Result):
    """`table` has a row for each term, by falling `saving`. The counts take identical terms as one.

    `blocks` and `new_modules` are None unless blocks were fitted. In a scan of several annotations, the new modules
    belong to the whole.
    """

    verb = "scan"
    view = scan_report.VIEW

    table: Frame
    blocks: Frame | None = None
    new_modules: Frame | None = None
    nodes: Frame | None = field(default=None, metadata=BULK)
    background: str
    n_tested: int
    n_significant: int
    n_modules: int
    coverage: float
    nested_blocks: bool = True

    @property
    def least_fold(self) -> float:
        """The fold that a module must reach. Format version 1 asked for none."""
        return LEAST_FOLD if self.definitions > 1 else 0.0

    @property
    def short_list(self) -> Frame:
        """The significant terms that still add something once better ones are taken.

        Modules come first, by saving for each member, so that a tight complex precedes a large, loose compartment.
        """
        rows = self.table[self.table["short_list"]].drop(columns="short_list")
        rows = rows.assign(module=is_module(rows, self.least_fold))
        if self.definitions > 1:
            rows = rows.iloc[np.argsort(-(rows["saving"] / rows["size"]).where(rows["module"], -np.inf), kind="stable")]
        return rows.reset_index(drop=True)


@dataclass(frozen=True, eq=False, repr=False)
class Scans(Results):
    """The scans of several annotations, on one fit. `new_modules` is judged against all of them together."""

    view: ClassVar[View] = scan_report.SEVERAL

    new_modules: Frame | None = None
