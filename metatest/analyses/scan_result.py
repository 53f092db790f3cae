"""The result of `scan`."""

from __future__ import annotations

from dataclasses import dataclass, field

from metatest.analyses.result import Result
from metatest.io.saved.serialise import BULK
from metatest.model.arrays import Frame
from metatest.report import scan as scan_report


def is_module(table: Frame) -> Frame:
    """Enriched is not the same as a module: most members must hang together, on more than one edge."""
    return (table["connected"] >= 0.5) & (table["edges"] > 1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScanResult(Result):
    """`table` has a row for each term, by falling `saving`. The counts take identical terms as one."""

    verb = "scan"
    view = scan_report.VIEW

    table: Frame
    blocks: Frame = None
    nodes: Frame = field(default=None, metadata=BULK)
    background: str
    n_tested: int
    n_significant: int
    n_modules: int
    coverage: float

    @property
    def short_list(self) -> Frame:
        """The significant terms that still add something once better ones are taken."""
        rows = self.table[self.table["short_list"]].drop(columns="short_list")
        return rows.assign(module=is_module(rows)).reset_index(drop=True)
