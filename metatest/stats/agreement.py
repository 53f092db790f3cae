"""Agreement between two partitions, all from one sparse contingency table."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln, xlogy

from metatest.model.arrays import Floats, Ints

NORMALISATIONS = ("arithmetic", "geometric", "min", "max")
_STEPS = 4  # between checks for the pairs that are done, which cost about as much as a step


@dataclass(frozen=True)
class Agreement:
    """Scores of two partitions. `ari`, `ami` and `rmi` are near 0 by chance; `nmi` is not."""

    ari: float
    ami: float
    rmi: float
    nmi: float
    vi: float
    mutual_information: float
    normalisation: str
    n_nodes: int
    n_groups_a: int
    n_groups_b: int


@dataclass(frozen=True)
class Contingency:
    """The cells that are not empty. Both partitions must be numbered 0, 1, 2, ... without gaps."""

    rows: Ints
    columns: Ints
    counts: Ints
    row_sizes: Ints
    column_sizes: Ints

    @classmethod
    def of(cls, a: Ints, b: Ints) -> Contingency:
        row_sizes, column_sizes = np.bincount(a), np.bincount(b)
        cells, counts = np.unique(a.astype(np.int64) * len(column_sizes) + b, return_counts=True)
        return cls(*np.divmod(cells, len(column_sizes)), counts, row_sizes, column_sizes)

    @cached_property
    def n(self) -> int:
        return int(self.row_sizes.sum())

    def scores(self, normalisation: str = "arithmetic") -> Agreement:
        """
        >>> scores = Contingency.of(np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 1, 1])).scores()
        >>> round(scores.ari, 3), round(scores.ami, 3), round(scores.vi, 3)
        (0.324, 0.355, 1.0)
        """
        shape = len(self.row_sizes), len(self.column_sizes)
        first, second, joint = (_entropy(sizes) for sizes in (self.row_sizes, self.column_sizes, self.counts))
        information = max(first + second - joint, 0.0)
        if len(self.counts) == shape[0] == shape[1]:  # the same partition, trivial or not
            ari = ami = rmi = nmi = 1.0
            joint = information
        elif 1 in shape:  # one group says nothing
            ari = ami = rmi = nmi = 0.0
        else:
            means = (first + second) / 2, math.sqrt(first * second), min(first, second), max(first, second)
            scale = means[NORMALISATIONS.index(normalisation)]
            nmi, ari, rmi = min(information / scale, 1.0), self._adjusted_rand(), self._reduced_information()
            if self.n in shape:  # against single nodes, every shuffle does as well
                ami = 0.0
            else:
                expected = _expected_information(*_tally(self.row_sizes), *_tally(self.column_sizes), self.n)
                ami = (information - expected) / (scale - expected)
        bits = 1 / math.log(2)
        return Agreement(
            ari,
            ami,
            rmi,
            nmi,
            (joint - information) * bits,
            information * bits,
            normalisation,
            self.n,
            *shape,
        )

    def _adjusted_rand(self) -> float:
        both, first, second = (int(sizes @ (sizes - 1)) for sizes in (self.counts, self.row_sizes, self.column_sizes))
        pairs = self.n * (self.n - 1)
        return 2 * (both * pairs - first * second) / ((first + second) * pairs - 2 * first * second)

    def _reduced_information(self) -> float:
        """Jerdee, Kirkley and Newman's measure, in both directions, as a share of what each says of itself."""
        shared = own = 0.0
        for sizes, others in ((self.row_sizes, self.column_sizes), (self.column_sizes, self.row_sizes)):
            alone = _label_cost(sizes, np.array([self.n]), len(sizes))
            shared += alone - _label_cost(self.counts, others, len(sizes))
            own += alone - _label_cost(sizes, sizes, len(sizes))
        return shared / own if own > 1e-6 else 0.0


def _tally(values: Ints) -> tuple[Ints, Ints]:
    counts = np.bincount(values)
    return np.flatnonzero(counts), counts[counts > 0]


def _entropy(sizes: Ints) -> float:
    values, repeats = _tally(sizes)
    shares = values / sizes.sum()
    return float(-(repeats * shares) @ np.log(shares))


def _label_cost(cells: Ints, totals: Ints, n_labels: int) -> float:
    """The cost of the labels within groups, under the best symmetric Dirichlet-multinomial code."""
    (cell_values, cell_repeats), (total_values, total_repeats) = _tally(cells), _tally(totals)
    if len(cells) == len(totals):  # pure groups: as the concentration goes to 0, each just names its label
        return len(totals) * math.log(n_labels)
    low, high = -16.0, 14.0
    for _ in range(4):
        grid = np.linspace(low, high, 31)
        a = np.exp(grid)[:, None]
        costs: Floats = (gammaln(total_values + n_labels * a) - gammaln(n_labels * a)) @ total_repeats
        costs -= (gammaln(cell_values + a) - gammaln(a)) @ cell_repeats
        best = int(costs.argmin())
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    return min(float(costs[best]), int(totals.sum()) * math.log(n_labels))


def _expected_information(sizes_a: Ints, repeats_a: Ints, sizes_b: Ints, repeats_b: Ints, n: int) -> float:
    """The mean mutual information over all shuffles: a hypergeometric sum for each pair of distinct sizes."""
    a, b = np.repeat(sizes_a, len(sizes_b)).astype(float), np.tile(sizes_b, len(sizes_a)).astype(float)
    mode = (a + 1) * (b + 1) // (n + 2)
    mass, value = np.ones(len(a)), xlogy(mode, mode)
    for upwards in (True, False):
        tail_mass, tail_value = _tail_sums(a, b, mode, n, upwards)
        mass, value = mass + tail_mass, value + tail_value
    mean = a * b / n
    return float(np.outer(repeats_a, repeats_b).ravel() @ (value / mass - xlogy(mean, mean))) / n


def _tail_sums(a: Floats, b: Floats, mode: Floats, n: int, upwards: bool) -> tuple[Floats, Floats]:
    """Walk out from each mode, on weights w relative to it, and sum w and w k ln k until w is below rounding error."""
    sums, pairs = np.zeros((2, len(a))), np.arange(len(a))
    weight, k = np.ones(len(a)), mode
    while len(pairs):
        rest, mass, value = n - a - b, np.zeros(len(a)), np.zeros(len(a))
        for _ in range(_STEPS):
            # A factor is 0 at the end of the range, and the weight stays 0 from there on.
            if upwards:
                weight, k = weight * ((a - k) * (b - k) / ((k + 1) * (rest + k + 1))), k + 1
            else:
                weight, k = weight * (k * (rest + k) / ((a - k + 1) * (b - k + 1))), k - 1
            mass, value = mass + weight, value + weight * k * np.log(np.maximum(k, 1))
        sums[:, pairs] += mass, value
        going = weight > 1e-20
        pairs, weight, k, a, b = pairs[going], weight[going], k[going], a[going], b[going]
    return sums[0], sums[1]
