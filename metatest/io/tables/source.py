"""A user's file or DataFrame as UTF-8 lines, whatever it was compressed or saved as, within stated limits."""

from __future__ import annotations

import codecs
import hashlib
import io
import itertools
import lzma
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeAlias

import pyarrow  # not lazily: it crashes later if the thread that first imported it has ended
from isal import isal_zlib
from xopen import xopen

from metatest.io.tables import frames, spreadsheets
from metatest.io.tables.recorder import Recorder
from metatest.model.arrays import Frame
from metatest.model.errors import InputError, listing
from metatest.model.provenance import Provenance

PathLike: TypeAlias = "str | os.PathLike[str]"

MB = 2**20
MAX_BYTES = 32_000 * MB
MAX_DOCUMENT_BYTES = 1000 * MB  # formats that are parsed whole
MAX_LINE_BYTES = 16 * MB
MAX_EXPANSION = 100  # times the compressed size, once past FREE_EXPANSION_BYTES
FREE_EXPANSION_BYTES = 200 * MB
_BLOCK_BYTES = 32 * MB  # large enough that the Python work on each block's distinct values is negligible
_HEAD_BYTES = MB // 4  # a few hundred rows of the widest database formats
_HEAD_LINES = 12  # of a matrix, however wide
_QUOTED_LINES = 100  # a quote that is still open after so many lines is a stray one

_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
_DOCUMENT_STARTS = (b"<", b"{", b"[")  # XML and JSON, which may be one long line
# Binary formats that we recognise and do not read: their first bytes, their name, and what to do.
_UNREAD = {
    b"\x89HDF": "an HDF5 file, such as .h5ad. Open it with anndata.read_h5ad and pass the object, or export a table",
    (b"RDX2", b"RDX3", b"X\n\0\0\0"): "R data (.rds or .RData). Export a table with write.csv, or GraphML",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a Python pickle, which could run code. Export a table",
    b"\x93NUMPY": "a NumPy array. Load it with numpy.load and pass the array, or save it as text",
    b"MATLAB": "a MATLAB file. Load it with scipy.io.loadmat and pass the matrix, or save it as Matrix Market",
    b"\xe2\x9b\xbe gt": "graph-tool's binary format. Load it with graph_tool.load_graph, or save it as GraphML",
    b"SQLite format": "an SQLite database. Export the table as CSV",
    b"ARROW1": "a Feather file. Save it as Parquet or CSV",
}
_DAMAGED: tuple[Any, ...] = (
    *(EOFError, OSError, RuntimeError, zipfile.BadZipFile),
    *(zlib.error, isal_zlib.error, lzma.LZMAError, pyarrow.ArrowException),
)


class Source:
    """An open table or document. `head` is its first lines; `blocks` or `text` reads all of it, once.

    `record` takes the account of the reading. A DataFrame, a Parquet file and a workbook have a known `separator`.
    The first two also know whether they have a `header`, and hold no comments or titles.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.name, self.record = path, path.name, Recorder(path.name)
        self.separator: str | None = None
        self.header: bool | None = None
        self.layouts: dict[str | None, Any] = {}
        self.head, self._first = "", b""
        self._rest: Iterator[bytes] = iter(())

    def start(self, blocks: Iterator[bytes]) -> Source:
        self._rest = blocks
        while len(self._first) < _HEAD_BYTES and (block := next(blocks, b"")):
            self._first += block
        end = max(self._first.find(b"\n", _HEAD_BYTES) + 1 or len(self._first), _end_of_lines(self._first, _HEAD_LINES))
        self.head = self._first[:end].decode()
        if not self._first.strip():
            raise self.error("the file is empty.")
        return self

    @property
    def provenance(self) -> Provenance:
        return self.record.provenance

    @property
    def stem(self) -> str:
        path = Path(self.name)
        return (Path(path.stem) if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip") else path).stem

    @property
    def suffixes(self) -> list[str]:
        return [suffix.lower() for suffix in self.path.suffixes]

    def error(self, message: str, line: int | None = None) -> InputError:
        return self.record.error(message, line)

    @cached_property
    def n_first_lines(self) -> int:
        """The lines in the first block, which for all but the largest files is every line."""
        return self._first.count(b"\n")

    def scattered_lines(self, number: int) -> str:
        """About so many lines from all over the first block, below its first line."""
        block, step = self._first, len(self._first) // number + 1
        starts = sorted({block.find(b"\n", offset) + 1 for offset in range(0, len(block), step)})
        return b"".join(block[start : block.find(b"\n", start) + 1] for start in starts).decode()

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


def _end_of_lines(block: bytes, number: int) -> int:
    end = 0
    for _ in range(number):
        end = block.find(b"\n", end) + 1 or end
    return end


@contextmanager
def open_source(table: PathLike | Frame, sheet: str | None = None, index: bool | None = None) -> Iterator[Source]:
    """Open a path or a DataFrame. `index` says whether a DataFrame's index is its first column."""
    if not isinstance(table, str | os.PathLike):
        yield _frame_source(table, sheet, index)
        return
    try:
        raw = io.FileIO(os.path.expanduser(table))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {os.fspath(table)}: {getattr(error, 'strerror', error)}.") from None
    raw.name = "content"  # xopen would trust a suffix, and browsers unpack downloads but keep their ".gz"
    source = Source(Path(table))
    file: io.BufferedReader = io.BufferedReader(raw)
    with file, closing(_file_blocks(source, file, sheet)) as blocks:
        yield source.start(blocks)


def _frame_source(frame: Frame, sheet: str | None, index: bool | None) -> Source:
    if not frames.is_frame(frame):
        raise InputError(f"Expected the path of a file, or a DataFrame; got {type(frame).__name__}.")
    source = Source(Path("DataFrame"))
    if sheet is not None:
        raise source.error("sheet (--sheet) applies to spreadsheets only.")
    if not len(frame) or not (frame.shape[1] or index):
        raise source.error("the table is empty.")
    source.separator, source.header = "\t", frames.has_names(frame)
    return source.start(frames.frame_as_text(frame, index))


def _file_blocks(source: Source, file: io.BufferedReader, sheet: str | None) -> Generator[bytes, None, None]:
    size = os.fstat(file.fileno()).st_size
    if size > MAX_BYTES:
        raise source.error(f"the file is larger than the limit of {MAX_BYTES // MB:,} MB.")
    try:
        if file.seekable() and size:
            source.record.add_files(Provenance({source.name: hashlib.file_digest(file, "sha256").hexdigest()}))
            file.seek(0)
        total = 0
        for block in _whole_lines(source, _decoded(source, _unpacked(source, file, size, sheet))):
            total += len(block)
            _check_expansion(source, total, size)
            yield block
    except _DAMAGED as error:
        raise source.error(f"the file is truncated or damaged ({error}). Download or save it again.") from None


def _check_expansion(source: Source, n_bytes: int, packed_bytes: int) -> None:
    limit = min(MAX_BYTES, max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes or MAX_BYTES))
    if n_bytes > limit:
        raise source.error(
            f"it unpacks to more than {limit // MB:,} MB, the limit for a file of its size. "
            "If it is genuine, unpack it first, or save it as text."
        )


def _unpacked(source: Source, file: io.BufferedReader, size: int, sheet: str | None) -> Iterator[bytes]:
    magic = file.peek(8)
    stream: IO[bytes] = file
    if magic.startswith((_ZIP, _OLD_EXCEL, _PARQUET)) and not file.seekable():
        stream = io.BytesIO(file.read(MAX_DOCUMENT_BYTES))  # these are read from their end, which a pipe cannot do
        size = stream.getbuffer().nbytes
        if file.read(1):
            raise source.error(f"through a pipe, this format is limited to {MAX_DOCUMENT_BYTES // MB:,} MB.")
    archive = zipfile.ZipFile(stream) if magic.startswith(_ZIP) else None
    if archive:
        _check_expansion(source, sum(member.file_size for member in archive.infolist()), size)
    if magic.startswith(_OLD_EXCEL) or (archive and spreadsheets.is_workbook(archive)):
        source.separator = "\t"
        yield spreadsheets.sheet_as_text(stream, archive, sheet, source.record)
    elif sheet is not None:
        raise source.error("sheet (--sheet) applies to spreadsheets only.")
    elif magic.startswith(_PARQUET):
        source.separator, source.header = "\t", True
        yield from frames.parquet_as_text(stream)
    else:
        with _only_member(source, archive) if archive else xopen(file, "rb", threads=0) as content:
            while chunk := content.read(_BLOCK_BYTES) + content.readline(MAX_LINE_BYTES):
                yield chunk


def _only_member(source: Source, archive: zipfile.ZipFile) -> IO[bytes]:
    members = [member for member in archive.infolist() if not member.is_dir() and "__MACOSX" not in member.filename]
    if any(member.filename.endswith(".xgmml") for member in members) and len(members) > 1:
        raise source.error("this is a Cytoscape session. Export the network as CX2, GraphML or SIF.")
    if len(members) != 1:
        names = listing(member.filename for member in members)
        raise source.error(f"the archive holds {len(members)} files ({names}). Unpack the one to use.")
    return archive.open(members[0])


def _decoded(source: Source, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-8. ASCII passes untouched, and the first chunk that is not ASCII settles the encoding of the rest."""
    for number, chunk in enumerate(chunks):
        for start, what in _UNREAD.items():
            if number == 0 and chunk.startswith(start):  # type: ignore[arg-type]
                raise source.error(f"this is {what}.")
        if chunk.isascii():
            yield chunk
            continue
        from bs4.dammit import UnicodeDammit

        whole_units = chunk.ljust(len(chunk) + len(chunk) % 2, b"\0")  # of UTF-16
        encoding = UnicodeDammit(whole_units, user_encodings=["utf-8", "cp1252", "latin-1"]).original_encoding
        for text in codecs.iterdecode(itertools.chain([chunk], chunks), encoding or "utf-8", "replace"):
            source.record.count("unreadable_characters_replaced", text.count("\ufffd"))
            # Ids that look the same must be the same: accents have two spellings, and spaces a hard form.
            yield unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\ufeff", "").encode()


def _whole_lines(source: Source, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Blocks that end at the end of a row, with one kind of line ending."""
    rest, longest = b"", 0
    for chunk in chunks:
        if not longest:
            is_document = chunk[:100].lstrip().startswith(_DOCUMENT_STARTS)
            longest = MAX_DOCUMENT_BYTES if is_document else MAX_LINE_BYTES
        if b"\0" in chunk:
            raise source.error("this is not a text file. Save it as UTF-8 text, or as an Excel workbook.")
        block = rest + chunk
        if b"\r" in block:
            body = block.rstrip(b"\r")  # the rest of this ending may be in the next chunk
            block = body.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n") + block[len(body) :]
        start = 0
        while len(block) - start > longest:
            start = block.rfind(b"\n", start, start + longest + 1) + 1
            if not start:
                raise source.error(f"a line is longer than the limit of {longest // MB:,} MB.")
        end = _end_of_rows(block)
        block, rest = block[:end], block[end:]
        if block:
            yield block
    if rest:
        yield rest.rstrip(b"\r\n") + b"\n"


def _end_of_rows(block: bytes) -> int:
    """The position after the last newline that is not inside quotes."""
    end = block.rfind(b"\n") + 1
    if b'"' not in block or block.count(b'"', 0, end) % 2 == 0:
        return end
    stop = end
    for _ in range(_QUOTED_LINES):
        start = block.rfind(b"\n", 0, max(stop - 1, 0)) + 1
        if block.count(b'"', start, stop) % 2:
            return start
        stop = start
    return end
