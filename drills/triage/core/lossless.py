"""RoCE's PFC and ECN, set wrongly or unevenly."""

from collections import Counter
from collections.abc import Iterator

from drills.triage.core.cases import Diagnosis, StoredOutput, newest, targets_of
from topology.core.names import Resolver

COMMANDS = ["mlnx_qos -i INTERFACE", "grep -r . /sys/class/net/*/ecn/roce_*/enable"]
# By finding, a title and the fix.
MISTAKES = {
    "pfc-off": (
        "PFC is off",
        "Unless the fabric is lossy by design, turn PFC on for RoCE's priority.",
    ),
    "pfc-wrong-priority": (
        "PFC is on the wrong priority",
        "Map RoCE's DSCP to the priority that has PFC.",
    ),
    "pfc-on-everything": ("PFC is on every priority", "Keep PFC on RoCE's priority alone."),
    "ecn-off": ("ECN is off", "Write 1 to roce_np/enable and roce_rp/enable for RoCE's priority."),
}
SETTINGS = {
    "pfc_enabled_priorities": "PFC priorities",
    "trust": "trust state",
    "dscp_26_priority": "DSCP 26's priority",
}


def diagnose_lossless(captures: list[StoredOutput], names: Resolver) -> Iterator[Diagnosis]:
    latest = [
        capture for capture in newest(captures) if capture.report.format in ("mlnx_qos", "ecn")
    ]
    for code, (title, fix) in MISTAKES.items():
        found = [
            (capture, finding.message) for capture in latest for finding in capture.findings(code)
        ]
        yield from _diagnosis(code, title, fix, found, names)
    fix = "Turn ECN on for the priority that has PFC: without it, senders slow down only when they are paused."
    yield from _diagnosis(
        "ecn-wrong-priority", "ECN and PFC are on different priorities", fix, _apart(latest), names
    )
    fix = "Give every host the settings that the switches have, and make them last over a reboot."
    for name, values in _settings(latest).items():
        yield from _diagnosis(
            f"uneven {name}", f"hosts differ in their {name}", fix, _odd_ones(name, values), names
        )


def _diagnosis(
    subject: str, title: str, fix: str, found: list[tuple[StoredOutput, str]], names: Resolver
) -> Iterator[Diagnosis]:
    if found:
        targets = targets_of([capture.host for capture, _ in found], names)
        yield Diagnosis(
            kind="roce",
            subject=subject,
            title=f"RoCE: {title}",
            recommendation="mend-host" if targets else "investigate",
            evidence=[capture.shows(text) for capture, text in found],
            targets=targets,
            commands=COMMANDS,
            fix=fix,
        )


def _ecn(capture: StoredOutput) -> dict[str, list[int]]:
    return capture.report.summary.get("ecn_enabled_priorities", {})


def _settings(captures: list[StoredOutput]) -> dict[str, list[tuple[StoredOutput, str]]]:
    settings: dict[str, list[tuple[StoredOutput, str]]] = {}
    for capture in captures:
        known = [(name, capture.report.summary.get(key)) for key, name in SETTINGS.items()]
        for name, value in [
            *known,
            *(("ECN priorities", priorities) for priorities in _ecn(capture).values()),
        ]:
            if value is not None:
                shown = (
                    (", ".join(map(str, value)) or "none")
                    if isinstance(value, list)
                    else str(value)
                )
                settings.setdefault(name, []).append((capture, shown))
    return settings


def _odd_ones(name: str, values: list[tuple[StoredOutput, str]]) -> list[tuple[StoredOutput, str]]:
    (usual, count), *others = Counter(value for _, value in values).most_common()
    if others and others[0][1] == count:
        return [
            (capture, f"{name}: {value}. No setting has a majority.") for capture, value in values
        ]
    return [
        (capture, f"{name}: {value}, where {count} others have {usual}.")
        for capture, value in values
        if value != usual
    ]


def _apart(captures: list[StoredOutput]) -> list[tuple[StoredOutput, str]]:
    pfc: dict[str, list[StoredOutput]] = {}
    for capture in captures:
        if capture.host and capture.report.summary.get("pfc_enabled_priorities"):
            pfc.setdefault(capture.host, []).append(capture)
    return [
        (capture, f"{device} has PFC on priority {priority}, and no ECN there.")
        for capture in captures
        for device, with_ecn in _ecn(capture).items()
        for qos in pfc.get(capture.host, [])
        if with_ecn and qos.report.summary.get("interface") in (None, device)
        for priority in qos.report.summary["pfc_enabled_priorities"]
        if priority not in with_ecn
    ]
