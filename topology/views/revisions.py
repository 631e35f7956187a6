from collections import Counter
from typing import Any

import msgspec
from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from fabricops.common.errors import InputError
from fabricops.web.pages import Request, columns, download, form_page, list_page, posted
from topology.core.drift import Drift
from topology.core.formats.writers import WRITERS
from topology.forms.questions import ComparisonForm
from topology.forms.records import RetirementForm
from topology.models import Fabric, Revision, StateWatch
from topology.services import revisions, studies
from topology.services.engines import engine_of
from topology.services.history import capacity_chart
from topology.views.fabrics import fabric_or_404
from topology.views.questions import answer_to, render_answer

STEPS_SHOWN = 10


def history(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    rows = fabric.revisions.select_related("created_by", "capture")
    export = columns(
        "number created_at created_by overlays",
        filename="capture.filename",
        format="capture.format",
    )
    context = _standing_of_captures(fabric) | _capacity_lately(fabric)
    return list_page(request, "topology/history.html", rows, export, fabric=fabric, **context)


def capacity_history(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    export = columns(
        "at state share reserve floor hosts_lost in_doubt revision_number",
        causes=lambda step: list(map(str, step.cause_list)),
    )
    steps = fabric.capacity_steps.defer("scenarios")
    return list_page(request, "topology/capacity_history.html", steps, export, fabric=fabric)


def _capacity_lately(fabric: Fabric) -> dict[str, Any]:
    watch = (
        StateWatch.objects.filter(fabric=fabric)
        .select_related("fabric", "newest")
        .defer("basis")
        .first()
    )
    if watch is None:
        return {}
    steps = fabric.capacity_steps.defer("scenarios")[:STEPS_SHOWN]
    return {"watch": watch, "chart": msgspec.to_builtins(capacity_chart(watch)), "steps": steps}


def revision_detail(request: Request, pk: int) -> HttpResponse:
    """What was read and inferred, device by device."""
    revision = _revision_or_404(pk)
    engine = engine_of(revision)
    wanted = request.GET.get("q", "").strip().lower()
    devices = [
        each
        for each in engine.fabric.devices
        if wanted in f"{each.name} {each.role} {each.guids}".lower()
    ]
    return list_page(
        request,
        "topology/revision.html",
        devices,
        columns(
            "name role pod owner guids",
            cables=lambda device: len(engine.failures.links_of[device.name]),
            needs=lambda device: [
                f"{kind}: {' or '.join(names)}" for kind, names in device.needs.items()
            ],
        ),
        fabric=revision.fabric,
        revision=revision,
        roles=studies.roles_of(revision),
        writers=WRITERS,
        offers_restart=revision != revision.fabric.revision,
        **_standing_of_captures(revision.fabric),
        links_of=engine.failures.links_of,
    )


def lint(request: Request, pk: int) -> HttpResponse:
    revision = _revision_or_404(pk)
    findings, rule = studies.lint_revision(revision), request.GET.get("rule")
    context = {
        "fabric": revision.fabric,
        "revision": revision,
        "counts": Counter(each.rule for each in findings),
    }
    rows = [finding for finding in findings if not rule or finding.rule == rule]
    return list_page(request, "topology/lint.html", rows, columns("rule name message"), **context)


def compare(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)

    def drift_between(design: int, actual: int) -> Drift:
        by_number = {
            each.number: each for each in fabric.revisions.filter(number__in=[design, actual])
        }
        missing = {design, actual} - by_number.keys()
        if missing:
            raise InputError(f"{fabric} has no version {min(missing)}.")
        return studies.compare_revisions(by_number[design], by_number[actual])

    form, kind = ComparisonForm(request.GET, fabric), request.GET.get("kind")
    drift = answer_to(form, drift_between)
    if drift is None:
        return render_answer(request, "topology/compare.html", form, fabric=fabric)
    rows = [each for each in drift.differences if not kind or each.kind == kind]
    export = columns("kind name design actual")
    return list_page(
        request, "topology/compare.html", rows, export, form=form, fabric=fabric, drift=drift
    )


@require_POST
def restart_design(request: Request, pk: int) -> HttpResponse:
    revision = _revision_or_404(pk)
    return redirect(
        "fabric-compare", revisions.restart_design(request.user, revision.fabric, revision).pk
    )


def withdraw_capture(request: Request, pk: int) -> HttpResponse:
    revision = _revision_or_404(pk)
    return form_page(
        request,
        forms.Form(*posted(request)),
        lambda values: revisions.withdraw_capture(request.user, revision),
        title=f"Withdraw the capture {revision.capture}",
        intro="The expected cabling, the names and the faults go back to what they would be without it.",
        button="Withdraw",
        back=reverse("fabric-history", args=[revision.fabric_id]),
    )


def retire(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    return form_page(
        request,
        RetirementForm(*posted(request), initial={"targets": request.GET.get("targets")}),
        lambda values: revisions.retire(request.user, fabric, **values),
        title=f"Retire parts of {fabric}",
        intro="They stop being expected, and stop being faults. The floor is then a share of the smaller fabric.",
        button="Retire",
        back=reverse("faults", args=[pk]),
    )


def _standing_of_captures(fabric: Fabric) -> dict[str, set[int]]:
    steps = list(fabric.design_steps.exclude(capture=None).values_list("capture", "withdrawn_at"))
    standing = {capture for capture, withdrawn_at in steps if withdrawn_at is None}
    withdrawn = {capture for capture, _ in steps} - standing
    return {"withdrawable": standing if len(standing) > 1 else set(), "withdrawn": withdrawn}


def export(request: Request, pk: int) -> HttpResponse:
    return download(*studies.export(_revision_or_404(pk), request.GET.get("to", "fabric")))


def _revision_or_404(pk: int) -> Revision:
    return get_object_or_404(Revision.objects.select_related("fabric", "capture"), pk=pk)
