"""The options of `fit`, `explain` and `rank`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from metatest.analyses.options import Alpha, Given, JoinOptions, Resamples, Unlabelled
from metatest.model.errors import InputError
from metatest.model.options import Option


@dataclass(frozen=True, kw_only=True)
class FitOptions(JoinOptions):
    effort: Annotated[Literal["quick", "normal", "thorough"], Option("How long to search for blocks.")] = "normal"
    degree_corrected: Annotated[bool, Option("Let the nodes of one block differ in degree.")] = True
    nested: Annotated[bool, Option("Use the nested model. The flat one fails with many groups.")] = True
    unlabelled: Unlabelled = "keep"


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(FitOptions):
    derived: Annotated[
        bool,
        Option(
            "The labels were made from these edges, as your own clusters are. They then pay for their partition, "
            "and get no p-value. A fit of the same network is always derived.",
            flags=("--derived",),
        ),
    ] = False
    given: Given = None
    alpha: Alpha = 0.05
    n_resamples: Resamples = 9999

    def __post_init__(self) -> None:
        super().__post_init__()
        if 1 / (self.n_resamples + 1) > self.alpha and not self.derived:
            raise InputError(
                f"{self.n_resamples:,} shuffles cannot give a p-value as low as alpha = {self.alpha:g}. "
                "Raise n_resamples."
            )


@dataclass(frozen=True, kw_only=True)
class RankOptions(ExplainOptions):
    common: Annotated[
        bool, Option("Keep only the labels on nodes that every annotation labels.", flags=("--common",))
    ] = False
