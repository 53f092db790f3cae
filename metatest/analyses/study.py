"""Annotations of one network, fitted together: what each saves and predicts, alone and with others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from metatest.analyses.inputs import LabelledNetwork
from metatest.analyses.options.models import FitOptions
from metatest.analyses.shuffling import null_of
from metatest.model.arrays import Floats, Ints, Mask
from metatest.model.graph import Graph
from metatest.runtime.seeds import derive
from metatest.sbm.candidates import Candidate, Model
from metatest.sbm.lengths import Fits, Hypothesis, check_effort, fit_all
from metatest.stats.aware import AwareCode, Opinion, visiting_order
from metatest.stats.joint import JointCode
from metatest.stats.null import Null
from metatest.stats.prediction import Prediction, interval, predict, resampled_shares, share_of

_MOST_RESTARTS = 4  # in the interval, beyond those that tie: more would cost time, and hardly widen it
_TIED = 5.0  # log odds: a fit that is further than this from the best has under 1% of its weight
# Restarts on a large network end about this far apart by luck alone, which says little about which blocks are right.
_NATS_A_NODE = 0.01
# A small network has many fits that nearly tie, and restarts are cheap there. It gets as many as add up to
# this many nodes or edges, up to a number past which the average hardly moves.
_RESTART_NODES, _RESTART_EDGES, _MOST_CHEAP_RESTARTS = 2_500, 60_000, 24
_MOST_AWARE_FITS = 3  # tried under a joint code: those of weaker annotations are close to the plain fit


@dataclass(frozen=True, eq=False)
class Subject:
    """One annotation, ready for the engines."""

    data: LabelledNetwork
    derived: bool = False

    @cached_property
    def code(self) -> AwareCode:
        network = self.data.network
        return AwareCode(
            self.data.analysed.matrix, self.data.labels.codes, visiting_order(network.nodes), network.sides
        )

    @cached_property
    def null(self) -> Null:
        return null_of(self.data, "degree")

    @property
    def informative(self) -> bool:
        """Whether it says anything of two nodes: a column of unique ids does not, and is not worth a search."""
        return self.code.has_terms

    def hypothesis(self, n_shuffles: int, seed: int) -> Hypothesis:
        """With no shuffles, only the aware length is wanted."""
        if not self.informative:
            return Hypothesis(self.code, derived=self.derived, label_lengths=False, aware_search=False)
        seeds = [derive(seed, "chance labels", number) for number in range(n_shuffles)]
        shuffles = [self.null.shuffled(self.data.labels.codes, shuffle_seed) for shuffle_seed in seeds]
        return Hypothesis(self.code, shuffles, self.derived, label_lengths=bool(n_shuffles))


@dataclass(frozen=True, eq=False)
class Share:
    """`explained`: a prediction on each restart's blocks, the best first, which `blocks` holds.

    The estimate weighs them by `odds`, so all but the best count only where they nearly tie with it.
    """

    blocks: Ints
    restarts: Sequence[Prediction]
    odds: Floats
    seed: int

    @cached_property
    def predicted(self) -> Floats:
        return np.asarray(np.average([restart.predicted for restart in self.restarts], axis=0, weights=self.odds))

    @cached_property
    def structure(self) -> Floats:
        return np.asarray(np.average([restart.structure for restart in self.restarts], axis=0, weights=self.odds))

    @property
    def explained(self) -> float:
        return _within_bounds(share_of(self.predicted, self.structure))

    @cached_property
    def draws(self) -> Floats:
        return resampled_shares(self.restarts, derive(self.seed, "interval"))

    @property
    def interval(self) -> tuple[float, float]:
        low, high = interval(self.draws, self.explained)
        return _within_bounds(low), _within_bounds(high)

    def among(self, nodes: Mask) -> float:
        return _within_bounds(share_of(self.predicted[nodes], self.structure[nodes]))

    def less(self, other: Share) -> Share:
        restarts = [ours.less(theirs) for ours, theirs in zip(self.restarts, other.restarts, strict=True)]
        return replace(self, restarts=restarts)

    def ties_with(self, other: Share) -> bool:
        """Whether the paired interval of the difference holds zero, give or take rounding."""
        low, high = interval(np.clip(self.draws, 0, 1) - np.clip(other.draws, 0, 1), self.explained - other.explained)
        return low <= 1e-6 and high >= -1e-6


def _within_bounds(share: float) -> float:
    return min(max(share, 0.0), 1.0)


class JointFit(NamedTuple):
    length: float
    code: JointCode


@dataclass(frozen=True, eq=False)
class Study:
    """Methods take positions in `subjects`."""

    subjects: Sequence[Subject]
    fits: Fits
    seed: int

    @classmethod
    def run(cls, subjects: Sequence[Subject], given: Subject | None, options: FitOptions, seed: int) -> Study:
        """One plain fit serves all. A `given` annotation becomes the last subject."""
        effort, model = check_effort(options.effort), Model(options.degree_corrected, options.nested)
        graph = subjects[0].data.network.graph
        if effort.restarts > 1:
            affordable = min(_RESTART_NODES // graph.n_nodes, _RESTART_EDGES // graph.n_edges, _MOST_CHEAP_RESTARTS)
            effort = effort._replace(restarts=max(effort.restarts, affordable))
        hypotheses = [subject.hypothesis(effort.shuffles, seed) for subject in subjects]
        if given:
            subjects, hypotheses = [*subjects, given], [*hypotheses, given.hypothesis(0, seed)]
        return cls(subjects, fit_all(graph, hypotheses, model, effort, seed, options.n_jobs), seed)

    @property
    def graph(self) -> Graph:
        return self.subjects[0].data.network.graph

    @cached_property
    def blind(self) -> list[Candidate]:
        """The restarts that never saw an annotation and found blocks, best first; none if the best found none."""
        least = 1 if self.graph.sides is None else 2
        if self.fits.blind[0].blocks.max() < least:
            return []
        return [fit for fit in self.fits.blind if fit.blocks.max() >= least]

    def counted(self, chosen: Sequence[int]) -> Mask:
        """The nodes whose links are predicted: all but a side that has no labels."""
        counted = np.zeros(self.graph.n_nodes, dtype=bool)
        for side in (side for index in chosen for side in self.subjects[index].code.sides):
            counted[side.nodes] |= side.annotated
        return counted

    def share(self, index: int) -> Share:
        aware_blocks = self.fits.annotations[index].aware_fit.blocks
        return self.share_by(self.subjects[index].code.opinions, aware_blocks, self.counted([index]))

    def joint_share(self, chosen: Sequence[int], aware_blocks: Ints) -> Share:
        def opinions(blocks: Ints) -> list[Opinion]:
            return self._joint_code(blocks).opinions(chosen)

        return self.share_by(opinions, aware_blocks, self.counted(chosen))

    def share_by(self, opinions: Callable[[Ints], list[Opinion]], aware_blocks: Ints, counted: Mask) -> Share:
        partitions, excess = [aware_blocks], np.zeros(1)
        if self.blind:
            excess = np.array([fit.length - self.blind[0].length for fit in self.blind])
            excess /= max(1, _NATS_A_NODE * self.graph.n_nodes)
            excess = excess[: max(int(np.sum(excess <= _TIED)), _MOST_RESTARTS)]
            partitions = [fit.blocks for fit in self.blind[: len(excess)]]
        restarts = [predict(self.graph, blocks, opinions(blocks), counted) for blocks in partitions]
        return Share(partitions[0], restarts, np.exp(-excess), self.seed)

    def joint_fits(self, chosen: Sequence[int], subsets: Sequence[Sequence[int]]) -> list[JointFit]:
        """For each subset of the chosen, the shortest of the same few partitions under its joint code.

        One annotation alone is never longer than its own aware length.
        """
        aware = sorted((self.fits.annotations[index] for index in chosen), key=lambda fit: fit.aware)
        candidates: list[Candidate] = [self.fits.plain, *(fit.aware_fit for fit in aware[:_MOST_AWARE_FITS])]
        fits: list[list[JointFit]] = [[] for _ in subsets]
        for candidate in dict.fromkeys(candidates):
            code = self._joint_code(candidate.blocks)
            for subset, tried in zip(subsets, fits, strict=True):
                length = candidate.length_given_blocks + code.cost(subset)
                if len(subset) == 1:
                    length = min(length, self.fits.annotations[subset[0]].aware)
                tried.append(JointFit(length, code))
        return [min(tried, key=lambda fit: fit.length) for tried in fits]

    def _joint_code(self, blocks: Ints) -> JointCode:
        return JointCode([subject.code for subject in self.subjects], blocks)
