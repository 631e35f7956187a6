"""What the database already knows that bears on an assessment."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from django.db.models import Max, Q, QuerySet

from drills.telemetry.core.times import show_time
from drills.telemetry.core.tools import TOOL_FORMATS
from drills.telemetry.models import ToolOutput
from drills.triage.core.cables import DownLinks, Sign
from drills.triage.core.cases import (
    CaseEvidence,
    Diagnosis,
    Recommendation,
    StoredOutput,
    current_subject,
)
from drills.triage.core.later_readings import COUNTER_FORMATS, SUBNET_FORMATS
from drills.triage.core.ports import port_of_link
from drills.triage.core.suspects import Suspect
from drills.triage.models import Case, ProbeResult, ProbeRound
from fabricops.common import clock
from topology.core.names import Resolver
from topology.core.refs import device_ref
from topology.core.wording import some
from topology.models import Fabric, Fault
from topology.services.engines import engine_of
from topology.services.state import state_of

RECENT_DAYS = 7
PROBED_KINDS = ("cable", "probe", "probed-host")
# Of each tool, the newest first.
MOST_OUTPUTS = 20_000
MOST_IN_ONE_PLACE = 64
# A link that is only a little slow may be a noisy neighbour's doing.
CLEARLY_SLOW_SHARE = 0.75
# Of a live source's outputs, so many are read besides the last of each day.
LATEST_READS = 12
HOST_COMMANDS = ("ibstat", "lspci -vv -d 15b3: | grep LnkSta", "dmesg -T | tail -50")

StandingSuspect = tuple[Suspect, list[ProbeResult]]


def _since() -> datetime:
    return clock.now() - timedelta(days=RECENT_DAYS)


def recent_captures(fabric: Fabric, names: Resolver) -> list[StoredOutput]:
    return _captures_since(fabric, _since(), TOOL_FORMATS.keys(), names)


def standing_cases(fabric: Fabric) -> QuerySet[Case]:
    """Those that are open, or dismissed and not yet over."""
    return fabric.cases.filter(Q(closed_at=None) | Q(dismissal_stands=True))


def captures_behind(fabric: Fabric, cases: list[Case], names: Resolver) -> list[StoredOutput]:
    """All that was recent when the first of them opened, or has come since. A case may rest on more than it cites."""
    since = min(case.opened_at for case in cases) - timedelta(days=RECENT_DAYS)
    return _captures_since(fabric, since, TOOL_FORMATS.keys() - set(COUNTER_FORMATS), names)


def _captures_since(
    fabric: Fabric, since: datetime, tools: Iterable[str], names: Resolver
) -> list[StoredOutput]:
    outputs = fabric.tool_outputs.filter(captured_at__gte=since, withdrawn_at=None).defer("text")
    captures = []
    for tool in sorted(set(tools) - {"grafana-csv"}):
        current = outputs.filter(pk__in=_current(outputs.filter(format=tool), tool, names))
        captures += [_capture(output, names) for output in current]
    return captures


def cited_captures(fabric: Fabric, cases: Iterable[Case], names: Resolver) -> list[StoredOutput]:
    """The outputs that these cases show as their evidence, however old."""
    cited = {each.get("output_id") for case in cases for each in case.evidence} - {None}
    outputs = fabric.tool_outputs.filter(pk__in=cited, withdrawn_at=None).defer("text")
    return [_capture(output, names) for output in outputs]


def _capture(output: ToolOutput, names: Resolver) -> StoredOutput:
    host = names.reported(output.host) or output.host
    return StoredOutput(
        output.pk,
        host,
        output.captured_at.timestamp(),
        output.report,
        output.simulated,
        output.read_by,
    )


def _current(outputs: QuerySet[ToolOutput], tool: str, names: Resolver) -> list[int]:
    """The newest on each host; of the subnet's counters, of each day. One of unknown health hides no other."""
    taken: Counter[object] = Counter()
    chosen = []
    rows = outputs.values_list("pk", "host", "captured_at", "health", "read_by")[:MOST_OUTPUTS]
    for pk, host, captured_at, health, read_by in rows:
        day = captured_at.date() if tool in COUNTER_FORMATS else None
        place = (names.reported(host) or host, read_by, day, health == "unknown")
        taken.update([place, read_by])
        is_latest = read_by and taken[read_by] <= LATEST_READS
        # Several may be current: one for each interface, or for each job that named its own hosts.
        has_several = tool in ("mlnx_qos", "transport-log") or not (host or tool in COUNTER_FORMATS)
        if is_latest or taken[place] <= (MOST_IN_ONE_PLACE if has_several else 1):
            chosen.append(pk)
    return chosen


def set_aside_strangers(
    captures: list[StoredOutput], names: Resolver
) -> tuple[list[StoredOutput], list[str]]:
    """Those that are of this fabric, and what to tell a person of hosts that cannot be placed."""
    own = [capture for capture in captures if _is_of_fabric(capture, names)]
    own_ids = {capture.id for capture in own}
    local = [
        each
        for each in captures
        if each.id not in own_ids or each.report.format not in (*SUBNET_FORMATS, "sminfo")
    ]
    strangers = {
        host for capture in local for host in capture.hosts if names.reported(host) is None
    }
    if not strangers:
        return own, []
    return own, [
        f"Tool outputs name hosts that match no device, or more than one: {some(strangers, 10)}. "
        "An output of such hosts alone opens no case. Give each device that name as an alias, or withdraw the output."
    ]


def _is_of_fabric(capture: StoredOutput, names: Resolver) -> bool:
    """A tool that reads the subnet may run anywhere."""
    if (
        not capture.hosts
        or capture.report.format in SUBNET_FORMATS
        or any(map(names.reported, capture.hosts))
    ):
        return True
    return any(
        names.device_with_guid(manager["guid"])
        for manager in capture.report.summary.get("managers", [])
    )


def down_links(fabric: Fabric, names: Resolver) -> DownLinks:
    faults = (fault for fault in state_of(fabric).faults if fault.is_down)
    return DownLinks({fault.name: _in_words(fault) for fault in faults}, names)


def _in_words(fault: Fault) -> str:
    since = show_time(fault.opened_at.timestamp())
    return (
        f"It is among the present faults ({fault.origin}), down since {since}. {fault.note}".strip()
    )


def remedies_tried(fabric: Fabric) -> dict[str, set[str]]:
    """By host. Only a real run that went to its end counts."""
    done = fabric.cases.filter(
        kind="distress",
        change__run__state="completed",
        change__run__simulated=False,
        change__run__finished_at__gte=_since(),
    )
    names = engine_of(fabric.revision).names
    tried: dict[str, set[str]] = {}
    for host, remedy in done.values_list("subject", "remedy"):
        tried.setdefault(names.device(host) or host, set()).add(remedy)
    return tried


def slow_link_signs(fabric: Fabric, suspects: list[StandingSuspect]) -> Iterator[Sign]:
    for fault in (each for each in state_of(fabric).faults if each.gbps):
        text = f"It is among the present faults ({fault.origin}), at {fault.gbps:g} Gb/s."
        yield Sign(port_of_link(fault.name), "replace-cable", CaseEvidence(text))
    for suspect, results in suspects:
        if len(suspect.links) == 1:
            weight: Recommendation = "replace-cable" if _is_clear(results) else "investigate"
            yield from (
                Sign(port_of_link(suspect.links[0]), weight, each)
                for each in _evidence(suspect, results)
            )


def _is_clear(results: list[ProbeResult]) -> bool:
    return all((result.share or 0) <= CLEARLY_SLOW_SHARE for result in results)


def _of_host(suspect: Suspect, results: list[ProbeResult], host: str) -> Diagnosis:
    trouble = "slow with every other host" if suspect.links else "it fails every probe"
    return Diagnosis(
        kind="probed-host",
        subject=host,
        title=f"{host}: {trouble}",
        recommendation="cordon" if _is_clear(results) else "investigate",
        evidence=_evidence(suspect, results),
        targets=[device_ref(host)],
        commands=[shlex.join(["ssh", host, command]) for command in HOST_COMMANDS],
        fix="Keep new work off the host. Check its adapters, their PCIe links and its driver, and probe it again.",
    )


def unexplained_probes(suspects: list[StandingSuspect], names: Resolver) -> Iterator[Diagnosis]:
    for suspect, results in suspects:
        if suspect.host:
            host = names.device(suspect.host)
            if host:
                yield _of_host(suspect, results, host)
        elif len(suspect.links) != 1:
            yield Diagnosis(
                kind="probe",
                subject=str(results[0]),
                title=f"{results[0]}: slower than it should be",
                recommendation="investigate",
                evidence=_evidence(suspect, results),
                commands=["iblinkinfo -l", "ibqueryerrors"],
                fix="Import a fresh capture of the topology: its drift shows any link that is below its speed.",
            )


def standing_suspects(fabric: Fabric, names: Resolver) -> list[StandingSuspect]:
    """The newest of each. An old round opens no case, but keeps one open until its hosts pass that probe again."""
    cases = list(standing_cases(fabric).filter(kind__in=PROBED_KINDS))
    subjects = {(case.kind, current_subject(case.kind, case.subject, names)) for case in cases}
    opened_at = min((case.opened_at for case in cases), default=clock.now())
    rounds = ProbeRound.objects.filter(
        fabric=fabric,
        finished_at__gte=opened_at - timedelta(days=RECENT_DAYS),
        probe__retired_at=None,
    )
    latest = {
        (probe_round.probe_id, _trouble_of(suspect, names)): (probe_round, suspect)
        for probe_round in rounds.exclude(verdict="passed").order_by("id")
        for suspect in probe_round.suspect_list
    }
    if not latest:
        return []
    first = min(probe_round.pk for probe_round, _ in latest.values())
    last_passed = _last_passed(rounds.filter(pk__gt=first), names)
    standing = []
    for probe_round, suspect in latest.values():
        ends = [
            (probe_round.probe_id, names.device(host) or host, rail) for host, rail in suspect.ends
        ]
        if all(last_passed.get(end, 0) > probe_round.pk for end in ends):
            continue
        pairs = set(suspect.pairs)
        bad = probe_round.results.filter(
            Q(verdict="failed") | Q(has_crashed=True), output__withdrawn_at=None
        )
        results = [result for result in bad if result.pair in pairs]
        is_recent = probe_round.finished_at and probe_round.finished_at >= _since()
        if results and (is_recent or _case_of(suspect, results, names) in subjects):
            standing.append((suspect, results))
    return standing


def _trouble_of(suspect: Suspect, names: Resolver) -> tuple[object, ...]:
    """Equal for two suspects if the later says all that the earlier did."""
    if suspect.host or suspect.links:
        return names.device(suspect.host), *map(names.current, suspect.links)
    return tuple(sorted(suspect.ends))


def _case_of(suspect: Suspect, results: list[ProbeResult], names: Resolver) -> tuple[str, str]:
    """Its kind and subject."""
    if suspect.host:
        return "probed-host", names.device(suspect.host) or ""
    if len(suspect.links) == 1:
        return "cable", names.current(suspect.links[0])
    return "probe", str(results[0])


def _last_passed(rounds: QuerySet[ProbeRound], names: Resolver) -> dict[tuple[int, str, str], int]:
    """The round, by probe, host and rail. Another probe may measure something else."""
    last: dict[tuple[int, str, str], int] = {}
    passes = ProbeResult.objects.filter(
        round__in=rounds, verdict="passed", output__withdrawn_at=None
    ).order_by()
    for side in ("host", "peer"):
        rows = passes.values_list("round__probe", side, "rail").annotate(Max("round"))
        for probe_id, host, rail, round_id in rows:
            end = probe_id, names.device(host) or host, rail
            last[end] = max(round_id, last.get(end, 0))
    return last


def _evidence(suspect: Suspect, results: list[ProbeResult]) -> list[CaseEvidence]:
    simulated = results[0].round.simulated
    details = (
        CaseEvidence(f"{result}: {result.detail}", result.output_id, simulated)
        for result in results
    )
    return [CaseEvidence(suspect.text, simulated=simulated), *details]
