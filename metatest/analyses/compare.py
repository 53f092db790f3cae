"""`compare`: how far do two partitions, or two families of overlapping sets, agree?"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from metatest.analyses.result import Result
from metatest.io.annotations.objects import as_annotation
from metatest.io.matching.alignment import align
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.saved.serialise import BULK
from metatest.model.annotation import Annotation, Membership, is_collection, sorted_terms
from metatest.model.arrays import UNLABELLED, Frame, Ints, Sparse
from metatest.model.errors import InputError, check_choice, check_count
from metatest.model.ids import as_text
from metatest.model.provenance import Provenance
from metatest.report import charts, partitions
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural, score
from metatest.runtime.seeds import RandomSource, derive, resolve_seed
from metatest.runtime.tasks import run_tasks
from metatest.stats.agreement import NORMALISATIONS, Agreement, Contingency

Side = tuple[Ints, list[str]]  # each node's group, and the groups' names


def compare(
    a: Any,
    b: Any,
    *,
    normalisation: str = "arithmetic",
    overlapping: bool | None = None,
    n_resamples: int = 20,
    id_map: Any = None,
    rng: RandomSource = None,
    n_jobs: int | None = -1,
) -> Any:
    """Score the agreement of two annotations, joined by id. Two bare sequences are joined by position.

    Partitions give a `Comparison`, over the nodes that both label. If either has a node in several sets,
    or `overlapping` is True, the result is a `SetComparison` with `a` as the reference, and chance levels
    from `n_resamples` shuffles. `overlapping=False` gives each node its most specific term instead.

    >>> round(compare([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]).ami, 3)
    0.355
    """
    check_choice("normalisation", normalisation, NORMALISATIONS)
    check_count("n_resamples", n_resamples)
    if not overlapping and _aligned_already(a, b):
        return _compare_partitions(_factorised(a), _factorised(b), ("a", "b"), Provenance(), normalisation)
    first, second = as_annotation(a), as_annotation(b)
    first, second, provenance = align(first, replace(second, id_maps=second.id_maps + as_id_maps(id_map)))
    names = ("a", "b") if first.name == second.name else (first.name, second.name)
    sides = [_membership(one) for one in (first, second)]
    if overlapping or (overlapping is None and any(side.overlapping for side in sides)):
        return _compare_sets(sides, names, provenance, n_resamples, resolve_seed(rng), n_jobs)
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


def agreement_facts(scores: Agreement, first: str, second: str) -> list[Fact]:
    groups = f"{plural(scores.n_groups_a, first)} against {plural(scores.n_groups_b, second)}"
    return [
        Fact("AMI", score(scores.ami), f"adjusted mutual information: 0 by chance, 1 if identical; {groups}"),
        Fact("ARI", score(scores.ari), "adjusted Rand index: the same, for pairs of nodes"),
        Fact(
            "RMI",
            score(scores.rmi),
            "reduced mutual information: the share of each that the other saves describing",
        ),
        Fact(
            "NMI",
            score(scores.nmi),
            f"not corrected for chance, so it favours many groups ({scores.normalisation} normalisation)",
        ),
        Fact("VI", number(scores.vi), "variation of information, in bits: 0 if identical"),
    ]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result, Agreement):
    """The scores of two partitions, and the cells of their contingency table that are not empty."""

    verb = "compare"
    __eq__, __hash__ = object.__eq__, object.__hash__

    names: tuple[str, ...]
    contingency: Frame = field(default=None, metadata=BULK)

    def headline(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Agreement.__dataclass_fields__}

    def tables(self) -> dict[str, Frame]:
        return super().tables() | ({} if self.contingency is None else {"contingency": self.contingency})

    def summary(self) -> Summary:
        pair = " and ".join(self.names)
        outcome = (
            "are the same partition"
            if self.vi == 0
            else f"agree with an AMI of {score(self.ami)} (0 is chance, 1 is identical)"
        )
        lead = f"{pair} {outcome} on the {plural(self.n_nodes, 'node')} that both label."
        data = self.input_section()
        scores = Section("Agreement", facts=agreement_facts(self, "group", "group"))
        return Summary(f"Do {pair} agree?", lead, [scores, data] if data.text else [scores])

    def charts(self) -> dict[str, Chart]:
        return (
            {} if self.contingency is None else {"contingency": partitions.contingency(self.contingency, *self.names)}
        )

    def method_sentences(self) -> list[str]:
        return [
            f"The partitions {' and '.join(self.names)} ({self.n_groups_a:,} and {self.n_groups_b:,} "
            f"groups on {self.n_nodes:,} "
            "shared nodes) were compared by the adjusted Rand index (Hubert and Arabie 1985), "
            "adjusted mutual information "
            f"with {self.normalisation} normalisation (Vinh et al. 2010), and reduced mutual "
            "information (Jerdee et al. 2024)."
        ]


_SET_SCORES = {
    "omega": ("Omega", "node pairs that share equally many sets"),
    "onmi": ("overlapping NMI", "information that the sets carry about each other"),
    "mmr": ("MMR", "maximum matching ratio: the overlap of each reference set with its own partner"),
    "accuracy": ("accuracy", "geometric mean of sensitivity and positive predictive value"),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SetComparison(Result):
    """The scores of two families of sets. `chance` holds each score's mean under shuffling."""

    verb = "compare"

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

    def headline(self) -> dict[str, Any]:
        row = {name: getattr(self, name) for name in (*_SET_SCORES, "n_nodes", "n_shared", "n_groups_a", "n_groups_b")}
        return row | {f"{name}_chance": value for name, value in self.chance.items()}

    def summary(self) -> Summary:
        a, b = self.names
        lead = (
            f"The sets of {a} and {b} agree with an Omega index of {score(self.omega)}, against "
            f"{score(self.chance['omega'])} by chance (1 is identical)."
        )
        facts = [
            Fact(title, score(getattr(self, name)), f"by chance {score(self.chance[name])}; {meaning}")
            for name, (title, meaning) in _SET_SCORES.items()
        ]
        sizes = (
            f"{a}, the reference, has {plural(self.n_groups_a, 'set')}, and {b} has {self.n_groups_b:,}. "
            f"They cover {plural(self.n_nodes, 'node')}, and share {self.n_shared:,}."
        )
        return Summary(f"Do {a} and {b} agree?", lead, [Section("Agreement", facts=facts), self.input_section(sizes)])

    def charts(self) -> dict[str, Chart]:
        return {
            "scores": charts.scores(
                {title: getattr(self, name) for name, (title, _) in _SET_SCORES.items()}, self.chance
            )
        }

    def method_sentences(self) -> list[str]:
        return [
            f"The sets of {self.names[1]} were compared with those of {self.names[0]}, over the "
            f"{self.n_nodes:,} nodes in either, "
            "by the Omega index (Collins and Dent 1988), overlapping normalised mutual information "
            "(McDaid et al. 2011), and "
            f"the maximum matching ratio and accuracy (Nepusz et al. 2012). Chance levels are means over "
            f"{self.options['n_resamples']:,} shuffles of the nodes of {self.names[1]}."
        ]
