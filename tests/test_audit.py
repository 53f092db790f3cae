import itertools
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score

import metatest as mt
from benchmarks.validation.audit import complexes, disputes
from metatest.model.arrays import indicator
from metatest.stats.evidence import Voters, features
from metatest.stats.membership import cross_validated
from metatest.stats.precision import average_precision, precision_by_degree

KINDS = {
    "simple": lambda seed: mt.synthetic.planted_partition(0.2, n_nodes=400, rng=seed),
    "directed and weighted": lambda seed: mt.synthetic.planted_partition(
        0.2, n_nodes=400, directed=True, weighted=True, rng=seed
    ),
    "two-sided": lambda seed: mt.synthetic.two_sided(0.1, n_first=240, n_second=160, rng=seed),
    "complete": lambda seed: mt.synthetic.correlation_modules(rng=seed),
}


def random_terms(seed, n_nodes, n_terms=12):
    return sparse.csr_array((np.random.default_rng(seed).random((n_nodes, n_terms)) < 0.2).astype(np.int32))


@pytest.mark.parametrize("kind", KINDS)
def test_hidden_labels_reach_no_feature(kind):
    graph = KINDS[kind](1).network.graph
    voters, hidden = Voters.of(graph, 1), np.arange(graph.n_nodes) % 10 == 0
    first, other = (random_terms(seed, graph.n_nodes).toarray() for seed in (1, 2))

    def seen(changed):
        evidence = voters.evidence(sparse.csr_array(np.where(changed[:, None], other, first)), hidden, 5)
        return np.column_stack([evidence.nodes, evidence.terms, features(evidence, graph.degrees)])

    unchanged = seen(np.zeros_like(hidden))
    assert np.array_equal(seen(hidden), unchanged)
    assert not np.array_equal(seen(~hidden), unchanged)


def test_random_terms_are_predicted_no_better_than_chance():
    network = KINDS["simple"](1).network
    result = mt.audit(
        network,
        {term: np.flatnonzero(row) for term, row in zip("abcdefghijkl", random_terms(1, 400).T.toarray(), strict=True)},
        rng=1,
    )
    assert result.accuracy.average_precision == pytest.approx(result.accuracy.chance, abs=0.03)
    assert result.missing.empty
    assert result.disputed.empty


@pytest.mark.parametrize("seed", range(3))
def test_average_precision_equals_scikit_learns_over_all_pairs(seed):
    rng = np.random.default_rng(seed)
    listed, degrees = random_terms(seed, 50).toarray() > 0, rng.integers(6, size=50)
    scores = rng.integers(4, size=listed.shape) * (rng.random(listed.shape) < 0.4 + 0.4 * listed)
    nodes, terms = np.nonzero(scores)
    pairs = scores[nodes, terms].astype(float), listed[nodes, terms]
    overall = average_precision(0 * terms, *pairs, np.array([listed.sum()]), listed.size)
    assert overall[0] == pytest.approx(average_precision_score(listed.ravel(), scores.ravel()))
    by_term = average_precision(terms, *pairs, listed.sum(axis=0), 50)
    assert by_term == pytest.approx(average_precision_score(listed, scores, average=None))
    overall, by_term = precision_by_degree(sparse.csr_array(listed.T), degrees, np.ones(50, dtype=bool))
    repeated = np.tile(degrees[:, None], 12)
    assert overall == pytest.approx(average_precision_score(listed.ravel(), repeated.ravel()))
    assert by_term == pytest.approx(average_precision_score(listed, repeated, average=None))


@pytest.mark.parametrize("kind", KINDS)
def test_wrong_labels_are_disputed_in_strong_groups(kind):
    precision, recall, unasked = disputes(KINDS[kind], runs=1)
    assert min(precision, recall) >= 0.9
    assert unasked < 0.01


def test_weak_groups_give_few_but_right_disputes():
    precision, recall, unasked = disputes(lambda seed: mt.synthetic.planted_partition(0.5, rng=seed), runs=2)
    assert precision >= 0.8
    assert recall > 0.1
    assert unasked < 0.01


def test_few_edges_are_no_evidence_against_a_member():
    network, sets = complexes(1, n_complexes=40)
    # One false member of complex 1 is well linked in another complex. The other has no edge at all.
    stranger = max(sets.values(), key=len)[2]
    sets["complex 1"] += [stranger, "lonely"]
    home = next(name for name, members in sets.items() if stranger in members and name != "complex 1")
    sets[home].remove(stranger)
    network = mt.Network.from_edges(network.edges, [*network.nodes, "lonely"])
    [row] = mt.audit(network, mt.Annotation.from_sets(sets), rng=1).disputed.itertuples()
    assert (row.node, row.term, row.fits_better) == (stranger, "complex 1", home)
    assert row.links < row.expected_links / 2


def test_members_left_out_come_back_with_their_evidence():
    network, sets = complexes(2, n_complexes=60)
    left_out = {(members.pop(2), name) for name, members in list(sets.items())[::3] if len(members) > 5}
    result = mt.audit(network, mt.Annotation.from_sets(sets), rng=1)
    missing = result.missing
    assert list(missing.columns[:4]) == list(result.disputed.columns[:4]) == ["node", "name", "term", "probability"]
    assert len(left_out & set(zip(missing["node"], missing["term"], strict=True))) >= 0.9 * len(left_out) > 8
    assert len(missing) < len(left_out) + 5
    assert missing["probability"].is_monotonic_decreasing
    for row in missing.itertuples():
        neighbours = {network.nodes[node] for node in network.graph.links[[int(row.node)]].indices}
        assert set(row.linked) == neighbours & set(sets[row.term])
    assert f"suggests {len(missing)} memberships" in result.summary().lead


def test_labels_hidden_at_random_are_not_taken_for_no_label():
    network, labels = KINDS["simple"](1)
    given = mt.synthetic.hide(labels, 0.5, rng=1)
    result = mt.audit(network, given, rng=1)
    calls = result.missing.set_index("node")["term"].astype(int)
    assert result.background == "annotated"
    assert "taken as unrecorded" in result.methods()
    assert (calls == labels[calls.index]).sum() >= 0.95 * given.isna().sum()


def test_one_gene_list_is_set_against_the_other_nodes():
    network, labels = KINDS["simple"](1)
    genes = list(labels.index[labels == 0])
    result = mt.audit(network, {"hits": genes[5:]}, rng=1)
    assert (result.background, set(result.missing["node"])) == ("all", set(genes[:5]))
    with pytest.raises(mt.UnusableAnnotationError, match="nothing to predict"):
        mt.audit(network, {"hits": genes}, background="annotated")


def test_only_the_most_specific_term_is_given():
    network, sets = complexes(3, n_complexes=40)
    name = max(sets, key=lambda name: len(sets[name]))
    node = sets[name].pop(2)
    # A parent with more members here, and one that is broader only outside the network.
    parents = {"a parent": [*sets[name], network.nodes[-1]], "a twin": [*sets[name], "elsewhere"]}
    result = mt.audit(network, mt.Annotation.from_sets(sets | parents), rng=1)
    assert list(result.missing["term"][result.missing["node"] == node]) == [name]
    assert result.provenance.counts["calls_of_broader_terms"] >= 2


def test_roles_are_predicted_where_neighbours_mislead():
    accuracy = mt.audit(*mt.synthetic.planted_flow(rng=1), rng=1).accuracy
    assert accuracy.average_precision > 0.9 > 0.5 > accuracy.neighbour_voting


def test_a_side_without_terms_gets_no_calls():
    network, labels = KINDS["two-sided"](1)
    given = labels[[node for node, side in zip(network.nodes, network.sides, strict=True) if side == 0]]
    result = mt.audit(network, given.iloc[3:], rng=1)
    assert set(result.missing["node"]) == set(given.index[:3])


def test_a_missing_number_is_placed_in_a_narrow_range():
    network = mt.Network.from_edges([(node, node + step) for node in range(316) for step in range(1, 5)])
    result = mt.audit(network, {node: node + 0.5 for node in range(320) if node != 105}, rng=1)
    assert set(result.missing["node"]) == {"105"}
    assert result.missing["size"].min() <= 20
    assert result.disputed.empty


def test_nothing_is_allocated_for_every_node_and_term():
    n_nodes = 12_000
    groups = np.arange(n_nodes) // 3
    edges = [pair for start in range(0, n_nodes, 3) for pair in itertools.combinations(range(start, start + 3), 2)]
    graph = mt.Network.from_edges(edges, range(n_nodes)).graph
    members = indicator(np.arange(n_nodes), groups, (n_nodes, n_nodes // 3))
    mt.audit(mt.datasets.karate(), "faction", rng=1)  # imports and compiling are not counted
    tracemalloc.start()
    cross_validated(graph, members, np.ones(n_nodes, dtype=bool), 1, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * n_nodes * members.shape[1]


@pytest.mark.parametrize("edges", [[("a", "b")], [("a", "x"), ("y", "z")], list(itertools.combinations("abcdef", 2))])
def test_a_network_without_evidence_gives_empty_lists(edges, tmp_path):
    network = mt.Network.from_edges(edges, nodes=list("abcdef"), two_sided=False)
    result = mt.audit(network, dict(zip("abcdef", "uuuvvv", strict=True)), rng=1)
    assert result.missing.empty
    assert result.disputed.empty
    assert str(result) == str(mt.load(result.save(tmp_path).parent))


def test_the_command_shows_gene_names_and_saves_whole(run, data, write, tmp_path):
    files = data / "synthetic_ppi.edges.tsv", data / "synthetic_ppi.complexes.tsv"
    names = write("id\tsymbol\n" + "".join(f"SYN{n:03d}\tGENE{n}\n" for n in range(1, 501)), "names.tsv")
    outcome = run("audit", *files, "--id-map", names, "--seed", 1, "--out", tmp_path / "out")
    result = mt.load(tmp_path / "out")
    row = result.missing.iloc[0]
    assert (outcome.code, row["name"]) == (0, f"GENE{int(row['node'][3:])}")
    assert row["linked_names"] == [f"GENE{int(node[3:])}" for node in row["linked"]]
    assert row["name"] in outcome.out
    assert {"missing.tsv", "disputed.tsv", "accuracy.tsv"} <= {path.name for path in (tmp_path / "out").iterdir()}
    again = mt.audit(*files, id_map=names, rng=1, n_jobs=1)
    assert (str(again), again.methods()) == (str(result), result.methods())


@pytest.mark.parametrize(
    ("name", "voting", "least"),
    [("collins2007.txt", 0.74, 0.87), ("krogan2006_core.txt", 0.39, 0.74), ("ppi.biogrid.cleaned.txt", 0.31, 0.72)],
)
def test_real_complexes_are_recovered_with_true_probabilities(public, name, voting, least):
    accuracy = mt.audit(public / "yeast" / name, public / "yeast/CYC2008_complex.tab", rng=1).accuracy
    assert accuracy.neighbour_voting == pytest.approx(voting, abs=0.02)
    assert accuracy.average_precision >= max(least, accuracy.diffusion)
    top = accuracy.calibration.query("low >= 0.8")
    assert abs(np.average(top["probability"] - top["right"], weights=top["pairs"])) < 0.05


def test_the_number_of_workers_changes_nothing():
    network, labels = mt.synthetic.planted_partition(0.4, n_nodes=1100, mean_degree=40, rng=1)
    given = mt.synthetic.corrupt(mt.synthetic.hide(labels, 0.1, rng=1), 0.1, rng=1)
    alone, together = (mt.audit(network, given, rng=1, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert len(alone.missing) > 100
    assert alone.to_json() == together.to_json()
