"""Networks whose rows differ in length: SIF, adjacency lists, and NetworkX's edge lists."""

from __future__ import annotations

import ast
import re
from dataclasses import replace

import numpy as np

from metatest.io.networks.attributes import with_edge_attributes
from metatest.io.networks.draft import Draft
from metatest.io.networks.fields import Fields, note_kinds
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.column import Column
from metatest.io.tables.layout import Layout
from metatest.io.tables.source import Source
from metatest.io.tables.table import check_malformed
from metatest.model.provenance import Reading

NETWORKX_ROW = re.compile(r"([^\s#{]+)[ ,]([^\s{]+)[ ,](\{.*\})|([^\t#]+)\t([^\t]+)\t(\{.*\})").fullmatch
LIST_SEPARATOR = re.compile(r"[,;|]\s*")


def sif_layout(source: Source) -> Layout:
    """SIF has tabs if it has any, and else spaces. Spreadsheets may have saved it with commas."""
    layout = Layout.sniff(source, "\t" if "\t" in source.head else None)
    if layout.separator == "|":
        layout = Layout.sniff(source, " ")
    first = layout.rows[0].cells
    return layout.without_titles() if " " in first[0] or len(first) == 2 else layout


def read_sif(source: Source, options: NetworksOptions) -> Draft:
    """Each line is a node, a kind of link and any number of targets, or a node alone."""
    lone, links, malformed = [], [], []
    for line, cells in sif_layout(source).all_rows():
        if len(cells) == 1:
            lone.append(cells[0])
        elif len(cells) == 2 or not cells[0] or not all(cells[2:]):
            malformed.append(line)
        else:
            links += [(cells[0], cells[1], target) for target in cells[2:]]
    expected = "a node, a kind of link and a target"
    check_malformed(source.record, np.array(malformed), len(links) + len(malformed), expected)
    source.record.count("malformed_rows_skipped", len(malformed))
    sources, kinds, targets = (Column.of(link[part] for link in links) for part in range(3))
    if not options.interactions and options.by is None:
        note_kinds(source.record, kinds)
    used = {"source": ["column 1"], "kind": ["column 2"], "target": ["column 3 onwards"]}
    source.record.read(Reading(source.name, "sif", used))
    fields = Fields(source.record, ["source", "interaction", "target"], [1], [])
    draft = replace(Draft.of(sources, targets, lone), plain=True)
    return fields.attached(draft, fields.roles(options, kind=1), {0: sources, 1: kinds, 2: targets}, None, options)


def read_adjacency(source: Source, options: NetworksOptions) -> Draft:
    """Each line is a node and then its neighbours, in a cell each or as a list in one."""
    layout = Layout.sniff(source)
    if options.header or source.header or layout.first_row_stands_out((0,)):
        layout = layout.first_row_as_header()
    in_one_cell = layout.width == 2
    rows = [(cells[0].removesuffix(":"), cells[1:]) for _, cells in layout.all_rows()]
    source.record.count("rows_with_blank_id_skipped", sum(not node for node, _ in rows))
    rows = [(node, LIST_SEPARATOR.split(cells[0]) if in_one_cell and cells else cells) for node, cells in rows if node]
    links = [(node, other.strip(",")) for node, others in rows for other in others if other not in ("", ":", "->")]
    source.record.read(Reading(source.name, "adjacency", {"source": ["column 1"], "target": ["column 2 onwards"]}))
    sources, targets = (Column.of(link[end] for link in links) for end in (0, 1))
    return replace(Draft.of(sources, targets, [node for node, _ in rows]), plain=True)


def read_networkx(source: Source, options: NetworksOptions) -> Draft:
    """Each line is two nodes and a Python dict of the edge's attributes."""
    ends, attributes = [], []
    for line, text in enumerate(source.text().split("\n"), 1):
        if not text.strip() or text.startswith("#"):
            continue
        match = NETWORKX_ROW(text.strip())
        cells = [cell for cell in match.groups() if cell] if match else ["", "", ""]
        try:
            # NumPy 2 prints its numbers as calls.
            attributes.append(dict(ast.literal_eval(re.sub(r"np\.\w+\(([^()]*)\)", r"\1", cells[2]))))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise source.error("expected two nodes and a dict of attributes, as NetworkX writes them.", line) from None
        ends.append(cells[:2])
    draft = replace(Draft.of(*(Column.of(pair[end] for pair in ends) for end in (0, 1))), plain=True)  # type: ignore[arg-type]
    return with_edge_attributes(draft, attributes, source.record, "networkx", options)
