"""Networks in the formats of STRING, BioGRID and PSI-MITAB."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from metatest.io.networks.draft import Draft, NetworkOptions, filter_kinds, filter_organism, filter_scores
from metatest.io.tables.column import Column, as_number, is_number
from metatest.io.tables.formats import database_layout
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table, note_dates, read_table
from metatest.model.arrays import Floats
from metatest.model.errors import listing
from metatest.model.ids import without_taxon
from metatest.model.organisms import taxon_id

_STRING_PRIOR = 0.041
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
_GENETIC = re.compile(r"genetic|MI:0(208|794|796|799|802)\b|phenotypic (enhancement|suppression)", re.IGNORECASE)


def read_string(source: Source, options: NetworkOptions) -> Draft:
    layout = database_layout(source, "string")
    ends = (
        layout.need("protein1", "node1", "preferrednamea"),
        layout.need("protein2", "node2", "preferrednameb"),
    )
    ids = (
        layout.find("node1stringid", "node1externalid", "stringida"),
        layout.find("node2stringid", "node2externalid", "stringidb"),
    )
    combined = layout.need("combinedscore", "score")
    scored = _channel_columns(layout, options.channels) if options.channels else [combined]
    table = read_table(layout, (*ends, *ids, *scored))
    unreadable = np.logical_or.reduce([table[column].where(lambda cell: not is_number(cell)) for column in scored])
    table.drop_malformed(table.any_empty(*ends) | unreadable | table.overlong, "two proteins and scores", database=True)
    # Bulk files count in thousandths, web exports in fractions.
    full = 1000 if any(as_number(cell) > 1 for cell in layout.sample(combined)) else 1
    if options.channels:
        scores = _recombined(table[column].numbers() / full for column in scored)
        source.provenance.filters["channels"] = list(options.channels)
        table.drop(scores == 0, "rows without evidence in the chosen channels dropped")
        scores = scores[scores > 0]
    else:
        source.provenance.notes.append(
            "STRING's combined score draws on curated databases and text mining, which also inform GO and "
            'complexes. For a cleaner test, use a detailed file with channels=["experimental"] (--channel).'
        )
    if options.filters_scores:
        if not options.channels:
            scores = np.round(table[combined].numbers() * (1000 / full), 6)
        low, high = (
            bound if bound is None or bound > 1 else round(bound * 1000, 6)
            for bound in (options.min_score, options.max_score)
        )
        filter_scores(table, scores, low, high)
    else:
        source.provenance.notes.append("No score filter was set; STRING calls 700 and above high confidence.")
    prefixed = [end if column is None else column for end, column in zip(ends, ids, strict=True)]
    taxa = {_string_taxon(name) for column in prefixed for name in table[column].values}
    taxon = taxon_id(min(taxa)) or None
    if len(taxa) > 1 or options.taxon is not None:
        first, second = (table[column].map(_string_taxon) for column in prefixed)
        taxon = filter_organism(table, first, second, options.taxon)
    if version := re.search(r"\.v(\d+(\.\d+)?)\.", source.name):
        source.provenance.releases.append(f"STRING {version[1]}")
    draft = Draft.of(table[ends[0]], table[ends[1]])
    draft.taxon, draft.aliases = taxon, _aliases(table, zip(ends, ids, strict=True), lambda cell: [cell])
    return draft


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


def read_biogrid(source: Source, options: NetworkOptions) -> Draft:
    layout = database_layout(source, "biogrid")
    ends = [layout.need(f"officialsymbolinteractor{side}") for side in "ab"]
    taxa = [layout.need(f"organismidinteractor{side}", f"organisminteractor{side}") for side in "ab"]
    others = [
        (end, layout.find(f"{kind}interactor{side}"))
        for end, side in zip(ends, "ab", strict=True)
        for kind in ("systematicname", "entrezgene", "swissprotaccessions")
    ]
    kind, score = (
        layout.need("experimentalsystemtype"),
        layout.find("score") if options.filters_scores else None,
    )
    table = read_table(layout, (*ends, *taxa, kind, score, *(column for _, column in others)))
    bad = table.any_empty(*ends, *taxa, kind) | table.overlong
    table.drop_malformed(bad, "two symbols, their organisms and a system type", database=True)
    for end in ends:
        note_dates(source, table[end], table.lines)
        table.drop(table[end].where("-".__eq__), "rows without a symbol dropped")
    filter_kinds(table, table[kind], options.interactions or ["physical"])
    taxon = filter_organism(table, table[taxa[0]], table[taxa[1]], options.taxon)
    if options.filters_scores:
        filter_scores(table, table[layout.need("score")].numbers(), options.min_score, options.max_score)
    if version := re.search(r"-(\d+\.\d+\.\d+)\.", source.name):
        source.provenance.releases.append(f"BioGRID {version[1]}")
    draft = Draft.of(table[ends[0]], table[ends[1]])
    draft.taxon, draft.aliases = taxon, _aliases(table, others, lambda cell: cell.split("|"))
    return draft


def read_mitab(source: Source, options: NetworkOptions) -> Draft:
    """Columns 1-2 hold ids, 3-6 other names, 10-11 organisms, 12 the type, 15 scores and 36 a negation."""
    layout = database_layout(source, "mitab")
    negation = 35 if layout.width > 35 else None
    table = read_table(layout, (*range(6), 9, 10, 11, 14 if options.filters_scores else None, negation))
    bad = table.any_empty(0, 1, 9, 10) | table[0].where(lambda cell: ":" not in cell and cell != "-")
    table.drop_malformed(bad, "two database:id interactors and their taxids", database=True)
    for end in (0, 1):
        table.drop(table[end].where("-".__eq__), "rows with one interactor dropped")
        table.drop(
            table[end].where(lambda cell: cell.lower().startswith("chebi:")),
            "rows with a small molecule dropped",
        )
    if negation:
        table.drop(table[negation].where(lambda cell: cell.lower() == "true"), "negative interactions dropped")
    kinds = table[11].map(lambda cell: "genetic" if _GENETIC.search(cell) else "physical")
    filter_kinds(table, kinds, options.interactions or ["physical"])
    taxon = filter_organism(table, table[9].map(_first_value), table[10].map(_first_value), options.taxon)
    if options.filters_scores:
        scores = table[14].map(lambda cell: _mitab_score(cell, str(options.score_column or "score")))
        filter_scores(table, scores.numbers(), options.min_score, options.max_score)
    for end in (0, 1):
        table.columns[end] = table[end].map(_first_value)
    draft = Draft.of(table[0], table[1])
    draft.taxon, draft.aliases = taxon, _aliases(table, ((0, 2), (1, 3), (0, 4), (1, 5)), _mitab_names)
    return draft


def _mitab_fields(cell: str) -> list[tuple[str, str, str]]:
    """The parts of each database:value(description), where any part may be in quotes."""
    part = r'("[^"]*"|[^|:("]*)'
    fields = re.findall(rf'(?:^|\|){part}:("[^"]*"|[^|(]*)(?:\(("[^"]*"|[^|]*)\))?', cell)
    return [(database.strip('"'), value.strip('" '), text.strip('"')) for database, value, text in fields]


def _first_value(cell: str) -> str:
    return next((value for _, value, _ in _mitab_fields(cell) if value), cell)


def _mitab_names(cell: str) -> list[str]:
    return [value for _, value, text in _mitab_fields(cell) if "synonym" not in text]


def _mitab_score(cell: str, kind: str) -> str:
    """The score of this kind; "score" also finds IntAct's intact-miscore."""
    fields = _mitab_fields(cell)
    return next((value for name, value, _ in fields if name == kind or name.endswith(f"mi{kind}")), "")


def _aliases(
    table: Table, pairs: Iterable[tuple[int, int | None]], split: Callable[[str], list[str]]
) -> dict[str, list[str]]:
    """The other names of each node, from pairs of a node column and a column of names."""
    names: dict[str, set[str]] = {}
    for end, column in pairs:
        if column is not None:
            nodes: Column = table[end]
            for code, cell in nodes.pairs(table[column]):
                names.setdefault(nodes.values[code], set()).update(split(cell))
    return {node: sorted(found - {"-", "", node}) for node, found in names.items()}
