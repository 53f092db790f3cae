"""Is the interval of `explained` as wide as the spread over independently generated networks?"""

import numpy as np

import metatest as mt
from benchmarks.common import markdown_table

RUNS = 100
N_NODES, N_GROUPS = 300, 6


def planted(rng, mu=0.15, **kind):
    network, labels = mt.synthetic.planted_partition(mu, n_nodes=N_NODES, n_groups=N_GROUPS, rng=rng, **kind)
    return network, labels.to_numpy()


def redrawn(rng, **kind):
    network, labels = planted(rng, **kind)
    return network, np.where(rng.random(N_NODES) < 0.2, rng.integers(N_GROUPS, size=N_NODES), labels)


def hidden(rng):
    network, labels = planted(rng)
    return network, np.where(rng.random(N_NODES) < 0.5, labels, np.nan)


def merged(rng):
    network, labels = planted(rng)
    return network, labels // 2


def overlapping(rng):
    network, labels = planted(rng)
    member = rng.random((18, N_NODES)) < np.where(np.equal.outer(np.arange(18) % N_GROUPS, labels), 0.5, 0.05)
    return network, mt.Annotation.from_sets({f"term {term}": np.flatnonzero(row) for term, row in enumerate(member)})


def numeric(rng):
    network, labels = planted(rng)
    return network, labels + rng.normal(size=N_NODES) / 2


CASES = {
    "a fifth of the labels redrawn": redrawn,
    "the same, on weak blocks (mixing 0.45)": lambda rng: redrawn(rng, mu=0.45),
    "the same, directed and weighted": lambda rng: redrawn(rng, directed=True, weighted=True),
    "half of the labels hidden": hidden,
    "pairs of blocks merged": merged,
    "18 noisy overlapping terms": overlapping,
    "a noisy number": numeric,
}


def explained_interval(_files):
    rows = []
    for name, case in CASES.items():
        results = [
            mt.explain(*case(np.random.default_rng(run)), n_resamples=19, rng=run, n_jobs=1) for run in range(RUNS)
        ]
        shares = np.array([result.explained for result in results])
        low, high = np.transpose([result.explained_interval for result in results])
        covered = np.mean((low <= shares.mean()) & (shares.mean() <= high))
        spread = 2 * 1.96 * shares.std(ddof=1)
        rows.append([name, f"{shares.mean():.2f}", f"{np.mean(high - low):.3f}", f"{spread:.3f}", f"{covered:.0%}"])
    header = [
        "annotation",
        "mean `explained`",
        "mean width",
        "95% spread over networks",
        "intervals that hold the mean",
    ]
    return [markdown_table(header, rows)]
