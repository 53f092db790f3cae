"""The options of the analyses. Those that several verbs share are here."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from metatest.model.errors import check_alpha, check_count
from metatest.model.options import Option, Options

RUNNING, READING_ANNOTATIONS = "Running and output", "Reading annotations"
_RECORDED_ELSEWHERE = ("rng", "n_jobs", "id_map", "numeric")

Unlabelled = Annotated[
    Literal["keep", "drop"], Option("Keep the unlabelled nodes in the network, or drop them and their edges.")
]
Alpha = Annotated[float, Option("The significance level.", check=lambda _, value: check_alpha(value))]
Resamples = Annotated[int, Option("The number of shuffles.", check=check_count, flags=("--n-resamples", "--shuffles"))]
Given = Annotated[
    Any,
    Option(
        "Another annotation, to ask what this one adds to it: shuffles stay within its groups. In the command, a "
        "file, a column or a node attribute.",
        typed_as=str,
    ),
]


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    rng: Annotated[
        Any,
        Option(
            "A seed, or in Python a NumPy Generator, which fixes the result. Otherwise a seed is drawn and recorded.",
            flags=("--seed",),
            typed_as=int,
            panel=RUNNING,
        ),
    ] = None
    n_jobs: Annotated[
        int | None,
        Option(
            "The number of workers; -1 is every core. It never changes a result.",
            flags=("--jobs", "--n-jobs", "-j"),
            panel=RUNNING,
        ),
    ] = -1

    def recorded(self, **resolved: Any) -> dict[str, Any]:
        """The choices that a result keeps. Its seed and its id maps are recorded elsewhere."""
        chosen = {name: value for name, value in vars(self).items() if name not in _RECORDED_ELSEWHERE}
        return chosen | resolved


@dataclass(frozen=True, kw_only=True)
class JoinOptions(RunOptions):
    """For the verbs that join an annotation to ids."""

    id_map: Annotated[
        Any,
        Option(
            "Tables of equivalent ids: files, or in Python also DataFrames and dicts.",
            typed_as=list[str],
            metavar="FILE",
            panel=READING_ANNOTATIONS,
        ),
    ] = None
    numeric: Annotated[
        bool | None,
        Option(
            "Whether numbers are measurements, to be cut into ranges, or labels. By default their values decide.",
            python_only=True,  # the command's flag goes to the reader
        ),
    ] = None
