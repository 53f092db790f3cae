"""What the page's script works on: tables, nodes, terms, edges and maps, each stored once and compressed."""

from __future__ import annotations

import base64
import gzip
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Frame, Series
from metatest.report import block_map, map_files
from metatest.report.links import with_id
from metatest.report.summary import Section, is_numeric
from metatest.report.text import number, visible

if TYPE_CHECKING:
    from metatest.analyses.result import NetworkRecord, Result

# Past these, the page would no longer open at once. It says what it lacks, and the TSV files have it all.
MOST_ROWS = 50_000
MOST_EDGES = 500_000
_PLAIN = Section("")


class PageData:
    """Columns go into one pool, so that what several tables or annotations share is stored once.

    A list of nodes is stored as the steps between their places in `words`, which compress well.
    """

    def __init__(self, results: Sequence[Result]) -> None:
        self._pool: dict[tuple[Any, ...], int] = {}
        self._symbols = _symbols(results)
        ids = dict.fromkeys(node for result in results for node in _node_ids(result)[:MOST_ROWS])
        self._words = list(ids)
        self._places = {word: place for place, word in enumerate(self._words)}
        uses = Counter(self._symbols.values())
        for node, symbol in self._symbols.items():
            if node not in ids:
                continue
            self._places.setdefault(with_id(symbol, node), self._places[node])
            if uses[symbol] == 1:
                self._places.setdefault(symbol, self._places[node])
        self._n_nodes = len(ids)
        self._tables: list[list[dict[str, Any]]] = []
        self._results: list[dict[str, Any]] = []

    def add_table(self, section: Section) -> int:
        assert section.table is not None
        self._tables.append(self._columns(section.table, section))
        return len(self._tables) - 1

    def add_result(self, result: Result, title: str, chart: block_map.BlockMap | None) -> int:
        tables = {name: getattr(result, name, None) for name in ("nodes", "matches", "unmatched", "blocks")}
        tables["terms"] = result.view.terms(result)
        described: dict[str, Any] = {
            name: self._columns(table, _PLAIN) for name, table in tables.items() if table is not None
        }
        described |= {"title": visible(title), "network": self._network(result.network), "map": chart and _map(chart)}
        self._results.append(described)
        return len(self._results) - 1

    def packed(self) -> str:
        document = {
            "words": [visible(word) for word in self._words],
            "symbols": [visible(self._symbols.get(node, "")) for node in self._words[: self._n_nodes]],
            "pool": list(self._pool),
            "tables": self._tables,
            "results": self._results,
        }
        text = json.dumps(document, separators=(",", ":"), allow_nan=False)
        return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()

    def _stored(self, values: Iterable[Any]) -> int:
        return self._pool.setdefault(tuple(values), len(self._pool))

    def _steps(self, places: Any) -> int:
        return self._stored(np.diff(places, prepend=0).astype(int).tolist())

    def _word_list(self, words: Sequence[Any]) -> int:
        for word in words:
            if word not in self._places:
                self._places[word] = len(self._words)
                self._words.append(word)
        return self._steps([self._places[word] for word in words])

    def _columns(self, table: Frame, section: Section) -> list[dict[str, Any]]:
        return [self._column(column, section) for _, column in table.head(MOST_ROWS).items()]

    def _column(self, column: Series, section: Section) -> dict[str, Any]:
        if column.dtype == object and len(column) and all(isinstance(value, list) for value in column):
            kind, cells = "lists", [self._word_list(words) for words in column]
            return {"name": visible(column.name), "kind": kind, "cells": self._stored(cells)}
        kind = "numbers" if is_numeric(column) else "text"
        return {"name": visible(column.name), "kind": kind, "cells": self._stored(page_texts(section, column))}

    def _network(self, network: NetworkRecord | None) -> dict[str, Any] | None:
        if network is None or network.nodes is None or network.edges is None or not has_room_for(network):
            return None
        return {
            "name": visible(network.name),
            "directed": network.directed and not network.two_sided,
            "nodes": self._word_list(network.nodes),
            "sources": self._steps(network.edges[:, 0]),
            "targets": self._steps(network.edges[:, 1]),
            "weights": None if network.weights is None else self._stored(map(_weight, network.weights.tolist())),
        }


def has_room_for(network: NetworkRecord) -> bool:
    return network.n_nodes <= MOST_ROWS and network.n_edges <= MOST_EDGES


def page_texts(section: Section, column: Series) -> list[str]:
    return section.texts(column, "\N{LESS-THAN OR EQUAL TO}")


def _weight(weight: float) -> str:
    return f"{weight:,.0f}" if weight == round(weight) else number(weight)


def _node_tables(result: Result) -> list[Frame]:
    tables = [result.matches, getattr(result, "nodes", None)]
    return [table for table in tables if table is not None and "node" in table]


def _node_ids(result: Result) -> list[str]:
    return [node for table in _node_tables(result) for node in table["node"].tolist()]


def _symbols(results: Sequence[Result]) -> dict[str, str]:
    symbols: dict[str, str] = {}
    for table in (table for result in reversed(results) for table in _node_tables(result) if "name" in table):
        pairs = zip(table["node"].tolist(), table["name"].fillna("").tolist(), strict=True)
        symbols |= {node: name for node, name in pairs if name and name != node}
    return symbols


def _map(chart: block_map.BlockMap) -> dict[str, Any]:
    blocks = chart.blocks[["block", "x", "y", "radius", "colour", "side"]].to_dict("records")
    links = chart.links.loc[chart.links["drawn"], ["source", "target", "width"]]
    return {
        "blocks": [block | {"lines": lines} for block, lines in zip(blocks, chart.name_lines(), strict=True)],
        "links": links.to_numpy().tolist(),
        "width": chart.width,
        "height": chart.height,
        "directed": chart.directed,
        "font": block_map.FONT,
        "line": block_map.LINE,
        "bend": map_files.BEND,
    }
