"""`explain` and `rank`: how much of the network does an annotation explain?"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from metatest.analyses.bestest import enough_outcomes
from metatest.analyses.explanation import Explanation, Ranking
from metatest.analyses.fit import by_size
from metatest.analyses.inputs import LabelledNetwork, joined, made_from, one_annotation, several_annotations
from metatest.analyses.options.models import ExplainOptions, RankOptions
from metatest.analyses.result import versions
from metatest.analyses.verdicts import Evidence, explained_share
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.networks.objects import as_network
from metatest.model.annotation import Membership
from metatest.model.arrays import renumber
from metatest.model.errors import InputError
from metatest.model.network import Network
from metatest.model.options import takes
from metatest.runtime.seeds import derive, resolve_seed
from metatest.sbm.codes import DirichletCode
from metatest.sbm.lengths import Fits, Hypothesis, LabelFit, Lengths, check_effort, fit_all
from metatest.sbm.state import Model
from metatest.stats.agreement import Contingency
from metatest.stats.multiple import adjusted
from metatest.stats.null import Null, freedom, shuffled, stratify
from metatest.stats.shuffle_test import shuffle_test


@takes(ExplainOptions)
def explain(network: Any, annotation: Any, *, options: ExplainOptions) -> Explanation:
    """Say whether, and how well, an annotation explains a network.

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form.
    annotation : Annotation, path, attribute name, Series, dict or sequence
        Labels, terms or numbers for its nodes.

    Returns
    -------
    Explanation
    """
    seed, network = resolve_seed(options.rng), as_network(network)
    data = LabelledNetwork.of(network, joined(network, annotation, options.id_map), options.unlabelled)
    derived = options.derived or made_from(one_annotation(annotation, network), network)
    return _explain_all([data], options.recorded(derived=derived), seed, options.n_jobs)[0]


@takes(RankOptions)
def rank(network: Any, annotations: Any = None, *, options: RankOptions) -> Ranking:
    """Explain several annotations against one plain fit, and sort them, best first.

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form.
    annotation : Annotation, path, attribute name, Series, dict or sequence
        Labels, terms or numbers for its nodes.

    Returns
    -------
    Ranking
    """
    seed, network, id_maps = resolve_seed(options.rng), as_network(network), as_id_maps(options.id_map)
    memberships = [joined(network, one, id_maps) for one in several_annotations(annotations, network)]
    if options.common:
        memberships = _on_shared_nodes(memberships, network)
    datasets = [LabelledNetwork.of(network, membership, options.unlabelled) for membership in memberships]
    if any(not np.array_equal(data.kept, datasets[0].kept) for data in datasets):
        raise InputError(
            "Dropping unlabelled nodes would leave each annotation a different network, so their lengths could "
            "not be compared. Add common=True (--common)."
        )
    results = _explain_all(datasets, options.recorded(), seed, options.n_jobs)
    qvalues = iter(adjusted(np.array([one.pvalue for one in results if one.pvalue is not None])).tolist())
    results = [one if one.pvalue is None else replace(one, qvalue=next(qvalues)) for one in results]
    return Ranking(tuple(sorted(results, key=lambda one: (-one.gain, one.annotation))))


def _on_shared_nodes(memberships: list[Membership], network: Network) -> list[Membership]:
    shared = np.logical_and.reduce([one.labels.labelled for one in memberships])
    if not shared.any():
        raise InputError(
            f"No node of {network.name} is labelled by all the annotations, so common=True leaves nothing."
        )
    return [membership.restricted(shared) for membership in memberships]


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
            shuffle_test(
                network.graph, codes, Null(within), n_resamples=options["n_resamples"], seed=seed, n_jobs=n_jobs
            )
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
