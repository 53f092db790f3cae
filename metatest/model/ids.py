"""Ids and labels as text, in an order that does not depend on the input's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from metatest.model.arrays import Ints

_FLOATS = (float, np.floating)
_TAXON_PREFIX = re.compile(r"\d+\.(?=.*[A-Za-z])")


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
    if all(0 < len(text) < 19 for text in ids) and is_whole_number("".join(ids)):
        return np.lexsort((list(map(int, ids)), list(map(len, ids))))
    keys = [(len(text), text) if is_whole_number(text) else (2**31, text) for text in ids]
    return np.array(sorted(range(len(ids)), key=keys.__getitem__), dtype=np.int64)


def without_taxon(name: str) -> str:
    """Remove STRING's taxon prefix.

    >>> without_taxon("4932.YAL001C"), without_taxon("3.14")
    ('YAL001C', '3.14')
    """
    prefix = _TAXON_PREFIX.match(name)
    return name[prefix.end() :] if prefix else name


def look_alikes(ids: Sequence[str]) -> list[str]:
    """The ids that differ from another only in case, or by a last full stop or ".0".

    >>> look_alikes(["a", "A", "2", "2.0", "7", "007"])
    ['2', '2.0', 'A', 'a']
    """
    folded = [text.casefold().removesuffix(".0").removesuffix(".") for text in ids]
    counts = Counter(folded)
    return sorted(text for text, key in zip(ids, folded, strict=True) if counts[key] > 1)
