import dataclasses
import math

import networkx as nx
import numpy as np
import pytest
from conftest import random_network, seeded_graph

import metatest as mt
from metatest.sbm.library import graph_tool
from metatest.stats.aware import partition_cost

QUICK = {"effort": "quick", "n_resamples": 999, "rng": 1}


def test_karate(karate):
    result = mt.explain(karate, "faction", rng=0)
    assert (result.verdict, result.n_blocks, result.seed, result.coverage) == ("explains", 1, 0, 1)
    assert round(result.lengths.plain, 1) == 222.9
    assert result.lengths.aware <= 204
    assert result.saving == result.lengths.plain - result.lengths.aware
    assert "finds no blocks" in str(result)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.verdict = "unrelated"


def test_the_uncorrected_fit_finds_leaders_and_followers(karate):
    blocks = mt.fit(karate, degree_corrected=False, rng=1).partition
    assert set(blocks.index[blocks == 2]) == {"1", "2", "3", "33", "34"}
    assert blocks.nunique() == 2


@pytest.mark.parametrize("corrected", [True, False])
def test_lengths_are_graph_tools(corrected):
    network, labels = mt.synthetic.girvan_newman(0.2, rng=1)
    result = mt.explain(network, labels, nested=False, degree_corrected=corrected, **QUICK)
    with seeded_graph(network.edges, 128, 1) as graph:
        null, own, plain = (
            graph_tool().inference.BlockState(graph, b=np.array(blocks), deg_corr=corrected)
            for blocks in (labels * 0, labels, result.nodes["block"] - 1)
        )
        expected = null.entropy(), own.entropy(partition_dl=False), plain.entropy()
        assert partition_cost(labels.to_numpy()) == pytest.approx(own.entropy() - expected[1])
    assert (result.lengths.null, result.lengths.labels, result.lengths.plain) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_shuffled_labels_save_nothing(seed):
    network, labels = mt.synthetic.girvan_newman(0.25, rng=seed)
    result = mt.explain(network, np.random.default_rng(seed).permutation(labels), **QUICK)
    assert result.saving == pytest.approx(-math.log(3), abs=0.5)
    assert result.explained < 0.05
    assert result.verdict != "explains"


def test_verdicts_and_their_reasons():
    network, labels = mt.synthetic.planted_partition(0.1, n_nodes=240, mean_degree=12, rng=1)
    cases = {
        ("explains", "predicts >99%"): labels,
        ("partial", "coverage is low"): mt.synthetic.hide(labels, 0.7, rng=1),
        ("partial", "coverage is low (12%"): mt.synthetic.hide(labels, 0.88, rng=1),
        ("partial", "other structure"): mt.synthetic.corrupt(labels, 0.35, rng=1),
        ("unrelated", "as well"): np.random.default_rng(1).permutation(labels),
        ("untestable", "one group"): ["all"] * 240,
        ("untestable", "its own label"): list(range(240)),
    }
    for (verdict, cause), annotation in cases.items():
        result = mt.explain(network, annotation, **QUICK)
        assert (result.verdict, cause in result.reason) == (verdict, True), result.reason


def test_labels_from_degree_are_called_so():
    network = mt.synthetic.planted_partition(
        0.75, n_nodes=500, mean_degree=20, degree_corrected=True, exponent=2, rng=1
    ).network
    assert mt.explain(network, mt.synthetic.from_degree(network, noise=0.3, rng=2), **QUICK).verdict == "degree-only"


def test_cliques_of_different_sizes_are_untestable():
    graph = nx.disjoint_union_all(nx.complete_graph(size) for size in (4, 5, 6, 7))
    result = mt.explain(graph, dict(graph.degree), **QUICK)
    assert (result.verdict, result.n_movable) == ("untestable", 0)
    assert "coincide with degree" in result.reason
    assert f"shorten the description by {result.lengths.null - result.lengths.labels:.1f}" in result.reason


def test_good_labels_are_recognised_below_the_threshold():
    planted = mt.synthetic.planted_partition(0.55, n_nodes=400, mean_degree=8, rng=1)
    result = mt.explain(*planted, **QUICK)
    assert planted.realised_mu > planted.threshold
    assert (result.verdict, result.n_blocks) == ("explains", 1)


def test_real_derived_clusters_explain():
    network, labels = mt.synthetic.girvan_newman(0.1, rng=1)
    assert mt.explain(network, labels, derived=True, **QUICK).verdict == "explains"


def test_the_aware_fit_mends_labels():
    network, labels = mt.synthetic.planted_partition(0.35, n_nodes=400, mean_degree=12, rng=1)
    noisy = mt.synthetic.corrupt(labels, 0.15, rng=1)
    plain, aware = mt.fit(network, rng=1), mt.fit(network, noisy, rng=1)
    assert aware.description_length < plain.description_length - 50
    assert mt.compare(aware, labels).ami > max(mt.compare(one, labels).ami for one in (plain, noisy))


def test_rank_sorts_adjusts_and_can_share_nodes():
    network, labels = mt.synthetic.planted_partition(0.1, n_nodes=240, mean_degree=12, rng=1)
    annotations = {
        "random": np.random.default_rng(1).permutation(labels),
        "sparse": mt.synthetic.hide(labels, 0.6, rng=1),
        "noisy": mt.synthetic.corrupt(labels, 0.12, rng=1),
    }
    ranking = mt.rank(network, annotations, **QUICK)
    assert list(ranking.table["annotation"]) == ["noisy", "sparse", "random"]
    assert ranking.table["plain"].nunique() == 1
    assert list(ranking.table["qvalue"]) == pytest.approx([0.0015, 0.0015, ranking["random"].pvalue])
    common = mt.rank(network, annotations, common=True, **QUICK)
    assert (common[0].annotation, set(common.table["coverage"])) == ("sparse", {0.4})
    with pytest.raises(mt.InputError, match="common=True"):
        mt.rank(network, annotations, unlabelled="drop", **QUICK)


@pytest.mark.parametrize("seed", range(25))
def test_any_small_input_gives_consistent_lengths(seed):
    """Isolates, components and near-trivial hierarchies, some of which can crash graph-tool's merges."""
    rng = np.random.default_rng(seed)
    n_nodes = int(rng.integers(2, 35))
    labels = {
        node: f"é{label}"
        for node, label in enumerate(rng.integers(rng.integers(1, n_nodes + 1), size=n_nodes))
        if node % 5 < 4
    }
    options = {"nested": seed % 4 > 0, "degree_corrected": seed % 3 > 0}
    result = mt.explain(random_network(seed, n_nodes, rng.uniform(0, 0.5)), labels, **options, **QUICK)
    lengths = result.lengths
    assert lengths.plain <= lengths.null
    assert lengths.aware <= lengths.plain + math.log(3) + 1e-9
    assert 0 <= result.explained <= 1
