"""The arguments and flags that several verbs share. Typer reads their annotations, so they are not postponed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from metatest.analyses.options import READING_ANNOTATIONS, RUNNING
from metatest.cli.flags import Flags, Keywords
from metatest.io.annotations.options import AnnotationOptions
from metatest.io.networks.options import NetworkOptions
from metatest.model.options import Option, Options


@dataclass(frozen=True, kw_only=True)
class Output(Options):
    out: Annotated[Path | None, Option("Write result.json, tables, figures and report.html here.", metavar="DIR")] = (
        None
    )
    json: Annotated[bool, Option("Print one JSON object instead of the summary.", flags=("--json",))] = False
    details: Annotated[bool, Option("Print the whole summary of every annotation.", flags=("--details",))] = False
    scheduler: Annotated[str | None, Option("Run on the Dask cluster at this address.", metavar="ADDRESS")] = None


@dataclass(frozen=True, kw_only=True)
class Layers(Options):
    by: Annotated[
        str | None, Option("Split the network's table into one network for each value of a column.", metavar="COLUMN")
    ] = None
    networks: Annotated[
        list[str] | None,
        Option(
            "Another network. Give it twice or more, and every argument is an annotation.",
            flags=("--network",),
            typed_as=list[str],
            metavar="FILE",
        ),
    ] = None


NetworkPath = Annotated[str, typer.Argument(metavar="NETWORK", help="An edge list, a database's file or a graph file.")]
AnnotationPaths = Annotated[
    list[str] | None,
    typer.Argument(metavar="ANNOTATION...", help="Annotation files, or the names of node attributes."),
]
NetworkFlags = Annotated[Keywords, Flags(NetworkOptions, "Reading the network")]
LayerFlags = Annotated[Keywords, Flags(Layers, "Reading the network")]
# Id maps go to the analysis, which also needs them where there is no annotation file.
AnnotationFlags = Annotated[Keywords, Flags(AnnotationOptions, READING_ANNOTATIONS, without={"id_map"})]
OutputFlags = Annotated[Keywords, Flags(Output, RUNNING)]
