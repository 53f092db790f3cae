"""What every network reader is given, what it returns, and the filters that they share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metatest.io.networks.options import NetworkOptions as NetworkOptions
from metatest.io.tables.column import Column
from metatest.io.tables.table import Table
from metatest.model.arrays import Floats, Ints, Mask
from metatest.model.errors import listing
from metatest.model.organisms import describe_taxon, taxon_id


@dataclass
class Draft:
    """Edges as positions in `nodes`, before self-loops and repeats are removed."""

    nodes: Sequence[str]
    sources: Ints
    targets: Ints
    ordered: bool = False
    taxon: str | None = None
    attributes: dict[str, dict[str, Any]] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, sources: Column, targets: Column, lone: Sequence[str] = ()) -> Draft:
        ids = Column.of([*sources.values, *targets.values, *lone])
        return cls(ids.values, ids.codes[sources.codes], ids.codes[len(sources.values) :][targets.codes])


def filter_scores(table: Table, scores: Floats, low: float | None, high: float | None) -> None:
    """Keep the rows whose score is within bounds. Each threshold is inclusive."""
    known = ~np.isnan(scores)
    if not known.any():
        raise table.source.error("it has no numeric scores to filter on.")
    failed = (scores < (-np.inf if low is None else low)) | (scores > (np.inf if high is None else high))
    if failed[known].all():
        raise table.source.error(
            f"no edge passes the score filter: the scores run from {np.nanmin(scores):g} to {np.nanmax(scores):g}."
        )
    table.drop(failed, "rows outside the score filter dropped")
    table.drop(~known[~failed], "rows without a score dropped")


def filter_organism(table: Table, first: Column, second: Column, wanted: str | int | None) -> str:
    """Keep the rows within one organism: the one asked for, or the one with the most edge ends."""
    ends = Column.joined([first, second]).map(taxon_id)
    counts = ends.counts()
    taxon = max(sorted(counts), key=counts.__getitem__) if wanted is None else taxon_id(wanted)
    if taxon not in counts:
        raise table.source.error(f"it has no interactor of taxon {wanted}. Its taxa are {listing(sorted(counts), 10)}.")
    if len(counts) > 1:
        other: Mask = ends.where(lambda value: value != taxon).reshape(2, -1).any(axis=0)
        table.drop(other, "rows with another organism dropped")
        table.source.provenance.notes.append(
            f"{table.source.name} mixes {len(counts)} organisms; using {describe_taxon(taxon)}. "
            "Choose another with taxon= (--taxon)."
        )
    return taxon


def filter_kinds(table: Table, kinds: Column, wanted: Sequence[str]) -> None:
    """Keep the rows of the wanted interaction types."""
    chosen = {kind.lower() for kind in wanted}
    table.source.provenance.filters["interactions"] = sorted(chosen)
    if "all" not in chosen:
        present = {kind.lower() for kind in kinds.values}
        if unknown := chosen - present:
            raise table.source.error(
                f"it has no {listing(sorted(unknown))} interactions, only {listing(sorted(present), 10)}. "
                "Choose with interactions= (--interaction)."
            )
        what = f"rows of other interaction types ({listing(sorted(present - chosen))}) dropped"
        table.drop(kinds.where(lambda kind: kind.lower() not in chosen), what)
