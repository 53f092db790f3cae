"""Single-node moves between groups, each with its exact change in log-likelihood, L = -H.

Everything is counted in arcs. An undirected edge is two arcs, and its L is half of theirs.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from metatest.model.arrays import Floats, Ints
from metatest.model.graph import Graph
from metatest.runtime.kernels import portable_kernel
from metatest.stats.entropy import BERNOULLI, DC, MODELS, x_log_x_table
from metatest.stats.null import draw_below
from metatest.stats.terms import entries, entry_rows, mean_weight

_FEW_GROUPS = 16  # with more, a node tries its label and this many of its neighbours' groups
_FAR_TRIES = 3  # and the groups of a few neighbours' neighbours, which may share its role, and one at random
_LEAST_GAIN = 1e-9  # below it a gain is rounding, and a climb would never end
_MOST_PASSES = 100
_RANDOM_BITS = 2**24


def _inner(function: Callable[..., Any]) -> Any:
    """Compile a part of a kernel that allocates nothing. Counting references would take most of a sweep's time."""
    return register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)


class _Problem(NamedTuple):
    """Row i of the links lists node i's arcs out, with a zero where an arc only comes in, and the reverse."""

    model: int
    directed: bool
    indptr: Ints
    neighbours: Ints
    weights_out: Floats
    weights_in: Floats
    labels: Ints
    group_sides: Ints
    x_log_x: Floats  # empty if the weights are not whole


class _Counts(NamedTuple):
    arcs: Floats  # from row group to column group
    sizes: Floats
    sent: Floats
    received: Floats
    # The node in hand: its weight to and from each group, and the groups where it has any.
    to_group: Floats
    from_group: Floats
    touched: Ints


class Likelihood:
    """Weights count in units of their mean, so that prices and temperatures mean the same on any scale.

    `group_sides` gives the side of each group. A node never moves to a group of the other side, or empties its own.
    """

    def __init__(self, graph: Graph, labels: Ints, group_sides: Ints, model: str) -> None:
        links = graph.links
        unit = mean_weight(graph)
        rows = entry_rows(links)
        self.n_groups = len(group_sides)
        self._problem = _Problem(
            MODELS.index(model),
            graph.directed,
            links.indptr.astype(np.int64),
            links.indices.astype(np.int64),
            entries(graph.arcs, rows, links.indices) / unit,
            entries(graph.arcs, links.indices, rows) / unit,
            labels.astype(np.int64),
            group_sides.astype(np.int64),
            x_log_x_table(graph.n_edges) if graph.weights is None else np.zeros(0),
        )

    def anneal(self, blocks: Ints, price: float, betas: Sequence[float], seed: int) -> tuple[Ints, float, float]:
        """One sweep at each inverse temperature, then a climb. Each node that is off its label costs `price`.

        Returns the new blocks, their L, and the sum of the changes in L that the moves expected.
        """
        blocks = blocks.astype(np.int64)
        value, change = _anneal(self._problem, blocks, float(price), np.array(betas, dtype=float), np.uint64(seed))
        return blocks, float(value), float(change)

    def gains(self, blocks: Ints, nodes: Ints) -> Floats:
        """What each of `nodes` gains by being where it is, against going back to its label alone."""
        return np.asarray(_gains(self._problem, blocks.astype(np.int64), nodes.astype(np.int64)))


@_inner
def _x_log_x(table: Floats, x: float) -> float:
    if len(table):
        return table[np.uint32(x)]  # type: ignore[no-any-return]
    return x * math.log(x) if x > 0 else 0.0


@_inner
def _bernoulli(table: Floats, arcs: float, pairs: float) -> float:
    if arcs == 0 or arcs == pairs:
        return 0.0
    return _x_log_x(table, arcs) - arcs * math.log(pairs) + (pairs - arcs) * math.log1p(-arcs / pairs)  # type: ignore[no-any-return]


@portable_kernel
def _tabulate(problem: _Problem, blocks: Ints) -> _Counts:
    n_groups = len(problem.group_sides)
    arcs, vectors = np.zeros((n_groups, n_groups)), np.zeros((5, n_groups))
    counts = _Counts(arcs, vectors[0], vectors[1], vectors[2], vectors[3], vectors[4], np.zeros(n_groups, np.int64))
    for node, block in enumerate(blocks):
        counts.sizes[block] += 1
        for link in range(problem.indptr[node], problem.indptr[node + 1]):
            arcs[block, blocks[problem.neighbours[link]]] += problem.weights_out[link]
            counts.sent[block] += problem.weights_out[link]
            counts.received[block] += problem.weights_in[link]
    return counts


@portable_kernel
def _value(problem: _Problem, counts: _Counts) -> float:
    table, sizes, value = problem.x_log_x, counts.sizes, 0.0
    for r in range(len(sizes)):
        for s in range(len(sizes)):
            if problem.model == BERNOULLI:
                value += _bernoulli(table, counts.arcs[r, s], sizes[r] * (sizes[s] - (r == s)))
            else:
                value += _x_log_x(table, counts.arcs[r, s])
        if problem.model == DC:
            value -= _x_log_x(table, counts.sent[r]) + _x_log_x(table, counts.received[r])
        elif problem.model != BERNOULLI:
            value -= (counts.sent[r] + counts.received[r]) * math.log(max(sizes[r], 1.0))
    return value if problem.directed else value / 2


@_inner
def _pick_up(problem: _Problem, counts: _Counts, blocks: Ints, node: int) -> tuple[int, float, float]:
    """Take a node out of its group. Returns the number of groups that it touches, and its weight out and in."""
    to_group, from_group, touched = counts.to_group, counts.from_group, counts.touched
    n_touched, sent, received = 0, 0.0, 0.0
    for link in range(problem.indptr[node], problem.indptr[node + 1]):
        group = blocks[problem.neighbours[link]]
        if to_group[group] + from_group[group] == 0:
            touched[n_touched] = group
            n_touched += 1
        to_group[group] += problem.weights_out[link]
        from_group[group] += problem.weights_in[link]
        sent += problem.weights_out[link]
        received += problem.weights_in[link]
    hand = n_touched, sent, received
    _add(counts, hand, blocks[node], -1.0)
    return hand


@_inner
def _add(counts: _Counts, hand: tuple[int, float, float], group: int, sign: float) -> None:
    n_touched, sent, received = hand
    counts.sizes[group] += sign
    counts.sent[group] += sign * sent
    counts.received[group] += sign * received
    for index in range(n_touched):
        other = counts.touched[index]
        counts.arcs[group, other] += sign * counts.to_group[other]
        counts.arcs[other, group] += sign * counts.from_group[other]


@_inner
def _put_down(counts: _Counts, hand: tuple[int, float, float], group: int) -> None:
    _add(counts, hand, group, 1.0)
    for index in range(hand[0]):
        counts.to_group[counts.touched[index]] = counts.from_group[counts.touched[index]] = 0


@_inner
def _joining(problem: _Problem, counts: _Counts, hand: tuple[int, float, float], group: int) -> float:
    """The change in L when the node in hand joins a group, less a part that is the same for every group."""
    table, arcs, sizes = problem.x_log_x, counts.arcs, counts.sizes
    n_touched, sent, received = hand
    size, within = sizes[group], arcs[group, group]
    joined = within + counts.to_group[group] + counts.from_group[group]
    out, back = 0.0, 0.0
    if problem.model == BERNOULLI:
        change = _bernoulli(table, joined, (size + 1) * size) - _bernoulli(table, within, size * (size - 1))
        for other in range(len(sizes)):
            if other != group:
                before, after = size * sizes[other], (size + 1) * sizes[other]
                out += _bernoulli(table, arcs[group, other] + counts.to_group[other], after)
                out -= _bernoulli(table, arcs[group, other], before)
                if problem.directed:
                    back += _bernoulli(table, arcs[other, group] + counts.from_group[other], after)
                    back -= _bernoulli(table, arcs[other, group], before)
    else:
        change = _x_log_x(table, joined) - _x_log_x(table, within)
        for index in range(n_touched):
            other = counts.touched[index]
            if other != group:
                out += _x_log_x(table, arcs[group, other] + counts.to_group[other])
                out -= _x_log_x(table, arcs[group, other])
                if problem.directed:
                    back += _x_log_x(table, arcs[other, group] + counts.from_group[other])
                    back -= _x_log_x(table, arcs[other, group])
        if problem.model == DC:
            change -= _x_log_x(table, counts.sent[group] + sent) - _x_log_x(table, counts.sent[group])
            change -= _x_log_x(table, counts.received[group] + received) - _x_log_x(table, counts.received[group])
        else:
            ends = counts.sent[group] + counts.received[group]
            change -= (ends + sent + received) * math.log(size + 1) - ends * math.log(max(size, 1.0))
    return change + out + back if problem.directed else change / 2 + out  # type: ignore[no-any-return]


@_inner
def _options(
    problem: _Problem, counts: _Counts, blocks: Ints, node: int, n_touched: int, options: Ints, state: np.uint64
) -> tuple[int, np.uint64]:
    """List the groups that a node tries, its own first. A few may be listed twice, or lie on the wrong side."""
    n_groups, indptr = len(problem.group_sides), problem.indptr
    options[0] = blocks[node]
    if n_groups <= _FEW_GROUPS:
        for group in range(n_groups):
            options[group + 1] = group
        return n_groups + 1, state
    state, anywhere = draw_below(state, np.uint64(n_groups))
    options[1], options[2], n_options = max(problem.labels[node], 0), np.int64(anywhere), 3
    for index in range(min(n_touched, _FEW_GROUPS)):
        options[n_options] = counts.touched[(np.int64(anywhere) + index) % n_touched]
        n_options += 1
    for _ in range(_FAR_TRIES if n_touched else 0):
        far = node
        for _ in range(2):
            state, offset = draw_below(state, np.uint64(indptr[far + 1] - indptr[far]))
            far = problem.neighbours[indptr[far] + np.int64(offset)]
        options[n_options] = blocks[far]
        n_options += 1
    return n_options, state


@portable_kernel
def _sweep(
    problem: _Problem, counts: _Counts, blocks: Ints, price: float, beta: float, state: np.uint64
) -> tuple[float, int, np.uint64]:
    """Offer each node its options, and draw among them by their Boltzmann weights. An infinite beta takes the best."""
    options, tried_by = np.empty(_FEW_GROUPS + _FAR_TRIES + 3, np.int64), np.full(len(counts.sizes), -1)
    change, n_moved = 0.0, 0
    for node in range(len(blocks)):
        home, label = blocks[node], problem.labels[node]
        if counts.sizes[home] == 1 or (price == np.inf and home == label):
            continue
        hand = _pick_up(problem, counts, blocks, node)
        n_options, state = _options(problem, counts, blocks, node, hand[0], options, state)
        chosen, best, best_gain, stay = home, -np.inf, 0.0, 0.0
        for index in range(n_options):
            group = options[index]
            if tried_by[group] == node or problem.group_sides[group] != problem.group_sides[home]:
                continue
            tried_by[group] = node
            gain = _joining(problem, counts, hand, group)
            score = gain + price if group == label else gain
            if group == home:
                stay, score = gain, score + _LEAST_GAIN
            # The largest score plus Gumbel noise is a Boltzmann draw. No draw could save one that is far behind.
            if beta < np.inf and (score - best) * beta > -15:
                state, bits = draw_below(state, np.uint64(_RANDOM_BITS))
                score -= math.log(-math.log((bits + 0.5) / _RANDOM_BITS)) / beta
            if score > best:
                chosen, best, best_gain = group, score, gain
        _put_down(counts, hand, chosen)
        blocks[node] = chosen
        change += best_gain - stay
        n_moved += chosen != home
    return change, n_moved, state


@portable_kernel
def _anneal(problem: _Problem, blocks: Ints, price: float, betas: Floats, state: np.uint64) -> tuple[float, float]:
    counts, total = _tabulate(problem, blocks), 0.0
    for schedule in (betas, np.full(_MOST_PASSES, np.inf)):
        for beta in schedule:
            change, n_moved, state = _sweep(problem, counts, blocks, price, beta, state)
            total += change
            if not n_moved:  # frozen: colder sweeps would move nothing either
                break
    return _value(problem, counts), total


@portable_kernel
def _gains(problem: _Problem, blocks: Ints, nodes: Ints) -> Floats:
    counts, gains = _tabulate(problem, blocks), np.empty(len(nodes))
    for index, node in enumerate(nodes):
        hand = _pick_up(problem, counts, blocks, node)
        here = _joining(problem, counts, hand, blocks[node])
        gains[index] = here - _joining(problem, counts, hand, problem.labels[node])
        _put_down(counts, hand, blocks[node])
    return gains
