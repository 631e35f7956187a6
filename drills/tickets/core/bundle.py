"""The evidence bundle, format 1: a ZIP of plain files under a manifest of their hashes. docs/records.md describes it.

Every later release must verify what this one writes: add files and fields, and never change or drop one.
"""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from fabricops.common.errors import InputError

FORMAT = 1
MANIFEST = "manifest.json"
# The manifest's own hash, as `sha256sum` prints it. That hash is the bundle's digest.
DIGEST_FILE = "manifest.sha256"
MAX_BYTES = 2**30
MAX_FILES = 10_000
END_RECORD, END_RECORD_BYTES, SEAL_BYTES = b"PK\x05\x06", 22, 64
UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    OSError,
    ValueError,
)


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    change: int
    # From 1. A change that has not ended has only an interim bundle, 0, which is not kept.
    edition: int
    simulated: bool
    made_at: str
    made_by: str
    files: dict[str, str]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def as_json(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"


def digest_line(manifest: bytes) -> bytes:
    return f"{sha256(manifest)}  {MANIFEST}\n".encode()


def pack(files: Mapping[str, bytes], manifest: Manifest) -> tuple[bytes, str]:
    """The archive and its digest. The archive's comment is the hash of all before it, so its headers count too."""
    hashes = {name: sha256(files[name]) for name in sorted(files)}
    listed = as_json(msgspec.structs.replace(manifest, files=hashes))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(
            {**files, MANIFEST: listed, DIGEST_FILE: digest_line(listed)}.items()
        ):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        archive.comment = bytes(SEAL_BYTES)
    body = buffer.getvalue()[:-SEAL_BYTES]
    return body + sha256(body).encode(), sha256(listed)


def read_bundle(path: Path) -> tuple[dict[str, bytes], list[str]]:
    """The files of an archive or of an unpacked folder, and what is wrong with the archive itself."""
    if not path.is_dir():
        _check_size(path.name, [path.stat().st_size])
        return unpack(path.read_bytes(), path.name)
    found = [each for each in path.rglob("*") if each.is_file()]
    _check_size(path.name, [each.stat().st_size for each in found])
    return {each.relative_to(path).as_posix(): each.read_bytes() for each in found}, []


def unpack(content: bytes, name: str) -> tuple[dict[str, bytes], list[str]]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except UNREADABLE as error:
        raise InputError(
            f"{name} is no bundle, or is damaged: it cannot be read as a ZIP archive."
        ) from error
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    _check_size(name, [entry.file_size for entry in entries])
    files: dict[str, bytes] = {}
    problems = []
    for entry in entries:
        if entry.filename in files:
            problems.append(f"{entry.filename} is in the archive twice.")
        try:
            with archive.open(entry) as member:
                # No more than it declares is ever inflated.
                files[entry.filename] = member.read(entry.file_size + 1)
        except UNREADABLE:
            problems.append(f"{entry.filename} was altered: it cannot be unpacked.")
    was_repacked = content[-END_RECORD_BYTES:].startswith(END_RECORD)
    if not was_repacked and content[-SEAL_BYTES:] != sha256(content[:-SEAL_BYTES]).encode():
        problems.append("The archive's bytes are not those that FabricOps wrote.")
    return files, problems


def _check_size(name: str, sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_FILES:,} files and {MAX_BYTES // 2**30} GiB, unpacked."
        )
