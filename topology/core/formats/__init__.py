"""Read a fabric from any supported file. A reader's module is imported only when a file needs it."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from fabricops.common.errors import InputError
from topology.core.domain_names import with_one_spelling
from topology.core.formats.infiniband.managers import is_opensm_log, routed_as_logged
from topology.core.formats.reading import (
    InputFile,
    Notes,
    Reading,
    SkippedLine,
    file_content,
    naming_file,
)
from topology.core.formats.recognition import FORMATS, recognise

__all__ = ["FORMATS", "Reading", "SkippedLine", "read_bytes", "read_capture", "read_path"]

OPENSM_LOG = "opensm-log"


def read_bytes(
    content: bytes,
    filename: str,
    format: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
) -> Reading:
    """The format is recognised from the content, gzipped or not. `columns` maps a cable plan's fields to headings."""
    return _read(*_recognised(content, filename, format, columns))


def read_capture(
    files: Iterable[tuple[bytes, str]],
    format: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    most_planes: int | None = None,
) -> Reading:
    """Files, each with its name, as one fabric: its planes or parts, or the LLDP outputs of its switches.

    An `opensm.log` among them says how it is routed.
    """
    readings: list[Reading] = []
    of_switches: list[InputFile] = []
    logs: list[InputFile] = []
    for content, filename in files:
        source, own_format = _recognised(content, filename, format, columns)
        if own_format == OPENSM_LOG:
            logs.append(source)
        elif own_format == "lldp":
            of_switches.append(source)
        elif len(readings) == most_planes:
            raise InputError(
                f"Send from 1 to {most_planes} files, apart from switches' LLDP outputs."
            )
        else:
            readings.append(_read(source, own_format))
    if len(of_switches) == 1:
        readings.append(_read(of_switches[0], "lldp"))
    elif of_switches:
        from topology.core.formats.lldp import read_together

        notes = Notes()
        readings.append(notes.reading(read_together(of_switches, notes), "lldp"))
    if logs and not readings:
        _refuse_log(logs[0])
    return routed_as_logged(_merged(readings), logs) if logs else _merged(readings)


def _merged(readings: list[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    from topology.core.formats.planes import merge_planes

    return merge_planes(readings)


def read_path(
    path: Path, format: str | None = None, *, columns: Mapping[str, str] | None = None
) -> Reading:
    return read_bytes(file_content(path), str(path), format, columns=columns)


def _recognised(
    content: bytes, filename: str, format: str | None, columns: Mapping[str, str] | None
) -> tuple[InputFile, str]:
    if format and format not in FORMATS:
        raise InputError(f"'{format}' is not a format; choose from {', '.join(FORMATS)}")
    with naming_file(filename):
        source = InputFile(content, filename, columns)
        if not source.content.strip():
            raise InputError(f"{filename} is empty")
        return source, OPENSM_LOG if is_opensm_log(source) else format or recognise(source)


def _refuse_log(source: InputFile) -> NoReturn:
    raise InputError(
        f"{source.filename} is OpenSM's log, which says only how a fabric is routed. Add a capture to it."
    )


def _read(source: InputFile, format: str) -> Reading:
    if format == OPENSM_LOG:
        _refuse_log(source)
    with naming_file(source.filename):
        notes = Notes()
        fabric = import_module(f"{__name__}.{FORMATS[format].module}").read(source, notes)
        return notes.reading(with_one_spelling(fabric, notes.warnings), format)
