"""Protein complexes in the formats of Complex Portal, CORUM and CYC2008."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from metatest.io.annotations.label_tables import annotation_of
from metatest.io.annotations.options import AnnotationOptions
from metatest.io.tables.column import Column
from metatest.io.tables.formats import database_layout
from metatest.io.tables.source import Source
from metatest.io.tables.table import note_dates, read_table
from metatest.model.annotation import Annotation
from metatest.model.organisms import taxon_id

_NOT_PROTEINS = ("CHEBI:", "URS", "CPX-", "EBI-")


def _complexes(
    source: Source, members: list[tuple[str, str, str, str]], names: dict[str, str]
) -> dict[str, Annotation]:
    """The annotation of (complex, taxon, protein, symbol) rows. A protein has one entry in each organism."""
    if not members:
        raise source.error("no complex in it lists a protein.")
    keys = Column.of(f"{taxon}\t{protein}" for _, taxon, protein, _ in members)
    annotation = annotation_of(source, source.stem, keys, np.arange(len(keys)), Column.of(row[0] for row in members))
    taxa, entries = zip(*(key.split("\t", 1) for key in keys.values), strict=True)
    symbols = [pair for pair in keys.pairs(Column.of(row[3] for row in members)) if pair[1]]
    return {source.stem: replace(annotation, entries=entries, taxa=taxa, symbols=symbols, term_names=names)}


def read_complex_portal(source: Source, _: AnnotationOptions) -> dict[str, Annotation]:
    layout = database_layout(source, "complex-portal")
    columns = [layout.need(word) for word in ("complexac", "recommendedname", "taxonomyidentifier")]
    # The expanded list has the proteins of nested complexes too.
    columns.append(layout.need("expandedparticipantlist", "identifiersandstoichiometryofmoleculesincomplex"))
    table = read_table(layout, columns)
    table.drop_malformed(table.any_empty(*columns) | table.overlong, "an accession and participants", database=True)
    members, names = [], {}
    for accession, name, taxon, cell in zip(*(table[column].texts() for column in columns), strict=True):
        names[accession] = name
        # P1(2)|[P2,P3](1): stoichiometry in parentheses, sets of alternatives in brackets.
        for participant in re.findall(r"[^|,\[\]\s]+", re.sub(r"\([^)]*\)", "", cell)):
            if participant.startswith(_NOT_PROTEINS) or participant == "-":
                source.provenance.count("participants that are not proteins skipped", 1)
            else:
                members.append((accession, taxon_id(taxon), re.sub(r"-(PRO_)?\d+$", "", participant), ""))
    return _complexes(source, members, names)


def read_corum(source: Source, _: AnnotationOptions) -> dict[str, Annotation]:
    layout = database_layout(source, "corum")
    columns = [layout.need(word) for word in ("complexid", "complexname", "organism")]
    columns += [layout.need("subunitsuniprotids", "subunitsuniprotid"), layout.need("subunitsgenename")]
    table = read_table(layout, columns)
    table.drop_malformed(table.any_empty(*columns[:4]), "a complex id, name, organism and subunits", database=True)
    members, names = [], {}
    for number, name, organism, *cells in zip(*(table[column].texts() for column in columns), strict=True):
        names[f"CORUM:{number}"] = name
        proteins, genes = ([piece.strip() for piece in cell.split(";")] for cell in cells)
        # Names are paired with proteins by position, which is safe only when the lists are as long.
        for protein, gene in zip(proteins, genes if len(genes) == len(proteins) else [""] * len(proteins), strict=True):
            protein, gene = ("" if text == "None" else text for text in (protein, gene))
            if protein or gene:
                members.append((f"CORUM:{number}", taxon_id(organism), re.sub(r"-\d+$", "", protein) or gene, gene))
            else:
                source.provenance.count("subunits without an id skipped", 1)
    return _complexes(source, members, names)


def read_cyc2008(source: Source, _: AnnotationOptions) -> dict[str, Annotation]:
    layout = database_layout(source, "cyc2008")
    orf, name, term = (layout.need(word) for word in ("orf", "name", "complex"))
    table = read_table(layout, (orf, name, term))
    table.drop_malformed(table.any_empty(orf, term) | table.overlong, "an ORF, a name and a complex", database=True)
    note_dates(source, table[name], table.lines)
    rows = zip(table[term].texts(), table[orf].texts(), table[name].texts(), strict=True)
    return _complexes(source, [(complex_, taxon_id("yeast"), gene, symbol) for complex_, gene, symbol in rows], {})
