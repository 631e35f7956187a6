from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from fabricops.web.pages import PAGE_SIZE, Request, columns, form_page, list_page, posted
from topology.forms.records import FaultForm, JobForm
from topology.models import Fault, Job
from topology.services import faults, jobs
from topology.services.state import state_of
from topology.views.fabrics import fabric_or_404


def fault_list(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    state = state_of(fabric)
    return list_page(
        request,
        "topology/faults.html",
        state.faults[::-1],
        columns("name gbps rate_unknown origin opened_at note seen_by"),
        fabric=fabric,
        state=state,
        cleared=fabric.faults.exclude(cleared_at=None)[:PAGE_SIZE],
    )


def report_fault(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    return form_page(
        request,
        FaultForm(*posted(request), initial={"name": request.GET.get("name")}),
        lambda values: faults.report_fault(request.user, fabric, **values),
        title=f"Report a fault in {fabric}",
        button="Report",
        back=reverse("faults", args=[pk]),
    )


@require_POST
def clear_fault(request: Request, pk: int) -> HttpResponse:
    fault = get_object_or_404(Fault, pk=pk)
    faults.clear_fault(request.user, fault)
    return redirect("faults", fault.fabric_id)


def job_list(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    export = columns(
        "name owner hosts pattern communication_share step_time_s gpus started_at ends_at"
    )
    state = state_of(fabric)
    rows = [job.record for job in state.running]
    return list_page(request, "topology/jobs.html", rows, export, fabric=fabric, state=state)


def edit_job(request: Request, pk: int, job_pk: int | None = None) -> HttpResponse:
    fabric = fabric_or_404(pk)
    job = get_object_or_404(fabric.jobs, pk=job_pk) if job_pk else Job(fabric=fabric)
    if job.ended_at and request.method == "GET":
        return redirect("job-dashboard", job.pk)
    return form_page(
        request,
        JobForm(*posted(request), instance=job),
        lambda values: jobs.save_job(request.user, job, values),
        title=f"Edit {job}" if job_pk else f"Add a job that runs on {fabric}",
        back=reverse("jobs", args=[pk]),
    )


@require_POST
def confirm_jobs(request: Request, pk: int) -> HttpResponse:
    jobs.confirm_jobs(request.user, fabric_or_404(pk))
    return redirect("jobs", pk)


@require_POST
def end_job(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    jobs.end_job(request.user, job)
    return redirect("jobs", job.fabric_id)
