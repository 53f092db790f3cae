"""Networks saved as plain tables: edge lists, SIF and adjacency matrices."""

from __future__ import annotations

import numpy as np

from metatest.io.networks.draft import Draft, NetworkOptions, filter_kinds, filter_scores
from metatest.io.tables.column import Column, as_number, is_number
from metatest.io.tables.formats import NODE_KEYWORDS, TERM_KEYWORDS, endpoint_columns, has_row_ids
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table, note_dates, read_table
from metatest.model.arrays import Mask
from metatest.model.errors import listing

SCORE_KEYWORDS = ("score", "combinedscore", "weight", "confidence", "probability", "value")
NO_SCORE = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")


def read_edge_list(source: Source, options: NetworkOptions) -> Draft:
    layout = _edge_layout(source, options)
    first, second = _endpoints(layout, options)
    score = _score_column(layout, options, (first, second)) if options.filters_scores else None
    # Without a header, a third cell may be an optional score, or the sign of an id with a separator in it.
    extra = 2 if not layout.header and layout.usual_width == 2 and layout.width > 2 else None
    table = read_table(layout, (first, second, score, extra))
    bad = table.any_empty(first, second) | (table.overlong if layout.header or layout.width == 2 else False)
    if extra:
        bad |= table[extra].where(lambda cell: cell and not is_number(cell) and not cell.startswith(("{", "#")))
    table.drop_malformed(bad, "two node ids, in as many cells as the other rows have", database=False)
    for column in (first, second):
        note_dates(source, table[column], table.lines)
    if score is not None:
        expected = f"a number in {layout.names[score]!r}"
        table.drop_malformed(not_scores(table[score]), expected, database=False)
        filter_scores(table, table[score].numbers(), options.min_score, options.max_score)
        source.provenance.filters["score_column"] = layout.names[score]
    return Draft.of(table[first], table[second])


def not_scores(column: Column) -> Mask:
    """Cells that are neither numbers nor marks of a missing one. Beside 0.5, 1,234 could be either size."""
    points = any("." in value for value in column.values)
    return column.where(lambda cell: (points and "," in cell) if is_number(cell) else cell.lower() not in NO_SCORE)


def _edge_layout(source: Source, options: NetworkOptions) -> Layout:
    sniffed = Layout.sniff(source)
    if options.header is False:
        return sniffed
    layout = sniffed.without_titles()
    named = {keyword(name) for name in options.columns or () if isinstance(name, str) and not name.isdigit()}
    if named:
        return sniffed.under_header(lambda words: named <= set(words)) or layout.first_row_as_header()
    found = sniffed.under_header(lambda words: len(endpoint_columns(words)) >= 2)
    # Nodes may themselves be called "node1" or "geneA", but then those names come again.
    if found and not {*found.sample(0), *found.sample(1)} & set(found.header or ()):
        endpoints = endpoint_columns([keyword(cell) for row in found.rows[:5] for cell in row.cells])
        if len(endpoints) < 2:
            return found
    words = {keyword(cell) for cell in layout.rows[0].cells}
    if not options.columns and words & set(TERM_KEYWORDS) and words & set(NODE_KEYWORDS):
        raise source.error(
            f"its header ({listing(layout.rows[0].cells)}) is that of an annotation, not a network. "
            "Are the arguments swapped? The network comes first."
        )
    by_name = isinstance(options.score_column, str) and not options.score_column.isdigit()
    if options.header or by_name or layout.first_row_stands_out((0, 1)):
        source.provenance.notes.append(f"{source.name}: line {layout.rows[0].line} was read as a header.")
        return layout.first_row_as_header()
    return layout


def _endpoints(layout: Layout, options: NetworkOptions) -> tuple[int, int]:
    if options.columns:
        chosen = [layout.choose(name) for name in options.columns]
        if len(chosen) != 2 or chosen[0] == chosen[1]:
            raise layout.source.error("columns= (--columns) must name two different columns, such as bait and prey.")
        return chosen[0], chosen[1]
    if layout.width < 2:
        raise layout.source.error("expected two node ids on each line; found one.", layout.rows[0].line)
    known = endpoint_columns([keyword(name) for name in layout.header or ()])
    if len(known) > 2:
        raise layout.source.error(
            f"several columns could hold the nodes ({listing(layout.names[index] for index in known)}). "
            "Name two with columns= (--columns)."
        )
    if len(known) == 2:
        return known[0], known[1]
    numbered = layout.header and layout.width > 2 and keyword(layout.header[0]) in ("", "id", "index", "row", "no")
    first = 1 if numbered or not layout.sample(0) else 0
    if layout.header and layout.width > 2:
        names = " and ".join(map(repr, layout.names[first : first + 2]))
        layout.source.provenance.notes.append(f"{layout.source.name}: the nodes were read from columns {names}.")
    return first, first + 1


def _score_column(layout: Layout, options: NetworkOptions, endpoints: tuple[int, int]) -> int:
    if options.score_column is not None:
        return layout.choose(options.score_column)
    others = [column for column in range(layout.width) if column not in endpoints]
    named = [column for column in others if keyword(layout.names[column]) in SCORE_KEYWORDS]
    candidates = named or [column for column in others if any(map(is_number, layout.sample(column)))]
    if not candidates:
        raise layout.source.error("it has no column of scores to filter on.")
    if len(candidates) > 1:
        raise layout.source.error(
            f"several columns could hold the score ({listing(layout.names[index] for index in candidates)}). "
            "Choose one with score_column= (--score-column)."
        )
    return candidates[0]


def read_sif(source: Source, options: NetworkOptions) -> Draft:
    """Each line is a node, a kind of link and any number of targets, or a node alone."""
    layout = Layout.sniff(source, "\t" if "\t" in source.head else None)
    if " " in layout.rows[0].cells[0] or len(layout.rows[0].cells) == 2:
        layout = layout.without_titles()
    lone, links = [], []
    for line, cells in layout.all_rows():
        if len(cells) == 1:
            lone.append(cells[0])
        else:
            links += [(line, cells[0], cells[1], target) for target in cells[2:] or [""]]
    columns = {index: Column.of(str(link[index + 1]) for link in links) for index in range(3)}
    table = Table(source, columns, np.array([link[0] for link in links]), np.zeros(len(links), dtype=bool))
    table.drop_malformed(table.any_empty(0, 2), "a node, a kind of link and a target", database=False)
    if options.interactions:
        filter_kinds(table, table[1], options.interactions)
    elif len(table[1].values) > 1:
        kinds = listing(f"{kind} ({number:,})" for kind, number in sorted(table[1].counts().items()))
        source.provenance.notes.append(
            f"{source.name}: all kinds of link were kept: {kinds}. Choose with interactions= (--interaction)."
        )
    return Draft.of(table[0], table[2], lone)


def read_matrix(source: Source, options: NetworkOptions) -> Draft:
    """Any cell that is not zero is an edge. Without ids, nodes are numbered from 1."""
    layout = Layout.sniff(source).without_titles()
    rows, top, has_left = layout.all_rows(), layout.rows[0].cells, has_row_ids(layout)
    has_top = has_left or not all(map(is_number, top))
    ids = [str(number) for number in range(1, len(top) + 1)]
    if has_top:
        has_corner = has_left and (not top[0] or len(top) >= layout.width)
        ids = next(rows).cells[has_corner:]
    unread = {name.casefold(): index for index, name in enumerate(ids)}
    entries = []
    for line, cells in rows:
        row = unread.pop(cells[0].casefold() if has_left else next(iter(unread), ""), None)
        if row is None:
            raise source.error("an adjacency matrix must be square, with one row for each column.", line)
        ids[row], values = (cells[0], cells[1:]) if has_left else (ids[row], cells)
        found = [(row, at, as_number(cell)) for at, cell in enumerate(values) if cell not in ("0", "")]
        short = len(values) < len(ids) and not has_left
        if short or len(values) > len(ids) or any(np.isnan(entry[2]) for entry in found):
            raise source.error(f"expected {len(ids)} numbers in this row of the adjacency matrix.", line)
        entries += [entry for entry in found if entry[2]]
    if unread:
        raise source.error(f"an adjacency matrix must be square; this lacks rows for {len(unread)} of its columns.")
    array = np.array(entries).reshape(-1, 3)
    draft = Draft(ids, array[:, 0].astype(int), array[:, 1].astype(int), ordered=True)
    if not has_top:
        source.provenance.notes.append(f"{source.name}: the matrix has no ids, so its nodes are numbered from 1.")
        draft.aliases = {node: [f"V{node}"] for node in ids}  # as R names them
    return scored(source, draft, array[:, 2], options)


def scored(source: Source, draft: Draft, scores: np.ndarray, options: NetworkOptions) -> Draft:
    """Apply the score filter to a network that lists its nodes, which all stay."""
    if options.filters_scores:
        table = Table(source, {}, np.arange(len(scores)), np.zeros(len(scores), dtype=bool))
        filter_scores(table, scores, options.min_score, options.max_score)
        draft.sources, draft.targets = draft.sources[table.lines], draft.targets[table.lines]
    return draft
