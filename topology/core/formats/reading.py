"""What goes into a reader, and what comes out."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import msgspec

from fabricops.common.documents import load_document
from fabricops.common.errors import InputError
from fabricops.common.text import decode_text
from topology.core.fabric import Topology
from topology.core.formats.times import TakenWithin
from topology.core.wording import counted

# A fabric of 131,072 GPUs is about 50 MiB as a fabric file, and 70 MiB as ibnetdiscover prints it.
MAX_BYTES = 256 * 2**20
MAX_LINES = 5_000_000
MAX_SKIPPED_LINES = 1000


class SkippedLine(msgspec.Struct, frozen=True):
    number: int
    text: str
    # The file or sheet, where a reading comes from several.
    source: str = ""


class Reading(msgspec.Struct, frozen=True):
    fabric: Topology
    format: str
    warnings: tuple[str, ...] = ()
    # Plain sentences on what was inferred, and why.
    inferences: tuple[str, ...] = ()
    skipped_lines: tuple[SkippedLine, ...] = ()
    # Its own date. One that names no zone has NO_ZONE, and compares as UTC.
    captured_at: datetime | None = None
    # The file seems to hold only part of the fabric; a warning says why.
    partial: bool = False
    # References to parts of `fabric` that the source says are not working.
    down: tuple[str, ...] = ()
    # Of several files, `captured_at` is when the first was taken, and this when the last was.
    captured_until: datetime | None = None
    # Set once it has arrived at a server.
    taken: TakenWithin | None = None


class Notes:
    """What a reader has to tell the user, gathered as it goes."""

    PARTIAL = "This looks like part of a fabric"

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.inferences: list[str] = []
        self.skipped: list[SkippedLine] = []
        self.skipped_count = 0
        self.captured_at: datetime | None = None
        self.partial = False
        self.down: list[str] = []

    def skip(self, number: int, text: str, source: str = "") -> None:
        self.skipped_count += 1
        if self.skipped_count <= MAX_SKIPPED_LINES:
            self.skipped.append(SkippedLine(number, text.strip()[:300].replace("\0", "?"), source))

    def warn_partial(self, reason: str) -> None:
        self.partial = True
        self.warnings.append(f"{self.PARTIAL}: {reason}.")

    def reading(self, fabric: Topology, format: str) -> Reading:
        warnings = list(dict.fromkeys(self.warnings))
        if self.skipped:
            first = self.skipped[0]
            warnings.append(
                f"Not understood: {counted(self.skipped_count, 'line')}, from line {first.number}."
            )
        return Reading(
            fabric,
            format,
            warnings=tuple(warnings),
            inferences=tuple(dict.fromkeys(self.inferences)),
            skipped_lines=tuple(self.skipped),
            captured_at=self.captured_at,
            partial=self.partial,
            down=tuple(sorted(set(self.down))),
        )


class InputFile:
    """One file, unzipped, and decoded only when asked."""

    def __init__(
        self, content: bytes, filename: str, columns: Mapping[str, str] | None = None
    ) -> None:
        self.filename = filename
        self.columns = columns or {}
        self.content = _gunzip(content, filename) if content.startswith(b"\x1f\x8b") else content
        if len(self.content) > MAX_BYTES:
            raise InputError(f"{filename} is over the limit of {MAX_BYTES // 2**20} MiB")

    @property
    def fabric_name(self) -> str:
        stem = PurePath(self.filename.removesuffix(".gz")).stem.removesuffix(".clab")
        return "".join(filter(str.isprintable, stem))[:100].strip() or "fabric"

    @cached_property
    def text(self) -> str:
        return decode_text(self.content)

    @cached_property
    def document(self) -> Any:
        return load_document(self.content, self.filename, MAX_BYTES)

    def check_line_count(self) -> None:
        if max(self.text.count("\n"), self.text.count("\r")) > MAX_LINES:
            raise InputError(f"over the limit of {MAX_LINES:,} lines")

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, stripped, with their numbers."""
        self.check_line_count()
        lines = enumerate(map(str.strip, self.text.splitlines()), 1)
        return ((number, line) for number, line in lines if line)


def file_content(path: Path) -> bytes:
    """Reads one byte past the limit at most, so that `InputFile` can refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


@contextmanager
def naming_file(filename: str) -> Iterator[None]:
    """Readers name the place and the cause; this adds the file."""
    try:
        yield
    except InputError as error:
        if not str(error).startswith((f"{filename}:", f"{filename} ")):
            error.args = (f"{filename}: {error}",)
        raise


def _gunzip(content: bytes, filename: str) -> bytes:
    import gzip
    import io

    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{filename} is a damaged or truncated gzip file") from None
