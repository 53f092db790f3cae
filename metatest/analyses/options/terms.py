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
            "Fit blocks, name their terms, and list the new modules in them. In Python it may also be the result of "
            "fit, or 'auto', the command's default: fit them if graph-tool is there, up to 200,000 edges.",
            typed_as=bool,
        ),
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("min_size", self.min_size, 2)
        check_count("max_size", self.max_size, self.min_size)
        check_alpha(self.alpha)
        is_auto = isinstance(self.blocks, str) and self.blocks == "auto"
        if not (is_auto or isinstance(self.blocks, bool | None) or hasattr(self.blocks, "description_length")):
            raise InputError("blocks= must be True, False, 'auto', or the result of fit on this same network.")
        if self.alpha < _LEAST_ALPHA:
            raise InputError(f"scan cannot resolve a false discovery rate below {_LEAST_ALPHA:g}; got {self.alpha:g}.")


@dataclass(frozen=True, kw_only=True)
class NeosbmOptions(JoinOptions):
    model: Annotated[Literal["dc", "poisson", "bernoulli"], Option("The block model whose likelihood is followed.")] = (
        "dc"
    )
    unlabelled: Unlabelled = "keep"


def _check_probability(name: str, value: Any) -> None:
    if not isinstance(value, int | float) or not 0 < value <= 1:
        raise InputError(f"{name} must be a number above 0 and at most 1; got {value!r}.")


@dataclass(frozen=True, kw_only=True)
class AuditOptions(JoinOptions):
    min_size: Annotated[int, Option("Skip terms with fewer members in the network.")] = 3
    max_size: Annotated[
        int | None,
        Option("Skip terms with more members in the network. By default 200 if over 100 terms overlap, as in GO."),
    ] = None
    min_probability: Annotated[
        float, Option("List a missing member from this probability up.", check=_check_probability)
    ] = 0.5
    background: Annotated[
        Literal["annotated", "all"] | None,
        Option(
            "The nodes to learn from. With all, a node without terms belongs to none; with annotated, it is only "
            "unrecorded. By default annotated if such nodes are spread at random."
        ),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("min_size", self.min_size, 2)
        if self.max_size is not None:
            check_count("max_size", self.max_size, self.min_size)
