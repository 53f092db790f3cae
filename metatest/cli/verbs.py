"""The verbs. The library loads only when one runs, so that `--help` is instant."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import metatest as mt
from metatest.analyses.options import RUNNING, RunOptions
from metatest.analyses.options.benchmark import BenchmarkOptions
from metatest.analyses.options.bestest import BestestOptions
from metatest.analyses.options.compare import CompareOptions
from metatest.analyses.options.models import FitOptions, RankOptions
from metatest.analyses.options.terms import AuditOptions, NeosbmOptions, ScanOptions
from metatest.cli.arguments import (
    AnnotationFlags,
    AnnotationPaths,
    LayerFlags,
    NetworkFlags,
    NetworkPath,
    Output,
    OutputFlags,
)
from metatest.cli.flags import Flags, Keywords, with_flags
from metatest.cli.reading import Inputs, annotation_pair, read_inputs
from metatest.cli.running import check_out, cluster, deliver, guarded, progress_bar, show
from metatest.io.annotations.options import AnnotationOptions

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def verb(function: Callable[..., None], name: str | None = None, text: str | None = None) -> Callable[..., None]:
    return app.command(name, help=text)(with_flags(guarded()(function)))


@app.callback(invoke_without_command=True)
def root(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Test whether node annotations, such as GO terms or protein complexes, explain a network."""
    if version:
        show(f"metatest {mt.__version__}")
        raise typer.Exit


def network_verb(name: str, text: str, options_class: type, call: Callable[[Inputs, Keywords], Any]) -> None:
    """Add a verb that reads a network and its annotations, and delivers what `call(inputs, options)` returns."""

    def command(
        network: NetworkPath,
        annotations: AnnotationPaths = None,
        *,
        options: Annotated[Keywords, Flags(options_class)],
        reading: NetworkFlags,
        layers: LayerFlags,
        labelling: AnnotationFlags,
        output: OutputFlags,
    ) -> None:
        seeded = "rng" in options
        options_class(**options)  # a bad option should fail before the files are read
        destination = Output(**output)
        check_out(destination)
        with progress_bar():
            inputs = read_inputs([network, *(annotations or ())], reading, layers, labelling, options.get("given"))
            check_out(destination, inputs.provenances())
            if inputs.given is not None:
                options["given"] = inputs.given
            with cluster(destination.scheduler):
                result = call(inputs, options)
        deliver(result, destination, seeded=seeded)

    verb(command, name, text)


def _single(results: Any) -> Any:
    """One annotation gets its own result, and not a list of one."""
    return results[0] if isinstance(results, mt.Results) and len(results) == 1 and not results.skipped else results


def _each(name: str) -> Callable[[Inputs, Keywords], Any]:
    return lambda inputs, options: _single(
        mt.each(getattr(mt, name), inputs.network, inputs.annotations or None, **options)
    )


def _explain(inputs: Inputs, options: Keywords) -> Any:
    if len(inputs.networks) == len(inputs.annotations) == 1:
        del options["common"]  # one annotation has all its nodes in common
        return mt.explain(inputs.network, *inputs.annotations.values(), **options)
    return _single(mt.rank(inputs.network, inputs.annotations or None, **options))


def _fit(inputs: Inputs, options: Keywords) -> Any:
    if inputs.annotations:
        return _each("fit")(inputs, options)
    if len(inputs.networks) > 1:
        return mt.Results(tuple(mt.fit(network, **options) for network in inputs.networks.values()))
    return mt.fit(inputs.network, **options)


def _scan(inputs: Inputs, options: Keywords) -> Any:
    options.setdefault("blocks", "auto")
    return mt.scan(inputs.network, inputs.annotations or None, **options)


network_verb("explain", "Say whether an annotation explains a network. Several are ranked.", RankOptions, _explain)
network_verb("rank", "The same as explain.", RankOptions, _explain)
network_verb("bestest", "Test whether an annotation is related to the edges at all.", BestestOptions, _each("bestest"))
network_verb("fit", "Fit a stochastic block model: plain, or aware of an annotation.", FitOptions, _fit)
network_verb("scan", "Test every term on its own, and find the modules that no term accounts for.", ScanOptions, _scan)
network_verb(
    "audit", "List the members that an annotation lacks, and those that are wrong.", AuditOptions, _each("audit")
)
network_verb(
    "neosbm", "Follow the path from the labels to the network's best partition.", NeosbmOptions, _each("neosbm")
)


@verb
def compare(
    files: Annotated[
        list[str],
        typer.Argument(metavar="A [B]", help="Two annotations, the reference first, or one file that holds both."),
    ],
    *,
    options: Annotated[Keywords, Flags(CompareOptions)],
    labelling: AnnotationFlags,
    output: OutputFlags,
) -> None:
    """Score the agreement of two partitions, or of two families of overlapping sets."""
    destination = Output(**output)
    check_out(destination)
    with progress_bar():
        a, b = annotation_pair(files, labelling)
        check_out(destination, [a.provenance, b.provenance])
        with cluster(destination.scheduler):
            result = mt.compare(a, b, **options)
    deliver(result, destination, seeded="rng" in options)


@verb
def inspect(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A network or an annotation.")],
    annotation: Annotated[
        str | None, typer.Argument(metavar="[ANNOTATION]", help="An annotation to match to the network in FILE.")
    ] = None,
    *,
    reading: NetworkFlags,
    labelling: Annotated[Keywords, Flags(AnnotationOptions, "Reading annotations")],
    output: Annotated[Keywords, Flags(Output, "Output", without={"out", "scheduler"})],
) -> None:
    """Show how a file is read, and how many of an annotation's ids match the network."""
    result = mt.inspect(file, annotation, network_options=reading, annotation_options=labelling)
    deliver(result, Output(**output), seeded=True)


@verb
def benchmark(
    generator: Annotated[
        str, typer.Argument(metavar="gn|lfr|sbm", help="Girvan-Newman, LFR or planted-partition networks.")
    ],
    *,
    options: Annotated[Keywords, Flags(BenchmarkOptions)],
    output: OutputFlags,
) -> None:
    """Score community detectors on networks with planted groups."""
    destination = Output(**output)
    check_out(destination)
    with progress_bar(), cluster(destination.scheduler):
        result = mt.benchmark(generator, **options)
    deliver(result, destination, seeded="rng" in options)


@verb
def download(
    organism: Annotated[
        str, typer.Argument(help="yeast, human, mouse, rat, fly, worm, zebrafish, arabidopsis or pombe.")
    ],
    cache: Annotated[
        Path | None,
        typer.Option("--cache", "--out", metavar="DIR", envvar="METATEST_CACHE", help="Where to keep the files."),
    ] = None,
    string_version: Annotated[str, typer.Option(help="STRING's release: 12.0 or 12.5.")] = "12.0",
    channels: Annotated[
        bool, typer.Option("--channels", help="Take STRING's detailed file, so that --channel can choose the evidence.")
    ] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Fetch the files again.")] = False,
    mirror: Annotated[str | None, typer.Option(help="Fetch from this folder's address instead.", metavar="URL")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Fetch an organism's STRING network, GO annotations and Complex Portal complexes."""
    from metatest.datasets.downloads import LICENCES

    with progress_bar():
        files = mt.datasets.download(
            organism, cache=cache, string_version=string_version, channels=channels, refresh=refresh, mirror=mirror
        )
    if as_json:
        paths = {role: path for role, path in vars(files).items() if role != "channels"}
        show(json.dumps({"files": paths, "licences": LICENCES, "command": files.command()}, default=str))
        return
    licences = "; ".join(f"{source}, {licence}" for source, licence in LICENCES.items())
    lacking = "" if files.complexes else "\nComplex Portal has no file for this organism."
    show(
        f"The files are in {files.network.parent}.{lacking}\nLicences: {licences}. Cite those that you "
        f"use.\n\nNext:\n  {files.command()}"
    )


@verb
def demo(
    *,
    options: Annotated[Keywords, Flags(RunOptions, without={"n_jobs"})],
    output: Annotated[Keywords, Flags(Output, RUNNING, without={"details", "scheduler"})],
) -> None:
    """Show, on Zachary's karate club, why labels are a hypothesis and not ground truth."""
    from metatest.analyses.demo import demo
    from metatest.report.demo import story
    from metatest.report.terminal import as_text

    destination = Output(**output)
    check_out(destination)
    with progress_bar():
        results = demo(options.get("rng", 1))
    deliver(results.explanation or results.test, destination, seeded=True, text=as_text(story(results)))
