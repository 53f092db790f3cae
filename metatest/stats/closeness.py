"""How close each node is to a few others, from the edges alone. Each measure is a sparse node-by-node matrix."""

from __future__ import annotations

import numpy as np

from metatest.model.arrays import Floats, Ints, Sparse, indicator
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel
from metatest.stats.terms import entry_rows

# The caps keep work and memory linear in the number of nodes. What they cut off weighs little.
_WIDEST_ROW = 200
_LEAST_FLOW = 2e-4  # an edge: so one step of a walk crosses at most 5,000 edges
_BUSIEST_PARTNER = 1000  # edges; to share such a hub says almost nothing
_CLOSEST = 20  # about the degree of a well-studied protein: enough links to judge by
_STEPS = 4
_DECAY = 0.7  # of a walk's weight at each step


def strongest(matrix: Sparse, count: int) -> Sparse:
    """The `count` largest entries of each row, and any that tie with the last of them."""
    kept = matrix.astype(float)
    for row in np.flatnonzero(np.diff(kept.indptr) > count):
        values = kept.data[kept.indptr[row] : kept.indptr[row + 1]]
        values[values < np.partition(values, -count)[-count]] = 0
    kept.eliminate_zeros()
    return kept


def diffusion(graph: Graph) -> Sparse:
    """Where short random walks from each node arrive: the summed powers of the normalised adjacency matrix."""
    links = strongest(graph.links, _WIDEST_ROW)
    strength = np.maximum(links.sum(axis=1), np.finfo(float).tiny)
    steps = _scaled_rows(links, 1 / strength)
    return _scaled_rows(_matrix(*_walk(*_arrays(steps), 1 / np.sqrt(strength))), np.sqrt(strength))


def peers(graph: Graph) -> Sparse:
    """The cosine between nodes' lists of partners, sources apart from targets. A rare partner counts for more.

    Peers need not be linked: they are the nodes of one side, or of one level of a food web.
    """
    from scipy import sparse

    partners = sparse.hstack([graph.arcs, graph.arcs.T], format="csr") if graph.directed else graph.arcs
    partners = strongest(sparse.csr_array(partners), _WIDEST_ROW)
    shared_by = np.bincount(partners.indices, minlength=partners.shape[1])
    partners.data = np.sqrt(partners.data / np.log(2 + shared_by[partners.indices]))
    partners.data[shared_by[partners.indices] > _BUSIEST_PARTNER] = 0
    partners.eliminate_zeros()
    norms = np.sqrt((partners * partners).sum(axis=1))
    partners = _scaled_rows(partners, 1 / np.where(norms > 0, norms, 1))
    return _matrix(*_cosines(*_arrays(partners), *_arrays(partners.T.tocsr())))


def contacts(graph: Graph) -> Sparse:
    """Ones at the nodes that a node would share its terms with: its neighbours, or with two sides its peers.

    Where closeness has degrees, only the closest count: in a complete network every node is a neighbour.
    """
    if graph.sides is not None:
        close = _closest_peers(graph)
    elif graph.weights is not None:
        close = strongest(graph.links, _CLOSEST)
    else:
        close = graph.links
    return close.astype(bool).astype(np.int32)


def _closest_peers(graph: Graph) -> Sparse:
    """No more peers than the node has partners: one partner can bring many peers, but it is one piece of evidence."""
    close = peers(graph)
    rows = entry_rows(close)
    scrambled = np.random.default_rng(0).random(close.nnz)  # ties must not follow the order of the ids
    order = np.lexsort((scrambled, -close.data, rows))
    kept = order[np.arange(close.nnz) - close.indptr[rows] < np.minimum(graph.degrees, _CLOSEST)[rows]]
    return indicator(rows[kept], close.indices[kept], close.shape)


def _scaled_rows(matrix: Sparse, factors: Floats) -> Sparse:
    scaled = matrix.copy()
    scaled.data *= np.repeat(factors, np.diff(matrix.indptr))
    return scaled


def _arrays(matrix: Sparse) -> tuple[Ints, Ints, Floats]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(float)


def _matrix(values: Floats, columns: Ints, indptr: Ints) -> Sparse:
    from scipy import sparse

    return sparse.csr_array((values, columns, indptr), shape=(len(indptr) - 1,) * 2)


@kernel
def _empty_rows(n_nodes: int) -> tuple[Floats, Ints, Ints]:
    room = n_nodes * min(_WIDEST_ROW, n_nodes)
    return np.empty(room, dtype=np.float32), np.empty(room, dtype=np.int32), np.zeros(n_nodes + 1, dtype=np.int64)


@kernel
def _store_row(node: int, reached: Ints, total: Floats, values: Floats, columns: Ints, indptr: Ints) -> None:
    """Keep the largest totals of other nodes, and clear them all."""
    total[node] = 0
    least = 0.0
    if len(reached) > _WIDEST_ROW:
        least = _cut_off(total[reached], _WIDEST_ROW)
    end = indptr[node]
    for other in reached:
        if total[other] > least:
            values[end], columns[end] = total[other], other
            end += 1
        total[other] = 0
    indptr[node + 1] = end


@kernel
def _cut_off(values: Floats, count: int) -> float:
    """The value that at most `count` others exceed."""
    return np.partition(values, len(values) - count - 1)[len(values) - count - 1]  # type: ignore[no-any-return]


@kernel
def _walk(indptr: Ints, neighbours: Ints, chances: Floats, discount: Floats) -> tuple[Floats, Ints, Ints]:
    n_nodes = len(indptr) - 1
    values, columns, starts = _empty_rows(n_nodes)
    total, arriving, mass = np.zeros(n_nodes), np.zeros(n_nodes), np.zeros(n_nodes)
    reached, front, following = np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32)
    for node in range(n_nodes):
        n_reached, n_front, front[0], mass[0] = 0, 1, node, 1.0
        for step in range(_STEPS):
            n_following = 0
            for index in range(n_front):
                here = front[index]
                if step and mass[index] < _LEAST_FLOW * (indptr[here + 1] - indptr[here]):
                    continue
                for link in range(indptr[here], indptr[here + 1]):
                    other, flow = neighbours[link], mass[index] * chances[link]
                    if arriving[other] == 0 and flow > 0:
                        following[n_following] = other
                        n_following += 1
                    arriving[other] += flow
            front, following, n_front = following, front, n_following
            for index in range(n_front):
                other = front[index]
                mass[index], arriving[other] = arriving[other], 0
                arrived = mass[index] * _DECAY**step * discount[other]
                if total[other] == 0 and arrived > 0:
                    reached[n_reached] = other
                    n_reached += 1
                total[other] += arrived
        _store_row(node, reached[:n_reached], total, values, columns, starts)
    return values[: starts[-1]], columns[: starts[-1]], starts


@kernel
def _cosines(
    indptr: Ints, partners: Ints, weights: Floats, back_indptr: Ints, sharers: Ints, back_weights: Floats
) -> tuple[Floats, Ints, Ints]:
    n_nodes = len(indptr) - 1
    values, columns, starts = _empty_rows(n_nodes)
    total, reached = np.zeros(n_nodes), np.empty(n_nodes, np.int32)
    for node in range(n_nodes):
        n_reached = 0
        for link in range(indptr[node], indptr[node + 1]):
            for back in range(back_indptr[partners[link]], back_indptr[partners[link] + 1]):
                other, product = sharers[back], weights[link] * back_weights[back]
                if total[other] == 0 and product > 0:
                    reached[n_reached] = other
                    n_reached += 1
                total[other] += product
        _store_row(node, reached[:n_reached], total, values, columns, starts)
    return values[: starts[-1]], columns[: starts[-1]], starts
