"""Writing an output folder: all of it or none, and never over a file that is not ours."""

from __future__ import annotations

import hashlib
import json
import os
import re
import signal
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from metatest.model.arrays import Frame
from metatest.model.errors import InputError, listing
from metatest.report.text import visible

MANIFEST = ".metatest-files"
OUTPUT_NAME = re.compile(
    r"result\.json|report\.html|([\w-]+\.)?("
    r"(summary|nodes|matches|terms|blocks|path|disputed|suggested|moves|scores|contingency)\.tsv"
    r"|(lengths|null|adjacency|contingency|network|terms|path|ranking|scores)\.(svg|pdf))"
)
# A spreadsheet would run these as formulas. A plain negative number is safe.
_FORMULA = re.compile(r"\s*(?![-+]?\d+(\.\d+)?\Z)[-+=@]")


def as_tsv(table: Frame) -> bytes:
    def as_cell(value: object) -> object:
        if not isinstance(value, str | list):
            return value
        text = visible("|".join(value) if isinstance(value, list) else value)
        return f"'{text}" if _FORMULA.match(text) else text

    safe = table.assign(**{name: table[name].map(as_cell) for name in table.columns if table[name].dtype.kind == "O"})
    return str(safe.to_csv(sep="\t", index=False, lineterminator="\n", float_format="%.10g")).encode()


def _written_before(folder: Path) -> set[str]:
    try:
        return {name for name in json.loads((folder / MANIFEST).read_bytes()) if OUTPUT_NAME.fullmatch(name)}
    except (OSError, ValueError, TypeError):
        return set()


def check_folder(folder: Path, input_checksums: Collection[str] = ()) -> None:
    """Raise unless output can go here without harming an input or any other file of the user's."""
    try:
        existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
        tempfile.TemporaryFile(dir=existing).close()
        ours = _written_before(folder)
        present = sorted(path for path in folder.glob("*") if OUTPUT_NAME.fullmatch(path.name))
        at_risk = [
            path.name
            for path in present
            if path.name not in ours or not path.is_file() or _checksum(path) in input_checksums
        ]
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}. Choose another.") from None
    if at_risk:
        raise InputError(
            f"Writing to {folder} could replace {listing(at_risk)}, which is an input or was not made by "
            "metatest. Choose another folder."
        )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace the output of any earlier run. Nothing is touched until every new file is whole."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        stale = _written_before(folder) - files.keys()
        contents = {MANIFEST: json.dumps(sorted(files)).encode(), **files}
        with _uninterrupted(), tempfile.TemporaryDirectory(prefix=".metatest-", dir=folder) as staging:
            for name, content in contents.items():
                Path(staging, name).write_bytes(content)
            for name in contents:
                Path(staging, name).replace(folder / name)
            for name in stale:
                (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held = []
    previous = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if held:
            signal.raise_signal(signal.SIGINT)
