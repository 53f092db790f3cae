"""The interaction tables of BioGRID and Reactome."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from metatest.io.networks.draft import Draft, names_of_nodes
from metatest.io.networks.fields import Fields, unwanted_kinds
from metatest.io.networks.options import NetworksOptions
from metatest.io.networks.organisms import filter_organism
from metatest.io.tables.formats import database_layout
from metatest.io.tables.source import Source
from metatest.io.tables.table import note_dates, read_table

_UNIPROT = "uniprotkb:"


def read_biogrid(source: Source, options: NetworksOptions) -> Draft:
    layout = database_layout(source, "biogrid")
    ends = [layout.need(f"officialsymbolinteractor{side}") for side in "ab"]
    taxa = [layout.need(f"organismidinteractor{side}", f"organisminteractor{side}") for side in "ab"]
    others = [
        (end, layout.find(f"{kind}interactor{side}"))
        for end, side in zip(ends, "ab", strict=True)
        for kind in ("systematicname", "entrezgene", "swissprotaccessions")
    ]
    other_ids, kind, score = (
        [column for _, column in others],
        layout.need("experimentalsystemtype"),
        layout.find("score"),
    )
    # Its other numbers are ids of papers and records.
    fields = replace(Fields.of(layout, (*ends, *other_ids)), numeric=[] if score is None else [score])
    roles = fields.roles(options, score=score, kind=kind)._replace(kind=None)
    table = read_table(layout, (*ends, *taxa, kind, *roles, *other_ids))
    bad = table.any_empty(*ends, *taxa, kind) | table.overlong
    table.drop_malformed(bad, "two symbols, their organisms and a system type", database=True)
    for end in ends:
        note_dates(source, table[end], table.lines)
        table.drop(table[end].where("-".__eq__), "rows_with_blank_id_skipped")
    wanted = options.kinds or ["all" if roles.layer == kind else "physical"]
    table.drop(unwanted_kinds(source.record, table[kind], wanted), "rows_of_other_kinds_dropped")
    taxon = filter_organism(table, table[taxa[0]], table[taxa[1]], options.taxon)
    if version := re.search(r"-(\d+\.\d+\.\d+)\.", source.name):
        source.record.release(f"BioGRID {version[1]}")
    used: dict[str, Sequence[int | None]] = {
        "source": ends[:1],
        "target": ends[1:],
        "other ids": other_ids,
        "kind": [kind],
        "organism": taxa,
    }
    reading = layout.reading("biogrid", **roles.used() | used)
    source.record.read(replace(reading, unused_numbers=[name for name in reading.unused_numbers if name == "Score"]))
    draft = replace(Draft.of(table[ends[0]], table[ends[1]]), taxon=taxon)
    draft.aliases = names_of_nodes(table, others, lambda cell: cell.split("|"))
    draft.symbols = {node: node for node in draft.nodes}
    return fields.attached(draft, roles, table.columns, table.lines, options)


def read_reactome(source: Source, options: NetworksOptions) -> Draft:
    layout = database_layout(source, "reactome-pairs")
    ends = [layout.need(f"interactor{side}uniprotid") for side in "12"]
    others = [
        (end, layout.find(f"interactor{side}{kind}geneid"))
        for end, side in zip(ends, "12", strict=True)
        for kind in ("ensembl", "entrez")
    ]
    other_ids = [column for _, column in others]
    fields = replace(Fields.of(layout, (*ends, *other_ids)), numeric=[])
    roles = fields.roles(options, kind=layout.find("interactiontype"))
    table = read_table(layout, (*ends, *roles, *other_ids))
    table.drop_malformed(table.any_empty(*ends), "two interactors", database=True)
    for end in ends:
        table.drop(table[end].where(lambda cell: not cell.lower().startswith(_UNIPROT)), "rows_not_of_proteins_dropped")
    for end in ends:
        table.columns[end] = table[end].map(lambda cell: cell[len(_UNIPROT) :])
    source.record.note(
        "Reactome infers these pairs from its own complexes and reactions, so they cannot test its pathways."
    )
    reading = layout.reading(
        "reactome-pairs", source=ends[:1], target=ends[1:], **{"other ids": other_ids}, **roles.used()
    )
    source.record.read(replace(reading, unused_numbers=[]))
    draft = Draft.of(table[ends[0]], table[ends[1]])
    draft.aliases = names_of_nodes(table, others, lambda cell: [name.rpartition(":")[2] for name in cell.split("|")])
    return fields.attached(draft, roles, table.columns, table.lines, options)
