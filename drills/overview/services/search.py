"""One search over fabrics, devices, links, GUIDs, pods, domains, changes, tickets, jobs and runbooks."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec
from django.db.models import Q, QuerySet
from django.urls import reverse

from drills.changes.core.states import rollback_state_of
from drills.changes.models import Change
from drills.overview.services.part_search import (
    Part,
    Searchable,
    forget_all_but,
    parts_like,
    parts_named,
    searchable,
)
from drills.runbooks.models import Runbook
from drills.tickets.models import Ticket
from fabricops.common.errors import InputError
from topology.models import Fabric, Job

MAX_LENGTH = 200
# Of each kind.
MOST_HITS = 20
NUMBER = re.compile(r"(?:(?:change|drill) *)?#?([0-9]{1,18})", re.IGNORECASE)
# For each kind of part, its page and the parameter that takes its name.
ROUTES = {
    "device": ("device-dashboard", "name"),
    "link": ("link-dashboard", "name"),
    "pod": ("fabric-dashboard", "pod"),
    "domain": ("domain", "name"),
}


class _Fabric(NamedTuple):
    pk: int
    name: str
    digest: str


class SearchHit(msgspec.Struct, frozen=True):
    kind: str
    name: str
    detail: str
    fabric: str | None
    url: str


class SearchResult(msgspec.Struct, frozen=True):
    # What has this very name, GUID, number or ticket.
    exact: list[SearchHit]
    others: list[SearchHit]
    # Some kind has more than are listed.
    is_cut_short: bool


def exact_hits(text: str) -> list[SearchHit]:
    """Only lookups by an index, so that the usual search never reads every change."""
    text = _checked(text)
    if not text:
        return []
    spellings, number = {text, text.upper(), text.lower()}, NUMBER.fullmatch(text)
    ids = [
        int(number[1]) if number else 0,
        *Ticket.objects.filter(key__in=spellings).values_list("change", flat=True),
    ]
    fabrics = _every_fabric()
    groups = [
        _fabrics(fabric for fabric in fabrics if fabric.name.casefold() == text.casefold()),
        _parts(fabrics, parts_named, text),
        _changes(Change.objects.filter(Q(pk__in=ids) | Q(external_id__in=spellings))),
        _jobs(name__iexact=text),
        _runbooks(name__iexact=text),
    ]
    return [hit for group in groups for hit in islice(group, MOST_HITS)]


def search(text: str, exact: list[SearchHit] | None = None) -> SearchResult:
    """`exact` saves looking for those again."""
    text = _checked(text)
    if not text:
        return SearchResult([], [], is_cut_short=False)
    exact = exact_hits(text) if exact is None else exact
    fabrics = _every_fabric()
    groups = [
        list(islice(group, MOST_HITS + 1))
        for group in (
            _fabrics(fabric for fabric in fabrics if text.casefold() in fabric.name.casefold()),
            _parts(fabrics, parts_like, text),
            _changes(
                Change.objects.filter(Q(title__icontains=text) | Q(external_id__icontains=text))
            ),
            _jobs(name__icontains=text),
            _runbooks(name__icontains=text),
        )
    ]
    listed = {hit.url for hit in exact}
    others = [hit for group in groups for hit in group[:MOST_HITS] if hit.url not in listed]
    return SearchResult(exact, others, any(len(group) > MOST_HITS for group in groups))


def _checked(text: str) -> str:
    if len(text) > MAX_LENGTH or "\0" in text:
        raise InputError(f"Search for plain text of at most {MAX_LENGTH} characters.")
    return text.strip()


def _every_fabric() -> list[_Fabric]:
    fabrics = [
        _Fabric(*row)
        for row in Fabric.objects.values_list("pk", "name", "working_revision__snapshot")
    ]
    forget_all_but(fabric.digest for fabric in fabrics)
    return fabrics


def _fabrics(fabrics: Iterable[_Fabric]) -> Iterator[SearchHit]:
    for fabric in fabrics:
        yield SearchHit("fabric", fabric.name, "", fabric.name, reverse("fabric", args=[fabric.pk]))


def _parts(
    fabrics: list[_Fabric], find: Callable[[Searchable, str], Iterator[Part]], text: str
) -> Iterator[SearchHit]:
    for fabric in fabrics:
        for part in find(searchable(fabric.digest), text):
            route, parameter = ROUTES[part.kind]
            url = f"{reverse(route, args=[fabric.pk])}?{urlencode({parameter: part.name})}"
            yield SearchHit(part.kind, part.name, part.detail, fabric.name, url)


def _changes(changes: QuerySet[Change]) -> Iterator[SearchHit]:
    rows = changes.values_list(
        "pk", "title", "state", "run__state", "external_id", "driver", "fabric__name"
    )
    for pk, title, state, run_state, ticket, driver, fabric in rows[: MOST_HITS + 1]:
        facts = [
            rollback_state_of(run_state) or state,
            ticket,
            "simulated" if driver == Change.Driver.SIMULATOR else "",
        ]
        yield SearchHit(
            "change",
            f"{pk}: {title}",
            ", ".join(filter(None, facts)),
            fabric,
            reverse("change", args=[pk]),
        )


def _jobs(**lookup: Any) -> Iterator[SearchHit]:
    rows = Job.objects.filter(ended_at=None, **lookup).values_list(
        "pk", "name", "owner", "fabric__name"
    )
    for pk, name, owner, fabric in rows[: MOST_HITS + 1]:
        yield SearchHit(
            "job", name, f"running, for {owner}", fabric, reverse("job-dashboard", args=[pk])
        )


def _runbooks(**lookup: Any) -> Iterator[SearchHit]:
    names = (
        Runbook.objects.filter(**lookup).order_by("name").values_list("name", flat=True).distinct()
    )
    for name in names[: MOST_HITS + 1]:
        yield SearchHit("runbook", name, "", None, reverse("runbook", args=[name]))
