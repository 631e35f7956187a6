"""A benchmark's bandwidth against what its links can carry. With nothing to hold it against, it is unknown."""

from typing import NamedTuple

from drills.telemetry.core.tools.report import Measurement, ToolReport
from fabricops.common.units import format_gbps, format_share
from topology.core.names import Resolver

BELOW_LINK_RATE, SPEED_NOT_JUDGED = "below-link-rate", "speed-not-judged"
TO_GBPS = {"bandwidth": 1, "busbw": 8}
# Their bus bandwidth is that of all the adapters that a host's ranks use.
OVER_ALL_RAILS = ("all_reduce", "all_gather", "reduce_scatter", "broadcast", "reduce")
OVER_ONE_RAIL = ("alltoall", "sendrecv")
USUAL_RANKS_A_HOST = 8


class SpeedLimits(NamedTuple):
    """Shares of the links' rate. Between the two, only a baseline can tell."""

    healthy_from: float
    sick_under: float
    # The smallest message that fills a link, for each rank. A smaller one is never called sick.
    filling_bytes: int


BETWEEN_TWO_PORTS = SpeedLimits(0.85, 0.6, 2**16)
RING = SpeedLimits(0.7, 0.55, 2**26)
# Sound send-receive and all-to-all runs may reach under a third of the link rate.
OTHER_COLLECTIVE = SpeedLimits(0.7, 0.2, 2**26)


class CarriedGbps(NamedTuple):
    """They differ where it is not known which links a run used."""

    least: float
    most: float


def note_link_rates(
    report: ToolReport, names: Resolver | None, host: str = "", peer: str = "", link_gbps: float = 0
) -> None:
    """`host` and `peer` are where it ran, for an output that does not say. `link_gbps` stands in for a topology."""
    runs = _runs_over_links(report)
    placement = report.context.rank_placement
    for run in runs:
        first = run[0]
        fewest, most = _rails_used(first, min(placement.values(), default=0))
        carried = None
        if link_gbps:
            carried = CarriedGbps(link_gbps * fewest, link_gbps * most)
        elif names:
            ends = [*filter(None, (first.host or host, first.peer or peer))] or [*placement] or [""]
            carried = _carried_between(ends, first.device, fewest, most, names)
        _judge(run, carried, report)
    if runs:
        report.conclude()


def note_speed_left_aside(report: ToolReport) -> None:
    """For a file that is read by itself. Its health is then that of the run alone, and a warning says so."""
    if _runs_over_links(report):
        message = "Its speed was not compared with its links. Give --link-gbps or --fabric."
        report.find(SPEED_NOT_JUDGED, "warning", message)
        report.conclude()


def _runs_over_links(report: ToolReport) -> list[list[Measurement]]:
    if report.format == "grafana-csv" or any(
        each.code in ("single-node", "nvlink-only") for each in report.findings
    ):
        return []
    runs: dict[tuple[str, ...], list[Measurement]] = {}
    for one in report.measurements:
        if one.metric in TO_GBPS:
            runs.setdefault((one.operation, one.host, one.peer, one.device), []).append(one)
    return list(runs.values())


def _rails_used(first: Measurement, ranks_a_host: int) -> tuple[int, int]:
    """The fewest and the most. `ranks_a_host` is 0 where the output does not say."""
    if first.metric == "bandwidth" or first.operation in OVER_ONE_RAIL:
        return 1, 1
    fewest = ranks_a_host if first.operation in OVER_ALL_RAILS else 1
    return fewest or 1, ranks_a_host or USUAL_RANKS_A_HOST


def _judge(run: list[Measurement], carried: CarriedGbps | None, report: ToolReport) -> None:
    first, placement = run[0], report.context.rank_placement
    size_bytes = max(one.size_bytes or 0 for one in run)
    # The worst, since one slow run of several must not hide behind the others.
    gbps = min(one.value for one in run if (one.size_bytes or 0) == size_bytes)
    gbps *= TO_GBPS[first.metric]
    directions = 2 if "bidirectional" in first.operation.lower().replace("-", "") else 1
    limits = _limits_of(first, placement)
    if carried and gbps >= carried.most * directions * limits.healthy_from:
        return
    place = {"host": first.host, "device": first.device}
    reached = f"The {first.operation} run reached {format_gbps(gbps)} Gb/s"
    if carried is None:
        message = f"{reached}, but the rate of its links is not known. Give that, or compare it with a baseline."
        report.find(SPEED_NOT_JUDGED, "gap", message, **place)
        return
    least, most = carried.least * directions, carried.most * directions
    is_filling = size_bytes >= limits.filling_bytes * (sum(placement.values()) or 1)
    if is_filling and gbps < least * limits.sick_under:
        share = min(gbps / least, report.summary.get("share_of_link_rate", 1))
        report.summary["share_of_link_rate"] = round(share, 4)
        report.find(BELOW_LINK_RATE, "error", f"{reached}, {_share_of(gbps, least)}.", **place)
        return
    if not is_filling:
        doubt = "Its messages may be too small to fill them: use larger ones, or a baseline."
    elif gbps >= least * limits.healthy_from:
        doubt = "It may have used slower links: name its host and adapter, or use a baseline."
    else:
        doubt = "Only a baseline can tell whether that is normal here."
    report.find(SPEED_NOT_JUDGED, "gap", f"{reached}, {_share_of(gbps, most)}. {doubt}", **place)


def _share_of(gbps: float, link_gbps: float) -> str:
    return f"{format_share(gbps / link_gbps)} of the {format_gbps(link_gbps)} that its links carry"


def _limits_of(first: Measurement, placement: dict[str, int]) -> SpeedLimits:
    if first.metric == "bandwidth":
        return BETWEEN_TWO_PORTS
    limits = RING if first.operation in OVER_ALL_RAILS else OTHER_COLLECTIVE
    hosts, ranks = len(placement), sum(placement.values())
    if hosts < 2:
        return limits
    # Bus bandwidth also counts what stays inside a host, so on few hosts it can be well above the
    # links' rate. Healthy is more than links at half their rate could give.
    at_half_rate = (1 - 1 / ranks) / (1 - 1 / hosts) / 2
    return limits._replace(healthy_from=max(limits.healthy_from, at_half_rate))


def _carried_between(
    hosts: list[str], adapter: str, fewest: int, most: int, names: Resolver
) -> CarriedGbps | None:
    """The slowest end sets the pace."""
    own = [_rates_of(names.reported(host), adapter, names) for host in hosts]
    ends = [_carried_by([rates], fewest, most) for rates in own if rates]
    if not all(own):
        # A host that is not named, or not known, may be any.
        every = [rates for host in names.fabric.hosts if (rates := _rates_of(host, adapter, names))]
        ends += [_carried_by(every, fewest, most)] if every else []
    return CarriedGbps(*map(min, zip(*ends, strict=True))) if ends else None


def _carried_by(hosts: list[list[float]], fewest: int, most: int) -> CarriedGbps:
    return CarriedGbps(
        min(sum(rates[:fewest]) for rates in hosts), max(sum(rates[-most:]) for rates in hosts)
    )


def _rates_of(device: str | None, adapter: str, names: Resolver) -> list[float]:
    """Of the links that the adapter may be on, the slowest first."""
    if device is None:
        return []
    link = names.link_at(device, adapter) if adapter else None
    return sorted(
        each.gbps for each in ([link] if link else names.fabric.cables_of(device)) if each.gbps
    )
