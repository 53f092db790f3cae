"""One sheet of a workbook, as tab-separated text."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections.abc import Callable
from functools import reduce

from metatest.model.errors import InputError, listing
from metatest.model.ids import as_text
from metatest.model.provenance import Provenance

MAX_CELLS = 100_000_000
Complaint = Callable[[str], InputError]


def check_extent(archive: zipfile.ZipFile, error: Complaint) -> None:
    """The reader allocates a sheet's whole rectangle, so one stray cell in a far corner would exhaust memory."""
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
        if corner and reduce(lambda total, letter: total * 26 + letter - 64, corner[1], 0) * int(corner[2]) > MAX_CELLS:
            raise error(
                f"a sheet reaches to {(corner[1] + corner[2]).decode()}, past the limit of {MAX_CELLS:,} cells. "
                "Copy the table to a new workbook, or save it as CSV."
            )


def sheet_as_text(file: io.BufferedReader, sheet: str | None, error: Complaint, provenance: Provenance) -> io.BytesIO:
    from python_calamine import CalamineError, CalamineWorkbook

    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise error(f"there is no sheet {sheet!r}. The sheets are {listing(book.sheet_names, 20)}.")
        sheets = [book.get_sheet_by_name(name) for name in ([sheet] if sheet else book.sheet_names)]
        # A sheet of a single column, beside a wider one, is a cover note.
        tables = [found for found in sheets if found.width > 1] or [found for found in sheets if found.height]
        if len(tables) > 1:
            names = listing((table.name for table in tables), 20)
            raise error(f"several sheets hold tables ({names}). Choose one with sheet= (--sheet, --network-sheet).")
        rows = tables[0].to_python(skip_empty_area=False) if tables else []
    except CalamineError as failure:
        raise error(f"the spreadsheet cannot be read ({failure}).") from None
    if len(book.sheet_names) > 1 and tables:
        provenance.filters["sheet"] = tables[0].name
    margin = tables[0].start[1] if rows and tables[0].start else 0
    text = io.StringIO()
    cells = ([" ".join(as_text(cell).split()) for cell in row[margin:]] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    return io.BytesIO(text.getvalue().encode())
