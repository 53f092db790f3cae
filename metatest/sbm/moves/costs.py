"""The terms of the description length (Peixoto 2017), in nats, less those that no partition changes."""

from __future__ import annotations

import math

from metatest.model.arrays import Floats
from metatest.runtime.kernels import inlined, lean_kernel
from metatest.sbm.moves.counting import Tables, log_factorial, log_multisets, log_partitions
from metatest.sbm.moves.state import CORRECTED, UNCORRECTED, UPPER, State

# Scores have mean 0 and variance 1. A pair of blocks starts from that, as if from so many edges. With graph-tool's
# default of 3 for the variance, the modules of a correlation matrix split over differences that are slight beside it.
MEAN_PRIOR, VARIANCE_PRIOR = 1, 100


@inlined
def pair_cost(factorials: Floats, upper: bool, count: int, size: int, other_size: int) -> float:
    """For the edges from one group to another, or inside one if they are directed."""
    if upper:
        return log_multisets(factorials, size * other_size, count)
    return -log_factorial(factorials, count)


@inlined
def inside_cost(factorials: Floats, upper: bool, directed: bool, count: int, size: int) -> float:
    if upper:
        return log_multisets(factorials, size * size if directed else size * (size + 1) // 2, count)
    return -log_factorial(factorials, count) - (0.0 if directed else count * math.log(2))


@inlined
def scores_cost(factorials: Floats, count: int, total: float, squares: float) -> float:
    """For normal scores of unknown mean and variance, under the conjugate prior."""
    if count == 0:
        return 0.0
    freedom = VARIANCE_PRIOR + count
    spread = VARIANCE_PRIOR + squares - total * total / (MEAN_PRIOR + count)
    half = freedom // 2
    if freedom % 2:
        log_gamma = log_factorial(factorials, 2 * half) - log_factorial(factorials, half)
        log_gamma += math.log(math.pi) / 2 - half * math.log(4)
    else:
        log_gamma = log_factorial(factorials, half - 1)
    posterior = (freedom * math.log(spread) + math.log(MEAN_PRIOR + count)) / 2 - log_gamma
    prior = (VARIANCE_PRIOR * math.log(VARIANCE_PRIOR) + math.log(MEAN_PRIOR)) / 2 - _LOG_GAMMA_PRIOR
    return posterior - prior


_LOG_GAMMA_PRIOR = math.lgamma(VARIANCE_PRIOR / 2)


@inlined
def degree_cost(tables: Tables, form: int, degree: int, size: int) -> float:
    """For a block's edge ends in one layer. With degree correction, its histogram's terms come on top."""
    if form == CORRECTED:
        arrangements = log_factorial(tables.factorials, degree) + log_factorial(tables.factorials, size)
        return arrangements + log_partitions(tables, degree, size)
    if form == UNCORRECTED and degree > 0:
        return degree * math.log(size)
    return 0.0


@inlined
def level_cost(factorials: Floats, n_items: int, n_groups: int) -> float:
    """For a partition of one side of a level. Each group takes the log factorial of its size off this."""
    if n_items == 0 or n_groups == 0:  # the second: both sides of a flat model share its one upper group
        return 0.0
    sizes = log_multisets(factorials, n_groups, n_items - n_groups)
    return math.log(n_items) + sizes + log_factorial(factorials, n_items)


@lean_kernel
def total_cost(state: State) -> float:
    factorials, directed = state.tables.factorials, len(state.edges) == 2
    cost = 0.0
    for level in range(len(state.charge)):
        upper = level > 0 or state.form == UPPER
        for side in range(2):
            partition = level_cost(factorials, state.population[level, side], state.occupied[level, side])
            cost += state.charge[level] * partition
        for group in range(state.first[level], state.first[level + 1]):
            size = state.size[group]
            cost -= state.charge[level] * log_factorial(factorials, size)
            for other in range(state.first[level] if directed else group, state.first[level + 1]):
                cell = state.row[group] + other
                count = state.edges[0, cell]
                if other == group:
                    cost += inside_cost(factorials, upper, directed, count, size)
                elif count:
                    cost += pair_cost(factorials, upper, count, size, state.size[other])
                if cell < state.moments.shape[1]:
                    cost += scores_cost(factorials, count, state.moments[0, cell, 0], state.moments[0, cell, 1])
    for block in range(state.first[1]):
        for layer in range(len(state.edges)):
            cost += degree_cost(state.tables, state.form, state.degrees[layer, block], state.size[block])
        if state.form == CORRECTED:
            for degree_class in range(len(state.histogram)):
                cost -= log_factorial(factorials, state.histogram[degree_class, block])
    return cost
