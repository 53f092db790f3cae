"""What surrounds every verb: progress, the cluster, errors, and output."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import typer

from metatest.cli.arguments import Output
from metatest.model.errors import InputError, MetatestError, optional_import
from metatest.report.text import visible
from metatest.runtime.progress import listening

if TYPE_CHECKING:
    from metatest.analyses.result import Presentable
    from metatest.model.provenance import Provenance


@contextmanager
def guarded() -> Iterator[None]:
    """Bad input gets one message and exit code 2. Anything else is a fault, and shows its traceback."""
    try:
        yield
    except (MetatestError, MemoryError) as error:
        message = "there is not enough memory for this input." if isinstance(error, MemoryError) else visible(error)
        print(f"Error: {message}", file=sys.stderr)
        raise typer.Exit(2) from None


@contextmanager
def progress_bar() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)

        def show(what: str, done: int, total: int) -> None:
            # A full bar would stop the clock, though more work may follow.
            bar.update(task, description=visible(what), completed=min(done, 0.999 * total), total=max(total, 1))

        with listening(show):
            yield


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    import joblib

    distributed = optional_import("distributed", "--scheduler", "distributed")
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}.") from None
    with client, joblib.parallel_config(backend="dask"):
        yield


def check_out(output: Output, inputs: Iterable[Provenance] = ()) -> None:
    if output.out:
        from metatest.io.saved.folder import check_folder

        check_folder(output.out.expanduser(), {checksum for record in inputs for checksum in record.files.values()})


def show(text: str) -> None:
    """Print even where the terminal's encoding lacks a character. A reader may leave early, as `head` does."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would flush, and fail, again


def deliver(result: Presentable, output: Output, *, seeded: bool, text: str | None = None) -> None:
    """Print first, so that a failure to write the folder does not cost the answer."""
    show(result.to_json(bulk=False) if output.json else text or result.to_text(details=output.details))
    if output.out:
        words, seed = ["metatest", *sys.argv[1:]], result.members[0].seed
        if not seeded and seed is not None:
            words += ["--seed", str(seed)]
        with progress_bar():
            report = result.save(output.out, command=shlex.join(words))
        with suppress(BrokenPipeError):
            print(f"\nWrote {visible(report)}, with tables and figures beside it.", file=sys.stderr)
