"""PSI-MITAB 2.5 to 2.8, as IntAct, BioGRID and others export it."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from metatest.io.networks.draft import Draft, first_names, names_of_nodes
from metatest.io.networks.fields import unwanted_kinds
from metatest.io.networks.options import NetworksOptions
from metatest.io.networks.organisms import filter_organism
from metatest.io.tables.column import Column
from metatest.io.tables.formats import database_layout
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table, read_table
from metatest.model.edges import pair_keys
from metatest.model.ids import is_whole_number

# Columns, from 0. Each pair is for the two interactors.
_IDS, _ALTERNATIVES, _ALIASES, _TAXA, _ROLES, _MOLECULES = (0, 1), (2, 3), (4, 5), (9, 10), (18, 19), (20, 21)
_TYPE, _SCORES, _NEGATIVE = 11, 14, 35

# Interaction types by MI id. The others are associations, direct interactions and enzymatic reactions.
_NOT_PHYSICAL = {
    **dict.fromkeys((208, *range(794, 803), *range(930, 936), *range(2368, 2403)), "genetic"),
    403: "colocalization",
    2364: "proximity",
    1110: "predicted",
    2286: "functional",
}
_GENETIC_WORDS = re.compile(r"genetic|sensu biogrid|synthetic|epista|phenotypic|suppression", re.IGNORECASE)
_PROTEIN, _PEPTIDE, _UNKNOWN, _GENE, _SMALL_MOLECULE, _PREY = 326, 327, 329, 250, 328, 498
_SMALL_MOLECULE_DATABASES = ("chebi", "chembl", "pubchem", "drugbank")
_OTHER_DATABASES = ("rnacentral", "mirbase", "complex")
_ENTREZ = re.compile(r"entrez|locuslink|ncbigene|geneid", re.IGNORECASE)
_PART = r'("[^"]*"|[^|:("]*)'
_FIELD = re.compile(rf'(?:^|\|){_PART}:("[^"]*"|[^|(]*)(?:\(("[^"]*"|[^|]*)\))?')


class _Field(NamedTuple):
    database: str
    value: str
    description: str

    @property
    def id(self) -> str:
        """A number means nothing without its database, and annotations use bare numbers for Entrez alone."""
        ambiguous = is_whole_number(self.value) and not _ENTREZ.search(self.database)
        return f"{self.database}:{self.value}" if ambiguous else self.value


def read_mitab(source: Source, options: NetworksOptions) -> Draft:
    layout = database_layout(source, "mitab")
    layer = None if options.by is None else layout.choose(options.by)
    has_weights = options.weighting in ("named", "any")
    scores = [_SCORES] if options.filters_scores or has_weights else []
    optional = [
        column for column in (*_MOLECULES, _NEGATIVE, *(_ROLES if options.directed else ())) if column < layout.width
    ]
    table = read_table(layout, (*_IDS, *_ALTERNATIVES, *_ALIASES, *_TAXA, _TYPE, layer, *scores, *optional))
    bad = table.any_empty(*_IDS, *_TAXA) | table[0].where(lambda cell: ":" not in cell and cell != "-")
    table.drop_malformed(bad, "two database:id interactors and their taxids", database=True)
    _keep_interactions(table, options.kinds or ["physical"])
    first_taxa, second_taxa = (table[column].map(_first_value) for column in _TAXA)
    taxon = filter_organism(table, first_taxa, second_taxa, options.taxon)
    for end in _IDS:
        table.columns[end] = table[end].map(_first_id)
    draft = replace(Draft.of(table[0], table[1]), taxon=taxon)
    names = [*zip(_IDS, _ALTERNATIVES, strict=True), *zip(_IDS, _ALIASES, strict=True)]
    draft.aliases, draft.symbols = (
        names_of_nodes(table, names, _names),
        first_names(names_of_nodes(table, names, _symbols)),
    )
    if _ROLES[1] in table.columns:
        first_is_prey, second_is_prey = (table[column].where(lambda cell: _PREY in _terms(cell)) for column in _ROLES)
        turned = first_is_prey & ~second_is_prey
        draft.sources[turned], draft.targets[turned] = draft.targets[turned], draft.sources[turned]
    if options.filters_scores:
        draft.scores = _scores(table, str(options.score_column or "score")).numbers()
    if layer is not None:
        draft.layers = table[layer].map(
            lambda cell: next((field.description or field.value for field in _fields(cell)), cell)
        )
    used = {
        "other ids": [*_ALTERNATIVES, *_ALIASES],
        "organism": _TAXA,
        "kind": [_TYPE],
        "score": scores,
        "layer": [layer],
    }
    wide = layout if layout.width > _SCORES else replace(layout, header=None, fixed_width=_SCORES + 1)
    source.record.read(replace(wide.reading("mitab", source=[0], target=[1], **used), unused_numbers=[]))
    return _weighted(draft, table, options) if has_weights else draft


def _keep_interactions(table: Table, wanted: list[str]) -> None:
    for end in _IDS:
        table.drop(table[end].where("-".__eq__), "rows_with_one_interactor_dropped")
    if _NEGATIVE in table.columns:
        table.drop(table[_NEGATIVE].where(lambda cell: cell.lower() == "true"), "negative_interactions_dropped")
    table.drop(unwanted_kinds(table.source.record, table[_TYPE].map(_kind), wanted), "rows_of_other_kinds_dropped")
    keeps_all = "all" in map(str.lower, wanted)
    databases = _SMALL_MOLECULE_DATABASES if keeps_all else (*_SMALL_MOLECULE_DATABASES, *_OTHER_DATABASES)
    for end, molecule in zip(_IDS, _MOLECULES, strict=True):
        other = table[end].where(lambda cell: cell.lower().startswith(databases))
        if molecule in table.columns and keeps_all:
            other |= table[molecule].where(lambda cell: _SMALL_MOLECULE in _terms(cell))
        elif molecule in table.columns:
            # A genetic interaction is between genes.
            is_gene = table[molecule].where(lambda cell: _GENE in _terms(cell))
            excused = is_gene & table[_TYPE].where(lambda cell: _kind(cell) == "genetic")
            other |= table[molecule].where(lambda cell: _terms(cell) - {_PROTEIN, _PEPTIDE, _UNKNOWN}) & ~excused
        table.drop(other, "rows_not_of_proteins_dropped")


def _weighted(draft: Draft, table: Table, options: NetworksOptions) -> Draft:
    """Each piece of evidence repeats the score of its pair, so equal scores count once."""
    name = str(options.weights) if options.weighting == "named" else "score"
    cells = _scores(table, name)
    draft.weights, draft.weighting = cells.numbers(), f"the score {name!r}"
    if np.isnan(draft.weights).all():
        raise table.source.error(f"no row has a score called {name!r}, such as intact-miscore.")
    keys = [pair_keys(draft.sources, draft.targets, len(draft.nodes), bool(options.directed)), cells.codes]
    if draft.layers is not None:
        keys.append(draft.layers.codes)
    repeated = np.ones(len(draft), dtype=bool)
    repeated[np.unique(np.column_stack(keys), axis=0, return_index=True)[1]] = False
    return draft.without(repeated, "repeated_edges_merged", table.source.record)


def _fields(cell: str) -> list[_Field]:
    """The parts of each database:value(description), where any part may be in quotes."""
    return [
        _Field(database.strip('"'), value.strip('" '), text.strip('"'))
        for database, value, text in _FIELD.findall(cell)
    ]


def _terms(cell: str) -> set[int]:
    return {int(number) for number in re.findall(r"MI:(\d{4})", cell)}


def _kind(cell: str) -> str:
    """Physical if any of the row's types is. Words decide only for ids that we do not list."""
    kinds = {
        next((_NOT_PHYSICAL[term] for term in _terms(part) if term in _NOT_PHYSICAL), None)
        or ("genetic" if _GENETIC_WORDS.search(part) else "physical")
        for part in cell.split("|")
    }
    return "physical" if "physical" in kinds else min(kinds)


def _first_value(cell: str) -> str:
    return next((field.value for field in _fields(cell) if field.value), cell)


def _first_id(cell: str) -> str:
    return next((field.id for field in _fields(cell) if field.value), cell)


def _names(cell: str) -> list[str]:
    return [field.id for field in _fields(cell) if "synonym" not in field.description]


def _symbols(cell: str) -> list[str]:
    """IntAct marks the gene name. BioGRID gives it first among the Entrez names that have no mark."""
    fields = _fields(cell)
    unmarked = [field.value for field in fields if _ENTREZ.search(field.database) and not field.description]
    marked = [field.value for field in fields if field.description == "gene name"]
    return (marked or [name for name in unmarked if not is_whole_number(name)])[:1]


def _scores(table: Table, name: str) -> Column:
    """The scores of one kind; "score" also finds IntAct's intact-miscore, and a bare number, as HIPPIE gives."""

    def score(cell: str) -> str:
        named = (
            field.value for field in _fields(cell) if field.database == name or field.database.endswith(f"mi{name}")
        )
        return next(named, cell if name == "score" and ":" not in cell else "")

    return table[_SCORES].map(score)
