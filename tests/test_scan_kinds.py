"""`scan` on directed, weighted and two-sided networks, on several annotations, and its new modules."""

import itertools

import numpy as np
import pandas as pd
import pytest

import metatest as mt
from benchmarks.validation.audit import complexes, recovered_modules
from metatest.analyses.options.terms import ScanOptions
from metatest.analyses.scan_terms import term_tests
from metatest.model.arrays import indicator
from metatest.model.graph import Graph
from metatest.sbm.library import graph_tool
from metatest.stats import projection
from metatest.stats.null import Null


@pytest.mark.parametrize(("directed", "weighted"), [(True, False), (False, True), (True, True)])
def test_weights_and_arcs_equal_exact_enumeration(directed, weighted):
    rng = np.random.default_rng(1)
    pairs = itertools.permutations(range(10), 2) if directed else itertools.combinations(range(10), 2)
    edges = np.array([pair for pair in pairs if rng.random() < 0.5])
    graph = Graph(10, edges, directed, rng.exponential(3, len(edges)) if weighted else None)
    weights, null = graph.weights if weighted else np.ones(len(edges)), Null(np.arange(10) // 5)
    sets = [[*a, *b] for a in itertools.combinations(range(5), 2) for b in itertools.combinations(range(5, 10), 2)]
    values = np.array([weights[np.isin(edges, members).all(axis=1)].sum() for members in sets])
    terms = indicator(np.repeat(np.arange(100), 4), np.ravel(sets), (100, 10))
    tables = [term_tests(terms, graph, graph, null, ScanOptions(n_jobs=1), seed) for seed in range(30)]
    assert tables[0]["weight" if weighted else "edges"].to_numpy() == pytest.approx(values)
    assert tables[0]["expected"].to_numpy() == pytest.approx(values.mean())
    # Each run stops at its tenth exceedance, so the runs together estimate each exact tail.
    tails = (values >= values[:, None] - 1e-9).mean(axis=1)
    assert 300 / sum(table["shuffles"].to_numpy() for table in tables) == pytest.approx(tails, rel=0.2)


def test_directed_saving_is_graph_tools_two_block_likelihood():
    network, labels = mt.synthetic.planted_partition(0.2, n_nodes=100, directed=True, rng=1)
    row = mt.scan(network, labels, n_resamples=99, rng=1).table.iloc[0]
    blocks, graph = np.isin(network.nodes, row["members"]).astype(int), graph_tool().Graph(network.edges.tolist())
    one, two = (graph_tool().inference.BlockState(graph, b=b).entropy(dl=False) for b in (blocks * 0, blocks))
    assert row["saving"] == pytest.approx(one - two - np.log(blocks[network.edges].sum(axis=0).min() + 1))


def test_isolated_nodes_change_no_shuffle():
    # With many more nodes than members, the kernel visits the members in another order.
    network, labels = mt.synthetic.planted_partition(0.7, n_nodes=100, rng=1)
    larger = mt.Network.from_edges(network.edges, range(10_000))
    few, many = (mt.scan(each, labels, background="all", rng=1).table for each in (network, larger))
    assert few[["z", "pvalue", "shuffles"]].equals(many[["z", "pvalue", "shuffles"]])


def test_modules_that_only_weights_show_are_found_on_any_scale():
    network, labels = mt.synthetic.correlation_modules(rng=1)
    scaled = mt.Network.from_edges(network.edges, network.nodes, weights=network.weights * 1e-6)
    result, other = (mt.scan(each, labels, rng=1) for each in (network, scaled))
    assert result.n_significant == 3
    assert "more edge weight" in result.summary().lead
    assert "total weight" in result.methods()
    columns = ["fold", "saving", "pvalue"]
    assert result.table[columns].to_numpy() == pytest.approx(other.table[columns].to_numpy())


@pytest.mark.parametrize("sides", [[0], [1], [0, 1]])
def test_a_term_on_one_side_is_tested_by_its_shared_partners(sides):
    network, labels = mt.synthetic.two_sided(0.3, n_first=120, n_second=80, rng=1)
    labels = labels[np.isin(network.sides, sides)]
    result = mt.scan(network, labels, n_resamples=999, rng=1)
    assert result.n_significant == result.n_tested == 4
    assert (result.table["edges"] > 0).all() == (len(sides) == 2)
    row, matrix = result.table.iloc[0], network.graph.links.toarray()
    inside, degrees = matrix @ np.isin(network.nodes, row["members"]), np.maximum(network.degrees - 1, 1)
    assert row["weight"] == pytest.approx((inside * (inside - 1) / 2 / degrees).sum() + row["edges"])
    assert "sharing of partners" in result.methods()


def test_hubs_are_sampled_without_changing_a_nodes_weight(monkeypatch):
    graph = mt.synthetic.two_sided(0.3, n_first=400, n_second=20, rng=1).network.graph
    terms = [indicator(np.arange(400), np.zeros(400, dtype=int), (420, 1))]
    whole = projection.counted_graph(graph, terms)
    monkeypatch.setattr(projection, "_MOST_PAIRS", 0)
    sampled = projection.counted_graph(graph, terms)
    assert sampled.n_edges < whole.n_edges
    assert sampled.links.sum(axis=1) == pytest.approx(whole.links.sum(axis=1))


def test_baits_chosen_by_label_are_rarely_discovered():
    runs = [mt.scan(*mt.synthetic.bait_prey(rng=seed), n_resamples=199, rng=seed) for seed in range(40)]
    assert sum(result.n_significant > 0 for result in runs) <= 5


def test_ranges_of_numbers_are_terms():
    network = mt.Network.from_edges([(node, node + step) for node in range(156) for step in range(1, 5)])
    result = mt.scan(network, {node: node + 0.5 for node in range(160)}, n_resamples=199, rng=1)
    assert result.n_significant == result.n_tested > 50


def test_a_whole_catalogue_leaves_no_new_module_and_removed_complexes_come_back():
    n_unasked, n_back, n_others = recovered_modules(*complexes(0, noise=0.5), seed=0)
    assert (n_unasked, n_others) == (0, 0)
    assert n_back >= 8


def test_a_random_network_has_no_new_module():
    network = mt.Network.from_edges(np.random.default_rng(1).integers(600, size=(900, 2)), range(600))
    assert mt.scan(network, {"list": range(10)}, blocks=True, rng=1).new_modules.empty


@pytest.fixture(scope="module")
def halves():
    """Two annotations that each know half of the complexes. Neither knows the largest."""
    network, sets = complexes(1, noise=0.5, n_complexes=30)
    unknown = sets.pop(max(sets, key=lambda name: len(sets[name])))
    names = list(sets)
    annotations = {
        "few": mt.Annotation.from_sets({name: sets[name] for name in names[:9]}),
        "many": mt.Annotation.from_sets({name: sets[name] for name in names[9:]}),
        "useless": mt.Annotation.from_sets({"pair": ["0", "1"]}),
    }
    return network, annotations, unknown


def test_new_modules_are_judged_against_every_annotation(halves, tmp_path):
    network, annotations, unknown = halves
    result = mt.scan(network, annotations, blocks="auto", rng=1)
    assert [set(members) for members in result.new_modules["members"]] == [set(unknown)]
    assert (list(result.skipped), [scan.annotation for scan in result]) == (["useless"], ["few", "many"])
    assert result["few"].nodes["block"].equals(result["many"].nodes["block"])
    alone = mt.scan(network, annotations["many"], blocks=True, rng=1)
    assert len(alone.new_modules) > 5
    assert alone.table.equals(result["many"].table)
    assert "1 dense group is a candidate new module" in result.summary().lead
    loaded = mt.load(result.save(tmp_path).parent)
    assert loaded.new_modules.equals(result.new_modules)
    assert (tmp_path / "new_modules.tsv").exists()


def test_each_scan_states_its_own_background(halves):
    methods = mt.scan(*halves[:2], rng=1).methods()
    assert "For few: Members were shuffled among all nodes" in methods
    assert "For many: Members were shuffled among annotated nodes" in methods
    assert "Blocks came from" not in methods


def test_several_annotations_are_told_from_labels_and_sets(karate, data):
    for several in (None, ["club", "faction"], data / "karate.labels.tsv", dict(karate.attributes)):
        assert {scan.annotation for scan in mt.scan(karate, several, n_resamples=99)} == {"club", "faction"}
    faction = karate.attributes["faction"]
    assert len(mt.scan(karate, {name: pd.Series(labels) for name, labels in karate.attributes.items()})) == 2
    sets = [{"a": kind([5, 6, 7]), "b": kind([8, 9, 10])} for kind in (list, np.array, pd.Series)]
    for single in ("faction", faction, list(faction.values()), *sets):
        assert mt.scan(karate, single, n_resamples=99).n_tested == 2


def test_tight_modules_lead_and_the_counts_agree_with_the_tables(halves):
    network, _, unknown = halves
    sets = {"tight": unknown, "copy": unknown, "loose": range(150), "everything": network.nodes}
    result = mt.scan(network, mt.Annotation.from_sets(sets), rng=1)
    assert result.table["term"].iloc[0] == "loose"
    assert result.short_list["term"].iloc[0] == "copy"
    assert result.table.set_index("term")["same_as"].to_dict() == {
        "copy": "",
        "tight": "copy",
        "loose": "",
        "everything": "",
    }
    [everything] = [section for section in result.summary().sections if section.heading == "All terms"]
    assert everything.text == [
        "4 terms: 2 tested, 1 with the same members as a tested one and 1 that no shuffle can change."
    ]
    assert everything.texts(everything.table["pvalue"]).count("<=0.0001") == 3
