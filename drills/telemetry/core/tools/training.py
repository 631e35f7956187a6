"""Step times and throughput from the logs of Megatron, torchtitan and NeMo."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from drills.telemetry.core.times import UnreadableTimeError
from drills.telemetry.core.tools.lines import lines_of, number, quoted
from drills.telemetry.core.tools.report import ToolReport
from drills.telemetry.core.tools.transport import note_transport

MEGATRON = re.compile(r"iteration {1,12}(\d{1,12})/ {0,12}(\d{1,12}) \|")
TORCHTITAN = re.compile(r"step: {1,12}(\d{1,12}) {1,12}loss:")
NEMO = re.compile(r'DLLL \{[^\n]{0,300}?"step": (\d{1,12})')
SIGNATURE = re.compile("|".join(pattern.pattern for pattern in (MEGATRON, TORCHTITAN, NEMO)))
FIGURE = r"(-?\d[\d,]{0,20}(?:\.\d{1,20})?)"
ELAPSED = re.compile(rf"elapsed time per iteration \((m?s)\): {FIGURE}(?:/| ?\|)")
NEMO_ELAPSED = re.compile(rf'"train_step_timing in (s)": {FIGURE}[,}}]')
RATES = {
    ("tokens_per_gpu", "tokens/s"): re.compile(rf"(?:tps|\(tokens/s/GPU\)): {FIGURE}[ /|]"),
    ("throughput_per_gpu", "TFLOP/s"): re.compile(
        rf"(?:tflops|TFLOPs|\(TFLOP/s/GPU\)): {FIGURE}[ /|]"
    ),
    ("mfu", "%"): re.compile(rf"mfu: {FIGURE}%"),
}
STAMP = re.compile(r"\d{4}-?\d\d-?\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?")
EPOCH_STAMP = re.compile(r'(?<="timestamp": ")\d{10}(?:\.\d{1,9})?')
FAILURE = re.compile(r"loss: +(?:nan|NAN|inf)")
KNOWN = re.compile(r"^DLLL \{")
FINISHED = re.compile(r"Training completed|after training is done")
SLOW_SHARE = 1.1
WARM_UP_STEPS = 5


class TrainingStep(NamedTuple):
    number: int
    at: float | None
    seconds: float | None
    record: str


def read(text: str, report: ToolReport) -> None:
    steps = _timed(list(_steps(text, report)))
    times = [step.seconds for step in steps if step.seconds is not None and step.seconds > 0]
    usual = median(times) if times else None
    slow = [
        step.number
        for step in steps
        if usual
        and step.seconds
        and step.number >= WARM_UP_STEPS
        and step.seconds > usual * SLOW_SHARE
    ]
    totals = MEGATRON.findall(text)
    complete = bool(
        FINISHED.search(text)
        or (totals and totals[-1][0] == totals[-1][1] and ELAPSED.search(steps[-1].record))
    )
    failure = next((line for line in lines_of(text) if FAILURE.search(line)), "")
    report.summary = {
        "steps": len(steps),
        "median_step_time_s": usual and round(usual, 6),
        "slow_steps": slow[:100],
        "failed": bool(failure),
        "complete": complete,
    }
    for step in steps:
        report.measure("step_time", "s", step.seconds, time=step.at)
        for (metric, unit), pattern in RATES.items():
            found = pattern.search(step.record)
            if found:
                report.measure(metric, unit, number(found[1].replace(",", "")), time=step.at)
    if failure:
        report.find("run-failed", "error", f"The job failed: {quoted(failure)}.")
    elif not complete:
        report.find(
            "run-cut-off",
            "gap",
            "The log ends before the job does: it is still running, or it was cut off.",
        )
    if usual is None:
        report.find(
            "no-results", "gap", "No step has a time, and there are not two steps to take one from."
        )
    if slow:
        message = f"Steps over 10% slower than the median: {len(slow)}, from step {slow[0]}. The log does not say why."
        report.find("slow-steps", "warning", message)
    note_transport(text, report)


def _records(text: str) -> Iterator[tuple[int, str]]:
    """A terminal or a wiki may have wrapped one of Megatron's records over several lines."""
    step, record = 0, ""
    for line in lines_of(text):
        found = SIGNATURE.search(line)
        if found:
            if record:
                yield step, record
            step, record = int(found[1] or found[3] or found[4]), f"{line} "
        elif record and "|" in line and len(record) < 1000:
            record += f"{line} "
    if record:
        yield step, record


def _steps(text: str, report: ToolReport) -> Iterator[TrainingStep]:
    # Every rank may print the same step.
    seen = set()
    for step, group in groupby(_records(text), key=lambda pair: pair[0]):
        if step not in seen:
            seen.add(step)
            record = next(group)[1]
            found = ELAPSED.search(record) or NEMO_ELAPSED.search(record)
            seconds = None
            if found:
                per_second = 1000 if found[1] == "ms" else 1
                seconds = float(found[2].replace(",", "")) / per_second
            yield TrainingStep(step, _time_of(record, report), seconds, record)


def _time_of(record: str, report: ToolReport) -> float | None:
    found = EPOCH_STAMP.search(record) or STAMP.search(record)
    try:
        return report.read_times([found[0]])[0] if found else None
    except UnreadableTimeError:
        return None


def _timed(steps: list[TrainingStep]) -> list[TrainingStep]:
    """torchtitan prints no step time, and may print only every tenth step."""
    timed = steps[:1]
    for before, step in pairwise(steps):
        if (
            step.seconds is None
            and step.at
            and before.at
            and step.at > before.at
            and step.number > before.number
        ):
            step = step._replace(seconds=(step.at - before.at) / (step.number - before.number))
        timed.append(step)
    return timed
