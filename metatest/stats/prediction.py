"""How well an annotation says where each node's links go, beside how well the node's fitted block does."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints, Mask, Sparse, indicator
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel

_DRAWS = 1000  # puts the ends of a 95% interval within about 4% of its width
_NO_STRUCTURE = 1e-9


class Prediction(NamedTuple):
    """Each node's log-likelihood for the blocks of its partners, in nats above knowing nothing.

    `predicted` uses the annotation alone, and `structure` the node's own block.
    """

    predicted: Floats
    structure: Floats

    @property
    def share(self) -> float:
        """`explained`, before it is kept within 0 and 1."""
        total = self.structure.sum()
        return float(self.predicted.sum() / total) if total > _NO_STRUCTURE else 0.0

    def less(self, other: Prediction) -> Prediction:
        return Prediction(self.predicted - other.predicted, self.structure)


def predict(graph: Graph, blocks: Ints, bonus: Sparse, counted: Mask) -> Prediction:
    """A node's block r has a probability proportional to its other nodes, plus a half, times exp(bonus[node, r])."""
    in_block = indicator(np.arange(len(blocks)), blocks, (len(blocks), bonus.shape[1]))
    sizes = np.bincount(blocks).astype(float)
    predicted, structure = np.zeros((2, len(blocks)))
    for arcs in (graph.arcs, graph.arcs.T.tocsr()) if graph.directed else (graph.arcs,):
        links = (arcs @ in_block).tocsr()
        between = (links.T @ in_block).tocsr()  # row s has what each block sends to s
        sent, received = between.sum(axis=0), between.sum(axis=1)
        arrays = [*_csr_arrays(links), *_csr_arrays(between), *_csr_arrays(bonus)]
        _add_nats(*arrays, blocks.astype(np.int64), sizes, sent, received / received.sum(), predicted, structure)
    return Prediction(predicted * counted, structure * counted)


def _csr_arrays(matrix: Sparse) -> tuple[Ints, Ints, Floats]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(float)


@kernel
def _add_nats(
    link_rows: Ints,
    link_blocks: Ints,
    link_weights: Floats,
    between_rows: Ints,
    senders: Ints,
    amounts: Floats,
    bonus_rows: Ints,
    bonus_blocks: Ints,
    bonuses: Floats,
    blocks: Ints,
    sizes: Floats,
    sent: Floats,
    shares: Floats,
    predicted: Floats,
    structure: Floats,
) -> None:
    odds = np.zeros(len(sizes))  # the probability of each block, over its size
    for node, own in enumerate(blocks):
        top = 0.0
        for entry in range(bonus_rows[node], bonus_rows[node + 1]):
            top = max(top, bonuses[entry])
        floor = math.exp(-top)
        for block in range(len(sizes)):
            odds[block] = floor
        for entry in range(bonus_rows[node], bonus_rows[node + 1]):
            odds[bonus_blocks[entry]] = math.exp(bonuses[entry] - top)
        total = 0.0
        for block in range(len(sizes)):
            odds[block] *= (sizes[block] + 0.5 - (block == own)) / sizes[block]
            total += odds[block] * sent[block]
        for link in range(link_rows[node], link_rows[node + 1]):
            target, expected, from_own = link_blocks[link], 0.0, 0.0
            for entry in range(between_rows[target], between_rows[target + 1]):
                expected += odds[senders[entry]] * amounts[entry]
                from_own += amounts[entry] * (senders[entry] == own)
            predicted[node] += link_weights[link] * math.log(expected / total / shares[target])
            structure[node] += link_weights[link] * math.log(from_own / sent[own] / shares[target])


def resampled_shares(restarts: Sequence[Prediction], seed: int) -> Floats:
    """`share` for nodes drawn with replacement, on each restart in turn. One seed pairs two annotations' draws."""
    generator, n_nodes = np.random.default_rng(seed), len(restarts[0].structure)
    shares = np.empty(_DRAWS)
    for draw in range(_DRAWS):
        restart, nodes = restarts[draw % len(restarts)], generator.integers(n_nodes, size=n_nodes)
        shares[draw] = Prediction(restart.predicted[nodes], restart.structure[nodes]).share
    return shares


def interval(draws: Floats, estimate: float) -> tuple[float, float]:
    """The middle 95% of the draws, widened if need be to hold the estimate."""
    low, high = np.quantile(draws, [0.025, 0.975])
    return min(float(low), estimate), max(float(high), estimate)
