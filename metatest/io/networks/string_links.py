"""STRING's bulk files and web exports."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from metatest.io.networks.draft import Draft, names_of_nodes
from metatest.io.networks.fields import Fields
from metatest.io.networks.options import NetworksOptions
from metatest.io.networks.organisms import filter_organism
from metatest.io.tables.column import as_number, is_number
from metatest.io.tables.formats import database_layout
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table, read_table
from metatest.model.arrays import Floats
from metatest.model.errors import listing
from metatest.model.ids import without_taxon
from metatest.model.organisms import taxon_id

_STRING_PRIOR = 0.041  # the chance that two random proteins are linked, in STRING 12
# Each channel's header keywords in the bulk files, the web export and the API.
_CHANNELS = {
    "neighborhood": ("neighborhood", "neighborhoodonchromosome", "nscore"),
    "fusion": ("fusion", "genefusion", "fscore"),
    "cooccurrence": ("cooccurence", "cooccurrence", "phylogeneticcooccurrence", "pscore"),
    "coexpression": ("coexpression", "ascore"),
    "experimental": ("experimental", "experiments", "experimentallydeterminedinteraction", "escore"),
    "database": ("database", "databases", "databaseannotated", "dscore"),
    "textmining": ("textmining", "automatedtextmining", "tscore"),
}


def read_string(source: Source, options: NetworksOptions) -> Draft:
    layout = database_layout(source, "string")
    ends = (layout.need("protein1", "node1", "preferrednamea"), layout.need("protein2", "node2", "preferrednameb"))
    ids = (
        layout.find("node1stringid", "node1externalid", "stringida"),
        layout.find("node2stringid", "node2externalid", "stringidb"),
    )
    combined = layout.need("combinedscore", "score")
    scored = _channel_columns(layout, options.channel_names) if options.channels else [combined]
    fields = Fields.of(layout, (*ends, *ids))
    roles = fields.roles(options, score=combined)._replace(score=None)
    recombined_weights = bool(options.channels) and roles.weight == combined
    table = read_table(layout, (*ends, *ids, *scored, *roles))
    unreadable = np.logical_or.reduce([table[column].where(lambda cell: not is_number(cell)) for column in scored])
    table.drop_malformed(table.any_empty(*ends) | unreadable | table.overlong, "two proteins and scores", database=True)
    prefixed = [end if column is None else column for end, column in zip(ends, ids, strict=True)]
    taxon = _one_organism(table, prefixed, options.taxon)
    # Bulk files count in thousandths, web exports in fractions.
    full = 1000 if any(as_number(cell) > 1 for cell in layout.sample(combined)) else 1
    scores = None
    if options.channels:
        scores = _recombined(table[column].numbers() / full for column in scored)
        table.drop(scores == 0, "rows_without_channel_evidence_dropped")
        scores = scores[scores > 0]
    elif options.filters_scores:
        scores = np.round(table[combined].numbers() * (1000 / full), 6)
    _describe(source, options)
    used = {"source": ends[:1], "target": ends[1:], "other ids": ids, "score": scored if scores is not None else []}
    source.record.read(layout.reading("string", **roles.used() | used))
    draft = replace(Draft.of(table[ends[0]], table[ends[1]]), taxon=taxon, scores=scores)
    draft.aliases = names_of_nodes(table, zip(ends, ids, strict=True), lambda cell: [cell])
    draft.symbols = {node: node for node in draft.aliases}
    if recombined_weights:
        draft.weights, draft.weighting, roles = scores, "the score of the chosen channels", roles._replace(weight=None)
    return fields.attached(draft, roles, table.columns, table.lines, options)


def in_thousandths(options: NetworksOptions) -> NetworksOptions:
    """A threshold may be given as 700 or as 0.7."""
    low, high = (
        bound if bound is None or bound > 1 else round(bound * 1000, 6)
        for bound in (options.min_score, options.max_score)
    )
    return replace(options, min_score=low, max_score=high)


def _describe(source: Source, options: NetworksOptions) -> None:
    if options.channels:
        source.record.filter(channels=options.channel_names)
    else:
        source.record.note(
            "STRING's combined score draws on curated databases and text mining, which also inform GO and "
            'complexes. For a cleaner test, use a detailed file with channels=["experimental"] (--channel).'
        )
    if not options.filters_scores:
        source.record.note("No score filter was set; STRING calls 700 and above high confidence.")
    if version := re.search(r"\.v(\d+(\.\d+)?)\.", source.name):
        source.record.release(f"STRING {version[1]}")


def _one_organism(table: Table, prefixed: list[int], wanted: str | int | None) -> str | None:
    taxa = {_string_taxon(name) for column in prefixed for name in table[column].values}
    if taxa == {""}:
        return None
    if len(taxa) == 1 and (wanted is None or taxon_id(wanted) == taxon_id(min(taxa))):
        return taxon_id(min(taxa))
    first, second = (table[column].map(_string_taxon) for column in prefixed)
    return filter_organism(table, first, second, wanted)


def _string_taxon(name: str) -> str:
    return name.removesuffix(without_taxon(name)).rstrip(".")


def _channel_columns(layout: Layout, channels: Sequence[str]) -> list[int]:
    present = [name for name, words in _CHANNELS.items() if layout.find(*words) is not None]
    columns = set()
    for channel in channels:
        name = next((name for name in present if keyword(channel) in _CHANNELS[name]), None)
        if name is None:
            remedy = f"Its channels are {listing(present, 10)}." if present else "Use STRING's detailed links file."
            raise layout.source.error(f"it has no channel {channel!r}. {remedy}")
        columns |= {
            layout.find(*_CHANNELS[name]),
            layout.find(*(f"{word}transferred" for word in _CHANNELS[name])),
        }
    return sorted(column for column in columns if column is not None)


def _recombined(channels: Iterable[Floats]) -> Floats:
    """STRING's rule, in thousandths: take the prior out of each channel, combine them, and put it back."""
    doubt: Floats = np.ones(1)
    for scores in channels:
        doubt = doubt * (1 - np.maximum(scores - _STRING_PRIOR, 0) / (1 - _STRING_PRIOR))
    return np.where(doubt < 1, np.floor(1000 * (1 - doubt * (1 - _STRING_PRIOR)) + 1e-6), 0)
