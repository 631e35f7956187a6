"""A new site's checklist. Each step is ticked by what exists, and never by hand."""

import msgspec
from django.urls import reverse

from drills.runbooks.models import Run
from drills.telemetry.models import Source
from drills.triage.models import Monitoring
from fabricops.accounts.models import Role, User
from topology.models import Fabric


class FirstStep(msgspec.Struct, frozen=True):
    name: str
    title: str
    why: str
    is_done: bool
    # The page for it; null until there is a fabric to do it on.
    url: str | None
    role: str


def first_steps() -> list[FirstStep]:
    fabrics = list(
        Fabric.objects.in_use().values_list(
            "pk", "technology", "working_revision__analysis__count_by_kind"
        )
    )

    def on_fabric(route: str) -> str | None:
        return reverse(route, args=[fabrics[0][0]]) if fabrics else None

    people = User.objects.filter(is_active=True, is_service=False).exclude(role=Role.VIEWER)
    roles = list(people.values_list("role", flat=True))
    has_source, is_monitored = (
        Source.objects.filter(retired_at=None).exists(),
        Monitoring.objects.exists(),
    )
    return [
        FirstStep(
            "fabric",
            "Import a fabric",
            "Give it the output of ibnetdiscover, a cable plan or NetBox. No switch credentials are needed.",
            bool(fabrics),
            reverse("fabric-import"),
            Role.OPERATOR,
        ),
        FirstStep(
            "racks-and-power",
            "Add racks and power",
            "A spreadsheet of racks and feeds shows the failures that the cables hide.",
            # In a cloud, nobody is told the racks or the feeds.
            any(
                {"rack", "power"} <= set(kinds or ()) or technology == "efa"
                for _, technology, kinds in fabrics
            ),
            on_fabric("overlay-add"),
            Role.OPERATOR,
        ),
        FirstStep(
            "second-person",
            "Add a second person",
            "Nobody approves their own plan, so it takes an operator and an approver.",
            len(roles) > 1 and set(roles) != {Role.OPERATOR},
            reverse("user-new"),
            Role.ADMIN,
        ),
        FirstStep(
            "source",
            "Name the fabric's Prometheus" if has_source else "Add a Prometheus",
            "The dashboards and triage read it, and with it a run aborts by itself.",
            is_monitored,
            on_fabric("monitoring") if has_source else reverse("source-new"),
            Role.OPERATOR if has_source else Role.ADMIN,
        ),
        FirstStep(
            "rehearsal",
            "Rehearse a drill",
            "The simulator plays the whole of it, and touches no device.",
            Run.objects.filter(simulated=True).exclude(finished_at=None).exists(),
            on_fabric("coverage"),
            Role.OPERATOR,
        ),
    ]
