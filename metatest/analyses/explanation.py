"""The results of `explain` and `rank`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metatest.analyses.bestest import (
    OVERLAP_RULE,
    coverage_facts,
    pvalue_fact,
    show_pvalue,
    unlabelled_sentence,
)
from metatest.analyses.compare import agreement_facts
from metatest.analyses.fit import AWARE_SENTENCE, model_name, partition_charts, search_sentence
from metatest.analyses.inputs import ASSUMPTION
from metatest.analyses.result import Result, Results
from metatest.io.saved.serialise import BULK
from metatest.model.arrays import Frame
from metatest.report import charts
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural, probability, score, share
from metatest.sbm.lengths import Lengths
from metatest.stats.agreement import Agreement


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """A verdict and its evidence. `gain` is chance - labels, and `noise` its spread between searches."""

    verb = "explain"

    verdict: str
    reason: str
    pvalue: float | None
    pvalue_free: float | None
    qvalue: float | None = None
    z: float | None
    z_free: float | None
    explained: float
    saving: float
    gain: float
    noise: float
    lengths: Lengths
    agreement: Agreement
    coverage: float
    n_labelled: int
    n_groups: int
    n_movable: int
    n_blocks: int
    n_aware_blocks: int
    statistic: float | None
    null_distribution: np.ndarray | None = field(default=None, metadata=BULK)
    nodes: Frame

    def headline(self) -> dict[str, Any]:
        names = (
            "annotation",
            "verdict",
            "gain",
            "noise",
            "explained",
            "saving",
            "pvalue",
            "qvalue",
            "pvalue_free",
            "coverage",
            "n_groups",
        )
        row = {name: np.nan if getattr(self, name) is None else getattr(self, name) for name in names}
        return row | {"ami": self.agreement.ami, "ari": self.agreement.ari} | vars(self.lengths)

    def tables(self) -> dict[str, Frame]:
        return super().tables() | {"nodes": self.nodes}

    def summary(self) -> Summary:
        derived = self.options["derived"]
        sections = [
            Section(
                f"Description lengths (nats; shorter is better; {model_name(self.options)} model)",
                ["A length is the information needed to write the network down; a nat is 1.44 bits."],
                self._length_facts(),
            ),
            self._test_section(),
            self._agreement_section(),
            Section(
                "Coverage",
                facts=coverage_facts(
                    self.coverage, self.n_labelled, self.n_groups, None if derived else self.n_movable
                ),
            ),
            self.input_section(
                "" if derived else f"{ASSUMPTION} If they are clusters of this network, use derived=True (--derived)."
            ),
        ]
        return Summary(f"Does {self.annotation} explain {self.network_name}?", self.reason, sections)

    def _length_facts(self) -> list[Fact]:
        lengths, paid = self.lengths, ", paying for the partition" * self.options["derived"]
        return [
            Fact("null", number(lengths.null), "one block: no structure at all"),
            Fact("chance", number(lengths.chance), f"the labels shuffled among nodes of equal degree{paid}"),
            Fact("labels", number(lengths.labels), f"the labels as the blocks{paid}"),
            Fact(
                "plain",
                number(lengths.plain),
                f"the best fit without the labels ({plural(self.n_blocks, 'block')})",
            ),
            Fact(
                "aware",
                number(lengths.aware),
                f"the best fit that knows the labels ({plural(self.n_aware_blocks, 'block')})",
            ),
            Fact(
                "saving",
                number(self.saving),
                "plain - aware: what knowing the labels saves, roughly a log Bayes factor",
            ),
            Fact(
                "explained",
                share(self.explained),
                "of the gain over chance in the best fit, the share that the labels give alone",
            ),
        ]

    def _test_section(self) -> Section:
        if self.pvalue is None or self.pvalue_free is None:
            cause = (
                "Labels made from these edges would pass any shuffle test."
                if self.options["derived"]
                else "One group cannot be shuffled."
            )
            return Section("Shuffle tests", [f"There is no p-value. {cause}"])
        n_resamples = self.options["n_resamples"]
        facts = [
            pvalue_fact("degree-matched", self.pvalue, self.z, n_resamples, "decides the verdict"),
            pvalue_fact("free", self.pvalue_free, self.z_free, n_resamples, "degree alone can pass it"),
        ]
        if self.qvalue is not None:
            lost = "; no longer significant" * (self.pvalue <= self.options["alpha"] < self.qvalue)
            facts.append(
                Fact(
                    "adjusted",
                    f"q = {probability(self.qvalue)}",
                    f"for the number of annotations tested{lost}",
                )
            )
        return Section("Shuffle tests", facts=facts)

    def _agreement_section(self) -> Section:
        heading = "Agreement of the labels with the plain fit's blocks"
        if self.n_blocks == 1:
            text = (
                "The plain fit finds no blocks at all, so agreement with it is "
                f"{score(self.agreement.ami)} (AMI) whatever the labels are. That does not make them wrong."
            )
            return Section(heading, [text])
        low = self.agreement.ami < 0.5 and self.verdict in ("explains", "partial")
        caution = ["Low agreement does not make the labels wrong: a network can have several good partitions."] * low
        return Section(heading, caution, agreement_facts(self.agreement, "label", "block"))

    def charts(self) -> dict[str, Chart]:
        titles = (
            "null: one block",
            "chance: shuffled labels",
            "labels as blocks",
            "plain: fit without labels",
            "aware: fit with labels",
        )
        found = {"lengths": charts.lengths(dict(zip(titles, vars(self.lengths).values(), strict=True)), titles[2::2])}
        if self.null_distribution is not None and self.statistic is not None and self.pvalue is not None:
            shown = show_pvalue(self.pvalue, self.options["n_resamples"])
            found["null"] = charts.null_distribution(self.null_distribution, self.statistic, shown)
        return found | partition_charts(self.network, self.nodes)

    def method_sentences(self) -> list[str]:
        if self.options["derived"]:
            test = [
                "As the labels were derived from the edges, they paid for their partition and were "
                "judged on lengths alone."
            ]
        else:
            test = [
                "The labels were taken as given, at no partition cost.",
                AWARE_SENTENCE,
                "Significance came from the entropy of the degree-corrected block model (Karrer and Newman 2011) under "
                f"{self.options['n_resamples']:,} shuffles of the labels among nodes of equal degree, "
                "after Peel et al. 2017, "
                f"at alpha = {self.options['alpha']:g}.",
            ]
        agreement = "Agreement with the fitted blocks was measured by adjusted mutual information (Vinh et al. 2010)."
        return [
            OVERLAP_RULE,
            unlabelled_sentence(self.options["unlabelled"]),
            search_sentence(self.options),
            *test,
            agreement,
        ]


_COLUMNS = {
    "gain": "nats saved against shuffled labels, which sets the order",
    "noise": "how much the gain varies between searches",
    "explained": "the share of the best fit's gain that the labels give alone; it does not add up across rows",
    "saving": "nats saved by a fit that knows the labels",
    "pvalue": "from shuffles among nodes of equal degree",
    "qvalue": "the p-value adjusted for the number of annotations",
    "coverage": "the share of nodes labelled",
    "ami": "chance-corrected agreement with the fitted blocks",
}


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Results):
    """Several explanations of one network, best first."""

    verb = "rank"

    results: tuple[Explanation, ...]

    @property
    def table(self) -> Frame:
        """One row for each annotation."""
        return self.to_frame()

    def summary(self) -> Summary:
        best, *others = self.results
        related = [one for one in self.results if one.verdict in ("explains", "partial")]
        lead = f"None of the {len(self)} annotations is shown to explain this network."
        if related:
            lead = related[0].reason + f" It ranks first of {len(self)}." * (related[0] is best and len(self) > 1)
        remarks = ["Sorted by gain: the nats saved against shuffled labels."]
        if others and best.gain - others[0].gain <= 2 * np.hypot(best.noise, others[0].noise):
            remarks.append("The first two differ by less than the search noise, so their order is not settled.")
        if np.ptp([one.coverage for one in self.results]) > 0.05:
            remarks.append(
                "Coverage differs, and can decide the order. To compare on shared nodes, use common=True (--common)."
            )
        shown = [
            "annotation",
            "verdict",
            "gain",
            "noise",
            "explained",
            "pvalue",
            "qvalue",
            "coverage",
            "n_groups",
        ]
        section = Section(
            "Ranking",
            remarks,
            table=self.table[[*shown, "saving", "ami"]],
            rows=len(self),
            brief=shown,
            columns=_COLUMNS,
        )
        return Summary(f"Which annotation explains {best.network_name}?", lead, [section], self._parts())

    def charts(self) -> dict[str, Chart]:
        return {"ranking": charts.ranking(self.table)}

    def _joint_sentences(self) -> list[str]:
        return [
            "Only labels on nodes that every annotation labelled were used." * self.results[0].options["common"],
            "Annotations were ranked by the nats saved against shuffled labels, and their p-values adjusted for the "
            "false discovery rate (Benjamini and Hochberg 1995).",
        ]
