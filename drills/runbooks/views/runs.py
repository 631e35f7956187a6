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
from drills.runbooks.forms import AddedStepForm, AnswerForm, NoteForm
from drills.runbooks.models import Action, Prompt, Run, StepRecord
from drills.runbooks.services import control, failed_rollbacks
from drills.runbooks.services.chart import run_chart
from drills.runbooks.services.stepping import was_waited_out
from drills.runbooks.services.time_limits import time_limit
from fabricops.accounts.models import Role, Team, User
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import Request, columns, form_page, list_page, posted
from fabricops.web.resubmits import repeatable

UNATTENDED_S = 10


class RunFilter(FilterSet):
    simulated = BooleanFilter(
        widget=Select(choices=[("", "Any"), ("true", "Yes"), ("false", "No")])
    )

    class Meta:
        model = Run
        fields = ["fabric", "state", "simulated"]


def run_list(request: Request) -> HttpResponse:
    rows = Run.objects.select_related("fabric", "started_by").defer("steps")
    export = columns(
        "id title fabric state simulated started_at finished_at started_by abort_reason"
    )
    return list_page(request, "runbooks/runs.html", RunFilter(request.GET, rows), export)


def console(request: Request, pk: int, template: str = "runbooks/console.html") -> HttpResponse:
    """The live page. It polls itself, and everything on it comes from the database."""
    run = get_object_or_404(Run, pk=pk)
    state = _live_state(run)
    # Buttons and forms are never swapped under a person's hands; the page reloads when they must change.
    asked = [prompt.pk for prompt in state["prompts"]]
    to_restore = [(action.pk, action.awaits_a_person) for action in state["to_restore"]]
    pulse = f"{run.is_going_forward}-{run.state}-{run.hold_requested}-{asked}-{to_restore}"
    if request.htmx and request.GET.get("pulse") != pulse:
        return HttpResponse(headers={"HX-Refresh": "true"})
    handed_to = Team.objects.filter(
        name__in=[prompt.team for prompt in state["prompts"] if prompt.team]
    )
    teams = handed_to.prefetch_related(Prefetch("members", User.objects.filter(is_active=True)))
    own_teams = [team.name for team in teams if request.user in team.members.all()]
    return render(
        request,
        template,
        {"run": run, "pulse": pulse, "teams": teams, "own_teams": own_teams, **state},
    )


def chart(request: Request, pk: int) -> HttpResponse:
    return JsonResponse(msgspec.to_builtins(run_chart(get_object_or_404(Run, pk=pk))), safe=False)


@repeatable
@require_POST
def command(request: Request, pk: int, service: Callable[[User, Run], None]) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    service(request.user, run)
    return redirect(_back(request, run))


def explain_abort(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    return form_page(
        request,
        ReasonForm(*posted(request)),
        lambda values: control.explain_abort(request.user, run, values["reason"]),
        title=f"Why was {run} aborted?",
        button="Save the reason",
        back=_back(request, run),
    )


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


def acknowledge_rollback(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    return form_page(
        request,
        NoteForm(*posted(request)),
        lambda values: failed_rollbacks.acknowledge_rollback(request.user, run, values["note"]),
        title=f"Acknowledge the failed rollback of {run}",
        intro="You take it over. The run ends and sends no more undos, and other work may start. What it has out "
        "still counts as out, until it is read back or someone says that they restored it.",
        button="Acknowledge",
        back=_back(request, run),
    )


def restored(request: Request, pk: int) -> HttpResponse:
    action = get_object_or_404(Action, pk=pk)
    return form_page(
        request,
        NoteForm(*posted(request)),
        lambda values: failed_rollbacks.confirm_restored(request.user, action, values["note"]),
        title=f"Back in service: {action}",
        intro="Look at each target, and at the device's queue. Once you confirm, the gate counts them as in service.",
        button="It is in service",
        back=_back(request, action.run),
    )


def answer(request: Request, pk: int) -> HttpResponse:
    prompt = get_object_or_404(Prompt, pk=pk)
    return form_page(
        request,
        AnswerForm(*posted(request), to_record=prompt.to_record),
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
    step = (
        run.step_list[run.cursor] if run.is_going_forward and run.cursor < len(run.steps) else None
    )
    seconds_left = None
    if isinstance(step, TakeBaseline | Watch) and run.cursor in records:
        seconds_left = max(
            0, round(step.seconds - clock.seconds_since(records[run.cursor].started_at))
        )
    prompts = list(run.prompts.filter(closed_at=None).select_related("action"))
    to_restore = _to_restore(run)
    unsaid = (
        action
        for action in to_restore
        if run.rollback_steps.strip() not in action.step.undo_instruction
    )
    return {
        **_abort_reasons(run),
        "to_restore": to_restore,
        "rollback_steps": run.rollback_steps
        if any(action.state != "undone" for action in unsaid)
        else "",
        "seconds_left": seconds_left,
        "is_soaking": isinstance(step, Watch) and was_waited_out(run, run.cursor),
        "out": run.actions.out(),
        "prompts": prompts,
        "time_limit": time_limit(run, prompts),
        "steps": list(zip(run.step_list, _step_statuses(run, records), strict=True)),
        "current_step": step,
        "events": Event.objects.about(run).order_by("-id")[:200],
        "is_unattended": run.finished_at is None and clock.seconds_since(last_look) > UNATTENDED_S,
    }


def _abort_reasons(run: Run) -> dict[str, Any]:
    """Those that were added afterwards; and whether a person's abort still lacks one."""
    if run.abort_requested_at is None:
        return {}
    events = (
        Event.objects.about(run)
        .filter(action__in=["run.abort_requested", "run.abort_explained"])
        .order_by("id")
    )
    added = [event for event in events if event.action == "run.abort_explained"]
    was_bare = any(event.data.get("has_reason") is False for event in events)
    return {"abort_reasons": added, "asks_why_aborted": was_bare and not added}


def _to_restore(run: Run) -> list[Action]:
    """In the order of a rollback."""
    if run.abort_requested_at is None:
        return []
    actions = run.actions.select_related("outage").order_by("-id")
    waiting = set(run.actions.out()) if run.state == "rollback-failed" else set()
    return [action for action in actions if action.awaits_a_person or action in waiting]


def _step_statuses(run: Run, records: dict[int, StepRecord]) -> Iterator[str]:
    skipped = set(
        run.prompts.filter(answer=Prompt.Answer.SKIPPED).values_list("step_index", flat=True)
    )
    unproven = set(run.evidence.filter(ok=None).values_list("step_index", flat=True))
    for index in range(len(run.steps)):
        if index not in records:
            yield "queued" if run.is_going_forward else "not reached"
        elif records[index].finished_at is None:
            yield "running" if run.is_going_forward else "stopped"
        elif index in skipped:
            yield "skipped"
        else:
            yield "unknown" if index in unproven else "done"
