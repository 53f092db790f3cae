"""Counting the edges between groups, for several labellings in one pass."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.runtime.kernels import kernel


class Rows(NamedTuple):
    """Edges in rows, each under one node, its owner. Weights are floats, or integer ones for a graph without.

    Positions are unsigned, which spares the kernels a check for negative ones.
    """

    owners: Ints
    indptr: Ints
    neighbours: Ints
    weights: Floats

    @classmethod
    def by_source(cls, edges: Ints, weights: Floats, n_nodes: int, directed: bool) -> Rows:
        """Row i holds the arcs from node i."""
        if not directed:
            edges, weights = np.concatenate([edges, edges[:, ::-1]]), np.tile(weights, 2)
        return cls._of(np.arange(n_nodes), edges, weights, n_nodes)

    @classmethod
    def once_each(cls, edges: Ints, weights: Floats, n_nodes: int, directed: bool) -> Rows:
        """An undirected edge goes under its end of higher degree, as a few long rows are quicker than many short."""
        if not directed:
            degrees = np.bincount(edges.ravel(), minlength=n_nodes)
            edges = np.where((degrees[edges[:, 0]] < degrees[edges[:, 1]])[:, None], edges[:, ::-1], edges)
        lengths = np.bincount(edges[:, 0], minlength=n_nodes)
        # In order of length, the rows end where the processor expects them to.
        owners = np.argsort(lengths, kind="stable")
        return cls._of(owners[lengths[owners] > 0], edges, weights, n_nodes)

    @classmethod
    def _of(cls, owners: Ints, edges: Ints, weights: Floats, n_nodes: int) -> Rows:
        from scipy import sparse

        matrix = sparse.csr_array((weights, (edges[:, 0], edges[:, 1])), shape=(n_nodes, n_nodes))[owners]
        indptr, neighbours = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
        return cls(owners.astype(np.uint32), indptr, neighbours, matrix.data)


@kernel
def count_arcs(rows: Rows, labellings: Ints, lanes: tuple[int, ...], tables: Floats) -> None:
    """Fill a table for each labelling. The length of `lanes` is known when compiling, so loops over it unroll."""
    n_lanes, n_groups = np.uint64(len(lanes)), np.uint64(tables.shape[1])
    owners, indptr, neighbours, weights = rows
    labels = np.zeros((labellings.shape[1], len(lanes)), dtype=np.uint16)
    for lane in range(len(labellings)):
        for node in range(len(labels)):
            labels[node, lane] = labellings[lane, node]
    flat_labels, cells, starts = labels.ravel(), tables.ravel(), np.empty(len(lanes), dtype=np.uint64)
    cells[:] = 0
    for row in range(len(owners)):
        for lane in range(n_lanes):
            starts[lane] = (
                np.uint64(lane) * n_groups + flat_labels[owners[row] * n_lanes + np.uint64(lane)]
            ) * n_groups
        for link in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            neighbour, weight = neighbours[link] * n_lanes, weights[link]
            for lane in range(n_lanes):
                cells[starts[lane] + flat_labels[neighbour + np.uint64(lane)]] += weight
