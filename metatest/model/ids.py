"""Ids and labels as text, in an order that does not depend on the input's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from metatest.model.arrays import Ints

_MOST_DIGITS = 19  # more would overflow 64 bits
_FLOATS = (float, np.floating)
_TAXON_PREFIX = re.compile(r"\d+\.(?=.*[A-Za-z])")
# A protein's isoform or chain, a version of an Ensembl or RefSeq id, and a whole number saved as a float.
_DECORATED = re.compile(
    r"(?:(?i:uniprot(?:kb)?):)?([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?(?:-PRO_\d+)?"
    r"|(ENS[A-Z]+\d{11}|[NXWY][MPR]_\d+)\.\d+"
    r"|(\d+)\.0"
)


@dataclass(frozen=True, eq=False)
class NodeIds:
    """The ids that an annotation is matched to: a network's nodes, or the entries of another annotation.

    `ids` is in the order of the match. `in_order` lists them as labels without ids would, and `ordered` says whether
    their source stated that order. `aliases` holds their other names.
    """

    name: str
    ids: tuple[str, ...]
    in_order: tuple[str, ...]
    ordered: bool = False
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    taxon: str | None = None


def as_text(value: object) -> str:
    """The text of an id or a label; empty if it is missing. A whole float loses its `.0`.

    >>> [as_text(value) for value in (1, 1.0, " NA ", None, float("nan"))]
    ['1', '1', 'NA', '', '']
    """
    if isinstance(value, str):
        return value.strip()
    if type(value) is int:
        return str(value)
    if isinstance(value, _FLOATS):
        return "" if np.isnan(value) else str(int(value)) if float(value).is_integer() else str(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    return str(value)


def is_whole_number(text: str) -> bool:
    return text.isascii() and text.isdigit()


def sorted_order(ids: Sequence[str]) -> Ints:
    """Positions that sort ids: whole numbers first and by value, then the rest as text."""
    if (numbers := whole_numbers(ids)) is not None:
        return np.lexsort((numbers, np.fromiter(map(len, ids), np.int64, len(ids))))
    keys = [(len(text), text) if is_whole_number(text) else (2**31, text) for text in ids]
    return np.array(sorted(range(len(ids)), key=keys.__getitem__), dtype=np.int64)


def counted_off(ids: Sequence[str]) -> list[str] | None:
    """The ids in order, if they are one prefix and every number from 0 or from 1.

    >>> counted_off(["v2", "v3", "v1"]), counted_off(["RPL1", "RPL3"])
    (['v1', 'v2', 'v3'], None)
    """
    prefix = ids[0].rstrip("0123456789")
    for first in (0, 1):
        expected = [f"{prefix}{number}" for number in range(first, first + len(ids))]
        if set(expected) == set(ids):
            return expected
    return None


def without_taxon(name: str) -> str:
    """Remove STRING's taxon prefix.

    >>> without_taxon("4932.YAL001C"), without_taxon("3.14")
    ('YAL001C', '3.14')
    """
    prefix = _TAXON_PREFIX.match(name)
    return name[prefix.end() :] if prefix else name


def plain_id(name: str) -> str:
    """The id of the gene or protein itself, without an isoform, a chain or a version.

    >>> [plain_id(name) for name in ("P04637-2", "uniprotkb:P04637", "9606.ENSP00000269305.4", "3.0", "NKX2-5")]
    ['P04637', 'P04637', 'ENSP00000269305', '3', 'NKX2-5']
    """
    if name.isalnum():
        return name
    name = without_taxon(name)
    parts = _DECORATED.fullmatch(name)
    return parts[1] or parts[2] or parts[3] if parts else name


def loose(name: str) -> str:
    """The spelling under which all forms of an id meet."""
    return plain_id(name).casefold()


def whole_numbers(ids: Sequence[str]) -> Ints | None:
    """The ids as numbers, if all of them are whole numbers."""
    if not ids or not is_whole_number(ids[0]) or not is_whole_number("".join(ids)):
        return None
    if "" in ids or max(map(len, ids)) >= _MOST_DIGITS:
        return None
    return np.fromiter(map(int, ids), np.int64, len(ids))


def look_alikes(ids: Sequence[str]) -> list[str]:
    """The ids that differ from another only in case, or by a last full stop or ".0".

    >>> look_alikes(["a", "A", "2", "2.0", "7", "007"])
    ['2', '2.0', 'A', 'a']
    """
    folded = [text.casefold().removesuffix(".0").removesuffix(".") for text in ids]
    counts = Counter(folded)
    return sorted(text for text, key in zip(ids, folded, strict=True) if counts[key] > 1)
