"""How numerical loops are compiled."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

_ALWAYS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
# Without Numba's runtime a kernel cannot allocate, but neither does it count references to each array at each call.
_LEAN: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compile with Numba, keeping the machine code on disk if there is anywhere to write it."""
    options |= _ALWAYS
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


def lean_kernel(function: F) -> F:
    """A portable kernel that allocates nothing, and may call `inner` functions from any file in its folder."""
    # Numba would renew its cache only when the kernel's own file changes.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent):x}"
    return cast(F, _compiled(function, **_LEAN))


def inner(function: F) -> F:
    """A function that only lean kernels call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_ALWAYS, **_LEAN)(function))


def inlined(function: F) -> F:
    """As `inner`, where passing the arguments would cost more than the work."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_ALWAYS, **_LEAN)(function))


@cache
def _digest(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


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
