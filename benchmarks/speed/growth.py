"""How time and memory grow with the input, and inputs whose shape is awkward."""

import itertools

import numpy as np

import metatest as mt
from benchmarks.common import markdown_table
from benchmarks.measuring import command, duration, timed
from benchmarks.speed.inputs import Measured


def _planted_files(inputs, n_nodes, n_groups, mean_degree):
    options = {"n_nodes": n_nodes, "n_groups": n_groups, "mean_degree": mean_degree, "degree_corrected": True}
    network, labels = mt.synthetic.planted_partition(0.5, **options, rng=1)
    noisy = inputs.label_file(network.nodes, mt.synthetic.corrupt(labels, 0.3, rng=1).to_numpy(), "noisy")
    size = f"{network.n_nodes:,} / {round(network.n_edges, -4):,}"
    return size, inputs.edge_file(network), inputs.label_file(network.nodes, labels.to_numpy()), noisy


def scale(inputs):
    rows = {}
    for factor in (1, 10):
        size, edges, labels, noisy = _planted_files(inputs, 20_000 * factor, 100 * factor, 20)
        runs = {
            "`bestest`": (size, command("bestest", edges, labels)),
            "`scan --no-blocks`": (size, command("scan", edges, labels, "--no-blocks")),
            "`compare`": (size, command("compare", labels, noisy)),
            "`compare --overlapping`": (size, command("compare", labels, noisy, "--overlapping")),
        }
        size, edges, _, noisy = _planted_files(inputs, 2000 * factor, 20 * factor, 50)
        runs |= {f"`{verb}`": (size, command(verb, edges, noisy, "--seed", 1)) for verb in ("explain", "audit")}
        size, edges, _, _ = _planted_files(inputs, 10_000 * factor, 50 * factor, 20)
        runs["`fit`"] = size, command("fit", edges, "--seed", 1)
        for name, (size, run) in runs.items():
            rows.setdefault(name, [name]).extend([size, run.cost])
    header = ["command", "nodes / edges", "time, memory", "ten times as many", "time, memory"]
    return Measured(markdown_table(header, rows.values()))


def shapes(inputs):
    rng, n_nodes = np.random.default_rng(1), 20_000
    cliques = [pair for start in range(0, 1500, 5) for pair in itertools.combinations(range(start, start + 5), 2)]
    weak = mt.Network.from_edges([*cliques, *rng.integers(n_nodes, size=(50_000, 2)).tolist()])
    fitted = command("fit", inputs.edge_file(weak), "--seed", 1)
    sets = [{*range(n_nodes)}, *({*range(start, start + 100)} for start in range(0, n_nodes, 100))]
    compared = timed(mt.compare, sets, sets[:150], rng=1, repeats=3)[0]
    rows = [
        ["`metatest fit`: 300 cliques of five and 50,000 random edges, on 20,000 nodes", fitted.cost],
        ["`mt.compare` of sets, one of which holds all 20,000 nodes", duration(compared)],
    ]
    return Measured(markdown_table(["work", "time, memory"], rows))
