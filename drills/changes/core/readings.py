"""What a source or a capture shows of a change's own links and versions, and whether that is as it was before."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import msgspec

from topology.core.capacity.engine import Engine
from topology.core.drift.matching import match
from topology.core.fabric import Link, Needs
from topology.core.failures import Scenario
from topology.core.formats import Reading as Capture
from topology.core.observation import SourceObservation
from topology.core.refs import label_of
from topology.core.sources.ports import SLOW_BELOW, link_states
from topology.core.wording import counted, some

DOWN = 0.0
# In Gb/s, by each link's reference. None is up at a rate that is not known. A link that was not seen is left out.
Rates = dict[str, float | None]


class TargetReading(msgspec.Struct, frozen=True):
    rates: Rates = {}
    # By each target's reference.
    versions: dict[str, str] = {}


class ReadingResult(NamedTuple):
    # None where the readings do not settle it.
    ok: bool | None
    text: str


def links_of(engine: Engine, targets: Iterable[str]) -> list[Link]:
    known = [name for name in targets if name in engine.failures]
    return [engine.fabric.links[index] for index in sorted(engine.failures.down(known).links)]


def rates_in_state(engine: Engine, present: Scenario, targets: Collection[str]) -> Rates:
    down = {link.failure_name for link in links_of(engine, present.failed)}
    rates = {link.failure_name: link.gbps for link in links_of(engine, targets)}
    return {
        name: DOWN if name in down else present.slow_gbps.get(name, gbps)
        for name, gbps in rates.items()
    }


def reading_of(engine: Engine, seen: SourceObservation, targets: Collection[str]) -> TargetReading:
    own = links_of(engine, targets)
    states = link_states(engine.names, seen.ports)
    rates: Rates = {}
    for link in own:
        name = link.failure_name
        if name in states.troubles:
            rates[name] = states.troubles[name].gbps or DOWN
        elif name in states.seen:
            rates[name] = link.gbps if name in states.rated else None
    return worst_of(
        [
            TargetReading(rates),
            *([_captured(engine, seen.capture, own, targets)] if seen.capture else []),
        ]
    )


def worst_of(readings: Iterable[TargetReading]) -> TargetReading:
    """Where two differ on a link, the slower counts."""
    rates: Rates = {}
    versions: dict[str, str] = {}
    for reading in readings:
        versions |= reading.versions
        for name, gbps in reading.rates.items():
            rates[name] = min(
                (each for each in (gbps, rates.get(name)) if each is not None), default=None
            )
    return TargetReading(rates, versions)


def judge_links(before: Rates, after: Rates) -> ReadingResult:
    worse: list[str] = []
    unseen: list[str] = []
    still_down: list[str] = []
    for name, then in before.items():
        now, label = after.get(name), label_of(name)
        if name not in after or (then and now is None):
            unseen.append(label)
        elif now == DOWN:
            (still_down if then == DOWN else worse).append(f"{label} is down")
        elif then and now and now < SLOW_BELOW * then:
            worse.append(f"{label} runs at {now:g} Gb/s, and ran at {then:g}")
    if worse or (still_down and len(still_down) == len(before)):
        return ReadingResult(False, f"{some(worse or still_down)}.")
    if unseen or not before:
        return ReadingResult(
            None, f"Nothing has shown the state and the speed of {some(unseen) or 'any link'}."
        )
    text = f"{counted(len(before) - len(still_down), 'link')} up, and none slower than before."
    return ReadingResult(True, f"{text} As before, {some(still_down)}." if still_down else text)


def judge_versions(
    targets: Collection[str], before: Mapping[str, str], after: Mapping[str, str]
) -> ReadingResult:
    both = [name for name in targets if name in before and name in after]
    same = [
        f"{label_of(name)} still runs {after[name]}" for name in both if before[name] == after[name]
    ]
    if same:
        return ReadingResult(False, f"{some(same)}.")
    unseen = [label_of(name) for name in targets if name not in both]
    if unseen:
        return ReadingResult(
            None, f"Nothing has shown the version of {some(unseen)} both before and after."
        )
    return ReadingResult(
        True, "\n".join(f"{label_of(name)}: from {before[name]} to {after[name]}" for name in both)
    )


def _captured(
    engine: Engine, capture: Capture, own: list[Link], targets: Collection[str]
) -> TargetReading:
    """A capture is of the whole fabric, so a link that it lacks is down."""
    matched = match(engine.fabric, capture.fabric)
    said_down = set(capture.down)
    working = {
        planned.failure_name: found
        for planned, found in matched.cables.same + matched.cables.moved
        if found.failure_name not in said_down
    }
    rates: Rates = {
        link.failure_name: working[link.failure_name].gbps if link.failure_name in working else DOWN
        for link in own
    }
    versions = {name: _firmware(link.needs) for name, link in working.items() if name in targets}
    for device in capture.fabric.devices:
        designed = matched.identities.design_name.get(device.name)
        if designed:
            versions[engine.fabric.devices_by_name[designed].failure_name] = _firmware(device.needs)
    return TargetReading(
        rates, {name: version for name, version in versions.items() if version and name in targets}
    )


def _firmware(needs: Needs) -> str:
    return ", ".join(
        version
        for kind, versions in needs.items()
        if kind.endswith("firmware")
        for version in versions
    )
