"""An outcome of the safety rule, in plain words."""

from collections.abc import Collection, Sequence

from fabricops.common.units import format_share
from topology.core.safety.rule import Outcome
from topology.core.wording import counted, listed


def explain(
    outcome: Outcome, floor: float, together_with: Sequence[str] = (), *, partly_out: bool = False
) -> str:
    circumstances = []
    if partly_out:
        circumstances.append(f"part-way, with only {listed(outcome.state.failed)} out")
    if together_with:
        circumstances.append(f"together with {' and '.join(together_with)}")
    if outcome.failure_to_blame:
        circumstances.append(f"if {listed([outcome.failure_to_blame])} also fails")
    sentence = ", ".join([*circumstances, _consequence(outcome, format_share(floor))])
    return f"{sentence[0].upper()}{sentence[1:]}."


def facts_of(
    outcome: Outcome, floor: float, together_with: Sequence[str], *, partly_out: bool
) -> tuple[str, ...]:
    """The names and figures that `explain` gives, without its wording. Overrides store them, so their order stays."""
    part = listed(outcome.state.failed) if partly_out else ""
    also = listed([outcome.failure_to_blame]) if outcome.failure_to_blame else ""
    return (
        str(outcome.cause),
        part,
        " and ".join(together_with),
        also,
        *_figures(outcome, format_share(floor)),
    )


def _figures(outcome: Outcome, floor: str) -> list[str]:
    hosts, impact = outcome.hosts, outcome.impact
    match outcome.cause:
        case "storage-lost" | "hosts-lost":
            return [
                f"{len(names)}: {listed(names)}"
                for names in (hosts.storage_lost, hosts.lost)
                if names
            ]
        case "hosts-degraded":
            return [f"{len(hosts.degraded)}: {listed(hosts.degraded)}"]
        case "service-lost" | "unroutable" | "rate-missing" | "search-limit":
            return []
        case "floor":
            return [format_share(outcome.share_at_most), floor]
        case "kept-routes":
            return [format_share(outcome.kept_routes_share), floor]
        case "routing-not-stated":
            return [
                format_share(impact.by_routing.static),
                format_share(impact.by_routing.adaptive),
                floor,
            ]
    return [format_share(impact.share), format_share(outcome.share_at_most), floor]


def _consequence(outcome: Outcome, floor: str) -> str:
    least, most = format_share(outcome.impact.share), format_share(outcome.share_at_most)
    hosts = outcome.hosts
    match outcome.cause:
        case "storage-lost" | "hosts-lost":
            lost = {"storage host": hosts.storage_lost, "host": hosts.lost}
            return ", and ".join(_cut_off(names, noun) for noun, names in lost.items() if names)
        case "service-lost":
            return f"no {' and no '.join(left.service for left in outcome.services if not left.devices)} would be left"
        case "unroutable":
            return "some hosts would have no legal path between them"
        case "hosts-degraded":
            return f"{counted(len(hosts.degraded), 'host')} would lose a port ({listed(hosts.degraded)})"
        case "floor":
            share = most if least == most else f"at most {most}"
            return f"{_limiting_figure(outcome)} would be {share} of healthy, under the floor of {floor}"
    if outcome.cause:
        return _doubt(outcome, floor)
    return f"at least {least} of the capacity is left, against a floor of {floor}"


def _doubt(outcome: Outcome, floor: str) -> str:
    least, most = format_share(outcome.impact.share), format_share(outcome.share_at_most)
    match outcome.cause:
        case "rate-missing":
            return "the capacity left is unknown, because a link has no rate"
        case "routing-not-stated":
            figure, *shares = outcome.impact.by_routing
            static, adaptive = map(format_share, shares)
            return (
                f"{figure} would be {static} of healthy under static routing and {adaptive} under adaptive "
                f"routing, against a floor of {floor}, and nobody has stated how the fabric is routed"
            )
        case "kept-routes":
            return (
                "a running subnet manager keeps the routes that still work, which may leave "
                f"{format_share(outcome.kept_routes_share)} of the all-to-all rate until it routes afresh, "
                f"against a floor of {floor}"
            )
        case "search-limit":
            return "the reserved kind has too many failures to judge them all"
        case "partly-out":
            return (
                f"{least} of the capacity is left with all of it out, but less may be left while devices go out and "
                "come back, and there are too many such states to judge"
            )
    return f"the capacity left lies between {least} and {most}, so the floor of {floor} cannot be proven"


def _cut_off(names: Collection[str], noun: str) -> str:
    return f"{counted(len(names), noun)} would be cut off ({listed(names)})"


def _limiting_figure(outcome: Outcome) -> str:
    impact = outcome.impact
    among_hosts = [
        share for share in (impact.bisection_share, impact.alltoall_share) if share is not None
    ]
    if impact.storage_share == outcome.share_at_most and outcome.share_at_most not in among_hosts:
        return "storage bandwidth"
    if impact.alltoall_share is None or min(among_hosts) == impact.bisection_share:
        return "bisection"
    link = impact.figures.limiting_link
    return f"the all-to-all rate (limited by {link})" if link else "the all-to-all rate"
