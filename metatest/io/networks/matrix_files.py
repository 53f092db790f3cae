"""Matrices saved as tables, and Matrix Market files."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from metatest.io.networks import matrices
from metatest.io.networks.attributes import MAX_DECLARED_NODES
from metatest.io.networks.column_names import is_series, names_a_total
from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.column import Column, is_number
from metatest.io.tables.layout import Layout, Row, keyword
from metatest.io.tables.numbers import NO_NUMBER, read_numbers
from metatest.io.tables.source import Source
from metatest.model.arrays import Floats, Ints, Mask
from metatest.model.errors import listing
from metatest.model.ids import is_whole_number
from metatest.model.provenance import Reading

_TRUTH = {"true": "1", "false": "0", ".": "0"}
Entries = tuple[Ints, Ints, Floats]


def is_cell(text: str) -> bool:
    return is_number(text) or text.lower() in NO_NUMBER or text.lower() in (*_TRUTH, "inf", "-inf")


def _folded(name: str) -> str:
    """R puts X before a name that starts with a digit, and a point in place of other marks."""
    return re.sub(r"^[xv](?=\d)", "", keyword(name))


@dataclass(frozen=True)
class Margins:
    """Whether a matrix has ids along its top and down its left, and a cell in the corner between them."""

    layout: Layout
    top: bool
    left: bool
    corner: bool

    @classmethod
    def of(cls, sniffed: Layout, header: bool | None) -> Margins:
        short_top = len(sniffed.rows) > 1 and len(sniffed.rows[0].cells) == sniffed.usual_width - 1 > 1
        layout = sniffed if short_top else sniffed.without_titles()
        first, row_ids = layout.rows[0].cells, layout.sample(0, 1)
        distinct = len(set(row_ids)) == len(row_ids) == len(layout.rows) - 1
        repeats_top = distinct and len(row_ids) > 2 and set(map(_folded, row_ids)) <= set(map(_folded, first))
        repeats_top = repeats_top and len(set(first[1:])) == len(first) - 1
        if first[0] and all(map(is_number, first)):
            # Numbers come again by accident, but not in their order.
            repeats_top = repeats_top and row_ids == first[0 if short_top else 1 :][: len(row_ids)]
        counts_up = len(first) > 3 and any(
            first == [str(start + step) for step in range(len(first))] for start in (0, 1)
        )
        has_top = (
            repeats_top
            or counts_up
            or not all(map(is_cell, first[1:]))
            or (not first[0] and bool(row_ids) and distinct)
        )
        has_top = next((known for known in (header, layout.source.header) if known is not None), has_top)
        named_rows = not all(map(is_cell, row_ids)) or (has_top and _is_corner(first[0], first))
        has_left = bool(named_rows or (has_top and distinct and (repeats_top or short_top or not first[0])))
        return cls(layout, has_top, has_left, has_top and has_left and (not first[0] or len(first) >= layout.width))


def _is_corner(corner: str, top: Sequence[str]) -> bool:
    """A word such as "id" in the corner, beside columns that are numbers."""
    return not is_cell(corner) and len(top) > 2 and all(map(is_whole_number, top[1:]))


def read_matrix(source: Source, options: NetworksOptions) -> Draft:
    margins = Margins.of(Layout.sniff(source), options.header)
    lines = margins.layout.all_rows()
    top = next(lines).cells[1 if margins.corner else 0 :] if margins.top else []
    width = len(top) or margins.layout.width - margins.left
    left, entries = _nonzero_cells(margins, lines, width)
    if margins.left and names_a_total(left[-1]) and _sums_the_others(entries, len(left) - 1):
        left, entries = left[:-1], _where(entries, entries[0] < len(left) - 1)
        source.record.count("totals_skipped", 1)
    if top and names_a_total(top[-1]) and _sums_the_others((entries[1], entries[0], entries[2]), width - 1):
        top, entries, width = top[:-1], _where(entries, entries[1] < width - 1), width - 1
        source.record.count("totals_skipped", 1)
    sides = {"rows": margins.left, "columns": margins.top}
    used = {side: ["ids" if named else "numbers from 1"] for side, named in sides.items()}
    source.record.read(Reading(source.name, "matrix", used))
    if margins.top and not (is_series(top) and not margins.left):
        return _labelled(source, left if margins.left else None, top, entries, len(left), options)
    if margins.left:
        top = left if len(left) == width else [f"column {number}" for number in range(1, width + 1)]
        return _labelled(source, left, top, entries, len(left), options)
    return _numbered(source, entries, (len(left), width), options)


def _where(entries: Entries, kept: Mask) -> Entries:
    return entries[0][kept], entries[1][kept], entries[2][kept]


def _sums_the_others(entries: Entries, last_row: int) -> bool:
    rows, columns, values = _where(entries, np.isfinite(entries[2]))
    excess = np.bincount(columns, np.where(rows == last_row, -values, values))
    return last_row > 0 and bool(np.all(np.abs(excess) <= 0.01 * np.bincount(columns, np.abs(values))))  # of rounding


def _is_triangle(layout: Layout) -> bool:
    return len(layout.rows) > 2 and [len(row.cells) for row in layout.rows] == list(range(1, len(layout.rows) + 1))


def _nonzero_cells(margins: Margins, lines: Iterator[Row], width: int) -> tuple[list[str], Entries]:
    """Each row's first cell, and the cells that are not 0. A cell without a value is NaN."""
    source = margins.layout.source
    may_be_short = margins.left or source.header is not None or _is_triangle(margins.layout)
    left: list[str] = []
    line_numbers, places, row_values = [], [], []
    wordy: dict[int, list[str]] = {}  # rows that are not all plain numbers, which are read together
    for line, cells in lines:
        texts = cells[1:] if margins.left else cells
        if len(texts) > width or (len(texts) < width and not may_be_short):
            raise source.error(f"expected {width} numbers in this row of the matrix.", line)
        texts += [""] * (width - len(texts))
        filled = [place for place, text in enumerate(texts) if text != "0"]
        texts = [texts[place] for place in filled]
        try:
            row_values.append(np.array(texts, dtype=float))
        except ValueError:
            wordy[len(left)] = texts
            row_values.append(np.empty(len(texts)))
        left.append(cells[0])
        line_numbers.append(line)
        places.append(np.array(filled, dtype=np.int32))
    if not left:
        raise source.error("the matrix has no rows.")
    rows, values = np.repeat(np.arange(len(left)), list(map(len, places))), np.concatenate(row_values)
    if wordy:
        column = Column.of(text for texts in wordy.values() for text in texts)
        at = np.flatnonzero(np.isin(rows, list(wordy)))
        values[at], unreadable = read_numbers(column.map(lambda text: _TRUTH.get(text.lower(), text)))
        if unreadable.any():
            first = int(unreadable.argmax())
            shown = listing([repr(column.at(first))])
            raise source.error(
                f"expected {width} numbers in this row of the matrix, not {shown}.", line_numbers[rows[at[first]]]
            )
    return left, (rows[values != 0], np.concatenate(places)[values != 0], values[values != 0])


def _numbered(source: Source, entries: Entries, shape: tuple[int, int], options: NetworksOptions) -> Draft:
    if shape[0] != shape[1] and options.two_sided is None:
        _check_not_cut(source, entries, shape)
    first_number = 1 if source.header is None else 0  # as R counts, or as pandas does
    draft = matrices.from_entries(*entries, shape, source.record, options, first_number)
    source.record.note(f"{source.name}: the matrix has no ids, so its nodes are numbered from {first_number}.")
    if first_number:
        draft.aliases = {node: [f"V{node}"] for node in draft.nodes}  # as R names them
    return draft


def _check_not_cut(source: Source, entries: Entries, shape: tuple[int, int]) -> None:
    rows, columns, values = entries
    inside = np.maximum(rows, columns) < min(shape)
    if (rows != columns)[inside].any() and matrices.is_symmetric(
        rows[inside], columns[inside], values[inside], min(shape)
    ):
        raise source.error(
            f"the matrix has {shape[0]} rows and {shape[1]} columns, but is symmetric as far as it is square, so it "
            "seems cut short. If its rows and columns are different nodes, pass two_sided=True (--two-sided)."
        )


def _labelled(
    source: Source, left: list[str] | None, top: list[str], entries: Entries, n_rows: int, options: NetworksOptions
) -> Draft:
    record, (rows, columns, values) = source.record, entries
    for ids, where in ((top, "columns"), (left or [], "rows")):
        if "" in ids or len(set(ids)) < len(ids):
            repeated = listing(repr(name) for name, count in Column.of(ids).counts().items() if count > 1 or not name)
            raise source.error(f"each of a matrix's {where} needs an id of its own; see {repeated}.")
    square = n_rows == len(top)
    if left is None:
        left = top if square and not options.two_sided else [f"row {number}" for number in range(1, n_rows + 1)]
    place = _places(left, top)
    n_shared = int(np.count_nonzero(place >= 0))
    numbered = all(is_whole_number(_folded(name)) for name in (*left, *top))
    in_place = square and n_shared < n_rows and bool(np.all((place < 0) | (place == np.arange(n_rows))))
    if in_place and not options.two_sided and len(rows) > n_rows > 2 and matrices.is_symmetric(*entries, n_rows):
        others = listing(f"{top[column]} as {left[column]}" for column in np.flatnonzero(place < 0))
        record.note(f"{source.name}: the matrix is symmetric, so its columns were read as its rows: {others}.")
        place, n_shared = np.arange(n_rows), n_rows
    if not n_shared or (numbered and not square and options.two_sided is not False):
        if n_shared and options.two_sided is None:
            _check_not_cut(source, entries, (n_rows, len(top)))
        second = top if set(top).isdisjoint(left) else [f"column {name}" for name in top]
        return matrices.between_sides(left, second, rows, columns, values, record, options)
    if n_shared == n_rows < len(top) and options.directed is None:
        inside = place[columns] >= 0
        if matrices.is_symmetric(rows[inside], place[columns[inside]], values[inside], n_rows) and inside.any():
            raise source.error(
                f"an adjacency matrix must be square; this lacks rows for {len(top) - n_rows} of its columns. "
                "If it has rows only for baits, pass directed=True (--directed)."
            )
    rowless = np.flatnonzero(place < 0)
    place[rowless] = n_rows + np.arange(len(rowless))
    nodes = [*left, *(top[column] for column in rowless.tolist())]
    if square and not len(rowless):
        # The nodes keep the order of the columns.
        nodes, rows, place = [left[row] for row in place.tolist()], np.argsort(place)[rows], np.arange(n_rows)
    return matrices.among_nodes(nodes, rows, place[columns], values, record, options)


def _places(left: list[str], top: list[str]) -> Ints:
    """The row of each column's id, or -1. Ids may differ as R and spreadsheets make them, if that merges none."""
    best = np.full(len(top), -1)
    for fold in (str, str.casefold, _folded):
        row_of = {fold(name): row for row, name in enumerate(left)}
        place = np.array([row_of.get(fold(name), -1) for name in top])
        distinct = len(row_of) == len(left) and len(set(map(fold, top))) == len(top)
        if distinct and np.count_nonzero(place >= 0) > np.count_nonzero(best >= 0):
            best = place
    return best


def read_matrix_market(source: Source, options: NetworksOptions) -> Draft:
    from scipy.io import mminfo, mmread

    # Network Repository's files open with a single percent sign.
    content = re.sub(r"\A\s*%+", "%%", source.text()).encode()
    try:
        n_rows, n_columns, n_entries, *_ = mminfo(io.BytesIO(content))
        if max(n_rows, n_columns) > MAX_DECLARED_NODES or n_entries > 2 * len(content):
            raise ValueError(
                f"it declares more entries than it holds, or rows past the limit of {MAX_DECLARED_NODES:,}"
            )
        matrix = mmread(io.BytesIO(content))
    except (ValueError, OverflowError, RuntimeError) as error:
        raise source.error(f"the Matrix Market file is malformed ({error}).") from None
    source.record.read(Reading(source.name, "matrix-market"))
    return matrices.from_array(matrix, source.record, options, first_number=1)
