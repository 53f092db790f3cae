import itertools
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from conftest import seeded_graph
from scipy import sparse

import metatest as mt
from metatest.model.arrays import UNLABELLED, indicator, renumber
from metatest.model.graph import Graph
from metatest.model.terms import Priors
from metatest.sbm.candidates import Model
from metatest.sbm.lengths import EFFORTS, Hypothesis, fit_all
from metatest.sbm.library import graph_tool
from metatest.sbm.moves.items import contracted, node_items
from metatest.sbm.moves.mover import Mover
from metatest.sbm.moves.state import CORRECTED, UNCORRECTED, UPPER
from metatest.sbm.scoring import Scorer
from metatest.sbm.search import Search
from metatest.sbm.weights import weight_scores
from metatest.stats.aware import AwareCode
from metatest.stats.spectral import spectral_blocks

SYNTHETIC = mt.synthetic
SMALL = {"n_nodes": 120, "mean_degree": 8, "rng": 1}
KINDS = {
    "undirected": lambda: SYNTHETIC.planted_partition(0.1, **SMALL),
    "directed": lambda: SYNTHETIC.planted_partition(0.1, directed=True, **SMALL),
    "weighted": lambda: SYNTHETIC.planted_partition(0.1, weighted=True, **SMALL),
    "directed and weighted": lambda: SYNTHETIC.planted_partition(0.1, directed=True, weighted=True, **SMALL),
    "two-sided": lambda: SYNTHETIC.two_sided(0.1, n_first=50, n_second=70, mean_degree=8, rng=1),
}
MODELS = {"default": Model(), "uncorrected": Model(degree_corrected=False), "flat": Model(nested=False)}


def graph_and_labels(planted):
    network = planted.network
    return network.graph, planted.labels.reindex(list(network.nodes)).factorize()[0]


def simple_graph(n_nodes, pairs, weights=None):
    edges = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)
    return Graph(n_nodes, edges, weights=None if weights is None else weights(edges))


def sides_of(graph):
    return np.zeros(graph.n_nodes, dtype=int) if graph.sides is None else graph.sides


def code_of(labels, graph):
    nodes = np.flatnonzero(labels != UNLABELLED)
    matrix = indicator(nodes, labels[nodes], (len(labels), labels.max() + 1))
    return AwareCode(matrix, labels, np.random.default_rng(0).permutation(len(labels)), graph.sides)


def fitted(graph, hypotheses=(), model=MODELS["default"], effort="normal"):
    return fit_all(graph, hypotheses, model, EFFORTS[effort], seed=1, n_jobs=1)


def independent_length(graph, levels, model):
    """From graph-tool's own classes, as its manual builds them."""
    inference, scores = graph_tool().inference, weight_scores(graph)
    with seeded_graph(graph.edges, graph.n_nodes, 1, graph.directed) as theirs:
        options = {"deg_corr": model.degree_corrected}
        if graph.sides is not None:
            options["pclabel"] = theirs.new_vp("int", vals=graph.sides)
        if model.nested:
            padding = [np.zeros(2, dtype=int)] * (1 if graph.sides is not None else 3)
            length = inference.NestedBlockState(theirs, bs=[*levels, *padding], state_args=options).entropy()
        else:
            length = inference.BlockState(theirs, b=levels[0], **options).entropy()
        if scores is None:
            return length
        prior = {"m0": 0, "k0": 1, "v0": 1, "nu0": 100}
        weights = {"recs": [theirs.new_ep("double", vals=scores)], "rec_types": ["real-normal"], "rec_params": [prior]}
        with_weights, without = (inference.BlockState(theirs, b=levels[0], **more) for more in (weights, {}))
        return length + with_weights.entropy() - without.entropy()


def test_the_default_length_is_that_of_a_nested_state_built_from_the_result():
    network = SYNTHETIC.planted_partition(0.1, n_nodes=600, n_groups=30, mean_degree=6, rng=1).network
    graph_tool().inference.blockmodel.libinference.clear_q_cache()  # as in a new process
    result = mt.fit(network, rng=1)
    table = result.nodes.set_index("node").loc[list(network.nodes)].filter(regex="^(block|level_)") - 1
    assert table.shape[1] > 1
    levels = [table["block"].to_numpy()]
    levels += [table.groupby(below)[above].first().to_numpy() for below, above in itertools.pairwise(table)]
    assert result.description_length == pytest.approx(independent_length(network.graph, levels, Model()), abs=1e-5)
    assert mt.fit(network, rng=1).description_length == result.description_length  # with graph-tool's table, now


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_length_is_graph_tools(kind, model):
    (graph, labels), model = graph_and_labels(KINDS[kind]()), MODELS[model]
    labels[::7] = UNLABELLED
    graph_tool().inference.blockmodel.libinference.clear_q_cache()
    fits = fitted(graph, [Hypothesis(code_of(labels, graph))], model, "quick")
    for candidate in set(fits.pool):
        assert candidate.length == pytest.approx(independent_length(graph, candidate.levels, model), abs=1e-5)
        assert len(set(zip(candidate.blocks, sides_of(graph), strict=True))) == candidate.blocks.max() + 1
    assert fits.null == pytest.approx(independent_length(graph, [sides_of(graph)], model), abs=1e-5)
    assert fits.annotations[0].aware < fits.plain.length < fits.null


def random_hierarchy(graph, model, rng):
    """Twelve blocks a side, two to a group, and so on. One block has one node, so that it can empty."""
    blocks = rng.integers(1, 12, size=graph.n_nodes)
    blocks[np.unique(sides_of(graph), return_index=True)[1]] = 0
    blocks = renumber(blocks + 12 * sides_of(graph))
    n_blocks = blocks.max() + 1
    assert n_blocks % 12 == 0
    if not model.nested:
        return [blocks, np.zeros(n_blocks, dtype=int)]
    return [blocks, np.arange(n_blocks) // 2, np.arange(n_blocks // 2) // 3, np.arange(n_blocks // 6) // 2]


def moves(mover, rng):
    n_items, n_blocks = len(mover.state.blocks), mover.state.n_blocks
    field = Priors(rng.normal(size=n_blocks), sparse.random_array((n_items, n_blocks), density=0.2, rng=rng).tocsr())
    return {
        "aware sweep": lambda: mover.sweep([3], field),
        "split": lambda: mover.split(1, allowance=100),
        "sweep": lambda: mover.sweep([2, 0]),
        "split by degree": lambda: mover.split(1, allowance=100, by="degree"),
        "merge": lambda: mover.merge(allowance=100),
    }


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", KINDS)
def test_each_move_reports_the_real_change(kind, model):
    graph, model, rng = KINDS[kind]().network.graph, MODELS[model], np.random.default_rng(1)
    scores, levels = weight_scores(graph), random_hierarchy(graph, model, rng)
    score, nodes = Scorer(graph, scores, model), node_items(graph, scores)
    form = CORRECTED if model.degree_corrected else UNCORRECTED
    cases = [([], Mover(nodes, levels, form, model.nested, rng, n_spare=8))]
    if model.nested:
        cases.append((levels[:1], Mover(contracted(nodes, levels[0]), levels[1:], UPPER, True, rng, n_spare=8)))
    for below, mover in cases:
        for name, move in moves(mover, rng).items():
            length, cost = score(below + mover.state.levels()).length, mover.cost()
            change = move()
            assert change != 0 or below, name
            assert score(below + mover.state.levels()).length - length == pytest.approx(change, abs=1e-5), name
            assert mover.cost() - cost == pytest.approx(change, abs=1e-6), name


def test_large_blocks_have_nearly_the_real_change():
    """Past 512 edge ends in a block, the moves count degree sequences approximately."""
    graph, labels = graph_and_labels(SYNTHETIC.planted_partition(0.1, n_nodes=400, n_groups=2, rng=1))
    levels = [np.random.default_rng(1).permutation(labels), np.zeros(2, dtype=int)]
    score, mover = (
        Scorer(graph, None, Model()),
        Mover(node_items(graph, None), levels, CORRECTED, True, np.random.default_rng(1)),
    )
    change = mover.sweep([0] * 10)
    assert change < -100
    assert score(mover.state.levels()).length - score(levels).length == pytest.approx(change, abs=0.05)


PLANTED = {
    "directed": lambda: SYNTHETIC.planted_partition(0.15, n_nodes=300, directed=True, rng=1),
    "direction alone": lambda: SYNTHETIC.planted_flow(rng=1),
    "weights alone": lambda: SYNTHETIC.planted_partition(
        0.75, n_nodes=200, mean_degree=40, weighted=True, weight_ratio=8, rng=1
    ),
    "correlations": lambda: SYNTHETIC.correlation_modules(n_samples=500, rng=1),
    "two-sided": lambda: SYNTHETIC.two_sided(0.1, n_first=200, n_second=300, rng=1),
}


@pytest.mark.parametrize("kind", PLANTED)
def test_planted_structure_of_each_kind_is_found(kind):
    graph, labels = graph_and_labels(PLANTED[kind]())
    for restart in fitted(graph).blind:
        assert mt.compare(restart.blocks, labels * 2 + sides_of(graph)).ami > 0.85


@pytest.mark.parametrize("kind", ["direction alone", "correlations", "two-sided"])
def test_the_spectral_start_sees_direction_weights_and_sides(kind):
    graph, labels = graph_and_labels(PLANTED[kind]())
    groups = renumber(labels * 2 + sides_of(graph))
    blocks = spectral_blocks(graph, 3 * (groups.max() + 1), seed=1)
    assert indicator(blocks, sides_of(graph), (blocks.max() + 1, 2)).nnz == blocks.max() + 1
    in_majority = sum(np.bincount(groups[blocks == block]).max() for block in range(blocks.max() + 1))
    assert in_majority > 0.8 * graph.n_nodes


@pytest.mark.parametrize("node_effect", [0, 1])
def test_weights_without_structure_make_no_blocks(node_effect):
    """Many nodes have one edge, whose residual plain least squares would set to zero."""
    rng = np.random.default_rng(1)
    effects = node_effect * rng.normal(size=800)
    graph = simple_graph(
        800,
        rng.integers(800, size=(1400, 2)),
        lambda edges: np.exp(effects[edges].sum(axis=1) + rng.normal(size=len(edges))),
    )
    assert not fitted(graph).plain.blocks.any()


def test_weights_count_by_rank_and_equal_ones_not_at_all():
    graph = KINDS["weighted"]().network.graph
    cubed, equal = (Graph(graph.n_nodes, graph.edges, weights=graph.weights**power) for power in (3, 0))
    assert np.array_equal(weight_scores(cubed), weight_scores(graph))
    assert fitted(equal).plain.length == fitted(Graph(graph.n_nodes, graph.edges)).plain.length


def test_no_restart_leaves_weak_groups_in_pieces():
    graph, labels = graph_and_labels(
        SYNTHETIC.planted_partition(0.55, n_nodes=3000, n_groups=20, mean_degree=12, rng=1)
    )
    [planted] = Search(graph, node_items(graph, None), Model(), rounds=6).fixed(labels, seed=1)
    assert max(fitted(graph).restart_lengths) < Scorer(graph, None, Model())(planted).length  # pieces cost thousands


def test_the_search_is_no_worse_than_graph_tools():
    graph = SYNTHETIC.lfr(0.3, n_nodes=300, mean_degree=10, min_group=10, max_group=40, rng=1).network.graph
    with seeded_graph(graph.edges, graph.n_nodes, 1) as theirs:
        lengths = [graph_tool().inference.minimize_nested_blockmodel_dl(theirs).entropy() for _ in range(3)]
    assert fitted(graph).plain.length <= min(lengths)


def test_weak_structure_and_low_coverage_need_little_memory():
    """One huge block, and labels on few nodes. A table of its nodes by its nodes would take 250 MB."""
    n_nodes, rng = 6000, np.random.default_rng(1)
    cliques = [(5 * c + i, 5 * c + j) for c in range(90) for i, j in itertools.combinations(range(5), 2)]
    graph = simple_graph(n_nodes, np.vstack([cliques, rng.integers(n_nodes, size=(15_000, 2))]))
    labels = np.where(np.arange(n_nodes) < 450, np.arange(n_nodes) // 5, UNLABELLED)
    fitted(KINDS["undirected"]().network.graph, effort="quick")  # loading the kernels is not the search's memory
    tracemalloc.start()
    fits = fitted(graph, [Hypothesis(code_of(labels, graph))], effort="quick")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert fits.annotations[0].aware < fits.null - 1000
    assert fits.blind[0].length < fits.null - 500  # the cliques are found without the labels too


def test_more_labels_than_a_fit_can_have_blocks(monkeypatch):
    graph, labels = graph_and_labels(KINDS["undirected"]())
    monkeypatch.setattr("metatest.sbm.search.MOST_BLOCKS", 16)
    fits = fitted(graph, [Hypothesis(code_of(renumber(labels * 6 + np.arange(120) % 6), graph))], effort="quick")
    assert fits.annotations[0].aware < fits.plain.length - 20


def test_a_hypothesis_can_skip_searches_and_never_changes_the_blind_fits():
    graph, labels = graph_and_labels(KINDS["undirected"]())
    alone, code = fitted(graph), code_of(labels, graph)
    skipped = fitted(graph, [Hypothesis(code, label_lengths=False, aware_search=False)])
    assert len(skipped.pool) == len(alone.pool)
    assert np.isnan([skipped.annotations[0].chance, skipped.annotations[0].labels]).all()
    assert fitted(graph, [Hypothesis(code)]).restart_lengths == skipped.restart_lengths == alone.restart_lengths


@pytest.mark.parametrize("seed", range(30))
def test_any_tiny_graph_of_any_kind(seed):
    rng = np.random.default_rng(seed)
    n_nodes, two_sided = int(rng.integers(2, 16)), seed % 3 == 2
    sides = (np.arange(n_nodes) >= rng.integers(1, n_nodes)).astype(int)
    allowed = [np.triu(np.ones((n_nodes, n_nodes)), 1), 1 - np.eye(n_nodes), sides[:, None] < sides][seed % 3]
    edges = np.argwhere(allowed)
    edges = edges[(rng.random(len(edges)) < rng.choice([0.1, 0.4, 1])) | (np.arange(len(edges)) == 0)]
    weights = rng.integers(1, 3, size=len(edges)).astype(float) if seed % 2 else None
    graph = Graph(n_nodes, edges, seed % 3 > 0, weights, sides if two_sided else None)
    model, labels = Model(seed % 5 > 0, seed % 7 > 1), renumber(rng.integers(3, size=n_nodes))
    fits = fitted(graph, [Hypothesis(code_of(labels, graph))], model, "quick")
    assert fits.plain.length == pytest.approx(independent_length(graph, fits.plain.levels, model), abs=1e-5)
    assert fits.annotations[0].aware <= fits.plain.length + 2 * np.log(3) + 1e-9


def test_a_broken_graph_tool_gives_one_line_with_the_cause(tmp_path, data):
    (tmp_path / "graph_tool.py").write_text("raise OSError('libboost_python.so:\\n cannot open shared object file')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(data.parent)])}
    words = [sys.executable, "-m", "metatest", "fit", data / "karate.edges.tsv"]
    process = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert process.returncode == 2
    [line] = process.stderr.strip().splitlines()
    assert "OSError: libboost_python.so: cannot open shared object file" in line


BOUNDS_CHECKED = """
import numpy as np, metatest as mt
for seed in range(120):
    rng = np.random.default_rng(seed)
    n_nodes, kind = int(rng.integers(3, 60)), seed % 4
    ends = np.vstack([[0, 1], rng.integers(n_nodes, size=(int(rng.integers(1, 8 * n_nodes)), 2))])
    ends[:, 1] += n_nodes * (kind == 3)
    weights = rng.lognormal(size=len(ends)) if seed % 3 == 0 else None
    network = mt.Network.from_edges(ends, directed=kind % 2 == 1, two_sided=kind == 3, weights=weights)
    labels = {node: f"g{rng.integers(1 + seed % 9)}" for node in network.nodes[seed % 2 :]}
    options = {"nested": seed % 5 > 0, "degree_corrected": seed % 7 > 0}
    fit = mt.fit(network, labels, effort="quick", rng=seed, **options)
    assert fit.plain_length <= fit.null_length
"""


def test_no_kernel_reads_or_writes_past_an_array(tmp_path):
    """Unchecked, such a fault corrupts memory in silence. This compiles the search again, with every index checked."""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    outcome = subprocess.run(
        [sys.executable, "-c", BOUNDS_CHECKED], env=checked, capture_output=True, text=True, check=False
    )
    assert (outcome.returncode, outcome.stderr) == (0, "")
