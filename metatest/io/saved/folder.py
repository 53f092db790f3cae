"""Writing an output folder: all of it or none, and never over a file that is not ours as we wrote it."""

from __future__ import annotations

import hashlib
import json
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from metatest.model.errors import InputError, listing

MANIFEST = ".metatest-files"
# Nearly every result writes these, so a clash with one can be refused before the work starts.
_USUAL_NAMES = ("result.json", "report.html", "summary.tsv", "nodes.tsv")

Manifest = dict[str, list[str]]  # each file's checksum; while it is being replaced, the old one too


def check_folder(folder: Path, input_checksums: Collection[str] = ()) -> None:
    """Raise unless output can go here without harming an input or any other file of the user's."""
    with _reporting_failure(folder):
        existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
        tempfile.TemporaryFile(dir=existing).close()
        if folder.is_dir():
            with _locked(folder):
                _check_replaceable(folder, _manifest(folder), _USUAL_NAMES, input_checksums)


def write_folder(folder: Path, files: Mapping[str, bytes], input_checksums: Collection[str] = ()) -> None:
    """Replace the output of any earlier run. Nothing is touched until every new file is whole."""
    new = {name: [hashlib.sha256(content).hexdigest()] for name, content in files.items()}
    with _reporting_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder), _uninterrupted(), tempfile.TemporaryDirectory(prefix=".metatest-", dir=folder) as staging:

            def record(manifest: Manifest) -> None:
                Path(staging, MANIFEST).write_text(json.dumps(manifest, sort_keys=True))
                Path(staging, MANIFEST).replace(folder / MANIFEST)

            old = _manifest(folder)
            _check_replaceable(folder, old, files, input_checksums)
            for name, content in files.items():
                Path(staging, name).write_bytes(content)
            # If the process is killed halfway, the next run still knows both sets of files for its own.
            record({name: old.get(name, []) + new.get(name, []) for name in old | new})
            for name in files:
                Path(staging, name).replace(folder / name)
            for name in old.keys() - files.keys():
                (folder / name).unlink()
            record(new)


def _manifest(folder: Path) -> Manifest:
    """What earlier runs wrote and is still there."""
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
        return {path.name: list(listed[path.name]) for path in folder.iterdir() if path.name in listed}
    except (OSError, ValueError, TypeError):
        return {}


def _check_replaceable(folder: Path, ours: Manifest, names: Collection[str], input_checksums: Collection[str]) -> None:
    causes: dict[str, list[str]] = {}
    for path in (folder / name for name in sorted({*ours, *names})):
        if not os.path.lexists(path):
            continue
        checksum = _checksum(path) if path.is_file() else None
        if checksum in input_checksums:
            causes.setdefault("is an input", []).append(path.name)
        elif path.name not in ours:
            causes.setdefault("is not known as metatest's own", []).append(path.name)
        elif checksum not in ours[path.name]:
            causes.setdefault("was changed after metatest wrote it", []).append(path.name)
    if causes:
        cause, at_risk = next(iter(causes.items()))
        which = "which" if len(at_risk) == 1 else "each of which"
        raise InputError(
            f"Writing to {folder} could replace {listing(at_risk)}, {which} {cause}. Move it, or choose another folder."
        )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _reporting_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}. Choose another.") from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Runs that share a folder take turns. Windows and some network file systems cannot lock one."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C and requests to stop back until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    handlers = {
        number: signal.signal(number, lambda caught, _: held.append(caught))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
