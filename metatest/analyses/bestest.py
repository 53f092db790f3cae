"""`bestest`: is the annotation related to the edges at all?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from metatest.analyses.inputs import ASSUMPTION, LabelledNetwork, joined
from metatest.analyses.result import Result
from metatest.io.networks.objects import as_network
from metatest.model.errors import check_alpha, check_choice, check_count
from metatest.report import charts
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural, probability, share
from metatest.runtime.seeds import RandomSource, resolve_seed
from metatest.stats.entropy import MODELS
from metatest.stats.null import freedom, stratify
from metatest.stats.shuffle_test import shuffle_test

MODEL_NAMES = {
    "dc": "degree-corrected (Karrer and Newman 2011)",
    "poisson": "Poisson",
    "bernoulli": "Bernoulli",
}
OVERLAP_RULE = "Where terms overlapped, each node took its smallest term with at least two members in the network."


def bestest(
    network: Any,
    annotation: Any,
    *,
    model: str = "dc",
    null: str = "degree",
    n_resamples: int = 9999,
    given: Any = None,
    unlabelled: str = "keep",
    alpha: float = 0.05,
    id_map: Any = None,
    rng: RandomSource = None,
    n_jobs: int | None = -1,
) -> BestestResult:
    """Test whether the labels fit the edges better than shuffled labels do.

    `model` is "dc", "poisson" or "bernoulli". `null="degree"` shuffles among labelled nodes of equal
    degree, and "free" among all labelled nodes. `given`, another annotation, also keeps shuffles within
    its groups. Unlabelled nodes stay in place, or leave the network with `unlabelled="drop"`.
    """
    check_choice("model", model, MODELS)
    check_choice("null", null, ("degree", "free"))
    check_count("n_resamples", n_resamples)
    check_alpha(alpha)
    seed, network = resolve_seed(rng), as_network(network)
    data = LabelledNetwork.of(network, joined(network, annotation, id_map), unlabelled)
    data.require_groups()
    keys, record = [data.network.degrees] * (null == "degree"), data.record()
    if given is not None:
        condition = joined(network, given, id_map)
        keys.append(condition.labels.codes[data.kept])
        given = condition.name
        record["provenance"] = data.labels.provenance.copy()
        record["provenance"].files.update(condition.provenance.files)
        record["provenance"].count(f"nodes without a label in {given} shuffled as one group", np.sum(keys[-1] < 0))
    strata = stratify(data.labels.labelled, *keys)
    test = shuffle_test(data.network.edges, data.labels.codes, strata, model, n_resamples, seed, n_jobs)
    n_movable, log_outcomes = freedom(data.labels.codes, strata)
    return BestestResult(
        **vars(test),
        n_movable=n_movable,
        testable=enough_outcomes(log_outcomes, alpha),
        n_labelled=data.n_labelled,
        n_groups=len(data.labels.terms),
        coverage=data.n_labelled / network.n_nodes,
        seed=seed,
        options={
            "model": model,
            "null": null,
            "n_resamples": n_resamples,
            "given": given,
            "unlabelled": unlabelled,
            "alpha": alpha,
        },
        **record,
    )


def enough_outcomes(log_outcomes: float, alpha: float) -> bool:
    return bool(log_outcomes >= -np.log(alpha) - 1e-6)


def show_pvalue(pvalue: float, n_resamples: int) -> str:
    """A p-value at the floor is a bound, and is shown as one."""
    return f"p {'<=' if pvalue <= 1 / (n_resamples + 1) else '='} {probability(pvalue)}"


def pvalue_fact(label: str, pvalue: float, z: float | None, n_resamples: int, how: str) -> Fact:
    n_matching = round(pvalue * (n_resamples + 1)) - 1
    outcome = (
        f"{n_matching:,} of {n_resamples:,} did as well"
        if n_matching
        else f"the floor: none of {n_resamples:,} did as well"
    )
    return Fact(
        label,
        show_pvalue(pvalue, n_resamples),
        f"{how}; {outcome}{'' if z is None else f' (z = {number(z)})'}",
    )


def coverage_facts(coverage: float, n_labelled: int, n_groups: int, n_movable: int | None = None) -> list[Fact]:
    facts = [
        Fact(
            "coverage",
            share(coverage),
            f"{plural(n_labelled, 'node')} labelled, in {plural(n_groups, 'group')}",
        )
    ]
    if n_movable is not None:
        facts.append(Fact("movable", f"{n_movable:,}", "nodes whose label a shuffle can change"))
    return facts


def unlabelled_sentence(unlabelled: str) -> str:
    return (
        "Unlabelled nodes were removed."
        if unlabelled == "drop"
        else "Unlabelled nodes formed one group, which shuffles held in place."
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BestestResult(Result):
    """`statistic` is the entropy H, lower for a better fit, so `z` is negative for labels that beat chance."""

    verb = "bestest"

    statistic: float
    pvalue: float
    z: float | None
    null_distribution: np.ndarray
    n_movable: int
    testable: bool
    n_labelled: int
    n_groups: int
    coverage: float

    def headline(self) -> dict[str, Any]:
        names = (
            "annotation",
            "pvalue",
            "z",
            "statistic",
            "coverage",
            "n_groups",
            "n_movable",
            "n_labelled",
            "testable",
        )
        return {name: getattr(self, name) for name in names}

    def _shuffle(self) -> str:
        among = "nodes of equal degree" if self.options["null"] == "degree" else "all labelled nodes"
        return f"among {among}" + (f", within the groups of {self.options['given']}" if self.options["given"] else "")

    def summary(self) -> Summary:
        n_resamples = self.options["n_resamples"]
        shown = show_pvalue(self.pvalue, n_resamples)
        if not self.testable:
            lead = f"{self.annotation} cannot be tested: shuffling {self._shuffle()} gives too few different outcomes."
        elif 1 / (n_resamples + 1) > self.options["alpha"]:
            lead = (
                f"{n_resamples} shuffles are too few to show whether {self.annotation} is related to "
                f"the edges ({shown})."
            )
        elif self.pvalue <= self.options["alpha"]:
            lead = (
                f"{self.annotation} is related to the edges: it fits them better than labels shuffled "
                f"{self._shuffle()} ({shown})."
            )
        else:
            lead = (
                f"There is no evidence that {self.annotation} fits the edges better than labels shuffled "
                f"{self._shuffle()} ({shown})."
            )
        facts = [
            pvalue_fact("p-value", self.pvalue, self.z, n_resamples, f"shuffles {self._shuffle()}"),
            Fact(
                "observed",
                number(self.statistic),
                f"entropy of the {self.options['model']} block model, in nats; lower fits better",
            ),
            Fact("shuffled", number(self.null_distribution.mean()), "its mean over the shuffles"),
            *coverage_facts(self.coverage, self.n_labelled, self.n_groups, self.n_movable),
        ]
        caution = "A free shuffle also rewards labels that merely follow degree." * (self.options["null"] == "free")
        title = f"Is {self.annotation} related to {self.network_name}?"
        return Summary(title, lead, [Section("Shuffle test", facts=facts), self.input_section(caution, ASSUMPTION)])

    def charts(self) -> dict[str, Chart]:
        shown = show_pvalue(self.pvalue, self.options["n_resamples"])
        return {"null": charts.null_distribution(self.null_distribution, self.statistic, shown)}

    def method_sentences(self) -> list[str]:
        return [
            OVERLAP_RULE,
            unlabelled_sentence(self.options["unlabelled"]),
            f"The entropy of the {MODEL_NAMES[self.options['model']]} stochastic block model under "
            "the labels was compared "
            f"with that under {self.options['n_resamples']:,} shuffles of the labels "
            f"{self._shuffle()} (Peel et al. 2017).",
        ]
