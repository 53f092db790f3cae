"""`fit` beside graph-tool's default nested fit, on every network of its collection up to 200,000 edges, and ours.

The search's settings were tuned on the first half. Two repairs followed misses on polbooks and two structures, in the
second. To fill the cache of graph-tool's lengths, which needs no quiet machine:
`python -m benchmarks.fitting DATA_FOLDER`.
"""

import json
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

import metatest as mt
from benchmarks.baselines import graph_tool
from benchmarks.common import FILES
from benchmarks.measuring import timed
from metatest.sbm.candidates import Model
from metatest.sbm.scoring import Scorer
from metatest.sbm.weights import weight_scores

HALVES = {
    "tuning": [
        *("karate", "lesmis", "football", "celegansneural", "netscience", "drug targets", "power", "fly", "Collins"),
        *("Hu", "email", "cond-mat", "as-22july06", "HuRI", "BioGRID", "cond-mat-2003"),
    ],
    "held out": [
        *("dolphins", "adjnoun", "polbooks", "Lazega friendship", "serengeti-foodweb", "Krogan core", "hep-th"),
        *("Weddell", "polblogs", "two structures", "OpenCell", "Costanzo", "STRING yeast", "astro-ph"),
        *("cond-mat-2005", "email-Enron"),
    ],
}
PUBLIC = FILES | {
    "Lazega friendship": "lazega/Friend.txt",
    "Krogan core": "yeast/krogan2006_core.txt",
    "two structures": "two-structures/synth2.txt",
}
READ_WITH = {"email": {"directed": True}, "STRING yeast": {"min_score": 700}}
CACHE = Path(__file__).parent.parent / "build" / "graph-tool-lengths.json"
SEEDS = (1, 2, 3)
_QUICK_EDGES = 10_000  # below this, graph-tool is timed at every seed


class Row(NamedTuple):
    """Seconds are medians over the timed seeds. Lengths are one a seed."""

    network: str
    half: str
    kind: str
    n_edges: int
    seconds: float
    lengths: list[float]
    their_seconds: float
    their_lengths: list[float]


def load(name, data):
    if name in PUBLIC:
        return mt.read_network(data / PUBLIC[name], **READ_WITH.get(name, {}))
    graph_tool()
    from graph_tool import collection

    graph = collection.data[name]
    ids = np.array([f"{node:06}" for node in range(graph.num_vertices())])
    return mt.Network.from_edges(ids[graph.get_edges()], ids, directed=graph.is_directed(), name=name)


def kind(graph):
    direction = "two-sided" if graph.sides is not None else "directed" if graph.directed else "undirected"
    return direction if graph.weights is None else f"{direction}, weighted"


def their_fit(graph, seed):
    """The seconds and length of `minimize_nested_blockmodel_dl`.

    It fails under our prior on weights, so there it searches under its default, and the result is scored under ours.
    """
    gt, options, scores = graph_tool(), {}, weight_scores(graph)
    theirs = gt.Graph(directed=graph.directed)
    theirs.add_vertex(graph.n_nodes)
    theirs.add_edge_list(np.array(graph.edges))
    gt.inference.BlockState(theirs)  # builds graph-tool's tables, outside the timing
    if graph.sides is not None:
        options["pclabel"] = theirs.new_vp("int", vals=graph.sides)
    if scores is not None:
        options |= {"recs": [theirs.new_ep("double", vals=scores)], "rec_types": ["real-normal"]}
    gt.seed_rng(seed)
    np.random.seed(seed)  # noqa: NPY002
    seconds, state = timed(gt.inference.minimize_nested_blockmodel_dl, theirs, state_args=options)
    if scores is None:
        return seconds, state.entropy()
    levels, occupied = [], slice(None)
    for level in state.levels:
        occupied, codes = np.unique(level.b.a[occupied], return_inverse=True)
        levels.append(codes)
    return seconds, Scorer(graph, scores, Model())(levels).length


def cache_key(name, graph, seed):
    checksum = zlib.crc32(graph.edges.astype(np.int64).tobytes())
    return f"{name}, edges {checksum:08x}, seed {seed}, graph-tool {graph_tool().__version__.split()[0]}"


def cached_length(name, graph, seed):
    known, key = json.loads(CACHE.read_text()) if CACHE.exists() else {}, cache_key(name, graph, seed)
    if key not in known:
        known[key] = their_fit(graph, seed)[1]
        CACHE.parent.mkdir(exist_ok=True)
        CACHE.write_text(json.dumps(known, indent=1))
    return known[key]


def timed_seeds(graph):
    return SEEDS if graph.n_edges < _QUICK_EDGES else SEEDS[:1]


def compare(name, half, data):
    network = load(name, data)
    graph = network.canonical.graph
    theirs = [their_fit(graph, seed) for seed in timed_seeds(graph)]
    cached = [cached_length(name, graph, seed) for seed in SEEDS[len(theirs) :]]
    ours = [timed(mt.fit, network, rng=seed) for seed in SEEDS]
    return Row(
        network=name,
        half=half,
        kind=kind(graph),
        n_edges=graph.n_edges,
        seconds=float(np.median([seconds for seconds, _ in ours])),
        lengths=[result.description_length for _, result in ours],
        their_seconds=float(np.median([seconds for seconds, _ in theirs])),
        their_lengths=[length for _, length in theirs] + cached,
    )


def rows(data):
    """A row for each network, as it is measured. Both sides use all cores, and are timed after their imports."""
    mt.fit(mt.datasets.karate(), rng=1)
    for half, names in HALVES.items():
        for name in names:
            yield compare(name, half, data)


def fill_cache(data):
    for names in HALVES.values():
        for name in names:
            graph = load(name, data).canonical.graph
            for seed in SEEDS[len(timed_seeds(graph)) :]:
                print(f"{name}, seed {seed}: {cached_length(name, graph, seed):,.1f}", flush=True)


if __name__ == "__main__":
    fill_cache(Path(sys.argv[1]))
