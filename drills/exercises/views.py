"""The pages of drills, their reviews and their follow-ups."""

import msgspec
from django.db.models import F
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from drills.changes.views.plans import new_plan_page
from drills.exercises.filters import DrillFilter
from drills.exercises.forms import DrillReviewForm, DrillTraceForm, FollowUpForm
from drills.exercises.models import Drill, FollowUp
from drills.exercises.services import judging, planning, reviews, timeline
from drills.exercises.services.coverage import PROVEN_FOR_DAYS, coverage_of
from drills.runbooks.services.chart import build_chart
from drills.telemetry.core.recovery import stable_moments
from drills.telemetry.core.times import iso_time
from fabricops.audit.models import Event
from fabricops.common.spreadsheet import write_csv
from fabricops.web.pages import Request, columns, download, form_page, list_page, posted
from fabricops.web.uploads import read_upload
from topology.views.fabrics import fabric_or_404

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
    shown = [
        "verdict",
        "recovery",
        "change__title",
        "change__state",
        "change__driver",
        "change__fabric__name",
    ]
    rows = Drill.objects.select_related("change__fabric", "change__run").only(
        *shown, "marks", "change__run__guards"
    )
    # A prediction for a large fabric is long, and the list shows one number of it.
    rows = rows.annotate(
        first_level=F("change__prediction__waves__0__level"), run_state=F("change__run__state")
    )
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
    if marks and recovery:
        moments += [(at, "stable") for at in stable_moments(recovery, marks)]
    baseline, band = (recovery.baseline, recovery.band) if recovery else (None, None)
    return JsonResponse(
        msgspec.to_builtins(
            build_chart(drill.series, baseline, band, drill.change.abort_below or 0, moments)
        )
    )


def samples(request: Request, pk: int) -> HttpResponse:
    series = get_object_or_404(Drill, pk=pk, series__isnull=False).series
    assert series is not None
    rows = ((iso_time(sample.at), sample.value, series.provenance) for sample in series.read())
    return download(
        write_csv(["timestamp", "value", "provenance"], rows), f"drill-{pk}.csv", "text/csv"
    )


def upload_trace(request: Request, pk: int) -> HttpResponse:
    drill = get_object_or_404(Drill, pk=pk)
    return form_page(
        request,
        DrillTraceForm(*posted(request)),
        lambda values: judging.upload_trace(
            request.user, drill, *read_upload(values.pop("file")), **values
        ),
        title=f"Throughput during {drill}",
        intro="The trace must begin before the fault, and go on until throughput is steady after the repair.",
        button="Upload",
        back=drill.get_absolute_url(),
    )


def coverage(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    context = {
        "fabric": fabric,
        "coverage": coverage_of(fabric),
        "days": PROVEN_FOR_DAYS,
        "neglected": reviews.with_neglected_runbooks(Drill.objects.filter(change__fabric=fabric)),
        "follow_ups": FollowUp.objects.filter(
            drill__change__fabric=fabric, done_at=None
        ).select_related("owner"),
    }
    return render(request, "exercises/coverage.html", context)


def review(request: Request, pk: int) -> HttpResponse:
    drill = get_object_or_404(Drill, pk=pk)
    return form_page(
        request,
        DrillReviewForm(*posted(request), initial={"findings": drill.findings}),
        lambda values: reviews.review_drill(request.user, drill, **values),
        title=f"Review {drill}: {drill.change.title}",
        back=drill.get_absolute_url(),
        edits=True,
    )


def add_follow_up(request: Request, pk: int) -> HttpResponse:
    drill = get_object_or_404(Drill, pk=pk)
    return form_page(
        request,
        FollowUpForm(*posted(request)),
        lambda values: reviews.add_follow_up(request.user, drill, **values),
        title=f"An action from {drill}",
        back=drill.get_absolute_url(),
    )


def edit_follow_up(request: Request, pk: int) -> HttpResponse:
    follow_up = get_object_or_404(FollowUp, pk=pk)
    return form_page(
        request,
        FollowUpForm(*posted(request), instance=follow_up),
        lambda values: reviews.save_follow_up(request.user, follow_up, values),
        title=f"Edit an action from {follow_up.drill}",
        back=follow_up.drill.get_absolute_url(),
    )


@require_POST
def finish_follow_up(request: Request, pk: int) -> HttpResponse:
    return redirect(
        reviews.finish_follow_up(request.user, get_object_or_404(FollowUp, pk=pk)).drill
    )
