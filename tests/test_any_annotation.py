"""`explain` and `rank` on annotations whose truth is known: overlapping, numeric, padded, copied and shuffled."""

import numpy as np
import pandas as pd
import pytest

import metatest as mt

QUICK = {"effort": "quick", "n_resamples": 199, "rng": 1, "n_jobs": 1}


@pytest.fixture(scope="module")
def planted():
    return mt.synthetic.planted_partition(0.15, n_nodes=300, n_groups=6, mean_degree=16, rng=1)


def random_sets(n_sets, seed=1):
    rng = np.random.default_rng(seed)
    return {f"noise {number}": rng.choice(300, 5, replace=False).tolist() for number in range(n_sets)}


@pytest.fixture(scope="module")
def ranking(planted):
    network, labels = planted
    rng, nodes = np.random.default_rng(1), np.arange(300)
    half = mt.synthetic.hide(labels, 0.5, rng=1)
    true_sets = {f"block {block}": nodes[labels == block].tolist() for block in range(6)}
    annotations = {
        "true": labels,
        "split": labels * 10 + nodes % 10,
        "with random sets": mt.Annotation.from_sets(true_sets | random_sets(300)),
        "merged": labels // 2,
        "half": half,
        "half, unknown": half.fillna("unknown"),
        "half, junk": half.fillna(pd.Series([f"junk {n}" for n in rng.integers(40, size=300)], index=half.index)),
        "redrawn": labels.where(rng.random(300) > 0.2, rng.integers(6, size=300)),
        "private": pd.Series([f"p{node - 1 if node % 30 == 1 else node}" for node in nodes], index=labels.index),
        "shuffled": rng.permutation(labels),
        "random sets": mt.Annotation.from_sets(random_sets(300, 2)),
        "random numbers": rng.normal(size=300),
        "ids": [f"id{node}" for node in nodes],
        "empty": [None] * 300,
    }
    return mt.rank(network, annotations, **QUICK)


@pytest.mark.parametrize(
    ("name", "explained"),
    [("true", 1), ("split", 1), ("with random sets", 1), ("merged", 0.53), ("half", 0.49), ("private", 0.06)],
)
def test_shares_of_six_planted_blocks(ranking, name, explained):
    assert ranking[name].explained == pytest.approx(explained, abs=0.04)


def test_a_fifth_redrawn(ranking):
    low, high = ranking["redrawn"].explained_interval
    assert low < 0.62 < high < low + 0.25


def test_random_sets_do_not_hide_the_true_terms(ranking):
    result = ranking["with random sets"]
    assert result.verdict == "explains"
    assert set(result.terms["term"].head(6)) == {f"block {block}" for block in range(6)}
    assert result.terms["part"].head(6).sum() > 0.95


def test_private_labels_explain_almost_nothing(ranking):
    assert ranking["private"].verdict != "explains"


def test_a_word_in_the_blanks_ties_and_junk_ranks_lower(ranking):
    names = list(ranking.table["annotation"])
    assert names.index("half") + 1 == names.index("half, unknown") < names.index("half, junk")
    assert ranking["half, unknown"].tied
    assert ranking["half, unknown"].explained == pytest.approx(ranking["half"].explained, abs=1e-6)
    assert not ranking["private"].tied


@pytest.mark.parametrize("name", ["shuffled", "random sets", "random numbers"])
def test_shuffled_annotations_of_each_kind_earn_nothing(ranking, name):
    assert ranking[name].saving < 20
    assert ranking[name].explained < 0.03


def test_useless_columns_do_not_stop_the_others(ranking):
    assert (ranking["ids"].verdict, ranking["ids"].explained, list(ranking.skipped)) == ("untestable", 0, ["empty"])
    assert ranking.table["explained"].round(6).is_monotonic_decreasing
    assert len(ranking.joint.annotations) == ranking.table["unique"].count() == 10


def test_the_parts_add_up(ranking):
    result = ranking["redrawn"]
    assert result.nodes["predicted"].sum() / result.nodes["structure"].sum() == pytest.approx(result.explained)
    assert result.terms["part"].sum() == pytest.approx(result.explained)
    assert result.blocks["share"] @ result.blocks["explained"] == pytest.approx(result.explained)
    members = result.term_members.nodes[: result.term_members.starts[1]]
    assert set(result.nodes["label"][members]) == {result.terms["term"][0]}


def test_the_parts_show_where_it_fails(planted):
    network, labels = planted
    spoiled = labels.where(labels < 3, np.random.default_rng(1).integers(3, 6, size=300))
    terms = mt.explain(network, spoiled, **QUICK).terms.set_index("term")["explained"]
    assert terms[["0", "1", "2"]].min() > 0.95
    assert terms[["3", "4", "5"]].max() < 0.5


def test_a_number_that_generates_the_edges_explains_them():
    rng = np.random.default_rng(1)
    values = rng.random(300)
    near = np.triu(rng.random((300, 300)) < 0.6 * np.exp(-np.abs(np.subtract.outer(values, values)) / 0.05), 1)
    result = mt.explain(mt.Network.from_edges(np.argwhere(near), range(300)), values, **QUICK)
    assert (result.verdict, result.numeric) == ("explains", True)
    assert result.nodes["value"].to_numpy() == pytest.approx(values)


@pytest.fixture(scope="module")
def halves(planted):
    """Two annotations that name the blocks only together, a copy, and noise."""
    network, labels = planted
    annotations = {"pairs": labels // 2, "parity": labels % 2, "copy": labels // 2 + 7}
    return mt.rank(network, annotations | {"noise": np.random.default_rng(1).permutation(labels)}, **QUICK)


def test_annotations_together_explain_what_neither_does_alone(halves):
    assert halves.table["explained"].max() < 0.6
    assert halves.joint.explained > 0.95
    assert halves.joint.saving == pytest.approx(halves["pairs"].saving + halves["parity"].saving, abs=60)
    assert halves["parity"].unique > 150
    assert max(halves[name].unique for name in ("pairs", "copy", "noise")) < 20


def test_given_says_what_is_added_and_where(planted):
    network, labels = planted
    given = labels.where(labels < 3)
    result = mt.explain(network, labels, given=given, **QUICK)
    addition = result.addition
    assert (result.pvalue, addition.inside.n_nodes, addition.outside.n_nodes) == (0.005, 150, 150)
    assert result.explained == pytest.approx(addition.joint_explained - addition.given_explained, abs=0.01)
    assert addition.outside.explained > 0.2 > 0.01 > addition.inside.explained
    assert addition.inside.saving + addition.outside.saving == pytest.approx(result.saving)
    assert result.saving == pytest.approx(150 * np.log(3), abs=25)
    assert result.pvalue == mt.bestest(network, labels, given=given, n_resamples=199, rng=1).pvalue


@pytest.mark.parametrize("kind", ["copy", "shuffled"])
def test_a_copy_or_noise_adds_nothing(planted, kind):
    network, labels = planted
    given = mt.synthetic.corrupt(labels, 0.2, rng=1)
    other = given + 7 if kind == "copy" else np.random.default_rng(1).permutation(given)
    result = mt.explain(network, other, given=given, **QUICK)
    assert (result.saving < 20, result.explained < 0.03) == (True, True)
    assert result.verdict in ("untestable", "unrelated")


def test_overlapping_terms_add_nothing_to_a_copy_of_themselves(planted):
    network, labels = planted
    sets = {f"block {block}": np.flatnonzero(labels == block).tolist() for block in range(6)} | random_sets(200)
    terms = mt.Annotation.from_sets(sets)
    result = mt.explain(network, terms, given=terms, **QUICK)
    assert result.verdict in ("untestable", "unrelated")
    assert (result.saving < 20, result.explained < 0.03) == (True, True)


def test_the_reason_says_when_there_is_no_pattern_to_explain():
    pairs = mt.Network.from_edges([(2 * pair, 2 * pair + 1) for pair in range(200)])
    result = mt.explain(pairs, np.arange(400) // 2, **QUICK)
    assert (result.verdict, result.n_aware_blocks) == ("partial", 1)
    assert result.reason.endswith("no blocks at all, with the annotation or without it.")


def test_a_fit_of_the_same_network_is_derived(planted):
    network, labels = planted
    fitted = mt.fit(network, effort="quick", rng=1)
    for annotation in (fitted, fitted.partition):
        result = mt.explain(network, annotation, **QUICK)
        assert (result.options["derived"], result.pvalue, result.saving) == (True, None, 0)
        with pytest.raises(mt.InputError, match="fitted to this same network"):
            mt.bestest(network, annotation)
    ranked = mt.rank(network, {"fit": fitted, "true": labels}, **QUICK)
    assert (ranked["fit"].pvalue, ranked["true"].pvalue, ranked.joint.annotations) == (None, 0.005, ("true",))
    other = mt.synthetic.planted_partition(0.15, n_nodes=300, n_groups=6, rng=2).network
    assert mt.explain(other, fitted, **QUICK).pvalue == 0.005


def test_several_networks_are_ranked_and_saved_together(planted, tmp_path):
    network, labels = planted
    networks = {
        "planted": network,
        "random": mt.synthetic.planted_partition(5 / 6, n_nodes=300, n_groups=6, rng=2).network,
    }
    ranked = mt.rank(networks, {"true": labels, "merged": labels // 2}, **QUICK)
    assert list(ranked.table["network"]) == ["planted", "planted", "random", "random"]
    assert (ranked["planted", "true"].verdict, ranked["random", "true"].explained) == ("explains", 0)
    assert ranked["planted", "true"].lengths == mt.rank(network, [labels, labels // 2], **QUICK)[0].lengths
    (tmp_path / "result.json").write_text(ranked.to_json())
    loaded = mt.load(tmp_path)
    assert (loaded.to_json(), loaded.joint_by_network) == (ranked.to_json(), ranked.joint_by_network)
