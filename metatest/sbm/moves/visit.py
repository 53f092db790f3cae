"""The one move: a load is taken out of its block, and put into one of a few, drawn by their exact costs."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.runtime.kernels import inlined, inner
from metatest.sbm.moves.items import Items
from metatest.sbm.moves.load import Load, clear, gather, gather_above, joining_cost, shift
from metatest.sbm.moves.shortlist import Gains, shortlist, weigh
from metatest.sbm.moves.state import State, resize

_MOST_CHOICES = 32


class Choices(NamedTuple):
    """The blocks that a load may join, its own first, with their exact `costs`.

    The draw adds `bias[block]` to a block's cost. `generator` is the state of the random numbers. The rest is
    working space.
    """

    blocks: Ints
    costs: Floats
    bias: Floats
    generator: Ints
    ancestors: Ints
    growth: Ints
    terms: Floats


def new_choices(state: State, seed: int) -> Choices:
    blocks, ancestors, growth = np.zeros((3, _MOST_CHOICES), dtype=np.int64)
    costs, terms = np.zeros((2, _MOST_CHOICES))
    generator = np.array([seed], dtype=np.uint64)
    return Choices(blocks, costs, np.zeros(state.first[1]), generator, ancestors, growth, terms)


@inlined
def uniform(generator: Ints) -> float:
    """A number from 0 up to 1: the high bits of Knuth's 64-bit linear congruential generator."""
    generator[0] = generator[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(generator[0] >> np.uint64(11)) * 2.0**-53


@inner
def visit(
    items: Items,
    state: State,
    load: Load,
    gains: Gains,
    choices: Choices,
    members: Ints,
    target: int,
    n_shortlisted: int | np.int64,
    temperature: float,
) -> tuple[float, float]:
    """Offer the members their own block, the target unless it is their own, and a shortlist.

    Returns the change in length, and what the best other choice would have cost more, bias included.
    """
    own, side = state.blocks[members[0]], items.sides[members[0]]
    choices.blocks[0], choices.blocks[1] = own, target
    n_choices = 1 if target == own else 2
    gather(items, state, load, members)
    if n_shortlisted:
        weigh(state, gains, load, side, len(members))
        n_choices = shortlist(state, gains, load, choices.blocks, n_choices, int(n_shortlisted))
    height = _height(state, choices.blocks[:n_choices], len(members))
    for level in range(1, height):
        gather_above(state, load, level)

    chosen, lead = 0, math.inf
    for sign in range(-1, 2, 2):  # out and then in: as a loop, the code is compiled once
        shift(state, load, choices.blocks[chosen], height, sign)
        resize(state, choices.blocks[chosen], side, sign * len(members))
        if sign < 0:
            _price(state, load, choices, n_choices, height, side, len(members))
            chosen, lead = _draw(choices, n_choices, temperature)
    for item in members:
        state.blocks[item] = choices.blocks[chosen]
    clear(state, load, height)
    return choices.costs[chosen] - choices.costs[0], lead


@inlined
def _height(state: State, blocks: Ints, n_members: int) -> int:
    """The levels that the choice can change: those below the blocks' common ancestor, unless a block comes or goes."""
    height, n_levels = 1, len(state.charge)
    for block in blocks:
        if state.size[block] == 0 or state.size[blocks[0]] == n_members:
            return n_levels
        own, other, level = blocks[0], block, 0
        while own != other and level < n_levels:
            own, other, level = state.parent[own], state.parent[other], level + 1
        height = max(height, level)
    return height


@inlined
def _price(state: State, load: Load, choices: Choices, n_choices: int, height: int, side: int, n_members: int) -> None:
    for index in range(n_choices):
        choices.ancestors[index], choices.growth[index], choices.costs[index] = choices.blocks[index], n_members, 0.0
    for level in range(height):
        for index in range(n_choices):
            group, growth = choices.ancestors[index], choices.growth[index]
            twin = 0
            while choices.ancestors[twin] != group or choices.growth[twin] != growth:
                twin += 1
            if twin == index:
                choices.terms[index] = joining_cost(state, load, level, group, side, growth)
            choices.costs[index] += choices.terms[twin]
        for index in range(n_choices):
            group = choices.ancestors[index]
            choices.ancestors[index], choices.growth[index] = state.parent[group], state.size[group] == 0


@inlined
def _draw(choices: Choices, n_choices: int, temperature: float) -> tuple[int, float]:
    """A choice with probability in proportion to exp(-cost / temperature), and its lead over the best other one."""
    best = 0
    for index in range(n_choices):
        choices.terms[index] = choices.costs[index] + choices.bias[choices.blocks[index]]
        if choices.terms[index] < choices.terms[best] - 1e-7:  # a tie, but for rounding, goes to the earlier
            best = index
    chosen, total, runner_up = best, 1.0, math.inf
    for index in range(n_choices):
        excess = choices.terms[index] - choices.terms[best]
        if index != best:
            runner_up = min(runner_up, excess)
            if temperature > 0 and excess < 12 * temperature:  # a chance of e^-12 is not worth an exponential
                weight = math.exp(-excess / temperature)
                total += weight
                if uniform(choices.generator) * total < weight:
                    chosen = index
    return chosen, runner_up if chosen == best else choices.terms[best] - choices.terms[chosen]
