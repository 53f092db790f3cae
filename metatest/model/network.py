"""The network: a graph with text ids."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from metatest.model.arrays import Floats, Ints, sorted_distinct
from metatest.model.errors import InputError
from metatest.model.graph import Graph
from metatest.model.ids import as_text, sorted_order
from metatest.model.provenance import Provenance


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A network. Build one with `Network.from_edges` or `read_network`.

    `nodes` holds the ids: in the source's own order if it lists its nodes (`ordered`), else sorted.
    `edges` holds one row of two positions in `nodes` for each edge. `attributes` maps a name to
    `{node: label}`, and `aliases` maps a node to other names that its file gave it.

    >>> Network.from_edges([("a", "b"), ("b", "a"), ("b", "c")], nodes=["d"])
    <Network 'network': 4 nodes, 2 edges>
    """

    nodes: tuple[str, ...]
    edges: Ints
    name: str = "network"
    ordered: bool = False
    taxon: str | None = None
    attributes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)
    directed: bool = False
    weights: Floats | None = None
    sides: Ints | None = None
    symbols: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_edges(cls, pairs: Iterable[Any], nodes: Iterable[Any] | None = None, *, name: str = "network") -> Network:
        """Build a network from pairs of ids. `nodes` adds isolates, and sets the order if it lists all."""
        declared = [as_text(node) for node in (() if nodes is None else nodes)]
        position = {node: index for index, node in enumerate(dict.fromkeys(declared))}
        n_declared = len(position)
        ends = []
        for number, pair in enumerate(pairs.tolist() if isinstance(pairs, np.ndarray) else pairs, 1):
            ids = () if isinstance(pair, str) or not isinstance(pair, Iterable) else tuple(pair)
            texts = [as_text(node) for node in ids[:2]]
            if len(texts) < 2 or "" in texts:
                raise InputError(f"Edge {number} is not a pair of node ids: {pair!r}.")
            ends += [position.setdefault(text, len(position)) for text in texts]
        if "" in position:
            raise InputError("nodes= holds an empty or missing id.")
        array = np.array(ends, dtype=np.int64)
        return cls.from_positions(
            list(position), array[0::2], array[1::2], name=name, ordered=len(position) == n_declared
        )

    @classmethod
    def from_positions(
        cls,
        nodes: Sequence[str],
        sources: Ints,
        targets: Ints,
        *,
        name: str = "network",
        ordered: bool = True,
        provenance: Provenance | None = None,
        directed: bool = False,
        weights: Floats | None = None,
        sides: Ints | None = None,
    ) -> Network:
        """Build a network from positions in `nodes`, removing and counting self-loops and repeats."""
        provenance = Provenance() if provenance is None else provenance
        if len(set(nodes)) < len(nodes):
            raise InputError(f"{name}: two nodes have the same id when written as text. Rename one.")
        if not ordered:
            order = sorted_order(nodes)
            rank = np.argsort(order).astype(np.int32)
            nodes, sources, targets = [nodes[index] for index in order], rank[sources], rank[targets]
            sides = None if sides is None else sides[order]
        directed = directed or sides is not None
        edges, weights = _distinct_edges(sources, targets, len(nodes), directed, weights)
        loops = np.count_nonzero(sources == targets)
        provenance.count("self-loops removed", loops)
        provenance.count("repeated or reversed edges merged", len(sources) - loops - len(edges))
        if not len(edges):
            cause = "its only edges are self-loops" if loops else "it has no edges"
            raise InputError(f"{name}: the network is empty: {cause}.")
        return cls(
            tuple(nodes), edges, name, ordered, provenance=provenance, directed=directed, weights=weights, sides=sides
        )

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        return len(self.edges)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.n_nodes, self.edges, self.directed, self.weights, self.sides)

    @property
    def degrees(self) -> Ints:
        return self.graph.degrees

    @cached_property
    def canonical(self) -> Network:
        """This network with its nodes sorted, so that no result depends on the order of the input."""
        order = sorted_order(self.nodes)
        return self if np.array_equal(order, np.arange(self.n_nodes)) else self.subnetwork(order)

    def subnetwork(self, positions: Ints) -> Network:
        """The network induced on the nodes at `positions`, in that order."""
        place = np.full(self.n_nodes, -1)
        place[positions] = np.arange(len(positions))
        ends = place[self.edges]
        kept = (ends >= 0).all(axis=1)
        weights = None if self.weights is None else self.weights[kept]
        edges, weights = _distinct_edges(ends[kept, 0], ends[kept, 1], len(positions), self.directed, weights)
        nodes = tuple(self.nodes[index] for index in positions)
        sides = None if self.sides is None else self.sides[positions]
        return replace(self, nodes=nodes, edges=edges, weights=weights, sides=sides)

    def __repr__(self) -> str:
        return f"<Network {self.name!r}: {self.n_nodes:,} nodes, {self.n_edges:,} edges>"


def _distinct_edges(
    sources: Ints, targets: Ints, n_nodes: int, directed: bool, weights: Floats | None
) -> tuple[Ints, Floats | None]:
    """The sorted edges without loops. The weights of repeats add up."""
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    keys: Any = sources.astype(np.uint32 if n_nodes < 2**16 else np.int64)
    keys *= n_nodes
    keys += targets.astype(keys.dtype)
    proper = sources != targets
    if weights is None:
        keys = sorted_distinct(keys[proper])
    else:
        keys, edge = np.unique(keys[proper], return_inverse=True)
        weights = np.bincount(edge, weights[proper], len(keys))
    edges = np.empty((len(keys), 2), dtype=np.int32)
    edges[:, 0], edges[:, 1] = np.divmod(keys, max(n_nodes, 1))
    edges.flags.writeable = False
    return edges, weights
