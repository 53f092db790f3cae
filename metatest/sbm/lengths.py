"""The five description lengths: which searches run, and how what they find is scored."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Ints
from metatest.model.errors import check_choice
from metatest.model.graph import Graph
from metatest.model.terms import Terms
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.sbm.candidates import Candidate, Model, shortest
from metatest.sbm.library import require_graph_tool, version
from metatest.sbm.moves.items import node_items
from metatest.sbm.scoring import Scorer
from metatest.sbm.search import Levels, Search
from metatest.sbm.weights import weight_scores


class Effort(NamedTuple):
    restarts: int
    rounds: int
    shuffles: int


EFFORTS = {"quick": Effort(1, 6, 2), "normal": Effort(2, 12, 3), "thorough": Effort(6, 60, 6)}
_ONE_THREAD_EDGES = 2_000  # below this, Python does most of the work, and threads would only wait for each other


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
    best = math.inf, pool[0]
    for candidate in sorted(dict.fromkeys(pool), key=lambda candidate: candidate.length):
        # Most of a ranking's candidates would lose even if their blocks cost nothing.
        if candidate.length_given_blocks < best[0]:
            length = candidate.length_given_blocks + terms.cost(candidate.blocks)
            best = min(best, (length, candidate), key=lambda pair: pair[0])
    return best


@dataclass
class _Batch:
    """Searches that run together. What each proposes is scored into the list that `add` returned for it."""

    seed: int
    tasks: list[Callable[[], list[Levels]]] = field(default_factory=list)
    outputs: list[list[Candidate]] = field(default_factory=list)

    def add(self, search: Callable[[int], list[Levels]], name: str, number: int = 0) -> list[Candidate]:
        # The seed leaves out the annotation's position, so that the order of a ranking's inputs does not matter.
        self.tasks.append(partial(search, derive(self.seed, name, number)))
        self.outputs.append([])
        return self.outputs[-1]

    def run(self, what: str, score: Scorer, n_jobs: int | None, small: bool) -> None:
        if self.tasks:
            results = run_tasks(what, self.tasks, n_jobs=n_jobs, prefer="threads", small=small)
            for output, proposals in zip(self.outputs, results, strict=True):
                output += map(score, proposals)


def fit_all(
    graph: Graph,
    hypotheses: Sequence[Hypothesis],
    model: Model,
    effort: Effort,
    seed: int,
    n_jobs: int | None,
) -> Fits:
    """One plain fit, and the fits of each hypothesis. Every partition found competes under every code."""
    scores = weight_scores(graph)
    score = Scorer(graph, scores, model)
    search = Search(graph, node_items(graph, scores), model, effort.rounds)
    small = graph.n_edges < _ONE_THREAD_EDGES
    null = score(search.one_block())

    first = _Batch(seed)
    restarts = [first.add(search.plain, "plain", number) for number in range(effort.restarts)]
    labelled, shuffled = [], []
    for hypothesis in hypotheses:
        copies = [hypothesis.terms.labels] * 2 if hypothesis.label_lengths else []
        labelled.append(_add_fixed(first, search, "labels", copies))
        shuffled.append(_add_fixed(first, search, "chance", hypothesis.shuffles if hypothesis.label_lengths else []))
    first.run("Fitting block models", score, n_jobs, small)
    blind = sorted((shortest([null, *restart]) for restart in restarts), key=lambda candidate: candidate.length)

    second, start = _Batch(seed), list(blind[0].levels)
    for hypothesis in hypotheses:
        if hypothesis.aware_search:
            second.add(partial(search.from_labels, hypothesis.terms, start, hypothesis.derived), "from labels")
        if hypothesis.aware_search and not hypothesis.derived:
            second.add(partial(search.guided, hypothesis.terms, start), "guided")
    second.run("Fitting with the labels", score, n_jobs, small)

    pool = _joined([[null], *restarts, *map(_joined, labelled), *second.outputs])
    plain = shortest(pool)
    annotations = [
        _label_fit(hypothesis, plain, pool, _joined(runs), _joined(shuffles))
        for hypothesis, runs, shuffles in zip(hypotheses, labelled, shuffled, strict=True)
    ]
    return Fits(null.length, plain, blind, pool, annotations, version())


def _add_fixed(batch: _Batch, search: Search, name: str, versions: Sequence[Ints]) -> list[list[Candidate]]:
    return [batch.add(partial(search.fixed, labels), name, number) for number, labels in enumerate(versions)]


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
