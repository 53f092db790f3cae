"""The network: a graph with text ids."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.model.edges import Pairs, as_weights, distinct_edges
from metatest.model.errors import InputError
from metatest.model.graph import Graph
from metatest.model.ids import as_text, sorted_order
from metatest.model.provenance import Provenance
from metatest.model.sides import evident_sides, required_sides, with_isolates_placed

AS_ASKED = "as asked"
NO_SHARED_ID = "the two columns share no id"
# Sums of squared weights must stay within floating point.
_LARGEST_WEIGHT = 1e100


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A network. Build one with `Network.from_edges` or `read_network`.

    Attributes
    ----------
    nodes : tuple of str
        The ids: in the source's own order if it lists its nodes (`ordered`), else sorted.
    edges : array
        One row of two positions in `nodes` for each edge.
    directed : bool
        Whether each edge runs from its first node to its second.
    weights : array or None
        A positive number for each edge.
    sides : array or None
        0 or 1 for each node of a two-sided network, whose edges all run from side 0 to side 1.
    attributes : dict
        Maps a name to `{node: label}`. Those in `derived_attributes` were computed from the edges.
    aliases, symbols : dict
        Map a node to the other names that its file gave it, and to its gene symbol.

    Examples
    --------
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
    derived_attributes: frozenset[str] = frozenset()

    @classmethod
    def from_edges(
        cls,
        pairs: Iterable[Any],
        nodes: Iterable[Any] | None = None,
        *,
        name: str = "network",
        directed: bool | None = None,
        weights: Iterable[Any] | bool | None = None,
        two_sided: bool | None = None,
    ) -> Network:
        """Build a network from pairs of ids.

        Parameters
        ----------
        pairs : iterable
            The two ends of each edge, and perhaps a third item.
        nodes : iterable, optional
            Adds isolates, and sets the order of the nodes if it lists them all.
        name : str
            What summaries call the network.
        directed : bool, optional
            Whether edges run from the first end to the second. By default they do not.
        weights : sequence of numbers, "count" or bool, optional
            One number for each pair, "count" for the number of times that a pair is listed, or True for each pair's
            third item. By default, the "weight" in a third item that is a dict.
        two_sided : bool, optional
            Whether every edge joins two kinds of node. By default it does if no id is at both ends of edges, and
            the list is too long for that to be chance.

        Returns
        -------
        Network

        Examples
        --------
        >>> network = Network.from_edges([("a", "b"), ("b", "a"), ("b", "c")], directed=True, weights=[2, 1, 0.5])
        >>> network, network.weights.tolist()
        (<Network 'network': 3 nodes, 3 edges, directed, weighted>, [2.0, 1.0, 0.5])
        """
        declared = dict.fromkeys(as_text(node) for node in (() if nodes is None else nodes))
        if "" in declared:
            raise InputError("nodes= holds an empty or missing id.")
        listed = Pairs.of(pairs, declared)
        values, counted, weight_reason = _listed_weights(listed, weights, name)
        sides = None
        if two_sided:
            sides = required_sides(listed.nodes, listed.sources, listed.targets, name)
        elif two_sided is None and directed is not False:
            sides = evident_sides(listed.nodes, listed.sources, listed.targets)
        reasons = {"direction": AS_ASKED if directed else None, "weights": weight_reason}
        if sides is not None:
            reasons["sides"] = AS_ASKED if two_sided else NO_SHARED_ID
        return cls.from_positions(
            listed.nodes,
            listed.sources,
            listed.targets,
            name=name,
            ordered=len(listed.nodes) == len(declared),
            provenance=Provenance(filters={key: reason for key, reason in reasons.items() if reason}),
            directed=bool(directed),
            weights=values,
            counted=counted,
            sides=sides,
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
        counted: bool = False,
        sides: Ints | None = None,
    ) -> Network:
        """Build a network from positions in `nodes`, removing and counting whatever is no edge, and repeats.

        With `counted`, an edge's weight is its number of rows.
        """
        provenance = Provenance() if provenance is None else provenance
        if len(set(nodes)) < len(nodes):
            raise InputError(f"{name}: two nodes have the same id when written as text. Rename one.")
        cause = "it has no edges"
        if weights is not None and not (weights > 0).all():
            provenance = provenance.counted(
                edges_without_weight_dropped=np.count_nonzero(np.isnan(weights)),
                zero_weights_dropped=np.count_nonzero(weights == 0),
                negative_weights_dropped=np.count_nonzero(weights < 0),
            )
            sources, targets, weights = sources[weights > 0], targets[weights > 0], weights[weights > 0]
            cause = "no weight is above 0. To ignore the weights, pass weights=False (--weights none)"
        if weights is not None and weights.max(initial=0) > _LARGEST_WEIGHT:
            raise InputError(f"{name}: a weight of {weights.max():g} is past the limit of {_LARGEST_WEIGHT:g}.")
        if sides is not None:
            sides, directed = with_isolates_placed(nodes, sides), True
            if (backward := sides[sources] == 1).any():
                sources, targets = np.where(backward, targets, sources), np.where(backward, sources, targets)
        if not ordered:
            order = sorted_order(nodes)
            rank = np.argsort(order).astype(np.int32)
            nodes, sources, targets = [nodes[index] for index in order], rank[sources], rank[targets]
            sides = None if sides is None else sides[order]
        edges, weights = distinct_edges(sources, targets, len(nodes), directed, weights, counted)
        loops = np.count_nonzero(sources == targets)
        if not len(edges):
            raise InputError(f"{name}: the network is empty: {'its only edges are self-loops' if loops else cause}.")
        repeats = "repeated_arcs_merged" if directed else "repeated_edges_merged"
        provenance = provenance.counted(self_loops_removed=loops, **{repeats: len(sources) - loops - len(edges)})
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
        edges, weights = distinct_edges(ends[kept, 0], ends[kept, 1], len(positions), self.directed, weights)
        nodes = tuple(self.nodes[index] for index in positions)
        sides = None if self.sides is None else self.sides[positions]
        return replace(self, nodes=nodes, edges=edges, weights=weights, sides=sides)

    def __repr__(self) -> str:
        kinds = {
            "two-sided": self.sides is not None,
            "directed": self.directed and self.sides is None,
            "weighted": self.weights is not None,
        }
        described = "".join(f", {kind}" for kind, holds in kinds.items() if holds)
        return f"<Network {self.name!r}: {self.n_nodes:,} nodes, {self.n_edges:,} edges{described}>"


def _listed_weights(listed: Pairs, asked: Any, name: str) -> tuple[Floats | None, bool, str | None]:
    """The weights that `from_edges` was asked for, whether they are counts of rows, and the reason for them."""
    n_pairs = len(listed.sources)
    if isinstance(asked, str):
        if asked != "count":
            raise InputError(f'weights must be a number for each pair, "count", True or False; got {asked!r}.')
        return None, True, "the number of rows of each pair"
    if asked is None and any(isinstance(value, Mapping) and "weight" in value for value in listed.values):
        return as_weights(listed.weights(), n_pairs, name), False, "the edges have a weight"
    if asked is None or asked is False:
        return None, False, None
    return as_weights(listed.weights() if asked is True else asked, n_pairs, name), False, AS_ASKED
