from collections import Counter

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from fabricops.common.errors import InputError
from fabricops.web.columns import columns
from fabricops.web.pages import Request, download, list_page
from topology.core.drift import Drift
from topology.core.formats.writers import WRITERS
from topology.forms.questions import ComparisonForm
from topology.models import Revision
from topology.services import revisions, studies
from topology.services.engines import engine_of
from topology.views.fabrics import fabric_or_404
from topology.views.questions import answer_to, render_answer


def history(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    rows = fabric.revisions.select_related("created_by", "capture")
    export = columns("number created_at created_by overlays", filename="capture.filename", format="capture.format")
    return list_page(request, "topology/history.html", rows, export, fabric=fabric)


def revision_detail(request: Request, pk: int) -> HttpResponse:
    """What was read and inferred, device by device."""
    revision = _revision_or_404(pk)
    engine = engine_of(revision)
    wanted = request.GET.get("q", "").strip().lower()
    devices = [each for each in engine.fabric.devices if wanted in f"{each.name} {each.role} {each.guids}".lower()]
    return list_page(
        request,
        "topology/revision.html",
        devices,
        columns(
            "name role pod owner guids",
            cables=lambda device: len(engine.failures.links_of[device.name]),
            needs=lambda device: [f"{kind}: {' or '.join(names)}" for kind, names in device.needs.items()],
        ),
        fabric=revision.fabric,
        revision=revision,
        roles=studies.roles_of(revision),
        writers=WRITERS,
        links_of=engine.failures.links_of,
    )


def lint(request: Request, pk: int) -> HttpResponse:
    revision = _revision_or_404(pk)
    findings, rule = studies.lint_revision(revision), request.GET.get("rule")
    context = {"fabric": revision.fabric, "revision": revision, "counts": Counter(each.rule for each in findings)}
    rows = [finding for finding in findings if not rule or finding.rule == rule]
    return list_page(request, "topology/lint.html", rows, columns("rule name message"), **context)


def compare(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)

    def drift_between(design: int, actual: int) -> Drift:
        by_number = {each.number: each for each in fabric.revisions.filter(number__in=[design, actual])}
        if missing := {design, actual} - by_number.keys():
            raise InputError(f"{fabric} has no revision {min(missing)}.")
        return studies.compare_revisions(by_number[design], by_number[actual])

    form, kind = ComparisonForm(request.GET, fabric), request.GET.get("kind")
    drift = answer_to(form, drift_between)
    if drift is None:
        return render_answer(request, "topology/compare.html", form, fabric=fabric)
    rows = [each for each in drift.differences if not kind or each.kind == kind]
    export = columns("kind name design actual")
    return list_page(request, "topology/compare.html", rows, export, form=form, fabric=fabric, drift=drift)


@require_POST
def mark_design(request: Request, pk: int) -> HttpResponse:
    revision = _revision_or_404(pk)
    return redirect("fabric-compare", revisions.set_design(request.user, revision.fabric, revision).pk)


@require_POST
def unmark_design(request: Request, pk: int) -> HttpResponse:
    revisions.set_design(request.user, fabric_or_404(pk), None)
    return redirect("fabric-history", pk)


def export(request: Request, pk: int) -> HttpResponse:
    return download(*studies.export(_revision_or_404(pk), request.GET.get("to", "fabric")))


def _revision_or_404(pk: int) -> Revision:
    return get_object_or_404(Revision.objects.select_related("fabric", "capture"), pk=pk)
