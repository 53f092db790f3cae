"""From a draft to networks: the options that mean the same for every input."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.column import Column
from metatest.io.tables.recorder import Recorder
from metatest.model.arrays import Floats
from metatest.model.edges import n_distinct_pairs
from metatest.model.errors import InputError, listing
from metatest.model.ids import look_alikes
from metatest.model.network import AS_ASKED, NO_SHARED_ID, Network
from metatest.model.organisms import taxon_id
from metatest.model.sides import NO_SIDE, evident_sides, required_sides

MAX_NETWORKS = 1000
_ISOFORM = re.compile(r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})-(?:\d{1,3}|PRO_\d+)").fullmatch
# Below this share of pairs listed both ways, they are a list's usual few duplicates.
_TELLING_RECIPROCITY = 0.05


def split_layers(draft: Draft, record: Recorder, options: NetworksOptions, extra: Sequence[str]) -> dict[str, Network]:
    """One network for each value of `by`, sorted. A value that leaves no edge is named in the others' notes."""
    assert draft.layers is not None
    draft = _with_sides(draft.without(draft.layers.empty(), "rows_without_layer_dropped", record), record, options)
    layers = draft.layers
    assert layers is not None
    if len(layers.values) > MAX_NETWORKS:
        raise record.error(f"{options.by!r} has {len(layers.values):,} values, past the limit of {MAX_NETWORKS:,}.")
    networks, failures = {}, []
    for code in sorted(range(len(layers.values)), key=layers.values.__getitem__):
        name, rows = layers.values[code], layers.codes == code
        layer = draft.rows(rows) if draft.listed else draft.rows(rows).among(draft.rows(rows).linked())
        account = Recorder(name, record.provenance.counted(rows_of_other_networks=np.count_nonzero(~rows)))
        try:
            networks[name] = finish(layer, account, options, extra)
        except InputError as error:
            failures.append(f"{record.name}, {error}")
    if not networks:
        raise InputError(failures[0])
    if failures:
        note = f"{len(failures):,} of the networks could not be built. {' '.join(failures[:3])}"
        return {name: replace(network, provenance=network.provenance.noted(note)) for name, network in networks.items()}
    return networks


def finish(draft: Draft, record: Recorder, options: NetworksOptions, extra: Sequence[str] = ()) -> Network:
    """`extra` lists nodes to add as isolates."""
    draft = _with_sides(draft, record, options)  # before the filters, which may leave too few edges to tell
    if options.filters_scores:
        draft = _within_bounds(draft, record, options)
    draft = _with_isolates(_with_weights(draft, record, options), record, extra)
    direction = draft.direction if options.directed is None and draft.sides is None else None
    if options.directed:
        direction = AS_ASKED
    reasons = {"direction": direction, "weights": draft.weighting, "sides": draft.siding}
    record.filter(**{key: reason for key, reason in reasons.items() if reason})
    if variants := look_alikes(draft.nodes):
        record.note(f"{record.name}: ids that are spelled almost alike were kept apart: {listing(variants)}.")
    network = Network.from_positions(
        draft.nodes,
        draft.sources,
        draft.targets,
        name=record.name,
        ordered=draft.listed,
        provenance=record.provenance,
        directed=bool(direction),
        weights=draft.weights,
        counted=options.weighting == "count",
        sides=draft.sides,
    )
    if draft.plain and options.directed is None and not network.directed:
        network = _with_hint_of_direction(network, draft)
    if options.weighting == "default":
        network = _without_equal_weights(network)
    return replace(
        network,
        taxon=draft.taxon or (None if options.taxon is None else taxon_id(options.taxon)),
        attributes=draft.attributes,
        derived_attributes=draft.derived_attributes,
        aliases=_other_names(draft),
        symbols={node: draft.symbols[node] for node in network.nodes if node in draft.symbols} if draft.symbols else {},
    )


def merge_isoforms(draft: Draft, record: Recorder) -> Draft:
    """Give UniProt isoforms and chains their protein's id, which is the one that annotations use."""
    proteins = {node: match[1] for node in draft.nodes if "-" in node and (match := _ISOFORM(node))}
    if not proteins:
        return draft
    record.count("isoforms_merged", len(proteins))
    ids = Column.of(proteins.get(node, node) for node in draft.nodes)
    aliases, symbols = dict(draft.aliases), dict(draft.symbols)
    for isoform, protein in sorted(proteins.items()):
        aliases[protein] = sorted({*aliases.get(protein, ()), *aliases.get(isoform, ()), isoform})
        if isoform in symbols:
            symbols.setdefault(protein, symbols[isoform])
    sources, targets = ids.codes[draft.sources], ids.codes[draft.targets]
    return replace(draft, nodes=ids.values, sources=sources, targets=targets, aliases=aliases, symbols=symbols)


def _with_sides(draft: Draft, record: Recorder, options: NetworksOptions) -> Draft:
    if options.two_sided is False or options.directed is False:
        return replace(draft, sides=None, siding=None)
    if draft.sides is not None or not len(draft):
        return draft
    if options.two_sided:
        sides = required_sides(draft.nodes, draft.sources, draft.targets, record.name)
        return replace(draft, sides=sides, siding=AS_ASKED)
    if (
        draft.plain
        and (apart := evident_sides(draft.nodes, draft.sources, draft.targets, draft.ends_named_apart)) is not None
    ):
        return replace(draft, sides=apart, siding=NO_SHARED_ID)
    return draft


def _within_bounds(draft: Draft, record: Recorder, options: NetworksOptions) -> Draft:
    """Each threshold is inclusive. A node that is not listed goes with its last edge."""
    scores = draft.scores
    if scores is None or np.isnan(scores).all():
        raise record.error("it has no numeric scores to filter on.")
    known = ~np.isnan(scores)
    failed = scores < (-np.inf if options.min_score is None else options.min_score)
    if options.max_score is not None:
        failed |= scores > options.max_score
    if failed[known].all():
        raise record.error(
            f"no edge passes the score filter: the scores run from {np.nanmin(scores):g} to {np.nanmax(scores):g}."
        )
    draft = replace(draft, scores=None).without(failed, "rows_outside_score_filter_dropped", record)
    draft = draft.without(~known[~failed], "rows_without_score_dropped", record)
    return draft if draft.listed else draft.among(draft.linked())


def _with_weights(draft: Draft, record: Recorder, options: NetworksOptions) -> Draft:
    weights = draft.weights
    if weights is not None and np.isnan(weights).all() and options.weighting not in ("named", "any"):
        record.note(f"{record.name}: {draft.weighting} is empty, so there are no weights.")
        draft, weights = replace(draft, weights=None, weighting=None), None
    if options.weighting in ("none", "count"):
        if weights is not None:
            draft = draft.without(weights == 0, "zero_weights_dropped", record)
        reason = "the number of rows of each pair" if options.weighting == "count" else None
        return replace(draft, weights=None, weighting=reason)
    if weights is None and options.weighting != "default":
        raise record.error('its edges carry no numbers to use as weights. Only weights="count" applies.')
    if weights is not None and (weights < 0).any():
        record.note(
            f"{record.name}: a negative weight is no edge. To keep those pairs, take absolute values first, or pass "
            "weights=False (--weights none)."
        )
    return draft


def _without_equal_weights(network: Network) -> Network:
    """Weights that are all the same say nothing, and the unweighted model is the exact one."""
    weights: Floats | None = network.weights
    if weights is None or weights.min() < weights.max():
        return network
    filters = {key: value for key, value in network.provenance.filters.items() if key != "weights"}
    return replace(network, weights=None, provenance=replace(network.provenance, filters=filters))


def _with_isolates(draft: Draft, record: Recorder, extra: Sequence[str]) -> Draft:
    isolates = sorted(set(extra) - {"", *draft.nodes}) if extra else []
    if not isolates:
        return draft
    record.count("isolates_added", len(isolates))
    sides = None if draft.sides is None else np.concatenate([draft.sides, np.full(len(isolates), NO_SIDE)])
    return replace(draft, nodes=[*draft.nodes, *isolates], sides=sides)


def _with_hint_of_direction(network: Network, draft: Draft) -> Network:
    """An undirected list gives each pair one way, or each pair both ways. A mixture suggests direction."""
    if network.provenance.counts.get("repeated_edges_merged", 0) < _TELLING_RECIPROCITY * network.n_edges:
        return network
    n_mutual = n_distinct_pairs(draft.sources, draft.targets, len(draft.nodes), True) - network.n_edges
    if not _TELLING_RECIPROCITY <= n_mutual / network.n_edges < 1:
        return network
    note = (
        f"{network.name} lists {n_mutual:,} of its {network.n_edges:,} pairs both ways, as a directed network would. "
        "If it is one, pass directed=True (--directed)."
    )
    return replace(network, provenance=network.provenance.noted(note))


def _other_names(draft: Draft) -> dict[str, list[str]]:
    if not draft.aliases:
        return {}
    names = {node: [name for name in draft.aliases.get(node, ()) if name != node] for node in draft.nodes}
    return {node: others for node, others in names.items() if others}
