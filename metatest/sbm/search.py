"""Single searches for a short description. Each is one task, and follows from its seed alone."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from metatest.model.arrays import UNLABELLED, Ints, renumber, with_unlabelled_group
from metatest.sbm.candidates import Candidate, Model, shortest
from metatest.sbm.codes import node_log_priors
from metatest.sbm.library import seeded_graph, set_field
from metatest.sbm.state import MANY_BLOCKS, State, cooling
from metatest.stats.spectral import spectral_groups

SMALL_NETWORK = 1000  # edges: below this, graph-tool's own slower search is cheap enough to add
_MOST_FIELD_VALUES = 30_000_000
_MOST_STARTING_BLOCKS = 600
_FEW_BLOCKS = 30
_FORBIDDEN = -1e6


@dataclass(frozen=True)
class Search:
    edges: Ints
    n_nodes: int
    model: Model
    steps: int

    def one_block(self, seed: int) -> list[Candidate]:
        with seeded_graph(self.edges, self.n_nodes, seed) as graph:
            return [State(graph, self.model, (np.zeros(self.n_nodes, dtype=np.int64),)).candidate()]

    def plain(self, seed: int) -> list[Candidate]:
        """One restart without labels: too many spectral blocks, merged down, then annealed."""
        with seeded_graph(self.edges, self.n_nodes, seed) as graph:
            n_blocks = min(int(2 * math.sqrt(len(self.edges))), self.n_nodes // 2, _MOST_STARTING_BLOCKS)
            state = State(
                graph,
                self.model,
                self._levels(spectral_groups(self.edges, self.n_nodes, n_blocks, seed), seed),
            )
            state.rebuild_hierarchy()
            state = self._merge(graph, state)
            found = [self._anneal(state), self._settle(state, seed)]
            if len(self.edges) < SMALL_NETWORK:
                state = State(graph, self.model, (np.zeros(self.n_nodes, dtype=np.int64),))
                for _ in range(2):
                    state.agglomerate()
                    state.rebuild_hierarchy()
                found += [state.candidate(), self._anneal(state)]
            return found

    def fixed(self, blocks: Ints, seed: int) -> list[Candidate]:
        """The best hierarchy above blocks that stay as they are."""
        with seeded_graph(self.edges, self.n_nodes, seed) as graph:
            found = [State(graph, self.model, (blocks,)).candidate()]
            state = State(graph, self.model, self._levels(blocks, seed))
            state.rebuild_hierarchy()
            found.append(state.candidate())
            for beta in cooling(self.steps):
                state.move_hierarchy(beta, 10)
            return [shortest([*found, state.candidate()])]

    def around_labels(self, labels: Ints, plain: Candidate, then_free: bool, seed: int) -> list[Candidate]:
        """Keep the labels as blocks and fit the unlabelled nodes, starting from a plain fit."""
        loose = np.flatnonzero(labels == UNLABELLED)
        n_labels = int(labels.max()) + 1
        blocks = with_unlabelled_group(labels)
        blocks[loose] += renumber(plain.blocks[loose])
        if not self._field_fits(blocks):
            return []
        with seeded_graph(self.edges, self.n_nodes, seed) as graph:
            # A block past the end of a field takes its last value.
            field = graph.new_vp("vector<double>")
            set_field(field, loose, [np.append(np.full(n_labels, _FORBIDDEN), 0)] * len(loose))
            state = State(graph, self.model, self._levels(blocks, seed), field)
            state.rebuild_hierarchy()
            for beta in cooling(self.steps // 2):
                if len(loose):
                    state.move_nodes(beta, 6, nodes=loose)
                state.move_hierarchy(beta, 8)
            exact = state.candidate()
        return [exact, *self.guided(labels, exact, seed)] if then_free else [exact]

    def guided(self, labels: Ints, start: Candidate, seed: int) -> list[Candidate]:
        """Anneal with each node's prior over blocks set by its label."""
        if not self._field_fits(start.blocks):
            return []
        n_blocks, nodes = int(start.blocks.max()) + 1, np.arange(self.n_nodes)
        with seeded_graph(self.edges, self.n_nodes, seed) as graph:
            field = graph.new_vp("vector<double>")
            state = State(graph, self.model, start.levels, field, own_prior=True)
            for beta in cooling(self.steps // 2, start=0.6):
                set_field(field, nodes, node_log_priors(state.blocks, labels, n_blocks))
                state.move_nodes(beta, 4, new_blocks=False)
                state.move_hierarchy(beta, 5)
            return [state.candidate()]

    def released(self, start: Candidate, seed: int) -> list[Candidate]:
        """A plain search that starts from a given partition."""
        with seeded_graph(self.edges, self.n_nodes, seed) as graph:
            # Labels that are a good start need few steps, and more would not rescue the others.
            brief = replace(self, steps=max(self.steps // 3, 3))
            merged = brief._merge(graph, State(graph, self.model, start.levels))
            return [merged.candidate(), brief._anneal(merged)]

    def _levels(self, blocks: Ints, seed: int) -> tuple[Ints, ...]:
        """Many blocks get a first level above them. That level is not degree-corrected, so degree counts."""
        n_blocks = int(blocks.max()) + 1
        if n_blocks <= MANY_BLOCKS or not self.model.nested:
            return (blocks,)
        n_groups = min(n_blocks // 3, 200)
        return blocks, spectral_groups(blocks[self.edges], n_blocks, n_groups, seed, degree_weight=0.7)

    def _field_fits(self, blocks: Ints) -> bool:
        return self.n_nodes * (int(blocks.max()) + 1) <= _MOST_FIELD_VALUES

    def _merge(self, graph: object, state: State) -> State:
        """Merge until few blocks go. Warm sweeps first undo the overfitting that would keep them apart."""
        while True:
            before = state.n_blocks
            state.move_nodes(1.0, max(self.steps, 4))
            state.merge_down()
            if before > _FEW_BLOCKS:  # a new state forgets the emptied blocks, which slow every move
                state = State(graph, self.model, state.candidate().levels)
            state.rebuild_hierarchy()
            if state.n_blocks > 0.85 * before:
                return state

    def _settle(self, state: State, seed: int) -> Candidate:
        """Join the blocks that annealing left in pieces. If there were many, the hierarchy was built for the pieces."""
        start = state.n_blocks
        while True:
            before = state.n_blocks
            state.merge_pairs()
            state.move_nodes(math.inf, 2)
            state.move_hierarchy(math.inf, 5)
            if state.n_blocks > 0.97 * before:
                break
        fit = state.candidate()
        return shortest([fit, *self.fixed(fit.blocks, seed)]) if state.n_blocks < 0.95 * start else fit

    def _anneal(self, state: State) -> Candidate:
        for step, beta in enumerate(cooling(self.steps, start=0.9)):
            state.move_nodes(beta, 10)
            if step % 2:
                state.split_and_merge(beta)
            state.move_hierarchy(beta, 5)
        return state.candidate()
