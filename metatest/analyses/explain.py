"""`explain` and `rank`: how much of the network does an annotation explain?"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from metatest.analyses.bestest import enough_outcomes
from metatest.analyses.explanation import Explanation, Ranking
from metatest.analyses.fit import by_size
from metatest.analyses.inputs import LabelledNetwork, joined, several_annotations
from metatest.analyses.result import versions
from metatest.analyses.verdicts import Evidence, explained_share
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.networks.objects import as_network
from metatest.model.annotation import Labels, Membership
from metatest.model.arrays import UNLABELLED, renumber
from metatest.model.errors import InputError, check_alpha, check_count
from metatest.model.network import Network
from metatest.runtime.seeds import RandomSource, derive, resolve_seed
from metatest.sbm.codes import DirichletCode
from metatest.sbm.lengths import Fits, Hypothesis, LabelFit, Lengths, check_effort, fit_all
from metatest.sbm.state import Model
from metatest.stats.agreement import Contingency
from metatest.stats.multiple import adjusted
from metatest.stats.null import freedom, shuffled, stratify
from metatest.stats.shuffle_test import shuffle_test


def explain(
    network: Any,
    annotation: Any,
    *,
    effort: str = "normal",
    degree_corrected: bool = True,
    nested: bool = True,
    derived: bool = False,
    unlabelled: str = "keep",
    alpha: float = 0.05,
    n_resamples: int = 9999,
    id_map: Any = None,
    rng: RandomSource = None,
    n_jobs: int | None = -1,
) -> Explanation:
    """Say whether, and how well, an annotation explains a network.

    Set `derived` for labels made from these edges, such as your own clusters: they pay for their
    partition and get no p-value. `unlabelled="drop"` analyses the labelled nodes alone.
    """
    options = _checked(effort, degree_corrected, nested, derived, unlabelled, alpha, n_resamples)
    seed, network = resolve_seed(rng), as_network(network)
    data = LabelledNetwork.of(network, joined(network, annotation, id_map), unlabelled)
    return _explain_all([data], options, seed, n_jobs)[0]


def rank(
    network: Any,
    annotations: Any = None,
    *,
    common: bool = False,
    effort: str = "normal",
    degree_corrected: bool = True,
    nested: bool = True,
    derived: bool = False,
    unlabelled: str = "keep",
    alpha: float = 0.05,
    n_resamples: int = 9999,
    id_map: Any = None,
    rng: RandomSource = None,
    n_jobs: int | None = -1,
) -> Ranking:
    """Explain several annotations against one plain fit, and sort them, best first.

    `annotations` is a dict or list of annotations, a DataFrame of label columns, or a file; by default,
    the network's node attributes. `common` keeps only the labels on nodes that all of them label.
    """
    options = _checked(effort, degree_corrected, nested, derived, unlabelled, alpha, n_resamples) | {"common": common}
    seed, network, id_maps = resolve_seed(rng), as_network(network), as_id_maps(id_map)
    memberships = [joined(network, one, id_maps) for one in several_annotations(annotations, network)]
    labels = _on_shared_nodes(memberships, network) if common else [one.labels for one in memberships]
    datasets = [LabelledNetwork.of(network, one, unlabelled, own) for one, own in zip(memberships, labels, strict=True)]
    if any(not np.array_equal(data.kept, datasets[0].kept) for data in datasets):
        raise InputError(
            "Dropping unlabelled nodes would leave each annotation a different network, so their lengths could "
            "not be compared. Add common=True (--common)."
        )
    results = _explain_all(datasets, options, seed, n_jobs)
    qvalues = iter(adjusted(np.array([one.pvalue for one in results if one.pvalue is not None])).tolist())
    results = [one if one.pvalue is None else replace(one, qvalue=next(qvalues)) for one in results]
    return Ranking(tuple(sorted(results, key=lambda one: (-one.gain, one.annotation))))


def _checked(
    effort: str,
    degree_corrected: bool,
    nested: bool,
    derived: bool,
    unlabelled: str,
    alpha: float,
    n_resamples: int,
) -> dict[str, Any]:
    options = dict(locals())
    check_effort(effort)
    check_alpha(alpha)
    check_count("n_resamples", n_resamples)
    if 1 / (n_resamples + 1) > alpha and not derived:
        raise InputError(
            f"{n_resamples:,} shuffles cannot give a p-value as low as alpha = {alpha:g}. Raise n_resamples."
        )
    return options


def _on_shared_nodes(memberships: list[Membership], network: Network) -> list[Labels]:
    shared = np.logical_and.reduce([one.labels.labelled for one in memberships])
    if not shared.any():
        raise InputError(
            f"No node of {network.name} is labelled by all the annotations, so common=True leaves nothing."
        )
    results = []
    for labels in (one.labels for one in memberships):
        provenance = labels.provenance.copy()
        provenance.count("labels removed from nodes that another annotation lacks", np.sum(labels.labelled & ~shared))
        results.append(replace(labels, codes=np.where(shared, labels.codes, UNLABELLED), provenance=provenance))
    return results


def _explain_all(
    datasets: list[LabelledNetwork], options: dict[str, Any], seed: int, n_jobs: int | None
) -> list[Explanation]:
    network, effort = datasets[0].network, check_effort(options["effort"])
    hypotheses = []
    for data in datasets:
        strata = stratify(data.labels.labelled, network.degrees)
        shuffles = [
            shuffled(data.labels.codes, strata, derive(seed, "chance labels", n)) for n in range(effort.shuffles)
        ]
        hypotheses.append(Hypothesis(DirichletCode(data.labels.codes), shuffles, options["derived"]))
    model = Model(options["degree_corrected"], options["nested"])
    fits = fit_all(network.graph, hypotheses, model, effort, seed, n_jobs)
    return [
        _explanation(data, fits, own, options, seed, n_jobs)
        for data, own in zip(datasets, fits.annotations, strict=True)
    ]


def _explanation(
    data: LabelledNetwork, fits: Fits, own: LabelFit, options: dict[str, Any], seed: int, n_jobs: int | None
) -> Explanation:
    network, codes, labelled = data.network, data.labels.codes, data.labels.labelled
    strata = stratify(labelled, network.degrees)
    n_movable, log_outcomes = freedom(codes, strata)
    matched = free = None
    if not options["derived"] and len(data.labels.terms) > 1:
        matched, free = (
            shuffle_test(network.edges, codes, within, "dc", options["n_resamples"], seed, n_jobs)
            for within in (strata, stratify(labelled))
        )
    lengths = Lengths(fits.null, own.chance, own.labels, fits.plain.length, own.aware)
    evidence = Evidence(
        data.membership.name,
        lengths,
        explained_share(lengths, options["derived"]),
        data.n_labelled / network.n_nodes,
        codes[labelled],
        network.degrees[labelled],
        enough_outcomes(log_outcomes, options["alpha"]),
        matched.pvalue if matched else None,
        free.pvalue if free else None,
        options["n_resamples"],
        options["alpha"],
    )
    verdict, reason = evidence.verdict()
    return Explanation(
        verdict=verdict,
        reason=reason,
        pvalue=evidence.pvalue,
        pvalue_free=evidence.pvalue_free,
        z=matched.z if matched else None,
        z_free=free.z if free else None,
        explained=evidence.explained,
        saving=lengths.plain - lengths.aware,
        gain=lengths.chance - lengths.labels,
        noise=own.noise,
        lengths=lengths,
        agreement=Contingency.of(codes[labelled], renumber(fits.plain.blocks[labelled])).scores(),
        coverage=data.n_labelled / data.original.n_nodes,
        n_labelled=data.n_labelled,
        n_groups=len(data.labels.terms),
        n_movable=n_movable,
        n_blocks=int(fits.plain.blocks.max()) + 1,
        n_aware_blocks=int(own.aware_fit.blocks.max()) + 1,
        statistic=matched.statistic if matched else None,
        null_distribution=matched.null_distribution if matched else None,
        nodes=data.node_table(block=by_size(fits.plain.blocks), aware_block=by_size(own.aware_fit.blocks)),
        seed=seed,
        options=options,
        versions=versions(graph_tool=fits.version),
        **data.record(drawn=True),
    )
