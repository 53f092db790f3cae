"""Numbers and users' text, made fit to show."""

from __future__ import annotations

import itertools
import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any

# Controls can drive a terminal, bidirectional marks can reorder a line, and surrogates cannot be written.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: object) -> str:
    r"""Spell out the characters that would act rather than show.

    >>> print(visible("a\x1b[31m"))
    a\x1b[31m
    """
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def wrapped(text: object, width: int, most_lines: int = 2) -> list[str]:
    """The lines of a name. Only a name too long for them all loses anything, and then its end.

    >>> wrapped("small nuclear ribonucleoprotein complex", 26)
    ['small nuclear', 'ribonucleoprotein complex']
    """
    whole_words = textwrap.wrap(visible(text), width, break_long_words=False)
    lines = [piece for line in whole_words for piece in textwrap.wrap(line, width)]
    if len(lines) > most_lines:
        rest = visible(text).strip()
        for line in lines[: most_lines - 1]:
            rest = rest.removeprefix(line).lstrip()
        lines = [*lines[: most_lines - 1], shorten(rest, width)]
    return lines


def shorten(text: str, width: int) -> str:
    """Cut the end, after a whole word unless that would lose too much.

    >>> shorten("small nuclear ribonucleoprotein", 20)
    'small nuclear...'
    """
    if len(text) <= width:
        return text
    start = text[: width - 2]
    whole_words = start.rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > width / 2 else start[:-1]}..."


def number(value: Any) -> str:
    """About three significant digits, and every digit of the whole part.

    >>> number(43709.2), number(222.94), number(0.5), number(3.2e-5), number(None)
    ('43,709', '222.9', '0.50', '3.2e-05', '-')
    """
    if value is None or math.isnan(value):
        return "-"
    size = abs(value)
    if size and size < 1e-3:
        return f"{value:.1e}" if size > 1e-9 else "0.00"
    if size >= 1000:
        return f"{value:,.0f}"
    if size >= 10:
        return f"{value:.1f}"
    return f"{value:.3f}" if 0 < size < 0.1 else f"{value + 0.0:.2f}"


def score(value: float) -> str:
    """An agreement score, to two decimals: 1.00 only for identity, and no minus sign on zero."""
    return f"{min(round(value, 2), 0.99 if value < 1 - 1e-9 else 1) + 0.0:.2f}"


def probability(value: float | None) -> str:
    """Rounded up, so that a p-value never looks better than it is.

    >>> probability(0.0504), probability(0.0001), probability(1.0)
    ('0.051', '0.0001', '1')
    """
    if value is None or math.isnan(value):
        return "-"
    unit = 10.0 ** (math.floor(math.log10(max(value, 1e-300))) - 1)
    return f"{math.ceil(value / unit - 1e-6) * unit:.2g}"


def show_pvalue(pvalue: float, n_resamples: int) -> str:
    """The lowest p-value that the shuffles allow is a bound, and is shown as one."""
    return f"p {'<=' if is_lowest(pvalue, n_resamples) else '='} {probability(pvalue)}"


def is_lowest(pvalue: float | None, n_resamples: int) -> bool:
    """Whether no shuffle did as well as the real labels."""
    return pvalue is not None and pvalue * (n_resamples + 1) < 1.5


def share(value: float) -> str:
    """A percentage that reads 0% or 100% only when it is."""
    if math.isnan(value):
        return "-"
    if 0 < value <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= value < 1 else f"{round(value * 100)}%"


def plural(count: int, noun: str, nouns: str = "") -> str:
    """A count with its noun. `nouns` is for a plural that takes more than an s.

    >>> plural(1, "term holds", "terms hold"), plural(1200, "node")
    ('1 term holds', '1,200 nodes')
    """
    return f"{count:,} {noun if count == 1 else nouns or f'{noun}s'}"


def series(items: Sequence[object], most: int = 8) -> str:
    """A list in words, with a count of what does not fit.

    >>> series("abc"), series("abcde", 2)
    ('a, b and c', 'a, b and 3 more')
    """
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


# Shares of a whole read as percentages in every table, as they do in sentences. The TSV files hold fractions.
SHARE_COLUMNS = frozenset(
    {"explained", "explained_low", "explained_high", "coverage", "unexplained", "part", "share", "connected", "covered"}
)
_ITEMS_IN_A_CELL, _LETTERS_IN_A_CELL = 4, 50  # a list shows its first item, and more while they fit


def cell(value: Any, column: str) -> str:
    if isinstance(value, list):
        lengths = itertools.accumulate(len(str(item)) for item in value[:_ITEMS_IN_A_CELL])
        return visible(series(value, max(1, sum(length <= _LETTERS_IN_A_CELL for length in lengths))))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if value is None:
        return "-"
    if not isinstance(value, float):
        return visible(value)
    if column.startswith(("pvalue", "qvalue")):
        return probability(value)
    return share(value) if column in SHARE_COLUMNS else number(value)
