"""The graph that the engines work on: positions, without ids."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metatest.model.arrays import Floats, Ints, Sparse


@dataclass(frozen=True, eq=False)
class Graph:
    """Distinct edges without loops, as sorted rows of two positions.

    An undirected edge has its lower position first. `weights` are positive, one for each edge. `sides` gives each
    node 0 or 1; such a graph is directed, and every edge runs from side 0 to side 1.
    """

    n_nodes: int
    edges: Ints
    directed: bool = False
    weights: Floats | None = None
    sides: Ints | None = None

    @property
    def n_edges(self) -> int:
        return len(self.edges)

    @property
    def simple(self) -> bool:
        """Undirected and unweighted."""
        return not self.directed and self.weights is None

    @cached_property
    def degrees(self) -> Ints:
        """Each node's edges, in either direction."""
        return np.bincount(self.edges.ravel(), minlength=self.n_nodes)

    @cached_property
    def arcs(self) -> Sparse:
        """The CSR matrix of weights, or ones, from row to column. It is symmetric if the graph is undirected."""
        from scipy import sparse

        values = np.ones(self.n_edges) if self.weights is None else self.weights
        matrix = sparse.csr_array((values, (self.edges[:, 0], self.edges[:, 1])), shape=(self.n_nodes, self.n_nodes))
        return matrix if self.directed else (matrix + matrix.T).tocsr()

    @cached_property
    def links(self) -> Sparse:
        """`arcs` with direction ignored: a symmetric CSR matrix."""
        return (self.arcs + self.arcs.T).tocsr() if self.directed else self.arcs
