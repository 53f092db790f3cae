"""Signs that a table of pairs is not the edge list that it seems to be."""

from __future__ import annotations

import re

import numpy as np

from metatest.io.networks.column_names import named_ends, names_a_term, names_an_id
from metatest.io.networks.draft import Draft
from metatest.io.networks.profiles import NO_ID, profiles, shared_pool
from metatest.io.tables.layout import Layout
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table
from metatest.model.errors import listing
from metatest.model.ids import is_whole_number
from metatest.model.sides import column_sides

_MOST_COLUMNS = 40  # a wider table has its ends near the start
_LEAST_PAIRS = 10  # a few isolated pairs are somebody's first trial
_MOST_ISOLATED = 0.9  # the sparsest real networks have under half of their edges as isolated pairs
_HUB_DEGREE = 10  # more partners than a gene that is really called NA is likely to have
_MOST_ROW_LENGTHS = 3  # of edges with optional cells


def check_not_annotation(layout: Layout) -> None:
    header = layout.header or []
    if not any(map(names_an_id, header)) or not any(map(names_a_term, header)) or named_ends(header):
        return
    others = [column for column, name in enumerate(header[:_MOST_COLUMNS]) if not names_a_term(name)]
    words = [profile for profile in profiles(layout, others) if not profile.numeric]
    ids = [profile for profile in words if names_an_id(header[profile.column])]
    if not any(shared_pool(first, second) for first in ids for second in words):
        raise layout.source.error(
            f"its header ({listing(header)}) is that of an annotation, not a network. Are the arguments swapped? "
            "The network comes first. For a network of nodes and groups, pass two_sided=True (--two-sided)."
        )


def check_not_lists(layout: Layout) -> None:
    """Rows of many lengths that go on with ids are lists, of which two columns would keep a small part."""
    rows = [row.cells for row in layout.rows]
    if layout.header or len({len(cells) for cells in rows}) <= _MOST_ROW_LENGTHS:
        return
    ids, further = {cell for cells in rows for cell in cells[:2]}, {cell for cells in rows for cell in cells[3:]}
    if "" not in further and (all(map(is_whole_number, ids | further)) or len(ids & further) > len(further) / 10):
        raise layout.source.error(
            'its rows are lists of many lengths. If each is a node and its neighbours, pass format="adjacency" '
            '(--network-format); if each is one edge, format="edges". METIS files and lists of sets are not networks '
            "that metatest reads: export an edge list."
        )


def check_not_id_map(layout: Layout, draft: Draft, ends: tuple[int, int]) -> None:
    if set(draft.nodes) <= {"0", "1"} and len(draft) >= _LEAST_PAIRS:
        raise layout.source.error(
            'its node columns hold only 0 and 1. If it is a matrix, pass format="matrix" (--network-format). '
            "Else name the two ends with columns= (--columns)."
        )
    if len(draft.nodes) < 2 * _LEAST_PAIRS:
        return
    n_nodes = len(draft.nodes)
    partner = np.empty(n_nodes, dtype=draft.targets.dtype)
    partner[draft.sources], partner[draft.targets] = draft.targets, draft.sources
    has_others = np.zeros(n_nodes, dtype=bool)
    has_others[draft.sources[partner[draft.sources] != draft.targets]] = True
    has_others[draft.targets[partner[draft.targets] != draft.sources]] = True
    if np.mean(~has_others & ~has_others[partner] & (partner != np.arange(n_nodes))) > _MOST_ISOLATED:
        names = " and ".join(repr(layout.names[column]) for column in ends)
        raise layout.source.error(
            f"{names} give almost only isolated pairs, as two names for each gene would. Name the two ends with "
            f"columns= (--columns); for these two, that is {ends[0] + 1},{ends[1] + 1}."
        )


def check_not_labels(layout: Layout, draft: Draft, ends: tuple[int, int]) -> None:
    """A node on each row, beside a few values that are never nodes themselves, is a labelling."""
    if not _LEAST_PAIRS <= len(draft) < len(draft.nodes) - 1 <= 1.5 * len(draft):
        return
    if (
        np.bincount(draft.sources).max() == 1
        and column_sides(draft.sources, draft.targets, len(draft.nodes)) is not None
    ):
        first, second = (layout.names[column] for column in ends)
        raise layout.source.error(
            f"each id in {first!r} has one row, and one of a few values in {second!r}, as in an annotation. Are the "
            "arguments swapped? The network comes first. If this is one, pass two_sided=True (--two-sided)."
        )


def drop_count_line(layout: Layout, table: Table, ends: tuple[int, int]) -> None:
    """Many benchmark files open with their numbers of nodes and edges."""
    first = layout.rows[0]
    if len(table) < 4 or table.lines[0] != first.line or not 0 < len(first.cells) <= 3:
        return
    if not all(is_whole_number(cell) and len(cell) < 19 for cell in first.cells):
        return
    if len(first.cells) == 3 == layout.usual_width and first.cells[0] != first.cells[1]:
        return  # an edge and its weight: a matrix's counts give its size twice
    counts, n_rows = [int(cell) for cell in first.cells], len(table) - 1
    if len(counts) > 1 and not {n_rows, 2 * n_rows, n_rows / 2} & set(counts[1:]):
        return
    below = np.arange(len(table)) > 0
    ids = {value for column in ends for value in table[column][below].values}
    numbered = all(is_whole_number(value) and len(value) < 19 for value in ids)
    sizes = {len(ids), *((max(map(int, ids)), max(map(int, ids)) + 1) if numbered else ())}
    exact = n_rows in counts[1:] and counts[0] >= len(ids) and not set(first.cells[:2]) <= ids
    if counts[0] in sizes or exact or counts == [n_rows]:
        table.drop(~below, "count_line_skipped")
        layout.source.record.note(
            f"{layout.source.name}: line {first.line} was read as the numbers of nodes and edges. "
            "If it is an edge, pass header=False (--no-network-header)."
        )


def note_lone_first_row(layout: Layout, draft: Draft) -> None:
    """A header of unusual words cannot be told from an isolated pair of nodes with such names."""
    ends = draft.sources[0], draft.targets[0]
    names = [draft.nodes[end] for end in ends]
    if len(draft) < _LEAST_PAIRS or re.search(r"\d", "".join(names)):
        return
    if not np.isin(draft.sources[1:], ends).any() and not np.isin(draft.targets[1:], ends).any():
        layout.source.record.note(
            f"{layout.source.name}: line {layout.rows[0].line} was read as an edge, though no other row has "
            f"{listing(names)}. If it is a header, pass header=True (--network-header)."
        )


def note_edge_as_header(layout: Layout, draft: Draft, ends: tuple[int, int]) -> None:
    """pandas takes a file's first row for its header, unless it is told that there is none."""
    names = [layout.names[column] for column in ends]
    if layout.source.header and any(name in draft.nodes and not is_whole_number(name) for name in names):
        layout.source.record.note(
            f"{layout.source.name}: the column names {listing(names)} look like an edge, which is left out. If its "
            "file has no header, read it with header=None, or pass its path."
        )


def note_missing_hub(source: Source, draft: Draft) -> None:
    """Ids are text, and NA is a gene. But R also writes NA for each id that it could not map."""
    for mark in sorted(NO_ID.intersection(draft.nodes)):
        node = draft.nodes.index(mark)
        degree = np.count_nonzero((draft.sources == node) | (draft.targets == node))
        if degree >= _HUB_DEGREE:
            source.record.note(
                f"{source.name}: {mark!r} is an end of {degree:,} rows, and was read as one node. If it marks missing "
                "ids, blank those cells."
            )
