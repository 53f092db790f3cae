"""Reading saved results back."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import metatest
from metatest.analyses.result import FORMAT_VERSION, NetworkRecord, Result, Results
from metatest.io.saved.serialise import decode
from metatest.io.tables.source import PathLike, open_source


def load(path: PathLike) -> Any:
    """Read a result.json, or the folder that holds one, back into the result that was saved."""
    path = Path(path).expanduser()
    with open_source(path / "result.json" if path.is_dir() else path, long_lines=True) as source:
        text = source.text()
    try:
        document = json.loads(text)
        version = document["format_version"]
        if version <= FORMAT_VERSION:
            network = decode(NetworkRecord, document["network"])
            results = [replace(decode(_kind(one, Result), one), network=network) for one in document["results"]]
            kind = _kind(document, (Result, Results))
            loaded = kind(tuple(results)) if issubclass(kind, Results) else results[0]
            loaded.summary()  # a damaged file should fail here, and not later
            return loaded
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise source.error(f"this is not a whole metatest result ({type(error).__name__}: {error}).") from None
    raise source.error(
        f"it has format version {version}, and this metatest reads up to {FORMAT_VERSION}. Upgrade metatest."
    )


def _kind(record: dict[str, Any], base: Any) -> Any:
    """The class that a record names, which must be one of ours."""
    kind = getattr(metatest, record["kind"]) if record["kind"] in dir(metatest) else None
    if not isinstance(kind, type) or not issubclass(kind, base):
        raise ValueError(f"unknown kind {record['kind']!r}")
    return kind
