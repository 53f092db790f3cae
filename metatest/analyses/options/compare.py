"""The options of `compare`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from metatest.analyses.options import JoinOptions, Resamples
from metatest.model.options import Option


@dataclass(frozen=True, kw_only=True)
class CompareOptions(JoinOptions):
    normalisation: Annotated[
        Literal["arithmetic", "geometric", "min", "max"],
        Option("The mean of the two entropies that scales NMI and AMI.", flags=("--normalisation", "--normalization")),
    ] = "arithmetic"
    overlapping: Annotated[
        bool | None,
        Option("Compare as sets, or give each node its most specific term. By default sets, if a node has several."),
    ] = None
    n_resamples: Resamples = 20
