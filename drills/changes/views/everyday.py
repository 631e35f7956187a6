"""The short forms that everyday work starts from: may I take this out, and plan a job."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from drills.changes.core.readiness import MayI, Readiness
from drills.changes.forms.may_i import MayIForm
from drills.changes.forms.plans import ShortPlanForm
from drills.changes.services.everyday import EVERYDAY_JOBS, plan_job
from drills.changes.services.may_i import may_i
from drills.changes.services.planning import default_window
from drills.changes.views.plans import choose_fabric
from drills.changes.views.waiting import plans_in_a_worker, waits
from fabricops.accounts.models import Role
from fabricops.web.pages import Request, form_page, posted, query_id
from topology.core.globs import as_patterns
from topology.models import Fabric
from topology.views.fabrics import fabric_or_404
from topology.views.questions import answer_to, render_answer


def ask(request: Request, pk: int) -> HttpResponse:
    fabric, form = fabric_or_404(pk), MayIForm(request.GET or None)
    answer = answer_to(form, lambda **question: may_i(fabric, **question, wait=waits(request)))
    return render_answer(
        request, "changes/may_i.html", form, fabric=fabric, **(_shown(answer) if answer else {})
    )


def asked_window(request: Request) -> dict[str, Any]:
    """What a new plan starts from, where the answer's button led to it."""
    form = MayIForm(request.GET)
    if "duration" not in request.GET or not form.is_valid():
        return {}
    return default_window(min(form.cleaned_data["duration"] / timedelta(hours=1), 24 * 365))


def _shown(answer: MayI) -> dict[str, Any]:
    return {
        "answer": answer,
        "readiness": Readiness(answer.answer, "wave", answer.checks),
        "failing": urlencode({"fail": ", ".join(as_patterns(answer.targets))}),
    }


# Planning from the job: a short form, and the product fills in the rest.


def choose(request: Request) -> HttpResponse:
    request.user.require(Role.OPERATOR)
    if "fabric" not in request.GET:
        return choose_fabric(request, "Plan a change")
    fabric = get_object_or_404(Fabric, pk=query_id(request, "fabric"))
    return render(
        request, "changes/jobs.html", {"title": f"Plan a change on {fabric}", "jobs": EVERYDAY_JOBS}
    )


@plans_in_a_worker
def plan(request: Request, name: str) -> HttpResponse:
    job = EVERYDAY_JOBS.get(name)
    if job is None:
        raise Http404
    if "fabric" not in request.GET:
        return choose_fabric(request, job.label)
    fabric = get_object_or_404(Fabric, pk=query_id(request, "fabric"))
    initial = {"targets": request.GET.get("targets"), **asked_window(request)}
    return form_page(
        request,
        ShortPlanForm(*posted(request), initial=initial, fabric=fabric, job=job),
        lambda values: redirect(
            plan_job(request.user, job, {**values, "fabric": fabric}, wait=waits(request))
        ),
        title=f"{job.label} on {fabric}",
        back=fabric.get_absolute_url(),
        template="changes/job_form.html",
        job=job,
        fabric=fabric,
    )
