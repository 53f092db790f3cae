"""A cheap partition from the edges alone: k-means on the leading eigenspace of the regularised adjacency matrix.

It uses no BLAS, whose rounding differs between processors and would grow here into different blocks.
"""

from __future__ import annotations

import math

import numpy as np

from metatest.model.arrays import Floats, Ints, renumber
from metatest.model.graph import Graph
from metatest.runtime.kernels import lean_kernel

_MOST_DIMENSIONS = 32
_ROUNDS = 8  # of two products and an orthogonalisation: rough, but it cannot fail on repeated eigenvalues
_KMEANS_STEPS = 4
_MOST_CENTRES = 2**12  # a centre's number and its rounded cosine share a 32-bit key, whose maximum vectorises


def spectral_blocks(graph: Graph, n_blocks: int, seed: int) -> Ints:
    """About `n_blocks` blocks, numbered without gaps. They follow direction and weights, and never mix the sides."""
    rng = np.random.default_rng(seed)
    points = _embedding(graph, min(max(n_blocks, 2), _MOST_DIMENSIONS), rng)
    sides = np.zeros(graph.n_nodes, dtype=np.int64) if graph.sides is None else graph.sides
    blocks = np.zeros(graph.n_nodes, dtype=np.int64)
    for side in np.unique(sides).tolist():
        nodes = np.flatnonzero(sides == side)
        n_centres = min(max(round(n_blocks * len(nodes) / graph.n_nodes), 1), len(nodes), _MOST_CENTRES)
        centres = np.ascontiguousarray(points[rng.choice(nodes, n_centres, replace=False)].T)
        nearest = np.empty(len(nodes), dtype=np.int64)
        work = np.empty(n_centres, dtype=np.float32), np.empty(n_centres, dtype=np.int32)
        _kmeans(points[nodes], centres, nearest, *work)
        blocks[nodes] = side * _MOST_CENTRES + nearest
    return renumber(blocks)


def _embedding(graph: Graph, n_axes: int, rng: np.random.Generator) -> Floats:
    """A point for each node. With direction, it joins one for the node as a source and one for it as a target."""
    n_rows = 2 * graph.n_nodes if graph.directed else graph.n_nodes
    ends = graph.edges.astype(np.int64)
    ends[:, 1] += n_rows - graph.n_nodes
    rows, columns = ends.T.ravel(), ends[:, ::-1].T.ravel()
    values = np.ones(len(rows))
    if graph.weights is not None:  # by rank, so that a few heavy edges do not take every dimension
        values = np.tile(mid_ranks(graph.weights), 2)
    strengths = np.bincount(rows, values, minlength=n_rows)
    scale = 1 / np.sqrt(strengths + max(values.sum(), 1) / n_rows)
    order = np.argsort(rows, kind="stable")
    starts = np.searchsorted(rows[order], np.arange(n_rows + 1))
    matrix = starts, columns[order], (values * scale[rows] * scale[columns])[order].astype(np.float32)

    points = rng.random((n_rows, n_axes), dtype=np.float32) - np.float32(0.5)
    product = np.empty_like(points)
    for _ in range(_ROUNDS):
        _multiply(*matrix, points, product)
        _multiply(*matrix, product, points)
        _orthogonalise(points, np.zeros((n_axes, n_axes)), np.empty(n_axes))
    _multiply(*matrix, points, product)
    points = np.hstack(np.split(product, n_rows // graph.n_nodes))
    _normalise(points)
    return points


def mid_ranks(values: Floats) -> Floats:
    """Each value's place among them, from 0 to 1 exclusive. Ties share the middle of their places."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes] / len(values))


@lean_kernel
def _multiply(starts: Ints, columns: Ints, values: Floats, points: Floats, product: Floats) -> None:
    for row in range(len(points)):
        for axis in range(points.shape[1]):
            product[row, axis] = 0
        for index in range(starts[row], starts[row + 1]):
            column, value = np.uint64(columns[index]), values[index]
            for axis in range(points.shape[1]):
                product[row, axis] += value * points[column, axis]


@lean_kernel
def _orthogonalise(points: Floats, gram: Floats, point: Floats) -> None:
    """Make the columns orthonormal, through the Cholesky factor of their Gram matrix."""
    n_axes = len(gram)
    for row in range(len(points)):
        for axis in range(n_axes):
            for other in range(n_axes):
                gram[axis, other] += np.float64(points[row, axis]) * np.float64(points[row, other])
    ridge = 1e-10 * gram[0, 0] + 1e-30  # a small graph has fewer dimensions than there are columns
    for axis in range(n_axes):
        pivot = math.sqrt(max(gram[axis, axis], 0) + ridge)
        for other in range(n_axes):
            gram[axis, other] = gram[axis, other] / pivot if other > axis else 0
        for later in range(axis + 1, n_axes):
            for other in range(n_axes):
                gram[later, other] -= gram[axis, later] * gram[axis, other]
        gram[axis, axis] = pivot
    for row in range(len(points)):
        for axis in range(n_axes):
            point[axis] = points[row, axis]
        for axis in range(n_axes):
            value = point[axis] / gram[axis, axis]
            points[row, axis] = value
            for other in range(n_axes):
                point[other] -= value * gram[axis, other]


@lean_kernel
def _normalise(points: Floats) -> None:
    for point in points:
        squares = 1e-60
        for value in point:
            squares += np.float64(value) ** 2
        for axis in range(len(point)):
            point[axis] /= math.sqrt(squares)


@lean_kernel
def _kmeans(points: Floats, centres: Floats, nearest: Ints, cosines: Floats, keys: Ints) -> None:
    """k-means on the sphere. Each centre is a column."""
    for _ in range(_KMEANS_STEPS):
        for row in range(len(points)):
            for centre in range(len(cosines)):
                cosines[centre] = 0
            for axis in range(len(centres)):
                value = points[row, axis]
                for centre in range(len(cosines)):
                    cosines[centre] += value * centres[axis, centre]
            for centre in range(len(cosines)):
                keys[centre] = np.int32(cosines[centre] * np.float32(2**18)) * _MOST_CENTRES + centre
            best = keys[0]
            for centre in range(len(keys)):
                best = max(best, keys[centre])
            nearest[row] = best % _MOST_CENTRES
        for axis in range(len(centres)):
            for centre in range(len(cosines)):
                centres[axis, centre] = 0
            for row in range(len(points)):
                centres[axis, nearest[row]] += points[row, axis]
        _normalise(centres.T)
