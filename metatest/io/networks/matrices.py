"""Networks as matrices: square ones among one set of nodes, and rectangular ones between two."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.networks.attributes import MAX_DECLARED_NODES
from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.recorder import Recorder
from metatest.model.arrays import Floats, Ints
from metatest.model.edges import pair_keys
from metatest.model.network import AS_ASKED

_LEAST_TRIANGLE = 20  # edges: fewer may all lie on one side of the diagonal by chance


def entries_of(matrix: Any, record: Recorder) -> tuple[Ints, Ints, Floats]:
    """The row, column and value of each cell that is not 0, in a dense or sparse matrix."""
    from scipy import sparse

    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise record.error(f"a matrix must have two dimensions and real numbers; got {matrix.shape} of {matrix.dtype}.")
    if sum(matrix.shape) > 2 * MAX_DECLARED_NODES:
        raise record.error(f"a matrix is limited to {MAX_DECLARED_NODES:,} rows and columns.")
    cells = sparse.coo_array(matrix.astype(float))
    cells.sum_duplicates()
    cells.eliminate_zeros()
    return cells.row, cells.col, cells.data


def from_array(matrix: Any, record: Recorder, options: NetworksOptions, first_number: int = 0) -> Draft:
    """Nodes are numbered: the rows, and then the columns if they are another side."""
    return from_entries(*entries_of(matrix, record), matrix.shape, record, options, first_number)


def from_entries(
    rows: Ints,
    columns: Ints,
    values: Floats,
    shape: tuple[int, int],
    record: Recorder,
    options: NetworksOptions,
    first_number: int,
) -> Draft:
    square = shape[0] == shape[1] and not _is_incidence(rows, columns, values, shape[0], options)
    numbers = [str(first_number + number) for number in range(shape[0] if square else sum(shape))]
    if square:
        return among_nodes(numbers, rows, columns, values, record, options)
    return between_sides(numbers[: shape[0]], numbers[shape[0] :], rows, columns, values, record, options)


def _is_incidence(rows: Ints, columns: Ints, values: Floats, size: int, options: NetworksOptions) -> bool:
    """A square matrix that is declared two-sided has a side in its rows, unless it is a whole adjacency matrix."""
    return (
        bool(options.two_sided) and not is_symmetric(rows, columns, values, size) and bool(np.isin(rows, columns).any())
    )


def is_symmetric(rows: Ints, columns: Ints, values: Floats, size: int) -> bool:
    forward, backward = pair_keys(rows, columns, size, True), pair_keys(columns, rows, size, True)
    by_row, by_column = np.argsort(forward), np.argsort(backward)
    # Correlations computed in single precision differ in their last digits.
    return np.array_equal(forward[by_row], backward[by_column]) and np.allclose(
        values[by_row],
        values[by_column],
        atol=1e-7 * np.abs(values[np.isfinite(values)]).max(initial=0),
        equal_nan=True,
    )


def among_nodes(
    nodes: Sequence[str], rows: Ints, columns: Ints, values: Floats, record: Recorder, options: NetworksOptions
) -> Draft:
    """NaN marks a cell without a value. A matrix with one half of them is symmetric."""
    off_diagonal = rows != columns
    missing = np.isnan(values) & off_diagonal
    n_half = len(nodes) * (len(nodes) - 1) // 2
    halved = any(np.count_nonzero(missing & half) == n_half for half in (rows < columns, rows > columns))
    record.count("empty_matrix_cells", np.count_nonzero(missing) - (n_half if halved else 0))
    # The diagonal holds no edges, so its values need not be finite and do not make weights.
    values, known = np.where(off_diagonal, values, 1.0), ~np.isnan(values)
    draft = Draft(nodes, rows, columns, listed=True, weights=values).rows(known)
    if halved:
        draft = draft.both_ways(np.ones(len(draft), dtype=bool)) if options.directed else draft
    elif is_symmetric(draft.sources, draft.targets, values[known], len(nodes)):
        draft = draft if options.directed else draft.rows(draft.sources <= draft.targets)
    else:
        draft.direction = "the matrix is asymmetric"
        n_upper, n_lower = (
            np.count_nonzero(draft.sources < draft.targets),
            np.count_nonzero(draft.sources > draft.targets),
        )
        if options.directed is None and not (n_upper and n_lower) and len(draft) >= _LEAST_TRIANGLE:
            record.note(
                f"{record.name}: one half of the matrix is all zeros. If it stands for a symmetric one, pass "
                "directed=False (--undirected)."
            )
    return _with_values(draft, record, options)


def between_sides(
    first: Sequence[str],
    second: Sequence[str],
    rows: Ints,
    columns: Ints,
    values: Floats,
    record: Recorder,
    options: NetworksOptions,
) -> Draft:
    record.count("empty_matrix_cells", np.count_nonzero(np.isnan(values)))
    draft = Draft([*first, *second], rows, columns + len(first), listed=True, weights=values)
    draft.sides = np.repeat([0, 1], [len(first), len(second)])
    draft.siding = AS_ASKED if options.two_sided else "the matrix's rows and columns are different nodes"
    return _with_values(draft.rows(~np.isnan(values)), record, options)


def _with_values(draft: Draft, record: Recorder, options: NetworksOptions) -> Draft:
    values = draft.weights
    assert values is not None
    if options.weighting == "named":
        raise record.error(f"a matrix has no column {options.weights!r}: its values are the weights.")
    if np.isinf(values).any() and options.weighting in ("default", "any"):
        row = int(np.isinf(values).argmax())
        pair = f"{draft.nodes[draft.sources[row]]} and {draft.nodes[draft.targets[row]]}"
        raise record.error(
            f"the matrix's value for {pair} is infinite. Cap it, or pass weights=False (--weights none)."
        )
    if options.weighting != "any" and (values == 1).all():
        return replace(draft, scores=values, weights=None)
    return replace(draft, scores=values, weighting="the matrix's values")
