"""Which kind of plain table a network is in: edges, SIF, neighbour lists or a matrix."""

from __future__ import annotations

from metatest.io.networks.column_names import is_series, named_ends
from metatest.io.networks.headers import names_its_ends, under_short_header
from metatest.io.networks.matrix_files import Margins, is_cell
from metatest.io.networks.neighbour_lists import LIST_SEPARATOR, NETWORKX_ROW, sif_layout
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.column import as_number, is_number
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.source import Source
from metatest.model.ids import is_whole_number

_SIF_KINDS = {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp", "interactswith"}
_ROWS_CHECKED = 20  # of a matrix, whose rows may have thousands of cells
_SPARSE = 1 / 3  # of the cells: an edge list's ids and scores are seldom 0
_MOSTLY = 0.8  # leaves room for a column of remarks in a small matrix
_WIDEST_EDGE_LIST = 20  # columns that all hold numbers


def plain_format(source: Source, options: NetworksOptions) -> str:
    """Each shape has its own marks. A table with none is an edge list, and one with several is an error."""
    if options.columns is not None:
        return "edges"
    lines = [line.strip() for line in source.head[:10_000].split("\n")[:-1] if line.strip() and line[0] != "#"]
    if 2 * sum(bool(NETWORKX_ROW(line.strip('",'))) for line in lines) > len(lines):
        return "networkx"
    layout = Layout.sniff(source)
    if names_its_ends(layout) and not _is_labelled_square(layout):
        return "edges"
    shapes = {"matrix": _is_matrix(layout, options)}
    if not options.header and not source.header and not under_short_header(layout):
        shapes["sif"] = _is_sif(sif_layout(source))
        # A second cell that is never a node makes a row SIF's, and numbers under a header make it a matrix's.
        shapes["adjacency"] = not any(shapes.values()) and _is_adjacency(layout)
    fitting = [shape for shape, fits in shapes.items() if fits]
    if len(fitting) > 1:
        choices = " or ".join(f'format="{shape}"' for shape in fitting)
        raise source.error(f"its rows fit more than one format. Choose with {choices} (--network-format).")
    return fitting[0] if fitting else "edges"


def _is_labelled_square(layout: Layout) -> bool:
    """Nodes may be called node1 and node2, along the top of a matrix as well as down its left."""
    top, left = set(layout.rows[0].cells), layout.sample(0, 1)
    return len(set(left)) == len(left) > 1 and set(left) <= top


def _is_matrix(sniffed: Layout, options: NetworksOptions) -> bool:
    margins = Margins.of(sniffed, options.header)
    layout = margins.layout
    body = [row.cells[1:] if margins.left else row.cells for row in layout.rows[1 if margins.top else 0 :]]
    cells = [cell for row in body[:_ROWS_CHECKED] for cell in row]
    if len(body) < 2 or not any(cells):
        return False
    if not all(map(is_cell, cells)):
        # The matrix reader names a bad cell, where the edge reader would take two columns of numbers for nodes.
        opening = [cell for row in body[:_ROWS_CHECKED] for cell in row[:2]]
        mostly = all(sum(map(is_cell, part)) >= _MOSTLY * len(part) for part in (cells, opening))
        return mostly and margins.top and (layout.width > _WIDEST_EDGE_LIST or _is_labelled_square(layout))
    return _is_labelled_matrix(margins, body, cells) if margins.left else _is_bare_matrix(margins, body, cells)


def _is_labelled_matrix(margins: Margins, body: list[list[str]], cells: list[str]) -> bool:
    """Row names, two columns of numbered nodes and their scores look like a narrow matrix."""
    layout, width = margins.layout, margins.layout.width - 1
    ids, top = layout.sample(0, 1 if margins.top else 0), layout.rows[0].cells if margins.top else []
    if width > _WIDEST_EDGE_LIST:
        return True
    if len(set(ids)) < len(ids):
        return False
    if margins.top and _is_labelled_square(layout):
        return True
    if width < 3 or any(ends.sure for ends in named_ends(top)):
        return _are_binary(cells) and width == 2 and margins.top
    if _share_of_zeros(cells) > _SPARSE or _opens_with_fractions(body) or _are_binary(cells) or width == len(body) > 3:
        return True
    if top and not named_ends(top) and not is_series(top) and not any(map(is_number, ids)):
        if _share_of_zeros(cells) > _SPARSE / 3:
            return True
        raise layout.source.error(
            'it has a name on each row, and columns of numbers. If it is a matrix, pass format="matrix" '
            "(--network-format). If each row is an edge, name its two ends with columns= (--columns)."
        )
    return False


def _is_bare_matrix(margins: Margins, body: list[list[str]], cells: list[str]) -> bool:
    width, widths = margins.layout.width, [len(row) for row in body]
    if len(set(widths)) > 1:
        is_triangle = widths == list(range(1, len(body) + 1)) and len({row[-1] for row in body}) == 1
        # Empty cells at the end of a row are missing values, under a row of ids.
        return (is_triangle and len(body) > 3) or (margins.top and width > _WIDEST_EDGE_LIST)
    if width < 3:
        return False
    if _are_binary(cells) or width > _WIDEST_EDGE_LIST or (width > 4 and _share_of_zeros(cells) > _SPARSE):
        return True
    if width != len(body) or widths[0] != width:
        return False
    # A few rows of as many numbers could as well be edges with scores.
    symmetric = all(body[row][column] == body[column][row] for row in range(width) for column in range(row))
    even_diagonal = len({row[at] for at, row in enumerate(body)}) == 1
    return symmetric or width > 5 or (width > 3 and (_opens_with_fractions(body) or margins.top or even_diagonal))


def _are_binary(cells: list[str]) -> bool:
    return all(cell.lower() in ("0", "1", "0.0", "1.0", "", "true", "false") for cell in cells)


def _share_of_zeros(cells: list[str]) -> float:
    return sum(cell in ("0", "0.0", "") for cell in cells) / len(cells)


def _opens_with_fractions(body: list[list[str]]) -> bool:
    """Where a list of edges would have ids."""
    return any(as_number(row[0]) % 1 > 0 for row in body if row)


def _is_sif(layout: Layout) -> bool:
    """Whether the second column holds a few kinds of link, and every later cell an id."""
    rows = [row.cells for row in layout.rows]
    links = [cells for cells in rows if len(cells) > 2]
    sources, kinds, targets = ({cells[column] for cells in links} for column in range(3))
    ids = sources | targets | {cells[0] for cells in rows}
    if not links or any(map(is_number, kinds)) or kinds & ids or "" in kinds:
        return False
    further = [cell for cells in links for cell in cells[3:]]
    if further:
        numbers_beside_words = any(map(is_number, further)) and not all(map(is_whole_number, further + list(targets)))
        is_column = len({len(cells) for cells in links}) == 1 and len(links) > 1
        if numbers_beside_words or (is_column and not (set(further) & ids and not all(map(is_number, further)))):
            return False
    if ".sif" in layout.source.suffixes or {keyword(kind) for kind in kinds} <= _SIF_KINDS:
        return True
    few_kinds = len(kinds) <= max(1, len(links) // 4) and not layout.first_row_stands_out((0, 2))
    return few_kinds and bool(sources & (targets | set(further))) and (not further or bool(set(further) & ids))


def _is_adjacency(layout: Layout) -> bool:
    """Whether each row is a different node, followed by any number of ids from the same pool."""
    if {".adjlist", ".adj"} & set(layout.source.suffixes):
        return True
    rows = [row.cells for row in layout.rows]
    in_one_cell = layout.width == 2
    if in_one_cell:
        rows = [[cells[0], *LIST_SEPARATOR.split(cells[-1])] for cells in rows]
    nodes = [cells[0].removesuffix(":") for cells in rows]
    further = [cell.strip(",") for cells in rows for cell in cells[2:]]
    widths = {len(cells) for cells in rows}
    if len(set(nodes)) < len(nodes) or not further or len(widths) < 2 or len(further) < len(rows) / 4:
        return False
    if len(widths) <= 3 and set(nodes).isdisjoint(cell.strip(",") for cells in rows for cell in cells[1:]):
        return False  # row names, beside edges with an optional cell
    ids = {*nodes, *(cells[1].strip(",") for cells in rows if len(cells) > 1)}
    if all(map(is_whole_number, further)):
        # A third cell that only some rows have may be a weight.
        return len(widths) > 2 and max(widths) > 3 and all(map(is_whole_number, ids))
    return len(ids.intersection(further)) >= min(2, len(further)) and not any(map(is_number, further))
