"""Keeping one organism of a database that mixes several."""

from __future__ import annotations

from metatest.io.tables.column import Column
from metatest.io.tables.table import Table
from metatest.model.errors import listing
from metatest.model.organisms import describe_taxon, taxon_id


def filter_organism(table: Table, first: Column, second: Column, wanted: str | int | None) -> str:
    """Keep the rows within one organism: the one asked for, or the one with the most edge ends."""
    ends = Column.joined([first, second]).map(taxon_id)
    counts = ends.counts()
    taxon = max(sorted(counts), key=counts.__getitem__) if wanted is None else taxon_id(wanted)
    if taxon not in counts:
        raise table.source.error(f"it has no interactor of taxon {wanted}. Its taxa are {listing(sorted(counts), 10)}.")
    if len(counts) > 1:
        other = ends.where(lambda value: value != taxon)
        table.drop(other[: len(first)] | other[len(first) :], "rows_of_other_organisms_dropped")
        table.source.record.note(
            f"{table.source.name} mixes {len(counts)} organisms; using {describe_taxon(taxon)}. "
            "Choose another with taxon= (--taxon)."
        )
    return taxon
