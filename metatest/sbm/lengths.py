"""The five description lengths: which searches run, and how what they find is scored."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Ints, with_unlabelled_group
from metatest.model.errors import check_choice
from metatest.model.graph import Graph
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.sbm.codes import cost_given_labels, partition_cost
from metatest.sbm.library import require_graph_tool, version
from metatest.sbm.search import SMALL_NETWORK, Search, shortest
from metatest.sbm.state import Candidate, Model

Key = tuple[str, int, int]  # the kind of search, its annotation, and its number
Tasks = dict[Key, Callable[[int], list[Candidate]]]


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
    """What the searches found for one annotation. `noise` is the spread of chance - labels between runs."""

    chance: float
    labels: float
    noise: float
    aware: float
    aware_fit: Candidate


@dataclass(frozen=True)
class Fits:
    null: float
    plain: Candidate
    restart_lengths: list[float]
    annotations: list[LabelFit]
    version: str


class Hypothesis(NamedTuple):
    """Labels, shuffles of them, and whether they were made from the edges and so must pay their way."""

    labels: Ints
    shuffles: Sequence[Ints] = ()
    derived: bool = False


def check_effort(effort: str) -> Effort:
    check_choice("effort", effort, EFFORTS)
    require_graph_tool()
    return EFFORTS[effort]


def fit_all(
    graph: Graph,
    hypotheses: Sequence[Hypothesis],
    model: Model,
    effort: Effort,
    seed: int,
    n_jobs: int | None,
) -> Fits:
    """One plain fit, and the fits of each hypothesis. Every partition found competes under every code."""
    edges, n_nodes = graph.edges, graph.n_nodes
    cheap = effort.restarts > 1 and len(edges) < _CHEAP_EDGES
    n_restarts = effort.restarts * (3 if cheap and len(edges) >= SMALL_NETWORK else 2 if cheap else 1)
    search = Search(edges, n_nodes, model, effort.steps)
    restart = replace(search, steps=2 * effort.steps) if cheap and len(edges) >= SMALL_NETWORK else search
    small = len(edges) < _ONE_PROCESS_EDGES or (effort.restarts == 1 and not hypotheses)

    def run(what: str, tasks: Tasks) -> dict[Key, list[Candidate]]:
        # The seed leaves out the annotation's position, so that the order of a ranking's inputs does not matter.
        seeded = [partial(task, derive(seed, kind, number)) for (kind, _, number), task in tasks.items()]
        return dict(zip(tasks, run_tasks(what, seeded, n_jobs=n_jobs, prefer="processes", small=small), strict=True))

    tasks: Tasks = {("plain", 0, number): restart.plain for number in range(n_restarts)}
    tasks["null", 0, 0] = search.one_block
    for index, hypothesis in enumerate(hypotheses):
        for kind, versions in (("labels", [hypothesis.labels] * 2), ("chance", hypothesis.shuffles)):
            for number, labels in enumerate(versions):
                tasks[kind, index, number] = partial(search.fixed, with_unlabelled_group(labels))
    found = run("Fitting block models", tasks)
    restarts = sorted((shortest(found["plain", 0, number]) for number in range(n_restarts)), key=lambda fit: fit.length)

    tasks = {}
    for index, hypothesis in enumerate(hypotheses):
        tasks["released", index, 0] = partial(
            search.released, shortest(found["labels", index, 0] + found["labels", index, 1])
        )
        if not hypothesis.derived:
            tasks["guided", index, 0] = partial(search.guided, hypothesis.labels, restarts[0])
            for number, start in enumerate(restarts[: effort.restarts]):
                tasks["around", index, number] = partial(search.around_labels, hypothesis.labels, start, number == 0)
    if tasks:
        found |= run("Fitting with the labels", tasks)

    pool = [candidate for (kind, _, _), candidates in found.items() if kind != "chance" for candidate in candidates]
    plain = shortest(found["null", 0, 0] + pool)
    fits = [
        _score(
            hypothesis,
            plain,
            pool,
            *([found[key][0] for key in found if key[:2] == (kind, index)] for kind in ("labels", "chance")),
        )
        for index, hypothesis in enumerate(hypotheses)
    ]
    [library] = run_tasks("Finishing", [version], n_jobs=n_jobs, prefer="processes", small=small)
    return Fits(found["null", 0, 0][0].length, plain, [one.length for one in restarts], fits, library)


def _score(
    hypothesis: Hypothesis,
    plain: Candidate,
    pool: list[Candidate],
    own: list[Candidate],
    shuffled: list[Candidate],
) -> LabelFit:
    free = 0.0 if hypothesis.derived else partition_cost(own[0].blocks)
    labels, chance = (np.array([fit.length for fit in fits]) - free for fits in (own, shuffled or own))
    noise = float(np.hypot(labels.std(ddof=1), chance.std(ddof=1) / np.sqrt(len(chance))))
    if hypothesis.derived:
        return LabelFit(float(chance.mean()), float(labels.min()), noise, plain.length, plain)
    aware = [fit.length - partition_cost(fit.blocks) + cost_given_labels(fit.blocks, hypothesis.labels) for fit in pool]
    return LabelFit(float(chance.mean()), float(labels.min()), noise, min(aware), pool[int(np.argmin(aware))])
