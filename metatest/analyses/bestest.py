"""`bestest`: is the annotation related to the edges at all?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from metatest.analyses.inputs import LabelledNetwork, joined, joined_for_a_test
from metatest.analyses.options.bestest import BestestOptions
from metatest.analyses.result import Result
from metatest.analyses.shuffling import null_of, shuffled
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.networks.objects import as_network
from metatest.model.options import takes
from metatest.report import bestest as bestest_report
from metatest.runtime.seeds import resolve_seed
from metatest.stats.entropy import check_model


@takes(BestestOptions)
def bestest(network: Any, annotation: Any, *, options: BestestOptions) -> BestestResult:
    """Test whether the labels fit the edges better than shuffled labels do.

    The test uses the network's direction, weights and sides. It sees every term of an annotation whose terms overlap,
    and takes numbers as ranges.

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form.
    annotation : Annotation, path, attribute name, Series, dict or sequence
        Labels, terms or numbers for its nodes.

    Returns
    -------
    BestestResult
        The `pvalue`, and the `statistic` with its `z` and `null_distribution`.

    Examples
    --------
    >>> import metatest as mt
    >>> mt.bestest(mt.datasets.karate(), "faction", rng=1).pvalue
    0.0001
    """
    seed, network, id_maps = resolve_seed(options.rng), as_network(network), as_id_maps(options.id_map)
    check_model(options.model, network.graph)
    membership = joined_for_a_test(network, annotation, id_maps, options.numeric)
    data = LabelledNetwork.of(network, membership, options.unlabelled)
    if not membership.overlapping:
        data.require_groups()
    if options.given is not None:
        data = data.within(joined(network, options.given, id_maps))
    test = shuffled(data, null_of(data, options.null), options.model, options.n_resamples, seed, options.n_jobs)
    return BestestResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        z=test.z,
        null_distribution=test.null_distribution,
        concentration=test.concentration,
        concentration_z=test.concentration_z,
        concentration_null=test.concentration_null,
        n_terms=test.n_terms,
        n_movable=test.n_movable,
        testable=test.testable(options.alpha),
        overlapping=membership.overlapping,
        numeric=membership.values is not None,
        n_labelled=data.n_labelled,
        n_groups=len(data.labels.terms),
        coverage=data.n_labelled / network.n_nodes,
        seed=seed,
        options=options.recorded(given=data.given and data.given.name),
        **data.record(),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BestestResult(Result):
    """The outcome of `bestest`.

    Attributes
    ----------
    pvalue : float
        One exact p-value, from the entropy alone or from the entropy and the concentration together.
    statistic, z, null_distribution
        The entropy H under one label a node, its z-score, and its value for each shuffle. It is lower for a better
        fit, so `z` is negative for labels that beat chance. `z` is None if no shuffle changed H.
    concentration, concentration_z, concentration_null
        The same for C, which sees all `n_terms` terms and is higher for a better fit; or None if it took no part.
    n_movable : int
        The nodes whose label or terms a shuffle can change.
    testable : bool
        Whether any outcome could have reached `alpha`.
    n_labelled, n_groups, coverage
        The nodes with a label, the number of labels, and those nodes' share of the network.
    overlapping, numeric : bool
        Whether any node has several terms, and whether the terms are ranges of numbers.
    """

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
    concentration: float | None = None
    concentration_z: float | None = None
    concentration_null: np.ndarray | None = None
    n_terms: int = 0
    overlapping: bool = False
    numeric: bool = False
