"""The rows that an annotation leaves out: by evidence, relation, reference and organism."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from metatest.io.annotations.building import Request
from metatest.io.annotations.evidence_codes import CODES, RELATIONS, evidence_code
from metatest.io.annotations.options import AnnotationOptions, listed
from metatest.io.matching.lookup import NO_MATCH
from metatest.io.tables.column import Column
from metatest.io.tables.table import Table
from metatest.model.arrays import Mask
from metatest.model.errors import listing
from metatest.model.organisms import mixture_note, taxon_id

# ND says that nothing is known. IPI is inferred from interactions: the very edges under test.
EXCLUDED_EVIDENCE = ("ND", "IPI")
_DROPPED_KEYS = {"ND": "nd_rows_dropped", "IPI": "ipi_rows_dropped"}
_LOOSE_RELATIONS = {"colocalizes_with": "colocalising_rows_kept", "acts_upstream_of": "upstream_rows_kept"}
_PUBMED = re.compile(r"^(pmid|pubmed)\s*:?\s*")


def filter_qualifiers(table: Table, qualifier: int, options: AnnotationOptions) -> None:
    """Drop NOT rows and the relations that the user excludes. A relation's name covers those that begin with it."""
    excluded = [RELATIONS.get(name, name.lower()) for name in listed(options.exclude_relations)]
    if unknown := [name for name in excluded if name not in RELATIONS.values()]:
        raise table.source.error(f"{listing(unknown)} is not a relation. They are {listing(RELATIONS.values(), 20)}.")
    table.drop(table[qualifier].where(lambda cell: "NOT" in re.split(r"[|\s]", cell.upper())), "not_rows_dropped")
    if excluded:
        table.source.record.filter(exclude_relations=excluded)
        table.drop(table[qualifier].where(lambda cell: _has_relation(cell, excluded)), "rows_excluded_by_relation")


def count_loose_relations(table: Table, qualifier: int) -> None:
    for relation, key in _LOOSE_RELATIONS.items():
        counts = table[qualifier].counts().items()
        table.source.record.count(key, sum(number for cell, number in counts if _has_relation(cell, [relation])))


def _has_relation(cell: str, relations: Sequence[str]) -> bool:
    return any(relation in cell.lower().replace(" ", "_") for relation in relations)


def filter_evidence(table: Table, evidence: int, options: AnnotationOptions) -> None:
    table.columns[evidence] = table[evidence].map(evidence_code)
    record, present = table.source.record, table[evidence].values
    only = set(map(evidence_code, listed(options.evidence)))
    excluded = set(map(evidence_code, listed(options.exclude_evidence)))
    if options.exclude_evidence is None and not only:
        excluded = set(EXCLUDED_EVIDENCE)
    if unknown := (only | excluded) - CODES - set(present):
        raise table.source.error(
            f"{listing(sorted(unknown))} is not an evidence code. It has {listing(sorted(present), 30)}."
        )
    record.filter(exclude_evidence=sorted(excluded))
    for code in sorted(excluded):
        table.drop(table[evidence].where(code.__eq__), _DROPPED_KEYS.get(code, "rows_excluded_by_evidence"))
    if only:
        record.filter(evidence=listed(options.evidence))
        table.drop(table[evidence].where(lambda code: code not in only), "rows_excluded_by_evidence")
    if "IPI" in table[evidence].values:
        record.note("IPI annotations were kept. They are inferred from interactions, so the test may be circular.")
    if unplaced := [code for code in table[evidence].values if code.startswith("ECO:")]:
        record.note(f"Evidence without a known GO code was kept: {listing(unplaced)}. It can be excluded by its id.")


def _references(cell: str) -> set[str]:
    """PubMed ids lose their prefix, since databases spell it differently or leave it out."""
    pieces = re.split(r"[|;,]", re.sub(r"\([a-z -]+\)", "", cell.lower()))
    return {_PUBMED.sub("", piece.strip()).removeprefix("doi:") for piece in pieces} - {""}


def citing(table: Table, references: int | None, options: AnnotationOptions) -> Mask:
    """The rows that cite a paper in `exclude_references`."""
    wanted = {name for text in listed(options.exclude_references) for name in _references(text)}
    if not wanted or references is None:
        return np.zeros(len(table), dtype=bool)
    table.source.record.filter(exclude_references=listed(options.exclude_references))
    if absent := wanted.difference(*map(_references, table[references].values)):
        table.source.record.note(f"Nothing in {table.source.name} cites {listing(sorted(absent))}.")
    return table[references].where(lambda cell: wanted & _references(cell))


def filter_organism(table: Table, taxon: int, ids: Sequence[int], request: Request) -> None:
    """Keep one organism as early as it is known, since some files hold thousands. Otherwise the join chooses."""
    table.columns[taxon] = taxa = table[taxon].map(lambda cell: taxon_id(cell.split("|")[0]))
    if len(taxa.values) == 1:
        return
    wanted = _wanted_taxon(taxa, [table[column] for column in ids], request)
    if wanted in taxa.values:
        table.drop(taxa.where(lambda value: value != wanted), "rows_of_other_organisms")
        table.source.record.filter(taxon=wanted)
        table.source.record.note(mixture_note(table.source.name, len(taxa.values), str(wanted)))


def _wanted_taxon(taxa: Column, ids: Sequence[Column], request: Request) -> str | None:
    if request.options.taxon is not None:
        return taxon_id(request.options.taxon)
    if (evidence := request.evidence) is None:
        return None
    if evidence.nodes.taxon is not None:
        return evidence.nodes.taxon
    votes = np.zeros(len(taxa.values), dtype=np.int64)
    for column in ids:
        # Exact spelling tells human BCL6 from mouse Bcl6.
        known = column.where(evidence.is_node)
        if not known.any() and evidence.id_maps:
            known = evidence.find(column.values)[column.codes] != NO_MATCH
        pairs = np.unique(np.stack([taxa.codes[known], column.codes[known]]), axis=1)
        votes += np.bincount(pairs[0], minlength=len(votes))
    # A few ids may match another organism by accident.
    return taxa.values[int(votes.argmax())] if votes.max() > evidence.n_nodes / 4 else None
