"""`compare`: how far do two partitions, or two families of overlapping sets, agree?"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from metatest.analyses.options.compare import CompareOptions
from metatest.analyses.result import Result
from metatest.io.annotations.objects import as_annotation
from metatest.io.matching.alignment import align
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.saved.serialise import BULK
from metatest.model.annotation import Annotation, Membership, is_collection, sorted_terms
from metatest.model.arrays import UNLABELLED, Frame, Ints, Sparse
from metatest.model.errors import InputError
from metatest.model.ids import as_text
from metatest.model.options import takes
from metatest.model.provenance import Provenance
from metatest.report import compare as compare_report
from metatest.report import sets as sets_report
from metatest.runtime.seeds import derive, resolve_seed
from metatest.runtime.tasks import run_tasks
from metatest.stats.agreement import Agreement, Contingency

Side = tuple[Ints, list[str]]  # each node's group, and the groups' names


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
    normalisation, overlapping = options.normalisation, options.overlapping
    if not overlapping and _aligned_already(a, b):
        return _compare_partitions(_factorised(a), _factorised(b), ("a", "b"), Provenance(), normalisation)
    first, second = as_annotation(a), as_annotation(b)
    first, second, provenance = align(first, replace(second, id_maps=second.id_maps + as_id_maps(options.id_map)))
    names = ("a", "b") if first.name == second.name else (first.name, second.name)
    sides = [_membership(one) for one in (first, second)]
    if overlapping or (overlapping is None and any(side.overlapping for side in sides)):
        return _compare_sets(sides, names, provenance, options.n_resamples, resolve_seed(options.rng), options.n_jobs)
    for side in sides:
        provenance.include(side.labels.provenance)
    own, other = ((side.labels.codes, side.labels.titles()) for side in sides)
    return _compare_partitions(own, other, names, provenance, normalisation)


def _membership(annotation: Annotation) -> Membership:
    if not annotation.membership.nnz:
        raise InputError(f"{annotation.name} labels no node.")
    return Membership(*sorted_terms(annotation.membership, annotation), annotation.name, None, Provenance(), None)


def _aligned_already(a: Any, b: Any) -> bool:
    """Two flat sequences, or Series on one index, need no matching of ids."""
    if all(isinstance(one, list | tuple | range | np.ndarray) for one in (a, b)):
        if any(len(one) and is_collection(one[0]) for one in (a, b)):
            return False
        if len(a) != len(b):
            raise InputError(f"The partitions have {len(a):,} and {len(b):,} labels. Give each label its node's id.")
        return True
    series = all(hasattr(one, "factorize") and hasattr(one, "index") and one.dtype != object for one in (a, b))
    return bool(series and a.index.equals(b.index) and a.index.is_unique)


def _factorised(labels: Any) -> Side:
    import pandas as pd

    codes, values = pd.factorize(labels if hasattr(labels, "dtype") else pd.Series(labels))
    texts = [as_text(value) for value in values]
    merged, names = pd.factorize(pd.Series([text or None for text in texts], dtype=object), sort=True)
    return np.append(merged, UNLABELLED)[codes], list(names)


def _compare_partitions(
    a: Side, b: Side, names: tuple[str, str], provenance: Provenance, normalisation: str
) -> Comparison:
    import pandas as pd

    labelled = [codes != UNLABELLED for codes, _ in (a, b)]
    shared = labelled[0] & labelled[1]
    if not shared.any():
        raise InputError(f"No node is labelled by both {names[0]} and {names[1]}.")
    codes, titles = [], []
    for (own, texts), name, mask in zip((a, b), names, labelled, strict=True):
        provenance.count(f"nodes labelled only by {name} left out", np.sum(mask & ~shared))
        used = np.bincount(own[shared], minlength=len(texts)) > 0
        codes.append((np.cumsum(used) - 1)[own[shared]])
        titles.append(pd.array(np.array(texts, dtype=object)[used], dtype="str"))
    provenance.count("nodes without any label left out", np.sum(~labelled[0] & ~labelled[1]))
    table = Contingency.of(*codes)
    return Comparison(
        **vars(table.scores(normalisation)),
        names=names,
        contingency=pd.DataFrame({"a": titles[0][table.rows], "b": titles[1][table.columns], "nodes": table.counts}),
        provenance=provenance,
        options={"normalisation": normalisation},
    )


def _compare_sets(
    sides: list[Membership],
    names: tuple[str, str],
    provenance: Provenance,
    n_resamples: int,
    seed: int,
    n_jobs: int | None,
) -> SetComparison:
    from metatest.stats.set_agreement import SET_SCORES

    nodes = np.flatnonzero(sides[0].annotated | sides[1].annotated)
    a, b = (side.matrix[nodes] for side in sides)
    seeds = [None, *(derive(seed, "sets", number) for number in range(n_resamples))]
    tasks = [partial(_shuffled_scores, a, b, own) for own in seeds]
    observed, *null = run_tasks("Shuffling sets", tasks, n_jobs=n_jobs, prefer="threads", small=a.nnz + b.nnz < 5000)
    scores: dict[str, Any] = dict(zip(SET_SCORES, observed, strict=True))
    return SetComparison(
        **scores,
        chance=dict(zip(SET_SCORES, np.mean(null, axis=0).tolist(), strict=True)),
        names=names,
        n_nodes=len(nodes),
        n_shared=int(np.sum(sides[0].annotated & sides[1].annotated)),
        n_groups_a=a.shape[1],
        n_groups_b=b.shape[1],
        provenance=provenance,
        seed=seed,
        options={"overlapping": True, "n_resamples": n_resamples},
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
    contingency: Frame = field(default=None, metadata=BULK)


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
