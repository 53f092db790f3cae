import itertools

import networkx as nx
import numpy as np
import pytest
from conftest import random_network, seeded_graph
from scipy.stats import false_discovery_control

import metatest as mt
from metatest.sbm.library import graph_tool


def internal_edges(network, members):
    return int(np.isin(network.edges, list(members)).all(axis=1).sum())


@pytest.mark.parametrize("seed", range(5))
def test_columns_equal_exact_enumeration(seed):
    network = random_network(seed, 14, 0.25)
    members = max(itertools.combinations(range(14), 4), key=lambda nodes: internal_edges(network, nodes))
    profile = sorted(network.degrees[list(members)])
    counts = np.array(
        [
            internal_edges(network, nodes)
            for nodes in itertools.combinations(range(14), 4)
            if sorted(network.degrees[list(nodes)]) == profile
        ]
    )
    rows = [mt.scan(network, mt.Annotation.from_sets({"t": members}), rng=run).table.iloc[0] for run in range(40)]
    row = rows[0]
    assert (row["size"], row["edges"]) == (4, internal_edges(network, members))
    assert row["expected"] == pytest.approx(counts.mean())
    assert (
        row["connected"]
        == max(map(len, nx.connected_components(nx.Graph(network.edges.tolist()).subgraph(members)))) / 4
    )
    if len(counts) > 1:
        # Each run stops at its tenth exceedance, so the runs together estimate the exact tail.
        assert all(one["pvalue"] == 10 / one["shuffles"] for one in rows)
        assert 400 / sum(one["shuffles"] for one in rows) == pytest.approx(np.mean(counts >= row["edges"]), rel=0.2)


def test_saving_is_graph_tools_two_block_likelihood(ppi):
    network, complexes = ppi
    row = mt.scan(network, complexes, rng=1).table.iloc[0]
    blocks = np.isin(network.nodes, row["members"]).astype(int)
    with seeded_graph(network.edges, network.n_nodes, 1) as graph:
        one, two = (graph_tool().inference.BlockState(graph, b=b).entropy(dl=False) for b in (blocks * 0, blocks))
    assert row["saving"] == pytest.approx(one - two - np.log(network.degrees @ blocks // 2 + 1))


def test_table_short_list_and_blocks(ppi):
    result = mt.scan(*ppi, blocks=True, rng=1)
    table = result.table
    assert list(table.columns[:12]) == [
        "term",
        "name",
        "size",
        "edges",
        "expected",
        "fold",
        "z",
        "saving",
        "connected",
        "pvalue",
        "qvalue",
        "members",
    ]
    assert table["saving"].is_monotonic_decreasing
    assert table["qvalue"].to_numpy() == pytest.approx(false_discovery_control(table["pvalue"]))
    assert result.n_significant >= 34
    assert result.blocks["size"].sum() == ppi[0].n_nodes
    assert (result.blocks["status"] == "explained").sum() >= 10


def test_a_block_without_a_term_is_marked():
    network, labels = mt.synthetic.planted_partition(0.05, n_nodes=200, n_groups=5, rng=1)
    blocks = mt.scan(network, labels[labels < 4], blocks=True, rng=1).blocks
    [lacking] = blocks[blocks["status"] != "explained"].itertuples()
    assert (lacking.status, set(lacking.members)) == ("unexplained module", set(labels.index[labels == 4]))


def test_copies_are_tested_once_and_near_copies_leave_the_short_list():
    network = mt.synthetic.planted_partition(0.1, n_nodes=300, n_groups=10, rng=1).network
    sets = {
        "a": range(30),
        "copy": range(30),
        "near": range(28),
        "b": range(30, 60),
        "tiny": [1, 2],
        "all": range(300),
    }
    result = mt.scan(network, mt.Annotation.from_sets(sets), rng=1)
    table = result.table.set_index("term")
    assert set(result.short_list["term"]) == {"a", "b"}
    assert (result.n_tested, result.background) == (3, "all")
    assert table.loc["a", "qvalue"] == table.loc["copy", "qvalue"]
    assert np.isnan(table.loc["all", "pvalue"])
    assert "tiny" not in table.index


def test_the_annotated_background_ignores_where_annotations_cluster():
    network = mt.synthetic.planted_partition(0.05, n_nodes=400, rng=1).network
    rng = np.random.default_rng(1)
    sets = mt.Annotation.from_sets({term: rng.choice(100, 20, replace=False) for term in range(40)})
    assert mt.scan(network, sets, rng=1).n_significant == 0
    assert mt.scan(network, sets, background="all", rng=1).n_significant > 30


def test_terms_drawn_by_degree_are_rarely_discovered():
    network = mt.synthetic.planted_partition(0.3, n_nodes=400, degree_corrected=True, rng=1).network
    weights, n_runs = network.degrees / network.degrees.sum(), 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        sets = {term: rng.choice(400, rng.integers(3, 30), replace=False, p=weights) for term in range(40)}
        n_runs += mt.scan(network, mt.Annotation.from_sets(sets), n_resamples=999, rng=seed).n_significant > 0
    assert n_runs <= 10


def test_a_planted_term_is_found_among_ten_thousand():
    rng = np.random.default_rng(1)
    planted = [pair for pair in itertools.combinations(range(20), 2) if rng.random() < 0.15]
    network = mt.Network.from_edges(planted + rng.integers(3000, size=(12_000, 2)).tolist(), range(3000))
    sets = {f"null {term}": rng.choice(3000, 20, replace=False) for term in range(10_000)} | {"planted": range(20)}
    table = mt.scan(network, mt.Annotation.from_sets(sets), rng=1).table
    assert list(table["term"][table["qvalue"] <= 0.05]) == ["planted"]
    assert table["shuffles"][0] > 200_000


def test_a_file_with_one_gene_list(ppi, write):
    members = mt.scan(*ppi, rng=1).table["members"][0]
    result = mt.scan(ppi[0], write("\n".join(["gene", *members]), "hits.txt"), rng=1)
    assert (result.background, result.table["size"][0], result.table["pvalue"][0]) == (
        "all",
        len(members),
        1e-4,
    )
    assert "members of hits" in str(result)
