"""Files whose lines differ in length: the members of a set on each, or a node and its labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metatest.io.annotations.building import Request, annotation_of
from metatest.io.annotations.plain.grid import Grid
from metatest.io.annotations.plain.node_column import UnclearTableError
from metatest.io.annotations.propagation import propagated_sets
from metatest.io.matching.evidence import Evidence
from metatest.io.matching.lookup import NO_MATCH
from metatest.io.tables.column import Column, is_number
from metatest.io.tables.layout import WHITESPACE, Layout, Row
from metatest.io.tables.source import Source
from metatest.io.tables.table import note_dates
from metatest.model.annotation import Annotation
from metatest.model.ids import whole_numbers
from metatest.model.provenance import Reading

Shape = Literal["sets", "named sets", "gmt", "sets in columns", "table"]
_LEADING_CELLS = {"sets": 0, "named sets": 1, "gmt": 2}
_SAMPLE_ROWS = 400
_ENOUGH_MATCHES = 3  # a column of members would match this often; if it expects fewer, none is no evidence
_WEIGHT = re.compile(r",\d*\.\d+$")  # Enrichr may write "TP53,1.0", but ARG5,6 is a gene


@dataclass(frozen=True, eq=False)
class Lines:
    rows: Sequence[Row]
    spaced: bool
    titles: Sequence[str] | None = None

    def shape(self, evidence: Evidence | None) -> Shape:
        """What the network's ids say, or else what the cells look like."""
        rows = [row.cells for row in self.rows[:_SAMPLE_ROWS]]
        if evidence is None:
            return _apparent_shape(rows)
        first, later = [cells[0] for cells in rows], [cell for cells in rows for cell in cells[1:]]
        n_first, n_later = evidence.count(first), evidence.count(later)
        if not n_first + n_later:
            return _apparent_shape(rows)
        lengths = [len(cells) for cells in rows]
        below_top = [cell for cells in rows[1:] for cell in cells]
        if n_first >= n_later or (len(set(lengths)) == 1 and evidence.count(below_top) < evidence.count(rows[0]) / 2):
            return "table"
        if not evidence.count(rows[0]) and len(rows) > lengths[0] and lengths == sorted(lengths, reverse=True):
            return "sets in columns"
        _check_separator(first, evidence)
        _check_separator([cells[-1] for cells in rows], evidence)
        if _numbers_the_sets(first, later):
            return "named sets"
        return _matched_shape(rows, evidence)

    def as_table(self) -> Grid:
        """The cells after the node are several labels, the words of one label, or separate columns."""
        rows, lines = [row.cells for row in self.rows], np.array([row.line for row in self.rows])
        usual, n_usual = Counter(map(len, rows)).most_common(1)[0]
        second, later = {cells[1] for cells in rows if len(cells) > 1}, [cell for cells in rows for cell in cells[2:]]
        fits = max(map(len, rows)) <= len(self.titles or ()) and not self.spaced
        if fits or not later or (usual > 2 and n_usual >= 0.9 * len(rows)):
            return Grid.of_rows(rows, lines, self.titles if fits or usual == len(self.titles or ()) else None)
        titles = [self.titles[0], " ".join(self.titles[1:])] if self.titles else None
        if sum(cell in second or ":" in cell for cell in later) >= len(later) / 2 or _look_alike(second, later):
            pairs = [(row.line, [row.cells[0], cell]) for row in self.rows for cell in row.cells[1:] or [""]]
            return Grid.of_rows([cells for _, cells in pairs], np.array([line for line, _ in pairs]), titles)
        if self.spaced and not all(map(is_number, later)):
            return Grid.of_rows([[cells[0], " ".join(cells[1:])] for cells in rows], lines, titles)
        return Grid.of_rows(rows, lines)

    def sets(self, source: Source, shape: Shape) -> dict[str, Annotation]:
        if shape == "sets in columns":
            return sets_in_columns(
                source, Grid.of_rows([r.cells for r in self.rows[1:]], np.arange(0), self.rows[0].cells)
            )
        n_leading = _LEADING_CELLS[shape]
        roles = {"label": ["column 1"]} if n_leading else {}
        members = {"node": [f"column {n_leading + 1} and those after it"]}
        source.record.read(Reading(source.name, shape, members | roles, ["column 2"] if shape == "gmt" else []))
        source.record.filter(format="gmt" if shape == "gmt" else "sets")
        cells = [(line, cell) for line, row in self.rows for cell in row[n_leading:]]
        note_dates(source, Column.of(cell for _, cell in cells), np.array([line for line, _ in cells]))
        if not n_leading:
            return unnamed_sets(source, [row.cells for row in self.rows])
        if nameless := [row.line for row in self.rows if not row.cells[0]]:
            raise source.error("expected a set's name, then any description, then its members.", nameless[0])
        weighted = all(re.search(r",\d+$", cell) for _, cell in cells) and len(cells) > _ENOUGH_MATCHES
        weight = re.compile(r",\d+$") if weighted else _WEIGHT
        return _named_sets(source, [(row[0], [weight.sub("", c) for c in row[n_leading:]]) for _, row in self.rows])


def _check_separator(end_cells: Sequence[str], evidence: Evidence) -> None:
    if all("," in cell and not evidence.is_node(cell) and evidence.count(cell.split(",")) for cell in end_cells):
        raise UnclearTableError(
            f"cells such as {end_cells[0]!r} seem to hold a name and a node, so its separator is unclear. "
            "Save it with tabs, and if need be name the members with node_column= (--node-column)."
        )


def _matched_shape(rows: Sequence[list[str]], evidence: Evidence) -> Shape:
    def share(cells: list[str]) -> float:
        return float(np.mean(evidence.find(cells) != NO_MATCH)) if cells else 0.0

    of_members = share([cell for cells in rows for cell in cells[2:] or cells[1:]])
    leading = [[cells[at] for cells in rows if at < len(cells)] for at in range(2)]
    outside = [share(cells) < of_members / 3 for cells in leading]
    if outside[0] and of_members * len(rows) < _ENOUGH_MATCHES:
        apparent = _apparent_shape(rows)
        return "sets" if apparent == "table" else apparent
    if not outside[0]:
        return "sets"
    return "gmt" if outside[1] else "named sets"


def _numbers_the_sets(first: list[str], later: list[str]) -> bool:
    """Whether the lines begin 1, 2, 3, with numbers that are members elsewhere."""
    numbers = whole_numbers(first)
    if numbers is None or len(numbers) < _ENOUGH_MATCHES or numbers[0] > 1 or np.any(np.diff(numbers) != 1):
        return False
    return len(set(first).intersection(later)) > len(first) / 2


def _form(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]+", "A", cell)))


def _look_alike(second: set[str], later: list[str]) -> bool:
    """Whether all are codes of one form, such as K00001 and K00002."""
    forms = {_form(cell) for cell in (*second, *later)}
    return len(forms) == 1 and all("9" in form for form in forms)


def _apparent_shape(rows: Sequence[list[str]]) -> Shape:
    """Sets hold many different ids, where a table repeats its labels. A name or a description is unlike the ids."""
    later = [cell for cells in rows for cell in cells[2:]]
    forms = set(map(_form, later))

    def is_unlike(at: int) -> bool:
        leading = [cells[at] for cells in rows if at < len(cells)]
        return bool(later) and forms.isdisjoint(map(_form, leading)) and len(leading) == len(rows)

    after_first = [cell for cells in rows for cell in cells[1:]]
    many_members = len(set(later)) > len(later) / 2 or len(set(later)) > len(rows)
    if not many_members or any(" " in cell for cell in later) or len(set(after_first)) <= len(rows) / 2:
        return "table"
    if not is_unlike(0):
        return "sets"
    if all(":" in cell or is_number(cell) for cell in after_first):
        return "table"
    return "gmt" if is_unlike(1) else "named sets"


def _named_sets(source: Source, sets: Sequence[tuple[str, Sequence[str]]]) -> dict[str, Annotation]:
    source.record.count("repeated_set_names_merged", len(sets) - len({name for name, _ in sets}))
    source.record.count("empty_sets_skipped", sum(not any(members) for _, members in sets))
    entries = Column.of(member for _, members in sets for member in members if member)
    terms = Column.of(name for name, members in sets for member in members if member)
    return {source.stem: annotation_of(source, source.stem, entries, terms)}


def unnamed_sets(source: Source, sets: Sequence[Sequence[str]]) -> dict[str, Annotation]:
    """Each set takes the name of its first member and its number, in an order that does not depend on the file's."""
    ordered = sorted(sorted(filter(None, members)) for members in sets)
    return _named_sets(source, [(f"set {n} ({members[0]}, ...)", members) for n, members in enumerate(ordered, 1)])


def sets_in_columns(source: Source, grid: Grid) -> dict[str, Annotation]:
    sets = [(grid.names[at], column.values) for at, column in enumerate(grid.columns) if not grid.is_index(at)]
    source.record.read(Reading(source.name, "sets in columns", {"node": [name for name, _ in sets]}))
    return _named_sets(source, sets)


def read_lines(layout: Layout) -> Lines:
    return Lines(list(layout.all_rows()), layout.separator == WHITESPACE, layout.header)


def read_gmt(request: Request) -> dict[str, Annotation]:
    source = request.source
    layout = Layout.sniff(source, "\t" if "\t" in source.head else None).without_titles()
    return propagated_sets(source, read_lines(layout).sets(source, "gmt"), request.options)


def read_sets(request: Request) -> dict[str, Annotation]:
    return read_lines(Layout.sniff(request.source)).sets(request.source, "sets")
