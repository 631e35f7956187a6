"""Panels from what jobs and GPUs report: step time by rank, GPU activity, and trends."""

import re
from collections.abc import Collection

from drills.overview.core.layout import HOSTNAME_LABELS, Among
from drills.overview.core.panels import (
    NO_DATA,
    ROWS_SHOWN,
    Meter,
    Panel,
    PanelLine,
    PanelRow,
    show_count,
    strangers_note,
)
from drills.overview.core.questions import TREND_STEP_S, MetricQuestion, any_of
from fabricops.common.hostlists import fold_hosts

MOST_RANKS = 1024
MOST_HOSTS = 500
MOST_GPUS = 16
# A rank whose step takes this multiple of the median is marked.
STRAGGLER_RATIO = 1.2
TREND_S = 6 * 3600


def step_times(meter: Meter, job: str) -> Panel:
    among = _of_job(meter, job)
    question = MetricQuestion(
        "step-time", "max", ("rank", meter.labels.host, *HOSTNAME_LABELS), among, MOST_RANKS
    )
    answer = meter.ask(question)
    ranked = sorted(
        (pair for pair in answer.values if "rank" in pair[0]), key=lambda pair: -pair[1]
    )
    if not ranked:
        return meter.panel("step-time", answer, is_known=False, title="Step time per rank")
    median = next(
        (
            value
            for _, value in meter.ask(MetricQuestion("step-time", "median", among=among)).values
        ),
        None,
    )
    rows = [
        PanelRow(
            f"rank {labels['rank']}",
            value,
            is_over_limit=bool(median and value >= STRAGGLER_RATIO * median),
            device=meter.layout.host_of(labels, meter.labels.host),
        )
        for labels, value in ranked[:ROWS_SHOWN]
    ]
    points = sorted(
        (int(each["rank"]), value)
        for each, value in ranked
        if re.fullmatch("[0-9]{1,9}", each["rank"])
    )
    lines = (
        [PanelLine("rank", [rank for rank, _ in points], [value for _, value in points])]
        if points
        else []
    )
    count = meter.count(question, answer)
    notes = [f"Ranks that report: {show_count(count)}."]
    if count != len(ranked):
        notes.append(f"The slowest {len(ranked):,} are drawn.")
    notes.append(
        f"A rank is marked at {STRAGGLER_RATIO:g}× the median."
        if median
        else "The median is unknown."
    )
    contents = {
        "title": "Step time per rank",
        "value": median,
        "rows": rows,
        "lines": lines,
        "notes": notes,
    }
    return meter.panel("step-time", answer, is_known=True, x_axis="rank", **contents)


def gpu_activity(meter: Meter, hosts: Collection[str]) -> Panel:
    """The idlest hosts, or of one host, each GPU."""
    labels, is_one = (meter.labels.host, *HOSTNAME_LABELS), len(hosts) == 1
    among = meter.layout.hosts_among(hosts, labels)
    question = MetricQuestion(
        "gpu-activity",
        "avg",
        (*labels, "gpu") if is_one else labels,
        among,
        MOST_HOSTS,
        lowest=True,
    )
    answer = meter.ask(question)
    found = [
        (meter.layout.host_of(each, meter.labels.host), each.get("gpu"), value)
        for each, value in answer.values
    ]
    rows = [
        PanelRow(f"GPU {gpu}", value) if gpu else PanelRow(host, value, device=host)
        for host, gpu, value in found
        if host and host in hosts
    ]
    rows.sort(key=lambda row: (row.value, row.label))
    unplaced = [
        each for each, _ in answer.values if meter.layout.host_of(each, meter.labels.host) is None
    ]
    notes = strangers_note([next(filter(None, map(each.get, labels)), "") for each in unplaced])
    if rows and len(answer.series) >= MOST_HOSTS:
        notes.append(
            f"Hosts that report: {show_count(meter.count(question, answer))} of {len(hosts):,}."
        )
    elif rows and (silent := set(hosts).difference(host for host, _, _ in found)):
        notes.append(f"No data from {fold_hosts(silent)[:200]}.")
    notes += ["The idlest first."] if rows else []
    shown = rows[: MOST_GPUS if is_one else ROWS_SHOWN]
    return meter.panel("gpu-activity", answer, is_known=bool(rows), rows=shown, notes=notes)


def trend(meter: Meter, metric: str, job: str = "") -> Panel:
    """The mean of one job's series, or of all. What has stopped is still drawn, but its present is unknown."""
    answer = meter.ask(
        MetricQuestion(metric, "avg", among=_of_job(meter, job) if job else (), span_s=TREND_S)
    )
    by_time = {round(sample.at): sample.value for _, samples in answer.series for sample in samples}
    if not by_time:
        return meter.panel(metric, answer, is_known=False)
    end = round(meter.at)
    times = range(end - TREND_S, end + 1, TREND_STEP_S)
    lines = [PanelLine("mean", list(times), [by_time.get(at) for at in times])]
    if end not in by_time:
        problem = f"{NO_DATA} It last did {(end - max(by_time)) // 60} minutes ago."
        return meter.panel(metric, answer, is_known=False, problem=problem, lines=lines)
    return meter.panel(metric, answer, is_known=True, value=by_time[end], lines=lines)


def _of_job(meter: Meter, job: str) -> Among:
    """Slurm's jobs are named by their id and then their name; metrics often carry only the id."""
    return ((meter.labels.job, any_of({job, *re.findall(r"^\d[\d_]*(?=[ :])", job)})),)
