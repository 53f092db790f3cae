"""Graphs whose nodes and edges carry attributes, in a file or in memory."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.networks.column_names import names_a_symbol
from metatest.io.networks.draft import Draft
from metatest.io.networks.fields import Fields, Values, holds_numbers
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.column import Column
from metatest.io.tables.recorder import Recorder
from metatest.model.arrays import Mask
from metatest.model.ids import as_text, is_whole_number
from metatest.model.provenance import Reading

Record = dict[str, Any]
MAX_DECLARED_NODES = 10_000_000
_SERIAL_NUMBER = re.compile(r"n?\d+(\.0)?").fullmatch
_SAMPLE = 400
_SIDE_VALUES = {"0": 0, "false": 0, "1": 1, "true": 1}


def by_key(records: Sequence[Mapping[Any, Any]]) -> dict[str, list[Any]]:
    keys = {key for record in records for key in record}
    return {str(key): [record.get(key) for record in records] for key in sorted(keys, key=str)}


def with_edge_attributes(
    draft: Draft,
    attributes: Sequence[Mapping[Any, Any]] | Mapping[str, Sequence[Any]],
    record: Recorder,
    format: str,
    options: NetworksOptions,
) -> Draft:
    """`attributes` has a record for each row of the draft, or the values of each attribute."""
    columns = attributes if isinstance(attributes, Mapping) else by_key(attributes)
    names = list(columns)
    numeric = [position for position, name in enumerate(names) if _holds_numbers(columns[name])]
    fields = Fields(record, names, range(len(names)), numeric, "edge attribute")
    roles = fields.roles(options)
    values = {position: _values(columns[names[position]]) for position in roles if position is not None}
    if roles.layer is not None:
        values[roles.layer] = Column.of(map(as_text, columns[names[roles.layer]]))
    used = {role: [names[position]] for role, position in roles._asdict().items() if position is not None}
    left_out = [position for position in range(len(names)) if position not in roles]
    unused_numbers = [names[position] for position in left_out if position in numeric]
    record.read(Reading(record.name, format, used, [names[position] for position in left_out], unused_numbers))
    draft = fields.attached(draft, roles, values, None, options)
    if draft.weights is not None and options.weighting == "default" and not np.isnan(draft.weights).all():
        # NetworkX, Gephi and Pajek all take an edge that lacks a weight to have a weight of 1.
        lacking = np.array([value is None for value in columns[names[roles.weight or 0]]], dtype=bool)
        if lacking.any() and len(lacking) == len(draft):
            record.count("edges_given_weight_one", np.count_nonzero(lacking))
            draft.weights = np.where(lacking, 1.0, draft.weights)
    return draft


def _holds_numbers(values: Sequence[Any]) -> bool:
    present = (value for value in values if value is not None)
    return holds_numbers([as_text(value) for value, _ in zip(present, range(_SAMPLE), strict=False)])


def _values(values: Sequence[Any]) -> Values:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return values.astype(float)
    if {type(value) for value in values} <= {int, float, bool, np.float64}:
        return np.array(values, dtype=float)
    return Column.of(map(as_text, values))


def with_node_attributes(draft: Draft, columns: Mapping[str, Sequence[Any]]) -> Draft:
    """Attributes become annotations, but for the one that declares two sides: NetworkX's, or igraph's."""
    columns = dict(columns)
    for key in ("bipartite", "type"):
        if key in columns and draft.sides is None and len(draft):
            sides = np.array([_SIDE_VALUES.get(as_text(value).lower(), -1) for value in columns[key]])
            crossing = sides.min() == 0 and (sides[draft.sources] != sides[draft.targets]).all()
            one_way = draft.direction is None or len(set(sides[draft.sources].tolist())) == 1
            if crossing and one_way:
                draft = replace(draft, sides=sides, siding=f"the node attribute {key!r}")
                del columns[key]
    draft.attributes = {
        key: {node: value for node, value in zip(draft.nodes, values, strict=True) if value is not None}
        for key, values in sorted(columns.items())
    }
    for key in filter(names_a_symbol, draft.attributes):
        draft.symbols = {node: as_text(value) for node, value in draft.attributes[key].items() if as_text(value)}
    return draft


def assemble(
    record: Recorder,
    format: str,
    nodes: list[Record],
    edges: list[Record],
    arcs: Mask,
    options: NetworksOptions,
    name_keys: tuple[str, ...],
) -> Draft:
    """A graph file's records, with "id", "source" and "target" among their keys. `arcs` marks the directed edges."""
    columns = by_key(nodes)
    ids = [as_text(value) for value in columns.pop("id", [None] * len(nodes))]
    position = {node: index for index, node in enumerate(ids)}
    if "" in position or len(position) < len(ids):
        raise record.error("every node needs an id of its own; one is missing or repeated.")
    try:
        ends = [position[as_text(edge[end])] for edge in edges for end in ("source", "target")]
    except KeyError as error:
        raise record.error(f"an edge lacks an end, or names a node that is not listed: {error}.") from None
    names, aliases = _names(record, ids, columns, name_keys)
    draft = Draft(names, np.array(ends[0::2], dtype=np.int64), np.array(ends[1::2], dtype=np.int64), listed=True)
    draft.aliases = aliases
    if arcs.any():
        draft.direction = "the file declares it"
    draft = with_node_attributes(draft, columns)
    mixed = arcs.any() and not arcs.all() and options.directed is not False and draft.sides is None
    if mixed:
        record.count("undirected_edges_taken_both_ways", np.count_nonzero(~arcs))
        edges = [*edges, *(edges[row] for row in np.flatnonzero(~arcs & (draft.sources != draft.targets)).tolist())]
        draft = draft.both_ways(~arcs)
    values = {key: column for key, column in by_key(edges).items() if key not in ("id", "source", "target")}
    return with_edge_attributes(draft, values, record, format, options)


def _names(
    record: Recorder, ids: list[str], columns: dict[str, list[Any]], name_keys: tuple[str, ...]
) -> tuple[list[str], dict[str, list[str]]]:
    """Each node's id and other names, which leave `columns`. A file's serial numbers never stand in for names."""
    are_serial = all(map(_SERIAL_NUMBER, ids))
    for key in filter(columns.__contains__, name_keys):
        names = [as_text(value) for value in columns[key]]
        counts = Counter(names)
        n_distinct = len(counts.keys() - {""})
        # Names are nearly all distinct, where a class of nodes repeats its values.
        if n_distinct < len(ids) and (2 * n_distinct <= len(ids) or (key == "label" and n_distinct < 0.8 * len(ids))):
            continue
        del columns[key]
        if not are_serial and (key == "label" or n_distinct < len(ids)):
            return ids, {node: [name] for node, name in zip(ids, names, strict=True) if name}
        nodes = [
            name if name and counts[name] == 1 else f"{name or 'unnamed'} (node {serial})"
            for name, serial in zip(names, ids, strict=True)
        ]
        record.count(
            "nodes_with_shared_name_kept_apart", sum(count for name, count in counts.items() if name and count > 1)
        )
        record.count("nodes_without_name", counts[""])
        record.filter(node_names=key)
        return nodes, {
            node: [text for text in (name, "" if is_whole_number(serial) or serial in counts else serial) if text]
            for node, name, serial in zip(nodes, names, ids, strict=True)
        }
    return ids, {}
