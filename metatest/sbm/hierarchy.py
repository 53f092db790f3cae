"""A hierarchy of partitions under search, and the rounds of moves that improve it."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from metatest.model.arrays import Ints, Mask
from metatest.model.terms import Priors
from metatest.sbm.candidates import Model
from metatest.sbm.moves.items import Items, contracted
from metatest.sbm.moves.mover import Mover
from metatest.sbm.moves.state import CORRECTED, UNCORRECTED, UPPER

_SPLITS = ("links", "random", "links", "degree")  # most structure is assortative, so connected parts come twice
_SWEEPS, _UPPER_SWEEPS = 3, 2  # between a round's splits and its merges
_SPARE_SHARE = 0.3  # of the blocks, at most, are split in a round: empty blocks slow every move
_MOST_LAST_SWEEPS = 4  # later ones gain far less than restarts differ by
_NEGLIGIBLE = 0.1  # nats for each thousand nodes
_ANY_COST = 1e6  # nats: more than a merge costs, and less than the bias that forbids one
_GROWING_ROUNDS = 9  # enough for 512 groups; annealing goes on splitting
# A split that costs up to so many nats, times the temperature, is tried out: its gain may show once neighbours move.
_TRIAL, _UPPER_TRIAL = 4.0, 1.0


class Hierarchy:
    """`levels[0]` groups the nodes, and each further level groups the one below. The last has a group a side.

    The blocks of `pinned` nodes stay as they are.
    """

    def __init__(self, nodes: Items, levels: Sequence[Ints], model: Model, rng: np.random.Generator) -> None:
        self.levels = list(levels)
        self.pinned: Mask | None = None
        self._nodes, self._model, self._rng = nodes, model, rng
        self._splits, self._upper_splits = itertools.cycle(_SPLITS), itertools.cycle(_SPLITS)
        if len(levels) == 1:
            sides = np.zeros(self.n_blocks, dtype=np.int64)
            if model.nested:
                sides[self.blocks] = nodes.sides
            self.levels.append(sides)

    @property
    def blocks(self) -> Ints:
        return self.levels[0]

    @property
    def n_blocks(self) -> int:
        return int(self.blocks.max()) + 1

    def cost(self) -> float:
        """The description length, less a constant."""
        return self._lowest().cost()

    def quenched_cost(self) -> float:
        """The cost once the nodes have moved downhill. A warm one would favour too few blocks."""
        mover = self._lowest()
        mover.sweep([0, 0])
        return mover.cost()

    def upper_cost(self) -> float:
        """The part of the length that the levels above the blocks can change."""
        return Mover(contracted(self._nodes, self.blocks), self.levels[1:], UPPER, self._model.nested, self._rng).cost()

    def sweep(self, temperatures: Sequence[float], priors: Priors | None = None) -> None:
        """Move single nodes. `priors` take the place of the partition cost."""
        mover = self._lowest(charge=1.0 if priors is None else 0.0)
        mover.sweep(temperatures, priors)
        self._keep(0, mover)

    def settle(self) -> None:
        """Move single nodes downhill until next to nothing is gained."""
        mover = self._lowest()
        for _ in range(_MOST_LAST_SWEEPS):
            if mover.sweep([0]) > -_NEGLIGIBLE * (1 + self._nodes.n_items // 1000):
                break
        self._keep(0, mover)

    def improve_blocks(self, temperature: float, n_sweeps: int = _SWEEPS, charge: float = 1.0) -> None:
        """One round for the lowest level. Sweeps come between splits and merges, to try the new blocks out.

        `charge` is the share of the partition cost that a merge is taken to save.
        """
        mover = self._lowest(int(_SPARE_SHARE * self.n_blocks) + 2)
        mover.split(temperature, _TRIAL * temperature, next(self._splits))
        mover.sweep([temperature] * n_sweeps)
        mover.state.charge[0] = charge
        mover.merge()
        self._keep(0, mover)

    def coarsened(self, share: float, temperature: float) -> Hierarchy:
        """A copy with only a share of the blocks, by the cheapest merges, whatever they cost."""
        result = Hierarchy(self._nodes, self.levels, self._model, self._rng)
        mover, wanted = result._lowest(), int(share * self.n_blocks)
        while (n_blocks := mover.state.n_blocks) > wanted:
            # Two blocks often choose each other, so it takes up to twice as many as the merges that are wanted.
            mover.merge(_ANY_COST, share=min(1.5 * (1 - wanted / n_blocks), 0.6))
            mover.sweep([temperature])
            if mover.state.n_blocks == n_blocks:
                break
        result._keep(0, mover)
        return result

    def improve_upper_levels(self, temperature: float, spare_share: float = _SPARE_SHARE) -> None:
        """One round for each level above the blocks. A split of the top makes a new level."""
        by, items, level = next(self._upper_splits), self._nodes, 1
        while self._model.nested and level < len(self.levels):
            items = contracted(items, self.levels[level - 1])
            if items.n_items > 2:
                levels = self.levels[level:]
                n_groups = int(levels[0].max()) + 1
                if len(levels) == 1:
                    levels.append(np.arange(n_groups))
                mover = Mover(items, levels, UPPER, True, self._rng, n_spare=int(spare_share * n_groups) + 2)
                mover.split(temperature, _UPPER_TRIAL * temperature, by)
                mover.sweep([temperature] * _UPPER_SWEEPS)
                mover.merge()
                self._keep(level, mover)
            level += 1

    def grow_upper_levels(self, temperature: float) -> None:
        """Build the levels above the blocks from the top down: a round can double each level's groups."""
        for _ in range(min(self.n_blocks.bit_length(), _GROWING_ROUNDS)):
            self.improve_upper_levels(temperature, spare_share=1)

    def _lowest(self, n_spare: int = 0, charge: float = 1.0) -> Mover:
        form = CORRECTED if self._model.degree_corrected else UNCORRECTED
        return Mover(
            self._nodes,
            self.levels,
            form,
            self._model.nested,
            self._rng,
            n_spare=n_spare,
            pinned=self.pinned,
            charge=charge,
        )

    def _keep(self, level: int, mover: Mover) -> None:
        """Take the mover's levels, bar those that group nothing."""
        levels = self.levels[:level] + mover.state.levels()
        self.levels = levels[:2]
        for partition in levels[2:]:
            below = self.levels[-1]
            if below.max() + 1 == len(below) or partition.max() + 1 == len(partition):
                self.levels[-1] = partition[below]
            else:
                self.levels.append(partition)
