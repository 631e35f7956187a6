from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from django.db.models import Prefetch
from django.forms import Select
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_filters import BooleanFilter, FilterSet

from drills.runbooks.core.steps import TakeBaseline, Watch
from drills.runbooks.forms import AddedStepForm, AnswerForm
from drills.runbooks.models import Prompt, Run, StepRecord
from drills.runbooks.services import control
from drills.runbooks.services.chart import run_chart
from fabricops.accounts.models import Role, Team, User
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.web.columns import columns
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import Request, form_page, list_page, posted

UNATTENDED_S = 10


class RunFilter(FilterSet):
    simulated = BooleanFilter(widget=Select(choices=[("", "Any"), ("true", "Yes"), ("false", "No")]))

    class Meta:
        model = Run
        fields = ["fabric", "state", "simulated"]


def run_list(request: Request) -> HttpResponse:
    rows = Run.objects.select_related("fabric", "started_by").defer("steps")
    export = columns("id title fabric state simulated started_at finished_at started_by abort_reason")
    return list_page(request, "runbooks/runs.html", RunFilter(request.GET, rows), export)


def console(request: Request, pk: int, template: str = "runbooks/console.html") -> HttpResponse:
    """The live page. It polls itself, and everything on it comes from the database."""
    run = get_object_or_404(Run, pk=pk)
    state = _live_state(run)
    # Buttons and forms are never swapped under a person's hands; the page reloads when they must change.
    pulse = f"{run.is_going_forward}-{run.state}-{run.hold_requested}-{[prompt.pk for prompt in state['prompts']]}"
    if request.htmx and request.GET.get("pulse") != pulse:
        return HttpResponse(headers={"HX-Refresh": "true"})
    handed_to = Team.objects.filter(name__in=[prompt.team for prompt in state["prompts"] if prompt.team])
    teams = handed_to.prefetch_related(Prefetch("members", User.objects.filter(is_active=True)))
    own_teams = [team.name for team in teams if request.user in team.members.all()]
    return render(request, template, {"run": run, "pulse": pulse, "teams": teams, "own_teams": own_teams, **state})


def chart(request: Request, pk: int) -> HttpResponse:
    return JsonResponse(msgspec.to_builtins(run_chart(get_object_or_404(Run, pk=pk))), safe=False)


@require_POST
def command(request: Request, pk: int, service: Callable[[User, Run], None]) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    service(request.user, run)
    return redirect(_back(request, run))


def go_on(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    return form_page(
        request,
        ReasonForm(*posted(request)),
        lambda values: control.allow_overrun(request.user, run, values["reason"]),
        title="Go on past the last safe time to reverse",
        intro="After that time a rollback may not fit in the window. No new wave starts once the window has ended.",
        button="Go on",
        back=run.get_absolute_url(),
    )


def add_step(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    return form_page(
        request,
        AddedStepForm(*posted(request)),
        lambda values: control.note_added_step(request.user, run, values["text"]),
        title="A step that is not in the runbook",
        back=run.get_absolute_url(),
    )


def answer(request: Request, pk: int) -> HttpResponse:
    prompt = get_object_or_404(Prompt, pk=pk)
    return form_page(
        request,
        AnswerForm(*posted(request)),
        lambda values: control.answer_prompt(request.user, prompt, **values),
        title=f"Run {prompt.run_id} asks",
        intro=prompt.text,
        button="Answer",
        back=_back(request, prompt.run),
        role=Role.VIEWER,
    )


def _back(request: Request, run: Run) -> str:
    return run.get_absolute_url() + ("card/" if "card" in request.GET else "")


def _live_state(run: Run) -> dict[str, Any]:
    records = {entry.index: entry for entry in run.step_records.all()}
    last_look = max(run.due_at, run.leased_until)
    step = run.step_list[run.cursor] if run.is_going_forward and run.cursor < len(run.steps) else None
    seconds_left = None
    if isinstance(step, TakeBaseline | Watch) and run.cursor in records:
        seconds_left = max(0, round(step.seconds - clock.seconds_since(records[run.cursor].started_at)))
    return {
        "seconds_left": seconds_left,
        "out": run.actions.out(),
        "prompts": run.prompts.filter(closed_at=None),
        "steps": list(zip(run.step_list, _step_statuses(run, records), strict=True)),
        "current_step": step,
        "events": Event.objects.about(run).order_by("-id")[:200],
        "is_unattended": run.finished_at is None and clock.seconds_since(last_look) > UNATTENDED_S,
    }


def _step_statuses(run: Run, records: dict[int, StepRecord]) -> Iterator[str]:
    skipped = set(run.prompts.filter(answer=Prompt.Answer.SKIPPED).values_list("step_index", flat=True))
    unproven = set(run.evidence.filter(ok=None).values_list("step_index", flat=True))
    for index in range(len(run.steps)):
        if index not in records:
            yield "queued" if run.is_going_forward else "not reached"
        elif records[index].finished_at is None:
            yield "running" if run.is_going_forward else "stopped"
        else:
            yield "skipped" if index in skipped else "unknown" if index in unproven else "done"
