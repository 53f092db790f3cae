"""`scan`: which terms hold more edges than chance would give them?"""

from __future__ import annotations

from typing import Any

import numpy as np

from metatest.analyses.fit import Fit, fit
from metatest.analyses.inputs import joined, joined_for_a_test
from metatest.analyses.options.terms import ScanOptions
from metatest.analyses.result import NetworkRecord, versions
from metatest.analyses.scan_blocks import block_table
from metatest.analyses.scan_result import ScanResult, is_module
from metatest.io.networks.objects import as_network
from metatest.model.annotation import Membership
from metatest.model.arrays import Frame, Ints, Sparse, forward_links, row_entries
from metatest.model.errors import InputError
from metatest.model.network import Network
from metatest.model.options import takes
from metatest.runtime.seeds import resolve_seed
from metatest.sbm.library import available, require_graph_tool
from metatest.stats.null import stratify
from metatest.stats.sequential import sequential_tests
from metatest.stats.terms import expected_edges, internal_structure, non_redundant, two_block_saving

_FEW_TERMS = 10
_MOST_EDGES_FITTED_UNASKED = 200_000


@takes(ScanOptions)
def scan(network: Any, annotation: Any, *, options: ScanOptions) -> ScanResult:
    """Test every term on its own, overlaps intact: does it hold more edges than chance would give it?

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form.
    annotation : Annotation, path, attribute name, Series, dict or sequence
        Labels, terms or numbers for its nodes.

    Returns
    -------
    ScanResult
        A `table` with a row for each term, and a non-redundant `short_list`.

    Examples
    --------
    >>> import metatest as mt
    >>> mt.scan(mt.datasets.karate(), "faction", rng=1).n_significant
    2
    """
    min_size, max_size, alpha, blocks = options.min_size, options.max_size, options.alpha, options.blocks
    n_resamples, n_jobs = options.n_resamples, options.n_jobs
    if blocks is True:
        require_graph_tool()
    seed, network = resolve_seed(options.rng), as_network(network)
    membership, network = joined_for_a_test(network, annotation, options.id_map), network.canonical
    terms = membership.matrix.T.tocsr()
    terms.sort_indices()
    first_copy, sizes = _first_copies(terms), np.diff(terms.indptr)
    background = options.background or ("all" if len(np.unique(first_copy)) < _FEW_TERMS else "annotated")
    chosen = np.flatnonzero((sizes >= min_size) & (sizes <= max_size))
    if not len(chosen):
        raise InputError(
            f"No term of {membership.name} has {min_size} to {max_size} members in the network: they have from "
            f"{sizes.min():,} to {sizes.max():,}. Change min_size= or max_size= (--min-size, --max-size)."
        )
    distinct, copy_of = np.unique(first_copy[chosen], return_inverse=True)
    strata = stratify(membership.annotated | (background == "all"), network.degrees)
    tested = _test_terms(terms[distinct], network, strata, n_resamples, alpha, seed, n_jobs)
    table = _named(tested.iloc[copy_of], chosen, terms, membership, network)
    table["short_list"] &= chosen == first_copy[chosen]

    provenance = membership.provenance.copy()
    provenance.count(f"terms with under {min_size} members skipped", np.sum(sizes < min_size))
    provenance.count(f"terms with over {max_size} members skipped", np.sum(sizes > max_size))
    provenance.count("terms with the same members as another tested once", len(chosen) - len(distinct))
    provenance.count("terms that no shuffle can change left untested", tested["pvalue"].isna().sum())
    fitted = fit(network, effort="quick", rng=seed, n_jobs=n_jobs) if blocks is True else blocks or None
    nodes = _node_table(network, membership, fitted)
    return ScanResult(
        table=table.sort_values("saving", ascending=False, kind="stable", ignore_index=True),
        blocks=block_table(network, nodes["block"].to_numpy(), membership, distinct, alpha) if fitted else None,
        nodes=nodes,
        background=background,
        n_tested=int(tested["pvalue"].notna().sum()),
        n_significant=int((tested["qvalue"] <= alpha).sum()),
        n_modules=int(((tested["qvalue"] <= alpha) & is_module(tested)).sum()),
        coverage=float(membership.annotated.mean()),
        network=NetworkRecord.of(network),
        annotation=membership.name,
        provenance=provenance,
        matches=membership.matches,
        seed=seed,
        options=options.recorded(background=background, blocks=bool(fitted)),
        versions=fitted.versions if fitted else versions(),
    )


def shared_blocks(network: Network, annotations: list[Any], wanted: bool | None, rng: int, n_jobs: int) -> Fit | bool:
    """One fit for several scans. Unless it is asked for, it is made only where it is possible and quick."""
    if wanted is False or (wanted is None and (network.n_edges > _MOST_EDGES_FITTED_UNASKED or not available())):
        return False
    joined(network, annotations[0])  # ids that do not match should fail before the fit
    return fit(network, effort="quick", rng=rng, n_jobs=n_jobs)


def _first_copies(terms: Sparse) -> Ints:
    """For each term, the first with the same members."""
    seen: dict[bytes, int] = {}
    rows = np.split(terms.indices, terms.indptr[1:-1])
    return np.array([seen.setdefault(members.tobytes(), term) for term, members in enumerate(rows)])


def _test_terms(
    terms: Sparse,
    network: Network,
    strata: Ints,
    n_resamples: int,
    alpha: float,
    seed: int,
    n_jobs: int | None,
) -> Frame:
    import pandas as pd

    links, sizes = forward_links(network.edges, network.degrees), np.diff(terms.indptr).astype(np.int64)
    edges, largest = internal_structure(terms, links)
    expected, can_change = expected_edges(terms, network.edges, strata)
    pvalue, qvalue, spread = np.full((3, len(sizes)), np.nan)
    shuffles = np.zeros(len(sizes), dtype=np.int64)
    if can_change.any():
        rows = np.flatnonzero(can_change)
        tests = sequential_tests(terms[rows], edges[rows], network.edges, strata, n_resamples, alpha, seed, n_jobs)
        pvalue[rows], qvalue[rows], shuffles[rows], spread[rows] = (
            tests.pvalues,
            tests.qvalues,
            tests.shuffles,
            tests.deviations,
        )
    fold = edges / np.where(expected > 0, expected, np.nan)
    saving = two_block_saving(edges, terms @ network.degrees, network.n_edges)
    best_first = np.argsort(-saving, kind="stable")
    candidates = best_first[((qvalue <= alpha) & (fold > 1))[best_first]]
    short_list = np.zeros(len(sizes), dtype=bool)
    short_list[candidates] = non_redundant(terms[candidates], links, fold[candidates])
    z = (edges - expected) / np.where(spread > 0, spread, np.nan)
    columns = {
        "size": sizes,
        "edges": edges,
        "expected": expected,
        "fold": fold,
        "z": z,
        "saving": saving,
        "connected": largest / sizes,
    }
    return pd.DataFrame(columns | {"pvalue": pvalue, "qvalue": qvalue, "shuffles": shuffles, "short_list": short_list})


def _named(table: Frame, chosen: Ints, terms: Sparse, membership: Membership, network: Network) -> Frame:
    table = table.reset_index(drop=True)
    table.insert(0, "term", [membership.terms[term] for term in chosen])
    table.insert(1, "name", [membership.names[term] for term in chosen])
    members = [[network.nodes[node] for node in row_entries(terms, term)] for term in chosen.tolist()]
    table.insert(table.columns.get_loc("qvalue") + 1, "members", members)
    return table


def _node_table(network: Network, membership: Membership, fitted: Fit | None) -> Frame:
    nodes = membership.matches[["node", "terms"]].assign(degree=network.degrees)
    if fitted is None:
        return nodes
    if not isinstance(fitted, Fit) or set(fitted.nodes["node"]) != set(network.nodes):
        raise InputError("blocks= must be True, False, or the result of fit on this same network.")
    return nodes.assign(block=fitted.partition[list(network.nodes)].to_numpy())
