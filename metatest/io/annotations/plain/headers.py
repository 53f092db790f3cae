"""Whether a table of labels has a header, and where."""

from __future__ import annotations

import re
from collections import Counter

from metatest.io.annotations.building import Request
from metatest.io.annotations.options import listed
from metatest.io.matching.evidence import Evidence
from metatest.io.matching.keywords import names_nodes
from metatest.io.matching.lookup import NO_MATCH
from metatest.io.tables.column import is_number
from metatest.io.tables.layout import WHITESPACE, Layout, keyword

# In order of preference, where a long table has several.
_TERM_WORDS = (
    *("complex", "term", "goterm", "go", "pathway", "geneset", "set", "hpo", "phenotype", "disease", "label"),
    *("annotation", "group", "cluster", "community", "module", "block", "class", "category"),
)
_TERM_ENDINGS = ("id", "ac", "accession", "", "name")
TERM_TITLES = tuple(word + ending for word in _TERM_WORDS for ending in _TERM_ENDINGS)
_FEW_ROWS = 5  # in fewer, a first row may look unlike the others by chance


def table_layout(request: Request) -> tuple[Layout, bool]:
    """The layout below any titles and header, and whether its header is beyond doubt."""
    source, options = request.source, request.options
    sniffed = Layout.sniff(source)
    if source.header is not None:
        return (sniffed.first_row_as_header(), True) if source.header else (sniffed, False)
    if options.header is False:
        return sniffed, False
    chosen = [*listed(options.column), *listed(options.node_column), *options.conditions]
    named = {keyword(name) for name in chosen if not name.isdigit() and name != source.stem}
    layout = sniffed.without_titles()
    if found := _under_known_header(sniffed, layout, named) or _under_comment(sniffed, layout):
        return found, True
    if len(layout.rows) < 2:
        return layout, False
    if _is_short_header(sniffed, layout):
        return sniffed.first_row_as_header(), True
    if options.header or named:
        return layout.first_row_as_header(), bool(options.header)
    first = layout.rows[0].cells
    if request.evidence and request.evidence.is_node(first[0]):
        return layout, False
    sure = _names_above_labels(layout)
    looks_apart = _has_blank_corner(layout) or _titles_empty_columns(layout) or layout.first_row_stands_out((0,))
    if sure or looks_apart or _stands_above_nodes(layout, request.evidence):
        return layout.first_row_as_header(), sure
    return layout, False


def _under_known_header(sniffed: Layout, body: Layout, named: set[str]) -> Layout | None:
    """The layout below a row of the user's column names, or of the usual ones."""

    def is_header(words: list[str]) -> bool:
        if named:
            return named <= set(words) and (len(words) > 1 or body.usual_width <= 2)
        # A term's keyword alone may be a label, as in "n1, complex".
        if set(words) <= set(TERM_TITLES) or all(names_nodes(word) or word in TERM_TITLES for word in words):
            return len(words) >= min(2, body.usual_width)
        if body.separator == WHITESPACE and len(words) != body.usual_width:
            return False
        return len(words) >= body.usual_width - 1 and len(words) > 1 and any(map(names_nodes, words))

    found = sniffed.under_header(is_header)
    if not found or found.rows[0].line > body.rows[min(2, len(body.rows) - 1)].line:
        return None
    return found if named or not _recurs(found) else None


def _under_comment(sniffed: Layout, body: Layout) -> Layout | None:
    """A comment just above the rows is their header if it has a word for each column."""
    above = [row for row in sniffed.remarks if row.line < body.rows[0].line]
    if not above or body.width < 2:
        return None
    cells = above[-1].cells
    cells = cells[1:] if body.separator == WHITESPACE and not keyword(cells[0]) else cells
    if len(cells) != body.width or any(map(is_number, cells)) or _names_above_labels(body):
        return None
    found = sniffed.under_header(lambda words: words == [keyword(cell) for cell in cells])
    return found if found and not _recurs(found) and not body.first_row_stands_out((0,)) else None


def _is_short_header(sniffed: Layout, body: Layout) -> bool:
    """R's write.table quotes a name for each column but the first, which holds the names of the rows."""
    is_one_short = len(sniffed.rows) == len(body.rows) + 1 and len(sniffed.rows[0].cells) == body.width - 1
    return is_one_short and len(body.rows) >= _FEW_ROWS and sniffed.source.head.startswith('"')


def _has_blank_corner(layout: Layout) -> bool:
    """R and pandas leave the cell above the row names empty."""
    below = layout.sample(0, 1)
    if layout.rows[0].cells[0] or len(below) < len(layout.rows) - 1:
        return False
    return len(set(below)) > len(below) / 2


def _titles_empty_columns(layout: Layout) -> bool:
    """Whether the first row alone has more cells, all of them plain words."""
    first, lengths = layout.rows[0].cells, {len(row.cells) for row in layout.rows[1:]}
    if len(layout.rows) <= 3 or len(lengths) > 1 or len(first) <= max(lengths) or layout.separator == WHITESPACE:
        return False
    return all(keyword(cell).isalpha() for cell in first) and not _recurs(layout.first_row_as_header())


def _recurs(layout: Layout) -> bool:
    """A word that comes again in its column is a label, unless the whole header does."""
    rows = [row.cells for row in layout.rows if row.cells != layout.header]
    return any(name and cell == name for cells in rows for cell, name in zip(cells, layout.header or (), strict=False))


def _names_above_labels(layout: Layout) -> bool:
    """Whether no cell of the first row comes again, though some column repeats all its other labels."""
    first, columns = layout.rows[0].cells, [layout.sample(column, 1) for column in range(1, layout.width)]
    if len(first) != layout.width or len(columns) < 2 or any(map(is_number, first)):
        return False
    recurs = any(cell in values for cell, values in zip(first[1:], columns, strict=True))
    return not recurs and any(min(Counter(values).values(), default=0) > 1 for values in columns)


def _stands_above_nodes(layout: Layout, evidence: Evidence | None) -> bool:
    """Whether the first row is made of words that never come again, while every row below it has a node."""
    first, rows = layout.rows[0].cells, layout.rows[1:]
    if len(rows) < _FEW_ROWS or any(map(is_number, first)) or _recurs(layout.first_row_as_header()):
        return False
    if not re.search(r"\d", " ".join(first)) and all(re.search(r"\d", row.cells[0]) for row in rows):
        return len(first) > 1 and not (evidence and evidence.count(first))
    if evidence is None or evidence.count(first):
        return False
    return len(first) == layout.width and all((evidence.find(row.cells) != NO_MATCH).any() for row in rows)
