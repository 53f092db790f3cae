"""A hierarchy of groups over some items, with the counts that its description length depends on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.runtime.kernels import inlined, lean_kernel
from metatest.sbm.moves.counting import Tables, tables
from metatest.sbm.moves.items import Items

# How a level describes the edges between its items: with or without their degrees, or as an upper level does.
CORRECTED, UNCORRECTED, UPPER = range(3)


class State(NamedTuple):
    """The groups of all levels share one numbering: level l has `first[l]` up to `first[l + 1]`.

    The edges from group r to group s of one level are `edges[0, row[r] + s]`. A directed graph has the transpose in
    `edges[1]`, so that the mirror of a layer is always `-1 - layer`. `moments` has the sums of those edges' scores and
    of their squares, for the lowest level. `charge` weighs each level's partition cost. `population` and `occupied`
    count a level's items and non-empty groups on each side. `histogram` counts each degree class in each block.
    """

    form: int
    blocks: Ints
    first: Ints
    parent: Ints
    size: Ints
    side: Ints
    row: Ints
    edges: Ints
    moments: Floats
    degrees: Ints
    histogram: Ints
    population: Ints
    occupied: Ints
    charge: Floats
    tables: Tables

    def levels(self) -> list[Ints]:
        """Each level's partition of the one below, without the empty groups."""
        codes = np.cumsum(self.size > 0) - 1
        before = np.append(0, np.cumsum(self.occupied.sum(axis=1)))
        parents = codes[self.parent[self.size > 0]]
        upper = [parents[before[level - 1] : before[level]] - before[level] for level in range(1, len(self.charge))]
        return [codes[self.blocks], *upper]

    @property
    def n_blocks(self) -> int:
        return int(self.occupied[0].sum())


def new_state(items: Items, levels: Sequence[Ints], form: int, nested: bool, n_spare: int = 0) -> State:
    """`n_spare` empty blocks leave room for splits. Unless `nested`, the one level above the blocks is free."""
    widths = np.array([level.max() + 1 for level in levels])
    widths[0] += n_spare
    first, cells = np.append(0, np.cumsum(widths)), np.append(0, np.cumsum(widths**2))
    n_layers, n_groups, n_levels = len(items.starts), int(first[-1]), len(levels)
    parent = np.repeat(np.append(first[1:-1], 0), widths)
    for level in range(1, n_levels):
        parent[first[level - 1] : first[level - 1] + len(levels[level])] += levels[level]
    charge = np.ones(n_levels)
    if not nested:
        charge[1:] = 0
    state = State(
        form=form,
        blocks=levels[0].astype(np.int64),
        first=first,
        parent=parent,
        size=np.zeros(n_groups, dtype=np.int64),
        side=np.zeros(n_groups, dtype=np.int64),
        row=np.empty(n_groups, dtype=np.int64),
        edges=np.zeros((n_layers, cells[-1]), dtype=np.int32),
        moments=np.zeros((n_layers, cells[1] if len(items.scores) else 0, 2)),
        degrees=np.zeros((n_layers, widths[0]), dtype=np.int64),
        histogram=np.zeros((items.classes.max() + 1, widths[0]), dtype=np.int32),
        population=np.zeros((n_levels, 2), dtype=np.int64),
        occupied=np.zeros((n_levels, 2), dtype=np.int64),
        charge=charge,
        tables=tables(),
    )
    _count(items, state)
    return state


@inlined
def resize(state: State, group: int, side: int, change: int) -> None:
    """Change a block's size. A group that fills or empties changes its parent's size in turn."""
    for level in range(len(state.charge)):
        was_occupied = state.size[group] > 0
        state.size[group] += change
        state.side[group] = side
        state.population[level, side] += change
        change = int(state.size[group] > 0) - int(was_occupied)
        if change == 0:
            return
        state.occupied[level, side] += change
        group = state.parent[group]


@lean_kernel
def _count(items: Items, state: State) -> None:
    n_layers, cell = len(items.starts), 0
    for level in range(len(state.charge)):
        for group in range(state.first[level], state.first[level + 1]):
            state.row[group] = cell - state.first[level]
            cell += state.first[level + 1] - state.first[level]
    for item in range(len(state.blocks)):
        block = state.blocks[item]
        resize(state, block, items.sides[item], 1)
        for layer in range(n_layers):
            state.degrees[layer, block] += items.degrees[layer, item]
            state.histogram[items.classes[layer, item], block] += 1
            state.edges[layer, state.row[block] + block] += items.loops[item]
            for link in range(items.starts[layer, item], items.starts[layer, item + 1]):
                other = state.blocks[items.targets[link]]
                if n_layers == 1 and other == block and items.targets[link] < item:
                    continue  # it was counted from its other end
                cell = state.row[block] + other
                state.edges[layer, cell] += items.counts[link]
                if len(items.scores):
                    state.moments[layer, cell, 0] += items.scores[link]
                    state.moments[layer, cell, 1] += items.scores[link] ** 2
    for level in range(len(state.charge) - 1):
        for layer in range(n_layers):
            for group in range(state.first[level], state.first[level + 1]):
                parent = state.parent[group]
                for other in range(state.first[level], state.first[level + 1]):
                    count = state.edges[layer, state.row[group] + other]
                    if count and not (n_layers == 1 and other < group and state.parent[other] == parent):
                        state.edges[layer, state.row[parent] + state.parent[other]] += count
