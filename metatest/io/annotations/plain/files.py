"""Reading a plain file once, and interpreting it for whichever network it meets."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from metatest.io.annotations.building import Request
from metatest.io.annotations.evidence_codes import CODES, evidence_code
from metatest.io.annotations.filters import citing, filter_evidence, filter_qualifiers
from metatest.io.annotations.options import AnnotationOptions, listed
from metatest.io.annotations.plain import single_column
from metatest.io.annotations.plain.cells import missing_words, term_pattern
from metatest.io.annotations.plain.grid import Grid
from metatest.io.annotations.plain.headers import table_layout
from metatest.io.annotations.plain.label_columns import table_annotations
from metatest.io.annotations.plain.node_column import (
    Key,
    UnclearTableError,
    guessed_key,
    key_in,
    matched_key,
    part_for_network,
)
from metatest.io.annotations.plain.set_lines import Lines, Shape, read_lines, sets_in_columns
from metatest.io.annotations.propagation import propagated_sets
from metatest.io.matching.evidence import Evidence
from metatest.io.tables import formats
from metatest.io.tables.column import Column
from metatest.io.tables.layout import WHITESPACE, Layout, keyword
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table, read_table
from metatest.model.annotation import Annotation
from metatest.model.errors import InputError, UnusableAnnotationError, listing
from metatest.model.ids import NodeIds
from metatest.model.provenance import Provenance

_REFERENCE_TITLES = ("pubmed", "pubmedid", "pubmedids", "pubmedidentifiers", "pmid", "pmids", "reference", "references")


class _Plan(NamedTuple):
    """One reading of a file. `part` is a column and the value of the rows to keep; `whole` holds ids with marks."""

    shape: Shape
    key: Key | None = None
    part: tuple[int, str] | None = None
    whole: frozenset[str] = frozenset()


@dataclass(eq=False)
class _File:
    """The cells of a file, and each reading made of them. `node` and `chosen` are the columns that the user named."""

    path: Path
    provenance: Provenance
    options: AnnotationOptions
    grid: Grid | None = None
    lines: Lines | None = None
    node: int | None = None
    chosen: tuple[int, ...] = ()
    _readings: dict[_Plan, dict[str, Annotation]] = field(default_factory=dict)
    _last: tuple[Evidence, _Plan] | None = None

    def read(self, evidence: Evidence | None) -> dict[str, Annotation]:
        try:
            plan = self.plan(evidence)
        except UnclearTableError as error:
            if error.final:
                raise
            plan = self.plan(None)  # an id map may still come, and the join will ask again
        found = self.annotations(plan)
        return {name: replace(each, origin=_Origin(self, plan, name)) for name, each in found.items()}

    def plan_for(self, nodes: NodeIds, annotation: Annotation) -> _Plan:
        """The annotations of one file meet the same network in turn, so the last plan is kept."""
        if self._last and self._last[0].is_for(nodes, annotation.id_maps):
            return self._last[1]
        return self.plan(Evidence(nodes, annotation.id_maps))

    def plan(self, evidence: Evidence | None) -> _Plan:
        try:
            shape = self.lines.shape(evidence) if self.lines else "table"
            plan = self._table_plan(evidence) if shape == "table" else _Plan(shape)
        except UnclearTableError as error:
            error.args = (f"{self.path.name}: {error}",)
            raise
        if evidence:
            self._last = (Evidence(evidence.nodes, evidence.id_maps), plan)
        return plan

    def _table(self) -> Grid:
        if self.grid is None and self.lines:
            self.grid = self.lines.as_table()
        assert self.grid is not None
        return self.grid

    def _table_plan(self, evidence: Evidence | None) -> _Plan:
        grid = self._table()
        if grid.width < 2 or self.node in self.chosen or len(set(self.chosen)) == grid.width:
            raise InputError(
                f"{self.path.name}: expected a column of node ids and another of labels. Use node_column= and column=."
            )
        key = None if self.node is None else key_in(grid, self.node, evidence)
        if key is None and evidence:
            key = matched_key(grid, self.chosen, evidence)
        key = key or guessed_key(grid, self.chosen)
        if evidence is None or key.direction != "down":
            return _Plan("table", key)
        if key.cells == "id":
            return _Plan("table", key, part_for_network(grid, key.column, evidence))
        marked = (cell for cell in grid.columns[key.column].values if not cell.isalnum() or cell in ("NA", "nan"))
        return _Plan("table", key, whole=frozenset(filter(evidence.is_node, marked)))

    def annotations(self, plan: _Plan) -> dict[str, Annotation]:
        if plan not in self._readings:
            self._readings[plan] = self._interpreted(plan)
        return self._readings[plan]

    def _interpreted(self, plan: _Plan) -> dict[str, Annotation]:
        source = Source(self.path)
        source.record.provenance = self.provenance
        if plan.key is None:
            assert self.lines is not None
            return propagated_sets(source, self.lines.sets(source, plan.shape), self.options)
        grid, key = self._table(), plan.key
        if key.direction == "every column":
            return sets_in_columns(source, grid)
        if key.direction == "across":
            source.record.note(f"{source.name} has the nodes along its top row, so each row was read as a column.")
            return table_annotations(source, grid.transposed(), Key(0), (), self.options)
        if plan.part:
            column, value = plan.part
            kept = grid.columns[column].where(value.__eq__)
            source.record.count("rows_of_other_networks", np.sum(~kept))
            source.record.note(
                f"{source.name}: only the rows where {grid.names[column]} is {value} were kept, since they hold each "
                "matched node once. Choose other rows with where= (--where)."
            )
            grid = grid.rows(kept)
        return table_annotations(source, grid, key, self.chosen, self.options, plan.whole)


@dataclass(frozen=True, eq=False)
class _Origin:
    """An annotation's file, the reading that gave it, and its name in that reading."""

    file: _File
    plan: _Plan
    name: str

    def reread(self, annotation: Annotation, nodes: NodeIds) -> Annotation:
        plan = self.file.plan_for(nodes, annotation)
        if plan == self.plan:
            return annotation
        found = self.file.annotations(plan)
        was_alone = len(self.file.annotations(self.plan)) == 1
        if self.name not in found and not (was_alone and len(found) == 1):
            raise UnusableAnnotationError(
                f"{annotation.name} holds no labels for {nodes.name}. With that network, {self.file.path.name} has "
                f"{listing(found, 20)}. Choose with column= (--column), or pass the network to read_annotations."
            )
        new = found.get(self.name) or next(iter(found.values()))
        provenance = new.provenance
        if unseen := found.keys() - self.file.annotations(self.plan).keys() - {new.name}:
            provenance = provenance.noted(
                f"With {nodes.name}, {self.file.path.name} also holds {listing(sorted(unseen))}. "
                "Pass the network to read_annotations to get them all."
            )
        return replace(
            new,
            provenance=provenance,
            name=new.name if annotation.name == self.name else annotation.name,
            id_maps=annotation.id_maps,
            source=annotation.source,
            numeric=new.numeric if self.file.options.numeric is None else annotation.numeric,
        )


def read_plain(request: Request) -> dict[str, Annotation]:
    """A file in no known format: one column, lines that may be sets, or a table."""
    source, options = request.source, request.options
    if source.header is not None or options.column or options.node_column is not None or options.where:
        return read_node_table(request)
    layout, sure = table_layout(request)
    if layout.width == 1:
        return single_column.read_single_column(request)
    whole = _with_every_row(layout, source)
    if not _may_be_sets(whole, sure):
        return _read_table(request, layout, sure)
    _note_header(whole, sure)
    lines = read_lines(whole)
    return _File(source.path, source.provenance, options, lines=lines).read(request.evidence)


def _with_every_row(layout: Layout, source: Source) -> Layout:
    """Where rows differ in length, a short or long one at the top is not a title for that."""
    if layout.header:
        return layout
    sniffed = Layout.sniff(source)
    titles = [row for row in sniffed.rows if row.line < layout.rows[0].line]
    return layout if layout.separator != WHITESPACE and any(" " in row.cells[-1] for row in titles) else sniffed


def _may_be_sets(layout: Layout, sure_of_header: bool) -> bool:
    lengths = [len(row.cells) for row in layout.rows]
    if max(lengths) < 3 or any("" in row.cells for row in layout.rows):
        return False
    if sum(any(re.search(r"[|;]|, ", cell) for cell in row.cells) for row in layout.rows) > len(lengths) / 2:
        return layout.separator == WHITESPACE and not layout.header  # else its lists are inside its cells
    if layout.header and max(lengths) > len(layout.header):
        return layout.separator == WHITESPACE or sum(n > len(layout.header) for n in lengths) > len(lengths) / 10
    if layout.header:
        return layout.separator == WHITESPACE and len(set(lengths)) > 1 and not sure_of_header
    n_unusual = sum(length != layout.usual_width for length in lengths)
    # A rare third cell in a table of two columns is a label that holds the separator.
    if layout.usual_width == 2 and n_unusual <= len(lengths) / 20 and layout.separator != WHITESPACE:
        return False
    return n_unusual > 0 or formats.are_sets(layout)


def _note_header(layout: Layout, sure: bool) -> None:
    if layout.header and not sure:
        layout.source.record.note(
            f"{layout.source.name}: its first row ({listing(layout.header)}) was read as a header."
        )


def read_node_table(request: Request) -> dict[str, Annotation]:
    return _read_table(request, *table_layout(request))


def _read_table(request: Request, layout: Layout, sure: bool) -> dict[str, Annotation]:
    source, options = request.source, request.options
    _note_header(layout, sure)
    node = None if options.node_column is None else layout.choose(options.node_column)
    titles = {keyword(name) for name in layout.names}
    # The name of the file stands for its true-or-false columns.
    named = [name for name in listed(options.column) if name != source.stem or keyword(name) in titles]
    chosen = tuple(layout.choose(name) for name in named)
    table = read_table(layout, range(layout.width))
    bad = table.overlong
    if not layout.header and layout.usual_width == 2 < layout.width and not chosen:
        bad = bad | ~table[2].empty()
        table.columns = {0: table[0], 1: table[1]}
    table.drop_malformed(bad, "a node id and its labels, in as many cells as the other rows have", database=False)
    _filter_rows(table, layout, options)
    commented = any(row.line < layout.rows[0].line and "index" in keyword(row.cells[0]) for row in layout.remarks)
    grid = Grid(list(table.columns.values()), table.lines, layout.header, commented)
    if request.numbered_rows:
        first_line = 2 if layout.header else 1
        numbers = Column(np.arange(len(grid)), [str(line - first_line) for line in grid.lines.tolist()])
        grid = replace(grid, columns=[*grid.columns, numbers], titles=grid.titles and [*grid.titles, ""], indexed=True)
    return _File(source.path, source.provenance, options, grid, node=node, chosen=chosen).read(request.evidence)


def _filter_rows(table: Table, layout: Layout, options: AnnotationOptions) -> None:
    """The user's conditions and, in a table of GO terms, the filters that a GAF would get."""
    for name, values in options.conditions.items():
        cells = table[layout.choose(name)]
        if absent := set(values).difference(cells.values):
            raise table.source.error(f"no row has {listing(absent)} under {name}, only {listing(cells.values, 10)}.")
        table.drop(cells.where(lambda cell, values=values: cell not in values), "rows_excluded_by_value")  # type: ignore[misc]
    table.drop(citing(table, layout.find(*_REFERENCE_TITLES), options), "rows_excluded_by_reference")
    missing = missing_words(options)
    samples = {at: [cell for cell in cells.values[:200] if cell not in missing] for at, cells in table.columns.items()}
    if not any(term_pattern(sample, None) for sample in samples.values()):
        return
    if (qualifier := layout.find("qualifier", "qualifiers", "relation", "goqualifier")) is not None:
        filter_qualifiers(table, qualifier, options)
    for column, sample in samples.items():
        if sum(evidence_code(cell) in CODES for cell in sample) > len(sample) / 2:
            filter_evidence(table, column, options)
            return
    table.source.record.note(f"{table.source.name} has no evidence codes, so IPI annotations could not be left out.")
