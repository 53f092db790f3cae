"""Regenerate every table and figure of docs/validation.md: `make validate`."""

import time
from collections import Counter

import joblib
import networkx as nx
import numpy as np
import pandas as pd
from scipy.stats import binomtest

import metatest as mt
from benchmarks.common import DOCS, fill, hardware, markdown_table, parse_arguments
from metatest import synthetic
from metatest.analyses.detectors import detect
from metatest.analyses.options.benchmark import DETECTORS
from metatest.report import charts
from metatest.report.style import BLUE, DARK, ORANGE, legend_below, open_frame, render
from metatest.report.summary import Chart
from metatest.stats.null import shuffled, stratify

PAGE = "validation.md"
MIXINGS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


def figure(name, chart, caption):
    (DOCS / "figures").mkdir(exist_ok=True)
    (DOCS / "figures" / f"{name}.svg").write_bytes(render(chart, ("svg",))["svg"])
    return f"![{caption}](figures/{name}.svg)"


def side_by_side(titled):
    def draw(ax):
        canvas = ax.figure
        ax.remove()
        for panel, (title, chart) in zip(canvas.subplots(1, len(titled)), titled.items(), strict=True):
            chart.draw(panel)
            panel.set_title(title, fontsize=11)

    return Chart("", draw, (5.6 * len(titled), 4.3))


def in_parallel(function, cases):
    return joblib.Parallel(-1)(joblib.delayed(function)(*case) for case in cases)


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


def rate(hits, runs):
    low, high = binomtest(hits, runs).proportion_ci(method="wilson")
    return hits / runs, low, high


def shown_rate(share, low, high):
    return f"{share:.1%} ({low * 100:.1f}-{high * 100:.1f})"


def rejections(network, kind, runs):
    hits = Counter()
    for seed in range(runs):
        labels = synthetic.from_degree(network, rng=seed).to_numpy()
        if kind == "random":
            labels = np.random.default_rng(seed).permutation(labels)
        for null in ("free", "degree"):
            hits[null] += mt.bestest(network, labels, null=null, n_resamples=199, rng=seed, n_jobs=1).pvalue <= 0.05
    return [rate(hits[null], runs) for null in ("free", "degree")]


def false_positives(files):
    networks = {
        "planted partition, power-law degrees": synthetic.planted_partition(degree_corrected=True, rng=1).network,
        "LFR": synthetic.lfr(rng=1).network,
        "karate club": mt.datasets.karate(),
        **{name: mt.read_network(files[name]) for name in ("Collins", "BioGRID", "HuRI")},
    }
    found = in_parallel(
        rejections, [(network, kind, 600) for network in networks.values() for kind in ("random", "degree")]
    )
    rates = np.array(found).reshape(len(networks), 2, 2, 3)

    def panel(kind):
        def draw(ax):
            for null, (name, colour, marker) in enumerate(
                (("free shuffle", ORANGE, "s"), ("degree-matched", BLUE, "o"))
            ):
                share, low, high = rates[:, kind, null].T * 100
                places = np.arange(len(share)) + 0.25 * null - 0.125
                ax.errorbar(
                    share,
                    places,
                    xerr=np.maximum([share - low, high - share], 0),
                    fmt=marker,
                    color=colour,
                    label=name,
                )
            ax.axvline(5, color=DARK, linestyle=":", label="5%")
            ax.set_yticks(range(len(networks)), [name.split(",")[0] for name in networks])
            ax.set(
                xlabel="runs significant at 0.05 (%)",
                xlim=(0, 103 if kind else 12),
                ylim=(len(networks) - 0.5, -0.5),
            )
            legend_below(ax)
            open_frame(ax)

        return Chart("", draw)

    header = [
        "network",
        "random, free",
        "random, degree-matched",
        "from degree, free",
        "from degree, degree-matched",
    ]
    rows = [[name, *(shown_rate(*one) for one in own.reshape(4, 3))] for name, own in zip(networks, rates, strict=True)]
    chart = side_by_side({"Random labels": panel(0), "Labels drawn from degree": panel(1)})
    return [
        figure("false-positives", chart, "False-positive rates of the two shuffles"),
        markdown_table(header, rows),
    ]


def discovers(network, sets, seed):
    """Whether scan finds anything after the nodes trade their terms within degree."""
    position = {node: index for index, node in enumerate(network.nodes)}
    annotated = np.zeros(network.n_nodes, dtype=bool)
    annotated[[position[node] for members in sets.values() for node in members]] = True
    moved = shuffled(np.arange(network.n_nodes), stratify(annotated, network.degrees), seed)
    null = {term: [network.nodes[moved[position[node]]] for node in members] for term, members in sets.items()}
    return mt.scan(network, mt.Annotation.from_sets(null), rng=seed, n_jobs=1).n_significant > 0


def scan_errors(files):
    rows = []
    for name, annotation, runs in (("Collins", "yeast GO", 300), ("HuRI", "human GO", 200)):
        network = mt.read_network(files[name])
        go = mt.read_annotation(files[annotation], ontology=files["ontology"], aspect="C")
        table = mt.scan(network, go, rng=1).table
        sets = dict(zip(table["term"], table["members"], strict=True))
        hits = sum(in_parallel(discovers, [(network, sets, seed) for seed in range(runs)]))
        rows.append([name, f"{len(sets):,}", runs, shown_rate(*rate(hits, runs))])
    return [markdown_table(["network", "GO components", "runs", "runs with any discovery"], rows)]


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


def lazega(files):
    attributes, rows = mt.read_annotations(files["Lazega"]), []
    for model, null in (("bernoulli", "free"), ("dc", "degree")):
        for name in ("friendship", "cowork", "advice"):
            network = mt.read_network(files["Lazega"].with_name(f"{name}.edges.tsv"), nodes=files["Lazega"])
            tests = (
                mt.bestest(network, one, model=model, null=null, n_resamples=99_999, rng=1)
                for one in attributes.values()
            )
            shown = [
                "floor"
                if test.pvalue <= 1e-5
                else np.format_float_positional(test.pvalue, 2, fractional=False, trim="-")
                for test in tests
            ]
            rows.append([name, f"{model}, {null}", *shown])
    return [markdown_table(["network", "model, shuffle", *attributes], rows)]


PARTS = {part.__name__: part for part in (detectors, bias, false_positives, scan_errors, power, no_free_lunch, lazega)}


def main():
    arguments, start = parse_arguments(__doc__, list(PARTS)), time.perf_counter()
    for name in arguments.only:
        fill(PAGE, name, "\n\n".join(PARTS[name](arguments.files)))
    if arguments.only == list(PARTS):
        fill(PAGE, "run", f"The run took {(time.perf_counter() - start) / 60:.0f} minutes on {hardware()}.")


if __name__ == "__main__":
    main()
