"""Time metatest beside each baseline, and regenerate the tables of docs/performance.md: `make bench`."""

import gzip
import json
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from isal import igzip
from pyarrow import csv

import metatest as mt
from benchmarks import baselines
from benchmarks.common import fill, hardware, markdown_table, parse_arguments
from benchmarks.measuring import command, duration, python, ratio, timed
from metatest.analyses.inputs import joined
from metatest.model.arrays import adjacency, with_unlabelled_group

PAGE = "performance.md"
SHUFFLES = 9999


class Inputs:
    """The networks, and copies of them as plain files that a baseline can read too."""

    def __init__(self, files, folder):
        self.files, self.folder = files, Path(folder)

    @cached_property
    def generated(self):
        options = {"n_nodes": 5000, "max_degree": 100, "max_group": 200}
        return mt.synthetic.lfr(0.45, **options, rng=2028)

    @cached_property
    def networks(self):
        found = {name: mt.read_network(self.files[name]) for name in ("Collins", "BioGRID", "HuRI")}
        found["STRING yeast"] = mt.read_network(self.files["STRING yeast"], min_score=700)
        return found | {"LFR": self.generated.network}

    def edge_file(self, network):
        path = self.folder / "edges.tsv"
        pd.DataFrame(np.array(network.nodes)[network.edges]).to_csv(path, sep="\t", header=False, index=False)
        return path

    def label_file(self, nodes, labels, name="labels"):
        path = self.folder / f"{name}.tsv"
        pd.DataFrame({"node": nodes, "label": labels}).to_csv(path, sep="\t", index=False)
        return path

    def go(self, name):
        return self.files["human GO" if name == "HuRI" else "yeast GO"]


def as_graph(network):
    graph = baselines.graph_tool().Graph(directed=False)
    graph.add_vertex(network.n_nodes)
    graph.add_edge_list(np.array(network.edges))
    baselines.graph_tool().inference.BlockState(graph)  # builds graph-tool's tables, outside any timing
    return graph


def bestest(inputs):
    rows = []
    cases = [("BioGRID", size) for size in (2, 30, 300)] + [(name, 30) for name in inputs.networks if name != "BioGRID"]
    for name, n_groups in cases:
        network = inputs.networks[name]
        labels = np.random.default_rng(1).integers(n_groups, size=network.n_nodes)
        states = timed(baselines.shuffled_states, as_graph(network), labels, 30, repeats=3)[0] / 30
        counts = timed(baselines.bincount_shuffles, network.edges, labels, 500, repeats=3)[0] / 500
        ours = timed(mt.bestest, network, labels, rng=1, repeats=5)[0] / SHUFFLES
        run = command("bestest", inputs.edge_file(network), inputs.label_file(network.nodes, labels))
        against = [f"{duration(other)} ({ratio(other, ours)})" for other in (states, counts)]
        rows.append([name, n_groups, duration(ours), *against, duration(run.seconds)])
    return markdown_table(
        ["network", "groups", "metatest", "a `BlockState` each", "a `bincount` loop", "whole command"], rows
    )


def start_workers(inputs):
    mt.fit(inputs.networks["Collins"], rng=1)


def fit(inputs):
    rows = []
    for name, network in inputs.networks.items():
        graph = as_graph(network)
        theirs = [timed(baselines.nested_fit, graph, seed) for seed in (1, 2, 3)]
        start_workers(inputs)
        ours = [timed(mt.fit, network, rng=seed) for seed in (1, 2, 3)]
        slow, quick = (float(np.median([seconds for seconds, _ in runs])) for runs in (theirs, ours))
        lengths = sorted(result.description_length for _, result in ours)
        path = inputs.edge_file(network)
        cold, program = command("fit", path, "--seed", 1), python("-m", "benchmarks.baselines", "fit", path)
        rows.append(
            [
                f"{name} ({network.n_edges:,})",
                duration(quick),
                f"{duration(slow)} ({ratio(slow, quick)})",
                ", ".join(f"{length:,.0f}" for length in lengths),
                f"{min(length for _, length in theirs):,.0f}",
                f"{duration(cold.seconds)} against {duration(program.seconds)} "
                f"({ratio(program.seconds, cold.seconds)})",
            ]
        )
    return markdown_table(
        [
            "network (edges)",
            "metatest",
            "graph-tool",
            "our three lengths",
            "its best of three",
            "whole command",
        ],
        rows,
    )


def explain(inputs):
    rows, complexes = [], mt.read_annotation(inputs.files["CYC2008"])
    cases = dict.fromkeys(("Collins", "BioGRID", "STRING yeast"), complexes) | {"LFR": inputs.generated.labels}
    cases["HuRI"] = mt.read_annotation(inputs.go("HuRI"), ontology=inputs.files["ontology"], aspect="C")
    for name, annotation in cases.items():
        network = inputs.networks[name]
        labels = joined(network, annotation).labels
        slow = timed(baselines.flat_fits_and_shuffles, as_graph(network), with_unlabelled_group(labels.codes))[0]
        start_workers(inputs)
        quick = timed(mt.explain, network, annotation, rng=1)[0]
        paths = inputs.edge_file(network), inputs.label_file(network.nodes, labels.spell(labels.codes))
        cold = command("explain", *paths, "--seed", 1)
        row = [
            name,
            f"{len(labels.terms):,}",
            duration(quick),
            f"{duration(slow)} ({ratio(slow, quick)})",
            duration(cold.seconds),
        ]
        if name == "BioGRID":
            program = python("-m", "benchmarks.baselines", "explain", *paths).seconds
            row[-1] += f" against {duration(program)} ({ratio(program, cold.seconds)})"
        rows.append(row)
    return markdown_table(["network", "groups", "metatest", "three flat fits, 300 states", "whole command"], rows)


def scan(inputs):
    rows = []
    for name in ("HuRI", "Collins", "BioGRID", "STRING yeast"):
        network, options = inputs.networks[name], {"ontology": inputs.files["ontology"], "aspect": "P"}
        go = mt.read_annotation(inputs.go(name), **options)
        members = joined(network, go).matrix
        members = members[:, np.flatnonzero((members.sum(axis=0) >= 3) & (members.sum(axis=0) <= 500))].tocsr()
        slow = (
            timed(baselines.sparse_products, adjacency(network.edges, network.n_nodes), members, 50, repeats=3)[0]
            / 50
            * SHUFFLES
        )
        quick = timed(mt.scan, network, go, rng=1, repeats=3)[0]
        run = command("scan", inputs.edge_file(network), inputs.go(name), "--ontology", options["ontology"])
        whole = f"{duration(run.seconds)}, {run.gigabytes:.1f} GB"
        rows.append(
            [
                name,
                f"{members.shape[1]:,}",
                duration(quick),
                f"{duration(slow)} ({ratio(slow, quick)})",
                whole,
            ]
        )
    return markdown_table(
        ["network", "GO processes", "metatest", "sparse products", "command: all of GO, with blocks"], rows
    )


def compare(inputs):
    rows = []
    for n_nodes, n_groups in ((1000, 10), (1_000_000, 1000)):
        rng = np.random.default_rng(1)
        a = rng.integers(n_groups, size=n_nodes)
        b = np.where(rng.random(n_nodes) < 0.5, a, rng.integers(n_groups, size=n_nodes))
        slow, theirs = timed(baselines.adjusted_mutual_information, a, b, repeats=1 if n_nodes > 1000 else 5)
        quick, ours = timed(mt.compare, a, b, repeats=5)
        paths = [inputs.label_file(np.arange(n_nodes), labels, name) for name, labels in (("a", a), ("b", b))]
        run = command("compare", *paths, "--json")
        difference = max(abs(ami - theirs) for ami in (ours.ami, json.loads(run.output)["results"][0]["ami"]))
        against = f"{duration(slow)} ({ratio(slow, quick)})"
        rows.append(
            [
                f"{n_nodes:,}",
                f"{n_groups:,}",
                duration(quick),
                against,
                f"{difference:.0e}",
                duration(run.seconds),
            ]
        )
    return markdown_table(
        ["nodes", "groups", "metatest, five scores", "scikit-learn's AMI", "difference", "whole command"],
        rows,
    )


def write_string_file(path, n_proteins=19_700, n_pairs=6_500_000):
    """Shaped like STRING's human file: each pair both ways, grouped by its first protein."""
    rng = np.random.default_rng(1)
    pairs = np.unique(np.sort(rng.integers(n_proteins, size=(int(n_pairs * 1.03), 2)), axis=1) @ [n_proteins, 1])
    pairs = np.column_stack(np.divmod(rng.permutation(pairs[pairs % (n_proteins + 1) > 0])[:n_pairs], n_proteins))
    both, scores = np.vstack([pairs, pairs[:, ::-1]]), np.tile(rng.integers(150, 1000, n_pairs), 2)
    order = np.argsort(both[:, 0], kind="stable")
    names = pa.array([f"9606.ENSP{number:011d}" for number in rng.choice(500_000, n_proteins, replace=False)])
    table = pa.table([names.take(both[order, 0]), names.take(both[order, 1]), scores[order]], names=list("abc"))
    with igzip.open(path, "wb") as file:
        file.write(b"protein1 protein2 combined_score\n")
        csv.write_csv(table, file, csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none"))


def reading(inputs):
    path = inputs.folder / "links.txt.gz"
    write_string_file(path)
    slow, n_edges = timed(baselines.read_string, path, repeats=3)
    quick, network = timed(mt.read_network, path, repeats=3)
    assert network.n_edges == n_edges
    run = python("-c", f"import metatest; metatest.read_network({str(path)!r})")
    other = python("-m", "benchmarks.baselines", "string", path)
    fresh = (
        f"{duration(run.seconds)} and {run.gigabytes:.1f} GB, against {duration(other.seconds)} and "
        f"{other.gigabytes:.1f} GB"
    )
    rows = [
        [
            "13 million STRING rows, gzipped",
            duration(quick),
            f"pandas: {duration(slow)} ({ratio(slow, quick)})",
            fresh,
        ]
    ]
    plain = [inputs.folder / name for name in ("go.obo", "human.gaf")]  # goatools reads no gzip
    for target, name in zip(plain, ("ontology", "human GO"), strict=True):
        text = gzip.decompress(inputs.files[name].read_bytes())
        # This export leaves the reference column empty, which goatools refuses.
        target.write_bytes(text if name == "ontology" else b"\n".join(map(with_reference, text.split(b"\n"))))
    slow = timed(baselines.read_go, *plain, repeats=3)[0]
    quick = timed(mt.read_annotations, plain[1], ontology=plain[0], repeats=3)[0]
    run = python("-c", f"import metatest; metatest.read_annotations({str(plain[1])!r}, ontology={str(plain[0])!r})")
    rows.append(
        [
            "go-basic and human GO, propagated",
            duration(quick),
            f"goatools: {duration(slow)} ({ratio(slow, quick)})",
            duration(run.seconds),
        ]
    )
    return markdown_table(["input", "metatest", "baseline", "in a new process"], rows)


def with_reference(line):
    cells = line.split(b"\t")
    return b"\t".join([*cells[:5], cells[5] or b"PMID:1", *cells[6:]]) if len(cells) > 5 else line


def start_up(inputs):
    collins = inputs.files["Collins"], inputs.files["CYC2008"]
    cases = {"`metatest --help`": ["--help"], "`metatest demo`": ["demo"]}
    cases |= {f"`metatest {verb}`, Collins with CYC2008": [verb, *collins] for verb in ("explain", "neosbm")}
    rows = [[name, duration(timed(command, *words, repeats=3)[0])] for name, words in cases.items()]
    seconds = timed(mt.neosbm, mt.datasets.karate(), "faction", repeats=3)[0]
    return markdown_table(["work", "time"], [*rows, ["`mt.neosbm` on the karate club", duration(seconds)]])


def scale(inputs):
    rows = {}
    for factor in (1, 10):
        n_nodes = 20_000 * factor
        planted = mt.synthetic.planted_partition(
            0.5, n_nodes=n_nodes, n_groups=100 * factor, mean_degree=20, degree_corrected=True, rng=1
        )
        edges, labels = (
            inputs.edge_file(planted.network),
            inputs.label_file(planted.network.nodes, planted.labels.to_numpy()),
        )
        noisy = inputs.label_file(
            planted.network.nodes, mt.synthetic.corrupt(planted.labels, 0.3, rng=1).to_numpy(), "noisy"
        )
        runs = {
            "`bestest`": command("bestest", edges, labels),
            "`scan --no-blocks`": command("scan", edges, labels, "--no-blocks"),
            "`compare`": command("compare", labels, noisy),
            "`compare --overlapping`": command("compare", labels, noisy, "--overlapping"),
        }
        sizes = dict.fromkeys(runs, planted.network)
        planted = mt.synthetic.planted_partition(
            0.5, n_nodes=n_nodes // 10, n_groups=20 * factor, mean_degree=50, degree_corrected=True, rng=1
        )
        paths = (
            inputs.edge_file(planted.network),
            inputs.label_file(planted.network.nodes, planted.labels.to_numpy()),
        )
        runs["`explain`"], sizes["`explain`"] = command("explain", *paths, "--seed", 1), planted.network
        for name, run in runs.items():
            size = f"{sizes[name].n_nodes:,} / {round(sizes[name].n_edges, -4):,}"
            rows.setdefault(name, [name]).extend([size, f"{duration(run.seconds)}, {run.gigabytes:.1f} GB"])
    return markdown_table(
        ["command", "nodes / edges", "time, memory", "ten times as many", "time, memory"], rows.values()
    )


PARTS = {part.__name__: part for part in (start_up, bestest, fit, explain, scan, compare, reading, scale)}


def main():
    arguments = parse_arguments(__doc__, list(PARTS))
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(arguments.files, folder)
        for name in arguments.only:
            fill(PAGE, name, PARTS[name](inputs))
    libraries = mt.fit(mt.datasets.karate()).versions
    fill(
        PAGE,
        "run",
        f"Measured on {hardware()}, with {', '.join(f'{name} {version}' for name, version in libraries.items())}.",
    )


if __name__ == "__main__":
    main()
