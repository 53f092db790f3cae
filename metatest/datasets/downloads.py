"""An organism's STRING, GO and Complex Portal files, fetched into a cache."""

from __future__ import annotations

import shlex
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from metatest.io.tables.formats import DESCRIPTIONS, detect
from metatest.io.tables.source import PathLike, open_source
from metatest.model.errors import InputError, MetatestError, check_choice, listing
from metatest.model.organisms import ORGANISMS, Organism, taxon_id
from metatest.runtime.progress import report

STRING_VERSIONS = ("12.0", "12.5")
LICENCES = {"STRING": "CC BY 4.0", "Gene Ontology": "CC BY 4.0", "Complex Portal": "CC0"}
_TIMEOUT_SECONDS = 30


class DownloadError(MetatestError, OSError):
    """A file could not be fetched."""


class _NotOnServerError(DownloadError):
    pass


class _Remote(NamedTuple):
    url: str
    format: str


@dataclass(frozen=True)
class Download:
    """The paths of an organism's files. `complexes` is None if Complex Portal has no file for it.

    With `channels`, the network has a score for each kind of evidence.
    """

    network: Path
    aliases: Path
    names: Path
    ontology: Path
    go: Path
    complexes: Path | None
    channels: bool = False

    def command(self) -> str:
        """The command that tests GO and the complexes against the high-confidence network."""
        annotations = [path for path in (self.go, self.complexes) if path]
        words = [
            self.network,
            *annotations,
            "--min-score",
            700,
            "--ontology",
            self.ontology,
            "--id-map",
            self.aliases,
        ]
        if self.channels:
            words += ["--channel", "experimental"]
        return shlex.join(["metatest", "explain", *map(str, words)])


def _remotes(organism: Organism, version: str, channels: bool) -> dict[str, _Remote]:
    def string(kind: str) -> str:
        return f"https://stringdb-downloads.org/download/{kind}.v{version}/{organism.string_taxon}.{kind}.v{version}.txt.gz"

    complexes = f"https://ftp.ebi.ac.uk/pub/databases/intact/complex/current/complextab/{organism.taxon}.tsv"
    return {
        "network": _Remote(
            string("protein.physical.links.detailed" if channels else "protein.physical.links"), "string"
        ),
        "aliases": _Remote(string("protein.aliases"), "string-ids"),
        "names": _Remote(string("protein.info"), "string-ids"),
        "ontology": _Remote("https://purl.obolibrary.org/obo/go/go-basic.obo", "obo"),
        "go": _Remote(f"https://current.geneontology.org/annotations/gaf/{organism.gaf}.gaf.gz", "gaf"),
        "complexes": _Remote(complexes, "complex-portal"),
    }


def download(
    organism: str | int,
    *,
    cache: PathLike | None = None,
    string_version: str = "12.0",
    channels: bool = False,
    refresh: bool = False,
    mirror: str | None = None,
) -> Download:
    """Fetch an organism's STRING network, GO annotations and Complex Portal complexes, unless they are in the cache.

    Parameters
    ----------
    organism : str or int
        A name such as "yeast" or "human", or a taxon id.
    cache : path, optional
        The folder in which each organism gets its own. By default, the user's cache folder.
    string_version : {"12.0", "12.5"}
        STRING's release.
    channels : bool
        Take STRING's detailed file, which scores experiments, curated databases and text mining apart.
    refresh : bool
        Fetch every file again.
    mirror : str, optional
        The address of a folder that holds the same files under their own names.

    Returns
    -------
    Download
        The paths of the files.

    Examples
    --------
    >>> files = download("yeast", channels=True)  # doctest: +SKIP
    >>> files.network.name  # doctest: +SKIP
    '4932.protein.physical.links.detailed.v12.0.txt.gz'
    """
    import pooch

    chosen = next((known for known in ORGANISMS.values() if known.taxon == taxon_id(organism)), None)
    if chosen is None:
        raise InputError(f"There are no downloads for {organism!r}. The organisms are {listing(ORGANISMS, 20)}.")
    check_choice("string_version", string_version, STRING_VERSIONS)
    # Each organism has its own copy of the ontology, fetched together with the annotations that use it.
    folder = Path(cache or pooch.os_cache("metatest")).expanduser() / chosen.name
    paths: dict[str, Any] = {}
    for role, remote in _remotes(chosen, string_version, channels).items():
        paths[role] = folder / remote.url.rsplit("/", 1)[1]
        if refresh or not paths[role].exists():
            try:
                _fetch(
                    f"{mirror.rstrip('/')}/{paths[role].name}" if mirror else remote.url,
                    remote.format,
                    paths[role],
                )
            except _NotOnServerError:
                if role != "complexes":
                    raise
                paths[role] = None
    return Download(**paths, channels=channels)


class _Progress:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, name: str) -> None:
        self.what, self.total, self.done = f"Downloading {name}", 0, 0

    def update(self, n_bytes: int) -> None:
        self.done += n_bytes
        report(self.what, min(self.done, self.total), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass


def _fetch(url: str, expected_format: str, path: Path) -> None:
    """The file takes its place only once it is whole and of the right kind, so an older copy survives a failure."""
    import pooch
    import requests

    responses = ExitStack()
    downloader = pooch.HTTPDownloader(
        progressbar=_Progress(path.name),
        chunk_size=2**16,
        timeout=_TIMEOUT_SECONDS,
        headers={"User-Agent": "metatest"},
        # pooch leaves its connection open after an HTTP error or an interrupt.
        hooks={"response": lambda response, **_: responses.enter_context(response)},
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as staging:
            partial = Path(staging, path.name)
            with responses:
                downloader(url, str(partial), None)
            with open_source(partial) as source:
                if detect(source) != expected_format:
                    raise source.error(f"this is not {DESCRIPTIONS[expected_format]}.")
                for _ in source.blocks():
                    pass  # reading to the end finds a truncated archive
            partial.replace(path)
    except requests.HTTPError as error:
        kind = _NotOnServerError if error.response.status_code == 404 else DownloadError
        raise kind(f"The server answered {error.response.status_code} for {url}. The file may have moved.") from None
    except requests.RequestException as error:
        raise DownloadError(
            f"Could not download {url} ({type(error).__name__}). Are you offline? Files already fetched are kept, "
            "so run the command again when you are connected."
        ) from None
    except InputError as error:
        raise DownloadError(f"{url} did not deliver the expected file: {error}") from None
    except OSError as error:
        raise DownloadError(
            f"Cannot write to {path.parent}: {error.strerror}. Choose another cache= (--cache)."
        ) from None
