"""The options that several verbs share. Typer reads their annotations, so they are not postponed."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer


def option(text: str, *names: str, panel: str | None = None, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, metavar=metavar)


_network = functools.partial(option, panel="Reading the network")
_annotation = functools.partial(option, panel="Reading annotations")
_run = functools.partial(option, panel="Running and output")

NetworkPath = Annotated[str, typer.Argument(metavar="NETWORK", help="An edge list, a database's file or a graph file.")]
AnnotationPaths = Annotated[
    list[str] | None,
    typer.Argument(metavar="ANNOTATION...", help="Annotation files, or the names of node attributes."),
]
Effort = Annotated[str, option("How long to search: quick, normal or thorough.")]
DegreeCorrected = Annotated[bool, option("Let nodes of one block differ in degree.")]
Nested = Annotated[bool, option("Use the nested model. The flat one fails with many groups.")]
Unlabelled = Annotated[str, option("What to do with unlabelled nodes: keep or drop.")]
Alpha = Annotated[float, option("The significance level.")]
Resamples = Annotated[int, option("The number of shuffles.", "--n-resamples", "--shuffles")]


@dataclass(frozen=True)
class NetworkFlags:
    network_format: Annotated[
        str | None, _network("edges, sif, matrix, string, biogrid, mitab, graphml, gml or pajek.")
    ] = None
    min_score: Annotated[float | None, _network("Keep edges with at least this score (STRING: 700 or 0.7).")] = None
    max_score: Annotated[float | None, _network("Keep edges with at most this score, where lower is better.")] = None
    score_column: Annotated[str | None, _network("The name or number of the score's column.")] = None
    columns: Annotated[str | None, _network("The two node columns, by name or number.", metavar="BAIT,PREY")] = None
    network_header: Annotated[bool | None, _network("Whether the edge list has a header.")] = None
    channel: Annotated[list[str] | None, _network("A STRING evidence channel to use. Repeatable.")] = None
    interaction: Annotated[
        list[str] | None, _network("A kind of link to keep: physical, genetic, pp, all. Repeatable.")
    ] = None
    nodes: Annotated[str | None, _network("A table or list of nodes, which adds isolates.", metavar="FILE")] = None
    network_sheet: Annotated[str | None, _network("The sheet of a workbook.")] = None


@dataclass(frozen=True)
class AnnotationFlags:
    format: Annotated[
        str | None,
        _annotation("table, gmt, sets, list, labels, gaf, gene2go, sgd-slim, complex-portal, corum or cyc2008."),
    ] = None
    column: Annotated[list[str] | None, _annotation("A label column, by name or number. Repeatable.")] = None
    node_column: Annotated[str | None, _annotation("The column of node ids.")] = None
    header: Annotated[bool | None, _annotation("Whether the table has a header.")] = None
    missing: Annotated[
        list[str] | None, _annotation("A cell that means no label, instead of NA and the like. Repeatable.")
    ] = None
    ontology: Annotated[str | None, _annotation("An OBO file, to propagate GO terms.", metavar="FILE")] = None
    aspect: Annotated[list[str] | None, _annotation("A GO aspect: P, F, C or its name. Repeatable.")] = None
    slim: Annotated[str | None, _annotation("A slim: an OBO file, or the name of a subset.")] = None
    evidence: Annotated[list[str] | None, _annotation("Keep only these evidence codes.", metavar="EXP,IDA")] = None
    exclude_evidence: Annotated[
        list[str] | None, _annotation("Drop these codes, instead of ND,IPI.", metavar="ND,IPI,IEA")
    ] = None
    id_map: Annotated[list[str] | None, _annotation("A table of equivalent ids. Repeatable.", metavar="FILE")] = None
    taxon: Annotated[str | None, _annotation("The organism to keep, in networks too: a name or a taxon id.")] = None
    sheet: Annotated[str | None, _annotation("The sheet of a workbook.")] = None


@dataclass(frozen=True)
class OutputFlags:
    seed: Annotated[int | None, _run("Fix the result. Otherwise a seed is drawn, and shown.")] = None
    out: Annotated[Path | None, _run("Write result.json, tables, figures and report.html here.", metavar="DIR")] = None
    json: Annotated[bool, _run("Print one JSON object instead of the summary.", "--json")] = False


@dataclass(frozen=True)
class RunFlags(OutputFlags):
    jobs: Annotated[int, _run("The number of workers; -1 is every core.", "--jobs", "--n-jobs", "-j")] = -1
    scheduler: Annotated[str | None, _run("Run on the Dask cluster at this address.", metavar="ADDRESS")] = None


def with_flag_groups(verb: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and hand the verb the dataclass."""
    parameters = inspect.signature(verb).parameters
    groups: dict[str, Any] = {
        name: own.annotation for name, own in parameters.items() if dataclasses.is_dataclass(own.annotation)
    }

    @functools.wraps(verb)
    def flat(**values: Any) -> None:
        packed = {
            name: kind(**{field.name: values.pop(field.name) for field in dataclasses.fields(kind)})
            for name, kind in groups.items()
        }
        verb(**values, **packed)

    shown = [own for name, own in parameters.items() if name not in groups]
    shown += [own for kind in groups.values() for own in inspect.signature(kind).parameters.values()]
    flat.__signature__ = inspect.Signature([own.replace(kind=own.KEYWORD_ONLY) for own in shown])  # type: ignore[attr-defined]
    flat.__annotations__ = {own.name: own.annotation for own in shown}
    return flat
