"""How well an annotation says where each node's links go, beside how well the node's fitted block does."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints, Mask, Sparse, indicator
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel
from metatest.stats.aware import Opinion

_DRAWS = 1000  # puts the ends of a 95% interval within about 4% of its width
_NO_STRUCTURE = 1e-9


class Prediction(NamedTuple):
    """Log-likelihoods for the blocks of each node's partners, in nats above knowing nothing.

    `predicted` uses the annotation alone, and `structure` the node's own block. `sway` is what a node's votes add to
    the others' `predicted`. The last two hold each edge's part at its two ends, less the mean part at that node.
    """

    predicted: Floats
    structure: Floats
    sway: Floats
    predicted_by_edge: Floats
    structure_by_edge: Floats

    @property
    def share(self) -> float:
        """`explained`, before it is kept within 0 and 1."""
        return share_of(self.predicted, self.structure)

    def less(self, other: Prediction) -> Prediction:
        return self._replace(
            predicted=self.predicted - other.predicted,
            sway=self.sway - other.sway,
            predicted_by_edge=self.predicted_by_edge - other.predicted_by_edge,
        )


def share_of(predicted: Floats, structure: Floats) -> float:
    total = structure.sum()
    return float(predicted.sum() / total) if total > _NO_STRUCTURE else 0.0


def predict(graph: Graph, blocks: Ints, opinions: Sequence[Opinion], counted: Mask) -> Prediction:
    """A node's block r has a probability proportional to its other nodes, plus a half, times exp(bonus[node, r])."""
    bonus = sum((opinion.bonus() for opinion in opinions[1:]), opinions[0].bonus())
    slopes = bonus.astype(float) * 0
    outward = _ends(graph.arcs, blocks, bonus, counted, slopes)
    inward = _ends(graph.arcs.T.tocsr(), blocks, bonus, counted, slopes) if graph.directed else outward
    by_node = outward.totals + inward.totals if graph.directed else outward.totals
    sources, targets = graph.edges.T
    by_edge = np.stack([outward.excess(sources, blocks[targets]), inward.excess(targets, blocks[sources])], axis=1)
    if graph.weights is not None:
        by_edge *= graph.weights
    sway = np.sum([opinion.sway(slopes) for opinion in opinions], axis=0)
    return Prediction(by_node[0], by_node[1], sway, by_edge[0], by_edge[1])


@dataclass(frozen=True, eq=False)
class _Ends:
    """In one direction: each node's `links` to each block, and two rows of the nats for a unit of each link."""

    links: Sparse
    nats: Floats

    @cached_property
    def _nodes(self) -> Ints:
        return np.repeat(np.arange(self.links.shape[0]), np.diff(self.links.indptr))

    @cached_property
    def totals(self) -> Floats:
        return np.array([np.bincount(self._nodes, row * self.links.data, self.links.shape[0]) for row in self.nats])

    def excess(self, nodes: Ints, blocks: Ints) -> Floats:
        """The nats for a link from each of the nodes to its block in `blocks`, less the mean for that node's links."""
        n_blocks = self.links.shape[1]
        link = np.searchsorted(self._nodes * n_blocks + self.links.indices, nodes.astype(np.int64) * n_blocks + blocks)
        return np.asarray(self.nats[:, link] - self.totals[:, nodes] / self.links.sum(axis=1)[nodes])


def _ends(arcs: Sparse, blocks: Ints, bonus: Sparse, counted: Mask, slopes: Sparse) -> _Ends:
    """Also adds the slope of `predicted` in each bonus to `slopes`."""
    in_block = indicator(np.arange(len(blocks)), blocks, bonus.shape)
    links = (arcs @ in_block).tocsr().sorted_indices()
    between = (links.T @ in_block).tocsr()  # row s has what each block sends to s
    sent, received = between.sum(axis=0), between.sum(axis=1)
    arrays = [*_csr_arrays(links), *_csr_arrays(between), *_csr_arrays(bonus)]
    totals = np.bincount(blocks).astype(float), sent, received / received.sum()
    return _Ends(links, _link_nats(*arrays, blocks.astype(np.int64), counted, *totals, slopes.data))


def _csr_arrays(matrix: Sparse) -> tuple[Ints, Ints, Floats]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(float)


@kernel
def _link_nats(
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
    counted: Mask,
    sizes: Floats,
    sent: Floats,
    shares: Floats,
    slopes: Floats,
) -> Floats:
    nats, pull = np.zeros((2, len(link_blocks))), np.zeros(len(sizes))
    odds = np.zeros(len(sizes))  # the probability of each block, over its size
    for node, own in enumerate(blocks):
        if not counted[node]:
            continue
        top = 0.0
        for entry in range(bonus_rows[node], bonus_rows[node + 1]):
            top = max(top, bonuses[entry])
        floor = math.exp(-top)
        for block in range(len(sizes)):
            odds[block] = floor
        for entry in range(bonus_rows[node], bonus_rows[node + 1]):
            odds[bonus_blocks[entry]] = math.exp(bonuses[entry] - top)
        total, strength = 0.0, 0.0
        for block in range(len(sizes)):
            pull[block] = 0
            odds[block] *= (sizes[block] + 0.5 - (block == own)) / sizes[block]
            total += odds[block] * sent[block]
        for link in range(link_rows[node], link_rows[node + 1]):
            target, expected, from_own = link_blocks[link], 0.0, 0.0
            for entry in range(between_rows[target], between_rows[target + 1]):
                expected += odds[senders[entry]] * amounts[entry]
                from_own += amounts[entry] * (senders[entry] == own)
            nats[0, link] = math.log(expected / total / shares[target])
            nats[1, link] = math.log(from_own / sent[own] / shares[target])
            strength += link_weights[link]
            for entry in range(between_rows[target], between_rows[target + 1]):
                pull[senders[entry]] += amounts[entry] * (link_weights[link] / expected)
        if strength:
            for entry in range(bonus_rows[node], bonus_rows[node + 1]):
                block = bonus_blocks[entry]
                slopes[entry] += odds[block] * (pull[block] - strength * sent[block] / total)
    return nats


def resampled_shares(restarts: Sequence[Prediction], seed: int) -> Floats:
    """`share` for nodes drawn with replacement, on each restart in turn. One seed pairs two annotations' draws.

    Nodes are not independent, in two ways that would leave the draws too close together. A node votes on others, so
    it brings its sway along. And an edge counts at both of its ends, so their covariance is added as normal noise.
    """
    generator, n_nodes = np.random.default_rng(seed), len(restarts[0].structure)
    effects = [restart.predicted + restart.sway - restart.sway.mean() for restart in restarts]
    noises = [_shared_edge_spread(restart) for restart in restarts]
    shares = np.empty(_DRAWS)
    for draw in range(_DRAWS):
        turn, nodes = draw % len(restarts), generator.integers(n_nodes, size=n_nodes)
        shares[draw] = (
            share_of(effects[turn][nodes], restarts[turn].structure[nodes]) + noises[turn] * generator.normal()
        )
    return shares


def _shared_edge_spread(prediction: Prediction) -> float:
    at_source, at_target = prediction.predicted_by_edge - prediction.share * prediction.structure_by_edge
    covariance = 2 * float(np.sum(at_source * at_target))
    return math.sqrt(max(covariance, 0)) / max(float(prediction.structure.sum()), _NO_STRUCTURE)


def interval(draws: Floats, estimate: float) -> tuple[float, float]:
    """The middle 95% of the draws, widened if need be to hold the estimate."""
    low, high = np.quantile(draws, [0.025, 0.975])
    return min(float(low), estimate), max(float(high), estimate)
