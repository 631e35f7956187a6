from django.db.models import Case, Prefetch, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from drills.triage.core.host_pairs import VERDICTS
from drills.triage.forms import ProbeForm
from drills.triage.models import Probe, ProbeRound
from drills.triage.services import probes, rounds
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import Request, columns, form_page, list_page, posted
from topology.views.fabrics import fabric_or_404

WORST_FIRST = Case(*(When(verdict=verdict, then=place) for place, verdict in enumerate(VERDICTS)))


def probe_list(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    last = Prefetch("rounds", ProbeRound.objects.defer("racks", "suspects")[:1], "last_rounds")
    return render(
        request,
        "triage/probes.html",
        {"fabric": fabric, "probes": fabric.probes.prefetch_related(last)},
    )


def probe_page(request: Request, pk: int) -> HttpResponse:
    probe = get_object_or_404(Probe, pk=pk)
    export = columns("id started_at finished_at started_by verdict simulated note")
    return list_page(
        request, "triage/probe.html", probe.rounds.select_related("started_by"), export, probe=probe
    )


def edit_probe(request: Request, pk: int | None = None, fabric_id: int = 0) -> HttpResponse:
    def load() -> Probe:
        return get_object_or_404(Probe, pk=pk) if pk else Probe(fabric=fabric_or_404(fabric_id))

    probe = load()
    return form_page(
        request,
        ProbeForm(*posted(request), instance=probe),
        lambda values: redirect(probes.save_probe(request.user, load(), values)),
        title=f"Edit {probe}" if pk else f"New probe on {probe.fabric}",
        back=reverse("probes", args=[probe.fabric_id]),
    )


def retire(request: Request, pk: int) -> HttpResponse:
    probe = get_object_or_404(Probe, pk=pk)
    return form_page(
        request,
        ReasonForm(*posted(request)),
        lambda values: probes.retire_probe(request.user, probe, **values),
        title=f"Retire {probe}",
        intro="It will never run again, and cases that rest on its rounds alone will close. This cannot be undone.",
        button="Retire",
        back=probe.get_absolute_url(),
    )


@require_POST
def start_round(request: Request, pk: int) -> HttpResponse:
    return redirect(probes.start_round(request.user, get_object_or_404(Probe, pk=pk)))


@require_POST
def stop_round(request: Request, pk: int) -> HttpResponse:
    rounds.stop_round(request.user, get_object_or_404(ProbeRound, pk=pk))
    return redirect("probe-round", pk)


def round_page(request: Request, pk: int) -> HttpResponse:
    probe_round = get_object_or_404(ProbeRound, pk=pk)
    racks = sorted(probe_round.racks)
    cells = {
        frozenset((cell.rack, cell.other_rack)): cell for cell in rounds.matrix_of(probe_round)
    }
    results = probe_round.results.all()
    context = {
        "round": probe_round,
        "racks": racks,
        "matrix": [
            (rack, [cells.get(frozenset((rack, other))) for other in racks]) for rack in racks
        ],
        "started": results.exclude(started_at=None).count(),
    }
    export = columns(
        "host peer rail verdict gbps share detail", simulated=lambda _: probe_round.simulated
    )
    return list_page(
        request, "triage/round.html", results.order_by(WORST_FIRST, "id"), export, **context
    )
