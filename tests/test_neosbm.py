import itertools

import numpy as np
import pytest
from conftest import direct_entropy, random_network
from scipy.special import xlogy

import metatest as mt
from metatest.model.graph import Graph
from metatest.sbm.library import graph_tool
from metatest.stats.entropy import MODELS
from metatest.stats.moves import Likelihood


@pytest.mark.parametrize("seed", range(3))
def test_karate_paths(karate, seed):
    bernoulli, dc = (mt.neosbm(karate, "faction", model=model, rng=seed) for model in ("bernoulli", "dc"))
    assert bernoulli.table[["q", "log_likelihood", "jump"]].round(2).to_numpy().tolist() == [
        [0, -196.29, False],
        [15, -179.39, True],
    ]
    end = bernoulli.partition()
    assert set(end.index[end == end["1"]]) == {"1", "2", "3", "33", "34"}
    assert dc.table[["q", "log_likelihood"]].round(2).to_numpy().tolist() == [[0, -369.72], [1, -369.69]]
    assert list(dc.disputed["node"]) == ["10"]
    assert dc.partition(0).to_dict() == karate.attributes["faction"]
    assert dc.table["theta"][1] == pytest.approx(1 / (1 + np.exp(dc.disputed["gain"][0])))


def exhaustive_path(network, labels, model):
    best = {}
    for blocks in itertools.product(range(labels.max() + 1), repeat=len(labels)):
        if len(set(blocks)) == labels.max() + 1:
            freed = int(np.sum((labels >= 0) & (labels != blocks)))
            best[freed] = max(best.get(freed, -np.inf), -direct_entropy(network, blocks, model))
    path = [0]
    while slopes := {q: (best[q] - best[path[-1]]) / (q - path[-1]) for q in best if q > path[-1]}:
        if max(slopes.values()) < 1e-8:
            break
        path.append(max(q for q in slopes if slopes[q] > max(slopes.values()) - 1e-9))
    return [(q, best[q]) for q in path]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(6))
def test_the_path_equals_exhaustive_search(seed, model):
    labels = np.array([0, 0, 0, 1, 1, 2, 2, -1] if seed % 2 else [0] * 5 + [1] * 6)
    network = random_network(seed, len(labels), 0.4)
    result = mt.neosbm(network, [None if label < 0 else label for label in labels], model=model, rng=seed)
    assert result.table[["q", "log_likelihood"]].to_numpy() == pytest.approx(
        np.array(exhaustive_path(network, labels, model))
    )
    for step, value in enumerate(result.table["log_likelihood"]):
        assert -direct_entropy(network, result.partition(step).to_numpy(dtype=str), model) == pytest.approx(value)


@pytest.mark.parametrize("model", ["dc", "bernoulli"])
def test_corrupted_nodes_head_the_disputed_table_and_hidden_ones_are_placed(model):
    network, labels = mt.synthetic.planted_partition(0.25, n_nodes=600, n_groups=6, rng=1)
    given = mt.synthetic.corrupt(mt.synthetic.hide(labels, 0.1, rng=1), 0.05, rng=2)
    wrong = set(labels.index[given.notna() & (given != labels)])
    result = mt.neosbm(network, given, model=model, rng=1)
    head = result.disputed.head(len(wrong)).set_index("node")
    assert len(wrong & set(head.index)) >= 0.9 * len(wrong) > 20
    assert (head["preferred"].astype(int) == labels[head.index]).mean() >= 0.9
    assert (head["edges_to_preferred"] > head["edges_to_label"]).all()
    assert result.jumps.empty
    suggested = result.suggested.set_index("node")["suggested"].astype(int)
    assert (suggested == labels[suggested.index]).sum() >= 57


def test_a_weaker_structure_gives_a_jump():
    first, second = (
        mt.synthetic.planted_partition(mu, n_nodes=200, n_groups=2, mean_degree=c, rng=c)
        for mu, c in ((0.02, 16), (0.02, 10))
    )
    order = np.argsort(np.arange(200) % 2, kind="stable")
    network = mt.Network.from_edges(np.vstack([first.network.edges, order[second.network.edges]]))
    assert mt.neosbm(network, np.arange(200) % 2, rng=1).jumps["q"].max() > 80


def test_the_summary_keeps_a_role_apart_from_membership(karate):
    # The leaders and followers all have more friends in their own faction; member 10 has one in each.
    for model, n_nodes in (("bernoulli", 15), ("dc", 1)):
        summary = mt.neosbm(karate, "faction", model=model, rng=1).summary()
        listed = {section.heading: len(section.table) for section in summary.sections if section.file == "disputed"}
        assert listed == {"Nodes that move for a role": n_nodes}
        assert f"moves {n_nodes} of the 34 labelled nodes" in summary.lead
        assert ("jump of 15 nodes" in summary.lead) == (model == "bernoulli")
        assert "use audit" in summary.sections[0].text[0]


def test_a_jump_needs_a_real_gain():
    result = mt.neosbm(list(itertools.combinations(range(30), 2)), np.arange(30) % 2, rng=1)
    assert result.table["q"].diff().max() >= 3
    assert result.jumps.empty


def test_a_node_that_is_already_a_member_is_marked_and_counts_agree():
    edges = [*itertools.combinations("abcdef", 2), *itertools.combinations("vwxyz", 2), ("a", "v")]
    # The more specific term of "f" is the one that it has no edge to.
    sets = mt.Annotation.from_sets({"large": [*"abcdef", "i", "j"], "small": [*"vwxyz", "f"]})
    result = mt.neosbm(mt.Network.from_edges(edges, nodes=["i", "j"]), sets, rng=1)
    [row] = result.disputed.itertuples()
    assert (row.node, row.label, row.final, row.already_member, row.returns) == ("f", "small", "large", True, False)
    assert (~result.disputed["returns"]).sum() == result.table["q"].iloc[-1]
    assert "1 node leaves its label" in str(result)
    assert "Where terms overlapped" in result.methods()


def random_graph(seed, n_nodes, directed, weighted):
    rng = np.random.default_rng(seed)
    pairs = itertools.permutations(range(n_nodes), 2) if directed else itertools.combinations(range(n_nodes), 2)
    edges = np.array([pair for pair in pairs if rng.random() < 0.15])
    return Graph(n_nodes, edges, directed, rng.exponential(5, len(edges)) if weighted else None)


def direct_likelihood(graph, blocks, model):
    """The definition on a dense table, with weights in units of their mean."""
    member = np.eye(blocks.max() + 1)[blocks]
    arcs = member.T @ graph.arcs.toarray() @ member / (1 if graph.weights is None else graph.weights.mean())
    sizes = member.sum(axis=0)
    if model == "bernoulli":
        pairs = np.outer(sizes, sizes) - np.diag(sizes)
        density = arcs / np.maximum(pairs, 1)
        value = (xlogy(arcs, density) + xlogy(pairs - arcs, 1 - density)).sum()
    else:
        scale = np.outer(arcs.sum(axis=1), arcs.sum(axis=0)) if model == "dc" else np.outer(sizes, sizes)
        value = (xlogy(arcs, arcs) - xlogy(arcs, scale)).sum()
    return value if graph.directed else value / 2


KINDS = [
    (model, directed, weighted)
    for model, directed, weighted in itertools.product(MODELS, (False, True), (False, True))
    if not (weighted and model == "bernoulli")
]


@pytest.mark.parametrize(("model", "directed", "weighted"), KINDS)
@pytest.mark.parametrize("n_groups", [3, 20])
def test_every_kind_of_sweep_reports_its_real_change(model, directed, weighted, n_groups):
    graph, labels = random_graph(1, 60, directed, weighted), np.arange(60) % n_groups
    likelihood = Likelihood(graph, labels, np.zeros(n_groups), model)
    before = direct_likelihood(graph, labels, model)
    for price, betas in ((0, []), (0.5, []), (0, [0.1, 1]), (0.3, [0.5] * 20)):
        blocks, value, change = likelihood.anneal(labels, price, betas, seed=1)
        assert (blocks != labels).any()
        assert len(set(blocks)) == n_groups
        assert value == pytest.approx(direct_likelihood(graph, blocks, model))
        assert change == pytest.approx(value - before)
    node = next(node for node in np.flatnonzero(blocks != labels) if np.sum(blocks == blocks[node]) > 1)
    back = np.where(np.arange(60) == node, labels, blocks)
    assert likelihood.gains(blocks, np.array([node]))[0] == pytest.approx(value - direct_likelihood(graph, back, model))


@pytest.mark.parametrize("model", ["dc", "poisson"])
@pytest.mark.parametrize("directed", [False, True])
def test_changes_equal_those_of_graph_tools_entropy(model, directed):
    graph, labels = random_graph(2, 40, directed, False), np.arange(40) % 4
    blocks, _, change = Likelihood(graph, labels, np.zeros(4), model).anneal(labels, 0, [1.0], seed=1)
    library = graph_tool()
    theirs = library.Graph(directed=directed)
    theirs.add_vertex(40)
    theirs.add_edge_list(graph.edges)
    before, after = (
        library.inference.BlockState(theirs, b=b, deg_corr=model == "dc").entropy(dl=False, exact=False)
        for b in (labels, blocks)
    )
    assert change == pytest.approx(before - after)


def test_direction_and_weights_steer_the_path():
    for network, labels in (mt.synthetic.planted_flow(rng=1), mt.synthetic.correlation_modules(rng=1)):
        given = mt.synthetic.corrupt(labels, 0.1, rng=1)
        end = mt.neosbm(network, given, rng=1).partition()
        assert (given != labels).sum() > 5
        assert (end != labels.astype(str)[end.index]).sum() <= 0.03 * len(labels)
    with pytest.raises(mt.InputError, match="weights"):
        mt.neosbm(network, labels, model="bernoulli")


@pytest.mark.parametrize("one_side", [False, True])
def test_groups_never_mix_the_sides(one_side):
    network, labels = mt.synthetic.two_sided(0.1, n_first=120, n_second=80, rng=1)
    sides = dict(zip(network.nodes, network.sides, strict=True))
    labels = labels[[not (one_side and sides[node]) for node in labels.index]]
    given = mt.synthetic.corrupt(labels, 0.1, rng=1)
    result = mt.neosbm(network, given, rng=1)
    end = result.partition()
    assert end.index.map(sides).to_series().groupby(end.to_numpy()).nunique().max() == 1
    assert set(result.disputed["node"][~result.disputed["returns"]]) == set(labels.index[given != labels])


def test_numbers_take_quantile_groups():
    network = mt.Network.from_edges([(node, node + step) for node in range(76) for step in range(1, 5)])
    result = mt.neosbm(network, {node: node + 0.5 for node in range(80)}, rng=1)
    assert result.n_groups == 8
    assert "quantile group" in result.methods()
    assert "overlapped" not in result.methods()


def test_collins_ends_at_the_exact_objectives_optimum(public):
    result = mt.neosbm(public / "yeast/collins2007.txt", public / "yeast/CYC2008_complex.tab", rng=1)
    # Annealing with graph-tool's exact costs reaches -60,540, and with its approximate ones -61,870.
    assert result.table["log_likelihood"].iloc[-1] > -60_540
    assert result.disputed["name"].ne("").mean() > 0.9
