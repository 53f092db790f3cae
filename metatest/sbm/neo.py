"""The neoSBM's path: the best likelihood for each number of nodes freed from their labels."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from metatest.model.arrays import UNLABELLED, Floats, Ints, indicator
from metatest.model.graph import Graph
from metatest.runtime.progress import report
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.stats.moves import Likelihood
from metatest.stats.spectral import spectral_blocks

_LOCKED = math.inf  # the price at which no labelled node leaves its label
_TINY = 100  # nodes: few enough to restart so often that the path is all but exact
_KICK_WORK = 10_000  # edges times random restarts, at each place on a tiny network's path
# Work is counted in visits to edges.
_ANNEALING_WORK = 3e5  # for one price
_REFINING_WORK = 3e7
_MOST_SWEEPS = 50  # for one price; a small network gains more from restarts
_FREE_SWEEPS = 15  # times as many for a free optimum, which anchors the far end of the path
_HOT, _WARM, _COLD = 0.4, 1.0, 6.0  # inverse temperatures: blocks melt, only their edges fray, nothing moves


@dataclass(frozen=True)
class Step:
    freed: int
    log_likelihood: float
    blocks: Ints


@dataclass(frozen=True, eq=False)
class Problem:
    """`labels` holds each node's group, or UNLABELLED. `group_sides` is all zeros unless the graph has two sides."""

    graph: Graph
    labels: Ints
    group_sides: Ints
    model: str

    @cached_property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.graph, self.labels, self.group_sides, self.model)

    @property
    def n_groups(self) -> int:
        return len(self.group_sides)

    @property
    def sides(self) -> Ints:
        return np.zeros(self.graph.n_nodes, dtype=np.int64) if self.graph.sides is None else self.graph.sides

    @property
    def tiny(self) -> bool:
        return self.graph.n_nodes <= _TINY

    @property
    def sweep_work(self) -> int:
        """A Bernoulli move visits every group, and the others only the node's neighbours."""
        return self.graph.n_edges + self.graph.n_nodes * (self.n_groups // 4 if self.model == "bernoulli" else 1)

    def step(self, blocks: Ints, price: float, rng: np.random.Generator, betas: Floats | tuple[()] = ()) -> Step:
        blocks, value, _ = self.likelihood.anneal(blocks, price, list(betas), int(rng.integers(2**62)))
        freed = np.count_nonzero((blocks != self.labels) & (self.labels != UNLABELLED))
        return Step(int(freed), value, blocks.astype(np.int16))


def neo_path(problem: Problem, seed: int, n_jobs: int | None) -> list[Step]:
    """The upper concave hull of every partition found, from no freed nodes to the best likelihood.

    Walks anneal at a ladder of prices, downwards from the labels and upwards from free optima. Climbs then look
    for a partition above each edge of the hull.
    """
    small = problem.sweep_work < 5000
    tasks = [
        partial(_walk, problem, upwards, derive(seed, "walk", number))
        for number, upwards in enumerate([True, False, False, True])
    ]
    walks = run_tasks("Freeing nodes", tasks, n_jobs=n_jobs, prefer="threads", small=small)
    return _refined(problem, _hull([step for walk in walks for step in walk]), np.random.default_rng(seed))


def slope(before: Step, after: Step) -> float:
    """The price of a freed node at which the two steps are equally good."""
    return (after.log_likelihood - before.log_likelihood) / (after.freed - before.freed)


def _hull(steps: list[Step]) -> list[Step]:
    hull: list[Step] = []
    for step in sorted(steps, key=lambda step: (step.freed, -step.log_likelihood)):
        if hull and step.log_likelihood <= hull[-1].log_likelihood + 1e-8 + 1e-12 * abs(step.log_likelihood):
            continue
        while len(hull) > 1 and slope(hull[-2], hull[-1]) <= slope(hull[-1], step) + 1e-9:
            hull.pop()
        hull.append(step)
    return hull


def _walk(problem: Problem, upwards: bool, seed: int) -> list[Step]:
    rng = np.random.default_rng(seed)
    sweeps = int(np.clip(_ANNEALING_WORK / problem.sweep_work, 4, _MOST_SWEEPS))
    hot, warm = (np.geomspace(first, _COLD, sweeps) for first in (_HOT, _WARM))
    slow = np.geomspace(_HOT, _COLD, _FREE_SWEEPS * sweeps)
    steps = [problem.step(_first_guess(problem, rng), _LOCKED, rng, hot if upwards else slow)]
    prices = _prices(problem)
    if upwards:
        optima = [problem.step(blocks, 0, rng, slow) for blocks in _free_starts(problem, steps[0].blocks, rng)]
        best = max(optima, key=lambda step: step.log_likelihood)
        steps.append(problem.step(_aligned(problem, best.blocks), 0, rng))
        prices = prices[::-1]
    for price in prices:
        climbed = problem.step(steps[-1].blocks, price, rng)
        # On a tiny network heat finds what single moves cannot; on a large one it would lose the thread.
        heated = problem.step(climbed.blocks, price, rng, hot if problem.tiny else warm)
        renamed = problem.step(_aligned(problem, heated.blocks), price, rng)
        steps += sorted([climbed, heated, renamed], key=lambda step: step.log_likelihood - price * step.freed)
    return _hull(steps)


def _refined(problem: Problem, hull: list[Step], rng: np.random.Generator) -> list[Step]:
    budget = int(np.clip(_REFINING_WORK / (5 * problem.sweep_work + problem.n_groups**2 / 20), 20, 600))
    tried: set[tuple[float, ...]] = set()
    for done in range(budget):
        report("Refining the path", done, budget)
        # The widest gap first, so that those left when the budget ends are not taken for jumps.
        gaps = sorted(itertools.pairwise(hull), key=lambda pair: pair[0].freed - pair[1].freed)
        places = [((hull[0],), _LOCKED), ((hull[-1],), 0.0), *((pair, slope(*pair)) for pair in gaps)]
        keys = [(price, *(end.log_likelihood for end in ends)) for ends, price in places]
        if (index := next((at for at, key in enumerate(keys) if key not in tried), None)) is None:
            break
        tried.add(keys[index])
        ends, price = places[index]
        hull = _hull([*hull, *(step for end in ends for step in _near(problem, end, price, rng))])
    report("Refining the path", budget, budget)
    return hull


def _near(problem: Problem, start: Step, price: float, rng: np.random.Generator) -> list[Step]:
    """Climb from a step and, on a tiny network, from random changes to a few of its nodes."""
    steps = [problem.step(start.blocks, price, rng)]
    n_kicks = min(_KICK_WORK // problem.graph.n_edges, 300) if problem.tiny else 0
    for size in rng.geometric(0.3, n_kicks):
        blocks = start.blocks.copy()
        blocks[rng.integers(len(blocks), size=size)] = rng.integers(problem.n_groups, size=size)
        if (
            np.bincount(blocks, minlength=problem.n_groups).all()
            and (problem.group_sides[blocks] == problem.sides).all()
        ):
            steps.append(problem.step(blocks, price, rng))
    return steps


def _prices(problem: Problem) -> Floats:
    """From about the most that a well-linked node could gain, down to nothing."""
    degrees = problem.graph.degrees
    return np.append(np.geomspace(np.quantile(degrees[degrees > 0], 0.95) * 3, 0.1, 12 if problem.tiny else 24), 0)


def _first_guess(problem: Problem, rng: np.random.Generator) -> Ints:
    """Spread labels to neighbours, and deal out the nodes that they do not reach. No group is left empty."""
    from scipy.sparse.csgraph import connected_components

    graph, blocks = problem.graph, problem.labels.astype(np.int64)
    if graph.sides is not None:
        for side in np.unique(graph.sides):
            nodes = rng.permutation(np.flatnonzero((graph.sides == side) & (blocks == UNLABELLED)))
            blocks[nodes] = np.resize(np.flatnonzero(problem.group_sides == side), len(nodes))
        return blocks
    for _ in range(20):
        known = np.flatnonzero(blocks != UNLABELLED)
        votes = graph.links @ indicator(known, blocks[known], (len(blocks), problem.n_groups))
        reached = (blocks == UNLABELLED) & (np.diff(votes.indptr) > 0)
        if not reached.any():
            break
        blocks[reached] = votes[np.flatnonzero(reached)].argmax(axis=1)
    n_components, component = connected_components(graph.links)
    return np.where(blocks == UNLABELLED, rng.integers(problem.n_groups, size=n_components)[component], blocks)


def _free_starts(problem: Problem, locked: Ints, rng: np.random.Generator) -> list[Ints]:
    """The labels, spectral blocks, and with few groups, where a random start can find its way, shuffled labels."""
    starts = [locked]
    for _ in range(10 if problem.tiny else 2 if problem.n_groups <= 16 else 0):
        shuffled = locked.copy()
        for side in (0, 1):
            shuffled[problem.sides == side] = rng.permutation(locked[problem.sides == side])
        starts.append(shuffled)
    if problem.graph.sides is None:
        spectral = spectral_blocks(problem.graph, problem.n_groups, int(rng.integers(2**31)))
        if spectral.max() + 1 == problem.n_groups:
            starts.append(spectral)
    return starts


def _aligned(problem: Problem, blocks: Ints) -> Ints:
    """Rename the blocks so that as many nodes as possible keep their label."""
    from scipy.optimize import linear_sum_assignment

    labelled = problem.labels != UNLABELLED
    overlap = np.where(problem.group_sides[:, None] == problem.group_sides, 0, -np.inf)
    np.add.at(overlap, (blocks[labelled], problem.labels[labelled]), 1)
    return np.asarray(linear_sum_assignment(overlap, maximize=True)[1][blocks])
