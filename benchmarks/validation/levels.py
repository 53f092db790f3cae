"""How often the tests reject when the annotation says nothing beyond how connected each node is."""

from collections import Counter
from functools import partial

import numpy as np
from scipy import sparse

import metatest as mt
from benchmarks.common import markdown_table
from benchmarks.validation.shared import figure, in_parallel, rate, shown_rate, side_by_side
from metatest import synthetic
from metatest.report.style import BLUE, DARK, ORANGE, legend_below, open_frame
from metatest.report.summary import Chart
from metatest.stats.null import Null
from metatest.stats.shuffle_test import shuffle_test
from metatest.synthetic.noise import connectedness

RUNS = 1000
CONTRAST_RUNS = 100  # for the shuffles that are expected to fail
SHUFFLES = 39  # p <= 0.05 is then exactly 2 outcomes in 40
RUNS_PER_NETWORK = 10  # of a generator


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


def real_networks(files):
    return {
        "e-mail (directed)": mt.read_network(files["email"], directed=True),
        "Weddell Sea (directed)": mt.read_network(files["Weddell"]),
        "OpenCell (bait and prey)": mt.read_network(files["OpenCell"]),
        "fly (directed, weighted)": mt.read_network(files["fly"]),
        "Hu (weighted)": mt.read_network(files["Hu"], weights=3),
        "Costanzo (weighted)": mt.read_network(files["Costanzo"], weights=3),
        "drug targets (two-sided)": mt.read_network(files["drug targets"]),
    }


def degree_rejections(source, by):
    """The rates as the network is, and flattened. `source` is a network, or a generator of them."""
    hits, flat_hits = 0, 0
    for seed in range(RUNS):
        if not seed or (callable(source) and seed % RUNS_PER_NETWORK == 0):
            network = source(rng=seed).network if callable(source) else source
            flat = mt.Network.from_positions(network.nodes, *network.edges.T)
            matched, flattened = (matched_test(graph) for graph in (network.graph, flat.graph))
        labels = synthetic.from_degree(network, by=by, rng=seed).to_numpy()
        hits += matched(labels, seed)
        if seed % (RUNS // CONTRAST_RUNS) == 0:
            flat_hits += flattened(labels, seed)
    return shown_rate(*rate(hits, RUNS)), f"{flat_hits / CONTRAST_RUNS:.0%}"


def matched_test(graph):
    """The test of `bestest` for labels on all the nodes, without matching ids or nodes again in each run."""
    null = Null.matched(graph, np.ones(graph.n_nodes, dtype=bool))

    def rejects(labels, seed):
        return shuffle_test(graph, labels, null, n_resamples=SHUFFLES, seed=seed, n_jobs=1).pvalue <= 0.05

    return rejects


def network_kinds(files):
    real, uneven = real_networks(files), partial(synthetic.planted_partition, degree_corrected=True)
    both = ("in-degree", "out-degree")
    sources = {
        **real,
        "generated, directed": partial(uneven, directed=True),
        "generated, weighted": partial(uneven, weighted=True),
        "generated, directed and weighted": partial(uneven, directed=True, weighted=True),
        "the same, 200 nodes": partial(uneven, directed=True, weighted=True, n_nodes=200),
        "generated, two-sided": partial(synthetic.two_sided, degree_corrected=True),
        "generated, bait and prey": partial(synthetic.bait_prey, n_groups=2, n_baits=300),
    }
    cases = []
    for name, source in sources.items():
        example = source(rng=0).network if callable(source) else source
        keys = list(both) if example.directed else []
        keys += [] if example.weights is None else ["strength"]
        keys += ["bait"] if "bait" in name else []
        cases += [(name, by) for by in keys]
    rates = in_parallel(degree_rejections, [(sources[name], by) for name, by in cases])
    rows = [[*case, *shown] for case, shown in zip(cases, rates, strict=True)]
    return [markdown_table(["network", "labels from", "as it is", "flattened"], rows)]


def terms_from_degree(network, level, rng):
    """Sixty terms of all sizes, which take each node with a chance that grows with `level`."""
    shares = np.geomspace(0.005, 0.3, 60)
    members = sparse.csr_array(rng.random((network.n_nodes, len(shares))) < np.outer(level / level.mean(), shares))
    return mt.Annotation(network.nodes, tuple(map(str, range(len(shares)))), members.astype(np.int32))


def numbers_from_degree(_network, level, rng):
    return level + rng.normal(0, level.std() / 2, len(level))


def term_rejections(network, by, draw):
    level = np.log1p(connectedness(network.graph, by))

    def rejects(seed, null):
        annotation = draw(network, level, np.random.default_rng(seed))
        return mt.bestest(network, annotation, null=null, n_resamples=SHUFFLES, rng=seed, n_jobs=1).pvalue <= 0.05

    free = np.mean([rejects(seed, "free") for seed in range(CONTRAST_RUNS)])
    return f"{free:.0%}", shown_rate(*rate(sum(rejects(seed, "degree") for seed in range(RUNS)), RUNS))


def annotation_kinds(files):
    real = real_networks(files)
    networks = {
        "planted partition": (synthetic.planted_partition(degree_corrected=True, rng=1).network, "degree"),
        "Collins": (mt.read_network(files["Collins"]), "degree"),
        "e-mail, by in-degree": (real["e-mail (directed)"], "in-degree"),
        "fly, by strength": (real["fly (directed, weighted)"], "strength"),
        "Hu, by strength": (real["Hu (weighted)"], "strength"),
        "drug targets": (real["drug targets (two-sided)"], "degree"),
    }
    cases = [(*case, draw) for case in networks.values() for draw in (terms_from_degree, numbers_from_degree)]
    rates = np.reshape(in_parallel(term_rejections, cases), (len(networks), 4))
    header = ["network", "terms, free", "terms, matched", "numbers, free", "numbers, matched"]
    return [markdown_table(header, [[name, *shown] for name, shown in zip(networks, rates, strict=True)])]


def discovers(network, sets, seed):
    """Whether scan finds anything after the nodes trade their terms within degree."""
    position = {node: index for index, node in enumerate(network.nodes)}
    annotated = np.zeros(network.n_nodes, dtype=bool)
    annotated[[position[node] for members in sets.values() for node in members]] = True
    moved = Null.matched(network.graph, annotated).shuffled(np.arange(network.n_nodes), seed)
    null = {term: [network.nodes[moved[position[node]]] for node in members] for term, members in sets.items()}
    return mt.scan(network, mt.Annotation.from_sets(null), blocks=False, rng=seed, n_jobs=1).n_significant > 0


def scan_errors(files):
    rows = []
    for name, annotation, runs in (("Collins", "yeast GO", 300), ("HuRI", "human GO", 200)):
        network = mt.read_network(files[name])
        go = mt.read_annotation(files[annotation], ontology=files["ontology"], aspect="C")
        table = mt.scan(network, go, blocks=False, rng=1).table
        sets = dict(zip(table["term"], table["members"], strict=True))
        hits = sum(in_parallel(discovers, [(network, sets, seed) for seed in range(runs)]))
        rows.append([name, f"{len(sets):,}", runs, shown_rate(*rate(hits, runs))])
    return [markdown_table(["network", "GO components", "runs", "runs with any discovery"], rows)]
