"""`benchmark`: how well do community detectors recover planted groups as the mixing rises?"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from metatest import synthetic
from metatest.analyses.compare import compare
from metatest.analyses.detectors import detect, imported, require_detector
from metatest.analyses.inputs import joined
from metatest.analyses.options.benchmark import DETECTORS, BenchmarkOptions
from metatest.analyses.result import Result
from metatest.model.annotation import as_list
from metatest.model.arrays import UNLABELLED, Frame
from metatest.model.errors import InputError, check_choice, check_share, listing
from metatest.model.network import Network
from metatest.model.options import takes
from metatest.report import benchmark as benchmark_report
from metatest.runtime.seeds import derive, resolve_seed
from metatest.runtime.tasks import run_tasks

Method = str | Callable[[Network], Any]

# Each generator, and the options that it takes.
_GENERATORS: dict[str, tuple[Callable[..., synthetic.Planted], set[str]]] = {
    "gn": (synthetic.girvan_newman, set()),
    "lfr": (synthetic.lfr, {"n_nodes", "mean_degree"}),
    "sbm": (synthetic.planted_partition, {"n_nodes", "mean_degree", "n_groups", "degree_corrected"}),
}


@takes(BenchmarkOptions)
def benchmark(
    generator: str | Callable[..., synthetic.Planted] = "lfr", *, options: BenchmarkOptions
) -> BenchmarkResult:
    """Score community detectors on generated networks with planted groups, at each mixing.

    Parameters
    ----------
    generator : {"gn", "lfr", "sbm"} or callable
        The kind of network, or a function of (mu, rng=) that returns a `synthetic.Planted`.

    Returns
    -------
    BenchmarkResult
        A `table` with a row for each method on each network.

    Examples
    --------
    >>> benchmark("gn", mu=0.1, methods="louvain", repeats=1, rng=1).table["ami"].tolist()
    [1.0]
    """
    mixings, seed, named = as_list(options.mu), resolve_seed(options.rng), _named(options.methods)
    repeats = options.repeats
    if not mixings or not named:
        raise InputError("benchmark needs at least one mu and one method.")
    for mixing in mixings:
        check_share("mu", mixing)
    mixings = sorted(set(map(float, mixings)))
    sizes = {name: value for name, value in options.given().items() if name in _GENERATORS["sbm"][1]}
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
    found = run_tasks("Scoring detectors", tasks, n_jobs=options.n_jobs, prefer="processes", small=len(tasks) < 3)
    name = generator if isinstance(generator, str) else getattr(generator, "__name__", "custom")
    return BenchmarkResult(
        table=pd.DataFrame([row for rows in found for row in rows]),
        threshold=threshold,
        seed=seed,
        options={"generator": name, "mu": mixings, "methods": list(named), "repeats": repeats, **sizes},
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
    view = benchmark_report.VIEW

    table: Frame
    threshold: float | None
