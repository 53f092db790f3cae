"""How a table is laid out: its separator, the titles above it, and its header."""

from __future__ import annotations

import csv
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from metatest.io.tables.column import is_number
from metatest.io.tables.recorder import Recorder
from metatest.io.tables.source import MAX_LINE_BYTES, Source
from metatest.model.errors import listing
from metatest.model.ids import is_whole_number
from metatest.model.provenance import Reading

WHITESPACE = " "
_SAMPLE_LINES = 400  # enough to tell columns apart, and read in a few milliseconds
_MOST_TITLES = 10  # lines above a header, as in a paper's supplementary table
_MOST_CELL_LINES = 1000  # bounds the search for the end of a quote
_ROW_NUMBER_NAMES = ("", "x", "x1", "unnamed0", "index", "row", "no", "id", "suid", "edgeid")
COMMENTS = ("#", "!", "%", "//")


class Row(NamedTuple):
    line: int
    cells: list[str]


@lru_cache(maxsize=4096)
def keyword(cell: str) -> str:
    """A header cell without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", cell.lower())


def split_rows(text: str, separator: str, first_line: int) -> list[Row]:
    """The rows that are not blank, with cells stripped and trailing empty cells removed."""
    lines = text.split("\n")
    if separator == WHITESPACE:
        lines = [" ".join(line.split()) for line in lines]
    parsed: Iterable[tuple[int, list[str]]]
    parsed = _quoted_rows(lines, separator) if '"' in text else enumerate(line.split(separator) for line in lines)
    rows = []
    for offset, raw in parsed:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(first_line + offset, cells))
    return rows


def _quoted_rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's offset and cells. A stray quote must not swallow the cells and lines after it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    usual = Counter(line.count(separator) for line in lines[:_SAMPLE_LINES] if line).most_common(1)[0][0]
    start = 0
    while start < len(lines):
        first = start
        reader = csv.reader(
            (lines[offset] + "\n" for offset in range(first, min(first + _MOST_CELL_LINES, len(lines)))),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for cells in reader:
                stop = first + reader.line_num
                if stop - start > 1 and _are_whole_rows(lines[start:stop], separator, usual):
                    break
                yield start, cells
                start = stop
        except csv.Error:
            pass
        if start == first:
            yield start, _unpaired_cells(lines[start], separator)
            start += 1


def _are_whole_rows(lines: list[str], separator: str, usual: int) -> bool:
    """Whether lines between two quotes are rows. Prose may hold a row's number of commas once, but hardly tabs."""
    least = 2 if separator == "\t" else 3
    return usual > 0 and len(lines) >= least and all(line.count(separator) == usual for line in lines if line)


def _unpaired_cells(line: str, separator: str) -> list[str]:
    if line.count('"') % 2:
        return [re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in line.split(separator)]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


@dataclass(frozen=True)
class Layout:
    """`rows` samples the top of the table, below any header, and `above` holds what precedes them."""

    source: Source
    separator: str
    rows: list[Row]
    above: list[Row]
    remarks: list[Row]  # comment lines that could be a header: those near the top with data just below
    header: list[str] | None = None
    fixed_width: int | None = None

    @classmethod
    def sniff(cls, source: Source, separator: str | None = None) -> Layout:
        """Each test of a format starts from this, so the source keeps it."""
        if separator not in source.layouts:
            layout = cls._sniff(source, separator)
            source.layouts[separator] = source.layouts[layout.separator] = layout
        kept: Layout = source.layouts[separator]
        return kept

    @classmethod
    def _sniff(cls, source: Source, separator: str | None) -> Layout:
        lines = source.head.split("\n")
        separator = source.separator or separator
        if source.header is not None:
            rows = split_rows("\n".join(lines[:_SAMPLE_LINES]), "\t", 1)
            if not rows:
                raise source.error("the table holds no data.")
            return cls(source, "\t", rows, [], [])
        n_comments = next((n for n, line in enumerate(lines) if line.strip() and not _is_comment(line)), None)
        if n_comments is None:
            raise source.error("the file holds comments but no data.")
        lines = lines[: n_comments + _SAMPLE_LINES]
        separator = separator or _separator([line for line in lines if line.strip() and not _is_comment(line)])
        rows = split_rows("\n".join(lines), separator, 1)
        above = [row for row in rows if row.line <= n_comments]
        body = [row for row in rows[len(above) :] if not _is_comment(row.cells[0])]
        if not body:
            raise source.error("the file holds no data.")
        top = {row.line for row in body[:_MOST_TITLES]}
        remarks = [row for row, below in itertools.pairwise(rows) if _is_comment(row.cells[0]) and below.line in top]
        return cls(source, separator, body, above, remarks)

    @cached_property
    def width(self) -> int:
        return self.fixed_width or len(self.header or ()) or max(len(row.cells) for row in self.rows)

    @cached_property
    def usual_width(self) -> int:
        return Counter(len(row.cells) for row in reversed(self.rows)).most_common(1)[0][0]

    @property
    def names(self) -> list[str]:
        header = self.header or [""] * self.width
        return [name or f"column {number}" for number, name in enumerate(header, 1)]

    def sample(self, column: int, skip: int = 0) -> list[str]:
        return [row.cells[column] for row in self.rows[skip:] if column < len(row.cells) and row.cells[column]]

    def numeric(self, column: int, skip: int = 0) -> bool:
        values = self.sample(column, skip)
        return bool(values) and sum(map(is_number, values)) >= 0.9 * len(values)

    def find(self, *keywords: str) -> int | None:
        """The column under the first of these keywords that the header has."""
        present = [keyword(name) for name in self.header or ()]
        return next((present.index(word) for word in keywords if word in present), None)

    def need(self, *keywords: str) -> int:
        if (column := self.find(*keywords)) is None:
            raise self.source.error(f"this format needs a column {keywords[0]!r}, which the header lacks.")
        return column

    def choose(self, name: str | int) -> int:
        """The column that the user named, or numbered from 1."""
        return choose_column(self.names, name, self.source.record)

    @cached_property
    def wide_sample(self) -> list[list[str]]:
        """The top rows and others from far below, since the top of a sorted table shows few of its values."""
        rows = [row.cells for row in self.rows]
        if self.source.n_first_lines > self.rows[-1].line:
            # Random rows start to share ids once they number about the square root of all the rows.
            number = max(1000, 4 * math.isqrt(self.source.n_first_lines))
            seen = {tuple(row.cells) for row in (*self.above, *self.rows)} | {tuple(self.header or ())}
            scattered = split_rows(self.source.scattered_lines(number), self.separator, 0)
            rows += [cells for _, cells in scattered if tuple(cells) not in seen]
        return [cells for cells in rows if cells != self.header and not self.is_comment(cells[0])]

    def under_header(self, is_header: Callable[[list[str]], object]) -> Layout | None:
        """This layout below the first row near the top whose keywords pass the test, if one does."""
        for row in self.possible_headers():
            if is_header([keyword(cell) for cell in row.cells]):
                return self.below(row)
        return None

    def possible_headers(self) -> Iterator[Row]:
        """The rows near the top, without the marks of comments."""
        for line, cells in sorted([*self.remarks, *self.rows[:_MOST_TITLES]]):
            names = cells[1:] if self.separator == WHITESPACE and cells[0] in COMMENTS else cells
            if names:
                yield Row(line, [names[0].lstrip("#!% "), *names[1:]])

    def first_row_as_header(self) -> Layout:
        return self.below(self.rows[0])

    def below(self, header: Row) -> Layout:
        names = header.cells
        rows = [row for row in self.rows if row.line > header.line]
        if not rows:
            raise self.source.error("the table has a header but no rows.")
        if len(rows) > 2 and all(len(row.cells) == len(names) + 1 for row in rows) and names[0]:
            names = ["", *names] if _are_row_names(rows) else [*names, ""]
        above = [row for row in [*self.above, *self.rows] if row.line < header.line]
        return replace(self, rows=rows, above=above, header=names)

    def without_titles(self) -> Layout:
        """Skip leading rows that cannot belong to the table below them."""
        if self.source.header is not None:
            return self
        top = self.rows[: min(_MOST_TITLES, len(self.rows) - 1)]
        n_titles = 0
        for row in top:
            if not self._is_title(row):
                break
            n_titles += 1
        return replace(self, rows=self.rows[n_titles:], above=[*self.above, *top[:n_titles]])

    def _is_title(self, row: Row) -> bool:
        width = self.usual_width
        if self.separator == WHITESPACE:
            return len(row.cells) != width and not any(cell in self._later_ids(row) for cell in row.cells[:2])
        lone = sum(map(bool, row.cells)) == 1
        return lone and (width > 1 or " " in row.cells[-1]) and row.cells[-1] not in self._later_ids(row)

    def _later_ids(self, row: Row) -> set[str]:
        return {cell for later in self.rows if later.line > row.line for cell in later.cells[:2]} - {""}

    def first_row_stands_out(self, id_columns: Sequence[int]) -> bool:
        """Whether the first row has words above numbers, or above ids that all hold a digit."""
        first = self.rows[0].cells
        if len(self.rows) < 2 or any(cell in self._later_ids(self.rows[0]) for cell in first[:2]):
            return False
        if any(cell and not is_number(cell) and self.numeric(column, 1) for column, cell in enumerate(first)):
            return not all(first[column].lower() in ("na", "nan") for column in range(2, len(first))) or len(first) < 3
        ids = [cell for column in id_columns for cell in self.sample(column, 1)]
        plain_words = not any(re.search(r"\d", first[column]) for column in id_columns if column < len(first))
        return plain_words and len(ids) >= 20 and all(re.search(r"\d", cell) for cell in ids)

    def note_titles(self) -> None:
        titles = [row for row in self.above if not _is_comment(row.cells[0])]
        self.source.record.count("title_lines_skipped", len(titles))
        # The comments that open a file are usual. Those with the ids of its rows are edges or labels left out.
        ids = {cell for row in self.rows for cell in row.cells[:2] if not is_number(cell)}
        comments = [row for row in self.above if row not in titles and len(row.cells) == self.usual_width]
        self.source.record.count("comment_lines_skipped", sum(not ids.isdisjoint(row.cells) for row in comments))

    def is_comment(self, first_cell: str) -> bool:
        return self.source.header is None and _is_comment(first_cell)

    def reading(self, format: str, **used: Iterable[int | None]) -> Reading:
        """The account of which columns played each role, and which were left out."""
        roles = {role: [column for column in columns if column is not None] for role, columns in used.items()}
        taken = {column for columns in roles.values() for column in columns}
        names, others = self.names, [column for column in range(self.width) if column not in taken]
        return Reading(
            self.source.name,
            format,
            {role: [names[column] for column in columns] for role, columns in roles.items() if columns},
            [names[column] for column in others],
            [names[column] for column in others if self.numeric(column) and not self.numbers_rows(column)],
        )

    def numbers_rows(self, column: int) -> bool:
        """Whether a column counts the rows: 1, 2, 3, or distinct whole numbers under no name or one like "index"."""
        values = self.sample(column)
        if len(values) < len(self.rows) or not all(is_whole_number(value) and len(value) < 19 for value in values):
            return False
        if self.header and keyword(self.header[column]) in _ROW_NUMBER_NAMES:
            return len(set(values)) == len(values)
        # Weights may happen to rise by one in a short table, but row numbers come first.
        return len(values) > (10 if column else 2) and all(int(b) == int(a) + 1 for a, b in itertools.pairwise(values))

    def all_rows(self) -> Iterator[Row]:
        """Every row from the first sampled one on, for formats whose rows differ in length."""
        self.note_titles()
        line = 1
        for block in self.source.blocks():
            for row in split_rows(block.decode(), self.separator, line):
                if row.line >= self.rows[0].line and self.is_comment(row.cells[0]):
                    self.source.record.count("comment_lines_skipped", 1)
                elif row.line >= self.rows[0].line:
                    yield row
            line += block.count(b"\n")


def choose_column(names: Sequence[str], name: str | int, record: Recorder) -> int:
    wanted = str(name).strip()
    for fold in (str, keyword):
        matches = [index for index, title in enumerate(names) if fold(title) == fold(wanted)]
        if len(matches) > 1:
            raise record.error(f"several columns are called {wanted!r}. Choose one by its number.")
        if matches:
            return matches[0]
    if is_whole_number(wanted) and len(wanted) < 10 and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    known = f"The columns are {listing(names, 20)}." if names else "The edges carry no values."
    raise record.error(f"there is no column {wanted!r}. {known}")


def _is_comment(line: str) -> bool:
    return line.lstrip(' "').startswith(COMMENTS)


def _are_row_names(rows: list[Row]) -> bool:
    """R leaves the header one cell short, above a first column of distinct row names."""
    names = {row.cells[0] for row in rows}
    are_ends = any(row.cells[1] in names and not is_number(row.cells[1]) for row in rows)
    return len(names) == len(rows) and not are_ends


def _separator(lines: list[str]) -> str:
    """The separator that nearly all lines hold, titles aside. Of two, the one with the steadier count."""
    unquoted = re.sub(r'"[^"]*"', "x", "\n".join(lines)).split("\n")
    lines = unquoted if len(unquoted) > len(lines) / 4 else lines  # else stray quotes have swallowed the rows
    steadiness = {}
    for separator in ("\t", ";", ",", "|"):
        counts = [line.count(separator) for line in lines]
        titles = next((n for n, count in enumerate(counts) if count), len(counts))
        body = counts[titles:]
        if titles <= min(_MOST_TITLES, len(body)) and sum(map(bool, body)) >= 0.6 * len(body):
            steadiness[separator] = Counter(body).most_common(1)[0][1] / len(counts)
    spaced = sum(len(line.split()) > 1 for line in lines) >= 0.8 * len(lines)
    if "\t" in steadiness:
        mixed = spaced and sum("\t" not in line for line in lines[_MOST_TITLES:]) > 0.1 * len(lines)
        padded = all("\t" not in line.strip() for line in lines) and len(steadiness) > 1
        if not padded:
            return WHITESPACE if mixed else "\t"
        del steadiness["\t"]
    if all(len(line.split()) > 2 and not re.search(r"(?<!\d),|,(?!\d)", line) for line in lines):
        steadiness.pop(",", None)  # decimal commas
    bars = [[cell.count("|") for cell in line.split() if "|" in cell.strip("|")] for line in lines if "|" in line]
    if spaced and all(len(counts) > 1 and len(set(counts)) == 1 for counts in bars):
        steadiness.pop("|", None)  # ids such as sp|P04637|P53_HUMAN
    return max(steadiness, key=steadiness.__getitem__, default=WHITESPACE if spaced else "\t")
