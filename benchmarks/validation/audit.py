"""The error rates of `audit`'s lists and of `scan`'s new modules, where the truth is known or can be hidden."""

import itertools

import numpy as np

import metatest as mt
from benchmarks.common import markdown_table

RUNS = 10
PLANTED = {
    "strong: 4 groups, mixing 0.25": {"mu": 0.25, "n_groups": 4},
    "strong: 20 groups, mixing 0.3": {"mu": 0.3, "n_groups": 20},
    "strong, directed and weighted": {"mu": 0.25, "directed": True, "weighted": True},
    "strong, with uneven degrees": {"mu": 0.2, "n_groups": 10, "degree_corrected": True},
    "weak: 4 groups, mixing 0.5": {"mu": 0.5, "n_groups": 4},
    "weak: 6 groups, mixing 0.5, degree 8": {"mu": 0.5, "n_groups": 6, "mean_degree": 8},
    "weak: 10 groups, mixing 0.7": {"mu": 0.7, "n_groups": 10},
}


def disputes(make, runs=RUNS):
    """Precision and recall with a tenth of the labels wrong, and the share of nodes called with none wrong."""
    n_right = n_called = n_wrong = n_false = n_nodes = 0
    for seed in range(runs):
        network, labels = make(seed)
        given = mt.synthetic.corrupt(labels, 0.1, rng=seed)
        wrong = set(labels.index[given != labels])
        called = set(mt.audit(network, given, rng=seed).disputed["node"])
        n_right, n_called, n_wrong = n_right + len(called & wrong), n_called + len(called), n_wrong + len(wrong)
        n_false += mt.audit(network, labels, rng=seed).disputed["node"].nunique()
        n_nodes += network.n_nodes
    return n_right / n_called if n_called else np.nan, n_right / n_wrong, n_false / n_nodes


def complexes(seed, noise=1.0, n_complexes=120):
    """Complexes of 4 to 12 proteins, with 4 pairs in 5 linked, and `noise` random edges for each protein.

    Every tenth complex shares a subunit with the next, and a fifth of the proteins are in none.
    """
    rng = np.random.default_rng(seed)
    bounds = np.cumsum(rng.integers(4, 13, n_complexes))
    n_nodes = int(bounds[-1] * 1.25)
    groups = [group.tolist() for group in np.split(np.arange(bounds[-1]), bounds[:-1])]
    for index in range(0, n_complexes - 1, 10):
        groups[index].append(groups[index + 1][0])
    edges = [pair for group in groups for pair in itertools.combinations(group, 2) if rng.random() < 0.8]
    edges += rng.integers(n_nodes, size=(int(noise * n_nodes), 2)).tolist()
    sets = {f"complex {number}": [str(node) for node in group] for number, group in enumerate(groups)}
    return mt.Network.from_edges(edges, range(n_nodes)), sets


def recovered_modules(network, sets, seed):
    """The new modules under the whole catalogue; then, with ten complexes removed, how many come back and what else."""
    run = {"blocks": mt.fit(network, effort="quick", rng=seed), "n_resamples": 199, "rng": seed}
    removed = np.random.default_rng(seed).choice(list(sets), 10, replace=False).tolist()
    kept = {name: members for name, members in sets.items() if name not in removed}
    n_unasked = len(mt.scan(network, mt.Annotation.from_sets(sets), **run).new_modules)
    modules = [set(nodes) for nodes in mt.scan(network, mt.Annotation.from_sets(kept), **run).new_modules["members"]]
    alike = np.array(
        [
            [len(module & set(sets[name])) / len(module | set(sets[name])) > 0.5 for module in modules]
            for name in removed
        ]
    )
    return n_unasked, int(alike.any(axis=1).sum()), int((~alike.any(axis=0)).sum())


def _planted_table():
    makers = {
        name: lambda seed, options=options: mt.synthetic.planted_partition(**options, rng=seed)
        for name, options in PLANTED.items()
    }
    makers["strong, two-sided"] = lambda seed: mt.synthetic.two_sided(0.2, rng=seed)
    rows = []
    for name in sorted(makers):
        precision, recall, unasked = disputes(makers[name])
        rows.append([name, f"{precision:.2f}", f"{recall:.2f}", f"{unasked:.2%}"])
    return markdown_table(["planted groups", "precision", "recall", "nodes called with none wrong"], rows)


def _real_table(files):
    krogan = files["Collins"].with_name("krogan2006_core.txt")
    ontology, catalogue = mt.read_ontology(files["ontology"]), mt.read_annotation(files["CYC2008"])
    yeast, human = (mt.read_annotation(files[name], ontology=ontology, aspect="C") for name in ("yeast GO", "human GO"))
    cases = {
        "CYC2008 on Collins": (files["Collins"], catalogue),
        "CYC2008 on Krogan core": (krogan, catalogue),
        "CYC2008 on BioGRID": (files["BioGRID"], catalogue),
        "GO components on Collins": (files["Collins"], yeast),
        "GO components on Krogan core": (krogan, yeast),
        "GO components on HuRI": (files["HuRI"], human),
    }
    rows = []
    for name, inputs in cases.items():
        accuracy = mt.audit(*inputs, rng=1).accuracy
        top = accuracy.calibration[accuracy.calibration["low"] >= 0.8]
        scores = [accuracy.degree, accuracy.neighbour_voting, accuracy.diffusion, accuracy.average_precision]
        means = [np.average(top[column], weights=top["pairs"]) for column in ("probability", "right")]
        rows.append([name, *(f"{x:.2f}" for x in scores), f"{top['pairs'].sum():,}", *(f"{x:.2f}" for x in means)])
    header = ["degree", "neighbour voting", "diffusion", "`audit`", "calls from 0.8", "their probability", "right"]
    return markdown_table(["hidden terms", *header], rows)


def _module_table():
    rows = []
    for noise in (0.5, 1, 2):
        unasked, back, others = np.array([recovered_modules(*complexes(seed, noise), seed) for seed in range(RUNS)]).T
        rows.append([noise, unasked.sum(), f"{back.mean():.1f}", back.min(), others.sum()])
    header = ["new modules, none removed", "of ten removed, mean found", "fewest found", "other new modules"]
    return markdown_table(["random edges a protein", *header], rows)


def audit(files):
    return [
        "Average precision with each tenth of the nodes' terms hidden, and how often confident calls are right:",
        _real_table(files),
        f"`disputed`, with a tenth of the labels wrong, over {RUNS} networks of 1,000 nodes a row:",
        _planted_table(),
        f"`scan`'s new modules among 120 planted complexes, with totals over {RUNS} networks a row:",
        _module_table(),
    ]
