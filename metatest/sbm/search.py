"""Single searches for a short description. Each proposes hierarchies, and follows from its seed alone."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from metatest.model.arrays import UNLABELLED, Floats, Ints, renumber, with_unlabelled_group
from metatest.model.graph import Graph
from metatest.model.terms import Terms
from metatest.runtime.seeds import derive
from metatest.sbm.candidates import Model
from metatest.sbm.cliques import with_cliques_apart
from metatest.sbm.hierarchy import Hierarchy
from metatest.sbm.moves.items import Items
from metatest.sbm.moves.shortlist import MOST_BLOCKS
from metatest.stats.spectral import spectral_blocks

Levels: TypeAlias = list[Ints]

_STARTING_BLOCKS = 4.0  # times the square root of the edges: more than a fit keeps, as merging is surer than splitting
_HOT = 1.15  # at 1, full sweeps would sample the posterior; those that draw from a shortlist run a little colder
_COOL = 0.2  # little moves between this and zero
_WARM = 0.6  # enough to loosen a good start, but not to forget it
_KEPT = (0.55, 0.8)  # of the blocks, in trials with fewer: long steps first, then short ones
_CHARGE = 0.5  # terms predict much of a partition, so that a merge saves only a part of its plain cost
_GUIDED_SWEEPS = 5  # for each set of priors, which can cost as much as several sweeps
# On a tiny network the best fit is within reach, and several short searches find it more often than a long one.
# The same holds for the hierarchy above a few blocks.
_TINY_EDGES, _FEW_BLOCKS, _SHORT_ATTEMPTS = 1000, 40, 3


@dataclass(frozen=True, eq=False)
class Search:
    """`rounds` is the length of a plain restart's annealing. The other searches take a share of it."""

    graph: Graph
    nodes: Items
    model: Model
    rounds: int

    def one_block(self) -> Levels:
        return [self.nodes.sides] if self.graph.sides is not None else [np.zeros(self.graph.n_nodes, dtype=np.int64)]

    def plain(self, seed: int) -> list[Levels]:
        """One restart without labels: too many spectral blocks, a hierarchy above them, and annealing."""
        seeds = [derive(seed, number) for number in range(_SHORT_ATTEMPTS)]
        if self.graph.n_edges >= _TINY_EDGES:
            best = self._or_with_cliques(self._attempt(self.rounds, _KEPT, seed), seed)
        else:  # trials of fewer blocks can mislead here, so the attempts differ in them
            plans = zip([(), _KEPT[:1], _KEPT[1:]], seeds, strict=True)
            best = min((self._attempt(self.rounds // 2, *plan) for plan in plans), key=Hierarchy.cost)
        if 2 < best.n_blocks <= _FEW_BLOCKS:
            rebuilt = [self._above(best.blocks, self.rounds // 4, attempt) for attempt in seeds]
            best = min(best, *rebuilt, key=Hierarchy.upper_cost)
        return [best.levels]

    def fixed(self, labels: Ints, seed: int) -> list[Levels]:
        """The best hierarchy above blocks that are the labels."""
        blocks = self._by_side(with_unlabelled_group(labels))
        bare, built = self._start([blocks], seed), self._above(blocks, self.rounds, seed)
        return [min(bare, built, key=Hierarchy.upper_cost).levels]

    def from_labels(self, terms: Terms, plain: Levels, derived: bool, seed: int) -> list[Levels]:
        """Start from the labels as blocks, with the unlabelled nodes as in a plain fit.

        First only those nodes move. Then all do: once under the plain code, and once guided by the terms.
        """
        labels, labelled = terms.labels, terms.labels != UNLABELLED
        blocks = self._by_side(np.where(labelled, labels, labels.max() + 1 + plain[0]))
        if blocks.max() >= MOST_BLOCKS:
            return []  # more labels than a fit can have blocks: the search that starts from the plain fit remains
        hierarchy = self._above(blocks, 0, seed)
        hierarchy.pinned = labelled
        temperatures = np.linspace(_WARM, _COOL, self.rounds // 3)
        exact = _cool(hierarchy, temperatures)
        released = _cool(self._start(exact, seed), temperatures)
        return [exact, released] if derived else [exact, released, *self.guided(terms, exact, seed)]

    def guided(self, terms: Terms, start: Levels, seed: int) -> list[Levels]:
        """Anneal with each node's prior over blocks set by its terms."""
        hierarchy = self._start(start, seed)
        for temperature in np.linspace(1, 0, max(self.rounds // 2, 2)):
            hierarchy.improve_blocks(temperature, n_sweeps=0, charge=_CHARGE)
            hierarchy.sweep([temperature] * _GUIDED_SWEEPS, terms.priors(hierarchy.blocks))
            hierarchy.improve_upper_levels(temperature)
        return [hierarchy.levels]

    def _attempt(self, n_rounds: int, trial_shares: Sequence[float], seed: int) -> Hierarchy:
        n_blocks = min(int(_STARTING_BLOCKS * math.sqrt(self.graph.n_edges)), self.graph.n_nodes // 3, MOST_BLOCKS // 2)
        hierarchy = self._start([spectral_blocks(self.graph, n_blocks, seed)], seed)
        hierarchy.sweep([_WARM] * 2)
        hierarchy.grow_upper_levels(_HOT)
        hot, cooler = np.split(np.linspace(_HOT, _COOL, n_rounds), [max(n_rounds // 4, 2)])
        _anneal(hierarchy, hot)
        for share in trial_shares:
            hierarchy = _coarsest_that_pays(hierarchy, share, hot[-1])
        _cool(hierarchy, cooler)
        return hierarchy

    def _or_with_cliques(self, hierarchy: Hierarchy, seed: int) -> Hierarchy:
        blocks = with_cliques_apart(self.graph, hierarchy.blocks, MOST_BLOCKS // 2)
        if blocks is None:
            return hierarchy
        trial = self._above(blocks, 2, seed)
        _cool(trial, np.array([_COOL]))  # any warmer, and they would dissolve
        return min(hierarchy, trial, key=Hierarchy.cost)

    def _above(self, blocks: Ints, n_rounds: int, seed: int) -> Hierarchy:
        hierarchy = self._start([blocks], seed)
        hierarchy.grow_upper_levels(_HOT)
        for temperature in np.append(np.linspace(_HOT, _COOL, n_rounds), 0):
            hierarchy.improve_upper_levels(temperature)
        return hierarchy

    def _start(self, levels: Levels, seed: int) -> Hierarchy:
        return Hierarchy(self.nodes, levels, self.model, np.random.default_rng(seed))

    def _by_side(self, groups: Ints) -> Ints:
        return renumber(2 * groups.astype(np.int64) + self.nodes.sides)


def _anneal(hierarchy: Hierarchy, temperatures: Floats) -> None:
    for temperature in temperatures:
        hierarchy.improve_blocks(temperature)
        hierarchy.improve_upper_levels(temperature)


def _cool(hierarchy: Hierarchy, temperatures: Floats) -> Levels:
    """Anneal, and end at zero, where last sweeps settle what the merges left."""
    _anneal(hierarchy, np.append(temperatures, 0))
    hierarchy.settle()
    return hierarchy.levels


def _coarsest_that_pays(hierarchy: Hierarchy, share: float, temperature: float) -> Hierarchy:
    """Keep only a share of the blocks, again and again, for as long as that shortens the description.

    Too many blocks fit the noise so well that no single merge pays: the gain shows only once many have merged, and
    their nodes have moved.
    """
    cost = hierarchy.quenched_cost()
    while hierarchy.n_blocks > 2:
        trial = hierarchy.coarsened(share, temperature)
        trial.improve_upper_levels(temperature)
        _anneal(trial, np.array([temperature]))
        trial_cost = trial.quenched_cost()
        if trial_cost >= cost:
            break
        n_before, hierarchy, cost = hierarchy.n_blocks, trial, trial_cost
        if trial.n_blocks >= n_before:  # splits undid the merges
            break
    return hierarchy
