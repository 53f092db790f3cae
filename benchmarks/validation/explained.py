"""Is the interval of `explained` as wide as the spread over independently generated networks?"""

import numpy as np

import metatest as mt
from benchmarks.common import DOCS, markdown_table

RUNS = 100
N_NODES, N_GROUPS = 300, 6


def planted(rng, mu=0.15, **kind):
    network, labels = mt.synthetic.planted_partition(mu, n_nodes=N_NODES, n_groups=N_GROUPS, rng=rng, **kind)
    return network, labels.to_numpy()


def redrawn(rng, **kind):
    network, labels = planted(rng, **kind)
    return network, np.where(rng.random(N_NODES) < 0.2, rng.integers(N_GROUPS, size=N_NODES), labels)


def hidden(rng):
    network, labels = planted(rng)
    return network, np.where(rng.random(N_NODES) < 0.5, labels, np.nan)


def merged(rng):
    network, labels = planted(rng)
    return network, labels // 2


def overlapping(rng):
    network, labels = planted(rng)
    member = rng.random((18, N_NODES)) < np.where(np.equal.outer(np.arange(18) % N_GROUPS, labels), 0.5, 0.05)
    return network, mt.Annotation.from_sets({f"term {term}": np.flatnonzero(row) for term, row in enumerate(member)})


def numeric(rng):
    network, labels = planted(rng)
    return network, labels + rng.normal(size=N_NODES) / 2


CASES = {
    "a fifth of the labels redrawn": redrawn,
    "the same, on weak blocks (mixing 0.45)": lambda rng: redrawn(rng, mu=0.45),
    "the same, directed and weighted": lambda rng: redrawn(rng, directed=True, weighted=True),
    "half of the labels hidden": hidden,
    "pairs of blocks merged": merged,
    "18 noisy overlapping terms": overlapping,
    "a noisy number": numeric,
}


def explained_interval(_files):
    rows = []
    for name, case in CASES.items():
        results = [
            mt.explain(*case(np.random.default_rng(run)), n_resamples=19, rng=run, n_jobs=1) for run in range(RUNS)
        ]
        shares = np.array([result.explained for result in results])
        low, high = np.transpose([result.explained_interval for result in results])
        covered = np.mean((low <= shares.mean()) & (shares.mean() <= high))
        spread = 2 * 1.96 * shares.std(ddof=1)
        rows.append([name, f"{shares.mean():.2f}", f"{np.mean(high - low):.3f}", f"{spread:.3f}", f"{covered:.0%}"])
    header = [
        "annotation",
        "mean `explained`",
        "mean width",
        "95% spread over networks",
        "intervals that hold the mean",
    ]
    return [markdown_table(header, rows)]


def real_cases(files):
    """Each real network, with an annotation."""
    data, complexes = files["Collins"].parent.parent, mt.read_annotation(files["CYC2008"])
    lazega = mt.read_network(data / "lazega/friendship.edges.tsv", nodes=files["Lazega"])
    football = DOCS.parent / "data/football"
    yield "karate club", "faction", mt.datasets.karate(), "faction"
    yield "football", "conference", f"{football}.edges.tsv", f"{football}.labels.tsv"
    for column in ("status", "office"):
        yield "Lazega friendship", column, lazega, mt.read_annotation(files["Lazega"], column=column)
    yield "fly", "cell type", files["fly"], data / "fly/right_cell_labels.csv"
    yield "drug targets", "family", files["drug targets"], "file"
    mass = mt.read_annotation(
        data / "weddell/weddell_cov.csv", where="Network=weddell", column="BodyWeight", node_column="Species"
    )
    yield "Weddell", "body mass", files["Weddell"], mass
    departments = data / "email/email-Eu-core-department-labels.txt"
    yield "email", "department", mt.read_network(files["email"], directed=True), departments
    for name, path in (("Collins", files["Collins"]), ("Krogan core", data / "yeast/krogan2006_core.txt")):
        yield name, "CYC2008", path, complexes
    for name in ("Hu", "Costanzo"):
        yield f"{name}, weighted", "CYC2008", mt.read_network(files[name], weights=3), complexes
    yield "OpenCell", "location", files["OpenCell"], data / "opencell/2021-09-29-public-annotations-flat.csv"
    yield "STRING yeast", "CYC2008", mt.read_network(files["STRING yeast"], min_score=700), complexes
    yield "BioGRID", "CYC2008", files["BioGRID"], complexes
    components = mt.read_annotation(files["human GO"], ontology=files["ontology"], aspect="C")
    yield "HuRI", "GO components", files["HuRI"], components


def seed_row(name, title, network, annotation):
    results = [mt.explain(network, annotation, n_resamples=19, rng=seed) for seed in range(1, 11)]
    shares, savings = ([getattr(result, field) for result in results] for field in ("explained", "saving"))
    spans = f"{min(shares):.3f} to {max(shares):.3f}", f"{min(savings):,.0f} to {max(savings):,.0f}"
    return [name, title, spans[0], f"{np.ptp(shares):.3f}", spans[1]]


def explained_seeds(files):
    rows = [seed_row(*case) for case in real_cases(files)]
    return [markdown_table(["network", "annotation", "`explained`", "its range", "`saving`"], rows)]
