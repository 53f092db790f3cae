"""Networks whose answer is known, and ways to spoil their labels."""

from metatest.synthetic.generators import detectability_threshold, girvan_newman, lfr, planted_partition, two_structures
from metatest.synthetic.kinds import bait_prey, correlation_modules, planted_flow, two_sided
from metatest.synthetic.noise import corrupt, from_degree, hide
from metatest.synthetic.planted import Planted

__all__ = [
    "Planted",
    "bait_prey",
    "correlation_modules",
    "corrupt",
    "detectability_threshold",
    "from_degree",
    "girvan_newman",
    "hide",
    "lfr",
    "planted_flow",
    "planted_partition",
    "two_sided",
    "two_structures",
]
