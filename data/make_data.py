"""Write the example files in this folder again: `python data/make_data.py`."""

import re
from pathlib import Path

import numpy as np

import metatest as mt
from metatest.sbm.library import graph_tool

HERE = Path(__file__).parent


def write(name, header, rows):
    lines = ["\t".join(map(str, row)) + "\n" for row in (header, *rows)]
    (HERE / name).write_text("".join(lines), encoding="utf-8")


def karate():
    network = mt.datasets.karate()
    write("karate.edges.tsv", ("source", "target"), np.array(network.nodes)[network.edges])
    club, faction = network.attributes["club"], network.attributes["faction"]
    write("karate.labels.tsv", ("node", "club", "faction"), [(n, club[n], faction[n]) for n in network.nodes])


def football():
    graph_tool()
    from graph_tool import collection

    graph = collection.data["football"]
    names = dict(re.findall(r"(\d+) = (.+)", graph.gp["readme"]))
    conferences = [names[str(int(value))].strip() for value in graph.vp["value"]]
    teams = list(graph.vp["label"])
    write("football.edges.tsv", ("source", "target"), np.array(teams)[graph.get_edges()])
    write("football.labels.tsv", ("node", "conference"), zip(teams, conferences, strict=True))


def synthetic_ppi():
    """Forty dense complexes among 500 proteins, sticky hubs, and a catalogue with gaps and mistakes."""
    rng = np.random.default_rng(1)
    n = 500
    proteins = rng.permutation([f"SYN{number:03d}" for number in range(1, n + 1)])
    bounds = np.cumsum(np.minimum(3 + rng.geometric(0.17, 40), 25))
    complexes = np.split(np.arange(bounds[-1]), bounds[:-1])
    for index in range(0, 12, 2):  # shared subunits
        complexes[index] = np.append(complexes[index], complexes[index + 1][0])
    scores = {}
    stickiness = rng.pareto(2.0, n) + 0.3
    for u, v in np.sort(rng.choice(n, (700, 2), p=stickiness / stickiness.sum())):
        scores[u, v] = rng.uniform(0.3, 0.8)
    for members in complexes:
        scores |= {(u, v): rng.uniform(0.6, 1) for u in members for v in members if u < v and rng.random() < 0.7}
    edges = sorted((proteins[u], proteins[v], f"{score:.2f}") for (u, v), score in scores.items() if u != v)
    write("synthetic_ppi.edges.tsv", ("protein_a", "protein_b", "score"), edges)
    known = complexes[:-4]
    rows = {
        (proteins[member], f"complex {(index if rng.random() > 0.03 else rng.integers(len(known))) + 1:02d}")
        for index, members in enumerate(known)
        for member in members
        if rng.random() > 0.08
    }
    write("synthetic_ppi.complexes.tsv", ("protein", "complex"), sorted(rows))
    synthetic_traits(
        proteins, complexes, np.bincount(np.ravel([pair for pair in scores if pair[0] != pair[1]]), minlength=n)
    )


def synthetic_traits(proteins, complexes, degrees):
    """One label that follows the complexes coarsely, one number that does, one label made from degree, and noise."""
    rng, n = np.random.default_rng(2), len(proteins)
    places = ["nucleus", "cytosol", "membrane", "mitochondrion"]
    compartment, log_abundance = rng.choice(places, n), rng.normal(8, 1.5, n)
    for members in complexes:
        compartment[members] = rng.choice(places)
        log_abundance[members] = rng.normal(8, 1.5) + rng.normal(0, 0.7, len(members))
    fame = np.where(degrees * rng.lognormal(0, 0.3, n) > 10, "well studied", "little studied")
    batch = rng.choice(["first", "second", "third"], n)
    rows = zip(proteins, compartment, np.exp(log_abundance).round(1), fame, batch, strict=True)
    write("synthetic_ppi.traits.tsv", ("protein", "compartment", "abundance", "fame", "batch"), sorted(rows))


if __name__ == "__main__":
    karate()
    football()
    synthetic_ppi()
