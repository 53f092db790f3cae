import itertools

import numpy as np
import pytest
from conftest import direct_entropy, random_network

import metatest as mt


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


@pytest.mark.parametrize("model", ["dc", "bernoulli"])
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
    for model, listed in (("bernoulli", {"role": 15}), ("dc", {"freed": 1})):
        sections = mt.neosbm(karate, "faction", model=model, rng=1).summary().sections
        disputed = [one for one in sections if one.heading.startswith("Disputed")]
        assert {one.heading.split()[-1]: len(one.table) for one in disputed} == listed
