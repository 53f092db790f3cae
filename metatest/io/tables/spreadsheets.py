"""One sheet of a workbook, as tab-separated text."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from functools import reduce
from typing import IO, Any

from metatest.io.tables.recorder import Recorder
from metatest.model.errors import listing
from metatest.model.ids import as_text

MAX_CELLS = 100_000_000
# The reader allocates a sheet's whole rectangle. Past this size, most of it must be backed by content.
_FREE_CELLS = 2_000_000
_CHUNK_BYTES = 2**24


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({"[Content_Types].xml", "mimetype"} & set(archive.namelist()))


def sheet_as_text(file: IO[bytes], archive: zipfile.ZipFile | None, name: str | None, record: Recorder) -> bytes:
    from python_calamine import CalamineError, CalamineWorkbook

    if archive:
        _check_extent(archive, record)
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        if name is not None and name not in book.sheet_names:
            raise record.error(f"there is no sheet {name!r}. The sheets are {listing(book.sheet_names, 20)}.")
        sheets = [book.get_sheet_by_name(title) for title in ([name] if name else book.sheet_names)]
        # A sheet of a single column, beside a wider one, is a cover note.
        tables = [sheet for sheet in sheets if sheet.width > 1] or [sheet for sheet in sheets if sheet.height]
        if len(tables) > 1:
            names = listing((table.name for table in tables), 20)
            raise record.error(
                f"several sheets hold tables ({names}). Choose one with sheet= (--sheet, --network-sheet)."
            )
        if not tables:
            return b""
        sheet = tables[0]
        rows = sheet.to_python(skip_empty_area=False)
        _fill_merged(rows, sheet.merged_cell_ranges or [], record)
    except CalamineError as failure:
        raise record.error(f"the spreadsheet cannot be read ({failure}).") from None
    if len(book.sheet_names) > 1:
        record.filter(sheet=sheet.name)
    margin = sheet.start[1] if sheet.start else 0
    text = io.StringIO()
    cells = ([" ".join(as_text(cell).split()) for cell in row[margin:]] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    return text.getvalue().encode()


def _fill_merged(
    rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]], record: Recorder
) -> None:
    """A cell merged downwards holds for each of its rows. One merged sideways is a title, and stays one cell."""
    n_filled = 0
    for (top, left), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(cell != "" for cell in row):
                row[left] = rows[top][left]
                n_filled += 1
    record.count("merged_cells_filled", n_filled)


def _check_extent(archive: zipfile.ZipFile, record: Recorder) -> None:
    """Refuse a sheet in which one stray cell in a far corner would exhaust memory."""
    for member in archive.infolist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
            continue
        letters, last_row = _far_corner(archive, member)
        n_cells = reduce(lambda total, letter: total * 26 + letter - ord("A") + 1, letters, 0) * last_row
        limit = min(MAX_CELLS, max(_FREE_CELLS, member.file_size))
        if n_cells > limit:
            raise record.error(
                f"a sheet reaches to {letters.decode()}{last_row}, past the limit of {limit:,} cells for a sheet with "
                "this much in it. Delete any stray cell, copy the table to a new workbook, or save it as CSV."
            )


def _far_corner(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[bytes, int]:
    """The last column and row with a value. Formatted empty cells cost nothing, and a declared extent may be false."""
    letters, last_row = b"A", 1
    with archive.open(member) as sheet:
        while chunk := sheet.read(_CHUNK_BYTES):
            if cells := re.findall(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>', chunk):
                letters = max({letters, *(column for column, _ in cells)}, key=lambda name: (len(name), name))
                last_row = max(last_row, int(cells[-1][1]))
    return letters, last_row
