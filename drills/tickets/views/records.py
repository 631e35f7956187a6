from datetime import date, datetime, time, timedelta

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from drills.changes.models import Change
from drills.tickets import downloads
from drills.tickets.forms import ExportPeriodForm
from drills.tickets.models import Bundle
from drills.tickets.services.export import numbers_in, with_results
from fabricops.common import clock
from fabricops.web.pages import ChosenRows, Request, columns, list_page, query_id

DEFAULT_DAYS = 90
SHOWN = "title kind state outcome driver external_id fabric__name"


def report(request: Request, pk: int) -> HttpResponse:
    return downloads.report_response(_bundle(request, pk))


def bundle(request: Request, pk: int) -> HttpResponse:
    return downloads.bundle_response(_bundle(request, pk))


def records(request: Request) -> HttpResponseBase:
    today = timezone.localdate(clock.now())
    usual = {"first_day": today - timedelta(days=DEFAULT_DAYS), "last_day": today}
    form = ExportPeriodForm({**usual, **request.GET.dict()}, initial=usual)
    if not form.is_valid():
        return render(request, "tickets/records.html", {"filters": form}, status=400)
    period = (
        _midnight(form.cleaned_data["first_day"]),
        _midnight(form.cleaned_data["last_day"] + timedelta(days=1)),
    )
    if request.GET.get("export") == "zip":
        return downloads.export_response(request.user, *period)
    export = columns("id title fabric kind state outcome simulated external_id", run="run_state")
    export = {**export, **columns("verdict started_at overridden")}
    rows = with_results(Change.objects.select_related("fabric").only(*SHOWN.split()))
    chosen = ChosenRows(rows, numbers_in(*period)[::-1])
    return list_page(request, "tickets/records.html", chosen, export, filters=form)


def _bundle(request: Request, pk: int) -> Bundle:
    return downloads.find_bundle(
        pk, query_id(request, "edition") if "edition" in request.GET else None
    )


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))
