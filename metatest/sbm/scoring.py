"""Description lengths, as graph-tool computes them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.model.graph import Graph
from metatest.sbm.candidates import Candidate, Model
from metatest.sbm.library import graph_tool, one_thread
from metatest.sbm.moves.costs import MEAN_PRIOR, VARIANCE_PRIOR
from metatest.sbm.moves.counting import exact_log_partitions

_TABULATED = 10_000  # the largest total degree of a block for which graph-tool counts degree sequences exactly
_PRIOR = {"m0": 0.0, "k0": MEAN_PRIOR, "v0": 1.0, "nu0": VARIANCE_PRIOR}
_STEP = 2.0**-20  # lengths are rounded down to this. Later digits depend on whether other code built that table


class Scorer:
    """Scores hierarchies of one graph. `scores` are its weights as they are modelled, if they are."""

    def __init__(self, graph: Graph, scores: Floats | None, model: Model) -> None:
        self._model = model
        self._known: dict[bytes, Candidate] = {}
        self._graph = graph_tool().Graph(directed=graph.directed)
        self._graph.add_vertex(graph.n_nodes)
        self._graph.add_edge_list(np.array(graph.edges, dtype=np.int64))
        self._sides = None if graph.sides is None else self._graph.new_vp("int64_t", vals=graph.sides)
        self._scores = None if scores is None else self._graph.new_ep("double", vals=scores)

    def __call__(self, levels: Sequence[Ints]) -> Candidate:
        """The last level must have one group, or one a side. A flat model ignores all but the first."""
        levels = _in_standard_order(levels if self._model.nested else levels[:1])
        key = b"".join(level.tobytes() for level in levels)
        if key not in self._known:  # on a small network, most searches end in the same place
            self._known[key] = self._candidate(levels)
        return self._known[key]

    def _candidate(self, levels: list[Ints]) -> Candidate:
        inference = graph_tool().inference
        options = {"deg_corr": self._model.degree_corrected, "pclabel": self._sides}
        with one_thread():
            if self._model.nested and (levels[0].any() or self._sides is not None):
                top = [] if self._sides is None else [np.zeros(levels[-1].max() + 1, dtype=np.int64)]
                state = inference.NestedBlockState(
                    self._graph, bs=levels + top, base_type=_state_without_table(), state_args=options
                )
                lowest = state.levels[0]
            else:  # one block has the same length in both models
                state = lowest = _state_without_table()(self._graph, b=levels[0], **options)
            length = state.entropy() + self._table_correction(lowest) + self._weights_length(levels[0])
            partition_cost = lowest.entropy(adjacency=False, degree_dl=False, edges_dl=False)
        return Candidate(tuple(levels), float(length // _STEP * _STEP), float(partition_cost))

    def _weights_length(self, blocks: Ints) -> float:
        """The weights given the edges and blocks. It needs its own state: a nested one fails with a proper prior."""
        if self._scores is None:
            return 0.0
        state = graph_tool().inference.BlockState(
            self._graph, b=blocks, deg_corr=False, recs=[self._scores], rec_types=["real-normal"], rec_params=[_PRIOR]
        )
        return float(state.entropy(adjacency=False, dl=False))

    def _table_correction(self, state: Any) -> float:
        """What the missing table would change: graph-tool approximates the few entries that it lacks."""
        if not self._model.degree_corrected:
            return 0.0
        degrees = [state.mrp.a, state.mrm.a] if self._graph.is_directed() else [state.mrp.a]
        totals, sizes = np.concatenate(degrees), np.tile(state.wr.a, len(degrees))
        totals, sizes = totals[totals <= _TABULATED], sizes[totals <= _TABULATED]
        log_q = graph_tool().inference.blockmodel.libinference.log_q
        used = sum(map(log_q, totals.tolist(), sizes.tolist()))
        return float(exact_log_partitions(totals, sizes).sum() - used)


def _in_standard_order(levels: Sequence[Ints]) -> list[Ints]:
    """Number each level's groups by their first members, and end at the first level that merges nothing."""
    result: list[Ints] = []
    old_numbers = np.arange(len(levels[0]))
    for level in levels:
        if result and level.max() + 1 == len(level):
            break
        groups = level[old_numbers]
        old_numbers = np.argsort(np.unique(groups, return_index=True)[1])
        result.append(np.argsort(old_numbers)[groups])
    return result


@cache
def _state_without_table() -> Any:
    """graph-tool's BlockState, kept from tabulating integer partitions: 0.8 GB, of which a block needs one entry."""

    class State(graph_tool().inference.BlockState):  # type: ignore[misc]
        def get_E(self) -> int:  # these two set the table's size, and play no part in the entropy
            return 0

        def get_N(self) -> int:
            return 0

    return State
