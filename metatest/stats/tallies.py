"""Vector instructions that count a node's neighbours by group, for eight labellings at once.

Each labelling has two 64-bit words of 4-bit counters, one for each of 32 groups, so a neighbour adds `1 << shift` to
one of them. Numba does not keep such sums in vector registers, so they are written in LLVM's portable vector types,
which compile to whatever width the processor has. The layout of the bytes is little-endian.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from metatest.model.arrays import Ints
from metatest.runtime.kernels import kernel

LANES = 8
MOST_GROUPS = 32
MOST_NEIGHBOURS = 255  # in one call of `tally`, whose counts are bytes
_FULL_COUNTER = 15
_LOW_COUNTERS = 0x0F0F0F0F0F0F0F0F

_BYTE, _INDEX, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_WORDS = ir.VectorType(_WORD, LANES)


@kernel
def shift_words(label_words: Ints) -> Ints:
    """Turn each byte from a group into the shift of its counter.

    Groups 0-7 are the low halves of the first word's bytes, 8-15 the high halves, and 16-31 likewise in the second.
    """
    labels, shifts = label_words.view(np.uint8), np.empty(LANES * len(label_words), dtype=np.uint8)
    for byte in range(len(labels)):
        shifts[byte] = (labels[byte] & 16) << 2 | (labels[byte] & 7) << 3 | (labels[byte] & 8) >> 1
    return shifts.view(np.uint64)


def _each(value: int) -> Any:
    return _WORDS([value] * LANES)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, kind: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def _add(builder: Any, address: Any, value: Any) -> None:
    builder.store(builder.add(builder.load(address, align=1), value), address, align=1)


def _pick(builder: Any, first: Any, second: Any, positions: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(positions))(positions))


def _type_tally(
    _: Any, counts: Any, shifts: Any, neighbours: Any, start: Any, stop: Any
) -> tuple[Any, Callable[..., None]]:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        out, shift_words, nodes, first, last = arguments
        totals = [cgutils.alloca_once_value(builder, _each(0)) for _ in range(4)]
        with cgutils.for_range_slice(builder, first, last, _WORD(_FULL_COUNTER)) as (run_start, _):
            run_stop = builder.add(run_start, _WORD(_FULL_COUNTER))
            run_stop = builder.select(builder.icmp_signed("<", run_stop, last), run_stop, last)
            words = [cgutils.alloca_once_value(builder, _each(0)) for _ in range(2)]
            with cgutils.for_range_slice(builder, run_start, run_stop, _WORD(1)) as (link, _):
                node = builder.zext(builder.load(_address(context, builder, neighbours, nodes, link, _INDEX)), _WORD)
                packed = _address(context, builder, shifts, shift_words, node, ir.VectorType(_BYTE, LANES))
                lane_shifts = builder.zext(builder.load(packed, align=1), _WORDS)
                for number, word in enumerate(words):
                    shift = builder.sub(lane_shifts, _each(64 * number))
                    in_this_word = builder.icmp_unsigned("<", shift, _each(64))
                    _add(builder, word, builder.select(in_this_word, builder.shl(_each(1), shift), _each(0)))
            for number, total in enumerate(totals):
                halves = builder.lshr(builder.load(words[number // 2]), _each(4 * (number % 2)))
                _add(builder, total, builder.and_(halves, _each(_LOW_COUNTERS)))
        loaded = [builder.load(total) for total in totals]
        low, high = (_pick(builder, loaded[i], loaded[i + 1], list(range(2 * LANES))) for i in (0, 2))
        by_lane = [number * LANES + lane for lane in range(LANES) for number in range(4)]
        result = _pick(builder, low, high, by_lane)
        builder.store(result, _address(context, builder, counts, out, _WORD(0), result.type), align=1)

    return numba.void(counts, shifts, neighbours, numba.uint64, numba.uint64), emit


def _type_add_counts(_: Any, cells: Any, start: Any, counts: Any, lane: Any) -> tuple[Any, Callable[..., None]]:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        table, first_cell, tallied, lane_number = arguments
        narrow, wide = ir.VectorType(_BYTE, MOST_GROUPS), ir.VectorType(_INDEX, MOST_GROUPS)
        source = _address(context, builder, counts, tallied, builder.mul(lane_number, _WORD(MOST_GROUPS)), narrow)
        target = _address(context, builder, cells, table, first_cell, wide)
        _add(builder, target, builder.zext(builder.load(source, align=1), wide))

    return numba.void(cells, numba.uint64, counts, numba.uint64), emit


# tally(counts, shifts, neighbours, start, stop) fills the uint8 counts[lane, group] for the uint32
# neighbours[start:stop]. `shifts` comes from `shift_words`.
tally = intrinsic(_type_tally)
# add_counts(cells, start, counts, lane) adds counts[lane] to the 32 uint32 cells from `start`.
add_counts = intrinsic(_type_add_counts)
