"""Marginal cables: symbol errors that keep rising, a high bit-error rate, or a link that is slow
or down.
"""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from drills.telemetry.core.times import show_time
from drills.telemetry.core.tools import Measurement
from drills.telemetry.core.tools.link_quality import WORST_BER
from drills.telemetry.core.tools.nic_counters import LINK_ERRORS
from drills.telemetry.core.tools.port_counters import CABLE_COUNTERS, is_stuck
from drills.triage.core.cases import CaseEvidence, Diagnosis, Recommendation, StoredOutput, newest
from drills.triage.core.later_readings import Readings, port_in
from drills.triage.core.observations import DAY_S, Observations
from drills.triage.core.ports import PortName, cable_at, device_at, port_of_link
from topology.core import refs
from topology.core.fabric import Link
from topology.core.names import Resolver

# Tools round rates differently; a lost lane or a lower speed costs far more.
SLOW_SHARE = 0.9
FEWEST_ERRORS = 10
# The usual limit for an InfiniBand link. Over it, nobody need wait days to be sure.
MOST_ERRORS_AN_HOUR = 120
BY_WEIGHT: tuple[Recommendation, ...] = ("observe", "investigate", "replace-cable")
TITLES = {
    "observe": "errors on a cable",
    "investigate": "a suspect cable",
    "replace-cable": "a marginal cable",
}
FIXES = {
    "observe": "Counters run from their last reset, so these errors may be old. Capture them again tomorrow.",
    "investigate": "Save this port's counters, and reset them on this port alone: ibclearcounters would clear the "
    "whole subnet. Replace the cable if they rise again.",
    "replace-cable": "Isolate the link, clean and reseat both ends, and replace the cable or optic if it stays bad.",
}

DOWN_FIX = "Check that both ends are on and enabled. Clean and reseat them, and replace the cable if it stays down."


class Count(NamedTuple):
    """A port's symbol errors, in one output."""

    at: float
    errors: float
    output_id: int


History = dict[PortName, list[Count]]


class Sign(NamedTuple):
    """One reason to suspect the cable at a port."""

    port: PortName
    weight: Recommendation
    evidence: CaseEvidence
    from_counters: bool = False
    is_down: bool = False


def signs_in_captures(
    captures: list[StoredOutput], cited: list[StoredOutput], names: Resolver
) -> Iterator[Sign]:
    """A sign stands until its port is read again. `cited` are the outputs that open cases rest on, however old."""
    known = list({capture.id: capture for capture in (*captures, *cited)}.values())
    history, readings = _symbol_errors(known, names), Readings(known, names)
    # A run that failed is not the last word.
    conclusive = [capture for capture in captures if capture.report.health != "unknown"]
    for capture in {
        each.id: each for each in (*newest(captures), *newest(conclusive), *cited)
    }.values():
        for code, sign in _signs_in(capture, history, names):
            metrics = {
                name
                for name, value in readings.at(capture, sign.port).items()
                if _shows(code, name, value)
            }
            if not readings.is_read_again(capture, sign.port, metrics):
                yield sign


def _signs_in(
    capture: StoredOutput, history: History, names: Resolver
) -> Iterator[tuple[str, Sign]]:
    """Each with the code of its finding."""
    stuck = {
        port_in(one, capture, names) for one in capture.report.measurements if _is_stuck_error(one)
    }
    for finding in capture.findings("link-errors", "ber-high", "light-low"):
        code, port, evidence = (
            finding.code,
            port_in(finding, capture, names),
            capture.shows(finding.message),
        )
        if code != "link-errors":
            yield (
                code,
                Sign(port, "replace-cable" if finding.severity == "error" else "observe", evidence),
            )
        elif port in stuck:
            evidence = capture.shows(f"{finding.message} A counter is stuck at its maximum.")
            yield code, Sign(port, "investigate", evidence)
        elif finding.severity == "error":
            yield from (
                (code, sign) for sign in _error_signs(port, evidence, history.get(port, []))
            )
    for rate in capture.report.measurements:
        if rate.metric == "link_rate":
            port = port_in(rate, capture, names)
            slow = _slowness(port, rate.value, names)
            if slow:
                yield (
                    "link-slow",
                    Sign(port, "replace-cable", CaseEvidence(slow, capture.id, capture.simulated)),
                )


def _shows(code: str, metric: str, value: float) -> bool:
    """Whether a finding with this code rests on this measurement."""
    if code == "link-errors":
        return value > 0 and (metric in CABLE_COUNTERS or bool(LINK_ERRORS.search(metric)))
    if code == "ber-high":
        return metric in ("effective_ber", "symbol_ber") and value > WORST_BER
    return metric == ("lowest_rx_power" if code == "light-low" else "link_rate")


def signs_in_counters(seen: Observations, names: Resolver) -> Iterator[Sign]:
    for port, days in seen.daily_symbol_errors.items():
        if days[-1] and sum(map(bool, days)) > 1 and sum(days) >= FEWEST_ERRORS:
            text = f"{port}: new symbol errors a day, oldest first: {', '.join(f'{day:,.0f}' for day in days)}."
            yield _counted_sign(port, text, names)
    for port, gbps in seen.link_gbps.items():
        slow = _slowness(port, gbps, names)
        if slow:
            yield _counted_sign(port, slow, names)


def _counted_sign(port: PortName, text: str, names: Resolver) -> Sign:
    evidence = CaseEvidence(text, counted_at=device_at(names, port) or "")
    return Sign(port, "replace-cable", evidence, from_counters=True)


def diagnose_cables(signs: Iterable[Sign], names: Resolver) -> Iterator[Diagnosis]:
    """One case a cable, whichever end shows it."""
    by_subject: dict[str, list[Sign]] = {}
    for sign in signs:
        link = cable_at(names, sign.port)
        by_subject.setdefault(link.failure_name if link else str(sign.port), []).append(sign)
    for subject, found in by_subject.items():
        yield _diagnosis(subject, cable_at(names, found[0].port), found)


def _diagnosis(subject: str, link: Link | None, signs: list[Sign]) -> Diagnosis:
    weight = max((sign.weight for sign in signs), key=BY_WEIGHT.index)
    evidence = [sign.evidence for sign in signs]
    is_down = any(sign.is_down for sign in signs)
    if link is None:
        evidence.append(
            CaseEvidence(
                "The topology has no cable at this port. Import a capture that has its GUIDs."
            )
        )
    return Diagnosis(
        kind="cable",
        subject=subject,
        title=f"{link.label if link else subject}: {'the link is down' if is_down else TITLES[weight]}",
        recommendation="investigate" if link is None and weight == "replace-cable" else weight,
        evidence=evidence,
        targets=[subject] if link else [],
        commands=[*dict.fromkeys(_commands(signs)), "ibdiagnet --get_phy_info --get_cable_info"],
        fix=DOWN_FIX if is_down else FIXES[weight],
        from_counters=any(sign.from_counters for sign in signs),
    )


def _commands(signs: list[Sign]) -> Iterator[str]:
    for port in (sign.port for sign in signs):
        if port.guid and port.port.isdigit():
            yield shlex.join(["perfquery", "-x", "-G", port.guid, port.port])
        elif port.host and port.device:
            yield shlex.join(["ssh", port.host, "mlxlink", "-d", port.device, "-m", "-c"])


def _is_stuck_error(one: Measurement) -> bool:
    return one.metric in CABLE_COUNTERS and is_stuck(one.metric, one.value)


def _slowness(port: PortName, gbps: float, names: Resolver) -> str:
    link = cable_at(names, port)
    if link and link.gbps and 0 < gbps < link.gbps * SLOW_SHARE:
        return f"{port} runs at {gbps:g} Gb/s, and the topology has it at {link.gbps:g}."
    return ""


def _symbol_errors(captures: list[StoredOutput], names: Resolver) -> History:
    history: History = {}
    for capture in sorted(captures, key=lambda capture: capture.at):
        for one in capture.report.measurements:
            if one.metric == "SymbolErrorCounter":
                history.setdefault(port_in(one, capture, names), []).append(
                    Count(capture.at, one.value, capture.id)
                )
    return history


def _error_signs(port: PortName, evidence: CaseEvidence, history: list[Count]) -> Iterator[Sign]:
    # A lower count follows a reset, and all of it is new.
    rises = [
        (start, end)
        for (start, before, _), (end, after, _) in pairwise(history)
        if after and after != before
    ]
    is_rising = (
        len(rises) > 1
        and rises[-1][1] - rises[0][1] >= DAY_S / 2
        and rises[-1][1] - rises[0][0] >= DAY_S
    )
    yield Sign(port, "replace-cable" if is_rising else "observe", evidence)
    climb = _fast_climb(history)
    if climb:
        # Each output is cited, so that the case remembers the climb after the counter has come to rest.
        for count in climb:
            text = f"{port} had {count.errors:,.0f} symbol errors at {show_time(count.at)}."
            yield Sign(
                port, "replace-cable", CaseEvidence(text, count.output_id, evidence.simulated)
            )
    elif len(history) > 1:
        counts = "; ".join(f"{count:,.0f} at {show_time(at)}" for at, count, _ in history[-5:])
        yield Sign(
            port,
            "observe",
            CaseEvidence(f"Symbol errors were {counts}.", simulated=evidence.simulated),
        )


def _fast_climb(history: list[Count]) -> list[Count]:
    """The first three counts since the last reset that rise, twice, over the limit. One burst is no climb."""
    steps: list[Count] = []
    for count in history:
        if steps and count.errors < steps[-1].errors:
            steps = []
        if not steps or count.errors > steps[-1].errors:
            steps.append(count)
    climbs = (steps[first : first + 3] for first in range(len(steps) - 2))
    return next((climb for climb in climbs if all(_is_fast(*pair) for pair in pairwise(climb))), [])


def _is_fast(before: Count, after: Count) -> bool:
    return after.errors - before.errors >= max(
        FEWEST_ERRORS, MOST_ERRORS_AN_HOUR * (after.at - before.at) / 3600
    )


# Cables that are down. They stay in triage for as long as they are among the fabric's faults.


class DownLinks:
    def __init__(self, faults: Mapping[str, str], names: Resolver) -> None:
        """`faults` says, by failure name, how each part is known to be down."""
        self.names = names
        cables = (
            (cable_at(names, port_of_link(name)), text)
            for name, text in faults.items()
            if refs.is_link(name)
        )
        self.cables = {link.failure_name: (link, text) for link, text in cables if link}
        self.devices = {device for link, _ in self.cables.values() for device in (link.a, link.b)}
        # All the cables of one device do not fail together.
        self.dark = {device for device in self.devices if self._is_dark(device)}
        self.known_down = set(refs.devices_in(faults))

    def signs(self) -> Iterator[Sign]:
        explained = self.dark | self.known_down
        for name, (link, text) in self.cables.items():
            if explained.isdisjoint((link.a, link.b)):
                yield Sign(port_of_link(name), "replace-cable", CaseEvidence(text), is_down=True)

    def dark_devices(self) -> Iterator[Diagnosis]:
        for device in sorted(self.dark - self.known_down):
            own = (self.cables[name] for name in self._cables_of(device))
            yield Diagnosis(
                kind="all-ports-down",
                subject=device,
                title=f"{device}: every cabled port is down",
                recommendation="investigate",
                evidence=[CaseEvidence(f"{link.label}: {text}") for link, text in own],
                targets=[refs.device_ref(device)],
                fix="Check its power, and on a host its driver, before any cable.",
            )

    def _cables_of(self, device: str) -> list[refs.Ref]:
        return [
            self.names.fabric.links[index].failure_name
            for index in self.names.ports(device).values()
        ]

    def _is_dark(self, device: str) -> bool:
        own = self._cables_of(device)
        return len(own) > 1 and all(name in self.cables for name in own)
