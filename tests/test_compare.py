import itertools

import clustering_mi
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.special import entr
from sklearn import metrics

import metatest as mt
from metatest.stats import set_agreement


def test_worked_example():
    result = mt.compare([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1])
    scores = result.mutual_information, result.nmi, result.vi, result.ari, result.ami
    assert scores == pytest.approx((0.459, 0.479, 1, 0.324, 0.355), abs=5e-4)


def test_only_nmi_rewards_random_groups():
    rng = np.random.default_rng(1)
    results = [mt.compare(np.arange(200) % 4, rng.integers(50, size=200)) for _ in range(200)]
    means = [np.mean([getattr(result, name) for result in results]) for name in ("nmi", "ari", "ami")]
    assert means == pytest.approx([0.17, 0, 0], abs=0.005)


@pytest.mark.parametrize("normalisation", ["arithmetic", "geometric", "min", "max"])
@pytest.mark.parametrize("seed", range(8))
def test_scores_equal_their_oracles(seed, normalisation):
    rng = np.random.default_rng(seed)
    n_nodes = int(rng.integers(20, 3000))
    a = rng.geometric(rng.uniform(0.05, 0.6), n_nodes)
    b = np.where(rng.random(n_nodes) < rng.random(), a, rng.integers(rng.integers(2, 15), size=n_nodes))
    result, swapped = (mt.compare(*pair, normalisation=normalisation) for pair in ((a, b), (b, a)))
    assert result.ari == pytest.approx(metrics.adjusted_rand_score(a, b), abs=1e-12)
    assert result.ami == pytest.approx(metrics.adjusted_mutual_info_score(a, b, average_method=normalisation), abs=1e-9)
    assert result.nmi == pytest.approx(
        metrics.normalized_mutual_info_score(a, b, average_method=normalisation), abs=1e-12
    )
    assert result.rmi == pytest.approx(
        clustering_mi.normalized_mutual_information(a, b, normalization="mean"), abs=2e-3
    )
    for name in ("ari", "ami", "nmi", "vi", "rmi"):
        assert getattr(result, name) == pytest.approx(getattr(swapped, name))


@pytest.mark.parametrize(
    ("a", "b", "score"),
    [
        ("a", "b", 1),
        ("aaa", "bbb", 1),
        ("abc", "cab", 1),
        ("aabb", "xxyy", 1),
        ("aaaa", "abcd", 0),
        ("aaaa", "aabb", 0),
        ("aabb", "abcd", 0),
    ],
)
def test_degenerate_partitions(a, b, score):
    result = mt.compare(list(a), list(b), normalisation="min")
    assert (result.ari, result.ami) == (score, score)
    assert (result.vi == 0) == bool(score)
    assert np.isfinite([result.rmi, result.nmi]).all()


def test_joined_by_id_and_the_rest_counted():
    a = pd.Series({"p": 1, "q": 1, "r": 2, "s": 2, "only a": 2})
    result = mt.compare(a, {"s": "x", "q": "y", "only b": "y", "r": "x", "p": "y"})
    assert (result.ami, result.n_nodes, list(result.provenance.counts.values())) == (1, 4, [1, 1])
    assert mt.compare({"x": ["r", "s"], "y": ["p", "q"]}, a).ami == 1
    assert mt.compare([1, 1, 2, 2, 2], a).ami == mt.compare(a, [1, 1, 2, 2, None]).ami == 1
    with pytest.raises(mt.InputError, match="2 and 3 labels"):
        mt.compare([1, 2], [1, 2, 3])


def direct_set_scores(a, b):
    nodes = sorted(set().union(*a, *b))
    n = len(nodes)
    shared = np.array(
        [[sum(u in s and v in s for s in side) for side in (a, b)] for u, v in itertools.combinations(nodes, 2)]
    )
    chance = sum(np.mean(shared[:, 0] == k) * np.mean(shared[:, 1] == k) for k in range(20))
    omega = (np.mean(shared[:, 0] == shared[:, 1]) - chance) / (1 - chance)

    def own(x):
        return entr(len(x) / n) + entr(1 - len(x) / n)

    def given(x, y):
        both, neither, first, second = (entr(k / n) for k in (len(x & y), n - len(x | y), len(x - y), len(y - x)))
        return both + neither + first + second - own(y) if both + neither >= first + second else own(x)

    information = sum(own(x) - min(given(x, y) for y in other) for side, other in ((a, b), (b, a)) for x in side) / 2
    table = np.array([[len(x & y) for y in b] for x in a])
    weights = table**2 / np.outer(list(map(len, a)), list(map(len, b)))
    return (
        omega,
        information / max(sum(map(own, side)) for side in (a, b)),
        weights[linear_sum_assignment(weights, maximize=True)].sum() / len(a),
        np.sqrt(table.max(axis=1).sum() / sum(map(len, a)) * table.max(axis=0).sum() / table.sum()),
    )


@pytest.mark.parametrize("seed", range(12))
def test_set_scores_equal_their_definitions(seed):
    rng = np.random.default_rng(seed)
    a, b = ([set(rng.choice(60, rng.choice([1, 3, 8, 40]), replace=False).tolist()) for _ in range(k)] for k in (7, 5))
    result = mt.compare(a, b, overlapping=True, rng=1)
    assert (result.omega, result.onmi, result.mmr, result.accuracy) == pytest.approx(direct_set_scores(a, b))


def test_set_scores_have_chance_levels_and_omega_extends_ari():
    sets = {f"c{start}": list(range(start, start + 8)) for start in range(0, 200, 6)}
    same = mt.compare(sets, sets, rng=1)
    assert (same.omega, same.onmi, same.mmr) == pytest.approx((1, 1, 1))
    assert abs(same.chance["omega"]) < 0.02
    assert 0.05 < same.chance["accuracy"] < same.accuracy
    a, b = np.arange(90) // 10, np.arange(90) // 15
    assert mt.compare(a, b, overlapping=True).omega == pytest.approx(metrics.adjusted_rand_score(a, b))


@pytest.mark.parametrize("seed", range(3))
def test_large_sets_are_counted_wholesale_to_the_same_omega(seed):
    rng = np.random.default_rng(seed)
    sizes = (150, 110, 80, 30, 8, 8, 3)
    a, b = ([set(rng.choice(150, size, replace=False).tolist()) for size in sizes[side:]] for side in range(2))
    assert mt.compare(a, b, n_resamples=1, rng=1).omega == pytest.approx(direct_set_scores(a, b)[0])


def test_a_set_of_every_node_adds_no_pairs_to_visit(monkeypatch):
    visited, add_small_sets = [], set_agreement._add_small_sets

    def counting(*arrays):
        visited.append(np.sum(np.diff(arrays[2]) ** 2))
        return add_small_sets(*arrays)

    monkeypatch.setattr(set_agreement, "_add_small_sets", counting)
    sets = [set(range(20_000)), *(set(range(start, start + 5)) for start in range(0, 20_000, 5))]
    assert mt.compare(sets, sets, n_resamples=1, rng=1).omega == 1
    assert max(visited) == 2 * 4000 * 5**2


def test_files_are_joined_by_id_and_keep_both_checksums(tmp_path):
    rng = np.random.default_rng(0)
    a, b = (pd.Series(rng.integers(4, size=100), index=[f"g{n}" for n in range(100)], name="group") for _ in "ab")
    paths = [tmp_path / run / "nodes.tsv" for run in ("first", "second")]
    for path, labels in zip(paths, (a, b.rename({"g0": "G0", "g1": "other"})[::-1]), strict=True):
        path.parent.mkdir()
        labels.rename_axis("node").to_csv(path, sep="\t")
    result = mt.compare(*paths)
    assert result.ari == pytest.approx(metrics.adjusted_rand_score(a.drop("g1"), b.drop("g1")))
    assert len(set(result.provenance.files.values())) == 2
    assert result.provenance.counts == {"labelled_only_by_first": 1, "labelled_only_by_second": 1}


def test_files_numbered_from_0_and_from_1_are_refused(write):
    paths = [write("".join(f"{n + start} {n % 3}\n" for n in range(30)), f"{start}.txt") for start in range(2)]
    with pytest.raises(mt.InputError, match="from 0, but 1 from 1"):
        mt.compare(*paths)


def test_fractions_are_measurements_and_whole_numbers_are_groups():
    values = np.arange(80) ** 2
    assert mt.compare(values / 7, np.arange(80) // 10).ami == 1
    assert mt.compare(values, np.arange(80) // 10, numeric=True).ami == 1
    assert mt.compare(dict(enumerate(values)), range(80)).vi == mt.compare(values / 7, range(80), numeric=False).vi == 0
