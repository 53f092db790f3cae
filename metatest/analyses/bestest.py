"""`bestest`: is the annotation related to the edges at all?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from metatest.analyses.inputs import LabelledNetwork, joined, joined_for_a_test
from metatest.analyses.options.bestest import BestestOptions
from metatest.analyses.result import Result
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.networks.objects import as_network
from metatest.model.options import takes
from metatest.report import bestest as bestest_report
from metatest.runtime.seeds import resolve_seed
from metatest.stats.null import Null
from metatest.stats.shuffle_test import shuffle_test


@takes(BestestOptions)
def bestest(network: Any, annotation: Any, *, options: BestestOptions) -> BestestResult:
    """Test whether the labels fit the edges better than shuffled labels do.

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form.
    annotation : Annotation, path, attribute name, Series, dict or sequence
        Labels, terms or numbers for its nodes.

    Returns
    -------
    BestestResult
        The `statistic`, its `pvalue` and `z`, and the `null_distribution`.

    Examples
    --------
    >>> import metatest as mt
    >>> mt.bestest(mt.datasets.karate(), "faction", rng=1).pvalue
    0.0001
    """
    seed, network, id_maps = resolve_seed(options.rng), as_network(network), as_id_maps(options.id_map)
    data = LabelledNetwork.of(network, joined_for_a_test(network, annotation, id_maps), options.unlabelled)
    data.require_groups()
    graph, keys, given = data.network.graph, [], None
    if options.given is not None:
        given = joined(network, options.given, id_maps)
        data = data.within(given)
        keys.append(given.labels.codes[data.kept])
    null = (Null.matched if options.null == "degree" else Null.free)(graph, data.labels.labelled, *keys)
    codes = data.labels.codes
    test = shuffle_test(graph.edges, codes, null.strata, options.model, options.n_resamples, seed, options.n_jobs)
    n_movable, log_outcomes = null.freedom(codes)
    return BestestResult(
        **vars(test),
        n_movable=n_movable,
        testable=enough_outcomes(log_outcomes, options.alpha),
        n_labelled=data.n_labelled,
        n_groups=len(data.labels.terms),
        coverage=data.n_labelled / network.n_nodes,
        seed=seed,
        options=options.recorded(given=given and given.name),
        **data.record(),
    )


def enough_outcomes(log_outcomes: float, alpha: float) -> bool:
    return bool(log_outcomes >= -np.log(alpha) - 1e-6)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BestestResult(Result):
    """`statistic` is the entropy H, lower for a better fit, so `z` is negative for labels that beat chance."""

    verb = "bestest"
    view = bestest_report.VIEW

    statistic: float
    pvalue: float
    z: float | None
    null_distribution: np.ndarray
    n_movable: int
    testable: bool
    n_labelled: int
    n_groups: int
    coverage: float
