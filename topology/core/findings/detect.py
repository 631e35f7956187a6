"""Finds, from the fabric's structure alone, each failure that takes what looks redundant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from topology.core.failures import Down
from topology.core.findings.redundancy import Redundancy
from topology.core.groups import grouped
from topology.core.management import ServiceRisk
from topology.core.verdict import is_under
from topology.core.wording import counted, listed

FindingKind = Literal["shared-feed", "shared-uplinks", "shared-switches", "shared-instances", "single-instance"]


class Sighting(NamedTuple):
    kind: FindingKind
    # Sightings of one kind and flavour, in domains of one kind, are told as one finding.
    flavour: str
    domain: str
    exposed: frozenset[str]
    # With {exposed} and {domain} to fill in; {domain} is the whole phrase, such as "rack r1".
    sentence: str


def in_structure(redundancy: Redundancy, floor: float) -> Iterator[Sighting]:
    failures = redundancy.failures
    for domain in sorted(failures.domains):
        down = failures.down([domain])
        taken = redundancy.uplinks_taken(down)
        yield from _shared_feeds(redundancy, domain, down)
        yield from _shared_uplinks(redundancy, domain, down, taken)
        yield from _shared_switches(redundancy, domain, down, taken, floor)
    yield from _uplinks_to_one_switch(redundancy)


def in_services(risks: Iterable[ServiceRisk]) -> Iterator[Sighting]:
    for risk in risks:
        service, devices = _literal(risk.service), frozenset(risk.instances)
        if len(risk.instances) == 1:
            sentence = f"{{exposed}} has the only instance of {service} that reaches the hosts."
            yield Sighting("single-instance", risk.service, f"device:{risk.instances[0]}", devices, sentence)
            continue
        for name in risk.leave_none:
            sentence = f"Every instance of {service} ({{exposed}}) is lost or cut off with {{domain}}."
            yield Sighting("shared-instances", risk.service, name, devices, sentence)


def _shared_feeds(redundancy: Redundancy, domain: str, down: Down) -> Iterator[Sighting]:
    users: dict[tuple[str, int], set[str]] = defaultdict(set)
    for feeds, taken in redundancy.feeds_taken(down).items():
        if taken == feeds:
            users[min(feeds).partition(":")[0], len(feeds)] |= redundancy.users_of_feeds[feeds]
    for (kind, count), exposed in sorted(users.items()):
        feed = "power feeds" if kind == "power" else f"{_literal(kind)} alternatives"
        sentence = f"{_all(count).capitalize()} {feed} of {{exposed}} hang on {{domain}}."
        yield Sighting("shared-feed", kind, domain, frozenset(exposed), sentence)


def _shared_uplinks(redundancy: Redundancy, domain: str, down: Down, taken: dict[str, set[int]]) -> Iterator[Sighting]:
    """Cables that fall together while some switch at their far end stays up."""
    cut_off = [
        device
        for device, indexes in sorted(taken.items())
        if 1 < len(indexes) == len(redundancy.uplinks[device]) and not redundancy.above[device] <= down.devices
    ]
    devices = redundancy.fabric.devices_by_name
    for group in grouped(cut_off, lambda name: devices[name].is_switch):
        cables = "uplinks" if devices[group[0]].is_switch else "ports"
        sentence = f"All {cables} of {{exposed}} pass through {{domain}}."
        yield Sighting("shared-uplinks", cables, domain, frozenset(group), sentence)


def _shared_switches(
    redundancy: Redundancy, domain: str, down: Down, taken: dict[str, set[int]], floor: float
) -> Iterator[Sighting]:
    """Several of the switches above a device, and more of them than the floor can spare."""
    served = defaultdict(set)
    for device in sorted(taken):
        above = redundancy.above[device]
        fallen = above & down.devices
        if len(fallen) > 1 and is_under(1 - len(fallen) / len(above), floor):
            served[redundancy.fabric.devices_by_name[min(fallen)].role, len(fallen), len(above)].add(device)
    for (role, fallen_count, count), exposed in served.items():
        switches = counted(count, role)
        which = f"{fallen_count} of the {switches}"
        if fallen_count == count:
            which = f"{_all(count).capitalize()} {switches.partition(' ')[2]}"
        flavour = f"{role}, {'all' if fallen_count == count else 'some'}"
        names = _literal(listed(down.devices & frozenset[str]().union(*(redundancy.above[each] for each in exposed))))
        sentence = f"{which} above {{exposed}} fall together with {{domain}}: {names}."
        yield Sighting("shared-switches", flavour, domain, frozenset(exposed), sentence)


def _uplinks_to_one_switch(redundancy: Redundancy) -> Iterator[Sighting]:
    devices = redundancy.fabric.devices_by_name
    single_homed = [
        name
        for name, above in redundancy.above.items()
        if devices[name].role == "leaf" and len(above) == 1 < len(redundancy.uplinks[name])
    ]
    for group in grouped(single_homed, redundancy.above.get):
        switch = f"device:{min(redundancy.above[group[0]])}"
        yield Sighting("shared-uplinks", "one", switch, frozenset(group), "All uplinks of {exposed} end on {domain}.")


def tell(sighting: Sighting) -> str:
    kind, _, name = sighting.domain.partition(":")
    speaks_for_itself = kind == "device" or name.lower().startswith(kind.lower())
    domain = name if speaks_for_itself else f"{kind} {name}"
    return sighting.sentence.format(exposed=listed(sighting.exposed), domain=domain)


def _all(count: int) -> str:
    return "both" if count == 2 else f"all {count}"


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
