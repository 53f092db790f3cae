"""The ids in a table of nodes."""

from __future__ import annotations

from collections.abc import Sequence

from metatest.io.annotations.building import Request
from metatest.io.annotations.options import AnnotationOptions
from metatest.io.annotations.plain.grid import Grid
from metatest.io.annotations.plain.headers import table_layout
from metatest.io.annotations.plain.node_column import guessed_key
from metatest.io.tables.source import PathLike, open_source
from metatest.io.tables.table import read_table
from metatest.model.provenance import Provenance


def read_node_ids(path: PathLike, provenance: Provenance) -> Sequence[str]:
    with open_source(path) as source:
        layout, _ = table_layout(Request(source, AnnotationOptions()))
        table = read_table(layout, range(layout.width))
        provenance.files.update(source.provenance.files)
    grid = Grid(list(table.columns.values()), table.lines, layout.header)
    return grid.columns[guessed_key(grid, ()).column].values
