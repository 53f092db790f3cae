"""A load is the items that one move carries: one, or several of one block. Taking it out and putting it in."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.runtime.kernels import inlined
from metatest.sbm.moves.costs import degree_cost, inside_cost, level_cost, pair_cost, scores_cost
from metatest.sbm.moves.counting import log_factorial
from metatest.sbm.moves.items import Items
from metatest.sbm.moves.state import CORRECTED, UPPER, State

CARRIED = -1  # the block of an item while it is in a load


class Load(NamedTuple):
    """Working space, all zero between moves.

    `links[layer, group]` counts the load's edges to a group. A level's linked groups are listed in `linked`, from the
    level's first position; `n_linked` counts them. `moments` goes with `links`, and its last entry is for the edges
    inside the load, which `loops` counts. `histogram` counts the load's degree classes, which `classes` lists.
    """

    links: Ints
    linked: Ints
    n_linked: Ints
    moments: Floats
    loops: Ints
    degrees: Ints
    histogram: Ints
    classes: Ints
    n_classes: Ints


def new_load(state: State) -> Load:
    n_layers, n_classes = len(state.edges), len(state.histogram)
    return Load(
        links=np.zeros((n_layers, len(state.size)), dtype=np.int64),
        linked=np.zeros((n_layers, len(state.size) + 1), dtype=np.uint32),
        n_linked=np.zeros((n_layers, len(state.charge)), dtype=np.int64),
        moments=np.zeros((n_layers, state.first[1] + 1, 2)),
        loops=np.zeros(1, dtype=np.int64),
        degrees=np.zeros(n_layers, dtype=np.int64),
        histogram=np.zeros(n_classes, dtype=np.int64),
        classes=np.zeros(n_classes, dtype=np.uint32),
        n_classes=np.zeros(1, dtype=np.int64),
    )


@inlined
def gather(items: Items, state: State, load: Load, members: Ints) -> None:
    """Count the members' edges to each block."""
    n_layers, weighted = len(items.starts), len(items.scores) > 0
    for item in members:
        state.blocks[item] = CARRIED
    ends_inside = loops = n_classes = 0
    for layer in range(n_layers):
        n_linked = degree = 0
        for item in members:
            degree += items.degrees[layer, item]
            if state.form == CORRECTED:
                degree_class = items.classes[layer, item]
                if load.histogram[degree_class] == 0:
                    load.classes[n_classes] = degree_class
                    n_classes += 1
                load.histogram[degree_class] += 1
            for link in range(np.uint64(items.starts[layer, item]), np.uint64(items.starts[layer, item + 1])):
                block = state.blocks[np.uint32(items.targets[link])]
                if weighted:
                    share = 0.5 if block == CARRIED else 1.0  # an edge inside is met from both of its ends
                    load.moments[0 if block == CARRIED else layer, block, 0] += share * items.scores[link]
                    load.moments[0 if block == CARRIED else layer, block, 1] += share * items.scores[link] ** 2
                if block == CARRIED:
                    ends_inside += items.counts[link]
                    continue
                # Listed in any case, and kept only if new: a branch here could not be predicted.
                load.linked[layer, n_linked] = block
                n_linked += load.links[layer, block] == 0
                load.links[layer, block] += items.counts[link]
        load.n_linked[layer, 0], load.degrees[layer] = n_linked, degree
    for item in members:
        loops += items.loops[item]
    load.loops[0], load.n_classes[0] = loops + ends_inside // 2, n_classes


@inlined
def gather_above(state: State, load: Load, level: int) -> None:
    """Count the load's edges to each group of a level, from those of the level below."""
    below, start = state.first[level - 1], state.first[level]
    for layer in range(len(load.links)):
        end = start
        for group in load.linked[layer, below : below + load.n_linked[layer, level - 1]]:
            parent = np.uint32(state.parent[group])
            load.linked[layer, end] = parent
            end += load.links[layer, parent] == 0
            load.links[layer, parent] += load.links[layer, group]
        load.n_linked[layer, level] = end - start


@inlined
def clear(state: State, load: Load, height: int) -> None:
    for layer in range(len(load.links)):
        for level in range(height):
            start = state.first[level]
            for group in load.linked[layer, start : start + load.n_linked[layer, level]]:
                load.links[layer, group] = 0
                if level == 0 and state.moments.shape[1]:
                    load.moments[layer, group, 0] = load.moments[layer, group, 1] = 0
    load.moments[0, CARRIED, 0] = load.moments[0, CARRIED, 1] = 0
    for degree_class in load.classes[: load.n_classes[0]]:
        load.histogram[degree_class] = 0


@inlined
def shift(state: State, load: Load, block: int, height: int, sign: int) -> None:
    """Add the load's edges and degrees to a block and its ancestors below `height`, or take them away."""
    n_layers = len(load.links)
    for layer in range(n_layers):
        state.degrees[layer, block] += sign * load.degrees[layer]
    for degree_class in load.classes[: load.n_classes[0]]:
        state.histogram[degree_class, block] += sign * load.histogram[degree_class]
    group = block
    for level in range(height):
        start, row = state.first[level], state.row[group]
        weighted = level == 0 and state.moments.shape[1] > 0
        for layer in range(n_layers):
            state.edges[layer, row + group] += sign * load.loops[0]
            if weighted:
                for power in range(2):
                    state.moments[layer, row + group, power] += sign * load.moments[0, CARRIED, power]
        for layer in range(n_layers):
            mirror = n_layers - 1 - layer
            for other in load.linked[layer, start : start + load.n_linked[layer, level]]:
                cell, mirrored = np.uint64(row + other), np.uint64(state.row[other] + group)
                state.edges[layer, cell] += sign * load.links[layer, other]
                state.edges[mirror, mirrored] = state.edges[layer, cell]
                if weighted:
                    for power in range(2):
                        state.moments[layer, cell, power] += sign * load.moments[layer, other, power]
                        state.moments[mirror, mirrored, power] = state.moments[layer, cell, power]
        group = state.parent[group]


@inlined
def joining_cost(state: State, load: Load, level: int, group: int, side: int, growth: int) -> float:
    """What one level's length gains when the load, which is out, joins a group and adds `growth` to its size."""
    factorials, n_layers = state.tables.factorials, len(load.links)
    upper = level > 0 or state.form == UPPER
    size, row, start = state.size[group], state.row[group], state.first[level]
    cost, inside = 0.0, load.loops[0]
    for layer in range(n_layers):
        inside += load.links[layer, group]
        if upper and growth:  # every pair of items that could hold an edge counts, linked to the load or not
            for other in range(np.uint32(start), np.uint32(state.first[level + 1])):
                count, added = state.edges[layer, np.uint64(row + other)], load.links[layer, other]
                if count + added and other != group:
                    cost += pair_cost(factorials, True, count + added, size + growth, state.size[other])
                    cost -= pair_cost(factorials, True, count, size, state.size[other])
            continue
        for other in load.linked[layer, start : start + load.n_linked[layer, level]]:
            if other != group:
                count, added = state.edges[layer, np.uint64(row + other)], load.links[layer, other]
                cost += pair_cost(factorials, upper, count + added, size, state.size[other])
                cost -= pair_cost(factorials, upper, count, size, state.size[other])
    count = state.edges[0, row + group]
    cost += inside_cost(factorials, upper, n_layers == 2, count + inside, size + growth)
    cost -= inside_cost(factorials, upper, n_layers == 2, count, size)
    if growth:
        partition = log_factorial(factorials, size) - log_factorial(factorials, size + growth)
        n_items, n_groups = state.population[level, side], state.occupied[level, side]
        partition += level_cost(factorials, n_items + growth, n_groups + (size == 0))
        cost += state.charge[level] * (partition - level_cost(factorials, n_items, n_groups))
    if not upper:
        cost += _degrees_change(state, load, group, growth)
        if state.moments.shape[1]:
            cost += _scores_change(state, load, group, inside)
    return cost


@inlined
def _degrees_change(state: State, load: Load, block: int, growth: int) -> float:
    cost, size = 0.0, state.size[block]
    for layer in range(len(load.links)):
        degree = state.degrees[layer, block]
        cost += degree_cost(state.tables, state.form, degree + load.degrees[layer], size + growth)
        cost -= degree_cost(state.tables, state.form, degree, size)
    for degree_class in load.classes[: load.n_classes[0]]:
        count = state.histogram[degree_class, block]
        cost -= log_factorial(state.tables.factorials, count + load.histogram[degree_class])
        cost += log_factorial(state.tables.factorials, count)
    return cost


@inlined
def _scores_change(state: State, load: Load, block: int, inside: int) -> float:
    cost, total, squares = 0.0, load.moments[0, CARRIED, 0], load.moments[0, CARRIED, 1]
    for layer in range(len(load.links)):
        for other in load.linked[layer, : load.n_linked[layer, 0]]:
            added, added_squares = load.moments[layer, other, 0], load.moments[layer, other, 1]
            if other == block:
                total, squares = total + added, squares + added_squares
            else:
                cell = state.row[block] + other
                cost += _cell_change(state, layer, cell, load.links[layer, other], added, added_squares)
    return cost + _cell_change(state, 0, state.row[block] + block, inside, total, squares)


@inlined
def _cell_change(state: State, layer: int, cell: int, n_added: int, added: float, added_squares: float) -> float:
    count, total, squares = state.edges[layer, cell], state.moments[layer, cell, 0], state.moments[layer, cell, 1]
    after = scores_cost(state.tables.factorials, count + n_added, total + added, squares + added_squares)
    return after - scores_cost(state.tables.factorials, count, total, squares)
