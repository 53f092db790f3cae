"""`explain`: how much of the network does an annotation explain?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from metatest.analyses.explanation import Addition, Explanation, Part
from metatest.analyses.fit import by_size
from metatest.analyses.inputs import LabelledNetwork, joined, made_from, one_annotation
from metatest.analyses.options.models import ExplainOptions
from metatest.analyses.parts import parts_of
from metatest.analyses.result import versions
from metatest.analyses.shuffling import null_of, shuffled
from metatest.analyses.study import Share, Study, Subject
from metatest.analyses.verdicts import Evidence, decide
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.networks.objects import as_network
from metatest.model.annotation import Membership
from metatest.model.arrays import renumber
from metatest.model.errors import InputError
from metatest.model.network import Network
from metatest.model.options import takes
from metatest.report.verdicts import reason
from metatest.runtime.seeds import resolve_seed
from metatest.sbm.lengths import Lengths, check_effort
from metatest.stats.agreement import Contingency
from metatest.stats.shuffle_test import ShuffleTest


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
        The `verdict`, the share `explained` with its interval, the `pvalue`, and each node's and term's part.

    Examples
    --------
    >>> import metatest as mt
    >>> result = mt.explain(mt.datasets.karate(), "faction", rng=1)
    >>> result.verdict, result.pvalue
    ('explains', 0.0001)
    """
    check_effort(options.effort)
    seed, network = resolve_seed(options.rng), as_network(network)
    options = replace(options, id_map=as_id_maps(options.id_map))
    annotation = one_annotation(annotation, network)
    data = LabelledNetwork.of(network, joined(network, annotation, options.id_map, options.numeric), options.unlabelled)
    study = study_of(network, [Subject(data, options.derived or made_from(annotation, network))], options, seed)
    return explanation(study, 0, options).result


def study_of(network: Network, subjects: Sequence[Subject], options: ExplainOptions, seed: int) -> Study:
    """Fit subjects that share their nodes. With `given`, their shuffles stay within its groups."""
    if options.given is None:
        return Study.run(subjects, None, options, seed)
    if any(subject.derived for subject in subjects):
        raise InputError("given= (--given) cannot be used with derived labels, which have no shuffle test.")
    membership, first = _given(network, options), subjects[0].data
    given = replace(first, membership=membership, labels=membership.on(first.kept).labels)
    subjects = [Subject(subject.data.within(membership)) for subject in subjects]
    return Study.run(subjects, Subject(given), options, seed)


def _given(network: Network, options: ExplainOptions) -> Membership:
    annotation = one_annotation(options.given, network)
    if made_from(annotation, network):
        raise InputError("given= cannot be a fit of this network: it was made from the edges, so it is not given.")
    return joined(network, annotation, options.id_map)


class Explained(NamedTuple):
    result: Explanation
    share: Share


def explanation(study: Study, index: int, options: ExplainOptions) -> Explained:
    subject, fits, label_fit = study.subjects[index], study.fits, study.fits.annotations[index]
    data, labelled = subject.data, subject.data.labels.labelled
    lengths = Lengths(fits.null, label_fit.chance, label_fit.labels, fits.plain.length, label_fit.aware)
    if options.given is None:
        addition = None
        share = study.share(index)
        aware_blocks = label_fit.aware_fit.blocks
        saving = lengths.plain - lengths.aware
    else:
        share, addition, aware_blocks = _addition(study, index)
        saving = addition.joint_saving - addition.given_saving
        lengths = replace(lengths, aware=lengths.plain - addition.joint_saving)
    matched, free = _tests(subject, options, study.seed)
    evidence = Evidence(
        graph=study.graph,
        labels=data.labels.codes,
        derived=subject.derived,
        lengths=lengths,
        saving=saving,
        explained=share.explained,
        explained_where_labelled=share.among(labelled),
        coverage=float(labelled[study.counted([index])].mean()),
        matched=matched,
        free=free,
        alpha=options.alpha,
    )
    verdict, blocks = decide(evidence), by_size(fits.plain.blocks)
    result = Explanation(
        verdict=verdict.name,
        cause=verdict.cause,
        explained=share.explained,
        explained_interval=share.interval,
        saving=saving,
        addition=addition,
        lengths=lengths,
        gain=lengths.chance - lengths.labels,
        noise=label_fit.noise,
        **_test_fields(matched, free),
        agreement=Contingency.of(data.labels.codes[labelled], renumber(blocks[labelled])).scores(),
        coverage=data.n_labelled / data.original.n_nodes,
        n_labelled=data.n_labelled,
        n_groups=len(data.labels.terms),
        n_terms=len(data.analysed.terms),
        overlapping=data.analysed.overlapping,
        numeric=data.analysed.values is not None,
        n_blocks=int(blocks.max()),
        n_aware_blocks=int(aware_blocks.max()) + 1,
        blocks_without_labels=bool(study.blind),
        nodes=data.node_table(
            block=blocks, aware_block=by_size(aware_blocks), predicted=share.predicted, structure=share.structure
        ),
        **parts_of(subject, share, blocks)._asdict(),
        seed=study.seed,
        options=options.recorded(derived=subject.derived, given=addition and addition.given),
        versions=versions(graph_tool=fits.version),
        **data.record(drawn=True),
    )
    return Explained(replace(result, reason=reason(result)), share)


def _tests(subject: Subject, options: ExplainOptions, seed: int) -> tuple[ShuffleTest | None, ShuffleTest | None]:
    """The matched test, which is `bestest`'s, and the free one."""
    data = subject.data
    if subject.derived or not subject.informative or (len(data.labels.terms) < 2 and not data.analysed.overlapping):
        return None, None
    matched, free = (
        shuffled(data, null, "dc", options.n_resamples, seed, options.n_jobs)
        for null in (subject.null, null_of(data, "free"))
    )
    return matched, free


def _test_fields(matched: ShuffleTest | None, free: ShuffleTest | None) -> dict[str, Any]:
    names = ("pvalue", "z", "statistic", "null_distribution", "concentration", "concentration_z", "concentration_null")
    fields = {name: matched and getattr(matched, name) for name in names}
    return fields | {
        "n_movable": matched.n_movable if matched else 0,
        "pvalue_free": free and free.pvalue,
        "z_free": free and free.z,
    }


def _addition(study: Study, index: int) -> tuple[Share, Addition, np.ndarray]:
    """What a subject adds to the given annotation, and the blocks that are best for the two together."""
    given = len(study.subjects) - 1
    both, plain = [given, index], study.fits.plain.length
    together, alone = study.joint_fits(both, [both, [given]])
    aware_blocks, counted = together.code.blocks, study.counted(both)
    joint_share = study.joint_share(both, aware_blocks)
    given_share = study.share_by(study.subjects[given].code.opinions, aware_blocks, counted)
    share, saving = joint_share.less(given_share), alone.length - together.length
    node_savings = together.code.node_costs([given]) - together.code.node_costs(both)
    inside = study.subjects[given].data.labels.labelled
    groups = (inside, ~inside)
    explained = _apportioned(share.explained, [share.predicted[nodes].sum() for nodes in groups])
    savings = _apportioned(saving, [node_savings[nodes].sum() for nodes in groups])
    parts = [Part(int(nodes.sum()), *values) for nodes, *values in zip(groups, explained, savings, strict=True)]
    name = study.subjects[given].data.membership.name
    addition = Addition(
        name, given_share.explained, plain - alone.length, joint_share.explained, plain - together.length, *parts
    )
    return share, addition, aware_blocks


def _apportioned(total: float, amounts: Sequence[float]) -> list[float]:
    """Split a total in proportion to the amounts that are positive. If none is, the first takes it."""
    weights = np.maximum(amounts, 0)
    if not weights.any():
        weights[0] = 1
    return [float(value) for value in total * weights / weights.sum()]
