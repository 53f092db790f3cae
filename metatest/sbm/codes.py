"""The cost of describing a partition, without and with the labels. In nats."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from metatest.model.arrays import UNLABELLED, Floats, Ints, renumber
from metatest.model.terms import Priors

_CONCENTRATIONS = 2.0 ** np.arange(-8, 16)


def _log_binomial(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _log_arrangements(counts: Ints) -> float:
    return float(gammaln(counts.sum() + 1) - gammaln(counts + 1).sum())


def partition_cost(blocks: Ints) -> float:
    """P(b), as graph-tool charges it: the number of blocks, their sizes, then their members."""
    if not len(blocks):
        return 0.0
    sizes = np.unique(blocks, return_counts=True)[1]
    return math.log(len(blocks)) + _log_binomial(len(blocks) - 1, len(sizes) - 1) + _log_arrangements(sizes)


def cost_given_labels(blocks: Ints, labels: Ints) -> float:
    """The shortest of three codes for the partition, plus the cost of saying which."""
    blocks = renumber(blocks)
    labelled = labels != UNLABELLED
    n_blocks, n_labelled, n_unlabelled = int(blocks.max()) + 1, int(labelled.sum()), int((~labelled).sum())
    unlabelled_counts = np.bincount(blocks[~labelled], minlength=n_blocks)
    costs = [
        partition_cost(blocks),
        math.log(len(blocks))
        + _log_binomial(n_labelled + n_blocks - 1, n_blocks - 1)
        + _log_binomial(n_unlabelled + n_blocks - 1, n_blocks - 1)
        + _log_arrangements(unlabelled_counts)
        + math.log(len(_CONCENTRATIONS))
        + float(_dirichlet_costs(blocks[labelled], labels[labelled]).min()),
    ]
    used = np.unique(blocks[labelled])
    n_cells = len(np.unique(labels[labelled].astype(np.int64) * n_blocks + blocks[labelled]))
    if n_cells == len(used) == labels.max() + 1 and not unlabelled_counts[used].any():
        costs.append(partition_cost(blocks[~labelled]))
    return math.log(3) + min(costs)


def _dirichlet_costs(blocks: Ints, labels: Ints) -> Floats:
    """For each concentration, the cost of the labelled nodes' blocks when each label has its own mix."""
    n_blocks = int(blocks.max()) + 1
    cells, counts = np.unique(labels.astype(np.int64) * n_blocks + blocks, return_counts=True)
    a = _CONCENTRATIONS[:, None]
    prior = a * (np.bincount(blocks) / len(blocks))[cells % n_blocks]
    totals = gammaln(a + np.bincount(labels)) - gammaln(a)
    return np.asarray(totals.sum(axis=1) - (gammaln(prior + counts) - gammaln(prior)).sum(axis=1))


def node_log_priors(blocks: Ints, labels: Ints, n_blocks: int) -> Floats:
    """Each node's log prior over blocks under the Dirichlet code, given where all the others are."""
    labelled = labels != UNLABELLED
    table = np.zeros((labels.max() + 2, n_blocks))  # UNLABELLED indexes the last row
    np.add.at(table, (labels, blocks), 1)
    concentration = _CONCENTRATIONS[_dirichlet_costs(blocks[labelled], labels[labelled]).argmin()]
    table[:-1] += concentration * (table[:-1].sum(axis=0) + 0.5) / labelled.sum()
    table[-1] += 1
    priors = np.log(table)[labels]
    priors[np.arange(len(blocks)), blocks] = np.log(table[labels, blocks] - 1)
    return priors


@dataclass(frozen=True, eq=False)
class DirichletCode:
    """One label a node, as `Terms`."""

    labels: Ints

    def cost(self, blocks: Ints) -> float:
        return cost_given_labels(blocks, self.labels)

    def priors(self, blocks: Ints) -> Priors:
        from scipy import sparse

        n_blocks = int(blocks.max()) + 1
        base = np.log(np.bincount(blocks) + 0.5)
        bonus = node_log_priors(blocks, self.labels, n_blocks) - base
        bonus -= np.median(bonus, axis=1, keepdims=True)
        return Priors(base, sparse.csr_array(np.where(bonus > 0.5, bonus, 0)))
