"""Networks whose answer is known, and ways to spoil their labels."""

from metatest.synthetic.generators import (
    Planted,
    detectability_threshold,
    girvan_newman,
    lfr,
    planted_partition,
    two_structures,
)
from metatest.synthetic.noise import corrupt, from_degree, hide

__all__ = [
    "Planted",
    "corrupt",
    "detectability_threshold",
    "from_degree",
    "girvan_newman",
    "hide",
    "lfr",
    "planted_partition",
    "two_structures",
]
