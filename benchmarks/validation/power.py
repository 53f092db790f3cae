"""How weak a relation the tests still find."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

import metatest as mt
from benchmarks.common import markdown_table
from benchmarks.validation.shared import figure, in_parallel, side_by_side
from metatest import synthetic
from metatest.analyses.detectors import detect
from metatest.analyses.inputs import joined
from metatest.report import charts
from metatest.runtime.seeds import derive
from metatest.stats.null import Null
from metatest.stats.shuffle_test import shuffle_test

RUNS = 200


def spoiled(mu, how, share, seed):
    network, labels = synthetic.planted_partition(mu, n_nodes=400, mean_degree=8, rng=seed)
    spoil = synthetic.corrupt if how == "corrupted" else synthetic.hide
    result = mt.explain(network, spoil(labels, share, rng=seed), n_resamples=999, rng=seed, n_jobs=1)
    best = (
        max(mt.compare(labels, detect(name, network, seed)).ami for name in ("leiden", "infomap"))
        if not share
        else np.nan
    )
    plain = mt.compare(labels, result.nodes.set_index("node")["block"]).ami
    return {
        "mu": mu,
        "how": how,
        "share": share,
        "power": float(result.pvalue <= 0.05),
        "explained": result.explained,
    } | {
        "verdict": result.verdict,
        "detected": max(best, plain),
    }


def power(_):
    shares = {"corrupted": (0, 0.15, 0.3, 0.45, 0.6, 0.75), "hidden": (0, 0.2, 0.4, 0.6, 0.8, 0.9)}
    sides = {0.2: "above the threshold (mixing 0.2)", 0.55: "below the threshold (mixing 0.55)"}
    cases = [
        (mu, how, share, seed) for mu in sides for how, own in shares.items() for share in own for seed in range(8)
    ]
    table = pd.DataFrame(in_parallel(spoiled, cases))
    panels, rows = {}, []
    for mu, side in sides.items():
        long = table[table["mu"] == mu].melt(["how", "share"], ["explained", "power"])
        long["series"] = long["variable"] + ", " + long["how"]
        # A band around a proportion would only show the spread of zeros and ones.
        powers = long["variable"] == "power"
        long.loc[powers, "value"] = long[powers].groupby(["how", "share"])["value"].transform("mean")
        panels[f"Signal {side}"] = charts.curves(
            long, "share", "value", "series", "share of labels spoiled", "power, or explained"
        )
    for (how, share), runs in table.groupby(["how", "share"], sort=False):
        row = [f"{share:.0%} {how}" if share else "intact"]
        for mu in sides:
            own = runs[runs["mu"] == mu]
            verdicts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(own["verdict"]).most_common())
            row += [f"{own['explained'].mean():.2f}", verdicts]
        rows += [row] if share or how == "corrupted" else []
    found = table[table["share"] == 0].groupby("mu")["detected"].mean()
    text = (
        f"The threshold lies at a mixing of {synthetic.detectability_threshold(4, 8):.2f}. The best "
        "of Leiden, Infomap and "
        f"the plain fit reaches a mean AMI of {found[0.2]:.2f} at a mixing of 0.2, and {found[0.55]:.2f} at 0.55."
    )
    header = ["labels", "explained at 0.2", "verdicts at 0.2", "explained at 0.55", "verdicts at 0.55"]
    return [
        text,
        figure("power", side_by_side(panels), "Power and explained as labels are spoiled"),
        markdown_table(header, rows),
    ]


def planted_terms(n_groups, n_random, random_size, seed):
    """A network, with its planted groups and some random sets as terms."""
    network, labels = synthetic.planted_partition(0.2, n_nodes=300, n_groups=n_groups, mean_degree=8, rng=seed)
    rng = np.random.default_rng(derive(seed, "sets"))
    sets = {f"set {number}": rng.choice(labels.index, random_size, replace=False) for number in range(n_random)}
    sets |= {f"group {group}": labels.index[labels == group] for group in range(n_groups)}
    return network, joined(network, mt.Annotation.from_sets(sets))


def gradient(seed):
    """Nodes link to others of a similar value."""
    rng = np.random.default_rng(seed)
    values = rng.random(300)
    near = np.triu(rng.random((300, 300)) < 0.3 * np.exp(-np.abs(values[:, None] - values) / 0.05), 1)
    network = mt.Network.from_edges(np.argwhere(near), range(300))
    return network, joined(network, values)


def term_rejections(source, shares):
    """For each share of nodes that keep their own terms: the power of all the terms, and of one label a node."""
    hits = np.zeros((len(shares), 2))
    for seed in range(RUNS):
        network, membership = source(seed) if callable(source) else source
        graph, labels = network.canonical.graph, membership.labels
        draws = np.random.default_rng(derive(seed, "kept")).random(graph.n_nodes)
        for row, share in enumerate(shares):
            order = Null.free(graph, labels.labelled & (draws >= share)).shuffled(np.arange(graph.n_nodes), seed)
            test = partial(shuffle_test, graph, labels.codes[order], Null.matched(graph, labels.labelled))
            for column, members in enumerate((membership.matrix[order], None)):
                hits[row, column] += test(members=members, n_resamples=39, seed=seed, n_jobs=1).pvalue <= 0.05
    return hits / RUNS


def all_terms(files):
    collins, shares = mt.read_network(files["Collins"]), (1, 0.5, 0.3, 0.2, 0.1, 0)
    processes = mt.read_annotation(files["yeast GO"], ontology=files["ontology"], aspect="P")
    sources = {
        "6 planted groups beneath 300 random sets of 5": partial(planted_terms, 6, 300, 5),
        "30 planted groups above 10 random sets of 100": partial(planted_terms, 30, 10, 100),
        "a number that generates the edges": gradient,
        "GO processes on Collins": (collins, joined(collins, processes)),
    }
    powers = in_parallel(term_rejections, [(source, shares) for source in sources.values()])
    rows = [
        [name, *(f"{together:.0%} / {alone:.0%}" for together, alone in by_share)]
        for name, by_share in zip(sources, powers, strict=True)
    ]
    return [markdown_table(["nodes that keep their own terms", *(f"{share:.0%}" for share in shares)], rows)]
