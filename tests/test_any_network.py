"""`explain` and `fit` on directed, weighted and two-sided networks whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import metatest as mt

QUICK = {"effort": "quick", "n_resamples": 199, "rng": 1, "n_jobs": 1}


def as_table(network, columns):
    return pd.DataFrame(np.array(network.nodes)[network.edges], columns=columns)


def test_baits_chosen_by_label_with_random_preys_are_not_significant():
    network, labels = mt.synthetic.bait_prey(rng=1)
    result = mt.explain(as_table(network, ["bait", "prey"]), labels, **QUICK)
    assert result.network.directed
    assert result.verdict in ("unrelated", "degree-only", "untestable")


@pytest.mark.parametrize("by", ["in-degree", "out-degree"])
def test_labels_from_one_direction_of_degree_are_called_so(by):
    # Hubs would link to each other many times over if they could, which is all that the free shuffle sees.
    rng, odds = np.random.default_rng(1), 1 / np.arange(1, 301)
    ends = np.column_stack([rng.choice(300, 5000, p=rng.permutation(odds) / odds.sum()) for _ in range(2)])
    network = mt.Network.from_edges(ends, range(300), directed=True)
    labels = mt.synthetic.from_degree(network, 8, noise=0.1, by=by, rng=1)
    assert mt.explain(network, labels, **QUICK).verdict == "degree-only"


def test_a_correlation_matrix_with_three_modules_is_explained():
    rng, modules = np.random.default_rng(1), np.arange(60) % 3
    samples = rng.normal(size=(200, 3))[:, modules] + rng.normal(size=(200, 60)) + rng.normal(size=(200, 1))
    result = mt.explain(np.corrcoef(samples.T), modules, **QUICK)
    assert (result.verdict, result.network.n_edges, result.network.weighted) == ("explains", 60 * 59 // 2, True)
    assert mt.explain(np.corrcoef(samples.T), rng.permutation(modules), **QUICK).verdict == "unrelated"


def test_labels_that_set_each_edges_direction_explain_only_the_directed_network():
    network, labels = mt.synthetic.planted_flow(rng=1)
    assert mt.explain(network, labels, **QUICK).verdict == "explains"
    flattened = mt.read_network(as_table(network, ["source", "target"]), directed=False)
    assert mt.explain(flattened, labels, **QUICK).verdict == "unrelated"


def test_random_labels_on_each_side_of_a_random_network_are_unrelated():
    rng = np.random.default_rng(1)
    pairs = [(f"drug{row}", f"target{column}") for row, column in np.argwhere(rng.random((100, 150)) < 0.06)]
    labels = {node: f"{node[0]}{rng.integers(3)}" for node in dict.fromkeys(np.ravel(pairs).tolist())}
    result = mt.explain(pd.DataFrame(pairs, columns=["drug", "target"]), labels, **QUICK)
    assert (result.network.two_sided, result.verdict) == (True, "unrelated")
    assert (result.explained < 0.03, result.saving < 5) == (True, True)


def test_a_side_without_labels_does_not_count_against_the_other():
    network, labels = mt.synthetic.two_sided(0.1, rng=1)
    result = mt.explain(network, labels[network.sides == 1], **QUICK)
    assert (result.verdict, result.explained > 0.9) == ("explains", True)
    assert not result.nodes["structure"][network.sides == 0].any()
    assert (result.nodes.assign(side=network.sides).groupby("block")["side"].nunique() == 1).all()


@pytest.mark.parametrize("kind", [{"directed": True}, {"weighted": True}, {"directed": True, "weighted": True}])
def test_planted_groups_of_each_kind_are_found_explained_and_saved(kind, tmp_path):
    network, labels = mt.synthetic.planted_partition(0.2, n_nodes=160, **kind, rng=1)
    ranked = mt.rank(network, {"true": labels, "shuffled": np.random.default_rng(1).permutation(labels)}, **QUICK)
    assert (ranked["true"].verdict, ranked["true"].agreement.ami > 0.95) == ("explains", True)
    assert (ranked["shuffled"].saving < 20, ranked["shuffled"].explained < 0.03) == (True, True)
    (tmp_path / "result.json").write_text(ranked.to_json())
    assert mt.load(tmp_path).to_json() == ranked.to_json()


def test_an_anndatas_own_clusters_are_derived():
    anndata = pytest.importorskip("anndata")
    network, labels = mt.synthetic.girvan_newman(0.1, rng=1)
    cells = pd.DataFrame({"leiden": labels.astype(str), "cell_type": labels.map("type {}".format)})
    ranked = mt.rank(anndata.AnnData(obs=cells, obsp={"connectivities": network.graph.arcs}), **QUICK)
    assert (ranked["leiden"].pvalue, ranked["cell_type"].pvalue) == (None, 0.005)
    assert set(ranked.table["verdict"]) == {"explains"}
