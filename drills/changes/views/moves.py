"""What people do to a change and its waves. Each page calls one service."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST
from msgspec.structs import replace

from drills.changes.forms.moves import (
    CloseForm,
    ConsentForm,
    MoveWavesForm,
    OverrideForm,
    ProofCaptureForm,
    ReviewForm,
)
from drills.changes.forms.windows import RecurrenceForm
from drills.changes.models import Change, Recurrence
from drills.changes.services import approval, gate, planning, readings, running
from drills.changes.services.consents import give_consent, missing_consents
from drills.changes.services.inbox import changes_to_review, templates_to_review
from drills.changes.services.planned import waves_now
from drills.changes.services.recurring import set_recurrence
from drills.changes.services.transitions import refusal_of, require_plan
from drills.changes.views.plans import COLUMNS
from drills.changes.views.waiting import plans_in_a_worker, waits
from fabricops.accounts.models import Role
from fabricops.common.errors import ConflictError
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import Request, form_page, list_page, posted
from topology.core.globs import as_patterns
from topology.core.wording import listed
from topology.services.reading import File, Submission
from topology.services.state import state_of
from topology.services.whatif import WhatIfQuestion
from topology.views.maps import map_page

WHEN_TO_CAPTURE = "Real maintenance takes one between its start and its first action, and one after its run has ended."
PRESS_WAS_LOST = "Nothing was recorded. If your login had ended, the press was lost: read the plan, and decide again."


# What people do to a change. Each page calls one service.


def inbox(request: Request) -> HttpResponse:
    changes, templates = changes_to_review(request.user), templates_to_review(request.user)
    return list_page(request, "changes/inbox.html", changes, COLUMNS, templates=templates)


@require_POST
def submit(request: Request, pk: int) -> HttpResponse:
    return redirect(approval.submit(request.user, _as_shown(request, pk)))


@require_POST
@plans_in_a_worker
def replan(request: Request, pk: int) -> HttpResponse:
    return redirect(
        planning.edit_change(
            request.user, get_object_or_404(Change, pk=pk), {}, wait=waits(request)
        )
    )


@require_POST
def read_versions(request: Request, pk: int) -> HttpResponse:
    return redirect(planning.read_versions(request.user, get_object_or_404(Change, pk=pk)))


@require_POST
@plans_in_a_worker
def rehearse(request: Request, pk: int) -> HttpResponse:
    rehearsal = planning.rehearse(
        request.user, get_object_or_404(Change, pk=pk), wait=waits(request)
    )
    return redirect(rehearsal.run or rehearsal)


@require_POST
def start(request: Request, pk: int) -> HttpResponse:
    return redirect(running.start(request.user, _as_shown(request, pk)))


def review(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    if request.method != "POST":
        # A decision is made beside the plan. A browser comes here alone after a login.
        messages.warning(request, PRESS_WAS_LOST)
        return redirect(change)
    form = ReviewForm(request.POST)
    return _move_page(request, change, form, approval.review, "Review")


def cancel(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    refusal = refusal_of(change, "cancel")
    return _move_page(
        request, change, ReasonForm(*posted(request)), approval.cancel, "Cancel", refusal
    )


def close(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    if request.method != "POST":
        running.require_closable(change)
    form = CloseForm(*posted(request), outcomes=running.possible_outcomes(change))
    intro = f"{change.targets_done} of {len(change.scope)} targets were done."
    if readings.is_refuted(change):
        intro += " What was read afterwards is not as it should be, so it cannot be a success. See the run's evidence."
    elif unproved := readings.unproved(change):
        intro += f" No reading proves its {', '.join(unproved)}, so it cannot be a success yet. Paste a capture first."
    return _move_page(request, change, form, running.close, "Close", intro=intro)


def paste_capture(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    moment = readings.open_moment(change)
    if not moment and request.method != "POST":
        raise ConflictError(f"{str(change).capitalize()} takes no capture now. {WHEN_TO_CAPTURE}")

    def submit(values: dict[str, str]) -> None:
        text = values["content"].replace("\r\n", "\n").rstrip() + "\n"
        readings.paste_capture(
            request.user, change, Submission([File(text.encode(), "a pasted capture")])
        )

    return form_page(
        request,
        ProofCaptureForm(*posted(request)),
        submit,
        title=f"Paste a capture from {moment or 'before or after'} the work",
        intro=f"For {change}: {change.title}\n\nRun ibnetdiscover now, or the tool that {change.fabric} was imported "
        "from, and paste all that it prints. For the error counters, come back and paste what ibqueryerrors prints."
        "\n\nBefore and after are compared, to prove that the same links are up at the same speed.",
        button="Read it",
        back=(change.run or change).get_absolute_url(),
    )


def override(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    readiness = gate.readiness_of(change)
    findings = [check.signature for check in readiness.overridable] if readiness else []
    form = OverrideForm(*posted(request), findings=findings, plan_hash=change.plan_hash)
    refusal = "" if findings else approval.NOTHING_TO_OVERRIDE
    intro = "An override is recorded under your name. It lapses if the plan is edited, or if a finding changes."
    return _move_page(
        request,
        change,
        form,
        approval.override,
        "Override the gate for",
        refusal,
        role=Role.ADMIN,
        intro=intro,
    )


def consent(request: Request, pk: int) -> HttpResponse:
    change = (
        get_object_or_404(Change, pk=pk) if request.method == "POST" else _as_shown(request, pk)
    )
    initial = {"subject": request.GET.get("subject"), "plan_hash": change.plan_hash}
    form = ConsentForm(*posted(request), initial=initial)
    needed = {each.subject: each.description for each in missing_consents(change)}.get(
        form["subject"].value()
    )
    intro = (
        f"You agree to {needed}. The targets of version {change.version}: {listed(change.scope)}."
        if needed
        else ""
    )
    refusal = (
        ""
        if needed
        else f"Nothing in {change} waits for this agreement. Someone may have given it already."
    )
    return _move_page(
        request, change, form, give_consent, "Agree to", refusal, role=Role.VIEWER, intro=intro
    )


def _as_shown(request: Request, pk: int) -> Change:
    """A link or a button names the plan that was on its page."""
    change = get_object_or_404(Change, pk=pk)
    require_plan(change, request.GET.get("plan_hash"))
    return change


def _move_page(
    request: Request,
    change: Change,
    form: forms.Form,
    service: Callable[..., object],
    verb: str,
    refusal: str = "",
    **options: Any,
) -> HttpResponse:
    """A form that could only be refused is not offered. One that was filled in already keeps what was typed."""
    if refusal and not form.is_bound:
        raise ConflictError(refusal)
    return form_page(
        request,
        form,
        lambda values: service(request.user, change, **values),
        title=f"{verb} {change}: {change.title}",
        button=f"{verb} {change}",
        back=change.get_absolute_url(),
        **options,
    )


def recur(request: Request, pk: int) -> HttpResponse:
    change, zone = get_object_or_404(Change, pk=pk), timezone.get_current_timezone_name()
    initial = Recurrence.objects.filter(change=change).values("repeats", "until").first()
    return form_page(
        request,
        RecurrenceForm(*posted(request), initial=dict(initial or {})),
        lambda values: set_recurrence(request.user, change, **values, time_zone=zone),
        title=f"Repeat {change}",
        intro=f"When a window ends, a copy for the next is submitted in your name, by the clocks of {zone}. "
        "Each needs its own approval, or its template's, and a person starts it.",
        back=change.get_absolute_url(),
    )


# A change's waves, one at a time on the fabric map, and moved by hand.


def wave_map(request: Request, pk: int, number: int) -> HttpResponse:
    rows = Change.objects.select_related("fabric__working_revision").defer("steps", "prediction")
    change = get_object_or_404(rows, pk=pk)
    waves = waves_now(change, state_of(change.fabric))
    if not 1 <= number <= len(waves):
        raise Http404
    wave = waves[number - 1]
    emptied = frozenset(wave.hosts if change.affected_hosts == Change.AffectedHosts.EMPTY else ())

    def during_wave(question: WhatIfQuestion) -> WhatIfQuestion:
        failed = list(dict.fromkeys([*wave.targets, *question.failed]))
        return replace(question, failed=failed, emptied=emptied, floor=change.effective_floor)

    context = {
        "change": change,
        "wave": wave,
        "number": number,
        "wave_count": len(waves),
        "emptied": emptied,
    }
    return map_page(request, change.fabric, "changes/wave_map.html", during_wave, **context)


@plans_in_a_worker
def move(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    if request.method != "POST":
        planning.require_editable(change)
    lines = (
        ", ".join(as_patterns(wave.subjects)) for wave in waves_now(change, state_of(change.fabric))
    )
    return form_page(
        request,
        MoveWavesForm(
            *posted(request), initial={"version": change.version, "fixed_waves": "\n".join(lines)}
        ),
        lambda values: planning.edit_change(
            request.user,
            change,
            {"fixed_waves": values["fixed_waves"]},
            version=values["version"],
            wait=waits(request),
        ),
        title=f"Move the waves of {change}",
        intro="Each wave is judged again. This is an edit, so the plan must be approved again.",
        back=change.get_absolute_url(),
    )
