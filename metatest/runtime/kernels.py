"""How numerical loops are compiled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compile with Numba, keeping the machine code on disk if there is anywhere to write it."""
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Sums may be reordered, which lets them vectorise. Infinities and NaN keep their meaning."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})


def portable_kernel(function: Callable[..., Any]) -> Any:
    """Arithmetic stays as written, so that it rounds alike on every processor. For what steers a search."""
    return _compiled(function)


def _type_prefetch(_typing_context: Any, array: Any, index: Any) -> tuple[Any, Callable[..., None]]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        read, every_level, data_cache = (cgutils.int32_t(option) for option in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, read, every_level, data_cache])

    return numba.void(array, numba.uint64), emit


# In a kernel, prefetch(array, index) starts loading that item. It is only a hint, so any index is safe.
prefetch = intrinsic(_type_prefetch)
