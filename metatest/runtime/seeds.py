"""One seed for a whole analysis, and an independent stream for each piece of it."""

from __future__ import annotations

import secrets
import zlib
from typing import TypeAlias

import numpy as np

from metatest.model.errors import InputError

RandomSource: TypeAlias = "int | np.integer | np.random.Generator | np.random.SeedSequence | None"


def resolve_seed(rng: RandomSource) -> int:
    """The integer that a result records, and that reproduces it when passed as `rng`."""
    if rng is None:
        return secrets.randbelow(2**31)
    if isinstance(rng, int | np.integer) and rng >= 0:
        return int(rng)
    try:
        return int(np.random.default_rng(rng).integers(2**31))
    except (TypeError, ValueError):
        raise InputError(f"The seed must be a whole number from 0, or a NumPy Generator; got {rng!r}.") from None


def derive(seed: int, *path: int | str) -> int:
    """The seed of one named piece of work. It does not depend on which worker runs it, or when."""
    key = tuple(zlib.crc32(step.encode()) if isinstance(step, str) else step for step in path)
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1, np.uint64)[0] >> np.uint64(1))
