"""Files of one column: a list of nodes, or a label for each node in turn."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from metatest.io.annotations.building import Request, annotation_of
from metatest.io.annotations.plain.cells import labelled_by
from metatest.io.annotations.plain.headers import TERM_TITLES
from metatest.io.matching.keywords import names_nodes
from metatest.io.tables.column import Column, is_number
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.source import Source
from metatest.io.tables.table import note_dates
from metatest.model.annotation import Annotation
from metatest.model.ids import is_whole_number
from metatest.model.provenance import Reading

_PAJEK_COUNT = re.compile(r"\*vertices\s+\d+", re.IGNORECASE)


def is_pajek_partition(source: Source) -> bool:
    """Whether a Pajek file is a .clu or a .vec: a count of the vertices, and then one value for each."""
    lines = [line.strip() for line in source.head.split("\n") if line.strip() and not line.startswith("%")]
    values = [line for line in lines if not re.match(r"\*(vertices|partition|vector)", line, re.IGNORECASE)]
    return bool(values) and len(lines) - len(values) <= 2 and all(map(is_number, values))


def read_single_column(request: Request) -> dict[str, Annotation]:
    """Values that are the network's ids are a list, and so are distinct ones. Repeated or measured ones are labels."""
    rows, evidence = _rows(request), request.evidence
    texts = [text for _, text in rows]
    distinct = sorted(set(texts))
    is_list = len(distinct) > len(texts) / 2
    if sum(is_number(text) and not is_whole_number(text) for text in distinct) > len(distinct) / 2:
        is_list = False
    if evidence is not None and len(texts) == evidence.n_nodes:
        is_list = is_list and evidence.count(distinct) > len(distinct) / 2
    return _as_list(request, rows) if is_list else _as_labels(request, rows)


def read_list(request: Request) -> dict[str, Annotation]:
    return _as_list(request, _rows(request))


def read_labels(request: Request) -> dict[str, Annotation]:
    return _as_labels(request, _rows(request))


def _rows(request: Request) -> list[tuple[int, str]]:
    layout, header = Layout.sniff(request.source, "\t"), request.options.header
    rows = [(line, " ".join(filter(None, cells)).strip(",;")) for line, cells in layout.all_rows()]
    rows = [row for row in rows if row[1]]
    if len(rows) < 2:
        return rows
    starts = [at for at, (_, text) in enumerate(rows[:3]) if _PAJEK_COUNT.fullmatch(text)]
    if starts:
        return rows[starts[0] + 1 :]
    first, word = rows[0][1], keyword(rows[0][1])
    if header is None and all(text != first for _, text in rows[1:]):
        above_numbers = not is_number(first) and len(rows) > 5 and all(is_number(text) for _, text in rows[1:])
        one_too_many = request.evidence is not None and len(rows) == request.evidence.n_nodes + 1
        header = names_nodes(word) or word in TERM_TITLES or (above_numbers and one_too_many)
    return rows[1:] if header or request.source.header else rows


def _as_list(request: Request, rows: list[tuple[int, str]]) -> dict[str, Annotation]:
    """A single set, named after the file."""
    source, entries = request.source, Column.of(text for _, text in rows)
    source.record.filter(format="list")
    source.record.read(Reading(source.name, "list", {"node": ["column 1"]}))
    note_dates(source, entries, np.array([line for line, _ in rows]))
    return {source.stem: annotation_of(source, source.stem, entries, Column.of([source.stem] * len(rows)))}


def _as_labels(request: Request, rows: list[tuple[int, str]]) -> dict[str, Annotation]:
    source, labels = request.source, Column.of(text for _, text in rows)
    source.record.filter(format="labels")
    source.record.read(Reading(source.name, "labels", {"label": ["column 1"]}))
    positions = Column.of(map(str, range(len(labels))))
    return {source.stem: replace(labelled_by(source, source.stem, positions, labels, request.options), positional=True)}
