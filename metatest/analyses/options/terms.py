"""The options of the verbs that look at single terms and nodes."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from metatest.analyses.options import JoinOptions, Resamples, Unlabelled
from metatest.model.errors import InputError, check_alpha, check_count
from metatest.model.options import Option

_LEAST_ALPHA = 1e-4  # the cap on shuffles grows as 1/alpha


@dataclass(frozen=True, kw_only=True)
class ScanOptions(JoinOptions):
    min_size: Annotated[int, Option("Skip terms with fewer members in the network.")] = 3
    max_size: Annotated[int, Option("Skip terms with more members in the network.")] = 500
    background: Annotated[
        Literal["annotated", "all"] | None,
        Option("The nodes among which members are shuffled. By default all, below ten distinct terms."),
    ] = None
    alpha: Annotated[float, Option("The false discovery rate.")] = 0.05
    n_resamples: Resamples = 9999
    blocks: Annotated[
        Any,
        Option(
            "Fit blocks, and name their terms. In Python it may also be the result of fit. The command does it by "
            "default, up to 200,000 edges.",
            typed_as=bool,
        ),
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("min_size", self.min_size, 2)
        check_count("max_size", self.max_size, self.min_size)
        check_alpha(self.alpha)
        if self.alpha < _LEAST_ALPHA:
            raise InputError(f"scan cannot resolve a false discovery rate below {_LEAST_ALPHA:g}; got {self.alpha:g}.")


@dataclass(frozen=True, kw_only=True)
class NeosbmOptions(JoinOptions):
    model: Annotated[Literal["dc", "bernoulli"], Option("The block model whose likelihood is followed.")] = "dc"
    unlabelled: Unlabelled = "keep"
