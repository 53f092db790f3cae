"""What a competent user would write without metatest, from public library calls.

Each runs in this process, or as a program of its own: `python -m benchmarks.baselines NAME FILE...`.
"""

import contextlib
import io
import sys
import warnings

import numpy as np
import pandas as pd


def graph_tool():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import graph_tool.draw
        import graph_tool.inference
    return graph_tool


def read_graph(path):
    edges = pd.read_csv(path, sep="\t", header=None, dtype=str).to_numpy()
    graph = graph_tool().Graph(directed=False)
    graph.vp["name"] = graph.add_edge_list(edges, hashed=True)
    return graph


def shuffled_states(graph, labels, n_shuffles):
    rng = np.random.default_rng(1)
    return [graph_tool().inference.BlockState(graph, b=rng.permutation(labels)).entropy() for _ in range(n_shuffles)]


def bincount_shuffles(edges, labels, n_shuffles):
    rng, n_groups, values = np.random.default_rng(1), labels.max() + 1, []
    first, second = edges.T.astype(np.intp)
    for _ in range(n_shuffles):
        blocks = rng.permutation(labels)
        table = np.bincount((blocks * n_groups)[first] + blocks[second], minlength=n_groups**2).reshape(n_groups, -1)
        table += table.T
        cells, totals = table[table > 0], np.maximum(table.sum(axis=1), 1)
        values.append(totals @ np.log(totals) - cells @ np.log(cells) / 2)
    return values


def nested_fit(graph, seed):
    graph_tool().seed_rng(seed)
    np.random.seed(seed)  # noqa: NPY002
    return graph_tool().inference.minimize_nested_blockmodel_dl(graph).entropy()


def flat_fits_and_shuffles(graph, labels):
    """metablox's recipe: three flat fits, and 300 shuffled states."""
    graph_tool().seed_rng(1)
    fits = [graph_tool().inference.minimize_blockmodel_dl(graph).entropy() for _ in range(3)]
    return min(fits), shuffled_states(graph, labels, 300)


def sparse_products(adjacency, members, n_shuffles):
    """Each term's internal edges, for shuffles of a node-by-term matrix."""
    rng = np.random.default_rng(1)
    for _ in range(n_shuffles):
        moved = members[rng.permutation(members.shape[0])]
        counts = (adjacency @ moved).multiply(moved).sum(axis=0) / 2
    return counts


def adjusted_mutual_information(a, b):
    from sklearn.metrics import adjusted_mutual_info_score

    return adjusted_mutual_info_score(a, b)


def read_string(path):
    """STRING lists each pair both ways, so one comparison removes the reversed rows."""
    table = pd.read_csv(path, sep=" ")
    return len(table[table["protein1"] < table["protein2"]].drop_duplicates(["protein1", "protein2"]))


def read_go(ontology_path, gaf_path):
    from goatools.anno.gaf_reader import GafReader
    from goatools.anno.update_association import update_association
    from goatools.obo_parser import GODag

    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        ontology = GODag(str(ontology_path), optional_attrs={"relationship"}, prt=None)
        by_aspect = GafReader(str(gaf_path), prt=None).get_ns2assc(ev_exclude={"ND", "IPI"})
        for terms in by_aspect.values():
            update_association(terms, ontology, relationships={"part_of"}, prt=None)
    return by_aspect


PROGRAMS = {"fit": lambda edges: nested_fit(read_graph(edges), 1), "string": read_string}

if __name__ == "__main__":
    print(PROGRAMS[sys.argv[1]](*sys.argv[2:]))
