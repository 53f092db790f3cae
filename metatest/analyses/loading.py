"""`load`: read a saved result back."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import metatest
from metatest.analyses.result import NetworkRecord, Presentable
from metatest.io.saved.document import FORMAT_VERSION, NewerFormatError, from_document
from metatest.io.tables.source import PathLike
from metatest.model.errors import InputError


def load(path: PathLike) -> Any:
    """Read a saved result, of this release or any earlier one.

    Parameters
    ----------
    path : path
        A result.json, or the folder that holds one.

    Returns
    -------
    Result or Results
        The result that was saved, worded by the definitions that it was made with.

    Examples
    --------
    >>> import tempfile, metatest as mt
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report = mt.compare([0, 0, 1, 1], [0, 0, 1, 1]).save(folder)
    ...     mt.load(folder).ami
    1.0
    """
    path = Path(path).expanduser()
    if path.is_dir():
        path /= "result.json"
    try:
        result = from_document(path.read_text(encoding="utf-8-sig"), _class_named, NetworkRecord)
        result.summary()  # a damaged file should fail here, and not later
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except NewerFormatError as newer:
        raise InputError(
            f"{path.name} has format version {newer}, and this metatest reads up to {FORMAT_VERSION}. Upgrade metatest."
        ) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path.name} is not a whole metatest result ({type(error).__name__}: {error}).") from None
    return result


def _class_named(name: str) -> Any:
    """A file may name only our own classes of result."""
    kind = getattr(metatest, name) if name in dir(metatest) else None
    if not isinstance(kind, type) or not issubclass(kind, Presentable):
        raise ValueError(f"unknown kind {name!r}")
    return kind
