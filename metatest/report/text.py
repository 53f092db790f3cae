"""Numbers and users' text, made fit to show."""

from __future__ import annotations

import math
import re
from typing import Any

# Controls can drive a terminal, bidirectional marks can reorder a line, and surrogates cannot be written.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: object) -> str:
    r"""Spell out the characters that would act rather than show.

    >>> print(visible("a\x1b[31m"))
    a\x1b[31m
    """
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def shorten(text: str, width: int) -> str:
    """Cut the middle: long GO names share their beginnings, and differ at their ends."""
    if len(text) > 3 * width:  # a list, or prose
        return text[: width - 3] + "..."
    return text if len(text) <= width else f"{text[: width * 3 // 5 - 2]}...{text[-(width - width * 3 // 5 - 1) :]}"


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
    return (
        f"{value:,.0f}"
        if size >= 1000
        else f"{value:.1f}"
        if size >= 10
        else f"{value + 0.0:.{2 if size >= 0.1 or not size else 3}f}"
    )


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
    return f"p {'<=' if pvalue <= 1 / (n_resamples + 1) else '='} {probability(pvalue)}"


def share(value: float) -> str:
    """A percentage that reads 0% or 100% only when it is."""
    return "<1%" if 0 < value < 0.005 else ">99%" if 0.995 <= value < 1 else f"{value:.0%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cell(value: Any, column: str) -> str:
    if isinstance(value, list):
        return visible(", ".join(map(str, value)))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if value is None or isinstance(value, float):
        return probability(value) if column.startswith(("pvalue", "qvalue")) else number(value)
    return visible(value)
