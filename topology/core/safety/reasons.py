"""An outcome of the safety rule, in plain words."""

from collections.abc import Sequence

from fabricops.common.units import format_share
from topology.core.safety.rule import Outcome
from topology.core.wording import counted, listed


def explain(outcome: Outcome, floor: float, together_with: Sequence[str] = (), *, partly_out: bool = False) -> str:
    circumstances = []
    if partly_out:
        circumstances.append(f"part-way, with only {listed(outcome.state.failed)} out")
    if together_with:
        circumstances.append(f"together with {' and '.join(together_with)}")
    if outcome.reserve_failure:
        circumstances.append(f"if {listed([outcome.reserve_failure])} also fails")
    sentence = ", ".join([*circumstances, _consequence(outcome, format_share(floor))])
    return f"{sentence[0].upper()}{sentence[1:]}."


def _consequence(outcome: Outcome, floor: str) -> str:
    least, most = format_share(outcome.impact.share), format_share(outcome.share_at_most)
    match outcome.cause:
        case "hosts-lost":
            return f"{counted(len(outcome.lost), 'host')} would be cut off ({listed(outcome.lost)})"
        case "unroutable":
            return "some hosts would have no legal path between them"
        case "hosts-degraded":
            return f"{counted(len(outcome.degraded), 'host')} would lose a port ({listed(outcome.degraded)})"
        case "floor":
            share = most if least == most else f"at most {most}"
            return f"{_limiting_figure(outcome)} would be {share} of healthy, under the floor of {floor}"
        case "rate-missing":
            return "the capacity left is unknown, because a link has no rate"
        case "search-limit":
            return "the reserved kind has too many failures to judge them all"
        case "bracket":
            return f"the capacity left lies between {least} and {most}, so the floor of {floor} cannot be proven"
    return f"at least {least} of the capacity is left, against a floor of {floor}"


def _limiting_figure(outcome: Outcome) -> str:
    impact = outcome.impact
    if impact.alltoall_share is None or impact.share == impact.bisection_share:
        return "bisection"
    link = impact.figures.limiting_link
    return f"the all-to-all rate (limited by {link})" if link else "the all-to-all rate"
