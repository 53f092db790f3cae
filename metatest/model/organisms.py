"""Model organisms, under the names and taxon ids that each database uses."""

from __future__ import annotations

from typing import NamedTuple


class Organism(NamedTuple):
    name: str
    species: str
    taxon: str  # as in GO, BioGRID and Complex Portal
    string_taxon: str
    gaf: str


ORGANISMS = {
    organism.name: organism
    for organism in (
        Organism("yeast", "Saccharomyces cerevisiae", "559292", "4932", "YEAST-mod"),
        Organism("human", "Homo sapiens", "9606", "9606", "HUMAN-uniprot"),
        Organism("mouse", "Mus musculus", "10090", "10090", "MOUSE-mod"),
        Organism("rat", "Rattus norvegicus", "10116", "10116", "RAT-mod"),
        Organism("fly", "Drosophila melanogaster", "7227", "7227", "DROME-mod"),
        Organism("worm", "Caenorhabditis elegans", "6239", "6239", "CAEEL-mod"),
        Organism("zebrafish", "Danio rerio", "7955", "7955", "DANRE-mod"),
        Organism("arabidopsis", "Arabidopsis thaliana", "3702", "3702", "ARATH-mod"),
        Organism("pombe", "Schizosaccharomyces pombe", "284812", "284812", "SCHPO-mod"),
    )
}

_TAXA = {"4896": "284812"} | {
    alias.lower(): organism.taxon
    for organism in ORGANISMS.values()
    for alias in (organism.name, organism.species, organism.string_taxon)
}


def taxon_id(name: object) -> str:
    """One spelling for each organism. Unknown organisms keep their own.

    >>> taxon_id("Yeast"), taxon_id(4932), taxon_id("taxon:9606")
    ('559292', '559292', '9606')
    """
    text = str(name).strip().lower().removeprefix("taxon:").removeprefix("ncbitaxon:")
    return _TAXA.get(text, text)


def describe_taxon(taxon: str) -> str:
    names = [organism.name for organism in ORGANISMS.values() if organism.taxon == taxon]
    return f"{names[0]} (taxon {taxon})" if names else f"taxon {taxon}"


def mixture_note(name: str, n_organisms: int, taxon: str) -> str:
    return (
        f"{name} mixes {n_organisms:,} organisms; using {describe_taxon(taxon)}. Choose another with taxon= (--taxon)."
    )
