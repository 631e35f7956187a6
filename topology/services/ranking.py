"""The failure ranking with like rows as one: "32 racks, each cuts off 4 hosts"."""

from typing import Any, NamedTuple

from django.db.models import Case, Count, F, IntegerField, Max, Min, QuerySet, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Round

from fabricops.common.errors import InputError
from fabricops.common.units import format_share
from topology.core.wording import counted
from topology.models import DomainResult

# Failures are alike if all of these are. Shares are compared as finely as pages show them.
TRAITS = (
    "kind",
    "severity",
    "shown_verdict",
    "hosts_lost",
    "hosts_degraded",
    "rounded_share",
    "storage_lost",
)
# Any other kind is counted as "3 power domains".
COUNTABLE_KINDS = {"leaf", "spine", "core", "link", "rack", "rail", "pod", "panel", "optic", "feed"}


class FailureGroup(NamedTuple):
    size: int
    first: DomainResult
    last: DomainResult

    @property
    def title(self) -> str:
        kind = self.first.kind
        return counted(self.size, kind if kind in COUNTABLE_KINDS else f"{kind} domain")

    @property
    def effect(self) -> str:
        """What each of them does alone."""
        impact = self.first.impact
        figures, harms = impact.figures, []
        if figures.hosts_lost:
            harms.append(f"cuts off {counted(figures.hosts_lost, 'host')}")
        if figures.storage_lost:
            harms.append(f"cuts off {counted(figures.storage_lost, 'storage host')}")
        if figures.hosts_degraded:
            harms.append(f"takes a port from {counted(figures.hosts_degraded, 'host')}")
        if harms:
            return " and ".join(harms)
        if not figures.routable:
            return "leaves some hosts with no route to each other"
        if impact.share is None:
            return "leaves a capacity that is unknown"
        if impact.verdict == "healthy":
            return "costs no capacity"
        method = {"tables": ", by routing tables", "bound": ", by the static bound", None: ""}
        return f"leaves {format_share(impact.share)} of capacity{method[figures.static_method]}"


def grouped_failures(results: QuerySet[DomainResult]) -> list[FailureGroup]:
    """Worst first."""
    groups = _with_traits(results).order_by().values(*TRAITS)
    groups = groups.annotate(size=Count("id"), first_id=Min("id"), last_id=Max("id"))
    rows = list(
        groups.order_by("severity", "-hosts_lost", "-hosts_degraded", "rounded_share", "first_id")
    )
    ends = results.in_bulk({row[end] for row in rows for end in ("first_id", "last_id")})
    return [FailureGroup(row["size"], ends[row["first_id"]], ends[row["last_id"]]) for row in rows]


def failures_like(results: QuerySet[DomainResult], name: str) -> QuerySet[DomainResult]:
    """The group that has this failure."""
    results = _with_traits(results)
    traits = results.filter(name=name).values(*TRAITS).first()
    if traits is None:
        raise InputError(f"The ranking has no failure {name[:200]}.")
    return results.filter(**traits)


def _with_traits(results: QuerySet[DomainResult]) -> QuerySet[Any]:
    # Only an outage loses storage, so the other rows' documents need not be read.
    stored = Cast(KT("result__figures__storage_lost"), IntegerField())
    storage_lost = Case(When(verdict="outage", then=stored), default=0)
    return results.annotate(rounded_share=Round(F("share"), 3), storage_lost=storage_lost)
