"""The block-model entropy significance test: observe, resample, compare."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.stats.entropy import ShuffledEntropy

_BATCH_WORK = 10_000_000  # about 5 ms, so that the threads finish together


@dataclass(frozen=True)
class ShuffleTest:
    statistic: float
    pvalue: float
    z: float | None
    null_distribution: Floats


def shuffle_test(
    edges: Ints, labels: Ints, strata: Ints, model: str, n_resamples: int, seed: int, n_jobs: int | None
) -> ShuffleTest:
    problem = ShuffledEntropy.build(edges, labels, strata, model)
    observed = problem.observed()
    # Batches depend on the problem alone, so that one seed gives one result for any number of workers.
    size = max(_BATCH_WORK // problem.work, 16)
    tasks = [
        partial(problem.sample, min(size, n_resamples - start), derive(seed, "shuffles", start))
        for start in range(0, n_resamples, size)
    ]
    null = np.concatenate(run_tasks("Shuffling labels", tasks, n_jobs=n_jobs, prefer="threads", small=len(tasks) < 2))
    pvalue = (1 + int(np.sum(null <= observed + problem.tolerance))) / (1 + n_resamples)
    spread = float(null.std())
    z = float(observed - null.mean()) / spread if spread > problem.tolerance else None
    return ShuffleTest(observed, pvalue, z, null)
