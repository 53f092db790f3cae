"""Annotations saved as plain tables: node tables, long tables, GMT, sets, labels and gene lists."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from metatest.io.annotations.options import AnnotationOptions
from metatest.io.tables import formats
from metatest.io.tables.column import Column
from metatest.io.tables.layout import WHITESPACE, Layout, keyword
from metatest.io.tables.source import PathLike, Source, open_source
from metatest.io.tables.table import note_dates, read_table
from metatest.model.annotation import Annotation
from metatest.model.arrays import Ints, indicator
from metatest.model.errors import listing
from metatest.model.ids import look_alikes
from metatest.model.provenance import Provenance

MISSING = ("NA", "N/A", "#N/A", "NaN", "nan", "NULL", "<NA>", "-")
_LISTS_OF_NODES = ("members", "genes", "proteins", "subunits", "nodes")


def annotation_of(source: Source, name: str, entries: Column, rows: Ints, terms: Column) -> Annotation:
    """The annotation in which the entry in each of `rows` has the term beside it."""
    matrix = indicator(entries.codes[rows], terms.codes, (len(entries.values), len(terms.values)))
    return Annotation(tuple(entries.values), tuple(terms.values), matrix, name, provenance=source.provenance.copy())


def detect_plain(source: Source, options: AnnotationOptions) -> str:
    """Which of the plain formats a table is in."""
    layout, sure = _table_layout(source, options)
    if options.column or options.node_column is not None:
        return "table"
    if layout.width == 1:
        return "list" if len(set(layout.sample(0))) > len(layout.rows) / 2 else "labels"
    if sure:
        return "table"
    whole = Layout.sniff(source)
    return "sets" if whole.width > 2 and formats.are_sets(whole) else "table"


def _table_layout(source: Source, options: AnnotationOptions) -> tuple[Layout, bool]:
    """The layout, and whether its header is beyond doubt."""
    sniffed = Layout.sniff(source)
    if options.header is False:
        return sniffed, False
    chosen = [*(options.column or ()), options.node_column]
    named = {keyword(name) for name in chosen if isinstance(name, str) and not name.isdigit()}
    layout = sniffed.without_titles()
    if found := _under_known_header(sniffed, layout, named):
        return found, True
    if len(layout.rows) < 2:
        return layout, False
    sure = bool(options.header) or _names_above_labels(layout)
    if sure or named or not layout.rows[0].cells[0] or layout.first_row_stands_out((0,)):
        return layout.first_row_as_header(), sure
    return layout, False


def _under_known_header(sniffed: Layout, body: Layout, named: set[str]) -> Layout | None:
    """The layout below a row of the user's column names, or of the usual ones."""

    def is_header(words: list[str]) -> bool:
        spaced = body.separator == WHITESPACE
        if len(words) != body.usual_width if spaced else len(words) < body.usual_width - 1:
            return False
        # A term keyword alone may be a label, as in "n1, complex".
        usual = not set(words).isdisjoint(formats.NODE_KEYWORDS) or set(words) <= set(formats.TERM_KEYWORDS)
        return named <= set(words) if named else usual

    found = sniffed.under_header(is_header)
    if not found or found.rows[0].line > body.rows[min(2, len(body.rows) - 1)].line:
        return None
    # A word that comes again in its column is a label, unless the whole header does.
    rows = [row.cells for row in found.rows if row.cells != found.header]
    recurs = any(cell == name for cells in rows for cell, name in zip(cells, found.header or (), strict=False))
    return found if named or not recurs else None


def _names_above_labels(layout: Layout) -> bool:
    """Whether no cell of the first row comes again, though some column repeats all its other labels."""
    first, columns = layout.rows[0].cells, [layout.sample(column, 1) for column in range(1, layout.width)]
    if len(first) != layout.width or len(columns) < 2:
        return False
    recurs = any(cell in values for cell, values in zip(first[1:], columns, strict=True))
    return not recurs and any(min(Counter(values).values(), default=0) > 1 for values in columns)


def _node_column(layout: Layout, options: AnnotationOptions) -> int:
    if options.node_column is not None:
        return layout.choose(options.node_column)
    first = keyword(layout.header[0]) if layout.header else None
    return 0 if first in formats.NODE_KEYWORDS[:-2] else layout.find(*formats.NODE_KEYWORDS) or 0


def read_node_table(source: Source, options: AnnotationOptions) -> dict[str, Annotation]:
    """One annotation for each label column. A node may have several rows."""
    layout, sure = _table_layout(source, options)
    if layout.header and not sure:
        source.provenance.notes.append(f"{source.name}: its first row ({listing(layout.header)}) was read as a header.")
    node = _node_column(layout, options)
    others = [
        index
        for index in range(layout.width)
        if index != node and (index or layout.names[0] != "column 1" or not layout.header)
    ]
    chosen = [layout.choose(name) for name in options.column or ()] or others
    if not chosen or node in chosen:
        raise source.error("expected a column of node ids and another of labels. Use node_column= and column=.")
    table = read_table(layout, (node, *chosen))
    bad = table.any_empty(node) | table.overlong
    if not layout.header and layout.usual_width == 2 and layout.width > 2 and not options.column:
        # A rare third cell means that a label holds the separator.
        bad, chosen = bad | ~table[2].empty(), chosen[:1]
    table.drop_malformed(bad, "a node id and its labels, in as many cells as the other rows have", database=False)
    note_dates(source, table[node], table.lines)
    rows: Ints = np.arange(len(table))
    entries = table[node]
    if keyword(layout.names[node]) in _LISTS_OF_NODES:
        rows, entries = entries.explode(re.compile(r"[|;,\s]").split)
    term = layout.find(*formats.TERM_KEYWORDS)
    if not options.column and len(entries.values) < len(entries) and term in chosen:
        chosen = [term]  # in a long table, the other columns describe the row
    annotations = {}
    for index in chosen:
        name = layout.names[index] if layout.header or len(chosen) > 1 else source.stem
        name = name if name not in annotations else f"{name} (column {index + 1})"
        if len(chosen) == 1 or not table[index].empty().all():
            annotation = _from_cells(source, name, entries, table[index][rows], options)
            unsure = layout.width == 2 and options.node_column is None and layout.find(*formats.NODE_KEYWORDS) is None
            annotations[name] = replace(annotation, reversible=unsure)
    return annotations


def _from_cells(source: Source, name: str, entries: Column, cells: Column, options: AnnotationOptions) -> Annotation:
    missing = set(MISSING if options.missing is None else options.missing)
    split = _list_splitter(cells.values)
    annotation = annotation_of(
        source, name, entries, *cells.explode(lambda cell: [] if cell in missing else split(cell))
    )
    provenance = annotation.provenance
    marks = listing(sorted(missing.intersection(cells.values)))
    provenance.count(f"cells of {marks} read as no label", cells.where(missing.__contains__).sum())
    provenance.count("cells split into several labels", cells.where(lambda cell: len(split(cell)) > 1).sum())
    if variants := look_alikes(annotation.terms):
        provenance.notes.append(
            f"{source.name}: labels that are spelled almost alike were kept apart: {listing(variants)}."
        )
    return annotation


def _list_splitter(cells: Sequence[str]) -> Callable[[str], list[str]]:
    """Split cells at | and ; if that shows them to be lists: the same piece turns up in different cells."""
    split = re.compile("[|;]").split
    pieces = [piece.strip() for cell in cells for piece in set(split(cell)) if piece.strip()]
    return split if len(set(pieces)) < len(pieces) else lambda cell: [cell]


def _from_sets(source: Source, sets: list[tuple[int, str, list[str]]]) -> dict[str, Annotation]:
    """The annotation of sets given as their line, name and members."""
    members = [(line, name, member) for line, name, cells in sets for member in cells if member]
    entries, terms = Column.of(row[2] for row in members), Column.of(row[1] for row in members)
    note_dates(source, entries, np.array([member[0] for member in members]))
    source.provenance.count("sets with a repeated name merged", len(sets) - len({name for _, name, _ in sets}))
    source.provenance.count("empty sets skipped", sum(not cells for _, _, cells in sets))
    return {source.stem: annotation_of(source, source.stem, entries, np.arange(len(entries)), terms)}


def read_gmt(source: Source, _: AnnotationOptions) -> dict[str, Annotation]:
    """Each line is a name, a description, then members."""
    rows = list(Layout.sniff(source, "\t" if "\t" in source.head else None).without_titles().all_rows())
    if nameless := [line for line, cells in rows if not cells[0]]:
        raise source.error("expected a set's name, a description, then its members.", nameless[0])
    # Enrichr may add a weight to each member, as in "TP53,1.0".
    weight = re.compile(r",[\d.]+$")
    return _from_sets(source, [(line, cells[0], [weight.sub("", c) for c in cells[2:]]) for line, cells in rows])


def read_sets(source: Source, _: AnnotationOptions) -> dict[str, Annotation]:
    """Each line is the members of a set, which takes the name of its first member and its number."""
    rows = sorted((sorted(filter(None, cells)), line) for line, cells in Layout.sniff(source).all_rows())
    sets = [(line, f"set {number} ({cells[0]}, ...)", cells) for number, (cells, line) in enumerate(rows, 1)]
    return _from_sets(source, sets)


def _single_column(source: Source, options: AnnotationOptions) -> list[tuple[int, str]]:
    layout = Layout.sniff(source, "\t")
    known = {*formats.NODE_KEYWORDS, *formats.TERM_KEYWORDS}
    rows = [(line, " ".join(filter(None, cells)).strip(",;")) for line, cells in layout.all_rows()]
    rows = [row for row in rows if row[1]]
    titled = len(rows) > 1 and keyword(rows[0][1]) in known and all(text != rows[0][1] for _, text in rows[1:])
    return rows[1:] if options.header or (titled and options.header is None) else rows


def read_list(source: Source, options: AnnotationOptions) -> dict[str, Annotation]:
    """One id a line: a single set, named after the file."""
    rows = _single_column(source, options)
    entries = Column.of(text for _, text in rows)
    note_dates(source, entries, np.array([line for line, _ in rows]))
    terms = Column.of([source.stem] * len(rows))
    return {source.stem: annotation_of(source, source.stem, entries, np.arange(len(rows)), terms)}


def read_labels(source: Source, options: AnnotationOptions) -> dict[str, Annotation]:
    """One label a line, for the network's nodes in order."""
    labels = Column.of(text for _, text in _single_column(source, options))
    positions = Column.of(map(str, range(len(labels))))
    return {source.stem: replace(_from_cells(source, source.stem, positions, labels, options), positional=True)}


def read_node_ids(path: PathLike, provenance: Provenance) -> Sequence[str]:
    """The ids in a node table or a list."""
    with open_source(path) as source:
        layout, _ = _table_layout(source, AnnotationOptions())
        node = _node_column(layout, AnnotationOptions())
        ids = read_table(layout, (node,))[node].values
        provenance.files.update(source.provenance.files)
        return ids
