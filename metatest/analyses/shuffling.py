"""The shuffle test of a labelled network, as `bestest` and `explain` both run it."""

from __future__ import annotations

from metatest.analyses.inputs import LabelledNetwork
from metatest.stats.null import Null
from metatest.stats.shuffle_test import ShuffleTest, shuffle_test


def null_of(data: LabelledNetwork, kind: str) -> Null:
    """`kind` is "degree" or "free". Either stays within the groups of a given annotation."""
    keys = [] if data.given is None else [data.given.labels.codes]
    return (Null.matched if kind == "degree" else Null.free)(data.network.graph, data.labels.labelled, *keys)


def shuffled(
    data: LabelledNetwork, null: Null, model: str, n_resamples: int, seed: int, n_jobs: int | None
) -> ShuffleTest:
    return shuffle_test(
        data.network.graph,
        data.labels.codes,
        null,
        members=data.analysed.matrix,
        known=None if data.given is None else data.given.matrix,
        model=model,
        n_resamples=n_resamples,
        seed=seed,
        n_jobs=n_jobs,
    )
