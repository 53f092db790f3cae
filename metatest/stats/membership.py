"""Cross-validated probabilities that nodes belong to terms."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from metatest.model.arrays import Floats, Ints, Mask, Sparse
from metatest.model.graph import Graph
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.stats.evidence import DIFFUSION, LINKS, Evidence, Voters, features
from metatest.stats.terms import entries, mean_weight

FOLDS = 10
_MOST_PAIRS = 2_000_000  # about 150 MB of evidence; past it each node keeps only its best-supported terms
_FEWEST_TERMS_KEPT = 40
_TRAINING_PAIRS = 40_000  # over a thousand for each coefficient
_PRIOR_SPREAD = 0.7  # roughly half the prior's standard deviation, for the coefficient of a standardised feature
_AS_MUCH = 0.85  # random blanks come within sampling error of 1; proteins in no complex reach a half at most
_TEMPERING = (0.2, 1.0)  # confidence is only ever lowered, and the order of the calls is kept
_FEW_EDGES = 20_000  # threads would take longer to start than the work takes


@dataclass(frozen=True, eq=False)
class Scores:
    """The node-term pairs that have any support, each scored while the node's terms were hidden."""

    nodes: Ints
    terms: Ints
    listed: Mask
    probability: Floats
    voting: Floats
    diffusion: Floats


def cross_validated(graph: Graph, members: Sparse, judged: Mask, seed: int, n_jobs: int | None) -> Scores:
    """Hide the terms of each tenth of the nodes in turn. `members` is a node-by-term matrix.

    The regression learns from the `judged` nodes, whose terms are taken as known, and scores every node on their side.
    """
    voters, rng = Voters.of(graph, seed), np.random.default_rng(derive(seed, "folds"))
    folds = np.where(on_their_side(graph, judged), rng.permutation(graph.n_nodes) % FOLDS, -1)
    most_terms = max(_MOST_PAIRS // graph.n_nodes, _FEWEST_TERMS_KEPT)
    small = graph.n_edges < _FEW_EDGES
    tallies = [partial(voters.evidence, members, folds == fold, most_terms) for fold in range(FOLDS)]
    parts = run_tasks("Hiding each tenth of the nodes", tallies, n_jobs=n_jobs, prefer="threads", small=small)
    listed = [entries(members, part.nodes, part.terms) > 0 for part in parts]
    sample = _Sample.draw(parts, listed, judged, graph.degrees, rng)
    start = sample.fitted(None)
    fits = [partial(sample.logits, fold, start, part, graph.degrees) for fold, part in enumerate(parts)]
    logits = np.concatenate(run_tasks("Fitting regressions", fits, n_jobs=n_jobs, prefer="threads", small=small))
    nodes = np.concatenate([part.nodes for part in parts])
    probability = _tempered(logits, np.concatenate(listed), judged[nodes], folds[nodes])
    strength = graph.links.sum(axis=1) / mean_weight(graph)
    return Scores(
        nodes=nodes,
        terms=np.concatenate([part.terms for part in parts]),
        listed=np.concatenate(listed),
        probability=probability,
        voting=np.concatenate([part.votes[:, LINKS] for part in parts]) / np.maximum(strength[nodes], 1e-300),
        diffusion=np.concatenate([part.votes[:, DIFFUSION] for part in parts]),
    )


def _tempered(logits: Floats, listed: Mask, judged: Mask, folds: Ints) -> Floats:
    """Rescale the log-odds above zero, by the factor that fits the other folds best.

    The regression is fitted mostly to improbable pairs, which leaves its few confident calls too confident.
    """
    from scipy.optimize import minimize_scalar

    high = np.flatnonzero(logits > 0)
    signed = np.where(listed[high], logits[high], -logits[high])
    scaled = logits.copy()
    for fold in range(FOLDS):
        others = signed[judged[high] & (folds[high] != fold)]

        def loss(factor: float, others: Floats = others) -> float:
            return float(np.logaddexp(0, -factor * others).sum() + (factor - 1) ** 2)  # 1, if there are few calls

        scaled[high[folds[high] == fold]] *= minimize_scalar(loss, bounds=_TEMPERING, method="bounded").x
    return np.asarray(expit(scaled))


def on_their_side(graph: Graph, nodes: Mask) -> Mask:
    """Every node, less a side that holds none of these."""
    if graph.sides is None:
        return np.ones(graph.n_nodes, dtype=bool)
    return np.isin(graph.sides, graph.sides[nodes])


def blanks_look_random(graph: Graph, contacts: Sparse, members: Sparse, annotated: Mask) -> bool:
    """Whether nodes without terms seem merely unrecorded.

    They must link to annotated nodes, and into one term, as much as the annotated ones do.
    If most nodes are blank, or one term holds nearly all the others, a blank more likely means "none of these".
    """
    eligible = on_their_side(graph, annotated)
    if annotated.sum() < eligible.sum() / 4 or members.sum(axis=0).max() > 0.9 * annotated.sum():
        return False
    n_contacts = contacts.sum(axis=1)
    blank, known = eligible & ~annotated & (n_contacts > 0), annotated & (n_contacts > 0)
    if not blank.any() or not known.any():
        return False
    among_annotated = (contacts @ annotated.astype(float)) / np.maximum(n_contacts, 1)
    in_best_term = (contacts @ members).max(axis=1).toarray().ravel()
    return all(values[blank].mean() >= _AS_MUCH * values[known].mean() for values in (among_annotated, in_best_term))


@dataclass(frozen=True, eq=False)
class _Sample:
    """The pairs that train the regression. `offset` undoes the bias of keeping few of those not listed."""

    design: Floats
    listed: Mask
    offset: Floats
    folds: Ints
    mean: Floats
    spread: Floats

    @classmethod
    def draw(
        cls, parts: list[Evidence], listed: list[Mask], judged: Mask, degrees: Ints, rng: np.random.Generator
    ) -> _Sample:
        n_listed = sum(int(is_listed.sum()) for is_listed in listed)
        listed_rate = min(_TRAINING_PAIRS / 3 / max(n_listed, 1), 1.0)
        # Well-supported pairs that are not listed teach the most, so more of them are kept.
        interest = [np.where(judged[part.nodes], 0.02 + part.leads.mean(axis=1), 0) for part in parts]
        scale = (_TRAINING_PAIRS - listed_rate * n_listed) / max(sum(float(values.sum()) for values in interest), 1e-9)
        rows, outcomes, offsets = [], [], []
        for part, is_listed, values in zip(parts, listed, interest, strict=True):
            unlisted_rate = np.minimum(scale * values, 1)
            kept = rng.random(len(values)) < np.where(is_listed, listed_rate, unlisted_rate)
            rows.append(features(Evidence._make(column[kept] for column in part), degrees))
            outcomes.append(is_listed[kept])
            offsets.append(np.log(listed_rate / unlisted_rate[kept]))
        inputs = np.concatenate(rows).astype(float)
        mean, spread = np.zeros(inputs.shape[1]), np.ones(inputs.shape[1])
        if len(inputs):
            mean, spread = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 1e-3)
        design = np.column_stack([np.ones(len(inputs)), (inputs - mean) / spread])
        folds = np.repeat(np.arange(len(parts)), [len(outcome) for outcome in outcomes])
        return cls(design, np.concatenate(outcomes), np.concatenate(offsets), folds, mean, spread)

    def fitted(self, fold: int | None, start: Floats | None = None) -> Floats:
        """The coefficients from every fold but this one."""
        from statsmodels.discrete.discrete_model import Logit

        # One made-up pair of each outcome along each axis is a weak prior: labels may be perfectly predictable.
        axes = np.eye(self.design.shape[1]) / _PRIOR_SPREAD
        axes[0, 0] = 0.1
        others = self.folds != fold
        model = Logit(
            np.concatenate([self.listed[others], np.ones(len(axes)), np.zeros(len(axes))]),
            np.vstack([self.design[others], axes, axes]),
            offset=np.append(self.offset[others], np.zeros(2 * len(axes))),
            check_rank=False,
            hasconst=False,
        )
        options = {"method": "minimize", "min_method": "trust-exact", "gtol": 1e-7, "maxiter": 200}
        with np.errstate(over="ignore", divide="ignore"):
            return np.asarray(model.fit(start, disp=False, skip_hessian=True, warn_convergence=False, **options).params)

    def logits(self, fold: int, start: Floats, evidence: Evidence, degrees: Ints) -> Floats:
        coefficients = self.fitted(fold, start)
        slopes = coefficients[1:] / self.spread
        return np.asarray(features(evidence, degrees) @ slopes + coefficients[0] - self.mean @ slopes)
