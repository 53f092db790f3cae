"""A block model being optimised: one set of moves over graph-tool's flat and nested states."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from metatest.model.arrays import Ints
from metatest.sbm.candidates import Candidate as Candidate
from metatest.sbm.candidates import Model as Model
from metatest.sbm.codes import partition_cost
from metatest.sbm.library import graph_tool

MANY_BLOCKS = 300
_MOST_LEVELS = 8
_MOST_BLOCKS_IN_A_MATRIX = 1500
_NEIGHBOURLY = 0.3  # graph-tool's c: mostly propose a block that a neighbour's block links to


def _lowest_level(graph: Any, **options: Any) -> Any:
    """Upper levels inherit `dense_bg`. They have few groups, so they can afford a matrix even if this cannot."""
    state = graph_tool().inference.BlockState(graph, **options)
    state.dense_bg = True
    return state


class State:
    """`field` is a vertex property of log priors over blocks. With `own_prior`, it replaces P(b) in moves."""

    def __init__(
        self, graph: Any, model: Model, levels: tuple[Ints, ...], field: Any = None, own_prior: bool = False
    ) -> None:
        inference = graph_tool().inference
        options = {
            "deg_corr": model.degree_corrected,
            "bfield": field,
            "dense_bg": levels[0].max() < _MOST_BLOCKS_IN_A_MATRIX,
        }
        self._graph = graph
        self._lowest: dict[str, Any] = {"entropy_args": {"partition_dl": not own_prior}}
        if model.nested:
            n_levels = min(max(int(math.log(len(levels[0]), 3)) + 1, 4), _MOST_LEVELS)
            padding = [np.zeros(1, dtype=np.int64)] * (n_levels - len(levels))
            self._state = inference.NestedBlockState(
                graph, bs=[*levels, *padding], base_type=_lowest_level, state_args=options
            )
            self._levels = self._state.levels
            self._lowest["ls"] = [0]
        else:
            self._state = inference.BlockState(graph, b=levels[0], **options)
            self._levels = [self._state]
        self._has_field = field is not None
        self._model = model

    @property
    def blocks(self) -> Ints:
        return np.array(self._levels[0].b.a)

    @property
    def n_blocks(self) -> int:
        return int(self._levels[0].get_nonempty_B())

    def candidate(self) -> Candidate:
        levels = []
        occupied: Any = slice(None)
        for level in self._levels:
            occupied, codes = np.unique(level.b.a[occupied], return_inverse=True)
            levels.append(codes)
        # graph-tool's entropy would include the field.
        scored = State(self._graph, self._model, tuple(levels)) if self._has_field else self
        return Candidate(tuple(levels), float(scored._state.entropy()), partition_cost(levels[0]))

    def move_nodes(self, beta: float, sweeps: int, *, nodes: Ints | None = None, new_blocks: bool = True) -> None:
        self._state.mcmc_sweep(
            beta=beta, niter=sweeps, c=_NEIGHBOURLY, d=0.001 * new_blocks, vertices=nodes, **self._lowest
        )

    def split_and_merge(self, beta: float) -> None:
        # A proposal costs a few sweeps of its blocks, so the fewer and larger they are, the fewer we make.
        singles = 4 * self._graph.num_vertices() // min(self.n_blocks // 2 + 2, 32)
        self._state.multiflip_mcmc_sweep(
            beta=beta, c=_NEIGHBOURLY, psingle=singles, pmerge=2, gibbs_sweeps=2, **self._lowest
        )

    def merge_pairs(self) -> None:
        """Greedy merges alone. Unlike those of merge_down, they can join blocks of different upper groups."""
        only_merges = {"psingle": 0, "psplit": 0, "pmergesplit": 0}
        self._state.multiflip_mcmc_sweep(beta=math.inf, c=0.01, niter=0.3, **only_merges, **self._lowest)

    def merge_down(self, level: int = 0) -> None:
        """Search the partitions that merging a level's groups leads to. Merges stay within upper groups."""
        own = self._levels[level]
        n_groups = own.get_nonempty_B()
        if n_groups == (self._levels[level + 1].get_nonempty_B() if self._model.nested else 1):
            return  # there is nothing to merge, and graph-tool 2.98 would crash
        options = {
            "b_max": own.b.copy(),
            "B_max": n_groups,
            "B_min": max(n_groups // 3, 1),
            "c": _NEIGHBOURLY,
        }
        options |= {"mh_sweeps": 1, "r": 0.85, "random_bisect": False}
        if level:  # the nested state would not pass these options up
            own.multilevel_mcmc_sweep(entropy_args=self._state.hentropy_args, **options)
        else:
            self._state.multilevel_mcmc_sweep(**options, **self._lowest)

    def agglomerate(self) -> None:
        """graph-tool's own search, from one node a block: thorough, and slow on large networks."""
        self._state.multilevel_mcmc_sweep(**self._lowest)

    def rebuild_hierarchy(self) -> None:
        for level in self._upper_levels():
            n_below = self._levels[level - 1].get_nonempty_B()
            if n_below > MANY_BLOCKS:
                self._refine_level(level)
            elif n_below > 1:
                self._state.multilevel_mcmc_sweep(ls=[level], mh_sweeps=3, merge_sweeps=5)

    def _refine_level(self, level: int) -> None:
        """Improve a level's groups where building them again from single blocks would take cubic time."""
        while True:
            before = self._levels[level].get_nonempty_B()
            self._state.mcmc_sweep(ls=[level], beta=1.0, niter=10, c=_NEIGHBOURLY, d=0.001)
            self.merge_down(level)
            if self._levels[level].get_nonempty_B() > 0.7 * before:
                return

    def move_hierarchy(self, beta: float, sweeps: int) -> None:
        if levels := [level for level in self._upper_levels() if self._levels[level - 1].get_nonempty_B() > 1]:
            self._state.multiflip_mcmc_sweep(
                ls=levels, niter=sweeps, beta=beta, psingle=max(self.n_blocks, 50), gibbs_sweeps=2
            )

    def _upper_levels(self) -> range:
        return range(1, len(self._levels) - 1)  # the top stays one block


def cooling(steps: int, start: float = 1.0) -> list[float]:
    """Inverse temperatures for a temperature that falls evenly from `start` to zero."""
    return [*(1 / np.linspace(start, 0, steps)[:-1]), math.inf]
