"""Passes of moves: over the items, to move each, and over the blocks, to merge or split each.

Each returns the change in length, bias left out.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.runtime.kernels import inlined, lean_kernel
from metatest.sbm.moves.items import Items
from metatest.sbm.moves.load import Load
from metatest.sbm.moves.shortlist import Gains
from metatest.sbm.moves.state import State
from metatest.sbm.moves.visit import Choices, uniform, visit

NEVER = 1e9  # a bias that no change in length outweighs
_MOST_RESTS = 6


class Field(NamedTuple):
    """A bonus in nats for some blocks of each item, as the arrays of a CSR matrix."""

    starts: Ints
    blocks: Ints
    bonuses: Floats


def no_field(n_items: int) -> Field:
    return Field(np.zeros(n_items + 1, dtype=np.int64), np.zeros(0, dtype=np.int64), np.zeros(0))


@lean_kernel
def sweep(
    items: Items,
    state: State,
    load: Load,
    gains: Gains,
    choices: Choices,
    field: Field,
    order: Ints,
    rests: Ints,
    n_shortlisted: int,
    temperature: float,
    firm: float,
) -> float:
    """Visit each item in `order`. One whose block leads by a multiple of `firm` nats rests for so many sweeps."""
    change = 0.0
    for position in range(len(order)):
        item = order[position]
        if rests[item] > 0:
            rests[item] -= 1
            continue
        entries = range(field.starts[item], field.starts[item + 1])
        for index in entries:
            gains.total[field.blocks[index]] += field.bonuses[index]
            choices.bias[field.blocks[index]] -= field.bonuses[index]
        member, own = order[position : position + 1], state.blocks[item]
        step, lead = visit(items, state, load, gains, choices, member, own, n_shortlisted, temperature)
        for index in entries:
            choices.bias[field.blocks[index]] += field.bonuses[index]
        rests[item] = int(min(max(lead / firm, 0), _MOST_RESTS))
        change += step
    return change


@lean_kernel
def merge(
    items: Items,
    state: State,
    load: Load,
    gains: Gains,
    choices: Choices,
    members: Ints,
    bounds: Ints,
    order: Ints,
    n_shortlisted: int,
    allowance: float,
    prices: Floats,
) -> float:
    """Merge each block in `order` into its best partner, if that costs under `allowance` and it has not itself grown.

    A block that stays has that cost put in `prices`.
    """
    change = 0.0
    for block in order:
        if state.size[block] == bounds[block + 1] - bounds[block]:
            whole = members[bounds[block] : bounds[block + 1]]
            choices.bias[block] = allowance
            step, lead = visit(items, state, load, gains, choices, whole, block, n_shortlisted, 0.0)
            choices.bias[block] = 0
            prices[block] = lead + allowance
            change += step
    return change


@lean_kernel
def split(
    items: Items,
    state: State,
    load: Load,
    gains: Gains,
    choices: Choices,
    members: Ints,
    bounds: Ints,
    order: Ints,
    part: Ints,
    connected: bool,
    n_sweeps: int,
    n_shortlisted: int,
    temperature: float,
    allowance: float,
) -> float:
    """Split each block in `order` that has not grown, and let its members settle between the parts.

    The new part stays if that costs under `allowance`; otherwise it goes back, or to a better block.
    """
    change, spare, cold = 0.0, 0, 0.0
    none = np.int64(0)  # for a literal 0, Numba would compile the move again
    for block in order:
        while spare < state.first[1] and state.size[spare]:
            spare += 1
        whole = members[bounds[block] : bounds[block + 1]]
        if spare == state.first[1] or len(whole) < 2 or state.size[block] > len(whole):
            continue
        state.parent[spare] = state.parent[block]
        n_part = 1 + int((0.2 + 0.4 * uniform(choices.generator)) * (len(whole) - 1))
        _choose_part(items, state, whole, part[:n_part], connected)
        choices.bias[block] = NEVER
        change += visit(items, state, load, gains, choices, part[:n_part], spare, none, cold)[0]
        choices.bias[block] = 0
        for number in range(n_sweeps):
            heat, n_moved = temperature if number < n_sweeps - 1 else cold, 0
            for position in range(len(whole)):
                own = state.blocks[whole[position]]
                if state.size[own] > 1:
                    member, other = whole[position : position + 1], block + spare - own
                    change += visit(items, state, load, gains, choices, member, other, none, heat)[0]
                    n_moved += state.blocks[whole[position]] != own
            if n_moved == 0:
                break
        n_part = 0
        for item in whole:
            if state.blocks[item] == spare:
                part[n_part] = item
                n_part += 1
        choices.bias[spare] = -allowance
        change += visit(items, state, load, gains, choices, part[:n_part], block, n_shortlisted, cold)[0]
        choices.bias[spare] = 0
    return change


@inlined
def _choose_part(items: Items, state: State, whole: Ints, part: Ints, connected: bool) -> None:
    """Fill `part` with the first of a block's members or, if `connected`, with those nearest to them."""
    block, taken = state.blocks[whole[0]], -1
    n_part = n_explored = 0
    for start in whole:
        if n_part < len(part) and state.blocks[start] == block:
            part[n_part], state.blocks[start] = start, taken
            n_part += 1
        while connected and n_explored < n_part < len(part):
            item = part[n_explored]
            n_explored += 1
            for layer in range(len(items.starts)):
                for other in items.targets[items.starts[layer, item] : items.starts[layer, item + 1]]:
                    if n_part < len(part) and state.blocks[other] == block:
                        part[n_part], state.blocks[other] = other, taken
                        n_part += 1
    for item in part:
        state.blocks[item] = block
