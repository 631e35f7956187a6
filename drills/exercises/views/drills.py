import msgspec
from django.db.models import F
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from drills.changes.views.plans import new_plan_page
from drills.exercises.filters import DrillFilter
from drills.exercises.forms import DrillTraceForm
from drills.exercises.models import Drill
from drills.exercises.services import judging, planning, reviews, timeline
from drills.runbooks.services.chart import build_chart
from drills.telemetry.core.times import iso_time
from fabricops.audit.models import Event
from fabricops.common.spreadsheet import write_csv
from fabricops.web.columns import columns
from fabricops.web.pages import Request, download, form_page, list_page, posted
from fabricops.web.uploads import read_upload

COLUMNS = columns(
    id="pk",
    title="change.title",
    fabric="change.fabric",
    state="change.state",
    simulated="change.simulated",
    verdict="verdict",
    predicted_level="first_level",
    level="level",
    stable_after_fault_s="measured.degraded.seconds",
    stable_after_repair_s="measured.restored.seconds",
)


def drill_list(request: Request) -> HttpResponse:
    shown = ["verdict", "recovery", "change__title", "change__state", "change__driver", "change__fabric__name"]
    rows = Drill.objects.select_related("change__fabric").only(*shown)
    # A prediction for a large fabric is long, and the list shows one number of it.
    rows = rows.annotate(first_level=F("change__prediction__waves__0__level"), run_state=F("change__run__state"))
    return list_page(request, "exercises/drills.html", DrillFilter(request.GET, rows), COLUMNS)


def new_drill(request: Request) -> HttpResponse:
    return new_plan_page(
        request,
        lambda fabric: planning.suggest(request.user, fabric, request.GET.getlist("targets")),
        lambda values: planning.plan_drill(request.user, values).change,
        is_drill=True,
    )


def report(request: Request, pk: int) -> HttpResponse:
    drill = get_object_or_404(Drill, pk=pk)
    change = drill.change
    if not drill.verdict or change.run is None:
        return redirect(change.run or change)
    context = {
        "drill": drill,
        "change": change,
        "run": change.run,
        "recovery": drill.measured,
        "predicted": change.predicted.waves[0] if change.predicted else None,
        "milestones": timeline.milestones(drill),
        "handoffs": timeline.handoff_delays(drill),
        "gpu_hours": timeline.gpu_hours_lost(drill),
        "silent_alarms": change.run.evidence.filter(kind="alarm", ok=False),
        "drift": reviews.drift_of(drill),
        "is_neglected": reviews.is_runbook_neglected(drill),
        "follow_ups": drill.follow_ups.select_related("owner"),
        "events": Event.objects.about(change, change.run),
    }
    return render(request, "exercises/report.html", context)


def chart(request: Request, pk: int) -> HttpResponse:
    drill = get_object_or_404(Drill, pk=pk, series__isnull=False)
    assert drill.series is not None
    recovery, marks = drill.measured, drill.marked
    moments = [(marks.fault_at, "fault"), (marks.repair_at, "repair")] if marks else []
    baseline, band = (recovery.baseline, recovery.band) if recovery else (None, None)
    return JsonResponse(
        msgspec.to_builtins(build_chart(drill.series, baseline, band, drill.change.abort_below or 0, moments))
    )


def samples(request: Request, pk: int) -> HttpResponse:
    series = get_object_or_404(Drill, pk=pk, series__isnull=False).series
    assert series is not None
    rows = ((iso_time(sample.at), sample.value, series.provenance) for sample in series.read())
    return download(write_csv(["timestamp", "value", "provenance"], rows), f"drill-{pk}.csv", "text/csv")


def upload_trace(request: Request, pk: int) -> HttpResponse:
    drill = get_object_or_404(Drill, pk=pk)
    return form_page(
        request,
        DrillTraceForm(*posted(request)),
        lambda values: judging.upload_trace(request.user, drill, *read_upload(values.pop("file")), **values),
        title=f"Throughput during {drill}",
        intro="The trace must begin before the fault, and go on after the repair for at least the hold.",
        button="Upload",
        back=drill.get_absolute_url(),
    )
