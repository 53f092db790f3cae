"""Logarithms of the counts that description lengths are made of."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.runtime.kernels import inlined, lean_kernel

_FACTORIALS = 2**17  # Stirling's series is exact to rounding long before this
_EXACT_PARTITIONS = 512  # past this total, the approximation errs by under 0.02 nats, and smoothly
_GRID_START, _GRID_STEP, _GRID_POINTS = -10.0, 1 / 256, 5120  # of ln(parts / sqrt(total)), for totals to 2^28


class Tables(NamedTuple):
    factorials: Floats
    partitions: Floats
    szekeres: Floats


@cache
def tables() -> Tables:
    from scipy.special import spence

    # Szekeres (1953): ln q(total, parts) is about ln f(u) - ln(total) + sqrt(total) g(u), at u = parts / sqrt(total).
    u = np.exp(_GRID_START + _GRID_STEP * np.arange(_GRID_POINTS))
    v = np.minimum(u * u, u)
    for _ in range(40):
        v = u * np.sqrt(spence(np.exp(-v)))
    tail = -np.expm1(-v)
    log_f = np.log(v / (2**1.5 * np.pi * u)) - np.log(tail - u * u / 2 * np.exp(-v)) / 2
    g = 2 * v / u - u * np.log(tail)
    # Rounding hides the last bits, in which NumPy's vector routines differ between processors.
    result = Tables(np.zeros(_FACTORIALS), np.zeros((_EXACT_PARTITIONS,) * 2), np.column_stack([log_f, g]).round(8))
    _fill_tables(result.factorials, result.partitions, np.zeros(_EXACT_PARTITIONS))
    return result


def exact_log_partitions(totals: Ints, parts: Ints) -> Floats:
    """ln q for each pair. Totals must be at most 70,000, past which q overflows."""
    ways = np.zeros(int(totals.max(initial=0)) + 1)
    parts = np.minimum(parts, totals)
    result = np.zeros(len(totals))
    _look_up_partitions(ways, totals.astype(np.int64), parts.astype(np.int64), np.argsort(parts), result)
    return result


@inlined
def _allow_part(ways: Floats, part: int) -> None:
    """Update the ways to split each total, from parts below this size to parts up to it."""
    for total in range(part, len(ways)):
        ways[total] += ways[total - part]


@lean_kernel
def _fill_tables(factorials: Floats, partitions: Floats, ways: Floats) -> None:
    for n in range(len(factorials)):
        factorials[n] = math.lgamma(n + 1.0)
    ways[0] = 1
    for parts in range(1, len(ways)):
        _allow_part(ways, parts)
        for total in range(parts, len(ways)):
            partitions[total, parts] = math.log(ways[total])


@lean_kernel
def _look_up_partitions(ways: Floats, totals: Ints, parts: Ints, order: Ints, result: Floats) -> None:
    ways[0] = 1
    largest = 0
    for index in order:
        while largest < parts[index]:
            largest += 1
            _allow_part(ways, largest)
        result[index] = math.log(ways[totals[index]])


@inlined
def log_factorial(factorials: Floats, n: int) -> float:
    if n < _FACTORIALS:
        return float(factorials[np.uint64(n)])
    return (n + 0.5) * math.log(n) - n + 0.5 * math.log(2 * math.pi) + 1 / (12 * n)


@inlined
def log_multisets(factorials: Floats, kinds: int, n: int) -> float:
    """The ways to choose n of so many kinds, with repeats."""
    if n == 0:
        return 0.0
    return (
        log_factorial(factorials, kinds + n - 1) - log_factorial(factorials, kinds - 1) - log_factorial(factorials, n)
    )


@inlined
def log_partitions(tables: Tables, total: int, parts: int) -> float:
    """ln q: the ways to split a total into at most so many parts."""
    parts = min(parts, total)
    if parts <= 1:
        return 0.0
    if total < _EXACT_PARTITIONS:
        return float(tables.partitions[total, parts])
    root = math.sqrt(total)
    position = (math.log(parts / root) - _GRID_START) / _GRID_STEP
    point = int(position)
    share = position - point
    log_f = (1 - share) * tables.szekeres[point, 0] + share * tables.szekeres[point + 1, 0]
    g = (1 - share) * tables.szekeres[point, 1] + share * tables.szekeres[point + 1, 1]
    return float(log_f - math.log(total) + root * g)
