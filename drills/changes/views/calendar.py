from calendar import Calendar
from datetime import date, datetime, time, timedelta
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone

from drills.changes.models import Period
from drills.changes.services.calendar import (
    CalendarEntry,
    CapacitySpan,
    as_icalendar,
    capacity_over_time,
    entries,
)
from drills.changes.views.waiting import waits
from fabricops.accounts.models import Token
from fabricops.accounts.services import find_token
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.web.pages import Request, query_id
from topology.models import Fabric

FEED_DAYS_BACK, FEED_DAYS_AHEAD = 30, 365
MOST_CLOSED_A_DAY = 2


def month(request: Request) -> HttpResponse:
    fabrics = Fabric.objects.all()
    fabric = (
        get_object_or_404(Fabric, pk=query_id(request, "fabric"))
        if "fabric" in request.GET
        else fabrics.first()
    )
    today = timezone.localdate(clock.now())
    first = _first_day(request.GET.get("month") or f"{today:%Y-%m}")
    weeks = Calendar().monthdatescalendar(first.year, first.month)
    span = (_midnight(weeks[0][0]), _midnight(weeks[-1][-1] + timedelta(days=1)))
    found = entries(fabric, span)
    capacity = capacity_over_time(fabric, span, wait=waits(request)) if fabric else []
    periods = Period.objects.for_fabric(fabric) if fabric else Period.objects.all()
    context = {
        "fabric": fabric,
        "fabrics": fabrics,
        "first": first,
        "today": today,
        "previous": f"{first - timedelta(days=1):%Y-%m}",
        "next": f"{first + timedelta(days=31):%Y-%m}",
        "weeks": [[_day(day, found, capacity) for day in week] for week in weeks],
        "capacity": capacity,
        "is_pending": any(each.is_pending for each in capacity),
        "closed_url": f"{reverse('changes')}?state=closed&fabric={fabric.pk if fabric else ''}",
        "periods": periods.select_related("fabric"),
    }
    return render(request, "changes/calendar.html", context)


@login_not_required
def feed(request: HttpRequest) -> HttpResponse:
    """Calendar programs cannot send a header, so a token that opens nothing else may stand in the address."""
    token = find_token(request.GET.get("token", ""))
    if not request.user.is_authenticated and not (token and token.scope == Token.Scope.CALENDAR):
        return HttpResponse("This needs a calendar token.", status=403, content_type="text/plain")
    span = (
        clock.now() - timedelta(days=FEED_DAYS_BACK),
        clock.now() + timedelta(days=FEED_DAYS_AHEAD),
    )
    content = as_icalendar(entries(None, span), request.build_absolute_uri("/").rstrip("/"))
    return HttpResponse(content, content_type="text/calendar; charset=utf-8")


def _first_day(text: str) -> date:
    try:
        first = date.fromisoformat(f"{text}-01")
    except ValueError:
        first = date.min
    if not 2000 <= first.year < 2200:
        raise InputError(f"'{text}' is not a month; write it as 2026-01.")
    return first


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _day(day: date, found: list[CalendarEntry], capacity: list[CapacitySpan]) -> dict[str, Any]:
    start, end = _midnight(day), _midnight(day + timedelta(days=1))
    real = [
        span
        for span in capacity
        if span.starts_at < end and start < span.ends_at and not span.simulated
    ]
    held = [entry for entry in found if entry.starts_at < end and start < entry.ends_at]
    # What is still to come is never hidden.
    over = [entry for entry in held if entry.state == "closed"]
    hidden = len(over) if len(over) > MOST_CLOSED_A_DAY else 0
    return {
        "date": day,
        "start": start,
        "entries": [entry for entry in held if not (hidden and entry.state == "closed")],
        "closed": hidden,
        "lowest": min(real, key=lambda span: span.lowest_share or 0, default=None),
    }
