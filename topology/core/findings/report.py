"""Groups like sightings into a readable few findings, the worst first."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import msgspec

from fabricops.common.units import format_share
from topology.core.capacity.engine import Engine
from topology.core.figures import Figures
from topology.core.findings.detect import FindingKind, Sighting, in_services, in_structure, tell
from topology.core.findings.redundancy import Redundancy
from topology.core.groups import grouped
from topology.core.management import ServiceRisk, service_risks
from topology.core.verdict import DEFAULT_FLOOR, Impact, judge
from topology.core.wording import counted, listed

Severity = Literal["critical", "warning", "note"]

# Without a sweep's results: how many domains of a finding are evaluated, those that expose the most first.
MOST_EVALUATED = 8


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
    return sorted(findings, key=lambda finding: (get_args(Severity).index(finding.severity), finding.impact.severity))


def _topic(engine: Engine, seen: Sighting) -> tuple[str, ...]:
    domain_kind = "" if seen.kind == "shared-instances" else engine.failures.kind_of(seen.domain)
    return seen.kind, seen.flavour, domain_kind


def _finding(engine: Engine, group: list[Sighting], sweep: Mapping[str, Figures], floor: float) -> DomainFinding:
    domains = list(dict.fromkeys(seen.domain for seen in sorted(group, key=lambda seen: -len(seen.exposed))))
    figures = {domain: sweep[domain] for domain in domains if domain in sweep}
    if missing := [domain for domain in domains[:MOST_EVALUATED] if domain not in figures]:
        figures.update(engine.sweep(missing))
    impacts = {domain: judge(each, engine.healthy, engine.fabric.routing, floor) for domain, each in figures.items()}
    worst = min((seen for seen in group if seen.domain in impacts), key=lambda seen: impacts[seen.domain].severity)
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
        exposed=tuple(sorted(name.removeprefix("device:") for name in worst.exposed)),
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
    if not figures.routable:
        return "Its failure leaves some hosts with no legal path between them."
    if figures.hosts_degraded:
        return f"Its failure takes a port from {counted(figures.hosts_degraded, 'host')}."
    if impact.share is None:
        return "What its failure leaves is unknown, because a link has no rate."
    return f"Its failure leaves at least {format_share(impact.share)} of the capacity."
