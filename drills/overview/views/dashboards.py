"""The dashboards, their live panels, and a site's own queries for them."""

from datetime import datetime
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone

from drills.overview.core.metrics import METRICS
from drills.overview.core.panels import Panel
from drills.overview.forms import QueryForm
from drills.overview.models import PanelQuery
from drills.overview.services import fleet as standings
from drills.overview.services import needs, panels, part_details
from drills.overview.services.capacity import capacity_now
from drills.overview.services.layouts import hosts_of, layout_of
from drills.overview.services.meters import delete_query, save_query
from drills.overview.services.panels import BY_LEAF, read_counters, read_panel
from fabricops.accounts.models import Role
from fabricops.common import clock
from fabricops.web.pages import PAGE_SIZE, Request, form_page, posted, query_id
from topology.models import Job
from topology.views.fabrics import fabric_or_404

MOST_TRENDS = 8

# A director has hundreds. Those with something over its limit come first.
PORTS_SHOWN = 150


# The three tiers. These pages ask no Prometheus: their live panels load afterwards, each by itself.


def fleet(request: Request) -> HttpResponse:
    fabrics, slos, outcomes = (
        standings.fabric_standings(),
        standings.slos_worst_first(),
        standings.change_outcomes(),
    )
    budgets = [slo.budget for slo in slos]
    known = [
        (budget.left, slo)
        for slo, budget in zip(slos, budgets, strict=True)
        if budget.left is not None
    ]
    context = {
        "fabrics": fabrics,
        "trends": fabrics[:MOST_TRENDS],
        "slos": slos[:PAGE_SIZE],
        "slo_count": len(slos),
        "burning": sum(bool(budget.firing) for budget in budgets),
        "unknown": sum(
            bool(budget.reason) or not (budget.firing or budget.is_quiet) for budget in budgets
        ),
        "has_simulated_slos": any(slo.simulated for slo in slos),
        "leanest": min(known, key=lambda pair: pair[0])[1] if known else None,
        "proven": sum(len(fabric.drills.proven) for fabric in fabrics),
        "kinds": sum(fabric.drills.kinds for fabric in fabrics),
        "outcomes": outcomes,
        "outcome_rows": [
            (name, count, outcomes.rehearsed[name]) for name, count in outcomes.real.items()
        ],
        "closed": sum(outcomes.real.values()),
    }
    return render(request, "overview/fleet.html", context)


def fabric_page(request: Request, pk: int) -> HttpResponse:
    fabric, pod = fabric_or_404(pk), request.GET.get("pod", "")
    context = {
        "fabric": fabric,
        "pod": pod,
        "pods": list(layout_of(fabric).pods),
        "around": part_details.surroundings_of_pod(fabric, pod),
        "runs": needs.runs_on(fabric),
        "changes": needs.changes_ahead(fabric),
        "congestion": panels.congestion_panels(fabric),
        "errors": panels.ERRORS_BY_TECHNOLOGY.get(fabric.technology, panels.INFINIBAND_ERRORS),
    }
    return render(request, "overview/fabric.html", context)


def job_page(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job.objects.select_related("fabric__working_revision"), pk=pk)
    hosts = hosts_of(job)
    context = {
        "job": job,
        "fabric": job.fabric,
        "host_count": len(hosts),
        "hosts": layout_of(job.fabric).folded(hosts),
        "around": part_details.surroundings_of_devices(job.fabric, hosts),
    }
    return render(request, "overview/job.html", context)


def device_page(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    device = part_details.describe_device(fabric, request.GET.get("name", ""))
    return render(
        request,
        "overview/device.html",
        {"fabric": fabric, "device": device, "around": device.around},
    )


def link_page(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    link = part_details.describe_link(fabric, request.GET.get("name", ""))
    return render(
        request, "overview/link.html", {"fabric": fabric, "link": link, "around": link.around}
    )


# The pieces that a dashboard loads and refreshes.


def panel(request: Request, pk: int, name: str) -> HttpResponse:
    fabric = fabric_or_404(pk)
    job = get_object_or_404(Job, pk=query_id(request, "job")) if "job" in request.GET else None
    found = read_panel(
        fabric, name, pod=request.GET.get("pod", ""), job=job, device=request.GET.get("device", "")
    )
    context = {
        "fabric": fabric,
        "panel": found,
        "is_by_leaf": name in BY_LEAF,
        "longest": 1
        if found.unit == "share"
        else max((row.value for row in found.rows), default=0),
        "chart": _chart(found) if found.lines else None,
    }
    return render(request, "overview/panel.html", context)


def counters(request: Request, pk: int) -> HttpResponse:
    fabric, link = fabric_or_404(pk), request.GET.get("link", "")
    table = read_counters(fabric, device=request.GET.get("device", ""), link=link)
    known = [metric for metric in table.metrics if not metric.problem]
    context = {
        "fabric": fabric,
        "panel": table.metrics[0],
        "known": known,
        "unknown": [metric for metric in table.metrics if metric.problem],
        "ports": table.ports[:PORTS_SHOWN],
        "port_count": len(table.ports),
    }
    return render(request, f"overview/{'link' if link else 'port'}_counters.html", context)


def capacity(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    now = capacity_now(fabric, request.GET.get("pod", ""))
    return render(
        request, "overview/capacity.html", {"fabric": fabric, "now": now, "at": clock.now()}
    )


def _chart(panel: Panel) -> dict[str, Any]:
    """Times are in the viewer's zone."""
    zone, is_time = timezone.get_current_timezone(), panel.x_axis == "time"

    def local(at: float) -> str:
        return datetime.fromtimestamp(at, zone).strftime("%Y-%m-%d %H:%M:%S")

    return {
        "lines": [
            {"x": list(map(local, line.x)) if is_time else line.x, "y": line.y}
            for line in panel.lines
        ],
        "is_time": is_time,
        "x_title": timezone.get_current_timezone_name() if is_time else "Rank",
        "unit": panel.unit,
        "provenance": panel.provenance,
    }


def query_list(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    own = dict(fabric.panel_queries.values_list("metric", "query"))
    rows = [(name, metric, own.get(name)) for name, metric in METRICS.items()]
    return render(request, "overview/queries.html", {"fabric": fabric, "rows": rows})


def edit_query(request: Request, pk: int, metric: str) -> HttpResponse:
    if metric not in METRICS:
        raise Http404
    fabric, default = fabric_or_404(pk), METRICS[metric]
    stored = fabric.panel_queries.filter(metric=metric).first() or PanelQuery(
        fabric=fabric, metric=metric
    )

    def submit(values: dict[str, Any]) -> None:
        query = values["query"].replace("\r\n", "\n")
        if query not in ("", default.query):
            save_query(request.user, stored, {"query": query})
            messages.success(request, f"Saved {stored}.")
        elif stored.pk:
            delete_query(request.user, stored)
            messages.success(request, f"{default.title} has its default query again.")

    return form_page(
        request,
        QueryForm(*posted(request), initial={"query": stored.query or default.query}),
        submit,
        title=f"The query for {default.title} on {fabric}",
        back=reverse("panel-queries", args=[pk]),
        role=Role.ADMIN,
        intro=f"Its unit is: {default.unit}. Keep the labels that name the host, and the port, rank or job.",
    )
