"""Each verb beside its baselines, from Python and as a command."""

import json

import numpy as np

import metatest as mt
from benchmarks import baselines
from benchmarks.common import markdown_table
from benchmarks.measuring import command, duration, python, ratio, timed
from benchmarks.speed.inputs import Headline, Measured, as_graph
from metatest.analyses.inputs import joined
from metatest.model.arrays import with_unlabelled_group

SHUFFLES = 9999


def beside(baseline, ours):
    return f"{duration(baseline)} ({ratio(baseline, ours)})"


def bestest(inputs):
    rows, over_states, over_counts = [], [], []
    cases = [("BioGRID", size) for size in (2, 30, 300)] + [(name, 30) for name in inputs.networks if name != "BioGRID"]
    for name, n_groups in cases:
        network = inputs.networks[name]
        labels = np.random.default_rng(1).integers(n_groups, size=network.n_nodes)
        states = timed(baselines.shuffled_states, as_graph(network), labels, 30, repeats=3)[0] / 30
        counts = timed(baselines.bincount_shuffles, network.edges, labels, 500, repeats=3)[0] / 500
        ours = timed(mt.bestest, network, labels, rng=1, repeats=5)[0] / SHUFFLES
        paths = inputs.edge_file(network), inputs.label_file(network.nodes, labels)
        whole = timed(command, "bestest", *paths, repeats=3)[0]
        rows.append([name, n_groups, duration(ours), beside(counts, ours), beside(states, ours), duration(whole)])
        over_states.append(states / ours)
        over_counts.append(counts / ours)
    header = ["network", "groups", "metatest", "a `bincount` loop", "a `BlockState` each", "whole command"]
    headlines = [
        Headline("`bestest`", "a NumPy `bincount` loop (the strongest)", over_counts),
        Headline("`bestest`", "a graph-tool `BlockState` a shuffle", over_states),
    ]
    return Measured(markdown_table(header, rows), headlines)


def kinds(inputs):
    """A shuffle on the same edges, taken in each way."""
    network, rng, rows = inputs.networks["BioGRID"], np.random.default_rng(1), []
    arcs, weights = rng.permuted(network.edges, axis=1), rng.lognormal(size=network.n_edges)
    ways = [{}, {"directed": True}, {"weights": weights}, {"directed": True, "weights": weights}]
    networks = [mt.Network.from_positions(network.nodes, *arcs.T, **way) for way in ways]
    for n_groups in (2, 30, 300):
        labels = rng.integers(n_groups, size=network.n_nodes)
        simple, *others = (timed(mt.bestest, taken, labels, rng=1, repeats=5)[0] / SHUFFLES for taken in networks)
        rows.append([n_groups, duration(simple), *(beside(seconds, simple) for seconds in others)])
    return Measured(markdown_table(["groups", "undirected", "directed", "weighted", "both"], rows))


def explain(inputs):
    rows, ratios, complexes = [], [], mt.read_annotation(inputs.files["CYC2008"])
    cases = dict.fromkeys(("Collins", "BioGRID", "STRING yeast"), complexes)
    cases |= {"LFR": inputs.generated.labels, "HuRI": inputs.go("HuRI", "C")}
    mt.explain(inputs.networks["Collins"], complexes, effort="quick")  # loads the kernels
    for name, annotation in cases.items():
        network = inputs.networks[name]
        labels = joined(network, annotation).labels
        slow = timed(baselines.flat_fits_and_shuffles, as_graph(network), with_unlabelled_group(labels.codes))[0]
        quick = timed(mt.explain, network, annotation, rng=1)[0]
        if name == "HuRI":
            files = [inputs.go_file(name), "--ontology", inputs.files["ontology"], "--aspect", "C"]
        elif name == "LFR":
            files = [inputs.label_file(network.nodes, labels.codes)]
        else:
            files = [inputs.files["CYC2008"]]
        cold = command("explain", inputs.edge_file(network), *files, "--seed", 1)
        rows.append([name, f"{len(labels.terms):,}", duration(quick), beside(slow, quick), duration(cold.seconds)])
        ratios.append(slow / quick)
    header = ["network", "groups", "metatest", "three flat fits, 300 states", "whole command"]
    return Measured(markdown_table(header, rows), [Headline("`explain`", "metablox's recipe", ratios)])


def scan(inputs):
    rows, ratios = [], []
    for name in ("HuRI", "Collins", "BioGRID", "STRING yeast"):
        network, go = inputs.networks[name], inputs.go(name, "P")
        members = joined(network, go).matrix
        members = members[:, np.flatnonzero((members.sum(axis=0) >= 3) & (members.sum(axis=0) <= 500))].tocsr()
        adjacency = network.graph.arcs.astype(np.int32)
        slow = timed(baselines.sparse_products, adjacency, members, 50, repeats=3)[0] / 50 * SHUFFLES
        quick = timed(mt.scan, network, go, rng=1, repeats=3)[0]
        run = command("scan", inputs.edge_file(network), inputs.go_file(name), "--ontology", inputs.files["ontology"])
        rows.append([name, f"{members.shape[1]:,}", duration(quick), beside(slow, quick), run.cost])
        ratios.append(slow / quick)
    header = ["network", "GO processes", "metatest", "sparse products", "command: all of GO, with blocks"]
    return Measured(markdown_table(header, rows), [Headline("`scan`", "SciPy sparse products", ratios)])


def compare(inputs):
    rows, ratios = [], []
    for n_nodes, n_groups in ((1000, 10), (1_000_000, 1000)):
        rng = np.random.default_rng(1)
        a = rng.integers(n_groups, size=n_nodes)
        b = np.where(rng.random(n_nodes) < 0.5, a, rng.integers(n_groups, size=n_nodes))
        slow, theirs = timed(baselines.adjusted_mutual_information, a, b, repeats=1 if n_nodes > 1000 else 5)
        quick, ours = timed(mt.compare, a, b, repeats=5)
        paths = [inputs.label_file(np.arange(n_nodes), labels, name) for name, labels in (("a", a), ("b", b))]
        whole, run = timed(command, "compare", *paths, "--json", repeats=3)
        difference = max(abs(ami - theirs) for ami in (ours.ami, json.loads(run.output)["results"][0]["ami"]))
        sizes = [f"{n_nodes:,}", f"{n_groups:,}"]
        rows.append([*sizes, duration(quick), beside(slow, quick), f"{difference:.0e}", duration(whole)])
        ratios.append(slow / quick)
    header = ["nodes", "groups", "metatest, five scores", "scikit-learn's AMI", "difference", "whole command"]
    return Measured(markdown_table(header, rows), [Headline("`compare`", "scikit-learn's AMI", ratios)])


def commands(inputs):
    files = inputs.files
    collins, ontology = [files["Collins"], files["CYC2008"]], ["--ontology", files["ontology"]]
    small = {"`--help`": ["--help"], "`demo`": ["demo"]}
    small |= {f"`{verb}`, Collins with CYC2008": [verb, *collins] for verb in ("inspect", "explain", "audit", "neosbm")}
    large = {
        "`rank`, Collins with CYC2008 and all of GO": ["rank", *collins, files["yeast GO"], *ontology],
        "`explain --given`, GO components beyond CYC2008": [
            *("explain", files["Collins"], files["yeast GO"], *ontology),
            *("--aspect", "C", "--given", files["CYC2008"]),
        ],
        "`rank`, HuRI with all of GO": ["rank", files["HuRI"], files["human GO"], *ontology],
        "`audit`, HuRI with GO components": ["audit", files["HuRI"], files["human GO"], *ontology, "--aspect", "C"],
    }
    rng, network = np.random.default_rng(1), inputs.networks["Collins"]
    twenty = [inputs.label_file(network.nodes, rng.integers(30, size=network.n_nodes), f"l{n}") for n in range(20)]
    large["`rank`, Collins with 20 annotations"] = ["rank", files["Collins"], *twenty]
    large["the same with `--out`"] = ["rank", files["Collins"], *twenty, "--out", inputs.folder / "out"]
    ids = inputs.label_file(network.nodes, [f"id{node}" for node in range(network.n_nodes)], "ids")
    small["`explain`, Collins with a column of unique ids"] = ["explain", files["Collins"], ids, "--column", "label"]
    rows = [[name, _median_run(command, *words).cost] for name, words in small.items()]
    baseline = _median_run(python, "-m", "benchmarks.baselines", "fit", inputs.edge_file(network))
    rows.append(["graph-tool's nested fit of Collins alone, as a program", baseline.cost])
    rows += [[name, command(*words, "--seed", 1).cost] for name, words in large.items()]
    return Measured(markdown_table(["command", "time, memory"], rows))


def _median_run(run, *words):
    return sorted(run(*words) for _ in range(3))[1]
