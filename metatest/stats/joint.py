"""Several annotations together: a node's block has a probability proportional to p0 times each (p_k / p0)^l_k."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints, Sparse
from metatest.runtime.kernels import kernel
from metatest.stats.aware import CHOICE_OF_CODE, AwareCode, Opinion, Side, partition_cost
from metatest.stats.votes import N_SETTINGS, Votes

STEP, N_EXPONENTS = 1 / 16, 32  # each l_k is one of 0, 1/16, ..., 31/16


class Mixture(NamedTuple):
    """The best exponents of some annotations on one side, and the nats for each node's block under them."""

    exponents: Floats
    node_costs: Floats


@dataclass(frozen=True, eq=False)
class SideVotes:
    """Every annotation's votes on one side's blocks."""

    sides: Sequence[Side]
    blocks: Ints
    _bonuses: dict[int, Sparse] = field(default_factory=dict)

    @cached_property
    def votes(self) -> list[Votes]:
        return [side.votes(self.blocks) for side in self.sides]

    def _bonus(self, index: int) -> Sparse:
        if index not in self._bonuses:
            self._bonuses[index] = self.votes[index].in_turn(self.sides[index].most_blocks())
        return self._bonuses[index]

    def mixture(self, chosen: Sequence[int]) -> Mixture:
        from scipy import sparse
        from scipy.optimize import minimize

        stacked = sparse.vstack([self._bonus(index) for index in chosen], format="csr")
        arrays = stacked.indptr.astype(np.int64), stacked.indices.astype(np.int32), stacked.data
        blocks = self.votes[0].blocks

        def mean_cost(exponents: Floats) -> tuple[float, Floats]:
            costs, slopes = _mixed(*arrays, blocks, self.votes[0].n_blocks, exponents)
            return costs.mean(), slopes / len(blocks)

        # The cost is convex in the exponents. The tolerance is far below what a step of 1/16 changes.
        start, bounds = np.full(len(chosen), 1 / len(chosen)), [(0, (N_EXPONENTS - 1) * STEP)] * len(chosen)
        best = minimize(mean_cost, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x
        exponents = np.round(best / STEP) * STEP
        return Mixture(exponents, _mixed(*arrays, blocks, self.votes[0].n_blocks, exponents)[0])

    def cost(self, chosen: Sequence[int]) -> float:
        plain = partition_cost(self.votes[0].blocks)
        chosen = [index for index in chosen if self.sides[index].annotated]
        if not chosen:
            return plain
        as_labelled = math.log(len(chosen)) + min(self.sides[index].cost_as_labelled(self.blocks) for index in chosen)
        settings = math.log(len(self.votes[0].blocks)) + len(chosen) * math.log(N_EXPONENTS * N_SETTINGS)
        return CHOICE_OF_CODE + min(plain, as_labelled, settings + float(self.mixture(chosen).node_costs.sum()))


@dataclass(frozen=True, eq=False)
class JointCode:
    """Annotations of one network, on one partition. Each method takes the positions of those to use."""

    codes: Sequence[AwareCode]
    blocks: Ints

    @cached_property
    def _sides(self) -> list[SideVotes]:
        return [SideVotes(sides, self.blocks) for sides in zip(*(code.sides for code in self.codes), strict=True)]

    def cost(self, chosen: Sequence[int]) -> float:
        return sum(side.cost(chosen) for side in self._sides)

    def node_costs(self, chosen: Sequence[int]) -> Floats:
        costs = np.zeros(len(self.blocks))
        for side in self._sides:
            costs[side.sides[0].nodes] = side.mixture(chosen).node_costs
        return costs

    def opinions(self, chosen: Sequence[int]) -> list[Opinion]:
        return [
            Opinion(together.sides[index], together.votes[index], self.blocks, exponent)
            for together in self._sides
            for index, exponent in zip(chosen, together.mixture(chosen).exponents.tolist(), strict=True)
        ]


@kernel
def _mixed(
    rows: Ints, columns: Ints, bonuses: Floats, blocks: Ints, n_blocks: int, exponents: Floats
) -> tuple[Floats, Floats]:
    """Each node's cost, and the slope of their sum in each exponent. Annotation k's rows start at k times the nodes."""
    n_nodes = len(blocks)
    costs, slopes = np.zeros(n_nodes), np.zeros(len(exponents))
    in_block, bonus, odds = np.zeros(n_blocks) + 0.5, np.zeros(n_blocks), np.zeros(n_blocks)
    for node in range(n_nodes):
        for index in range(len(exponents)):
            for entry in range(rows[index * n_nodes + node], rows[index * n_nodes + node + 1]):
                bonus[columns[entry]] += exponents[index] * bonuses[entry]
        top, total, own = 0.0, 0.0, blocks[node]
        for value in bonus:
            top = max(top, value)
        floor = math.exp(-top)
        for block in range(n_blocks):
            odds[block] = in_block[block] * (math.exp(bonus[block] - top) if bonus[block] else floor)
            total += odds[block]
        costs[node] = math.log(total / in_block[own]) + top - bonus[own]
        for index in range(len(exponents)):
            for entry in range(rows[index * n_nodes + node], rows[index * n_nodes + node + 1]):
                slopes[index] += bonuses[entry] * (odds[columns[entry]] / total - (columns[entry] == own))
                bonus[columns[entry]] = 0
        in_block[own] += 1
    return costs, slopes
