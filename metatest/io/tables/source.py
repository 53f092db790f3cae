"""A user's file as UTF-8 lines, whatever it was compressed or saved as, within stated limits."""

from __future__ import annotations

import bz2
import hashlib
import io
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from isal import igzip, isal_zlib

from metatest.io.tables.spreadsheets import check_extent, sheet_as_text
from metatest.model.errors import InputError, listing
from metatest.model.provenance import Provenance

PathLike: TypeAlias = "str | os.PathLike[str]"

MB = 2**20
MAX_BYTES = 32_000 * MB
MAX_DOCUMENT_BYTES = 1000 * MB  # formats that are parsed whole
MAX_LINE_BYTES = 16 * MB
MAX_EXPANSION = 100  # times the compressed size, once past FREE_EXPANSION_BYTES
FREE_EXPANSION_BYTES = 200 * MB
_BLOCK_BYTES = 32 * MB
_HEAD_BYTES = MB // 4

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": igzip.open, rb"BZh\d1AY": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGED: tuple[Any, ...] = (
    EOFError,
    OSError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    RuntimeError,
)


class Source:
    """An open file. `head` is its first lines; `blocks` or `text` reads all of it, once."""

    def __init__(self, path: Path, file: io.BufferedReader, sheet: str | None, long_lines: bool) -> None:
        self._longest_line = MAX_DOCUMENT_BYTES if long_lines else MAX_LINE_BYTES
        self.path, self.name, self.provenance = path, path.name, Provenance()
        self._size = os.fstat(file.fileno()).st_size
        if self._size > MAX_BYTES:
            raise self.error(f"the file is larger than the limit of {MAX_BYTES // MB:,} MB.")
        self._rest = self._read_blocks(file, sheet)
        self._first = next(self._rest, b"")
        self.head = self._first[: self._first.find(b"\n", _HEAD_BYTES) + 1 or None].decode()
        if not self._first.strip():
            raise self.error("the file is empty.")

    @property
    def stem(self) -> str:
        path = Path(self.name)
        return (Path(path.stem) if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip") else path).stem

    @property
    def suffixes(self) -> list[str]:
        return [suffix.lower() for suffix in self.path.suffixes]

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {message}")

    def blocks(self) -> Iterator[bytes]:
        """Whole lines, each ending in a newline."""
        yield self._first
        yield from self._rest

    def text(self) -> str:
        content = bytearray()
        for block in self.blocks():
            content += block
            if len(content) > MAX_DOCUMENT_BYTES:
                raise self.error(f"files of this format are limited to {MAX_DOCUMENT_BYTES // MB:,} MB.")
        return content.decode()

    def _read_blocks(self, file: io.BufferedReader, sheet: str | None) -> Iterator[bytes]:
        try:
            if file.seekable() and self._size:
                self.provenance.files[self.name] = hashlib.file_digest(file, "sha256").hexdigest()
                file.seek(0)
            with closing(self._unpack(file, sheet)) as stream:
                total = 0
                while block := stream.read(_BLOCK_BYTES) + stream.readline(self._longest_line + 1):
                    total += len(block)
                    self._check_expansion(total)
                    yield self._as_lines(block)
        except _DAMAGED as error:
            raise self.error(f"the file is truncated or damaged ({error}). Download or save it again.") from None

    def _check_expansion(self, n_bytes: int) -> None:
        limit = min(MAX_BYTES, max(FREE_EXPANSION_BYTES, MAX_EXPANSION * self._size or MAX_BYTES))
        if n_bytes > limit:
            raise self.error(
                f"it unpacks to more than {limit // MB:,} MB, the limit for a file of its size. "
                "If it is genuine, unpack it first."
            )

    def _unpack(self, file: io.BufferedReader, sheet: str | None) -> Any:
        magic = file.peek(8)
        if magic.startswith(b"\xd0\xcf\x11\xe0"):
            return sheet_as_text(file, sheet, self.error, self.provenance)
        if magic.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(file)
            members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
            self._check_expansion(sum(member.file_size for member in members))
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                check_extent(archive, self.error)
                return sheet_as_text(file, sheet, self.error, self.provenance)
            if len(members) != 1:
                names = listing(member.filename for member in members)
                raise self.error(f"the archive holds {len(members)} files ({names}). Unpack the one to use.")
            return archive.open(members[0])
        if sheet is not None:
            raise self.error("sheet (--sheet) applies to spreadsheets only.")
        return next((opener(file) for start, opener in _OPENERS.items() if re.match(start, magic)), file)

    def _as_lines(self, block: bytes) -> bytes:
        if not block.isascii():
            from bs4.dammit import UnicodeDammit

            text = UnicodeDammit(block, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
            # Ids that look the same must be the same: accents have two spellings, and spaces a hard form.
            block = unicodedata.normalize("NFC", text).replace("\xa0", " ").encode()
        if b"\0" in block:
            raise self.error("this is not a text file. Save it as UTF-8 text, or as an Excel workbook.")
        if b"\r" in block:
            block = block.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        start = 0
        while len(block) - start > self._longest_line:
            start = block.rfind(b"\n", start, start + self._longest_line + 1) + 1
            if not start:
                raise self.error(f"a line is longer than the limit of {self._longest_line // MB} MB.")
        return block if block.endswith(b"\n") else block + b"\n"


@contextmanager
def open_source(path: PathLike, sheet: str | None = None, long_lines: bool = False) -> Iterator[Source]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file; got {type(path).__name__}.")
    try:
        file = open(os.path.expanduser(path), "rb")  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {os.fspath(path)}: {getattr(error, 'strerror', error)}.") from None
    with file:
        yield Source(Path(path), file, sheet, long_lines)
