"""One file: its bytes, decompressed, and its text."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

from mcdiag.errors import InputError
from mcdiag.readers.limits import (
    FREE_DECOMPRESSED_BYTES,
    LONGEST_LINE,
    MOST_GROWTH,
    MOST_REMARKS,
    check_growth,
)
from mcdiag.readers.request import refusal
from mcdiag.readers.text.head import Head, read_head

ZIP = b"PK\x03\x04"
PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
READ_AHEAD = 2**17  # bytes that a decompressor may have taken but not yet used
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")


@dataclass(frozen=True)
class Text:
    """An open file, read in whole lines."""

    file: "File"
    raw: IO[bytes]
    stream: TextIO

    def read(self, characters: int = 0) -> str:
        """That many characters, and the rest of the line."""
        start, rest = self.stream.read(characters), self.stream.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            raise self.file.error(f"a line is longer than the limit of {LONGEST_LINE:,} characters")
        self.file.check_decompressed(self.raw.tell(), self.stream.buffer.tell())
        return start + rest


@dataclass(frozen=True)
class File:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def error(self, cause: object, line: int | None = None) -> InputError:
        return refusal(self if line is None else f"{self}, line {line}", cause)

    def check_decompressed(self, stored: int, grown: int) -> None:
        check_growth(self, "decompressing it", stored, grown, FREE_DECOMPRESSED_BYTES)

    @contextmanager
    def blamed(self, *faults: type[Exception]) -> Iterator[None]:
        """Report a library's failure to read the file as the input's fault."""
        broken: tuple[type[Exception], ...] = (
            OSError,
            EOFError,
            zlib.error,
            lzma.LZMAError,
            zipfile.BadZipFile,
            *faults,
        )
        try:
            yield
        except InputError:
            raise
        except broken as fault:
            cause = getattr(fault, "strerror", None) or fault
            raise self.error(f"cannot be read: {cause}") from fault

    @property
    def name(self) -> str:
        """The name that it had before compression."""
        return self.path.stem if self.path.suffix in COMPRESSION_SUFFIXES else self.path.name

    @cached_property
    def size(self) -> int:
        return self.path.stat().st_size

    @cached_property
    def magic(self) -> bytes:
        if self.path.is_dir():
            return b""
        with self.blamed(), self.path.open("rb") as raw:
            return raw.read(8)

    @cached_property
    def members(self) -> list[zipfile.ZipInfo]:
        """The files inside a zip archive."""
        if not self.magic.startswith(ZIP):
            return []
        with self.blamed(NotImplementedError), zipfile.ZipFile(self.path) as archive:
            inside = [member for member in archive.infolist() if not member.is_dir()]
        self.check_decompressed(self.size, sum(member.file_size for member in inside))
        return [member for member in inside if not member.filename.startswith("__MACOSX/")]

    @contextmanager
    def text(self) -> Iterator[Text]:
        with self.blamed(), ExitStack() as stack:
            raw = stack.enter_context(self.path.open("rb"))
            data = stack.enter_context(self._decompressed(raw))
            # A stray byte in a comment does no harm. In a name or a number it is refused.
            yield Text(self, raw, io.TextIOWrapper(data, encoding="utf-8-sig", errors="replace"))

    def _decompressed(self, raw: IO[bytes]) -> Any:
        if self.members:
            if len(self.members) > 1:
                raise self.error("is a zip archive or a workbook; unpack it, or save it as CSV")
            with self.blamed(RuntimeError):  # encrypted, or packed by an unknown method
                return zipfile.ZipFile(raw).open(self.members[0])
        for magic, library in DECOMPRESSORS.items():
            if self.magic.startswith(magic):
                return library.open(raw)
        return raw

    def _refuse_bomb(self) -> None:
        """Count bytes for as long as they inflate suspiciously. Parsing would be slow to refuse."""
        with self.text() as text:
            data = text.stream.buffer
            while data is not text.raw and data.read(2**20):
                self.check_decompressed(text.raw.tell(), data.tell())
                if data.tell() <= MOST_GROWTH * (text.raw.tell() - READ_AHEAD):
                    return

    @cached_property
    def opening(self) -> str:
        """The first characters of its text."""
        with self.text() as text:
            return text.stream.read(1024)

    @cached_property
    def head(self) -> Head:
        if self.magic.startswith(PICKLES):
            raise self.error("is a pickle, which could run code and is never loaded")
        if "\0" in self.opening.rstrip("\0"):
            raise self.error("is neither UTF-8 text nor a known binary format; save text as UTF-8")
        self._refuse_bomb()
        with self.text() as text:
            return read_head(islice(iter(text.read, ""), MOST_REMARKS))
