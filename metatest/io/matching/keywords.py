"""What the title of a column says about the ids in it. Titles are given as keywords: lower case, letters and digits."""

import re

_THINGS = "node|vertex|gene|orf|protein|locus|uniprot(kb)?|ensembl(gene)?|ensg|entrez(gene)?|ncbigene|hgnc|member"
_NODES = re.compile(
    rf"({_THINGS}|subunit|participant|stringprotein|systematic)s?(stable)?(id|name|symbol|acc(ession)?|tag)?s?"
    r"|symbol|entry|query|accession|(shared)?name|id|index"
)
_IDS = re.compile(rf"({_THINGS}|pubmed|pmid).*|.*(ids?|names?|accessions?|symbols?|description|label|index)")
_SYMBOLS = re.compile(
    r"(gene|hgnc|approved|official)?symbol|(gene|preferred|standard|externalgene|target|display)name|genenamesprimary"
)
_NOT_IDS = re.compile(
    r"(seq|genomic)?chr(om(osome)?)?(scaffold)?(name|id)?|tax(on)?(id)?|(gene)?(start|end|length)(bp)?"
)


def names_nodes(word: str) -> bool:
    """Whether a title is one that a column of nodes usually has."""
    return _NODES.fullmatch(word) is not None


def names_ids(word: str) -> bool:
    """Whether a title is that of any kind of id or name, of nodes or not."""
    return names_nodes(word) or _IDS.fullmatch(word) is not None


def names_symbols(word: str) -> bool:
    return _SYMBOLS.fullmatch(word) is not None


def names_no_ids(word: str) -> bool:
    """Whether a title is that of numbers which could be mistaken for Entrez ids."""
    return _NOT_IDS.fullmatch(word) is not None
