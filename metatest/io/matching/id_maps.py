"""Tables that say which names mean the same gene."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.matching.keywords import names_ids, names_no_ids, names_symbols
from metatest.io.tables import formats
from metatest.io.tables.column import Column
from metatest.io.tables.frames import is_frame
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.source import Source, open_source
from metatest.io.tables.table import read_table
from metatest.model.annotation import IdMap, as_list
from metatest.model.arrays import Ints, indicator
from metatest.model.errors import InputError
from metatest.model.ids import as_text
from metatest.model.provenance import Provenance

NO_VALUE = (
    *("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "-", "--"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"),
)
# Yeast's ARG5,6 and Arabidopsis' PIP1;2 are single genes.
_GENE_WITH_MARK = r"[A-Za-z]+\d+(?:[,;]\d\d?(?![\w.]))+"
_ID = re.compile(rf"\s*{_GENE_WITH_MARK}|[^|;,]+")
_ID_WITHOUT_SPACES = re.compile(rf"{_GENE_WITH_MARK}|[^|;,\s]+")
_SYMBOL_SOURCES = re.compile(r"(BLAST_)?UniProt_GN_Name|Ensembl_HGNC(_symbol)?|BioMart_HUGO|SGD_NAME")
_LEAST_VARIETY = 20  # a column that repeats each value more often than this holds taxa or chromosomes


def split_ids(cell: str, spaces: bool = False) -> list[str]:
    """The ids in a cell that may list several.

    >>> split_ids("ARG5,6; PIP1;2|TP53 /// 7,8"), split_ids("['a b', 'c']"), split_ids("a b", spaces=True)
    (['ARG5,6', 'PIP1;2', 'TP53', '7', '8'], ['a b', 'c'], ['a', 'b'])
    """
    pieces = (_ID_WITHOUT_SPACES if spaces else _ID).findall(cell.replace("///", "|"))
    return [name for piece in pieces if (name := piece.strip(" '\"[]{}"))]


def as_id_maps(id_map: Any) -> tuple[IdMap, ...]:
    """A path, a DataFrame of id columns, a dict from id to other ids, or a list of these."""
    if id_map is None:
        return ()
    if isinstance(id_map, list | tuple):
        return tuple(found for item in id_map for found in as_id_maps(item))
    if isinstance(id_map, IdMap):
        return (id_map,)
    if isinstance(id_map, str | os.PathLike) or is_frame(id_map):
        with open_source(id_map) as source:
            return (_read_string(source) if formats.detect(source) == "string-ids" else _read_columns(source),)
    if not hasattr(id_map, "items"):
        raise InputError(f"id_map must be a path, a DataFrame, a dict or a list of them; got {type(id_map).__name__}.")
    pairs = [(row, key, other) for row, (key, value) in enumerate(id_map.items()) for other in as_list(value)]
    rows = np.array([row for row, _, _ in pairs], dtype=np.int64)
    keys, values = Column.of(as_text(key) for _, key, _ in pairs), Column.of(as_text(other) for *_, other in pairs)
    columns = {"keys": _cells(rows, keys), "values": _cells(rows, values)}
    # A list of names may hold the ids of both sides.
    return (_id_map(columns if len(pairs) == len(id_map) else _pooled(columns), Provenance()),)


Cells = tuple[Ints, Column]  # each name, and its row


def _cells(rows: Ints, cells: Column, spaces: bool = False) -> Cells:
    """Each cell whole, and the pieces of those that are lists."""
    if not spaces and not cells.holds("|", ";", ",", "///"):
        filled = ~cells.where({"", *NO_VALUE}.__contains__)
        return rows[filled], cells[filled]
    at, names = cells.explode(lambda cell: [] if cell in NO_VALUE else dict.fromkeys([cell, *split_ids(cell, spaces)]))
    return rows[at], names


def _pooled(columns: Mapping[str, Cells]) -> dict[str, Cells]:
    rows, names = zip(*columns.values(), strict=True)
    return {"names": (np.concatenate(rows), Column.joined(names))}


def _id_map(columns: Mapping[str, Cells], provenance: Provenance) -> IdMap:
    rows, names = _pooled(columns)["names"]
    shape = (int(rows.max(initial=0)) + 1, len(names.values))
    matrices, start = {}, 0
    for title, (rows, _) in columns.items():
        matrices[title] = indicator(rows, names.codes[start : start + len(rows)], shape)
        start += len(rows)
    return IdMap(names.values, matrices, provenance)


def _read_columns(source: Source) -> IdMap:
    """Each row names one gene. A header that is not recognised is just a row that matches nothing."""
    layout = Layout.sniff(source).without_titles()
    if source.header:
        layout = layout.first_row_as_header()
    elif source.header is None:
        least = layout.usual_width - 1
        titled = layout.under_header(lambda words: len(words) >= least and any(map(_is_title, words)))
        layout = titled if titled and titled.rows[0].line <= layout.rows[:2][-1].line else layout
    if layout.width < 2:
        raise source.error("an id map needs at least two columns of ids.")
    wanted = [column for column in range(layout.width) if layout.width == 2 or _may_hold_ids(layout, column)]
    if len(wanted) < 2:
        raise source.error("an id map needs at least two columns of ids, and its other columns hold none.")
    table = read_table(layout, wanted)
    rows, words = np.arange(len(table)), [keyword(name) for name in layout.names]
    columns = {}
    for column in wanted:
        title = layout.names[column] if layout.names.count(layout.names[column]) == 1 else f"column {column + 1}"
        # UniProt parts the names of a gene with spaces.
        columns[title] = _cells(rows, table[column], spaces=words[column].startswith("genenames"))
    source.record.read(layout.reading("id map", ids=wanted))
    lists_aliases = not layout.header and layout.width > 2 and formats.is_ragged(layout)
    id_map = _id_map(_pooled(columns) if lists_aliases else columns, source.provenance)
    named = next((table[column].texts() for column in wanted if names_symbols(words[column])), [])
    return replace(id_map, symbols={row: text for row, text in enumerate(named) if text and text not in NO_VALUE})


def _is_title(word: str) -> bool:
    return (
        names_no_ids(word) or (word.isalpha() and len(word) > 4 and names_ids(word)) or word in ("id", "gene", "name")
    )


def _may_hold_ids(layout: Layout, column: int) -> bool:
    values = [value for value in layout.sample(column) if value not in NO_VALUE]
    if layout.header and names_no_ids(keyword(layout.names[column])):
        return False
    if layout.numbers_rows(column) and layout.header and not layout.header[column]:
        return False
    if layout.header and names_ids(keyword(layout.names[column])):
        return True
    return len(values) < _LEAST_VARIETY or len(set(values)) > len(values) / _LEAST_VARIETY


def _read_string(source: Source) -> IdMap:
    """STRING's aliases and info files: all the rows of one protein form a group."""
    layout = formats.database_layout(source, "string-ids")
    protein, alias, origin = (
        layout.need("stringproteinid"),
        layout.need("alias", "preferredname"),
        layout.find("source"),
    )
    table = read_table(layout, (protein, alias, origin))
    table.drop_malformed(table.any_empty(protein, alias), "a STRING id and a name", database=True)
    source.record.read(layout.reading("string-ids", ids=[protein, alias]))
    proteins, names = table[protein], table[alias]
    kept = is_symbol = np.ones(len(table), dtype=bool)
    if origin is not None:
        is_symbol = table[origin].where(_SYMBOL_SOURCES.fullmatch)
        # One protein's old synonym may be another's current name, which must win.
        synonym = table[origin].where(lambda text: re.search("synonym|alias|prev", text, re.IGNORECASE))
        current = np.zeros(len(names.values), dtype=bool)
        current[names.codes[~synonym]] = True
        kept = ~(synonym & current[names.codes])
    columns = {
        "aliases": (proteins.codes[kept], names[kept]),
        "proteins": (np.arange(len(proteins.values)), Column.of(proteins.values)),
    }
    symbols = dict(zip(proteins.codes[is_symbol].tolist(), names[is_symbol].texts(), strict=True))
    return replace(_id_map(_pooled(columns), source.provenance), symbols=symbols)
