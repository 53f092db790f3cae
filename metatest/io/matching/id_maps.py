"""Tables that say which names mean the same gene."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.tables import formats
from metatest.io.tables.column import Column
from metatest.io.tables.layout import Layout
from metatest.io.tables.source import Source, open_source
from metatest.io.tables.table import read_table
from metatest.model.annotation import IdMap, as_list
from metatest.model.arrays import Ints, indicator
from metatest.model.errors import InputError
from metatest.model.ids import as_text
from metatest.model.provenance import Provenance

_SYMBOL_SOURCES = re.compile(r"(BLAST_)?UniProt_GN_Name|Ensembl_HGNC(_symbol)?|BioMart_HUGO|SGD_NAME")
_NO_ID = ("", "-", "NA", "N/A", "#N/A", "None", "null", "NaN", "nan")


def as_id_maps(id_map: Any) -> tuple[IdMap, ...]:
    """A path, a DataFrame of id columns, a dict from id to other ids, or a list of these."""
    if id_map is None:
        return ()
    if isinstance(id_map, list | tuple):
        return tuple(found for item in id_map for found in as_id_maps(item))
    if isinstance(id_map, IdMap):
        return (id_map,)
    if isinstance(id_map, str | os.PathLike):
        with open_source(id_map) as source:
            return (_read_string(source) if formats.detect(source) == "string-ids" else _read_columns(source),)
    if hasattr(id_map, "itertuples"):
        rows = [list(row) for row in id_map.itertuples(index=False)]
    elif isinstance(id_map, Mapping) or hasattr(id_map, "items"):
        rows = [[key, *as_list(value)] for key, value in id_map.items()]
    else:
        raise InputError(f"id_map must be a path, a DataFrame, a dict or a list of them; got {type(id_map).__name__}.")
    groups = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    return (_from_cells(groups, Column.of(as_text(cell) for row in rows for cell in row), Provenance()),)


def _id_map(groups: Ints, names: Column, provenance: Provenance) -> IdMap:
    shape = (int(groups.max(initial=0)) + 1, len(names.values))
    return IdMap(names.values, indicator(groups, names.codes, shape), provenance)


def _from_cells(groups: Ints, cells: Column, provenance: Provenance) -> IdMap:
    rows, names = cells.explode(lambda cell: [] if cell in _NO_ID else re.split(r"[|;,]|///", cell))
    return _id_map(groups[rows], names, provenance)


def _read_columns(source: Source) -> IdMap:
    """Each row names one gene. A header is just a row that matches nothing."""
    layout = Layout.sniff(source).without_titles()
    if layout.width < 2:
        raise source.error("an id map needs at least two columns of ids.")
    # A column that repeats a few values (a taxon, a chromosome) or holds prose would link unrelated genes.
    samples = {index: layout.sample(index, 1) for index in range(layout.width)}
    wanted = [
        index
        for index, values in samples.items()
        if layout.width == 2 or len(values) < 20 or len(set(values)) > len(values) / 20
    ]
    table = read_table(layout, wanted)
    cells = Column.joined([table[index] for index in wanted])
    return _from_cells(np.tile(np.arange(len(table)), len(wanted)), cells, source.provenance)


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
    preferred = table[alias].where(bool) if origin is None else table[origin].where(_SYMBOL_SOURCES.fullmatch)
    symbols = dict(zip(table[protein].codes[preferred].tolist(), table[alias][preferred].texts(), strict=True))
    symbols = {table[protein].values[code]: symbol for code, symbol in symbols.items()}
    if origin is not None:
        # One protein's old synonym may be another's current name, which must win.
        synonym = table[origin].where(lambda text: re.search("synonym|alias|prev", text, re.IGNORECASE))
        current = np.zeros(len(table[alias].values), dtype=bool)
        current[table[alias].codes[~synonym]] = True
        table.columns = {key: column[~(synonym & current[table[alias].codes])] for key, column in table.columns.items()}
    groups = np.concatenate([table[protein].codes, np.arange(len(table[protein].values))])
    id_map = _id_map(groups, Column.joined([table[alias], Column.of(table[protein].values)]), source.provenance)
    proteins = enumerate(table[protein].values)
    return replace(id_map, symbols={group: symbols[name] for group, name in proteins if name in symbols})
