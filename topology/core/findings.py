"""Hidden shared domains: things that look redundant and fall together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

import msgspec

from fabricops.common.units import format_share
from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.fabric import SWITCH_TIERS
from topology.core.failures import Down, FailureIndex
from topology.core.figures import Figures
from topology.core.groups import grouped
from topology.core.management import ServiceRisk, service_risks
from topology.core.refs import label_of
from topology.core.verdict import DEFAULT_FLOOR, Impact, is_under, judge
from topology.core.wording import counted, listed

FindingKind = Literal[
    "shared-feed", "shared-uplinks", "shared-switches", "shared-instances", "single-instance"
]

Severity = Literal["critical", "warning", "note"]

# Without a sweep's results: how many domains of a finding are evaluated, those that expose the most first.
MOST_EVALUATED = 8


# The sets in a fabric that look redundant, and how much of each a failure takes.


class Redundancy:
    """A device's uplinks, and the alternatives that something lists for a kind of need (its feeds)."""

    def __init__(self, failures: FailureIndex) -> None:
        self.failures, self.fabric = failures, failures.fabric
        tiers = {device.name: SWITCH_TIERS.get(device.role, 0) for device in self.fabric.devices}
        self.lower_end: dict[int, str] = {}
        self.uplinks: dict[str, list[int]] = {}
        self.above: dict[str, frozenset[str]] = {}
        for device, peers in self.fabric.graph.adjacency():
            above = [peer for peer in peers if tiers[peer] > tiers[device]]
            if above:
                self.above[device] = frozenset(above)
                self.uplinks[device] = [index for peer in above for index in peers[peer]]
                self.lower_end.update(dict.fromkeys(self.uplinks[device], device))
        self.users_of_feeds: dict[frozenset[str], set[str]] = defaultdict(set)
        self.feeds_with: dict[str, set[frozenset[str]]] = defaultdict(set)
        for user, domain, feeds in self.fabric.needs_graph.edges(data="alternatives"):
            if len(feeds) > 1:
                self.users_of_feeds[feeds].add(user)
                self.feeds_with[domain].add(feeds)

    def uplinks_taken(self, down: Down) -> dict[str, set[int]]:
        """For each device that is still up, its uplinks that are not."""
        taken = defaultdict(set)
        for index in down.links:
            device = self.lower_end.get(index)
            if device and device not in down.devices:
                taken[device].add(index)
        return taken

    def feeds_taken(self, down: Down) -> dict[frozenset[str], frozenset[str]]:
        """For each set of feeds, those of it that are down."""
        return {
            feeds: feeds & down.domains
            for domain in down.domains
            for feeds in self.feeds_with.get(domain, ())
        }


# Finds, from the fabric's structure alone, each failure that takes what looks redundant.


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
            yield Sighting(
                "single-instance",
                risk.service,
                refs.device_ref(risk.instances[0]),
                devices,
                sentence,
            )
            continue
        for name in risk.leave_none:
            sentence = (
                f"Every instance of {service} ({{exposed}}) is lost or cut off with {{domain}}."
            )
            yield Sighting("shared-instances", risk.service, name, devices, sentence)


def _shared_feeds(redundancy: Redundancy, domain: str, down: Down) -> Iterator[Sighting]:
    users: dict[tuple[str, int], set[str]] = defaultdict(set)
    for feeds, taken in redundancy.feeds_taken(down).items():
        if taken == feeds:
            users[refs.kind_of(min(feeds)), len(feeds)] |= redundancy.users_of_feeds[feeds]
    for (kind, count), exposed in sorted(users.items()):
        feed = "power feeds" if kind == "power" else f"{_literal(kind)} alternatives"
        sentence = f"{_all(count).capitalize()} {feed} of {{exposed}} hang on {{domain}}."
        yield Sighting("shared-feed", kind, domain, frozenset(exposed), sentence)


def _shared_uplinks(
    redundancy: Redundancy, domain: str, down: Down, taken: dict[str, set[int]]
) -> Iterator[Sighting]:
    """Cables that fall together while some switch at their far end stays up."""
    cut_off = [
        device
        for device, indexes in sorted(taken.items())
        if 1 < len(indexes) == len(redundancy.uplinks[device])
        and not redundancy.above[device] <= down.devices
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
            served[
                redundancy.fabric.devices_by_name[min(fallen)].role, len(fallen), len(above)
            ].add(device)
    for (role, fallen_count, count), exposed in served.items():
        switches = counted(count, role)
        which = f"{fallen_count} of the {switches}"
        if fallen_count == count:
            which = f"{_all(count).capitalize()} {switches.partition(' ')[2]}"
        flavour = f"{role}, {'all' if fallen_count == count else 'some'}"
        names = _literal(
            listed(
                down.devices & frozenset[str]().union(*(redundancy.above[each] for each in exposed))
            )
        )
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
        switch = refs.device_ref(min(redundancy.above[group[0]]))
        yield Sighting(
            "shared-uplinks",
            "one",
            switch,
            frozenset(group),
            "All uplinks of {exposed} end on {domain}.",
        )


def tell(sighting: Sighting) -> str:
    kind, name = refs.kind_of(sighting.domain), refs.name_of(sighting.domain)
    speaks_for_itself = kind == refs.DEVICE or name.lower().startswith(kind.lower())
    domain = name if speaks_for_itself else f"{kind} {name}"
    return sighting.sentence.format(exposed=listed(sighting.exposed), domain=domain)


def _all(count: int) -> str:
    return "both" if count == 2 else f"all {count}"


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


# Groups like sightings into a readable few findings, the worst first.


class DomainFinding(msgspec.Struct, frozen=True):
    kind: FindingKind
    severity: Severity
    text: str
    # Failure names: the one that the text tells of, and then all those like it.
    domains: tuple[str, ...]
    # Of the first domain: what looks redundant and is not, and what its failure does.
    exposed: tuple[str, ...]
    impact: Impact


def find_shared_domains(
    engine: Engine,
    sweep: Mapping[str, Figures] | None = None,
    *,
    floor: float = DEFAULT_FLOOR,
    risks: Sequence[ServiceRisk] | None = None,
) -> list[DomainFinding]:
    """Pass the figures of a sweep and the result of `service_risks`, if they are at hand, to save their cost."""
    sightings = [
        *in_structure(Redundancy(engine.failures), floor),
        *in_services(service_risks(engine) if risks is None else risks),
    ]
    groups = grouped(sightings, lambda seen: _topic(engine, seen))
    findings = [_finding(engine, group, sweep or {}, floor) for group in groups]
    return sorted(
        findings,
        key=lambda finding: (get_args(Severity).index(finding.severity), finding.impact.severity),
    )


def _topic(engine: Engine, seen: Sighting) -> tuple[str, ...]:
    domain_kind = "" if seen.kind == "shared-instances" else engine.failures.kind_of(seen.domain)
    return seen.kind, seen.flavour, domain_kind


def _finding(
    engine: Engine, group: list[Sighting], sweep: Mapping[str, Figures], floor: float
) -> DomainFinding:
    domains = list(
        dict.fromkeys(seen.domain for seen in sorted(group, key=lambda seen: -len(seen.exposed)))
    )
    figures = {domain: sweep[domain] for domain in domains if domain in sweep}
    missing = [domain for domain in domains[:MOST_EVALUATED] if domain not in figures]
    if missing:
        figures.update(engine.sweep(missing))
    impacts = {
        domain: judge(each, engine.healthy, engine.fabric.routing, floor)
        for domain, each in figures.items()
    }
    worst = min(
        (seen for seen in group if seen.domain in impacts),
        key=lambda seen: impacts[seen.domain].severity,
    )
    impact = impacts[worst.domain]
    alike = sorted(set(domains) - {worst.domain})
    sentences = [tell(worst)]
    if not worst.kind.endswith(("instance", "instances")):
        sentences.append(_consequence(impact))
    if alike:
        sentences.append(f"Likewise {listed(alike)}.")
    return DomainFinding(
        kind=worst.kind,
        severity=_severity(worst.kind, impact),
        text=" ".join(sentences),
        domains=(worst.domain, *alike),
        exposed=tuple(sorted(map(label_of, worst.exposed))),
        impact=impact,
    )


def _severity(kind: FindingKind, impact: Impact) -> Severity:
    if kind == "shared-instances" or impact.verdict == "outage":
        return "critical"
    if kind in ("single-instance", "shared-feed") or impact.verdict in ("drain-jobs", "unknown"):
        return "warning"
    return "note"


def _consequence(impact: Impact) -> str:
    figures = impact.figures
    if figures.hosts_lost:
        return f"Its failure cuts off {counted(figures.hosts_lost, 'host')}."
    if figures.storage_lost:
        return f"Its failure cuts off {counted(figures.storage_lost, 'storage host')}."
    if not figures.routable:
        return "Its failure leaves some hosts with no legal path between them."
    if figures.hosts_degraded:
        return f"Its failure takes a port from {counted(figures.hosts_degraded, 'host')}."
    if impact.share is None:
        return "What its failure leaves is unknown, because a link has no rate."
    return f"Its failure leaves at least {format_share(impact.share)} of the capacity."
