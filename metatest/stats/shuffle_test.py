"""The shuffle test of an annotation: observe, resample, compare."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import bdtrc

from metatest.model.arrays import UNLABELLED, Floats, Ints, Sparse, indicator, renumber
from metatest.model.graph import Graph
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.stats.concentration import Concentration, edge_blocks, new_terms, row_kinds, shared_terms
from metatest.stats.null import HELD, Null, by_stratum, successive_shuffles
from metatest.stats.shuffled_entropy import ShuffledEntropy
from metatest.stats.tallies import LANES

_BATCH_WORK = 10_000_000  # a few milliseconds of H, so that the threads finish together
_CHUNK_ENTRIES = 2**18  # labels that are shuffled before any is scored: they stay in the processor's cache
_CONCENTRATION_TOLERANCE = 1e-11  # relative; C is a sum of positive terms, so rounding moves it by far less
_SURE = 0.01  # the risk of calling a test impossible because its shuffles happened to tie


@dataclass(frozen=True)
class ShuffleTest:
    """One p-value, from H alone or from H and C together.

    `statistic`, `z` and `null_distribution` are those of H, which is lower for a better fit. The three that start
    with `concentration` are those of C, which is higher, or None if C took no part. A z is None if no shuffle changed
    its statistic. `n_terms` counts the terms in C, and `n_best` the shuffles that tied for the best score seen, the
    observed one included.
    """

    statistic: float
    pvalue: float
    z: float | None
    null_distribution: Floats
    concentration: float | None
    concentration_z: float | None
    concentration_null: Floats | None
    n_terms: int
    n_movable: int
    log_outcomes: float
    n_best: int

    def testable(self, alpha: float) -> bool:
        """Whether any outcome would have had a p-value as low as alpha, given enough shuffles."""
        if self.log_outcomes < -math.log(alpha) - 1e-6:
            return False
        # Many outcomes are of no use if the statistics cannot tell them apart, as on a complete graph.
        return bool(bdtrc(self.n_best - 2, len(self.null_distribution), alpha) > _SURE)


def shuffle_test(
    graph: Graph,
    labels: Ints,
    null: Null,
    *,
    members: Sparse | None = None,
    known: Sparse | None = None,
    model: str = "dc",
    n_resamples: int,
    seed: int,
    n_jobs: int | None,
) -> ShuffleTest:
    """Compare an annotation with shuffles of it. `members` is its node-by-term matrix, and `labels` one term a node.

    A shuffle moves a node's label and all its terms together. A node without a label never moves, whatever `null` says.
    `known` is the matrix of a given annotation, to which a term that it has too can add nothing.
    """
    labelled = labels != UNLABELLED
    null = Null(np.where(labelled, null.strata, HELD))
    terms = _terms_beyond_entropy(graph, labels, members)
    overlapping = terms is not None and _overlap(terms)
    if terms is not None and known is not None:
        terms = new_terms(terms, known)
    kinds = labels if terms is None else renumber(row_kinds(terms) * (int(labels.max()) + 2) + labels)
    sampler = _Sampler.build(graph, labels, null, terms, kinds, model)
    # Batches depend on the problem alone, so that one seed gives one result for any number of workers.
    size = max(_BATCH_WORK // sampler.work, 16)
    tasks = [
        partial(sampler.sample, min(size, n_resamples - start), derive(seed, "shuffles", start))
        for start in range(0, n_resamples, size)
    ]
    batches = run_tasks("Shuffling labels", tasks, n_jobs=n_jobs, prefer="threads", small=len(tasks) < 2)
    values = np.concatenate([sampler.score(sampler.kinds.reshape(1, -1)), *batches], axis=1)
    entropy = _Scores(values[0], sampler.entropy.tolerance)
    statistics = [_Scores(-entropy.values, entropy.tolerance)]
    concentration = None
    if terms is not None:
        concentration = _Scores(values[1], _CONCENTRATION_TOLERANCE * float(values[1].max()))
        statistics.append(concentration)
    n_as_good, n_best = _count_at_least(statistics)
    n_movable, log_outcomes = null.freedom(kinds, nameless=not overlapping)
    return ShuffleTest(
        statistic=entropy.observed,
        pvalue=n_as_good / (1 + n_resamples),
        z=entropy.z,
        null_distribution=entropy.shuffled,
        concentration=concentration.observed if concentration else None,
        concentration_z=concentration.z if concentration else None,
        concentration_null=concentration.shuffled if concentration else None,
        n_terms=0 if terms is None else terms.shape[1],
        n_movable=n_movable,
        log_outcomes=log_outcomes,
        n_best=n_best,
    )


def _overlap(terms: Sparse) -> bool:
    return bool((np.diff(terms.indptr) > 1).any())


def _terms_beyond_entropy(graph: Graph, labels: Ints, members: Sparse | None) -> Sparse | None:
    """The terms for C, if H would miss much: it sees one label a node, and only edges between labelled nodes."""
    if members is not None and _overlap(members) and _overlap(terms := shared_terms(members)):
        return terms
    labelled = labels != UNLABELLED
    has_labelled_neighbour = np.zeros(graph.n_nodes, dtype=bool)
    has_labelled_neighbour[graph.edges[labelled[graph.edges[:, 0]] & labelled[graph.edges[:, 1]]]] = True
    if 2 * has_labelled_neighbour.sum() >= labelled.sum():
        return None
    nodes = np.flatnonzero(labelled)
    return shared_terms(indicator(nodes, labels[nodes], (graph.n_nodes, int(labels.max()) + 1)))


@dataclass(frozen=True)
class _Sampler:
    """Nodes with the same label and terms are of one kind, and a shuffle deals the kinds out again.

    `kinds` starts with the labelled nodes, each stratum's together, and `first` says where each one's stratum starts.
    The nodes that have terms but no label follow.
    """

    kinds: Ints
    first: Ints
    label_of_kind: Ints
    entropy: ShuffledEntropy
    concentration: Concentration | None

    @classmethod
    def build(cls, graph: Graph, labels: Ints, null: Null, terms: Sparse | None, kinds: Ints, model: str) -> _Sampler:
        nodes, first = by_stratum(null.strata)
        nodes = np.append(nodes, np.flatnonzero((labels != UNLABELLED) & (null.strata == HELD)))
        entropy, concentration = ShuffledEntropy.build(graph, labels, nodes, model), None
        label_of_kind = np.zeros(0, dtype=np.uint32)
        if terms is not None:
            nodes = np.append(nodes, np.flatnonzero((labels == UNLABELLED) & (np.diff(terms.indptr) > 0)))
            examples = np.unique(kinds, return_index=True)[1]
            concentration = Concentration.build(edge_blocks(graph), nodes, terms[examples], terms.sum(axis=0))
            label_of_kind = labels[examples].astype(np.uint32)
        # A node that starts its own stratum stays where it is.
        first = np.append(first, np.arange(len(first), len(nodes)))
        return cls(kinds[nodes].astype(np.uint32), first.astype(np.uint32), label_of_kind, entropy, concentration)

    @property
    def work(self) -> int:
        """Roughly the operations in H for one shuffle."""
        return len(self.entropy.rows.neighbours) + 5 * self.entropy.n_nodes + 100

    def sample(self, n_shuffles: int, seed: int) -> Floats:
        kinds, size = self.kinds.copy(), LANES * max(_CHUNK_ENTRIES // (LANES * len(self.kinds)), 1)
        chunks = (
            successive_shuffles(kinds, self.first, start, min(size, n_shuffles - start), np.uint64(seed))
            for start in range(0, n_shuffles, size)
        )
        return np.concatenate([self.score(chunk) for chunk in chunks], axis=1)

    def score(self, arrangements: Ints) -> Floats:
        """A row of H, and one of C if it takes part, with a column for each arrangement."""
        if self.concentration is None:
            return self.entropy.of(arrangements).reshape(1, -1)
        labellings = np.take(self.label_of_kind, arrangements[:, : self.entropy.n_nodes])
        return np.stack([self.entropy.of(labellings), self.concentration.of(arrangements)])


@dataclass(frozen=True)
class _Scores:
    """A statistic's observed value, and then one for each shuffle. Values within `tolerance` are ties."""

    values: Floats
    tolerance: float

    @property
    def observed(self) -> float:
        return float(self.values[0])

    @property
    def shuffled(self) -> Floats:
        return self.values[1:]

    @property
    def z(self) -> float | None:
        spread = float(self.shuffled.std())
        return float(self.observed - self.shuffled.mean()) / spread if spread > self.tolerance else None

    def standardised(self) -> _Scores:
        """The observed value counts like any other, which keeps all of them exchangeable, and so the test exact."""
        spread = float(self.values.std())
        return _Scores((self.values - self.values.mean()) / spread, self.tolerance / spread)


def _count_at_least(statistics: list[_Scores]) -> tuple[int, int]:
    """How many values reach the observed one, and the best one, when each counts as its highest standard score."""
    varying = [scores.standardised() for scores in statistics if np.ptp(scores.values) > scores.tolerance]
    if not varying:
        return len(statistics[0].values), len(statistics[0].values)
    highest = np.max([scores.values for scores in varying], axis=0)
    tolerance = max(scores.tolerance for scores in varying)
    return int(np.sum(highest >= highest[0] - tolerance)), int(np.sum(highest >= highest.max() - tolerance))
