import os
import threading
import time

import joblib
import numpy as np
import pytest

import metatest as mt
from metatest.runtime.progress import listening


@pytest.fixture(scope="module")
def problem():
    """Large enough for every verb to hand work to workers."""
    network, labels = mt.synthetic.planted_partition(0.3, n_nodes=600, n_groups=12, mean_degree=8, rng=1)
    return network, mt.synthetic.hide(labels, 0.1, rng=1)


VERBS = {
    "bestest": lambda *inputs, **run: mt.bestest(*inputs, n_resamples=30_000, **run),
    "explain": lambda *inputs, **run: mt.explain(*inputs, effort="quick", **run),
    "scan": lambda *inputs, **run: mt.scan(*inputs, n_resamples=100_000, **run),
    "neosbm": mt.neosbm,
}


@pytest.fixture(scope="module")
def expected(problem):
    return {name: verb(*problem, rng=0, n_jobs=1).to_dict() for name, verb in VERBS.items()}


@pytest.mark.parametrize("name", VERBS)
def test_one_seed_gives_one_result_for_any_workers_and_row_order(problem, expected, name):
    network, labels = problem
    rng = np.random.default_rng(1)
    pairs = rng.permutation(np.array(network.nodes)[network.edges])[:, ::-1]
    isolates = [node for node, degree in zip(network.nodes, network.degrees, strict=True) if not degree]
    reordered = mt.Network.from_edges(pairs, isolates, name=network.name)
    assert VERBS[name](reordered, labels.sample(frac=1, random_state=1), rng=0, n_jobs=2).to_dict() == expected[name]


def test_the_order_of_declared_nodes_does_not_matter(karate):
    backwards = mt.Network.from_edges(np.array(karate.nodes)[karate.edges], karate.nodes[::-1])
    first, second = (mt.explain(network, karate.attributes["club"], rng=3) for network in (karate, backwards))
    assert (first.lengths, first.z) == (second.lengths, second.z)
    assert list(second.nodes["node"]) == list(backwards.nodes)


def test_a_recorded_seed_repeats_the_result(karate):
    first, other = (mt.bestest(karate, "club", rng=rng) for rng in (np.random.default_rng(5), None))
    assert mt.bestest(karate, "club", rng=first.seed).to_dict() == first.to_dict()
    assert not np.array_equal(first.null_distribution, other.null_distribution)


def test_the_callers_random_state_is_left_alone(karate, capfd):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    mt.explain(karate, "club", rng=1)
    assert np.array_equal(np.random.get_state()[1], before)  # noqa: NPY002
    assert capfd.readouterr() == ("", "")


@pytest.mark.filterwarnings("ignore")  # a cluster that loses a worker has much to say
def test_a_dask_cluster_gives_the_local_results_even_if_a_worker_stops(problem, expected, run, data):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        words = ["bestest", data / "karate.edges.tsv", data / "karate.labels.tsv", "--seed", 1, "--json"]
        with distributed.get_task_stream(client) as stream:
            remote = run(*words, "--scheduler", cluster.scheduler_address)
        assert stream.data
        assert remote.out == run(*words).out
        pids, killed = client.run(os.getpid), threading.Event()

        def stop_a_worker(what, done, total):
            if what == "Fitting block models" and done == 1 and not killed.is_set():
                killed.set()
                os.kill(next(iter(pids.values())), 9)
                time.sleep(0.2)

        with client.as_current(), joblib.parallel_config(backend="dask"), listening(stop_a_worker):
            for name in ("explain", "bestest", "scan"):
                assert VERBS[name](*problem, rng=0).to_dict() == expected[name]
        assert killed.is_set()
