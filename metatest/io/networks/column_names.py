"""What the names in a header say about the two ends of an edge."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from metatest.io.tables.layout import keyword

Relation = Literal["plain", "directed", "two-sided"]

# Words that a node column's name is made of, beside the mark of its end.
_NODE_WORDS = (
    "node|vertex|gene|protein|prot|interactor|participant|partner|entity|orf|locus|neuron|cell|person|user|actor|item"
    "|id|identifier|name|symbol|official|systematic|preferred|root|body|code|accession|acc|ac"
    "|uniprot|uniprotkb|swissprot|entrez|ensembl|ensg|hgnc|refseq|ncbi"
)
_NAMES_A_NODE = re.compile(f"(?:{_NODE_WORDS})*").fullmatch
_SYMBOL = re.compile(r"symbol|genename|preferredname|(bait|prey)gene$").search
_TERM = re.compile(
    r"(complex|term|go|goterm|pathway|geneset|set|label|annotation|group|cluster|community|module|block|class|category)"
    r"(id|name)?"
).fullmatch
_WEIGHT = re.compile(r"(edge|link|tie|e)?weights?").fullmatch
_SCORE = re.compile(
    r"(combined|confidence)?score|weight|confidence(value)?|prob(ability)?|value|pint(eraction)?"
).fullmatch
_KIND = re.compile(r"(edge|link|interaction|relation)?type|interaction|relation(ship)?|kind").fullmatch
_SERIES = re.compile(r"(v|x|c|col|column|var|field|f)\d+").fullmatch

# Marks that tell two columns apart when the rest of their names is the same.
_MARKS = (
    *(("1", "2"), ("a", "b"), ("x", "y"), ("i", "j"), ("u", "v"), ("one", "two"), ("first", "second")),
    *(("left", "right"), ("start", "end"), ("row", "col"), ("row", "column"), ("parent", "child")),
)
# The words for each end, and what the pair says about the network.
_ROLES: tuple[tuple[str, str, Relation], ...] = (
    ("bait|target|hook", "prey", "directed"),
    ("bait", "hit|interactor", "directed"),
    ("tf|transcriptionfactor|regulator|regulatory|mirna", "target|targetgene|gene|regulated", "directed"),
    ("kinase|enzyme", "substrate|target", "directed"),
    ("pre|presynaptic", "post|postsynaptic", "directed"),
    ("sender", "receiver|recipient", "directed"),
    ("citing", "cited", "directed"),
    ("ligand", "receptor", "directed"),
    ("resource|prey", "consumer|predator", "directed"),
    ("drug|compound|chemical", "target|gene|protein|disease", "two-sided"),
    ("gene", "disease", "two-sided"),
    ("plant", "pollinator|animal|visitor", "two-sided"),
    ("host", "parasite|pathogen|virus|phage", "two-sided"),
    ("user|customer", "item|movie|product", "two-sided"),
    ("person|actor|author", "event|movie|film|paper", "two-sided"),
    ("source|src|origin", "target|tgt|trg|dst|dest|destination|sink", "plain"),
    ("from", "to", "plain"),
    ("head", "tail", "plain"),
    ("subject", "object", "plain"),
    ("query", "array|target|subject", "plain"),
    ("ego", "alter", "plain"),
)
_LONGEST_NAME = 48  # longer text is prose, and would be slow to match
_MOST_COLUMNS = 200  # a wider table is a matrix, whose names are ids


class NamedEnds(NamedTuple):
    """`sure` names are those of nodes, where others only mirror each other. `bare` ones say nothing but the end."""

    first: int
    second: int
    relation: Relation
    sure: bool
    bare: bool = False


def named_ends(names: Sequence[str]) -> list[NamedEnds]:
    """Every pair of columns whose names could be those of an edge's ends.

    >>> [(ends.first, ends.second, ends.relation) for ends in named_ends(["Prey ID", "score", "Bait ID"])]
    [(2, 0, 'directed')]
    """
    words = [word if len(word) <= _LONGEST_NAME else "" for word in map(keyword, names[:_MOST_COLUMNS])]
    pairs: dict[frozenset[int], NamedEnds] = {}
    for ends in (*_by_role(words), *_mirrored(words)):
        pairs.setdefault(frozenset(ends[:2]), ends)
    return list(pairs.values())


def _by_role(words: list[str]) -> Iterator[NamedEnds]:
    for firsts, seconds, relation in _ROLES:
        for first, second in itertools.product(_playing(firsts, words), _playing(seconds, words)):
            if first != second:
                bare = words[first] in firsts.split("|") and words[second] in seconds.split("|")
                yield NamedEnds(first, second, relation, True, bare)


def _playing(role: str, words: list[str]) -> list[int]:
    """The columns whose names are one of the role's words, with nothing around it but words for nodes."""
    return [
        column
        for column, word in enumerate(words)
        for mark in role.split("|")
        if mark in word and all(map(_NAMES_A_NODE, word.split(mark, 1)))
    ]


def _mirrored(words: list[str]) -> Iterator[NamedEnds]:
    position = {word: column for column, word in reversed(list(enumerate(words)))}
    marks = [*_MARKS, ("source", "target"), ("from", "to")]
    for first, word in enumerate(words):
        for mark, other in marks:
            for match in re.finditer(mark, word):
                before, after = word[: match.start()], word[match.end() :]
                third = {"1": "3", "a": "c", "x": "z"}.get(mark)
                if before + other + after in position and (third is None or before + third + after not in position):
                    stem = before + after
                    sure = bool(stem and _NAMES_A_NODE(stem)) or word == "v1"
                    bare = stem in ("node", "gene", "protein")
                    yield NamedEnds(first, position[before + other + after], "plain", sure, bare)


def is_series(names: Sequence[str]) -> bool:
    """Whether these are the names that R and spreadsheets give columns: V1, V2 and so on."""
    words = [keyword(name) for name in names if name]
    stems = {word.rstrip("0123456789") for word in words}
    numbers = [word.removeprefix(min(stems)) for word in words]
    counts_up = any(numbers == [str(start + step) for step in range(len(words))] for start in (0, 1))
    return len(words) > 1 and len(stems) == 1 and all(map(_SERIES, words)) and counts_up


def names_a_symbol(name: str) -> bool:
    return bool(_SYMBOL(keyword(name)))


def names_a_weight(name: str) -> bool:
    return bool(_WEIGHT(keyword(name)))


def names_a_score(name: str) -> bool:
    return bool(_SCORE(keyword(name)))


def names_a_kind(name: str) -> bool:
    return bool(_KIND(keyword(name)))


def names_a_total(name: str) -> bool:
    return keyword(name) in ("total", "totals", "grandtotal", "sum", "all")


def names_a_term(name: str) -> bool:
    return bool(_TERM(keyword(name)))


def names_an_id(name: str) -> bool:
    word = keyword(name)
    return 0 < len(word) <= _LONGEST_NAME and bool(_NAMES_A_NODE(word))
