"""From p-values and lengths to a verdict, with its reason in one sentence."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metatest.model.arrays import Ints
from metatest.report.text import number, share, show_pvalue
from metatest.sbm.lengths import Lengths

MARGIN = 5.0  # nats by which the labels must beat both chance and no structure
_MAJORITY = 0.5


def explained_share(lengths: Lengths, derived: bool) -> float:
    # Shuffled labels that pay for their partition are worse than none, which would flatter any clustering.
    chance = min(lengths.chance, lengths.null) if derived else lengths.chance
    if chance <= lengths.labels + 1e-9:
        return 0.0
    return (chance - lengths.labels) / (chance - min(lengths.aware, lengths.labels))


@dataclass(frozen=True)
class Evidence:
    """`labels` and `degrees` are those of the labelled nodes. `pvalue` is None for derived labels."""

    name: str
    lengths: Lengths
    explained: float
    coverage: float
    labels: Ints
    degrees: Ints
    testable: bool
    pvalue: float | None
    pvalue_free: float | None
    n_resamples: int
    alpha: float

    @property
    def margin(self) -> float:
        return min(self.lengths.chance, self.lengths.null) - self.lengths.labels

    def verdict(self) -> tuple[str, str]:
        if self.labels.max() == 0:
            return "untestable", f"{self.name} cannot be tested: it puts every labelled node in one group."
        if self.pvalue is None or self.pvalue_free is None:
            return self._by_lengths()
        if not self.testable:
            return "untestable", f"{self.name} cannot be tested: {self._why_untestable()}."
        shown = show_pvalue(self.pvalue, self.n_resamples)
        if self.pvalue <= self.alpha:
            if self.explained >= _MAJORITY and self.margin >= MARGIN:
                return "explains", (
                    f"{self.name} explains this network: its labels alone capture {share(self.explained)} of the "
                    f"structure found, and fit the edges better than chance ({shown})."
                )
            return (
                "partial",
                f"{self.name} partly explains this network: it fits the edges better than chance ({shown}), "
                f"but {self._shortfall()}.",
            )
        if self.pvalue_free <= self.alpha and self._degree_differs():
            return "degree-only", (
                f"{self.name} follows only how many links each node has: among nodes of equal degree, shuffled "
                f"labels fit the edges as well ({shown})."
            )
        return (
            "unrelated",
            f"{self.name} shows no relation to this network: shuffled labels fit the edges as well ({shown}).",
        )

    def _by_lengths(self) -> tuple[str, str]:
        opening = f"{self.name}, made from these edges and so judged on lengths alone,"
        if self.margin < MARGIN:
            return (
                "unrelated",
                f"{opening} does not explain this network: its groups save no more than they cost to describe.",
            )
        if self.explained >= _MAJORITY:
            return (
                "explains",
                f"{opening} explains this network: it captures {share(self.explained)} of the structure found.",
            )
        return "partial", f"{opening} partly explains this network: {self._shortfall()}."

    def _shortfall(self) -> str:
        if self.margin < MARGIN:
            sparse = f"its coverage is low ({share(self.coverage)} of the nodes) and " * (self.coverage < _MAJORITY)
            return f"{sparse}the effect is too weak to shorten the network's description clearly"
        captured = f"captures {share(self.explained)} of the structure found"
        if self.coverage < _MAJORITY:
            return f"its coverage is low: it labels {share(self.coverage)} of the nodes and {captured}"
        return f"other structure dominates: it {captured}"

    def _why_untestable(self) -> str:
        saved = self.lengths.null - self.lengths.labels
        effect = f"{'shorten' if saved >= 0 else 'lengthen'} the description by {number(abs(saved))} nats"
        if self.labels.max() + 1 == len(self.labels):
            return f"every node has its own label, so shuffling changes nothing; the labels {effect}"
        if len(set(zip(self.degrees.tolist(), self.labels.tolist(), strict=True))) == len(set(self.degrees.tolist())):
            return (
                "its labels coincide with degree, so no shuffle among nodes of equal degree can "
                f"move them; they {effect}"
            )
        return (
            "too few nodes of equal degree differ in label for any shuffle test to reach "
            f"{self.alpha:g}; the labels {effect}"
        )

    def _degree_differs(self) -> bool:
        from scipy.stats import kruskal

        if self.degrees.min() == self.degrees.max():
            return False
        groups = np.split(self.degrees[np.argsort(self.labels)], np.cumsum(np.bincount(self.labels))[:-1])
        return bool(kruskal(*groups).pvalue <= self.alpha)
