"""Listing, reading and writing plans."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from drills.changes.core.next_step import next_step
from drills.changes.core.optics import MOST_CABLES_NAMED, cable_labels
from drills.changes.filters import ChangeFilter
from drills.changes.forms.plans import PlanForm
from drills.changes.models import Change, Consent, PlanVersion, Review
from drills.changes.services import firmware, gate, planning, running
from drills.changes.services.consents import may_consent, missing_consents
from drills.changes.services.documents import differences
from drills.changes.services.offers import offers_to
from drills.changes.services.requirements import author_ids, owning_teams, requirements_of
from drills.changes.services.steps import dry_run
from drills.changes.services.throughput import with_throughput
from drills.changes.views.waiting import held_plans, plans_in_a_worker, waits
from drills.runbooks.services.runbooks import find_runbook
from fabricops.accounts.models import User
from fabricops.web.pages import Request, columns, form_page, list_page, posted, query_id
from topology.core.refs import is_device
from topology.models import Fabric
from topology.services.engines import engine_of

COLUMNS = columns(
    "id title fabric purpose kind change_class risk state outcome simulated window_start window_end author external_id",
    objection="new_objection",
    rollback_state="rollback_state",
)


def change_list(request: Request) -> HttpResponse:
    rows = Change.objects.brief()
    return list_page(
        request,
        "changes/changes.html",
        ChangeFilter(request.GET, rows),
        COLUMNS,
        held_plans=held_plans(request),
    )


def detail(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    prediction = change.predicted
    reviews = list(change.reviews.select_related("reviewer", "version"))
    consents = list(change.consents.select_related("given_by", "version"))
    earlier = _last_reviewed(change, request.user, reviews, consents)
    requirements = requirements_of(change)
    missing = missing_consents(change) if change.is_editable or change.state == "running" else []
    is_author = bool(missing) and request.user.pk in author_ids(change)
    own_consents = [
        each for each in missing if may_consent(request.user, each, is_author=is_author)
    ]
    readiness = gate.readiness_of(change, wait=waits(request))
    offers = offers_to(
        request.user,
        change,
        readiness,
        requirements,
        may_consent=bool(own_consents),
        wait=waits(request),
    )
    awaits_review = running.awaits_post_review(change)
    has_report = change.is_drill and change.run is not None
    scope = change.scope
    few_cables = (
        [name for name in scope if not is_device(name)] if len(scope) <= MOST_CABLES_NAMED else []
    )
    context = {
        "change": change,
        "cables": cable_labels(engine_of(change.revision).failures, few_cables).values()
        if few_cables
        else [],
        "readiness": readiness,
        "offers": offers,
        "next_step": next_step(
            change.state, readiness, offers, awaits_review=awaits_review, has_report=has_report
        ),
        "prediction": prediction,
        "waves": list(zip(change.wave_list, prediction.waves, strict=True)) if prediction else [],
        "campaign": firmware.progress_of(change),
        "can_read_versions": offers.edit and firmware.can_read_versions(change),
        "reservations": change.reservations.defer("sent_order") if change.cordon_driver else [],
        "requirements": requirements,
        "teams": owning_teams(change),
        "reviews": reviews,
        "consents": consents,
        "missing_consents": missing,
        "own_consents": own_consents,
        "awaits_post_review": awaits_review,
        "earlier": earlier,
        "differences": differences(earlier, change.versions.get(number=change.version))
        if earlier
        else [],
    }
    return render(request, "changes/change.html", context)


def _last_reviewed(
    change: Change, user: User, reviews: list[Review], consents: list[Consent]
) -> PlanVersion | None:
    """The earlier version to compare with: the reader's own last, or else the first that anyone decided on."""
    decisions = [review for review in reviews if review.decision != Review.Decision.COMMENT]
    own = [review.version for review in decisions if review.reviewer == user]
    own += [consent.version for consent in consents if consent.given_by == user]
    first = decisions[0].version if decisions else None
    earlier = max(own, key=lambda version: version.number) if own else first
    return earlier if earlier and earlier.number < change.version else None


def versions(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    saved = list(change.versions.select_related("author"))
    edits = [
        (new, differences(old, new) if old else [])
        for old, new in zip([None, *saved], saved, strict=False)
    ]
    return render(request, "changes/versions.html", {"change": change, "edits": reversed(edits)})


def show_dry_run(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    return render(request, "changes/dry_run.html", {"change": change, "steps": dry_run(change)})


@plans_in_a_worker
def new_change(request: Request) -> HttpResponse:
    def initial(fabric: Fabric) -> dict[str, Any]:
        owners = {"rollback_owner": request.user, "decision_owner": request.user}
        return {
            **planning.default_window(),
            **owners,
            "floor": fabric.floor,
            "targets": request.GET.get("targets"),
        }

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
        fabric, values = (
            original.fabric,
            planning.copy_values(original, only_rest="rest" in request.GET),
        )
    elif "fabric" in request.GET:
        fabric = get_object_or_404(Fabric, pk=query_id(request, "fabric"))
        values = {}
        if request.method != "POST":
            values = with_throughput(fabric, {"driver": Change.Driver.MANUAL, **initial(fabric)})
        if "runbook" in request.GET:
            values["runbook"] = find_runbook(request.GET["runbook"])
    else:
        return choose_fabric(request, title)
    return form_page(
        request,
        PlanForm(*posted(request), initial=values, fabric=fabric, is_drill=is_drill),
        lambda values: redirect(create({**values, "fabric": fabric})),
        title=f"{title} on {fabric}",
        back=fabric.get_absolute_url(),
        template="changes/plan_form.html",
    )


def choose_fabric(request: Request, title: str) -> HttpResponse:
    fabrics = list(Fabric.objects.in_use().only("name"))
    if len(fabrics) == 1:
        return redirect(
            f"{request.path}?{urlencode({**request.GET.dict(), 'fabric': fabrics[0].pk})}"
        )
    return render(request, "changes/choose_fabric.html", {"title": title, "fabrics": fabrics})


@plans_in_a_worker
def edit(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    if request.method != "POST":
        planning.require_editable(change)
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
