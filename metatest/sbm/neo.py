"""The neoSBM's path: the best likelihood for each number of nodes freed from their labels."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from metatest.model.arrays import UNLABELLED, Floats, Ints, adjacency, indicator
from metatest.runtime.progress import report
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.sbm.library import graph_tool, seeded_graph, set_field, version
from metatest.sbm.spectral import spectral_blocks
from metatest.stats.moves import Likelihood

_WALK_WORK = 1e6  # sweeps at each temperature, times the cost of one
_TINY = 100  # nodes
_KICK_WORK = 10_000
_LOCKED = 1e5  # a price that no gain can pay
_REFINEMENT_WORK = 3e9  # in edges times groups, which is what one exact climb costs


@dataclass(frozen=True)
class Step:
    freed: int
    log_likelihood: float
    blocks: Ints


def neo_path(edges: Ints, labels: Ints, model: str, seed: int, n_jobs: int | None) -> tuple[list[Step], str]:
    """The upper concave hull of every partition found, from no freed nodes to the best likelihood,
    and graph-tool's version.

    graph-tool anneals at a ladder of prices, downwards from the labels and upwards from free optima.
    Exact single-node moves then look for a partition above each edge of the hull.
    """
    small = len(edges) * (int(labels.max()) + 1) < 20_000
    walks = [False, True] * (2 if small and len(labels) > _TINY else 1)
    tasks = [
        partial(_walk, edges, labels, model, upwards, derive(seed, "walk", number))
        for number, upwards in enumerate(walks)
    ]
    found: list[Any] = run_tasks("Freeing nodes", [*tasks, version], n_jobs=n_jobs, prefer="processes", small=small)
    return _refine(_hull([step for steps in found[:-1] for step in steps]), edges, labels, model, seed), found[-1]


def _step(likelihood: Likelihood, labels: Ints, blocks: Ints, price: float, passes: int = 100) -> Step:
    blocks, value = likelihood.climb(blocks, price, passes)
    return Step(int(np.sum((blocks != labels) & (labels != UNLABELLED))), value, blocks.astype(np.int16))


def _hull(steps: list[Step]) -> list[Step]:
    hull: list[Step] = []
    for step in sorted(steps, key=lambda step: (step.freed, -step.log_likelihood)):
        if hull and step.log_likelihood <= hull[-1].log_likelihood + 1e-8:
            continue
        while len(hull) > 1 and slope(hull[-2], hull[-1]) <= slope(hull[-1], step) + 1e-9:
            hull.pop()
        hull.append(step)
    return hull


def slope(before: Step, after: Step) -> float:
    """The price of a freed node at which the two steps are equally good."""
    return (after.log_likelihood - before.log_likelihood) / (after.freed - before.freed)


def _refine(hull: list[Step], edges: Ints, labels: Ints, model: str, seed: int) -> list[Step]:
    likelihood, rng = Likelihood(edges, labels, model), np.random.default_rng(seed)
    budget = int(np.clip(_REFINEMENT_WORK / (len(edges) * max(likelihood.n_groups, 20)), 20, 600))
    n_kicks = min(_KICK_WORK // len(edges), 300) if len(labels) <= _TINY else 0

    def explore(start: Step, price: float) -> list[Step]:
        """Climb from a step and, on a tiny network, from random changes to a few of its nodes."""
        found = [_step(likelihood, labels, start.blocks, price)]
        for size in rng.geometric(0.3, n_kicks):
            blocks = start.blocks.copy()
            blocks[rng.integers(len(labels), size=size)] = rng.integers(likelihood.n_groups, size=size)
            if len(np.unique(blocks)) == likelihood.n_groups:
                found.append(_step(likelihood, labels, blocks, price))
        return found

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
        hull = _hull([*hull, *(step for end in ends for step in explore(end, price))])
    report("Refining the path", budget, budget)
    return hull


def _walk(edges: Ints, labels: Ints, model: str, upwards: bool, seed: int) -> list[Step]:
    likelihood, rng = Likelihood(edges, labels, model), np.random.default_rng(seed)
    n_groups, labelled = likelihood.n_groups, np.flatnonzero(labels != UNLABELLED)
    tiny = len(labels) <= _TINY
    # graph-tool's Bernoulli moves cost a factor of the number of groups more than the others.
    cost = len(edges) + len(labels) * (n_groups if model == "bernoulli" else 10)
    sweeps = 5 if tiny else int(np.clip(_WALK_WORK / cost, 1, 30))
    terms = {"dl": False, "dense": model == "bernoulli", "multigraph": False, "exact": False}
    start = _guess_unlabelled(edges, labels, rng)
    with seeded_graph(edges, len(labels), seed) as graph:
        field = graph.new_vp("vector<double>")

        def anneal(blocks: Ints, price: float, betas: tuple[float, ...]) -> Step:
            set_field(field, labelled, np.where(np.arange(n_groups) == labels[labelled, None], 0, -price))
            state = graph_tool().inference.BlockState(
                graph, b=blocks.astype(np.int64), deg_corr=model == "dc", bfield=field, dense_bg=True
            )
            for beta in betas:
                state.mcmc_sweep(beta=beta, niter=sweeps, c=0.3, d=0, allow_vacate=False, entropy_args=terms)
            return _step(likelihood, labels, np.array(state.b.a), price)

        warm, hot = (1.0, 2.0, 4.0, math.inf), (0.5, 0.7, 1.0, 1.4, 2.0, 4.0, math.inf)
        steps = [anneal(start, _LOCKED, hot)]
        prices = _prices(edges, len(labels), 12 if tiny else 24)
        if upwards:
            starts = [start] + [rng.permutation(start) for _ in range(10 if tiny else 3 if n_groups <= 16 else 0)]
            spectral = spectral_blocks(edges, len(labels), n_groups, seed, dimensions=min(n_groups, 40))
            starts += [spectral] if spectral.max() + 1 == n_groups else []
            optima = [_aligned(anneal(blocks, 0, hot * 2).blocks, labels) for blocks in starts]
            steps += sorted(
                (_step(likelihood, labels, blocks, 0) for blocks in optima),
                key=lambda step: step.log_likelihood,
            )
        for price in [*prices[::-1], _LOCKED] if upwards else prices:
            previous = steps[-1].blocks
            steps.append(_step(likelihood, labels, previous, price))
            # On a tiny network heat finds what single moves cannot; on a large one it would lose the thread.
            betas = hot if tiny else warm
            heated = anneal(steps[-1].blocks, price, betas)
            steps[-1:] = sorted([steps[-1], heated], key=lambda step: step.log_likelihood - price * step.freed)
        return _hull(steps)


def _prices(edges: Ints, n_nodes: int, count: int) -> Floats:
    """From about the most that a well-linked node could gain, down to nothing."""
    degree = np.bincount(edges.ravel(), minlength=n_nodes)
    return np.append(np.geomspace(np.quantile(degree[degree > 0], 0.95) * 3, 0.1, count), 0)


def _guess_unlabelled(edges: Ints, labels: Ints, rng: np.random.Generator) -> Ints:
    """Spread labels to neighbours. A component without any goes to a random group, whole."""
    from scipy.sparse.csgraph import connected_components

    links, blocks = adjacency(edges, len(labels)), labels.copy()
    n_groups = int(labels.max()) + 1
    for _ in range(20):
        known = np.flatnonzero(blocks != UNLABELLED)
        votes = links @ indicator(known, blocks[known], (len(blocks), n_groups))
        reached = (blocks == UNLABELLED) & (np.diff(votes.indptr) > 0)
        if not reached.any():
            break
        blocks[reached] = votes[np.flatnonzero(reached)].argmax(axis=1)
    n_components, component = connected_components(links)
    return np.where(blocks == UNLABELLED, rng.integers(n_groups, size=n_components)[component], blocks)


def _aligned(blocks: Ints, labels: Ints) -> Ints:
    """Rename the blocks so that as many nodes as possible keep their label."""
    from scipy.optimize import linear_sum_assignment

    overlap = np.zeros((labels.max() + 1,) * 2, dtype=np.int32)
    np.add.at(overlap, (blocks[labels != UNLABELLED], labels[labels != UNLABELLED]), 1)
    return np.asarray(linear_sum_assignment(overlap, maximize=True)[1][blocks])
