"""The options of `bestest`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from metatest.analyses.options import Alpha, Given, JoinOptions, Resamples, Unlabelled
from metatest.model.options import Option


@dataclass(frozen=True, kw_only=True)
class BestestOptions(JoinOptions):
    model: Annotated[
        Literal["dc", "poisson", "bernoulli"],
        Option("The block model whose fit is compared. bernoulli cannot take weights."),
    ] = "dc"
    null: Annotated[
        Literal["degree", "free"],
        Option("Shuffle among labelled nodes matched on degree, and on strength if there are weights; or freely."),
    ] = "degree"
    n_resamples: Resamples = 9999
    given: Given = None
    unlabelled: Unlabelled = "keep"
    alpha: Alpha = 0.05
