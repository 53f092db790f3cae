"""Array types, and the few array operations that several layers share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array

    Sparse: TypeAlias = csr_array[Any, tuple[int, int]]
    Frame: TypeAlias = pd.DataFrame
    Series: TypeAlias = pd.Series[Any]
else:  # pandas and SciPy load only when they are used
    Sparse = Frame = Series = Any

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]

UNLABELLED = -1


def renumber(values: NDArray[Any]) -> Ints:
    """Replace values by 0, 1, 2, ... in sorted order."""
    return np.unique(values, return_inverse=True)[1].reshape(len(values))


def sorted_distinct(keys: Ints) -> Ints:
    """`np.unique` for large integer arrays, where sorting is several times faster than its hashing."""
    keys = np.sort(keys)
    keep = np.ones(len(keys), dtype=bool)
    keep[1:] = keys[1:] != keys[:-1]
    return keys[keep]


def indicator(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """A CSR matrix with a one at each listed position, however often it is listed."""
    from scipy import sparse

    matrix = sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)
    matrix.sum_duplicates()
    return matrix.astype(np.int32)


def adjacency(edges: Ints, n_nodes: int) -> Sparse:
    """The symmetric CSR adjacency matrix of an edge array."""
    return indicator(edges.T.ravel(), edges[:, ::-1].T.ravel(), (n_nodes, n_nodes))


def with_unlabelled_group(labels: Ints) -> Ints:
    """Labels as blocks: the unlabelled nodes form one more, last, group."""
    return np.where(labels == UNLABELLED, labels.max() + 1, labels)


def row_entries(matrix: Sparse, row: int) -> list[int]:
    """The columns that are set in one row of a CSR matrix."""
    columns: list[int] = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()
    return columns
