"""The results of `explain` and `rank`."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from metatest.analyses.result import Result, Results
from metatest.io.saved.serialise import BULK
from metatest.model.arrays import Frame
from metatest.report import explain as explain_report
from metatest.report import rank as rank_report
from metatest.sbm.lengths import Lengths
from metatest.stats.agreement import Agreement


@dataclass(frozen=True, eq=False)
class TermMembers:
    """Row i of `terms` has the members `nodes[starts[i]:starts[i + 1]]`, as positions in `network.nodes`."""

    starts: np.ndarray
    nodes: np.ndarray


@dataclass(frozen=True)
class Part:
    """Some nodes' part of what an annotation adds. The parts add up to the whole."""

    n_nodes: int
    explained: float
    saving: float


@dataclass(frozen=True)
class Addition:
    """What the `given` annotation explains and saves alone, what the two do together, and where the difference lies.

    `inside` is the nodes that the given annotation labels, and `outside` the rest.
    """

    given: str
    given_explained: float
    given_saving: float
    joint_explained: float
    joint_saving: float
    inside: Part
    outside: Part


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """A verdict and its evidence.

    Attributes
    ----------
    verdict, cause, reason : str
        "explains", "partial", "degree-only", "unrelated" or "untestable"; for "partial" and "untestable", what falls
        short; and one sentence that says so.
    explained, explained_interval
        How well the annotation alone predicts where each node's links go, as a share of how well its fitted block
        does, and a 95% interval. With `given`, what it adds to that share.
    saving : float
        The nats that knowing the annotation saves: plain - aware. With `given`, what it adds.
    pvalue, z, pvalue_free, z_free, qvalue
        The matched shuffle test, which decides the verdict, and the free one. In a ranking, the adjusted p-value.
    statistic, null_distribution, concentration, concentration_z, concentration_null
        As in `BestestResult`.
    lengths, gain, noise
        The five description lengths; chance - labels; and the spread of that between searches.
    agreement : Agreement
        Of the labels with the plain fit's blocks, over the labelled nodes.
    nodes : DataFrame
        Each node's label and blocks, and its nats: `explained` is the sum of `predicted` over that of `structure`.
    terms, blocks : DataFrame
        Each term's `part` of `explained`, and how well the annotation does on each term's and each block's nodes.
    addition : Addition or None
        With `given`, the two annotations alone and together.
    unique, tied
        In a ranking: the joint saving lost without this annotation, and whether it ties with the one above it.
    """

    verb = "explain"
    view = explain_report.VIEW

    verdict: str
    cause: str | None = None
    reason: str = ""
    pvalue: float | None
    pvalue_free: float | None
    qvalue: float | None = None
    z: float | None
    z_free: float | None
    explained: float
    explained_interval: tuple[float, float] | None = None
    saving: float
    gain: float
    noise: float
    lengths: Lengths
    agreement: Agreement
    coverage: float
    n_labelled: int
    n_groups: int
    n_terms: int | None = None
    n_movable: int
    n_blocks: int
    n_aware_blocks: int
    blocks_without_labels: bool = True  # whether any search that never saw an annotation found blocks
    overlapping: bool = False
    numeric: bool = False
    statistic: float | None
    concentration: float | None = None
    concentration_z: float | None = None
    addition: Addition | None = None
    unique: float | None = None
    tied: bool = False
    null_distribution: np.ndarray | None = field(default=None, metadata=BULK)
    concentration_null: np.ndarray | None = field(default=None, metadata=BULK)
    nodes: Frame
    terms: Frame | None = None
    blocks: Frame | None = None
    term_members: TermMembers | None = field(default=None, metadata=BULK)


@dataclass(frozen=True)
class Joint:
    """What some annotations explain and save together. `aware` is the network's length given all of them."""

    annotations: tuple[str, ...]
    explained: float
    explained_interval: tuple[float, float]
    saving: float
    aware: float


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Results):
    """Explanations by falling `explained`, within each network.

    `joint` is the result for the best ten together. With several networks, `joint_by_network` has one for each.
    """

    verb = "rank"
    view = rank_report.VIEW

    results: tuple[Explanation, ...]
    joint: Joint | None = None
    joint_by_network: dict[str, Joint] = field(default_factory=dict)

    @property
    def table(self) -> Frame:
        """One row for each annotation, or for each network and annotation."""
        return self.to_frame()
