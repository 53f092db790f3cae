"""The moves on one level of a hierarchy, as Python calls them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from metatest.model.arrays import Ints, Mask
from metatest.model.terms import Priors
from metatest.sbm.moves import passes
from metatest.sbm.moves.costs import total_cost
from metatest.sbm.moves.items import Items, members_by_block
from metatest.sbm.moves.load import new_load
from metatest.sbm.moves.shortlist import MOST_BLOCKS, new_gains, renew
from metatest.sbm.moves.state import UPPER, new_state
from metatest.sbm.moves.visit import new_choices

# How many blocks get an exact cost. First-order gains are rougher for upper levels, and for whole blocks.
_FOR_A_NODE, _FOR_A_GROUP, _FOR_A_MERGE, _FOR_A_PART = 3, 4, 5, 2
_FIRM = 2.5  # a lead, in units of the temperature, at which an item stays put 92% of the time
_COLDEST = 0.3  # below this temperature, an item's neighbours move more often than chance moves it
_SETTLING_SWEEPS = 2  # of a block's members, between the parts of a split


class Mover:
    """Moves items among the blocks of `levels[0]`. Each move returns its change in length.

    The blocks of `pinned` items neither gain nor lose members. `charge` weighs the blocks' partition cost.
    """

    def __init__(
        self,
        items: Items,
        levels: Sequence[Ints],
        form: int,
        nested: bool,
        rng: np.random.Generator,
        *,
        n_spare: int = 0,
        pinned: Mask | None = None,
        charge: float = 1.0,
    ) -> None:
        n_spare = max(min(n_spare, MOST_BLOCKS - int(levels[0].max()) - 1), 0)
        self.state = state = new_state(items, levels, form, nested, n_spare)
        state.charge[0] = charge
        self._items, self._rng = items, rng
        self._gains, self._choices = new_gains(state), new_choices(state, int(rng.integers(2**63)))
        self._arguments = (items, state, new_load(state), self._gains, self._choices)
        self._closed = np.zeros(state.first[1], dtype=bool)
        if pinned is not None:
            self._closed[state.blocks[pinned]] = True

    def cost(self) -> float:
        return total_cost(self.state)

    def sweep(self, temperatures: Iterable[float], priors: Priors | None = None) -> float:
        """One sweep at each temperature. `priors` are added to the costs that decide, but not to the change."""
        order = np.flatnonzero(~self._closed[self.state.blocks])
        rests = np.zeros(self._items.n_items, dtype=np.int64)
        field, base = passes.no_field(self._items.n_items), np.zeros(len(self._closed))
        if priors is not None:
            base[: len(priors.base)], bonus = priors
            field = passes.Field(
                bonus.indptr.astype(np.int64), bonus.indices.astype(np.int64), bonus.data.astype(float)
            )
        n_shortlisted = _FOR_A_GROUP if self.state.form == UPPER else _FOR_A_NODE
        change = 0.0
        self._choices.bias[:] = -base
        for temperature in temperatures:
            renew(self.state, self._gains, self._closed)
            self._gains.item[:] += base
            firm = _FIRM * max(temperature, _COLDEST)
            change += passes.sweep(*self._arguments, field, order, rests, n_shortlisted, float(temperature), firm)
        self._choices.bias[:] = 0
        return change

    def merge(self, allowance: float = 0.0, share: float = 1.0) -> float:
        """Make the merges that cost under `allowance`, cheapest first, for up to a share of the blocks."""
        renew(self.state, self._gains, self._closed)
        members, bounds = members_by_block(self.state.blocks, len(self._closed))
        order, prices = self._open_blocks(), np.zeros(len(self._closed))
        passes.merge(*self._arguments, members, bounds, order, _FOR_A_MERGE, -passes.NEVER, prices)
        order = order[np.argsort(prices[order], kind="stable")][: int(share * len(order)) + 1]
        order = order[prices[order] < allowance]
        return passes.merge(*self._arguments, members, bounds, order, _FOR_A_MERGE, float(allowance), prices)

    def split(self, temperature: float, allowance: float = 0.0, by: str = "links") -> float:
        """Try to split each block, starting from a part that is connected, or of low degree, or random."""
        renew(self.state, self._gains, self._closed)
        shuffle = self._rng.permutation(self._items.n_items)
        if by == "degree":
            shuffle = shuffle[np.argsort(self._items.degrees.sum(axis=0)[shuffle], kind="stable")]
        members, bounds = members_by_block(self.state.blocks[shuffle], len(self._closed))
        order = self._rng.permutation(self._open_blocks())
        return passes.split(
            *self._arguments,
            shuffle[members],
            bounds,
            order,
            np.empty_like(members),
            by == "links",
            _SETTLING_SWEEPS,
            _FOR_A_PART,
            float(temperature),
            float(allowance),
        )

    def _open_blocks(self) -> Ints:
        return np.flatnonzero((self.state.size[: len(self._closed)] > 0) & ~self._closed)
