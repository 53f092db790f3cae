"""Whether an edge list has a header, and where."""

from __future__ import annotations

import re

from metatest.io.networks.column_names import is_series, named_ends, names_a_score, names_a_term, names_an_id
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.column import is_number
from metatest.io.tables.layout import WHITESPACE, Layout, keyword
from metatest.model.ids import is_whole_number

_ENOUGH_IDS = 20  # to show how ids are spelled
_ROWS_BELOW = 5  # enough to show that ids are spelled like the header, as node1 and node2 are


def edge_layout(sniffed: Layout, options: NetworksOptions) -> Layout:
    """The layout below its titles and its header."""
    source = sniffed.source
    has_header = source.header if options.header is None else options.header
    if has_header is False:
        return sniffed
    if source.header:
        return sniffed.first_row_as_header()
    layout = sniffed.without_titles()
    if chosen := _chosen_names(options):
        # A name may be all that marks the header, and a name that no column has is best shown beside those that exist.
        return (
            sniffed.under_header(lambda words: chosen <= set(words))
            or _under_known(sniffed)
            or layout.first_row_as_header()
        )
    if known := _under_known(sniffed):
        return known
    if short := under_short_header(sniffed):
        return short
    if has_header or _stands_out(layout):
        if not has_header:
            source.record.note(f"{source.name}: line {layout.rows[0].line} was read as a header.")
        return layout.first_row_as_header()
    return layout


def _chosen_names(options: NetworksOptions) -> set[str]:
    weights = options.weights if options.weighting == "named" else None
    names = (*(options.columns or ()), options.score_column, weights, options.by)
    words = {keyword(name) for name in names if isinstance(name, str) and not name.isdigit()}
    return {word for word in words if not re.fullmatch(r"column\d+", word)}


def _under_known(sniffed: Layout) -> Layout | None:
    """Below a row with the usual names for two ends, unless nodes themselves have such names."""
    for row in sniffed.possible_headers():
        if sniffed.separator == WHITESPACE and abs(len(row.cells) - sniffed.usual_width) > 1:
            continue  # a sentence
        names = [row.cells[column] for ends in named_ends(row.cells) if ends.sure for column in ends[:2]]
        if not names and not is_series(row.cells):
            continue
        patterns = {_pattern(name) for name in names or row.cells if name}
        others = [other.cells for other in sniffed.rows if other.line != row.line and other.cells != row.cells]
        ids_alike = bool(others) and all(
            sum(_pattern(cell) in patterns for cell in cells) > 1 for cells in others[:_ROWS_BELOW]
        )
        words_above_numbers = any(
            not is_number(name)
            and all(is_number(cell) for cells in others[:_ROWS_BELOW] for cell in cells[at : at + 1])
            for at, name in enumerate(row.cells)
        )
        has_numbers = any(is_number(cell) for cell in row.cells)
        if has_numbers and not others:
            return None
        if not ids_alike or (words_above_numbers and not has_numbers) or not row.cells[0]:
            return sniffed.below(row)
    return None


def _pattern(cell: str) -> str:
    return re.sub(r"\d+|(?<=[a-z_])[A-Z]$", "0", cell)


def under_short_header(sniffed: Layout) -> Layout | None:
    """R's write.table leaves the header one cell short, above numbered rows."""
    first, *body = sniffed.rows
    numbered = all(len(row.cells) == len(first.cells) + 1 and is_whole_number(row.cells[0]) for row in body)
    if len(body) > 2 and len(first.cells) > 1 and numbered and not any(map(is_number, first.cells)):
        layout = sniffed.first_row_as_header()
        if layout.header and not layout.header[0]:
            return layout
    return None


def _stands_out(layout: Layout) -> bool:
    """Whether the first row differs in kind from the rows below it, where none of its cells comes again."""
    first = layout.rows[0].cells
    body = [cells for cells in layout.wide_sample if cells != first]
    if not body:
        return False
    if not first[0] and all(first[1:]) and all(cells[0] for cells in body):
        return True  # the corner above row names
    later = {cell for cells in body for cell in cells}
    if first == [str(column) for column in range(len(first))]:
        return not all(layout.numeric(column, 1) for column in (0, 1)) and later.isdisjoint(first[:2])  # from pandas
    if any(cell in later for cell in first if cell and not is_number(cell) and cell.lower() not in ("na", "nan")):
        return False
    if layout.first_row_stands_out((0, 1)) or all(names_an_id(cell) or names_a_term(cell) for cell in first):
        return True
    if any(map(names_a_score, first[2:])) or _differs_in_case(
        first[:2], [cell for cells in body for cell in cells[:2]]
    ):
        return True
    # "TreeA" and "TreeB" over "Ash" and "Birch", but not the genes HAP1 and HAP2 over other genes.
    for ends in named_ends(first):
        stem = re.match(r"[A-Za-z][a-z]{2,}|[a-z]", first[ends.first])
        if stem and not any(cell.startswith(stem[0]) and len(cell) == len(first[ends.first]) for cell in later):
            return len(stem[0]) > 1 or min(map(len, later - {""})) > 1
    return False


def names_its_ends(sniffed: Layout) -> bool:
    """Whether the table has a header with the usual names for two ends."""
    layout = _under_known(sniffed)
    return layout is not None and any(ends.sure for ends in named_ends(layout.header or ()))


def _differs_in_case(first: list[str], ids: list[str]) -> bool:
    """Words in lower case above ids that all have a capital, or words that have lower case above ids in capitals."""
    if len(ids) < _ENOUGH_IDS or not all(cell.replace("_", "").replace(" ", "").isalpha() for cell in first):
        return False
    if all(cell.islower() for cell in first) and not any(cell.islower() for cell in ids):
        return True
    return not any(cell.isupper() for cell in first) and all(cell.isupper() for cell in ids)
