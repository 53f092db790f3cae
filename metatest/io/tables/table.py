"""Chosen columns of a whole table, with the line of each row, and the account of rows left out."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow
from pyarrow import csv

from metatest.io.tables.column import Column
from metatest.io.tables.layout import COMMENTS, WHITESPACE, Layout, split_rows
from metatest.io.tables.recorder import Recorder
from metatest.io.tables.source import Source
from metatest.model.arrays import Ints, Mask
from metatest.model.errors import InputError, listing

_MANY_TEXTS = 500_000  # from here, the quicker conversion repays its import of pandas
_LEAST_ARROW_BYTES = 50_000  # below this, either parser takes a few milliseconds
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"\d\d?[- ]{_MONTH}(-\d\d(\d\d)?)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d([ T]00:00:00)?|\d\d?[/.]\d\d?[/.]\d{{4}}",
    re.IGNORECASE,
)


@dataclass
class Table:
    """`overlong` marks rows with more cells than the layout has columns, and `unsplit` those without a separator."""

    source: Source
    columns: dict[int, Column]
    lines: Ints
    overlong: Mask
    unsplit: Mask

    def __getitem__(self, column: int) -> Column:
        return self.columns[column]

    def __len__(self) -> int:
        return len(self.lines)

    def drop(self, rows: Mask, key: str) -> None:
        """Remove rows and count them under `key`. Removing the last of them is an error that says why."""
        if not rows.any():
            return
        if rows.all():
            raise nothing_left(self.source.record, key, len(rows))
        self.source.record.count(key, np.count_nonzero(rows))
        kept = ~rows
        self.columns = {index: column[kept] for index, column in self.columns.items()}
        self.lines, self.overlong, self.unsplit = self.lines[kept], self.overlong[kept], self.unsplit[kept]

    def drop_malformed(self, rows: Mask, expected: str, *, database: bool) -> None:
        check_malformed(self.source.record, self.lines[rows], len(self), expected, database)
        self.drop(rows, "malformed_rows_skipped")

    def any_empty(self, *columns: int) -> Mask:
        return np.asarray(np.logical_or.reduce([self[column].empty() for column in columns]))


def check_malformed(record: Recorder, lines: Ints, n_rows: int, expected: str, database: bool = False) -> None:
    """A few bad rows in a large file may be skipped. More than a few mean that we have misread it."""
    if len(lines) > n_rows // (100 if database else 1000):
        others = f" So are {len(lines) - 1:,} more: lines {listing(lines[1:])}." if len(lines) > 1 else ""
        raise record.error(
            f"this row is malformed: expected {expected}.{others} Mend the file, or check its format.", int(lines[0])
        )
    if len(lines):
        record.note(f"{record.name}: malformed rows on lines {listing(lines, 10)}.")


def nothing_left(record: Recorder, key: str, number: int) -> InputError:
    """The error for a filter that drops all of the rows that others have left."""
    counts = record.provenance.counted(**{key: number}).counts
    causes = ", ".join(f"{count:,} {cause.replace('_', ' ')}" for cause, count in counts.items())
    return record.error(f"nothing is left after the filters: {causes}.")


def note_dates(source: Source, ids: Column, lines: Ints) -> None:
    """Report ids that Excel turned into dates, as it does to SEPT2 and MARCH1."""
    if not ids.holds("-", " ", "/", "."):
        return
    rows = np.flatnonzero(ids.where(_DATE.fullmatch)).tolist()
    if len(rows):
        places = listing((f"{ids.at(row)!r} on line {lines[row]}" for row in rows), 10)
        source.record.note(
            f"{source.name}: ids that look like genes which Excel turned into dates: {places}. Restore their names."
        )


def read_table(layout: Layout, columns: Iterable[int | None]) -> Table:
    """Read some columns of every row. Blocks are parsed on threads while the next is unpacked."""
    source, wanted = layout.source, sorted({0, *(column for column in columns if column is not None)})
    layout.note_titles()
    parts: list[tuple[Table, int]] = []
    with ThreadPoolExecutor(2) as pool:
        waiting: deque[Future[tuple[Table, int]]] = deque()
        for block in _data_blocks(layout):
            waiting.append(pool.submit(_parse, layout, block, wanted))
            if len(waiting) > 2:
                parts.append(waiting.popleft().result())
        parts += [future.result() for future in waiting]
    starts = np.cumsum([layout.rows[0].line, *(n_lines for _, n_lines in parts)]).tolist()
    table = Table(
        source,
        {index: Column.joined([part[index] for part, _ in parts]) for index in wanted},
        np.concatenate([part.lines + start for (part, _), start in zip(parts, starts, strict=False)]),
        np.concatenate([part.overlong for part, _ in parts]),
        np.concatenate([part.unsplit for part, _ in parts]),
    )
    named = [index for index in wanted if index < len(layout.header or ())]
    if layout.header and all(table[index].holds(layout.header[index]) for index in named):
        same = [table[i].where(lambda cell, i=i: cell.lstrip("# ") == layout.header[i]) for i in named]  # type: ignore[misc]
        table.drop(np.logical_and.reduce(same), "repeated_headers_skipped")
    if table[0].holds(*COMMENTS):
        table.drop(table[0].where(layout.is_comment), "comment_lines_skipped")
    return table


def _data_blocks(layout: Layout) -> Iterator[bytes]:
    blocks = layout.source.blocks()
    yield next(blocks).split(b"\n", layout.rows[0].line - 1)[-1]
    yield from blocks


def _parse(layout: Layout, block: bytes, wanted: list[int]) -> tuple[Table, int]:
    """The rows of a block with lines numbered from zero, and its number of lines."""
    if table := _parse_regular(layout, block, wanted):
        return table, len(table)
    text = block.decode()
    rows = split_rows(text, layout.separator, 0)
    columns = {i: Column.of(cells[i] if i < len(cells) else "" for _, cells in rows) for i in wanted}
    width = layout.width
    overlong = np.array([len(cells) > width for _, cells in rows], dtype=bool)
    lines = np.array([line for line, _ in rows], dtype=np.int32)
    unsplit = np.array([len(cells) == 1 for _, cells in rows], dtype=bool)
    if layout.separator != WHITESPACE and unsplit.any():
        raw = text.split("\n")
        unsplit[unsplit] = [layout.separator not in raw[line] for line in lines[unsplit].tolist()]
    return Table(layout.source, columns, lines, overlong, unsplit), block.count(b"\n")


def _parse_regular(layout: Layout, block: bytes, wanted: list[int]) -> Table | None:
    """Arrow's parser is ten times faster, but needs one full row on every line. None if that fails."""
    spaced = layout.separator == WHITESPACE
    n_cells = block[: block.find(b"\n")].count(layout.separator.encode()) + 1
    if len(block) < _LEAST_ARROW_BYTES or (spaced and b"\t" in block) or not wanted[-1] < n_cells <= layout.width:
        return None
    text = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
    try:
        parsed = csv.read_csv(
            pyarrow.BufferReader(block),
            csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=list(map(str, range(n_cells)))),
            csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
            csv.ConvertOptions(column_types={str(i): text for i in wanted}, include_columns=list(map(str, wanted))),
        )
    except pyarrow.ArrowInvalid:
        return None
    columns = {}
    for index in wanted:
        array = parsed[str(index)].combine_chunks()
        values = _texts(array.dictionary)
        columns[index] = Column(np.frombuffer(array.indices.buffers()[1], np.int32, len(array)).copy(), values)
        padded = columns[index].holds(" ", "\t", "\v", "\f") and values != [value.strip() for value in values]
        if padded or ("" in values and (spaced or index == 0)):
            return None
    if b'"' in block and parsed.num_rows != block.count(b"\n"):
        return None
    lines = np.arange(parsed.num_rows, dtype=np.int32)
    no_rows = np.zeros(len(lines), dtype=bool)
    return Table(layout.source, columns, lines, no_rows, no_rows)


def _texts(strings: pyarrow.StringArray) -> list[str]:
    many = len(strings) >= _MANY_TEXTS
    texts: list[str] = strings.to_numpy(zero_copy_only=False).tolist() if many else strings.to_pylist()
    return texts
