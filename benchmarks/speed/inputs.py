"""What every part is given, and what it returns."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import metatest as mt
from benchmarks import baselines


class Headline(NamedTuple):
    """A row of the README's table: the ratio to a baseline in every case that was timed."""

    work: str
    baseline: str
    ratios: Sequence[float]


class Measured(NamedTuple):
    text: str
    headlines: Sequence[Headline] = ()


class Inputs:
    """The networks, and copies of them as plain files that a baseline can read too."""

    def __init__(self, data, files, folder):
        self.data, self.files, self.folder = data, files, Path(folder)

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

    def go_file(self, name):
        return self.files["human GO" if name == "HuRI" else "yeast GO"]

    def go(self, name, aspect):
        return mt.read_annotation(self.go_file(name), ontology=self.files["ontology"], aspect=aspect)


def as_graph(network):
    graph = baselines.graph_tool().Graph(directed=False)
    graph.add_vertex(network.n_nodes)
    graph.add_edge_list(np.array(network.edges))
    baselines.graph_tool().inference.BlockState(graph)  # builds graph-tool's tables, outside any timing
    return graph
