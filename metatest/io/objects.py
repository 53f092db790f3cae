"""Networks and annotations that are already in memory, in other libraries' types."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.formats import NODE_KEYWORDS, endpoint_columns
from metatest.io.layout import keyword
from metatest.model.annotation import Annotation, is_collection
from metatest.model.errors import InputError, listing
from metatest.model.ids import as_text
from metatest.model.network import Network


def _is_from(value: object, package: str) -> bool:
    """Check a type without importing its package."""
    return any(kind.__module__.split(".")[0] == package for kind in type(value).__mro__)


def as_network(value: Any) -> Network:
    if isinstance(value, Network):
        return value
    if isinstance(value, str | os.PathLike):
        from metatest.io.networks import read_network

        return read_network(value)
    if _is_from(value, "networkx") and hasattr(value, "adj"):
        position = {node: index for index, node in enumerate(value)}
        columns: dict[str, list[Any]] = {
            key: [data.get(key) for data in value.nodes.values()]
            for key in {key for data in value.nodes.values() for key in data}
        }
        return _from_graph(value, [(position[u], position[v]) for u, v in value.edges()], columns)
    if _is_from(value, "igraph"):
        columns = {key: value.vs[key] for key in value.vs.attributes()}
        return _from_graph(columns.pop("name", range(value.vcount())), value.get_edgelist(), columns)
    if _is_from(value, "graph_tool"):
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


def attribute_annotation(attributes: Mapping[str, Mapping[str, Any]], key: str, owner: str) -> Annotation:
    if key not in attributes:
        raise InputError(f"{owner} has no node attribute {key!r}. It has: {listing(sorted(attributes), 20) or 'none'}.")
    return Annotation.from_labels(attributes[key], name=key)


def as_annotation(value: Any, network: Network | None = None) -> Annotation:
    """Any accepted form of one annotation. `network` supplies node attributes by name."""
    if isinstance(value, Annotation):
        return value
    if isinstance(value, str) and network and network.attributes:
        looks_like_a_file = os.path.exists(value) or os.path.splitext(value)[1]
        if value in network.attributes or not looks_like_a_file:
            return attribute_annotation(network.attributes, value, network.name)
    if isinstance(value, str | os.PathLike):
        from metatest.io.annotations import read_annotation

        return read_annotation(value)
    if hasattr(value, "itertuples"):
        return _from_frame(value)
    if hasattr(value, "partition") and hasattr(value, "description_length"):
        return as_annotation(value.partition)
    if hasattr(value, "items"):
        return _from_mapping(value)
    if hasattr(value, "membership"):  # an igraph clustering
        value = value.membership
    if not is_collection(value) or isinstance(value, set | frozenset):
        raise InputError(
            "An annotation must be a path, an attribute's name, a Series, a dict, a list of sets or a list of "
            f"labels; got {type(value).__name__}. For one gene list, pass {{'name': genes}}."
        )
    items = value.tolist() if isinstance(value, np.ndarray) else list(value)
    if items and all(isinstance(item, set | frozenset | list) for item in items):
        return Annotation.from_sets({f"set {number}": item for number, item in enumerate(items, 1)})
    return replace(Annotation.from_pairs(enumerate(items)), positional=True)


def _from_mapping(value: Any) -> Annotation:
    name = as_text(getattr(value, "name", None)) if _is_from(value, "pandas") else ""
    values = {type(item): item for _, item in value.items()}.values()  # one of each type
    if any(isinstance(item, Annotation) for item in values):
        raise InputError(f"This dict holds several annotations ({listing(value)}). Pass one of them, or use rank.")
    annotation = Annotation.from_labels(value, name=name or "annotation")
    return replace(annotation, reversible=isinstance(value, Mapping) and any(map(is_collection, values)))


def _from_frame(frame: Any) -> Annotation:
    if frame.shape[1] == 1:
        return as_annotation(frame.iloc[:, 0])
    if frame.shape[1] != 2:
        raise InputError("Pass one column of this DataFrame, or two columns of nodes and terms, or use rank.")
    nodes, terms = (1, 0) if keyword(str(frame.columns[1])) in NODE_KEYWORDS[:-2] else (0, 1)
    return as_annotation(frame.iloc[:, terms].set_axis(frame.iloc[:, nodes]))
