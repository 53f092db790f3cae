"""`rank`: which annotation explains a network best, and what do they explain together?"""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.analyses.explain import explanation, study_of
from metatest.analyses.explanation import Explanation, Joint, Ranking
from metatest.analyses.inputs import LabelledNetwork, joined, made_from, name_on, several_annotations, several_networks
from metatest.analyses.options.models import RankOptions
from metatest.analyses.study import Study, Subject
from metatest.io.matching.id_maps import as_id_maps
from metatest.model.errors import InputError, UnusableAnnotationError
from metatest.model.network import Network
from metatest.model.options import takes
from metatest.runtime.progress import report
from metatest.runtime.seeds import resolve_seed
from metatest.sbm.lengths import check_effort
from metatest.stats.multiple import adjusted

_MOST_TOGETHER = 10  # leaving each out in turn makes the work grow as the square


@takes(RankOptions)
def rank(network: Any, annotations: Any = None, *, options: RankOptions) -> Ranking:
    """Explain several annotations against one plain fit, sort them by `explained`, and use the best together.

    Parameters
    ----------
    network : network or dict of networks
        A network in any accepted form, or several under their names.
    annotations : dict, list, DataFrame or path, optional
        By default, the network's node attributes. One that labels no node is skipped by name.

    Returns
    -------
    Ranking
        Its `table` has a row for each network and annotation, and `joint` says what they explain together.

    Examples
    --------
    >>> import metatest as mt
    >>> ranking = mt.rank(mt.datasets.karate(), rng=1)
    >>> ranking["faction"].verdict, len(ranking.joint.annotations)
    ('explains', 2)
    """
    check_effort(options.effort)
    seed, networks = resolve_seed(options.rng), several_networks(network)
    options = replace(options, id_map=as_id_maps(options.id_map))
    prepared = []
    skipped: dict[str, str] = {}
    for layer in networks:
        subjects, unusable = _subjects(layer, annotations, options)
        skipped |= {name_on(name, layer, networks): cause for name, cause in unusable.items()}
        if subjects:
            prepared.append((layer, subjects))
    if not prepared:
        raise UnusableAnnotationError(next(iter(skipped.values())))
    results, joints = [], {}
    for layer, subjects in prepared:
        ranked, joint = _ranked(study_of(layer, subjects, options, seed), len(subjects), options)
        results += ranked
        if joint:
            joints[layer.name] = joint
    if len(networks) > 1:
        return Ranking(_with_qvalues(results), skipped, joint_by_network=joints)
    return Ranking(_with_qvalues(results), skipped, joints.get(networks[0].name))


def _subjects(network: Network, annotations: Any, options: RankOptions) -> tuple[list[Subject], dict[str, str]]:
    """The annotations that label some node, and why each of the others is of no use."""
    subjects, unusable = [], {}
    for annotation in several_annotations(annotations, network):
        try:
            membership = joined(network, annotation, options.id_map, options.numeric)
            data = LabelledNetwork.of(network, membership, "keep" if options.common else options.unlabelled)
        except UnusableAnnotationError as error:
            unusable[annotation.name] = str(error)
            continue
        subjects.append(Subject(data, options.derived or made_from(annotation, network)))
    if options.common and subjects:
        subjects = _on_shared_nodes(network, subjects, options.unlabelled)
    if any(not np.array_equal(subject.data.kept, subjects[0].data.kept) for subject in subjects):
        raise InputError(
            "Dropping unlabelled nodes would leave each annotation a different network, so their lengths could "
            "not be compared. Add common=True (--common)."
        )
    return subjects, unusable


def _on_shared_nodes(network: Network, subjects: list[Subject], unlabelled: str) -> list[Subject]:
    memberships = [subject.data.membership for subject in subjects]
    # A node may lose its label when the others that shared it go, so repeat until all agree.
    while True:
        labelled = np.array([membership.labels.labelled for membership in memberships])
        shared = np.asarray(labelled.all(axis=0))
        if not shared.any():
            raise InputError(
                f"No node of {network.name} is labelled by all the annotations, so common=True leaves none."
            )
        if (labelled == shared).all():
            break
        memberships = [membership.restricted(shared) for membership in memberships]
    restricted = []
    for subject, membership in zip(subjects, memberships, strict=True):
        provenance = membership.provenance.counted(labels_outside_common=subject.data.n_labelled - shared.sum())
        data = LabelledNetwork.of(network, replace(membership, provenance=provenance), unlabelled)
        restricted.append(Subject(data, subject.derived))
    return restricted


def _ranked(study: Study, n_subjects: int, options: RankOptions) -> tuple[list[Explanation], Joint | None]:
    results, shares = [], []
    for index in range(n_subjects):
        report("Scoring annotations", index, n_subjects)
        result, share = explanation(study, index, options)
        results.append(result)
        shares.append(share)
    # Rounded, so that two annotations with the same terms are ordered by name and not by rounding error.
    keys = [(-round(result.explained, 6), -round(result.saving, 3), result.annotation) for result in results]
    order = sorted(range(n_subjects), key=keys.__getitem__)
    for above, below in itertools.pairwise(order):
        results[below] = replace(results[below], tied=shares[below].ties_with(shares[above]))
    usable = [index for index in order if study.subjects[index].informative and not study.subjects[index].derived]
    joint = None
    if usable and options.given is None:
        joint, unique = _together(study, usable[:_MOST_TOGETHER])
        for index, saving in unique.items():
            results[index] = replace(results[index], unique=saving)
    return [results[index] for index in order], joint


def _together(study: Study, chosen: list[int]) -> tuple[Joint, dict[int, float]]:
    """The joint result, and the saving that is lost without each of its annotations."""
    report("Using the annotations together", 0, 1)
    plain = study.fits.plain.length
    if len(chosen) == 1:
        aware, share = study.fits.annotations[chosen[0]].aware, study.share(chosen[0])
        without = [plain]
    else:
        subsets = [[index for index in chosen if index != left_out] for left_out in chosen]
        together, *others = study.joint_fits(chosen, [chosen, *subsets])
        aware, share = together.length, study.joint_share(chosen, together.code.blocks)
        without = [fit.length for fit in others]
    names = tuple(study.subjects[index].data.membership.name for index in chosen)
    unique = {index: length - aware for index, length in zip(chosen, without, strict=True)}
    return Joint(names, share.explained, share.interval, plain - aware, aware), unique


def _with_qvalues(results: list[Explanation]) -> tuple[Explanation, ...]:
    pvalues = np.array([result.pvalue for result in results if result.pvalue is not None])
    qvalues = iter(adjusted(pvalues).tolist())
    return tuple(result if result.pvalue is None else replace(result, qvalue=next(qvalues)) for result in results)
