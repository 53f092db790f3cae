"""The options of `benchmark`."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from metatest.analyses.options import RunOptions
from metatest.model.errors import check_count
from metatest.model.options import Option

DETECTORS = ("louvain", "leiden", "infomap", "label-propagation", "greedy", "sbm")


@dataclass(frozen=True, kw_only=True)
class BenchmarkOptions(RunOptions):
    mu: Annotated[
        Any, Option("The mixings: shares of edges between groups. By default 0.1 to 0.8.", typed_as=list[float])
    ] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
    methods: Annotated[
        Any,
        Option(
            f"Detectors: {', '.join(DETECTORS)} or module:function. In Python also a function from a Network to an "
            "annotation, or a dict of named methods.",
            flags=("--method",),
            typed_as=list[str],
        ),
    ] = DETECTORS
    repeats: Annotated[int, Option("Networks at each mixing.", check=partial(check_count, most=10_000))] = 3
    n_nodes: Annotated[int | None, Option("For lfr and sbm. By default 1,000.")] = None
    mean_degree: Annotated[float | None, Option("By default 20 for lfr, and 16 for sbm.")] = None
    n_groups: Annotated[int | None, Option("For sbm. By default 4.")] = None
    degree_corrected: Annotated[bool | None, Option("For sbm: draw degrees from a power law.")] = None
