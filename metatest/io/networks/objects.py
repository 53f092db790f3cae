"""Networks that are already in memory, in other libraries' types."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.tables.formats import endpoint_columns
from metatest.io.tables.layout import keyword
from metatest.model.annotation import is_collection
from metatest.model.errors import InputError
from metatest.model.ids import as_text
from metatest.model.network import Network


def is_from(value: object, package: str) -> bool:
    """Check a type without importing its package."""
    return any(kind.__module__.split(".")[0] == package for kind in type(value).__mro__)


def as_network(value: Any) -> Network:
    if isinstance(value, Network):
        return value
    if isinstance(value, str | os.PathLike):
        from metatest.io.networks.reading import read_network

        return read_network(value)
    if is_from(value, "networkx") and hasattr(value, "adj"):
        position = {node: index for index, node in enumerate(value)}
        columns: dict[str, list[Any]] = {
            key: [data.get(key) for data in value.nodes.values()]
            for key in {key for data in value.nodes.values() for key in data}
        }
        return _from_graph(value, [(position[u], position[v]) for u, v in value.edges()], columns)
    if is_from(value, "igraph"):
        columns = {key: value.vs[key] for key in value.vs.attributes()}
        return _from_graph(columns.pop("name", range(value.vcount())), value.get_edgelist(), columns)
    if is_from(value, "graph_tool"):
        vertices = value.get_vertices()
        columns = {key: list(values) for key, values in value.vp.items() if "vector" not in values.value_type()}
        return _from_graph(columns.pop("name", vertices), np.searchsorted(vertices, value.get_edges()), columns)
    if hasattr(value, "tocoo") or (
        isinstance(value, np.ndarray) and value.ndim == 2 and len(value) == value.shape[1] > 2
    ):
        if value.ndim != 2 or value.shape[0] != value.shape[1]:
            raise InputError(f"An adjacency matrix must be square; got the shape {value.shape}.")
        return _from_graph(range(value.shape[0]), np.column_stack(value.nonzero()), {})
    if hasattr(value, "itertuples"):
        if value.shape[1] > 2 and value.index.equals(value.columns):
            return _from_graph(value.index, np.argwhere(value.fillna(0).to_numpy()), {})
        known = endpoint_columns([keyword(str(name)) for name in value.columns])
        return Network.from_edges(value.iloc[:, known if len(known) == 2 else slice(2)].itertuples(index=False))
    if is_collection(value) and not isinstance(value, Mapping):
        return Network.from_edges(value)
    raise InputError(
        "A network must be a path, a NetworkX, igraph or graph-tool graph, a sparse matrix, an edge DataFrame "
        f"or a list of pairs; got {type(value).__name__}."
    )


def _from_graph(nodes: Iterable[Any], edges: Any, columns: dict[str, list[Any]]) -> Network:
    ids = [as_text(node) for node in nodes]
    network = Network.from_positions(ids, *np.array(edges, dtype=np.int64).reshape(-1, 2).T)
    return replace(
        network, attributes={str(key): dict(zip(ids, values, strict=True)) for key, values in columns.items()}
    )
