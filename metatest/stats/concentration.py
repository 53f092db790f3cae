"""The second statistic, which sees every term: how much the terms' members gather in the network's own blocks.

    C = sum over terms t and blocks r of  c_tr (c_tr - 1) / (n_t n_r)

c_tr counts the members of term t in block r, and n_t and n_r are their sizes. The blocks come from the edges alone.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from metatest.model.arrays import Floats, Ints, Sparse, renumber
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel
from metatest.stats.spectral import spectral_blocks

# A term is common if one row in this many has it. Adding its zeros too, in vectors, is then quicker than skipping them.
_COMMON_RARITY = 32
# The blocks ignore the caller's seed, so that C is a property of the data, and only the shuffles are random.
_BLOCKS_SEED = 1
_blocks_by_graph: WeakKeyDictionary[Graph, Ints] = WeakKeyDictionary()


def edge_blocks(graph: Graph) -> Ints:
    """About sqrt(E) / 2 blocks from the edges alone. They are found once for each graph."""
    if graph not in _blocks_by_graph:
        n_blocks = min(max(round(math.sqrt(graph.n_edges) / 2), 2), graph.n_nodes)
        _blocks_by_graph[graph] = _twins_together(graph, spectral_blocks(graph, n_blocks, _BLOCKS_SEED))
    return _blocks_by_graph[graph]


def _twins_together(graph: Graph, blocks: Ints) -> Ints:
    """Give one block to nodes with the same neighbours, or C would see structure even in a complete graph."""
    from scipy import sparse

    if graph.weights is not None and np.ptp(graph.weights) > 0:
        return blocks
    arcs = graph.arcs.astype(bool)
    # Twins that are joined to each other have the same neighbours once each counts as its own.
    for matrix in (arcs, arcs + sparse.eye_array(graph.n_nodes, dtype=bool)):
        neighbours = sparse.hstack([matrix, matrix.T], format="csr") if graph.directed else matrix
        blocks = blocks[first_copies(neighbours)]
    return renumber(blocks)


def row_kinds(matrix: Sparse) -> Ints:
    """Number the rows of a matrix of ones, so that equal rows get equal numbers."""
    # Two different rows get the same sum of random 64-bit numbers once in 2**64 times.
    marks = np.random.default_rng(0).integers(2**64, size=matrix.shape[1], dtype=np.uint64)
    return renumber(matrix.astype(np.uint64) @ marks)


def first_copies(matrix: Sparse) -> Ints:
    """For each row of a matrix of ones, the first row that equals it."""
    kinds = row_kinds(matrix)
    return np.unique(kinds, return_index=True)[1][kinds]


def shared_terms(members: Sparse) -> Sparse:
    """The columns of a node-by-term matrix that have two members or more, each distinct one once."""
    members = members.astype(bool)
    distinct = np.unique(first_copies(members.T.tocsr()))
    return members[:, distinct[members.sum(axis=0)[distinct] >= 2]].tocsr()


def new_terms(members: Sparse, known: Sparse) -> Sparse:
    """The columns of one node-by-term matrix that another lacks."""
    from scipy import sparse

    kinds = row_kinds(sparse.vstack([members.T, known.astype(bool).T], format="csr"))
    return members[:, np.flatnonzero(~np.isin(kinds[: members.shape[1]], kinds[members.shape[1] :]))].tocsr()


@dataclass(frozen=True)
class Concentration:
    """Terms laid out for shuffles. Each of the nodes holds one of the distinct rows of the membership.

    `places` lists the nodes by block, and `bounds` where each block starts in it. The few `common` terms are kept
    as dense rows, and the others as sparse ones. A term's or a block's weight is one over its size.
    """

    places: Ints
    bounds: Ints
    block_weights: Floats
    common: Ints
    common_weights: Floats
    indptr: Ints
    rare_terms: Ints
    rare_weights: Floats

    @classmethod
    def build(cls, blocks: Ints, nodes: Ints, rows: Sparse, term_sizes: Ints) -> Concentration:
        """`nodes` must include all that have a term."""
        places = np.argsort(blocks[nodes], kind="stable")
        block_sizes = np.bincount(blocks)
        bounds = np.searchsorted(blocks[nodes][places], np.arange(len(block_sizes) + 1))
        is_common = rows.sum(axis=0) * _COMMON_RARITY >= rows.shape[0]
        rare = rows[:, np.flatnonzero(~is_common)].tocsr()
        return cls(
            places.astype(np.uint32),
            bounds,
            1 / block_sizes,
            rows[:, np.flatnonzero(is_common)].astype(np.uint8).toarray(order="C"),
            1 / term_sizes[is_common],
            rare.indptr.astype(np.uint64),
            rare.indices.astype(np.uint32),
            1 / term_sizes[~is_common],
        )

    def of(self, arrangements: Ints) -> Floats:
        """C for each arrangement, which gives every node a row."""
        held = np.take(arrangements, self.places, axis=1)
        blocks = (self.bounds, self.block_weights)
        common = _common_pairs(held, *blocks, self.common, self.common_weights)
        return np.asarray(common + _rare_pairs(held, *blocks, self.indptr, self.rare_terms, self.rare_weights))


@kernel
def _common_pairs(held: Ints, bounds: Ints, block_weights: Floats, rows: Ints, weights: Floats) -> Floats:
    values, counts = np.zeros(len(held)), np.zeros(len(weights), dtype=np.int32)
    for shuffle in range(len(held)):
        for block in range(len(block_weights)):
            for row in held[shuffle, bounds[block] : bounds[block + 1]]:
                for term in range(len(weights)):
                    counts[term] += rows[row, term]
            pairs = 0.0
            for term in range(len(weights)):
                pairs += weights[term] * counts[term] * (counts[term] - 1.0)
                counts[term] = 0
            values[shuffle] += pairs * block_weights[block]
    return values


@kernel
def _rare_pairs(held: Ints, bounds: Ints, block_weights: Floats, indptr: Ints, terms: Ints, weights: Floats) -> Floats:
    """A term's count in a block is how far its tally stands above where the block starts, so nothing needs clearing."""
    values, tallies = np.zeros(len(held)), np.zeros(len(weights), dtype=np.int32)
    for shuffle in range(len(held)):
        tallies[:] = 0
        for block in range(len(block_weights)):
            start, pairs = bounds[block], 0.0
            for row in held[shuffle, start : bounds[block + 1]]:
                for entry in range(indptr[row], indptr[row + 1]):
                    term = terms[entry]
                    earlier = max(tallies[term] - start, 0)
                    pairs += weights[term] * earlier
                    tallies[term] = start + earlier + 1
            values[shuffle] += 2 * pairs * block_weights[block]
    return values
