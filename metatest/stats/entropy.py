"""The block-model entropy H of a partition, from the table of edges between its groups.

With f(x) = x ln x, e_rs the arcs (or their weight) from group r to group s, and K and L the groups' out- and
in-totals, every model is a sum over ordered pairs of groups plus a sum over groups:

    dc          H = -sum f(e_rs) + sum f(K_r) + sum f(L_s)
    poisson     H = -sum f(e_rs) + sum K_r ln n_r + sum L_s ln n_s
    bernoulli   H =  sum [f(P_rs) - f(e_rs) - f(P_rs - e_rs)]

An undirected edge is an arc each way, and H is then halved. Pairs without edges add nothing, which keeps a shuffle
linear in nodes and edges.
"""

from __future__ import annotations

import math

import numpy as np
from scipy.special import xlogy

from metatest.model.arrays import Floats
from metatest.model.errors import InputError, check_choice
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel

MODELS = ("dc", "poisson", "bernoulli")
DC, POISSON, BERNOULLI = range(3)

_ROOT_HALF_BITS = np.float64(math.sqrt(0.5)).view(np.int64)
_MANTISSA_BITS = 52
# ln m = 2 atanh(s) for s = (m - 1) / (m + 1). With m within a factor sqrt(2) of 1, ten terms reach full precision.
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))


def check_model(model: str, graph: Graph) -> None:
    check_choice("model", model, MODELS)
    if model == "bernoulli" and graph.weights is not None:
        raise InputError(
            "The bernoulli model knows only whether an edge is there, and this network has weights. "
            "Choose the model dc or poisson, or read the network with weights=False (--weights none)."
        )


def x_log_x_table(n_edges: int) -> Floats:
    values = np.arange(2 * n_edges + 1, dtype=float)
    return np.asarray(xlogy(values, values))


@kernel
def x_log_x(x: float) -> float:
    """x ln x for x >= 0. Unlike the C library's logarithm, this one vectorises."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = np.int64(bits - (exponent << _MANTISSA_BITS)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (s * s) + coefficient
    return x * (exponent * math.log(2) + s * series)


@kernel
def sum_x_log_x(values: Floats) -> float:
    total = 0.0
    for position in range(len(values)):
        total += x_log_x(values[position])
    return total


@kernel
def _f(x: float, table: Floats) -> float:
    """x ln x: computed for a weight, and looked up for a count."""
    return x_log_x(x) if isinstance(x, float) else table[np.uint64(x)]  # type: ignore[no-any-return]


@kernel
def pair_term(model: int, arcs: float, pairs: float, table: Floats) -> float:
    """What an ordered pair of groups adds to H, before any halving. `arcs` is an integer or a float weight."""
    if model != BERNOULLI or arcs == 0:
        return -_f(arcs, table)  # type: ignore[no-any-return]
    absent = (pairs - arcs) * math.log1p(-(arcs / pairs)) if arcs < pairs else 0.0
    return arcs * math.log(pairs) - _f(arcs, table) - absent  # type: ignore[no-any-return]


@kernel
def group_term(model: int, total: float, size: float, table: Floats) -> float:
    """What a group's out-total, or its in-total, adds to H, before any halving."""
    if model == BERNOULLI or total == 0:
        return 0.0
    return _f(total, table) if model == DC else total * math.log(size)
