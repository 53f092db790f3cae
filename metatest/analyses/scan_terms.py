"""The table of `scan`: each chosen term's test."""

from __future__ import annotations

import numpy as np

from metatest.analyses.chosen_terms import member_columns
from metatest.analyses.options.terms import ScanOptions
from metatest.model.annotation import Membership
from metatest.model.arrays import Frame, Ints, Sparse
from metatest.model.graph import Graph
from metatest.model.network import Network
from metatest.stats.null import Null
from metatest.stats.sequential import sequential_tests
from metatest.stats.terms import (
    expected_weight,
    internal_edges,
    internal_structure,
    internal_weight,
    mean_weight,
    non_redundant,
    single_links,
    two_block_saving,
)


def unit_weight(graph: Graph) -> float:
    """What counts as one edge in the counted graph. That of a two-sided network is already in such units."""
    return mean_weight(graph) if graph.sides is None else 1.0


def term_tests(terms: Sparse, graph: Graph, counted: Graph, null: Null, options: ScanOptions, seed: int) -> Frame:
    """A row for each of the distinct `terms`. `counted` is the graph whose weight inside a term is the statistic."""
    import pandas as pd

    links, sizes = single_links(counted), np.diff(terms.indptr).astype(np.int64)
    pairs, largest = internal_structure(terms, links)
    observed = internal_weight(terms, links)
    expected, can_change = expected_weight(terms, links, null)
    pvalue, qvalue, spread = np.full((3, len(sizes)), np.nan)
    shuffles = np.zeros(len(sizes), dtype=np.int64)
    if len(rows := np.flatnonzero(can_change)):
        limits = options.n_resamples, options.alpha
        tests = sequential_tests(terms[rows], observed[rows], counted, null, *limits, seed, options.n_jobs)
        pvalue[rows], qvalue[rows] = tests.pvalues, tests.qvalues
        shuffles[rows], spread[rows] = tests.shuffles, tests.deviations
    fold = observed / np.where(expected > 0, expected, np.nan)
    saving = two_block_saving(terms, observed, counted, unit_weight(graph))
    # For each member, or a large and loose term would displace the tight ones inside it.
    best_first = np.argsort(-saving / sizes, kind="stable")
    candidates = best_first[((qvalue <= options.alpha) & (fold > 1))[best_first]]
    short_list = np.zeros(len(sizes), dtype=bool)
    short_list[candidates] = non_redundant(terms[candidates], links, fold[candidates])
    table = pd.DataFrame(
        {
            "size": sizes,
            "edges": pairs if graph.simple else internal_edges(terms, graph),
            "expected": expected,
            "fold": fold,
            # Equal sums of weights differ by rounding, which is no spread.
            "z": (observed - expected) / np.where(spread > 1e-6 * expected, spread, np.nan),
            "saving": saving,
            "connected": largest / sizes,
            "pvalue": pvalue,
            "qvalue": qvalue,
            "shuffles": shuffles,
            "short_list": short_list,
        }
    )
    if counted.weights is not None:
        table.insert(2, "weight", observed)
    if not graph.simple:
        table["pairs"] = pairs
    return table


def named_terms(table: Frame, chosen: Ints, terms: Sparse, membership: Membership, network: Network) -> Frame:
    """`table` and `terms` have a row for each chosen term."""
    table = table.reset_index(drop=True)
    table.insert(0, "term", [membership.terms[term] for term in chosen])
    table.insert(1, "name", [membership.names[term] for term in chosen])
    for column, lists in member_columns(network.nodes, membership.symbols, terms).items():
        table.insert(list(table.columns).index("shuffles"), column, lists)
    return table
