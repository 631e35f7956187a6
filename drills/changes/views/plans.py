"""Listing, reading and writing plans."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from drills.changes.core.optics import MOST_CABLES_NAMED, cable_labels
from drills.changes.filters import ChangeFilter
from drills.changes.forms.plans import PlanForm
from drills.changes.models import Change, Review
from drills.changes.services import gate, planning, running
from drills.changes.services.consents import may_consent, missing_consents, team_names
from drills.changes.services.documents import differences
from drills.changes.services.requirements import author_ids, owning_teams, requirements_of
from drills.changes.services.steps import dry_run
from drills.changes.views.waiting import plans_in_a_worker, waits
from drills.runbooks.services.runbooks import find_runbook
from fabricops.web.columns import columns
from fabricops.web.pages import Request, form_page, list_page, posted, query_id
from topology.models import Fabric
from topology.services.engines import engine_of

COLUMNS = columns(
    "id title fabric purpose kind change_class risk state outcome simulated window_start window_end author external_id"
)
NOTICEABLE_GAIN = 1.001


def change_list(request: Request) -> HttpResponse:
    rows = Change.objects.brief()
    return list_page(request, "changes/changes.html", ChangeFilter(request.GET, rows), COLUMNS)


def detail(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    prediction = change.predicted
    reviews = list(change.reviews.select_related("reviewer", "version"))
    # An approver who comes back wants to see what has changed since the last review.
    decided = [review.version for review in reviews if review.decision != Review.Decision.COMMENT]
    earlier = next((version for version in reversed(decided) if version.number < change.version), None)
    is_author, teams = request.user.pk in author_ids(change), team_names(request.user)
    missing = missing_consents(change) if change.is_editable or change.state == "running" else []
    scope = change.scope
    few_cables = [name for name in scope if not name.startswith("device:")] if len(scope) <= MOST_CABLES_NAMED else []
    context = {
        "change": change,
        "cables": cable_labels(engine_of(change.revision).failures, few_cables).values() if few_cables else [],
        "has_gain": bool(prediction and any((wave.level or 0) > NOTICEABLE_GAIN for wave in prediction.waves)),
        "readiness": gate.readiness_of(change, wait=waits(request)),
        "prediction": prediction,
        "waves": list(zip(change.wave_list, prediction.waves, strict=True)) if prediction else [],
        "requirements": requirements_of(change),
        "teams": owning_teams(change),
        "reviews": reviews,
        "consents": change.consents.filter(version__number=change.version).select_related("given_by"),
        "missing_consents": missing,
        "own_consents": [each for each in missing if may_consent(request.user, each, is_author=is_author, teams=teams)],
        "is_author": is_author,
        "awaits_post_review": running.awaits_post_review(change),
        "earlier": earlier,
        "differences": differences(earlier, change.versions.get(number=change.version)) if earlier else [],
    }
    return render(request, "changes/change.html", context)


def versions(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    saved = list(change.versions.select_related("author"))
    edits = [(new, differences(old, new) if old else []) for old, new in zip([None, *saved], saved, strict=False)]
    return render(request, "changes/versions.html", {"change": change, "edits": reversed(edits)})


def show_dry_run(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    return render(request, "changes/dry_run.html", {"change": change, "steps": dry_run(change)})


@plans_in_a_worker
def new_change(request: Request) -> HttpResponse:
    def initial(fabric: Fabric) -> dict[str, Any]:
        owners = {"rollback_owner": request.user, "decision_owner": request.user}
        return {**planning.default_window(), **owners, "floor": fabric.floor, "targets": request.GET.get("targets")}

    create = partial(planning.create_change, request.user, wait=waits(request))
    return new_plan_page(request, initial, create, is_drill=False)


def new_plan_page(
    request: Request,
    initial: Callable[[Fabric], dict[str, Any]],
    create: Callable[[dict[str, Any]], Change],
    *,
    is_drill: bool,
) -> HttpResponse:
    """`?copy=N` starts from another change, and with `rest` from what it left undone. Else it takes `?fabric=N`."""
    title = "Plan a drill" if is_drill else "Plan a change"
    if "copy" in request.GET:
        original = get_object_or_404(Change, pk=query_id(request, "copy"))
        fabric, values = original.fabric, planning.copy_values(original, only_rest="rest" in request.GET)
    elif "fabric" in request.GET:
        fabric = get_object_or_404(Fabric, pk=query_id(request, "fabric"))
        values = {} if request.method == "POST" else initial(fabric)
        if "runbook" in request.GET:
            values["runbook"] = find_runbook(request.GET["runbook"])
    else:
        return _choose_fabric(request, title)
    return form_page(
        request,
        PlanForm(*posted(request), initial=values, fabric=fabric, is_drill=is_drill),
        lambda values: redirect(create({**values, "fabric": fabric})),
        title=f"{title} on {fabric}",
        back=fabric.get_absolute_url(),
        template="changes/plan_form.html",
    )


def _choose_fabric(request: Request, title: str) -> HttpResponse:
    fabrics = list(Fabric.objects.only("name"))
    if len(fabrics) == 1:
        return redirect(f"{request.path}?{urlencode({**request.GET.dict(), 'fabric': fabrics[0].pk})}")
    return render(request, "changes/choose_fabric.html", {"title": title, "fabrics": fabrics})


@plans_in_a_worker
def edit(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    form = PlanForm(
        *posted(request),
        instance=Change.objects.get(pk=pk),
        initial={"version": change.version},
        fabric=change.fabric,
        is_drill=change.is_drill,
    )
    return form_page(
        request,
        form,
        lambda values: planning.edit_change(
            request.user, change, values, version=values["version"], wait=waits(request)
        ),
        title=f"Edit {change}",
        back=change.get_absolute_url(),
        template="changes/plan_form.html",
        voids_approval=change.state in ("submitted", "approved"),
    )
