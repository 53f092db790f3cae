"""`benchmark`: how well do community detectors recover planted groups as the mixing rises?"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from metatest import synthetic
from metatest.analyses.compare import compare
from metatest.analyses.detectors import DETECTORS, detect, imported, require_detector
from metatest.analyses.inputs import joined
from metatest.analyses.result import Result
from metatest.model.annotation import as_list
from metatest.model.arrays import UNLABELLED, Frame
from metatest.model.errors import InputError, check_choice, check_count, check_share, listing
from metatest.model.network import Network
from metatest.report import charts
from metatest.report.summary import Chart, Section, Summary
from metatest.report.text import plural, score
from metatest.runtime.seeds import RandomSource, derive, resolve_seed
from metatest.runtime.tasks import run_tasks

Method = str | Callable[[Network], Any]

# Each generator, the options that it takes, and how to cite it.
_GENERATORS: dict[str, tuple[Callable[..., synthetic.Planted], set[str], str]] = {
    "gn": (synthetic.girvan_newman, set(), "Girvan-Newman networks (Girvan and Newman 2002)"),
    "lfr": (
        synthetic.lfr,
        {"n_nodes", "mean_degree"},
        "LFR networks (Lancichinetti et al. 2008) from NetworKit",
    ),
    "sbm": (
        synthetic.planted_partition,
        {"n_nodes", "mean_degree", "n_groups", "degree_corrected"},
        "planted-partition networks",
    ),
}


def benchmark(
    generator: str | Callable[..., synthetic.Planted] = "lfr",
    *,
    mu: float | Sequence[float] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8),
    methods: Method | Sequence[Method] | Mapping[str, Method] = DETECTORS,
    repeats: int = 3,
    n_nodes: int | None = None,
    mean_degree: float | None = None,
    n_groups: int | None = None,
    degree_corrected: bool | None = None,
    rng: RandomSource = None,
    n_jobs: int | None = -1,
) -> BenchmarkResult:
    """Score detectors on `repeats` generated networks at each mixing in `mu`.

    `generator` is "gn", "lfr", "sbm", or a function of (mu, rng=) that returns a `synthetic.Planted`. A
    method is a detector's name, or a function from a `Network` to an annotation in any accepted form.
    """
    check_count("repeats", repeats, 1, 10_000)
    mixings, seed, named = as_list(mu), resolve_seed(rng), _named(methods)
    if not mixings or not named:
        raise InputError("benchmark needs at least one mu and one method.")
    for mixing in mixings:
        check_share("mu", mixing)
    mixings = sorted(set(map(float, mixings)))
    sizes = {
        "n_nodes": n_nodes,
        "mean_degree": mean_degree,
        "n_groups": n_groups,
        "degree_corrected": degree_corrected,
    }
    sizes = {key: value for key, value in sizes.items() if value is not None}
    if isinstance(generator, str):
        check_choice("generator", generator, _GENERATORS)
        if unusable := sizes.keys() - _GENERATORS[generator][1]:
            raise InputError(f"{listing(sorted(unusable))} cannot be set for the {generator} generator.")
    generate = partial(_GENERATORS[generator][0] if isinstance(generator, str) else generator, **sizes)
    # Impossible parameters show at the ends of the range, before any detector has run.
    generate(mixings[0], rng=seed)
    threshold = generate(mixings[-1], rng=seed).threshold
    tasks = [
        partial(_score, generate, mixing, repeat, named, derive(seed, repr(mixing), repeat))
        for mixing in mixings
        for repeat in range(repeats)
    ]
    found = run_tasks("Scoring detectors", tasks, n_jobs=n_jobs, prefer="processes", small=len(tasks) < 3)
    name = generator if isinstance(generator, str) else getattr(generator, "__name__", "custom")
    options = {"generator": name, "mu": mixings, "methods": list(named), "repeats": repeats, **sizes}
    return BenchmarkResult(
        table=pd.DataFrame([row for rows in found for row in rows]),
        threshold=threshold,
        seed=seed,
        options=options,
    )


def _named(methods: Any) -> dict[str, Method]:
    if isinstance(methods, Mapping):
        named = {str(name): method for name, method in methods.items()}
    else:
        named = {}
        for method in dict.fromkeys(as_list(methods)):
            name = method if isinstance(method, str) else getattr(method, "__name__", "custom")
            named[f"{name} {len(named) + 1}" if name in named else name] = method
    named = {name: imported(one) if isinstance(one, str) and ":" in one else one for name, one in named.items()}
    for method in named.values():
        if not callable(method):
            check_choice("method", method, DETECTORS)
            require_detector(method)
    return named


def _score(
    generate: Callable[..., synthetic.Planted], mu: float, repeat: int, methods: dict[str, Method], seed: int
) -> list[dict[str, Any]]:
    planted = generate(mu, rng=seed)
    network, rows = planted.network, []
    truth = joined(network, planted.labels).labels.codes
    for name, method in methods.items():
        start = time.perf_counter()
        found = detect(method, network, seed) if isinstance(method, str) else method(network)
        seconds = time.perf_counter() - start
        codes = joined(network, found).labels.codes
        # A node that a detector leaves out is a group of its own, so that skipping hard nodes earns nothing.
        scores = compare(truth, np.where(codes == UNLABELLED, len(codes) + np.arange(len(codes)), codes))
        row = {"method": name, "mu": mu, "realised_mu": planted.realised_mu, "repeat": repeat}
        row |= {key: getattr(scores, key) for key in ("ami", "ari", "nmi", "vi")}
        rows.append(
            row | {"n_groups_planted": scores.n_groups_a, "n_groups_found": scores.n_groups_b, "seconds": seconds}
        )
    return rows


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BenchmarkResult(Result):
    """`table` has a row for each method on each network. `threshold` is the limit of detectability, if known."""

    verb = "benchmark"

    table: Frame
    threshold: float | None

    def headline(self) -> dict[str, Any]:
        means = self.table.groupby("method", sort=False)["ami"].mean()
        return {
            "generator": self.options["generator"],
            "best_method": means.idxmax(),
            "mean_ami": float(means.max()),
        }

    def to_frame(self) -> Frame:
        return self.table

    def tables(self) -> dict[str, Frame]:
        return {"scores": self.table}

    def summary(self) -> Summary:
        best, repeats = self.headline(), plural(self.options["repeats"], "network")
        means = self.table.pivot_table(index="mu", columns="method", values="ami", sort=False).round(2)
        means.insert(0, "realised_mu", self.table.groupby("mu")["realised_mu"].mean(), allow_duplicates=True)
        lead = (
            f"The highest mean AMI with the planted groups, over all mixings, is {score(best['mean_ami'])}, "
            f"by {best['best_method']}."
        )
        limit = (
            ""
            if self.threshold is None
            else f"In a large network, no detector can find these groups above mu = {self.threshold:.2f}."
        )
        sections = [
            Section(
                f"Mean AMI over {repeats} at each mixing (0 is chance, 1 is perfect)",
                table=means.reset_index(),
                rows=len(means),
            ),
            Section("All scores", table=self.table, report_only=True),
            replace(self.input_section("mu is the share of edges between groups.", limit), heading="Notes"),
        ]
        return Summary(f"Community detectors on {best['generator']} networks", lead, sections)

    def charts(self) -> dict[str, Chart]:
        table = self.table.assign(x=self.table.groupby("mu")["realised_mu"].transform("mean"))
        mark = None if self.threshold is None else (self.threshold, "detectability threshold")
        xlabel = "realised mixing (share of edges between groups)"
        return {"scores": charts.curves(table, "x", "ami", "method", xlabel, "AMI with the planted groups", mark)}

    def method_sentences(self) -> list[str]:
        options = self.options
        kind = _GENERATORS[options["generator"]][2] if options["generator"] in _GENERATORS else "generated networks"
        return [
            f"The detectors ({', '.join(options['methods'])}) were run on {options['repeats']} "
            f"{kind} at each mixing of "
            f"{', '.join(map(str, options['mu']))}, and scored against the planted groups by adjusted mutual "
            "information (Vinh et al. 2010)."
        ]
