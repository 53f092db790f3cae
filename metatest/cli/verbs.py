"""The verbs. Each imports its analysis when it runs, so that `--help` is instant."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import metatest as mt
from metatest.cli.options import (
    Alpha,
    AnnotationFlags,
    AnnotationPaths,
    DegreeCorrected,
    Effort,
    Nested,
    NetworkFlags,
    NetworkPath,
    OutputFlags,
    Resamples,
    RunFlags,
    Unlabelled,
    option,
    with_flag_groups,
)
from metatest.cli.running import check_out, cluster, deliver, guarded, progress_bar, show

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def verb(function: Callable[..., None]) -> Callable[..., None]:
    return app.command()(with_flag_groups(guarded()(function)))


@app.callback(invoke_without_command=True)
def root(version: Annotated[bool, option("Show the version.", "--version")] = False) -> None:
    """Test whether node annotations, such as GO terms or protein complexes, explain a network."""
    if version:
        show(f"metatest {mt.__version__}")
        raise typer.Exit


def _analyse(
    path: str,
    paths: list[str] | None,
    flags: tuple[NetworkFlags, AnnotationFlags, RunFlags],
    analysis: Callable[..., list[Any] | Any],
    optional: bool = False,
) -> None:
    """Read the inputs, call `analysis(network, annotations, rng=, n_jobs=)`, and deliver what it returns."""
    from metatest.cli.reading import all_annotations, network_from
    from metatest.runtime.seeds import resolve_seed

    network_flags, annotation_flags, run = flags
    seed = resolve_seed(run.seed)
    check_out(run)
    with progress_bar():
        network = network_from(path, network_flags, annotation_flags.taxon)
        wanted = paths or annotation_flags.column or not optional
        annotations = all_annotations(paths, annotation_flags, network) if wanted else []
        check_out(run, [network.provenance, *(one.provenance for one in annotations)])
        with cluster(run.scheduler):
            found = analysis(network, annotations, rng=seed, n_jobs=run.jobs)
    if isinstance(found, list):
        found = found[0] if len(found) == 1 else mt.Results(tuple(found))
    deliver(found, run)


def _each(function: Callable[..., Any], **options: Any) -> Callable[..., list[Any]]:
    def analysis(network: Any, annotations: list[Any], **run: Any) -> list[Any]:
        if len(annotations) > 1 and options.get("unlabelled") == "drop":
            raise mt.InputError("--unlabelled drop gives each annotation its own network. Analyse one at a time.")
        return [function(network, one, **options, **run) for one in annotations or [None]]

    return analysis


@verb
def explain(
    network: NetworkPath,
    annotations: AnnotationPaths = None,
    effort: Effort = "normal",
    derived: Annotated[
        bool, option("The labels were made from these edges, as your own clusters are.", "--derived")
    ] = False,
    common: Annotated[bool, option("Keep only the labels on nodes that every annotation labels.", "--common")] = False,
    unlabelled: Unlabelled = "keep",
    degree_corrected: DegreeCorrected = True,
    nested: Nested = True,
    alpha: Alpha = 0.05,
    n_resamples: Resamples = 9999,
    *,
    reading: NetworkFlags,
    labelling: AnnotationFlags,
    run: RunFlags,
) -> None:
    """Say whether an annotation explains a network. Several annotations are ranked."""

    def analysis(graph: Any, found: list[Any], **more: Any) -> Any:
        from metatest.analyses.inputs import require_a_choice

        require_a_choice(graph, found)
        more |= {
            "effort": effort,
            "derived": derived,
            "unlabelled": unlabelled,
            "degree_corrected": degree_corrected,
        }
        more |= {"nested": nested, "alpha": alpha, "n_resamples": n_resamples}
        return mt.explain(graph, found[0], **more) if len(found) == 1 else mt.rank(graph, found, common=common, **more)

    _analyse(network, annotations, (reading, labelling, run), analysis)


app.command("rank", help="The same as explain.")(explain)


@verb
def bestest(
    network: NetworkPath,
    annotations: AnnotationPaths = None,
    model: Annotated[str, option("The block model: dc, poisson or bernoulli.")] = "dc",
    null: Annotated[str, option("Shuffle among nodes of equal degree (degree), or among all (free).")] = "degree",
    given: Annotated[
        str | None, option("Shuffle within the groups of this annotation: a file, a column or an attribute.")
    ] = None,
    unlabelled: Unlabelled = "keep",
    alpha: Alpha = 0.05,
    n_resamples: Resamples = 9999,
    *,
    reading: NetworkFlags,
    labelling: AnnotationFlags,
    run: RunFlags,
) -> None:
    """Test whether an annotation is related to the edges at all."""

    def analysis(graph: Any, found: list[Any], **more: Any) -> list[Any]:
        from metatest.cli.reading import given_annotation

        condition = given_annotation(given, annotations or [], labelling, graph) if given else None
        tested = [one for one in found if not condition or one.name != condition.name] or found
        options = {
            "model": model,
            "null": null,
            "given": condition,
            "unlabelled": unlabelled,
            "alpha": alpha,
            "n_resamples": n_resamples,
        }
        return _each(mt.bestest, **options)(graph, tested, **more)

    _analyse(network, annotations, (reading, labelling, run), analysis)


@verb
def fit(
    network: NetworkPath,
    annotations: AnnotationPaths = None,
    effort: Effort = "normal",
    degree_corrected: DegreeCorrected = True,
    nested: Nested = True,
    unlabelled: Unlabelled = "keep",
    *,
    reading: NetworkFlags,
    labelling: AnnotationFlags,
    run: RunFlags,
) -> None:
    """Fit a stochastic block model: plain, or aware of an annotation."""
    analysis = _each(mt.fit, effort=effort, degree_corrected=degree_corrected, nested=nested, unlabelled=unlabelled)
    _analyse(network, annotations, (reading, labelling, run), analysis, optional=True)


@verb
def scan(
    network: NetworkPath,
    annotations: AnnotationPaths = None,
    min_size: Annotated[int, option("Skip terms with fewer members in the network.")] = 3,
    max_size: Annotated[int, option("Skip terms with more members in the network.")] = 500,
    background: Annotated[
        str | None, option("Shuffle among annotated nodes, or all (the default below ten terms).")
    ] = None,
    blocks: Annotated[
        bool | None, option("Fit blocks, and name their terms. Default: on, up to 200,000 edges.")
    ] = None,
    alpha: Annotated[float, option("The false discovery rate.")] = 0.05,
    n_resamples: Resamples = 9999,
    *,
    reading: NetworkFlags,
    labelling: AnnotationFlags,
    run: RunFlags,
) -> None:
    """Test every term on its own, and find the blocks that no term accounts for."""

    def analysis(graph: Any, found: list[Any], **more: Any) -> list[Any]:
        from metatest.analyses.scan import shared_blocks

        fitted = shared_blocks(graph, found, blocks, **more)
        options = {
            "min_size": min_size,
            "max_size": max_size,
            "background": background,
            "alpha": alpha,
            "n_resamples": n_resamples,
        }
        return _each(mt.scan, blocks=fitted, **options)(graph, found, **more)

    _analyse(network, annotations, (reading, labelling, run), analysis)


@verb
def neosbm(
    network: NetworkPath,
    annotations: AnnotationPaths = None,
    model: Annotated[str, option("The block model: dc or bernoulli.")] = "dc",
    unlabelled: Unlabelled = "keep",
    *,
    reading: NetworkFlags,
    labelling: AnnotationFlags,
    run: RunFlags,
) -> None:
    """Find the nodes whose labels the network disputes."""
    _analyse(network, annotations, (reading, labelling, run), _each(mt.neosbm, model=model, unlabelled=unlabelled))


@verb
def compare(
    files: Annotated[
        list[str],
        typer.Argument(metavar="A [B]", help="Two annotations, the reference first, or one file that holds both."),
    ],
    normalisation: Annotated[
        str,
        option("Of NMI and AMI: arithmetic, geometric, min or max.", "--normalisation", "--normalization"),
    ] = "arithmetic",
    overlapping: Annotated[bool | None, option("Compare as sets. Default: if a node has several terms.")] = None,
    n_resamples: Resamples = 20,
    *,
    labelling: AnnotationFlags,
    run: RunFlags,
) -> None:
    """Score the agreement of two partitions, or of two families of overlapping sets."""
    from metatest.cli.reading import annotation_pair

    check_out(run)
    with progress_bar():
        a, b = annotation_pair(files, labelling)
        check_out(run, [a.provenance, b.provenance])
        with cluster(run.scheduler):
            result = mt.compare(
                a,
                b,
                normalisation=normalisation,
                overlapping=overlapping,
                n_resamples=n_resamples,
                rng=run.seed,
                n_jobs=run.jobs,
            )
    deliver(result, run)


@verb
def benchmark(
    generator: Annotated[
        str, typer.Argument(metavar="gn|lfr|sbm", help="Girvan-Newman, LFR or planted-partition networks.")
    ],
    mu: Annotated[
        list[float] | None, option("A share of edges between groups. Repeatable. Default: 0.1 to 0.8.")
    ] = None,
    method: Annotated[
        list[str] | None,
        option("louvain, leiden, infomap, label-propagation, greedy, sbm or module:function. Repeatable."),
    ] = None,
    repeats: Annotated[int, option("Networks at each mixing.")] = 3,
    n_nodes: Annotated[int | None, option("For lfr and sbm. Default: 1,000.")] = None,
    mean_degree: Annotated[float | None, option("Default: 20 for lfr, 16 for sbm.")] = None,
    n_groups: Annotated[int | None, option("For sbm. Default: 4.")] = None,
    degree_corrected: Annotated[bool | None, option("For sbm: draw degrees from a power law.")] = None,
    *,
    run: RunFlags,
) -> None:
    """Score community detectors on networks with planted groups."""
    check_out(run)
    options: dict[str, Any] = {key: value for key, value in (("mu", mu), ("methods", method)) if value}
    options |= {
        "n_nodes": n_nodes,
        "mean_degree": mean_degree,
        "n_groups": n_groups,
        "degree_corrected": degree_corrected,
    }
    with progress_bar(), cluster(run.scheduler):
        result = mt.benchmark(generator, repeats=repeats, rng=run.seed, n_jobs=run.jobs, **options)
    deliver(result, run)


@verb
def download(
    organism: Annotated[
        str, typer.Argument(help="yeast, human, mouse, rat, fly, worm, zebrafish, arabidopsis or pombe.")
    ],
    cache: Annotated[
        Path | None,
        typer.Option("--cache", "--out", metavar="DIR", envvar="METATEST_CACHE", help="Where to keep the files."),
    ] = None,
    string_version: Annotated[str, option("STRING's release: 12.0 or 12.5.")] = "12.0",
    refresh: Annotated[bool, option("Fetch the files again.", "--refresh")] = False,
    mirror: Annotated[str | None, option("Fetch from this folder's address instead.", metavar="URL")] = None,
    as_json: Annotated[bool, option("Print one JSON object.", "--json")] = False,
) -> None:
    """Fetch an organism's STRING network, GO annotations and Complex Portal complexes."""
    from metatest.datasets.downloads import LICENCES

    with progress_bar():
        files = mt.datasets.download(
            organism, cache=cache, string_version=string_version, refresh=refresh, mirror=mirror
        )
    if as_json:
        show(json.dumps({"files": vars(files), "licences": LICENCES, "command": files.command()}, default=str))
        return
    licences = "; ".join(f"{source}, {licence}" for source, licence in LICENCES.items())
    lacking = "" if files.complexes else "\nComplex Portal has no file for this organism."
    show(
        f"The files are in {files.network.parent}.{lacking}\nLicences: {licences}. Cite those that you "
        f"use.\n\nNext:\n  {files.command()}"
    )


@verb
def demo(*, output: OutputFlags) -> None:
    """Show, on Zachary's karate club, why labels are a hypothesis and not ground truth."""
    from metatest.analyses.demo import demo
    from metatest.report.summary import as_text
    from metatest.runtime.seeds import resolve_seed

    check_out(output)
    output = replace(output, seed=resolve_seed(1 if output.seed is None else output.seed))
    with progress_bar():
        story, result = demo(output.seed or 0)
    deliver(result, output, as_text(story))
