"""`scan`: which terms hold more edges than chance would give them?"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from metatest.analyses.chosen_terms import chosen_terms
from metatest.analyses.inputs import (
    joined_for_a_test,
    name_on,
    node_table,
    one_annotation,
    several_annotations,
    several_networks,
)
from metatest.analyses.options.terms import ScanOptions
from metatest.analyses.result import NetworkRecord
from metatest.analyses.scan_blocks import Blocks
from metatest.analyses.scan_result import ScanResult, Scans, is_module
from metatest.analyses.scan_terms import named_terms, term_tests
from metatest.io.matching.id_maps import as_id_maps
from metatest.model.annotation import Annotation, Membership
from metatest.model.arrays import Frame, Ints
from metatest.model.errors import InputError, UnusableAnnotationError
from metatest.model.network import Network
from metatest.model.options import takes
from metatest.model.provenance import Provenance
from metatest.runtime.seeds import resolve_seed
from metatest.sbm.library import available, require_graph_tool
from metatest.stats.concentration import first_copies
from metatest.stats.null import Null
from metatest.stats.projection import counted_graph

if TYPE_CHECKING:
    from metatest.analyses.fit import Fit

_FEW_TERMS = 10  # fewer cannot serve as each other's background
_MOST_EDGES_FITTED_UNASKED = 200_000  # past it the fit takes far longer than the scan


class _Chosen(NamedTuple):
    membership: Membership
    terms: Ints
    provenance: Provenance


@takes(ScanOptions)
def scan(network: Any, annotation: Any = None, *, options: ScanOptions) -> Any:
    """Test every term on its own, overlaps intact: does it hold more edges than chance would give it?

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form, or a dict of networks.
    annotation : Annotation, path, attribute name, Series, dict or sequence, optional
        Labels, terms or numbers for its nodes. A dict or list of annotations, or a file with several aspects or
        columns, gives a scan of each. By default, the network's node attributes.

    Returns
    -------
    ScanResult or Scans
        A `table` with a row for each term, a non-redundant `short_list` and, with blocks, the `new_modules` that no
        term accounts for. `Scans` holds such a result for each annotation, and one table of new modules for all.

    Examples
    --------
    >>> import metatest as mt
    >>> mt.scan(mt.datasets.karate(), "faction", rng=1).n_significant
    2
    >>> mt.scan(mt.datasets.karate(), ["club", "faction"], rng=1)["club"].n_tested
    2
    """
    if options.blocks is True:
        require_graph_tool()
    options = replace(options, rng=resolve_seed(options.rng), id_map=as_id_maps(options.id_map))
    networks = several_networks(network)
    results: list[ScanResult] = []
    skipped: dict[str, str] = {}
    modules: dict[str, Frame] = {}
    for layer in networks:
        several = _holds_several(annotation, layer)
        expanded = several or isinstance(annotation, str | os.PathLike)
        annotations = several_annotations(annotation, layer) if expanded else [one_annotation(annotation, layer)]
        scans, reasons, new_modules = _scan_network(layer, annotations, options)
        results += scans
        skipped |= {name_on(name, layer, networks): why for name, why in reasons.items()}
        if new_modules is not None:
            modules[layer.name] = new_modules
    if not results:
        raise UnusableAnnotationError(next(iter(skipped.values())))
    table = _stacked(modules) if len(networks) > 1 else next(iter(modules.values()), None)
    if len(results) == 1 and not skipped:
        return replace(results[0], new_modules=table)
    return Scans(tuple(results), skipped, table)


def _holds_several(value: Any, network: Network) -> bool:
    """A dict may also give nodes their labels or terms their members, and a list may hold labels or sets."""

    def is_annotation(item: Any) -> bool:
        if isinstance(item, str):
            return item in network.attributes or os.path.isfile(item)
        if hasattr(item, "is_unique"):  # a Series of distinct node ids lists a term's members
            return not (item.is_unique and item.astype(str).isin(network.nodes).any())
        return isinstance(item, Annotation | os.PathLike | Mapping) or hasattr(item, "description_length")

    if value is None:
        return True
    if hasattr(value, "columns"):
        return len(value.columns) > 2
    if not isinstance(value, Mapping | list | tuple) or not value:
        return False
    items = list(value.values() if isinstance(value, Mapping) else value)
    could_be_labels = all(isinstance(item, str) for item in items) and len(set(items)) < len(items)
    return all(map(is_annotation, items)) and not could_be_labels


def _stacked(tables: dict[str, Frame]) -> Frame | None:
    import pandas as pd

    if not tables:
        return None
    return pd.concat(tables, names=["network"]).reset_index(level="network").reset_index(drop=True)


def _scan_network(
    network: Network, annotations: list[Annotation], options: ScanOptions
) -> tuple[list[ScanResult], dict[str, str], Frame | None]:
    """The scans, the reason for each annotation skipped, and the new modules. All are joined before the long work."""
    memberships, usable, skipped = [], [], {}
    for annotation in annotations:
        try:
            # Terms outside the limits on size are not tested, but they still account for modules.
            memberships.append(joined_for_a_test(network, annotation, options.id_map, options.numeric))
            usable.append(_Chosen(memberships[-1], *chosen_terms(memberships[-1], options.min_size, options.max_size)))
        except UnusableAnnotationError as error:
            skipped[annotation.name] = str(error)
    if not usable:
        return [], skipped, None
    network = network.canonical
    fitted, blocks = _fit(network, options), None
    if fitted is not None:
        blocks = Blocks.of(network, fitted.partition[list(network.nodes)].to_numpy(), memberships)
    results = [_scan(network, chosen, blocks, options) for chosen in usable]
    if fitted is None or blocks is None:
        return results, skipped, None
    nested = bool(fitted.options.get("nested", True))
    return (
        [replace(each, versions=fitted.versions, nested_blocks=nested) for each in results],
        skipped,
        blocks.module_table,
    )


def _fit(network: Network, options: ScanOptions) -> Fit | None:
    wanted = options.blocks
    if isinstance(wanted, str):
        wanted = network.n_edges <= _MOST_EDGES_FITTED_UNASKED and available()
    if wanted is None or wanted is False:
        return None
    from metatest.analyses.fit import fit

    fitted: Fit = fit(network, effort="quick", rng=options.rng, n_jobs=options.n_jobs) if wanted is True else wanted
    if set(fitted.nodes["node"]) != set(network.nodes):
        raise InputError("blocks= must be True, False, 'auto', or the result of fit on this same network.")
    return fitted


def _scan(network: Network, chosen: _Chosen, blocks: Blocks | None, options: ScanOptions) -> ScanResult:
    membership, graph = chosen.membership, network.graph
    all_terms = membership.matrix.T.tocsr().sorted_indices()
    firsts = first_copies(all_terms)
    first_copy = firsts[chosen.terms]
    distinct, copy_of = np.unique(first_copy, return_inverse=True)
    background = options.background or ("all" if len(np.unique(firsts)) < _FEW_TERMS else "annotated")
    null = Null.matched(graph, membership.annotated | (background == "all"))
    counted = counted_graph(graph, [membership.matrix[:, distinct]])
    tested = term_tests(all_terms[distinct], graph, counted, null, options, options.rng)
    table = named_terms(tested.iloc[copy_of], chosen.terms, all_terms[chosen.terms], membership, network)
    table["short_list"] &= chosen.terms == first_copy
    table["same_as"] = np.where(chosen.terms == first_copy, "", np.array(membership.terms, dtype=object)[first_copy])

    significant, n_tested = tested["qvalue"] <= options.alpha, int(tested["pvalue"].notna().sum())
    columns = {"terms": membership.matches["terms"].to_numpy()} | ({"block": blocks.numbers} if blocks else {})
    return ScanResult(
        table=table.sort_values("saving", ascending=False, kind="stable", ignore_index=True),
        blocks=blocks.table(membership, distinct, options.alpha) if blocks else None,
        nodes=node_table(network, network, membership.symbols, **columns),
        background=background,
        n_tested=n_tested,
        n_significant=int(significant.sum()),
        n_modules=int((significant & is_module(tested)).sum()),
        coverage=float(membership.annotated.mean()),
        network=NetworkRecord.of(network, drawn=True),
        annotation=membership.name,
        provenance=chosen.provenance.counted(
            terms_repeated=len(chosen.terms) - len(distinct), terms_fixed=len(distinct) - n_tested
        ),
        matches=membership.matches,
        unmatched=membership.unmatched,
        seed=options.rng,
        options=options.recorded(background=background, blocks=blocks is not None),
    )
