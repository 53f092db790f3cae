"""The five description lengths: which searches run, and how what they find is scored."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Ints, with_unlabelled_group
from metatest.model.errors import check_choice
from metatest.model.graph import Graph
from metatest.model.terms import Terms
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.sbm.candidates import Candidate, Model, shortest
from metatest.sbm.library import require_graph_tool, version
from metatest.sbm.search import SMALL_NETWORK, Search


class Effort(NamedTuple):
    restarts: int
    steps: int
    shuffles: int


EFFORTS = {"quick": Effort(1, 6, 2), "normal": Effort(2, 14, 3), "thorough": Effort(6, 50, 6)}
_CHEAP_EDGES = 20_000  # below this, restarts are cheap enough to add more
_ONE_PROCESS_EDGES = 2_000


@dataclass(frozen=True)
class Lengths:
    """Description lengths of one network, in nats. Shorter is better."""

    null: float
    chance: float
    labels: float
    plain: float
    aware: float


@dataclass(frozen=True)
class LabelFit:
    """What the searches found for one hypothesis.

    `noise` is the spread of chance - labels between runs. All three are NaN without `label_lengths`.
    """

    chance: float
    labels: float
    noise: float
    aware: float
    aware_fit: Candidate


@dataclass(frozen=True)
class Fits:
    """`blind` has the result of each restart that never saw an annotation, shortest first.

    `pool` has every candidate that was scored, bar the shuffles, and `plain` is the shortest of them.
    """

    null: float
    plain: Candidate
    blind: list[Candidate]
    pool: list[Candidate]
    annotations: list[LabelFit]
    version: str

    @property
    def restart_lengths(self) -> list[float]:
        return [candidate.length for candidate in self.blind]


class Hypothesis(NamedTuple):
    """An annotation, and shuffles of its labels. If it was `derived` from the edges, it pays for its partition.

    Without `label_lengths`, no chance and labels lengths are wanted. Without `aware_search`, the aware length is
    that of the best partition that the other searches find.
    """

    terms: Terms
    shuffles: Sequence[Ints] = ()
    derived: bool = False
    label_lengths: bool = True
    aware_search: bool = True


def check_effort(effort: str) -> Effort:
    check_choice("effort", effort, EFFORTS)
    require_graph_tool()
    return EFFORTS[effort]


def best_given(terms: Terms, pool: Sequence[Candidate]) -> tuple[float, Candidate]:
    """The aware length: the shortest of the pool when blocks are coded given the terms. And its candidate."""
    lengths = [candidate.length_given_blocks + terms.cost(candidate.blocks) for candidate in pool]
    return min(lengths), pool[int(np.argmin(lengths))]


@dataclass
class _Batch:
    """Searches that run together. Each adds its candidates to the list that it was given."""

    seed: int
    tasks: list[Callable[[], list[Candidate]]] = field(default_factory=list)
    outputs: list[list[Candidate]] = field(default_factory=list)

    def add(self, search: Callable[[int], list[Candidate]], name: str, number: int = 0) -> list[Candidate]:
        # The seed leaves out the annotation's position, so that the order of a ranking's inputs does not matter.
        self.tasks.append(partial(search, derive(self.seed, name, number)))
        self.outputs.append([])
        return self.outputs[-1]

    def run(self, what: str, n_jobs: int | None, small: bool) -> None:
        if self.tasks:
            results = run_tasks(what, self.tasks, n_jobs=n_jobs, prefer="processes", small=small)
            for output, candidates in zip(self.outputs, results, strict=True):
                output += candidates


def fit_all(
    graph: Graph,
    hypotheses: Sequence[Hypothesis],
    model: Model,
    effort: Effort,
    seed: int,
    n_jobs: int | None,
) -> Fits:
    """One plain fit, and the fits of each hypothesis. Every partition found competes under every code."""
    cheap = effort.restarts > 1 and graph.n_edges < _CHEAP_EDGES
    n_restarts = effort.restarts * (3 if cheap and graph.n_edges >= SMALL_NETWORK else 2 if cheap else 1)
    search = Search(graph.edges, graph.n_nodes, model, effort.steps)
    restart = replace(search, steps=2 * effort.steps) if cheap and graph.n_edges >= SMALL_NETWORK else search
    small = graph.n_edges < _ONE_PROCESS_EDGES or (effort.restarts == 1 and not hypotheses)

    first = _Batch(seed)
    restarts = [first.add(restart.plain, "plain", number) for number in range(n_restarts)]
    null = first.add(search.one_block, "null")
    labelled = [_add_fixed(first, search, "labels", [hypothesis.terms.labels] * 2) for hypothesis in hypotheses]
    shuffled = [_add_fixed(first, search, "chance", hypothesis.shuffles) for hypothesis in hypotheses]
    first.run("Fitting block models", n_jobs, small)
    blind = sorted(map(shortest, restarts), key=lambda candidate: candidate.length)

    second = _Batch(seed)
    for hypothesis, runs in zip(hypotheses, labelled, strict=True):
        if not hypothesis.aware_search:
            continue
        second.add(partial(search.released, shortest(_joined(runs))), "released")
        if not hypothesis.derived:
            labels = hypothesis.terms.labels
            second.add(partial(search.guided, labels, blind[0]), "guided")
            for number, start in enumerate(blind[: effort.restarts]):
                second.add(partial(search.around_labels, labels, start, number == 0), "around", number)
    second.run("Fitting with the labels", n_jobs, small)

    pool = _joined([*restarts, null, *map(_joined, labelled), *second.outputs])
    plain = shortest(null + pool)
    annotations = [
        _label_fit(hypothesis, plain, pool, _joined(runs), _joined(shuffles))
        for hypothesis, runs, shuffles in zip(hypotheses, labelled, shuffled, strict=True)
    ]
    [library] = run_tasks("Finishing", [version], n_jobs=n_jobs, prefer="processes", small=small)
    return Fits(null[0].length, plain, blind, pool, annotations, library)


def _add_fixed(batch: _Batch, search: Search, name: str, versions: Sequence[Ints]) -> list[list[Candidate]]:
    return [
        batch.add(partial(search.fixed, with_unlabelled_group(labels)), name, number)
        for number, labels in enumerate(versions)
    ]


def _joined(lists: Sequence[list[Candidate]]) -> list[Candidate]:
    return [candidate for candidates in lists for candidate in candidates]


def _label_fit(
    hypothesis: Hypothesis,
    plain: Candidate,
    pool: list[Candidate],
    labelled: list[Candidate],
    shuffled: list[Candidate],
) -> LabelFit:
    aware = (plain.length, plain) if hypothesis.derived else best_given(hypothesis.terms, pool)
    if not hypothesis.label_lengths:
        return LabelFit(math.nan, math.nan, math.nan, *aware)
    free = 0.0 if hypothesis.derived else labelled[0].partition_cost
    labels, chance = (np.array([fit.length for fit in fits]) - free for fits in (labelled, shuffled or labelled))
    noise = float(np.hypot(labels.std(ddof=1), chance.std(ddof=1) / np.sqrt(len(chance))))
    return LabelFit(float(chance.mean()), float(labels.min()), noise, *aware)
