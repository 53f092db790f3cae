"""Networks saved as a table with one row for each edge."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metatest.io.networks import declarations
from metatest.io.networks.column_names import names_a_symbol
from metatest.io.networks.draft import Draft, first_names, names_of_nodes
from metatest.io.networks.ends import Ends, choose_ends
from metatest.io.networks.fields import Fields, Roles, note_kinds
from metatest.io.networks.headers import edge_layout
from metatest.io.networks.options import NetworksOptions
from metatest.io.networks.profiles import NO_ID, profiles
from metatest.io.networks.warning_signs import (
    check_not_annotation,
    check_not_id_map,
    check_not_labels,
    check_not_lists,
    drop_count_line,
    note_edge_as_header,
    note_lone_first_row,
    note_missing_hub,
)
from metatest.io.tables.column import as_number, is_number
from metatest.io.tables.layout import WHITESPACE, Layout, keyword
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table, note_dates, read_table
from metatest.model.edges import n_distinct_pairs
from metatest.model.ids import whole_numbers
from metatest.model.sides import column_sides

_SERIAL_SPREAD = 3  # one column may show only a third of the nodes
_CYTOSCAPE_NAME = re.compile(r"(.+?) \((.*)\) (.+)").fullmatch
_FLOAT_ID = re.compile(r"\d+\.0+|\d(\.\d+)?[eE]\+\d\d").fullmatch
# Numbers that fall as a tie grows stronger, or that do not measure it at all.
_NO_STRENGTH = re.compile(
    r"^(adj)?[pqe](val(ue)?|adj)?$|pval|fdr|dist|cost|length|time|date|year|pmid|pubmed|rank|id$"
).search


def read_edge_list(source: Source, options: NetworksOptions) -> Draft:
    layout = edge_layout(Layout.sniff(source), options)
    if options.columns is None and (named := _cytoscape_column(layout)) is not None:
        return _read_cytoscape(layout, named, options)
    if options.columns is None and options.two_sided is None:
        check_not_annotation(layout)
    if options.columns is None and options.format is None:
        check_not_lists(layout)
    ends = choose_ends(layout, options.columns)
    id_columns = [*ends.aliases[0], *ends.aliases[1]]
    declared = declarations.of(layout, id_columns)
    fields = Fields.of(declared.layout, [*id_columns, declared.direction_column])
    roles = fields.roles(options)
    spare = _spare_numbers(fields, roles, options)
    at_hand = spare if spare is not None and _may_list_most_pairs(layout, ends) else None
    third = 2 if _has_stray_cells(layout) else None
    table = read_table(layout, (*id_columns, *roles, at_hand, third, declared.direction_column))
    first, second = _clean_ends(layout, table, ends, third, options)

    draft = declarations.drafted(declared, table, (first, second), ends.names, options)
    if options.columns is None and options.format is None:
        check_not_id_map(layout, draft, (first, second))
        if ends.names is None and options.two_sided is None and options.directed is None:
            check_not_labels(layout, draft, (first, second))
    if not layout.header and options.header is None and source.header is None:
        note_lone_first_row(layout, draft)
    note_edge_as_header(layout, draft, (first, second))
    note_missing_hub(source, draft)
    _name_nodes(draft, layout, table, (first, second), ends)
    is_complete = spare is not None and _lists_most_pairs(draft, options)
    if is_complete and at_hand is None:
        raise source.error(
            f"it lists over half of all pairs, so {fields.names[spare or 0]!r} may be their weight. "
            "Name it in weights= (--weights), or pass weights=False (--weights none)."
        )
    if is_complete:
        roles = roles._replace(weight=spare)
    draft = fields.attached(draft, roles, table.columns, table.lines, options)
    if is_complete:
        draft.weighting = f"{draft.weighting}, since over half of all pairs are listed"
    others = [column for column in id_columns if column not in (first, second)]
    used: dict[str, Sequence[int | None]] = {
        "source": [first],
        "target": [second],
        "other ids": others,
        "direction": [declared.direction_column],
    }
    source.record.read(declared.layout.reading("edges", **used, **roles.used()))
    return draft


def _has_stray_cells(layout: Layout) -> bool:
    """Without a header, a rare third cell may be an optional score, or the sign of an id with a separator in it."""
    if layout.header or layout.usual_width != 2 or layout.width == 2:
        return False
    lines = layout.source.head.split("\n")
    return layout.separator == WHITESPACE or any(lines[row.line - 1].count(layout.separator) < 2 for row in layout.rows)


def _clean_ends(
    layout: Layout, table: Table, ends: Ends, third: int | None, options: NetworksOptions
) -> tuple[int, int]:
    """Drop the rows that are no edge, and choose the fullest of the pairs of columns that name the same nodes."""
    last = table[0].at(len(table) - 1)
    if keyword(last) in ("total", "grandtotal") and sum(
        table[column].counts().get(last, 0) for column in table.columns
    ) == 1 < len(table):
        table.drop(table[0].where(last.__eq__), "totals_skipped")
    first, second = _fullest(layout, table, ends.choices)
    if not layout.header and options.header is None and layout.source.header is None:
        drop_count_line(layout, table, (first, second))
    bad = table.unsplit | (table.overlong if layout.header or layout.width == 2 else False)
    if layout.separator == WHITESPACE:
        bad |= table.any_empty(first, second)
    if third:
        bad |= table[third].where(lambda cell: cell and not is_number(cell) and not cell.startswith(("{", "#")))
    table.drop_malformed(bad, "two node ids, in as many cells as the other rows have", database=False)
    blank = table[first].where(("", "-").__contains__) | table[second].where(("", "-").__contains__)
    if 2 * np.count_nonzero(blank) > len(table) and options.columns is None:
        raise layout.source.error(
            f"most rows lack an id in {layout.names[first]!r} or {layout.names[second]!r}. To skip those rows, or to "
            "use other columns, name the two ends with columns= (--columns)."
        )
    table.drop(blank, "rows_with_blank_id_skipped")
    for column in (first, second):
        note_dates(layout.source, table[column], table.lines)
        if all(map(_FLOAT_ID, table[column].values)) and all(
            as_number(cell).is_integer() for cell in table[column].values
        ):
            layout.source.record.count("ids_with_decimals_made_whole", len(table[column].values))
            table.columns[column] = table[column].map(lambda cell: str(int(as_number(cell))))
    return first, second


def _fullest(layout: Layout, table: Table, choices: list[tuple[int, int]]) -> tuple[int, int]:
    """Missing ids lose edges. Where the kinds of id count different nodes, symbols are the least to be trusted."""
    if len(choices) == 1:
        return choices[0]
    missing = {
        pair: np.count_nonzero(table[pair[0]].where(NO_ID.__contains__) | table[pair[1]].where(NO_ID.__contains__))
        for pair in choices
    }
    sizes = {
        pair: len({*table[pair[0]].values, *table[pair[1]].values})
        for pair in choices
        if missing[pair] == min(missing.values())
    }
    stable = [pair for pair in sizes if not names_a_symbol(layout.names[pair[0]])]
    return max(stable if stable and len(set(sizes.values())) > 1 else sizes, key=sizes.__getitem__)


def _name_nodes(draft: Draft, layout: Layout, table: Table, chosen: tuple[int, int], ends: Ends) -> None:
    pairs = [(end, column) for end, columns in zip(chosen, ends.aliases, strict=True) for column in columns]
    others = [(end, column) for end, column in pairs if column != end and not _is_serial(table[column].values)]
    draft.aliases = names_of_nodes(table, others, lambda cell: [cell, *re.split(r"[|;]", cell)])
    symbols = [(end, column) for end, column in pairs if names_a_symbol(layout.names[column])]
    draft.symbols = first_names(names_of_nodes(table, symbols, lambda cell: [cell]))


def _is_serial(ids: Sequence[str]) -> bool:
    """A file's own numbering of its nodes would match Entrez ids by coincidence."""
    numbers = whole_numbers(ids)
    return numbers is not None and bool(numbers.max() <= _SERIAL_SPREAD * len(ids))


def _spare_numbers(fields: Fields, roles: Roles, options: NetworksOptions) -> int | None:
    """The only number column, which is the weight if the table lists most pairs."""
    numeric = [column for column in fields.numeric if column not in (roles.layer, roles.kind)]
    if options.weighting != "default" or roles.weight is not None or len(numeric) != 1 or options.max_score is not None:
        return None
    return None if _NO_STRENGTH(keyword(fields.names[numeric[0]])) else numeric[0]


def _may_list_most_pairs(layout: Layout, ends: Ends) -> bool:
    """Most tables are too sparse, as a sample shows, and their numbers need not be parsed."""
    first, second = (profile.values for profile in profiles(layout, ends.choices[0]))
    return 8 * layout.source.n_first_lines >= len(first) * len(second)


def _lists_most_pairs(draft: Draft, options: NetworksOptions) -> bool:
    n_nodes = len(draft.nodes)
    sides = column_sides(draft.sources, draft.targets, n_nodes)
    n_pairs = n_nodes * (n_nodes - 1) // 2
    if sides is not None and options.two_sided is not False and np.bincount(sides, minlength=2).min() > 1:
        n_pairs = int(np.prod(np.bincount(sides)))
    return 2 * len(draft) > n_pairs and 2 * n_distinct_pairs(draft.sources, draft.targets, n_nodes, False) > n_pairs


def _cytoscape_column(layout: Layout) -> int | None:
    """Cytoscape's edge table has no ends, but names each edge "source (kind) target"."""
    columns = [layout.find("name"), layout.find("sharedname")]
    if layout.find("source", "node1") is not None and layout.find("target", "node2") is not None:
        return None
    named = (column for column in columns if column is not None and layout.sample(column))
    return next((column for column in named if all(map(_CYTOSCAPE_NAME, layout.sample(column)))), None)


def _read_cytoscape(layout: Layout, column: int, options: NetworksOptions) -> Draft:
    fields = Fields.of(layout, [column])
    roles = fields.roles(options, kind=column)
    table = read_table(layout, (column, *roles))
    unnamed = table[column].where(lambda cell: not _CYTOSCAPE_NAME(cell))
    table.drop_malformed(unnamed, 'a name like "source (kind) target"', database=False)
    sources, kinds, targets = (table[column].map(lambda cell, part=part: _name_part(cell, part)) for part in (1, 2, 3))  # type: ignore[misc]
    if not options.interactions and options.by is None:
        note_kinds(layout.source.record, kinds)
    layout.source.record.read(layout.reading("edges", source=[column], target=[column], **roles.used()))
    draft = replace(Draft.of(sources, targets), plain=True)
    return fields.attached(draft, roles, table.columns | {column: kinds}, table.lines, options)


def _name_part(cell: str, part: int) -> str:
    match = _CYTOSCAPE_NAME(cell)
    return match[part].strip() if match else ""
