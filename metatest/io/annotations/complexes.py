"""Protein complexes and pathways in the formats of Complex Portal, CORUM, CYC2008 and Reactome."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from metatest.io.annotations.building import Request, annotation_of, names_by_id
from metatest.io.annotations.evidence_codes import evidence_code
from metatest.io.annotations.filters import citing, filter_evidence, filter_organism
from metatest.io.tables.column import Column
from metatest.io.tables.formats import database_layout
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table, note_dates, read_table
from metatest.model.annotation import Annotation
from metatest.model.ids import plain_id
from metatest.model.organisms import taxon_id

CIRCULAR = (
    "These complexes were predicted from interaction data, so the test may be circular. If this network was among "
    "those data, use derived=True (--derived)."
)
_NOT_PROTEINS = ("CHEBI:", "URS", "CPX-", "EBI-")
_PREDICTED = re.compile(r"ECO:0008004|ECO:0007653|machine learning|automatic", re.IGNORECASE)
_INTERACTION_METHODS = re.compile(r"MI:\d|affinity|hybrid|purification|reconstituted|crystal|western", re.IGNORECASE)
_REACTOME_END = ("pathway", "address", "pathway name", "evidence", "species")


class _Member(NamedTuple):
    term: str
    taxon: str
    protein: str
    symbol: str = ""


def _of_members(source: Source, members: list[_Member], names: dict[str, str]) -> dict[str, Annotation]:
    """A protein has one entry in each organism."""
    if not members:
        raise source.error("no complex in it lists a protein.")
    keys = Column.of(f"{member.taxon}\t{member.protein}" for member in members)
    annotation = annotation_of(source, source.stem, keys, Column.of(member.term for member in members))
    taxa, entries = zip(*(key.split("\t", 1) for key in keys.values), strict=True)
    symbols = [pair for pair in keys.pairs(Column.of(member.symbol for member in members)) if pair[1]]
    return {source.stem: replace(annotation, entries=entries, taxa=taxa, symbols=symbols, term_names=names)}


def read_complex_portal(request: Request) -> dict[str, Annotation]:
    source, layout = request.source, database_layout(request.source, "complex-portal")
    accession, name, taxon = (layout.need(word) for word in ("complexac", "recommendedname", "taxonomyidentifier"))
    # The expanded list has the proteins of nested complexes too.
    parts = layout.need("expandedparticipantlist", "identifiersandstoichiometryofmoleculesincomplex")
    evidence, references = layout.find("evidencecode"), layout.find("crossreferences")
    filters = [taxon, evidence, references]
    source.record.read(layout.reading("complex-portal", node=[parts], label=[accession, name], filter=filters))
    table = read_table(layout, (accession, name, parts, *filters))
    bad = table.any_empty(accession, name, taxon, parts) | table.overlong
    table.drop_malformed(bad, "an accession and participants", database=True)
    table.drop(citing(table, references, request.options), "complexes_excluded_by_reference")
    if evidence is not None:
        _filter_predicted(table, evidence, bool(request.options.predicted))
    members = []
    for term, organism, cell in zip(*(table[column].texts() for column in (accession, taxon, parts)), strict=True):
        # P1(2)|[P2,P3](1): stoichiometry in parentheses, sets of alternatives in brackets.
        for participant in re.findall(r"[^|,\[\]\s]+", re.sub(r"\([^)]*\)", "", cell)):
            if participant.startswith(_NOT_PROTEINS) or participant == "-":
                source.record.count("participants_not_proteins", 1)
            else:
                members.append(_Member(term, taxon_id(organism), re.sub(r"-(PRO_)?\d+$", "", participant)))
    return _of_members(source, members, names_by_id(table[accession], table[name]))


def _filter_predicted(table: Table, evidence: int, keep: bool) -> None:
    record, predicted = table.source.record, table[evidence].where(_PREDICTED.search)
    if keep and predicted.any():
        record.count("predicted_complexes_kept", predicted.sum())
        record.note(CIRCULAR)
    elif predicted.all():
        raise record.error(
            "all of its complexes were predicted from interaction data, which would make the test circular. "
            "To keep them, use predicted=True (--predicted)."
        )
    else:
        table.drop(predicted, "predicted_complexes_dropped")
    record.count("complexes_from_interactions", table[evidence].where(lambda cell: evidence_code(cell) == "IPI").sum())


def read_corum(request: Request) -> dict[str, Annotation]:
    source, layout = request.source, database_layout(request.source, "corum")
    number, name, taxon, genes = map(layout.need, ("complexid", "complexname", "organism", "subunitsgenename"))
    proteins, references = layout.need("subunitsuniprotids", "subunitsuniprotid"), layout.find("pubmedid", "pmid")
    method = layout.find("proteincomplexpurificationmethod", "purificationmethods", "purificationmethodsmiid")
    filters = [taxon, references, method]
    source.record.read(layout.reading("corum", node=[proteins], name=[genes], label=[number, name], filter=filters))
    table = read_table(layout, (number, name, proteins, genes, *filters))
    bad = table.any_empty(number, name, taxon, proteins)
    table.drop_malformed(bad, "a complex id, name, organism and subunits", database=True)
    table.drop(citing(table, references, request.options), "complexes_excluded_by_reference")
    _count_interaction_methods(table, number, method)
    terms, members = table[number].map("CORUM:{}".format), []
    for term, organism, *cells in zip(
        terms.texts(), *(table[c].texts() for c in (taxon, proteins, genes)), strict=True
    ):
        ids, symbols = (["" if piece.strip() == "None" else piece.strip() for piece in c.split(";")] for c in cells)
        # Names are paired with proteins by position, which is safe only when the lists are as long.
        for protein, symbol in zip(ids, symbols if len(symbols) == len(ids) else [""] * len(ids), strict=True):
            if protein or symbol:
                members.append(_Member(term, taxon_id(organism), re.sub(r"-\d+$", "", protein) or symbol, symbol))
            else:
                source.record.count("subunits_without_id", 1)
    return _of_members(source, members, names_by_id(terms, table[name]))


def _count_interaction_methods(table: Table, term: int, method: int | None) -> None:
    if method is not None:
        complexes = table[term][table[method].where(_INTERACTION_METHODS.search)]
        table.source.record.count("complexes_from_interactions", len(complexes.values))


def read_cyc2008(request: Request) -> dict[str, Annotation]:
    source, layout = request.source, database_layout(request.source, "cyc2008")
    orf, name, term = map(layout.need, ("orf", "name", "complex"))
    references, method = layout.find("pubmedid"), layout.find("method")
    source.record.read(layout.reading("cyc2008", node=[orf], name=[name], label=[term], filter=[references, method]))
    table = read_table(layout, (orf, name, term, references, method))
    table.drop_malformed(table.any_empty(orf, term) | table.overlong, "an ORF, a name and a complex", database=True)
    note_dates(source, table[name], table.lines)
    # Only the first row of a complex has its reference.
    cited = set(table[term][citing(table, references, request.options)].values)
    source.record.count("complexes_excluded_by_reference", len(cited))
    table.drop(table[term].where(cited.__contains__), "rows_excluded_by_reference")
    _count_interaction_methods(table, term, method)
    rows = zip(table[term].texts(), table[orf].texts(), table[name].texts(), strict=True)
    yeast = taxon_id("yeast")
    return _of_members(source, [_Member(complex_, yeast, gene, symbol) for complex_, gene, symbol in rows], {})


def read_reactome(request: Request) -> dict[str, Annotation]:
    """UniProt2Reactome.txt and its kin. The files of physical entities have two more columns after the id."""
    source, layout = request.source, database_layout(request.source, "reactome")
    titles = ["id", *(("entity", "entity name") if layout.usual_width > 6 else ()), *_REACTOME_END]
    term, _, name, evidence, taxon = range(len(titles) - len(_REACTOME_END), len(titles))
    reading = replace(layout, header=titles).reading("reactome", node=[0], label=[term, name], filter=[evidence, taxon])
    source.record.read(reading)
    table = read_table(replace(layout, fixed_width=len(titles)), (0, term, name, evidence, taxon))
    bad = table.any_empty(0, taxon) | table[term].where(lambda cell: not cell.startswith("R-"))
    table.drop_malformed(bad, "an id, a pathway, its address and name, evidence and a species", database=True)
    filter_organism(table, taxon, [0], request)
    if request.options.evidence or request.options.exclude_evidence:
        filter_evidence(table, evidence, request.options)
    rows = zip(table[term].texts(), table[taxon].texts(), table[0].map(plain_id).texts(), strict=True)
    return _of_members(source, [_Member(*row) for row in rows], names_by_id(table[term], table[name]))
