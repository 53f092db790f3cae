"""The aware code and the prediction, against their definitions written out on dense arrays."""

import itertools
import math

import numpy as np
import pytest
from scipy import sparse

import metatest as mt
from metatest.stats.aware import AwareCode, partition_cost, visiting_order
from metatest.stats.joint import JointCode, _mixed
from metatest.stats.prediction import predict
from metatest.stats.votes import N_SETTINGS, PRIOR_WEIGHTS, RATES, SIZE_POWERS, Votes

SETTINGS = list(zip(SIZE_POWERS, PRIOR_WEIGHTS, RATES, strict=True))


def direct_votes(members, blocks, g, a, h, sizes=None):
    """Each node's probabilities from the earlier nodes, p0 beside them, and the final weights."""
    n_blocks = blocks.max() + 1
    sizes = members.sum(axis=0) if sizes is None else sizes
    weights, counts, m = sizes**-g, np.zeros((members.shape[1], n_blocks)), np.full(n_blocks, 0.5)
    probabilities, baselines = [], []
    for has, block in zip(members.astype(bool), blocks, strict=True):
        w, c = weights[has], counts[has]
        votes, total = a * m / m.sum() + w @ c, a + w @ c.sum(axis=1)
        probabilities.append(votes / total)
        baselines.append(m / m.sum())
        weights[has] *= np.exp(h * (w * c[:, block] / votes[block] - w * c.sum(axis=1) / total))
        counts[has, block] += 1
        m[block] += 1
    return np.array(probabilities), np.array(baselines), weights


def nats(probabilities, blocks):
    return -np.log(probabilities[np.arange(len(blocks)), blocks]).sum()


def best_setting(members, blocks):
    return min(SETTINGS, key=lambda setting: nats(direct_votes(members, blocks, *setting)[0], blocks))


def direct_opinions(members, blocks, held_out=True):
    """q: the votes of all other nodes, with the weights learnt without the node's tenth, or from all."""
    setting, in_block = best_setting(members, blocks), np.eye(blocks.max() + 1)[blocks]
    folds = np.arange(len(blocks)) % 10
    rows = []
    for node in range(len(blocks)):
        others = np.delete(np.arange(len(blocks)), node)
        taught = (folds != folds[node]) | (not held_out)
        weights = direct_votes(members[taught], blocks[taught], *setting, members.sum(axis=0))[2]
        m = in_block[others].sum(axis=0) + 0.5
        votes = setting[1] * m / m.sum() + (weights * members[node]) @ (members[others].T @ in_block[others])
        rows.append(votes / votes.sum())
    return np.array(rows)


def noisy_terms(seed, n_nodes=40, n_blocks=4):
    """Blocks, and distinct overlapping terms that cover every node and lean towards the blocks."""
    rng = np.random.default_rng(seed)
    blocks = rng.permutation(np.arange(n_nodes) % n_blocks)
    chance = np.where(blocks[:, None] == np.arange(2 * n_blocks) % n_blocks, 0.7, 0.08)
    return np.column_stack([rng.random(chance.shape) < chance, np.ones(n_nodes)]).astype(float), blocks


def code_of(members, labels=None, sides=None):
    labels = np.full(len(members), -1) if labels is None else np.array(labels)
    return AwareCode(sparse.csr_array(np.array(members, dtype=np.int32)), labels, np.arange(len(members)), sides)


def assignments(n_nodes, n_blocks):
    return (np.array(blocks) for blocks in itertools.product(range(n_blocks), repeat=n_nodes))


def partitions(n_nodes):
    return (blocks for blocks in assignments(n_nodes, n_nodes) if len(set(blocks)) == blocks.max() + 1)


@pytest.mark.parametrize("seed", range(3))
def test_the_cost_of_every_setting_equals_the_definition(seed):
    members, blocks = noisy_terms(seed)
    expected = [nats(direct_votes(members, blocks, *setting)[0], blocks) for setting in SETTINGS]
    assert N_SETTINGS == 144
    assert Votes(sparse.csr_array(members), blocks)._costs == pytest.approx(expected, rel=1e-7)
    assert code_of(members).cost(blocks) == pytest.approx(
        math.log(3) + min(partition_cost(blocks), math.log(40 * 144) + min(expected))
    )


def test_duplicates_and_lone_terms_are_left_out_and_the_unlabelled_form_a_term():
    members, blocks = noisy_terms(1, n_nodes=120)
    members[:15] = 0
    padded = np.column_stack([members, members[:, :3], np.eye(120)[:, 10:30]])
    voted = Votes(sparse.csr_array(np.column_stack([members, np.arange(120) < 15])), blocks).cost
    assert code_of(padded).cost(blocks) == pytest.approx(math.log(3 * 120 * 144) + voted)


TINY = np.array([[1, 0, 1], [1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 1, 1]])
OTHER = np.array([[1, 0], [0, 1], [0, 1], [1, 0], [1, 1]])


def votes_in_three_blocks(members, blocks):
    votes = Votes(sparse.csr_array(members), blocks)
    vars(votes)["n_blocks"] = 3  # even where an assignment leaves a block empty
    return votes


def test_the_probabilities_of_all_assignments_sum_to_one_under_every_setting():
    total = sum(np.exp(-votes_in_three_blocks(TINY, blocks)._costs) for blocks in assignments(5, 3))
    assert total == pytest.approx(np.ones(144))


@pytest.mark.parametrize("most", [3, 1])
def test_the_joint_probabilities_sum_to_one_even_when_rows_are_cut_short(most):
    total = 0.0
    for blocks in assignments(5, 3):
        bonuses = []
        for members, setting in ((TINY, 21), (OTHER, 70)):
            votes = votes_in_three_blocks(members, blocks)
            vars(votes)["_costs"] = (np.arange(144) != setting).astype(float)  # the settings are named first
            bonuses.append(votes.in_turn(most))
        stacked = sparse.vstack(bonuses, format="csr")
        arrays = stacked.indptr.astype(np.int64), stacked.indices.astype(np.int32), stacked.data
        total += math.exp(-_mixed(*arrays, blocks, 3, np.array([0.75, 1.5]))[0].sum())
    assert total == pytest.approx(1)


@pytest.mark.parametrize("labels", [[0, 0, 1, 1], [0, 1, 1, -1], [0, 1, 2, 3]])
def test_the_whole_codes_obey_krafts_inequality(labels):
    assert sum(math.exp(-partition_cost(blocks)) for blocks in partitions(4)) == pytest.approx(1)
    codes = [code_of(np.equal.outer(labels, range(max(labels) + 1)), labels), code_of(TINY[:4])]
    alone, together = {}, {}
    for blocks in partitions(4):  # blocks that are exactly the labels are one outcome, however they are numbered
        outcome = tuple(blocks.tolist().index(block) for block in blocks)
        alone[outcome], together[outcome] = codes[0].cost(blocks), JointCode(codes, blocks).cost([0, 1])
    for costs in (alone, together):
        assert 0.15 < sum(math.exp(-cost) for cost in costs.values()) <= 1


def test_the_joint_code_is_the_best_product_on_the_grid():
    (first, blocks), rng = noisy_terms(2, n_nodes=90), np.random.default_rng(1)
    second = np.eye(4)[np.where(rng.random(90) < 0.8, blocks, rng.integers(4, size=90))]
    (p1, p0, _), (p2, _, _) = (direct_votes(terms, blocks, *best_setting(terms, blocks)) for terms in (first, second))
    costs = []
    for l1, l2 in itertools.product(np.arange(32) / 16, repeat=2):
        odds = p0 * (p1 / p0) ** l1 * (p2 / p0) ** l2
        costs.append(nats(odds / odds.sum(axis=1, keepdims=True), blocks))
    expected = math.log(3 * 90) + 2 * math.log(32 * 144) + min(costs)
    assert JointCode([code_of(first), code_of(second)], blocks).cost([0, 1]) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("directed", "weighted"), list(itertools.product([False, True], repeat=2)))
def test_the_prediction_equals_the_definition(directed, weighted):
    members, blocks = noisy_terms(3)
    rng = np.random.default_rng(1)
    ends = np.argwhere(rng.random((40, 40)) < np.where(np.equal.outer(blocks, blocks), 0.3, 0.05))
    weights = rng.uniform(0.1, 3, len(ends)) if weighted else None
    graph = mt.Network.from_positions(list(map(str, range(40))), *ends.T, directed=directed, weights=weights).graph
    code, in_block, opinions = code_of(members), np.eye(4)[blocks], direct_opinions(members, blocks)
    got = best = 0
    for arcs in [graph.arcs.toarray(), graph.arcs.toarray().T][: 1 + directed]:
        links = arcs @ in_block
        between = in_block.T @ links
        shares, expected = between.sum(axis=0) / between.sum(), opinions @ (between / np.bincount(blocks)[:, None])
        got += (links * np.log(expected / expected.sum(axis=1, keepdims=True) / shares)).sum(axis=1)
        best += (links * np.log((between / between.sum(axis=1, keepdims=True))[blocks] / shares)).sum(axis=1)
    prediction = predict(graph, blocks, code.opinions(blocks), np.ones(40, dtype=bool))
    assert prediction.predicted == pytest.approx(got, abs=1e-4)
    assert prediction.structure == pytest.approx(best)
    parts, unlabelled = code.credit(blocks, prediction.predicted)
    assert (parts.sum(), unlabelled) == pytest.approx((got.sum(), 0), abs=1e-3)


def test_a_nodes_sway_is_the_slope_of_the_others_nats_in_its_votes():
    (members, blocks), rng = noisy_terms(5, n_nodes=200), np.random.default_rng(1)
    ends = np.argwhere(rng.random((200, 200)) < np.where(np.equal.outer(blocks, blocks), 0.1, 0.01))
    graph = mt.Network.from_positions(list(map(str, range(200))), *ends.T).graph
    [opinion], in_block = code_of(members).opinions(blocks), np.eye(4)[blocks]
    links, weights = graph.arcs @ in_block, opinion.votes._held_out_weights[np.arange(200) % 10] * members
    prior = PRIOR_WEIGHTS[opinion.votes._costs.argmin()] * (in_block.sum(axis=0) - in_block + 0.5) / 201

    def total(say):
        votes = prior + (weights @ members.T * (1 - np.eye(200))) @ (say[:, None] * in_block)
        expected = votes @ (in_block.T @ links / np.bincount(blocks)[:, None])
        return (links * np.log(expected / expected.sum(axis=1, keepdims=True))).sum()

    slopes = [(total(1 + 1e-5 * np.eye(200)[node]) - total(np.ones(200))) / 1e-5 for node in range(20)]
    sway = predict(graph, blocks, [opinion], np.ones(200, dtype=bool)).sway
    assert sway[:20] == pytest.approx(slopes, abs=1e-3)


def test_the_field_is_what_all_other_nodes_say():
    members, blocks = noisy_terms(4)
    base, bonus = code_of(members).priors(blocks)
    odds = (np.exp(base) - np.eye(4)[blocks]) * np.exp(bonus.toarray())
    assert odds / odds.sum(axis=1, keepdims=True) == pytest.approx(direct_opinions(members, blocks, False), abs=1e-5)


@pytest.mark.parametrize(("size", "copies"), [(2, 1), (2, 5), (3, 20)])
def test_random_sets_on_the_unlabelled_nodes_predict_nothing(size, copies):
    """Weights that had seen a node's own block would turn 0.2 into as much as 0.36."""
    network, planted = mt.synthetic.planted_partition(0.1, n_nodes=600, n_groups=6, rng=1)
    blocks, rng = planted.to_numpy(), np.random.default_rng(1)
    true = np.eye(6)[blocks] * (np.arange(600) % 5 == 0)[:, None]
    junk = np.zeros((600, copies, 480 // size))
    for copy in range(copies):
        junk[rng.permutation(np.flatnonzero(np.arange(600) % 5)), copy, np.arange(480) // size] = 1
    shares = []
    for members in (true, np.hstack([true, junk.reshape(600, -1)])):
        code = AwareCode(sparse.csr_array(members), np.full(600, -1), visiting_order(network.nodes))
        shares.append(predict(network.graph, blocks, code.opinions(blocks), np.ones(600, dtype=bool)).share)
    assert shares[1] < shares[0] + 0.01


def test_knowing_the_sides_saves_nothing():
    sides = np.arange(60) // 30
    blocks = sides * 2 + np.arange(60) % 2
    plain = partition_cost(blocks[:30]) + partition_cost(blocks[30:])
    assert code_of(np.eye(2)[sides], sides, sides).cost(blocks) == pytest.approx(plain + 2 * math.log(3))


def test_the_order_of_the_visit_depends_on_the_ids_alone():
    ids = [f"Y{number:03}" for number in range(200)]
    visited = [ids[node] for node in visiting_order(ids)]
    assert [ids[50:][node] for node in visiting_order(ids[50:])] == [node for node in visited if node >= "Y050"]
    assert abs(np.corrcoef(visiting_order(ids), np.arange(200))[0, 1]) < 0.2
