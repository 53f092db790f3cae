"""A cheap first partition, with too many blocks, for the search to merge and refine."""

from __future__ import annotations

import warnings

import numpy as np

from metatest.model.arrays import Ints, renumber
from metatest.model.graph import Graph

_POWER_STEPS = 6


def spectral_blocks(graph: Graph, n_blocks: int, seed: int) -> Ints:
    """About `n_blocks` blocks, numbered without gaps, from the edges alone."""
    return spectral_groups(graph.edges, graph.n_nodes, n_blocks, seed)


def spectral_groups(
    edges: Ints, n_nodes: int, n_blocks: int, seed: int, dimensions: int = 40, degree_weight: float = 0.0
) -> Ints:
    """k-means on the leading eigenspace of the regularised adjacency matrix, and on log degree if it has weight.

    An edge may be listed many times, as in a graph of blocks.
    """
    from scipy import sparse
    from scipy.cluster.vq import kmeans2

    rng = np.random.default_rng(seed)
    matrix = sparse.csr_array((np.ones(len(edges)), edges.T), shape=(n_nodes, n_nodes))
    matrix = matrix + matrix.T
    degree = matrix.sum(axis=1)
    scale = 1 / np.sqrt(degree + degree.mean())
    matrix = (matrix * scale[:, None] * scale).tocsr()
    # Subspace iteration: rough, but unlike Lanczos it has no way to fail on repeated eigenvalues.
    points = rng.standard_normal((n_nodes, min(dimensions, n_nodes)))
    for _ in range(_POWER_STEPS):
        for _ in range(4):
            points = matrix @ points
        variances, axes = np.linalg.eigh(points.T @ points)
        points = points @ (axes / np.sqrt(np.maximum(variances, variances[-1] * 1e-12)))
    points = matrix @ points
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
    points = np.column_stack([points, degree_weight * np.log1p(degree)]).astype(np.float32)
    centres = points[rng.choice(n_nodes, n_blocks, replace=False)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a cluster may end up empty, which is harmless here
        return renumber(kmeans2(points, centres, iter=5, minit="matrix", check_finite=False)[1])
