import contextlib
import itertools
import sys
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import pytest

import metatest as mt
from metatest.cli.verbs import app

matplotlib.use("agg")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    return ROOT / "data"


@pytest.fixture(scope="session")
def public():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the folder of public data sets is absent")
    return folder


@pytest.fixture(scope="session")
def karate():
    return mt.datasets.karate()


@pytest.fixture(scope="session")
def ppi(data):
    return mt.read_network(data / "synthetic_ppi.edges.tsv"), mt.read_annotation(data / "synthetic_ppi.complexes.tsv")


@pytest.fixture
def write(tmp_path):
    def write(content, name="input.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command in this process."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["metatest", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            app(prog_name="metatest")
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


def random_network(seed, n_nodes, density):
    rng = np.random.default_rng(seed)
    pairs = [pair for pair in itertools.combinations(range(n_nodes), 2) if rng.random() < density]
    return mt.Network.from_edges([(0, 1), *pairs], range(n_nodes))


@contextlib.contextmanager
def seeded_graph(edges, n_nodes, seed, directed=False):
    """A graph-tool graph, inside a block in which graph-tool's own searches follow from the seed."""
    from metatest.sbm.library import graph_tool, one_thread

    graph = graph_tool().Graph(directed=directed)
    graph.add_vertex(n_nodes)
    graph.add_edge_list(np.array(edges, dtype=np.int64))
    with one_thread():
        np.random.seed(seed)  # noqa: NPY002
        graph_tool().seed_rng(seed + 1)  # 0 would ask for a random seed
        yield graph


def edge_set(network):
    return {frozenset((network.nodes[u], network.nodes[v])) for u, v in network.edges}


def sets_of(annotation):
    by_term = annotation.membership.T.tocsr()
    return {term: {annotation.entries[i] for i in by_term[[j]].indices} for j, term in enumerate(annotation.terms)}


def direct_entropy(network, blocks, model):
    """The definitions, written out on a dense table."""
    blocks = np.unique(blocks, return_inverse=True)[1]
    sizes = np.bincount(blocks)
    ends = np.zeros((len(sizes),) * 2)
    np.add.at(ends, tuple(blocks[network.edges].T), 1)
    ends += ends.T
    if model == "bernoulli":
        pairs = np.outer(sizes, sizes) - np.diag(sizes)
        mixed = (ends > 0) & (ends < pairs)
        p = ends[mixed] / pairs[mixed]
        return -(pairs[mixed] * (p * np.log(p) + (1 - p) * np.log(1 - p))).sum() / 2
    weights = ends.sum(axis=1) if model == "dc" else sizes
    return -(ends[ends > 0] * np.log(ends[ends > 0] / np.outer(weights, weights)[ends > 0])).sum() / 2
