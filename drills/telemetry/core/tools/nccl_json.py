"""nccl-tests' JSON (-J)."""

import re
from pathlib import PurePosixPath

import msgspec

from drills.telemetry.core.tools.lines import figure, quoted
from drills.telemetry.core.tools.nccl_runs import NcclRow, NcclRun, Timing, report_runs
from drills.telemetry.core.tools.report import ToolReport, ToolTextError

SIGNATURE = re.compile(
    r'\A\s*+\{(?=[\s\S]*?"(?:nccl_version|out_of_place|average_bus_bandwidth|env)")'
)
Figure = float | str | None  # "nan" is written as text


class NcclPlacement(msgspec.Struct):
    time: Figure = None
    alg_bw: Figure = None
    bus_bw: Figure = None
    nwrong: Figure = None


class Result(msgspec.Struct):
    size: int
    out_of_place: NcclPlacement | None = None
    in_place: NcclPlacement | None = None


class Verdict(msgspec.Struct):
    okay: bool | str | None = None
    count: int = 0


class NcclDevice(msgspec.Struct):
    hostname: str = ""


class Config(msgspec.Struct):
    devices: list[NcclDevice] = []


class Document(msgspec.Struct):
    args: list[str] = []
    nccl_version: int | str = ""
    config: Config | None = None
    devices: list[NcclDevice] = []
    results: list[Result] = []
    out_of_bounds: Verdict | None = None
    average_bus_bandwidth: Verdict | None = None
    errors: list[str] = []


def read(text: str, report: ToolReport) -> None:
    try:
        document = msgspec.json.decode(text, type=Document)
    except (msgspec.DecodeError, RecursionError) as error:
        if "truncated" not in str(error):
            raise ToolTextError(f"not the JSON of nccl-tests ({error})") from None
        document = Document()
    report_runs([_run(document)], report)
    version = str(document.nccl_version)
    if version:
        parts = re.fullmatch(r"(\d)(\d\d)(\d\d)", version)
        report.context.software_versions["nccl"] = (
            ".".join(map(str, map(int, parts.groups()))) if parts else version
        )


def _run(document: Document) -> NcclRun:
    devices = document.devices or (document.config.devices if document.config else [])
    run = NcclRun(
        collective=PurePosixPath(document.args[0]).name if document.args else "",
        hosts={rank: device.hostname for rank, device in enumerate(devices) if device.hostname},
        failure=next((quoted(error) for error in document.errors if error.strip()), ""),
        finished=document.average_bus_bandwidth is not None,
    )
    if _refused(document.average_bus_bandwidth):
        run.failure = (
            run.failure or "its average bus bandwidth is under the minimum that it was given"
        )
    run.wrong_values = _refused(document.out_of_bounds)
    for result in document.results:
        placements = [
            placement for placement in (result.out_of_place, result.in_place) if placement
        ]
        timings = [
            Timing(_figure(one.time), _figure(one.alg_bw), _figure(one.bus_bw))
            for one in placements
        ]
        run.wrong_values |= any((_figure(placement.nwrong) or 0) > 0 for placement in placements)
        if any(timing.busbw is not None for timing in timings):
            run.rows.append(NcclRow(result.size, timings))
        else:
            run.broken_rows += 1
    return run


def _refused(verdict: Verdict | None) -> bool:
    return verdict is not None and (verdict.okay in (False, "false") or verdict.count > 0)


def _figure(value: Figure) -> float | None:
    return figure(value) if isinstance(value, str) else value
