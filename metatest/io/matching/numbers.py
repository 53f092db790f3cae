"""Annotations whose labels are measurements: telling them from numbered groups, and cutting them into ranges."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from metatest.io.tables.column import Column
from metatest.io.tables.numbers import read_numbers
from metatest.model.annotation import Annotation, Membership
from metatest.model.arrays import Floats, Ints, indicator
from metatest.model.errors import UnusableAnnotationError, listing

# Ranges at several scales let a trend show whether it is broad or narrow.
RANGE_COUNTS = (2, 4, 8, 16, 32)
N_GROUPS = 8  # where a node can have only one label
_MOST_NUMBERED_GROUPS = 20  # so few whole numbers are classes or grades, however they are spread


def with_numbers(membership: Membership, annotation: Annotation) -> Membership:
    """The membership with ranges for its numbers, if they are measurements. A note says which they were taken as."""
    if annotation.numeric is False:
        return membership
    if are_measurements(annotation, annotation.numeric):
        number_of = dict(zip(annotation.terms, _numbers(annotation).tolist(), strict=True))
        return _in_ranges(membership, np.array([number_of[term] for term in membership.terms]))
    if annotation.numeric:
        raise UnusableAnnotationError(
            f"numeric=True (--numeric) needs numbers, but {annotation.name} has {listing(annotation.terms)}."
        )
    if not _are_mostly_numbers(annotation, _numbers(annotation)):
        return membership
    note = (
        f"The whole numbers of {annotation.name} were taken as labels. "
        "If they are measurements, use numeric=True (--numeric)."
    )
    return replace(membership, provenance=membership.provenance.noted(note))


def are_measurements(annotation: Annotation, numeric: bool | None = None) -> bool:
    """Whether the terms are measurements, perhaps with some words among them. With `numeric`, any number is one."""
    if numeric is False:
        return False
    numbers = _numbers(annotation)
    if numeric:
        return bool(np.isfinite(numbers).any())
    return _are_mostly_numbers(annotation, numbers) and _look_measured(numbers, annotation.membership.sum(axis=0))


def _numbers(annotation: Annotation) -> Floats:
    """Each term's value, or NaN for a word."""
    terms = Column(np.arange(len(annotation.terms)), annotation.terms)
    numbers, unclear = read_numbers(terms)
    if unclear.any() and not np.isfinite(numbers).any():
        return terms.numbers()  # if every number has one comma, its meaning changes only their scale
    return np.where(terms.where(lambda term: "_" in term), np.nan, numbers)  # Python reads 1_2 as 12


def _are_mostly_numbers(annotation: Annotation, numbers: Floats) -> bool:
    """By distinct value or by node: "below the limit" may be the commonest value of a measurement."""
    sizes, is_number = annotation.membership.sum(axis=0), np.isfinite(numbers)
    return bool(is_number.sum() > len(numbers) / 2 or sizes[is_number].sum() > sizes.sum() / 2)


def _look_measured(numbers: Floats, sizes: Ints) -> bool:
    """Whole numbers are labels unless they are many, mostly occur once, and leave most of their range empty."""
    present = np.isfinite(numbers) & (sizes > 0)
    values, which = np.unique(numbers[present], return_inverse=True)
    if np.any(values != np.round(values)):
        return True
    if len(values) <= _MOST_NUMBERED_GROUPS:
        return False
    once = np.bincount(which, sizes[present]) == 1
    return bool(once.mean() > 0.5 and len(values) < (values[-1] - values[0] + 1) / 2)


def _in_ranges(membership: Membership, numbers: Floats) -> Membership:
    """`numbers` holds each term's value, or NaN for a word."""
    from scipy import sparse

    is_number = np.isfinite(numbers)
    measured = membership.matrix[:, is_number]
    n_values = np.diff(measured.indptr)
    nodes = np.flatnonzero(n_values)
    values = np.full(len(n_values), np.nan)
    values[nodes] = (measured @ numbers[is_number])[nodes] / n_values[nodes]
    distinct, level, counts = np.unique(values[nodes], return_inverse=True, return_counts=True)
    # Tied nodes share the middle of their ranks, so no cut falls between them.
    quantiles = (np.cumsum(counts) - counts / 2) / max(len(nodes), 1)
    cuts = {(k, shift): _spans(quantiles, k, shift) for k in RANGE_COUNTS for shift in (0, 0.5)}
    spans = sorted({span for cut in cuts.values() for span in cut})
    members = [nodes[(level >= low) & (level <= high)] for low, high in spans]
    columns = np.repeat(np.arange(len(spans)), [len(rows) for rows in members])
    ranges = indicator(np.concatenate([nodes[:0], *members]), columns, (len(values), len(spans)))
    titles = _titles(distinct, spans)
    words = tuple(term for term, number in zip(membership.terms, is_number, strict=True) if not number)
    note = (
        f"The numbers of {membership.name} were taken as measurements, and cut into ranges. "
        "If they are labels, use numeric=False (--no-numeric)."
    )
    terms = (*titles.values(), *words)
    return replace(
        membership,
        matrix=sparse.hstack([ranges, membership.matrix[:, ~is_number]], format="csr"),
        terms=terms,
        names=terms,
        values=values,
        groups=frozenset((*(titles[span] for span in cuts[N_GROUPS, 0]), *words)),
        provenance=membership.provenance.noted(note).counted(numbers_averaged=np.sum(n_values > 1)),
    )


def _spans(quantiles: Floats, n_groups: int, shift: float) -> list[tuple[int, int]]:
    """The first and last distinct value of each group."""
    _, first, size = np.unique(np.floor(quantiles * n_groups + shift), return_index=True, return_counts=True)
    return list(zip(first.tolist(), (first + size - 1).tolist(), strict=True))


def _titles(distinct: Floats, spans: list[tuple[int, int]]) -> dict[tuple[int, int], str]:
    """Each range's ends, with as few digits as keep all the ends apart."""
    ends = {end for span in spans for end in span}
    for digits in range(3, 18):
        texts = {end: _rounded(distinct[end], digits) for end in ends}
        if len(set(texts.values())) == len(ends):
            break
    return {(low, high): texts[low] if low == high else f"{texts[low]} to {texts[high]}" for low, high in spans}


def _rounded(value: float, digits: int) -> str:
    """Whole digits are never rounded away, so that a year or a count reads as itself."""
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"
