"""What community detectors find, and what scores make of it."""

import networkx as nx
import numpy as np
import pandas as pd

import metatest as mt
from benchmarks.common import markdown_table
from benchmarks.validation.shared import figure, side_by_side
from metatest import synthetic
from metatest.analyses.detectors import detect
from metatest.analyses.options.benchmark import DETECTORS
from metatest.report import charts

MIXINGS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


def networkx_lfr(mu, rng):
    sizes = {"average_degree": 20, "max_degree": 50, "min_community": 20, "max_community": 100}
    graph = nx.LFR_benchmark_graph(1000, 2.5, 1.5, mu, **sizes, seed=rng % 2**32)
    groups = np.unique([min(graph.nodes[node]["community"]) for node in range(1000)], return_inverse=True)[1]
    return synthetic.Planted.of("NetworkX LFR", np.array(graph.edges), groups)


def detectors(_):
    panels, tables = {}, []
    for title, generator in (("NetworkX", networkx_lfr), ("NetworKit", synthetic.lfr)):
        scores = mt.benchmark(generator, mu=MIXINGS, repeats=5, rng=1).table
        panels[f"{title}'s generator"] = charts.curves(scores, "mu", "nmi", "method", "mixing asked for", "NMI")
        means = scores.pivot_table(index="mu", columns="method", values="nmi")[list(DETECTORS)]
        real = scores.groupby("mu")["realised_mu"].mean()
        rows = [[mu, f"{real[mu]:.2f}", *(f"{value:.2f}" for value in means.loc[mu])] for mu in MIXINGS]
        degree = generator(0.4, rng=1).network.degrees.mean()
        tables += [
            f"**{title}** (mean degree {degree:.1f} at a mixing of 0.4):",
            markdown_table(["asked", "realised", *DETECTORS], rows),
        ]
    return [figure("detectors", side_by_side(panels), "NMI of six detectors on LFR networks"), *tables]


def bias(_):
    rng, truth, rows = np.random.default_rng(1), np.arange(200) % 4, []
    for n_groups in (2, 5, 10, 20, 50, 100, 150, 200):
        for _repeat in range(200):
            scores = mt.compare(truth, rng.integers(n_groups, size=200))
            rows += [(n_groups, name.upper(), getattr(scores, name)) for name in ("nmi", "ami", "ari", "rmi")]
    table = pd.DataFrame(rows, columns=["groups", "score", "value"])
    means = table.pivot_table(index="groups", columns="score", values="value", sort=False).loc[[2, 10, 50, 200]]
    chart = charts.curves(table, "groups", "value", "score", "random groups", "agreement with 4 true groups")
    shown = [[groups, *(f"{round(value, 2) + 0.0:.2f}" for value in row)] for groups, row in means.iterrows()]
    return [
        figure("bias", chart, "Four scores of random partitions"),
        markdown_table(["random groups", *means.columns], shown),
    ]


def no_free_lunch(_):
    network, labels = synthetic.two_structures(rng=1)
    rows = []
    for name in DETECTORS:
        found = pd.Series(np.asarray(detect(name, network, 1)), index=labels.index)
        rows.append(
            [
                name,
                found.nunique(),
                *(f"{round(mt.compare(labels[key], found).ami, 2) + 0.0:.2f}" for key in labels),
            ]
        )
    ranking = mt.rank(network, labels, rng=1)
    verdicts = [
        [one.annotation, one.verdict, f"{one.pvalue:g}", f"{one.explained:.2f}", f"{one.saving:,.0f}"]
        for one in ranking
    ]
    chart = side_by_side({name: mt.bestest(network, labels[name], rng=1).charts()["null"] for name in labels})
    return [
        markdown_table(["detector", "groups", *(f"AMI with {name}" for name in labels)], rows),
        markdown_table(["labels", "verdict", "p", "explained", "saving"], verdicts),
        figure("two-structures", chart, "Both labellings lie far from their shuffles"),
    ]
