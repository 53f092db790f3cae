"""Networks in other libraries' types, none of which is imported here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.networks import matrices
from metatest.io.networks.attributes import by_key, with_edge_attributes, with_node_attributes
from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.frames import has_names, is_frame, is_from
from metatest.io.tables.recorder import Recorder
from metatest.model.arrays import Frame
from metatest.model.edges import Pairs
from metatest.model.errors import InputError, listing
from metatest.model.ids import as_text
from metatest.model.provenance import Reading

_CLUSTERING = re.compile(r"leiden|louvain|seurat_clusters|snn_res", re.IGNORECASE)


def read_object(value: Any, record: Recorder, options: NetworksOptions) -> Draft:
    if is_from(value, "networkx") and hasattr(value, "adj"):
        return _from_networkx(value, record, options)
    if is_from(value, "igraph"):
        nodes, edges = ({key: items[key] for key in items.attributes()} for items in (value.vs, value.es))
        draft = _listed(nodes.pop("name", range(value.vcount())), value.get_edgelist(), value.is_directed())
        return with_edge_attributes(with_node_attributes(draft, nodes), edges, record, "igraph", options)
    if is_from(value, "graph_tool"):
        return _from_graph_tool(value, record, options)
    if hasattr(value, "obsp") and hasattr(value, "obs"):
        return _from_anndata(value, record, options)
    if is_frame(value):
        record.read(Reading(record.name, "matrix"))
        cells = matrices.entries_of(value.to_numpy(dtype=float, na_value=np.nan), record)
        return matrices.among_nodes([as_text(node) for node in value.index], *cells, record, options)
    if hasattr(value, "tocoo") or _is_dense_matrix(value, options):
        record.read(Reading(record.name, "matrix"))
        return matrices.from_array(value, record, options)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return _from_pairs(Pairs.of(value), record, options)
    raise InputError(
        "A network must be a path, a NetworkX, igraph or graph-tool graph, an AnnData object, a matrix, an edge "
        f"DataFrame or a list of pairs; got {type(value).__name__}."
    )


def is_adjacency_frame(frame: Frame) -> bool:
    """Numbers between the same ids on both sides. Millions of them would be slow to spell out as a table."""
    are_numbers = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    return len(frame) > (1 if has_names(frame) else 2) and frame.index.equals(frame.columns) and are_numbers


def _listed(nodes: Iterable[Any], edges: Any, directed: bool) -> Draft:
    sources, targets = np.array(edges, dtype=np.int64).reshape(-1, 2).T
    direction = "the graph is directed" if directed else None
    return Draft([as_text(node) for node in nodes], sources, targets, listed=True, direction=direction)


def _from_networkx(graph: Any, record: Recorder, options: NetworksOptions) -> Draft:
    position = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    draft = _listed(graph, [(position[first], position[second]) for first, second, _ in edges], graph.is_directed())
    draft = with_node_attributes(draft, by_key(list(graph.nodes.values())))
    return with_edge_attributes(draft, [data for _, _, data in edges], record, "networkx", options)


def _from_graph_tool(graph: Any, record: Recorder, options: NetworksOptions) -> Draft:
    vertices, edges = graph.get_vertices(), graph.get_edges([graph.edge_index])
    nodes = {key: list(values) for key, values in graph.vp.items() if "vector" not in values.value_type()}
    attributes = {
        key: [values[edge] for edge in graph.edges()] if values.a is None else np.asarray(values.a)[edges[:, 2]]
        for key, values in graph.ep.items()
        if "vector" not in values.value_type()
    }
    draft = _listed(nodes.pop("name", vertices), np.searchsorted(vertices, edges[:, :2]), graph.is_directed())
    return with_edge_attributes(with_node_attributes(draft, nodes), attributes, record, "graph-tool", options)


def _from_anndata(data: Any, record: Recorder, options: NetworksOptions) -> Draft:
    """The neighbour graph in `.obsp`, with the columns of `.obs` as node attributes."""
    keys = list(data.obsp)
    if options.weighting == "named":
        graphs = [key for key in keys if key == options.weights]
        options = replace(options, weights=True)
    else:
        graphs = (
            ["connectivities"] if "connectivities" in keys else [key for key in keys if not key.endswith("distances")]
        )
    if len(graphs) != 1:
        remedy = f"Name one of {listing(keys)} in weights=." if keys else "Build it with scanpy.pp.neighbors."
        raise record.error(f"it is not clear which neighbour graph in .obsp to use. {remedy}")
    cells = [as_text(name) for name in data.obs_names]
    if len(set(cells)) < len(cells):
        raise record.error("some cells share a name. Call obs_names_make_unique() first.")
    draft = matrices.among_nodes(cells, *matrices.entries_of(data.obsp[graphs[0]], record), record, options)
    if draft.weighting:
        draft.weighting = f"the values of obsp[{graphs[0]!r}]"
    record.read(Reading(record.name, "anndata", {"edges": graphs}, [key for key in keys if key not in graphs]))
    draft.attributes = {str(key): dict(zip(cells, values.tolist(), strict=True)) for key, values in data.obs.items()}
    draft.derived_attributes = frozenset(key for key in draft.attributes if _is_clustering(data, key))
    return draft


def _is_clustering(data: Any, key: str) -> bool:
    """scanpy keeps the resolution of a clustering under the column's name."""
    stored = data.uns.get(key)
    return bool(_CLUSTERING.search(key)) or (isinstance(stored, Mapping) and "resolution" in stored.get("params", ()))


def _is_dense_matrix(value: Any, options: NetworksOptions) -> bool:
    """An array of two or three columns lists edges, unless it is square or holds only 0 and 1."""
    if not isinstance(value, np.ndarray) or value.ndim != 2 or value.dtype.kind not in "biuf":
        return False
    if options.format is not None:
        return options.format == "matrix"
    n_rows, n_columns = value.shape
    return n_columns > 3 or (n_columns == 3 and (n_rows == 3 or bool(np.isin(value, (0, 1)).all())))


def _from_pairs(pairs: Pairs, record: Recorder, options: NetworksOptions) -> Draft:
    draft = Draft(pairs.nodes, pairs.sources, pairs.targets, plain=True)
    values = [
        value if isinstance(value, Mapping) else {} if value is None else {"third item": value}
        for value in pairs.values
    ]
    return with_edge_attributes(draft, values, record, "pairs", options)
