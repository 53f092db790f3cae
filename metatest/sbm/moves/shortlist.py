"""Weighing all blocks at once for a load, to first order, so that only the best few need an exact cost."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints, Mask
from metatest.runtime.kernels import inlined, lean_kernel
from metatest.sbm.moves.costs import MEAN_PRIOR, VARIANCE_PRIOR, degree_cost, inside_cost, pair_cost
from metatest.sbm.moves.counting import log_factorial
from metatest.sbm.moves.load import Load
from metatest.sbm.moves.state import CORRECTED, UPPER, State

# A block's number and its rounded gain share one 32-bit key, because a maximum of integers vectorises.
MOST_BLOCKS = 2**12
_LARGEST_GAIN = 2**18
BARRED = -1e9


class Gains(NamedTuple):
    """The nats that each block would save, were it joined by one more of each thing.

    `edge` is laid out as `State.edges`: a row is for an edge to one group. `score` is for that edge's score and its
    square. The others are for an edge end, an item of each side, and an item of each degree class. The tables are
    renewed once a pass, which is enough for a shortlist. `total` and `keys` are working space.
    """

    edge: Floats
    score: Floats
    end: Floats
    item: Floats
    degree_class: Floats
    total: Floats
    keys: Ints


def new_gains(state: State) -> Gains:
    n_layers, n_blocks = state.degrees.shape
    return Gains(
        edge=np.zeros(state.edges.shape, dtype=np.float32),
        score=np.zeros((2 * n_layers, state.moments.shape[1]), dtype=np.float32),
        end=np.zeros((n_layers, n_blocks), dtype=np.float32),
        item=np.full((2, n_blocks), BARRED, dtype=np.float32),
        degree_class=np.zeros(state.histogram.shape, dtype=np.float32),
        total=np.zeros(n_blocks, dtype=np.float32),
        keys=np.zeros(n_blocks, dtype=np.int32),
    )


@lean_kernel
def renew(state: State, gains: Gains, closed: Mask) -> None:
    """Fill the tables. No load is offered an empty or closed block, or one of the other side."""
    factorials, n_layers, n_blocks = state.tables.factorials, len(state.edges), state.first[1]
    for level in range(len(state.charge) - 1, -1, -1):
        for layer in range(n_layers):
            for group in range(state.first[level], state.first[level + 1]):
                if state.size[group]:
                    _renew_row(state, gains, level, layer, group)
    for block in range(n_blocks):
        size = state.size[block]
        gains.item[0, block] = gains.item[1, block] = BARRED
        if size == 0 or closed[block]:
            continue
        gain = state.charge[0] * math.log(size + 1)
        for layer in range(n_layers):
            degree = state.degrees[layer, block]
            step = degree // (2 * size) + 1  # the slope is taken over half of a typical member's ends
            cost = degree_cost(state.tables, state.form, degree, size + 1)
            gain -= cost - degree_cost(state.tables, state.form, degree, size)
            gains.end[layer, block] = (cost - degree_cost(state.tables, state.form, degree + step, size + 1)) / step
            if state.form == UPPER:
                for other in range(n_blocks):
                    count = state.edges[layer, state.row[block] + other]
                    if count:
                        gain -= pair_cost(factorials, True, count, size + 1, state.size[other])
                        gain += pair_cost(factorials, True, count, size, state.size[other])
        gains.item[state.side[block], block] = gain
    if state.form == CORRECTED:
        for degree_class in range(len(state.histogram)):
            for block in range(n_blocks):
                count = state.histogram[degree_class, block]
                gain = log_factorial(factorials, count + 1) - log_factorial(factorials, count)
                gains.degree_class[degree_class, block] = gain


@inlined
def _renew_row(state: State, gains: Gains, level: int, layer: int, group: int) -> None:
    factorials, directed = state.tables.factorials, len(state.edges) == 2
    upper, size, row = level > 0 or state.form == UPPER, state.size[group], state.row[group]
    is_top, row_above = level == len(state.charge) - 1, state.row[state.parent[group]]
    for other in range(np.uint32(state.first[level]), np.uint32(state.first[level + 1])):
        cell = np.uint64(row + other)
        count, other_size = state.edges[layer, cell], state.size[other] + (level == 0)
        gain = 0.0 if is_top else gains.edge[layer, np.uint64(row_above + state.parent[other])]
        if other == group:
            gain += inside_cost(factorials, upper, directed, count, other_size)
            gain -= inside_cost(factorials, upper, directed, count + 1, other_size)
        elif other_size:
            gain += pair_cost(factorials, upper, count, size, other_size)
            gain -= pair_cost(factorials, upper, count + 1, size, other_size)
        if cell < state.moments.shape[1]:
            mean = state.moments[layer, cell, 0] / (MEAN_PRIOR + count)
            spread = VARIANCE_PRIOR + state.moments[layer, cell, 1] - mean * state.moments[layer, cell, 0]
            precision = (VARIANCE_PRIOR + count) / spread
            gain += (math.log(precision) - precision * mean * mean) / 2
            gains.score[2 * layer, cell], gains.score[2 * layer + 1, cell] = precision * mean, -precision / 2
        gains.edge[layer, cell] = gain


@inlined
def _add(total: Floats, times: float, table: Floats, row: int, start: int) -> None:
    factor, offset = np.float32(times), np.uint64(start)
    for block in range(np.uint64(len(total))):
        total[block] += factor * table[row, offset + block]


@inlined
def weigh(state: State, gains: Gains, load: Load, side: int, n_members: int) -> None:
    """Add the load's gain in each block to `gains.total`."""
    n_layers = len(load.links)
    _add(gains.total, n_members, gains.item, side, 0)
    for degree_class in load.classes[: load.n_classes[0]]:
        _add(gains.total, load.histogram[degree_class], gains.degree_class, degree_class, 0)
    for layer in range(n_layers):
        mirror = n_layers - 1 - layer
        _add(gains.total, load.degrees[layer], gains.end, layer, 0)
        for other in load.linked[layer, : load.n_linked[layer, 0]]:
            _add(gains.total, load.links[layer, other], gains.edge, mirror, state.row[other])
            if state.moments.shape[1]:
                for power in range(2):
                    moment = load.moments[layer, other, power]
                    _add(gains.total, moment, gains.score, 2 * mirror + power, state.row[other])
    if load.loops[0]:
        for block in range(len(gains.total)):
            gains.total[block] += load.loops[0] * gains.edge[0, state.row[block] + block]


@inlined
def shortlist(state: State, gains: Gains, load: Load, choices: Ints, n_choices: int, n_wanted: int) -> int:
    """Add the best blocks to the choices, of which the first is the load's own. Returns their new number."""
    own = choices[0]
    # 1/64 of a nat, or coarser for a load whose gains would not fit.
    resolution = np.float32(64 / (1 + (load.degrees[0] + load.degrees[-1]) // 128))
    reference = gains.total[own] if gains.total[own] > BARRED / 2 else np.float32(0)
    limit = np.float32(_LARGEST_GAIN)
    for block in range(np.uint64(len(gains.total))):
        gain = min(max((gains.total[block] - reference) * resolution, -limit), limit)
        gains.keys[block] = np.int32(gain) * np.int32(MOST_BLOCKS) + np.int32(block)
        gains.total[block] = 0
    lowest = np.int32(-_LARGEST_GAIN * MOST_BLOCKS)
    for block in choices[:n_choices]:
        gains.keys[block] = lowest
    for _ in range(n_wanted):
        best = lowest
        for block in range(np.uint64(len(gains.keys))):
            best = max(best, gains.keys[block])
        chosen = best % MOST_BLOCKS
        if best < lowest + MOST_BLOCKS:
            break
        gains.keys[chosen] = lowest
        if state.size[chosen]:  # it may have emptied since the tables were renewed
            choices[n_choices] = chosen
            n_choices += 1
    return n_choices
