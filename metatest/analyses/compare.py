"""`compare`: how far do two partitions, or two families of overlapping sets, agree?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from metatest.analyses.options.compare import CompareOptions
from metatest.analyses.result import Result
from metatest.io.annotations.objects import as_annotation
from metatest.io.matching.alignment import align
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.matching.numbers import are_measurements, with_numbers
from metatest.io.saved.serialise import BULK
from metatest.io.tables.column import as_number, is_number
from metatest.model.annotation import Annotation, Membership, is_collection, sorted_terms
from metatest.model.arrays import UNLABELLED, Frame, Ints, Sparse
from metatest.model.errors import InputError, UnusableAnnotationError
from metatest.model.ids import as_text, sorted_order
from metatest.model.options import takes
from metatest.model.provenance import Provenance
from metatest.report import compare as compare_report
from metatest.report import sets as sets_report
from metatest.runtime.seeds import derive, resolve_seed
from metatest.stats.agreement import Agreement, Contingency

Side = tuple[Ints, list[str]]  # each node's group, and the groups' names
_FEW_MEMBERSHIPS = 5000  # the shuffles then take less time than starting threads


@takes(CompareOptions)
def compare(a: Any, b: Any, *, options: CompareOptions) -> Any:
    """Score the agreement of two annotations, joined by id. Two bare sequences are joined by position.

    Parameters
    ----------
    a, b : Annotation, path, Series, dict or sequence
        Two partitions, or two families of sets with `a` as the reference.

    Returns
    -------
    Comparison or SetComparison
        For partitions, the scores over the nodes that both label. For sets, each score beside its chance level.

    Examples
    --------
    >>> round(compare([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]).ami, 3)
    0.355
    """
    if not options.overlapping and not options.numeric and _aligned_already(a, b):
        sides = [_factorised(labels) for labels in (a, b)]
        if options.numeric is False or not any(_have_fractions(titles) for _, titles in sides):
            return _compare_partitions(sides, ("a", "b"), Provenance(), options.normalisation)
    first, second = as_annotation(a), as_annotation(b)
    first, second, provenance = align(first, replace(second, id_maps=second.id_maps + as_id_maps(options.id_map)))
    names = ("a", "b") if first.name == second.name else (first.name, second.name)
    memberships = [_membership(annotation, options.numeric) for annotation in (first, second)]
    for membership in memberships:
        provenance = provenance.merged(membership.provenance)
    has_sets = any(membership.overlapping and membership.values is None for membership in memberships)
    if options.overlapping or (options.overlapping is None and has_sets):
        order = sorted_order(first.entries)  # so that the shuffles do not depend on the order of a file
        return _compare_sets([membership.matrix[order] for membership in memberships], names, provenance, options)
    partitions = [replace(membership, provenance=Provenance()).labels for membership in memberships]
    for labels in partitions:
        provenance = provenance.merged(labels.provenance)
    sides = [(labels.codes, labels.titles()) for labels in partitions]
    return _compare_partitions(sides, names, provenance, options.normalisation)


def _have_fractions(texts: Sequence[str]) -> bool:
    return any(is_number(text) and not as_number(text).is_integer() for text in texts if "." in text or "," in text)


def _membership(annotation: Annotation, numeric: bool | None) -> Membership:
    """Whole numbers name groups here, however they are spread: many detectors name a group after one of its nodes."""
    import pandas as pd

    if not annotation.membership.nnz:
        raise UnusableAnnotationError(f"{annotation.name} labels no node.")
    nothing = pd.DataFrame()
    membership = Membership(
        *sorted_terms(annotation.membership, annotation), annotation.name, nothing, Provenance(), nothing
    )
    numeric = annotation.numeric if numeric is None else numeric
    if numeric is None and not _have_fractions(annotation.terms):
        return membership
    return with_numbers(membership, replace(annotation, numeric=are_measurements(annotation, numeric)))


def _aligned_already(a: Any, b: Any) -> bool:
    """Two flat sequences, or Series on one index, need no matching of ids."""
    if all(isinstance(side, list | tuple | range | np.ndarray) for side in (a, b)):
        if any(len(side) and is_collection(side[0]) for side in (a, b)):
            return False
        if len(a) != len(b):
            raise InputError(f"The partitions have {len(a):,} and {len(b):,} labels. Give each label its node's id.")
        return True
    series = all(hasattr(side, "factorize") and hasattr(side, "index") and side.dtype != object for side in (a, b))
    return bool(series and a.index.equals(b.index) and a.index.is_unique)


def _factorised(labels: Any) -> Side:
    import pandas as pd

    codes, values = pd.factorize(labels if hasattr(labels, "dtype") else pd.Series(labels))
    texts = [as_text(value) for value in values]
    merged, names = pd.factorize(pd.Series([text or None for text in texts], dtype=object), sort=True)
    return np.append(merged, UNLABELLED)[codes], list(names)


def _compare_partitions(
    sides: Sequence[Side], names: tuple[str, str], provenance: Provenance, normalisation: str
) -> Comparison:
    import pandas as pd

    in_first, in_second = (codes != UNLABELLED for codes, _ in sides)
    shared = in_first & in_second
    if not shared.any():
        raise InputError(f"No node is labelled by both {names[0]} and {names[1]}.")
    renumbered, titles = [], []
    for codes, texts in sides:
        used = np.bincount(codes[shared], minlength=len(texts)) > 0
        renumbered.append((np.cumsum(used) - 1)[codes[shared]])
        titles.append(pd.Index(np.array(texts, dtype=object)[used], dtype="str"))
    table = Contingency.of(*renumbered)
    return Comparison(
        **vars(table.scores(normalisation)),
        names=names,
        contingency=pd.DataFrame({"a": titles[0][table.rows], "b": titles[1][table.columns], "nodes": table.counts}),
        provenance=provenance.counted(
            labelled_only_by_first=np.sum(in_first & ~shared),
            labelled_only_by_second=np.sum(in_second & ~shared),
            labelled_by_neither=np.sum(~in_first & ~in_second),
        ),
        options={"normalisation": normalisation},
    )


def _compare_sets(
    matrices: Sequence[Sparse], names: tuple[str, str], provenance: Provenance, options: CompareOptions
) -> SetComparison:
    from metatest.runtime.tasks import run_tasks
    from metatest.stats.set_agreement import SET_SCORES

    in_first, in_second = (np.diff(matrix.indptr) > 0 for matrix in matrices)
    nodes, seed = np.flatnonzero(in_first | in_second), resolve_seed(options.rng)
    a, b = (matrix[nodes] for matrix in matrices)
    seeds = [None, *(derive(seed, "sets", number) for number in range(options.n_resamples))]
    tasks = [partial(_shuffled_scores, a, b, task_seed) for task_seed in seeds]
    small = a.nnz + b.nnz < _FEW_MEMBERSHIPS
    observed, *null = run_tasks("Shuffling sets", tasks, n_jobs=options.n_jobs, prefer="threads", small=small)
    scores: dict[str, Any] = dict(zip(SET_SCORES, observed, strict=True))
    return SetComparison(
        **scores,
        chance=dict(zip(SET_SCORES, np.mean(null, axis=0).tolist(), strict=True)),
        names=names,
        n_nodes=len(nodes),
        n_shared=int(np.sum(in_first & in_second)),
        n_groups_a=a.shape[1],
        n_groups_b=b.shape[1],
        provenance=provenance,
        seed=seed,
        options={"overlapping": True, "n_resamples": options.n_resamples},
    )


def _shuffled_scores(a: Sparse, b: Sparse, seed: int | None) -> tuple[float, ...]:
    """The scores after b's nodes trade places. Its unlabelled nodes stay put, so coverage earns nothing."""
    from metatest.stats.set_agreement import set_scores

    order, labelled = np.arange(b.shape[0]), np.flatnonzero(np.diff(b.indptr))
    if seed is not None:
        order[labelled] = np.random.default_rng(seed).permutation(labelled)
    return set_scores(a, b[order])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result, Agreement):
    """The scores of two partitions, and the cells of their contingency table that are not empty."""

    verb = "compare"
    view = compare_report.VIEW
    __eq__, __hash__ = object.__eq__, object.__hash__

    names: tuple[str, ...]
    contingency: Frame | None = field(default=None, metadata=BULK)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SetComparison(Result):
    """The scores of two families of sets. `chance` holds each score's mean under shuffling."""

    verb = "compare"
    view = sets_report.VIEW

    omega: float
    onmi: float
    mmr: float
    accuracy: float
    chance: dict[str, float]
    names: tuple[str, ...]
    n_nodes: int
    n_shared: int
    n_groups_a: int
    n_groups_b: int
