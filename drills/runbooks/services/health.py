"""What the runs tell a watcher outside: metrics, and reasons to withhold the heartbeat."""

from collections.abc import Iterator

from django.db.models import Min, QuerySet
from prometheus_client.core import Metric

from drills.runbooks.core.states import RUN_TRANSITIONS
from drills.runbooks.models import Action, Run
from drills.runbooks.services.late_arrivals import is_doubted
from fabricops.common import clock
from fabricops.server.metrics import by_state, gauge

UNATTENDED_AFTER_S = 60


def measure_runs() -> Iterator[Metric]:
    live = _live_runs()
    due_at = live.filter(leased_until__lte=clock.now()).aggregate(oldest=Min("due_at"))["oldest"]
    overdue_s = max(0, clock.seconds_since(due_at)) if due_at else 0
    out = Action.objects.filter(run__simulated=False).out().count()
    yield by_state(
        "runs", "Runs on real fabrics.", Run.objects.filter(simulated=False), RUN_TRANSITIONS
    )
    yield gauge("actions_out", "Actions that are, or may be, in place on real fabrics.", out)
    yield gauge(
        "run_overdue_seconds",
        "The longest that a live run has been due with nobody at it.",
        overdue_s,
    )


def obstacles_in_runs() -> Iterator[str]:
    long_ago = clock.after(-UNATTENDED_AFTER_S)
    for run in _live_runs().only("state", "due_at", "leased_until"):
        if run.state == "rollback-failed":
            yield f"the rollback of {run} failed"
        elif max(run.due_at, run.leased_until) < long_ago:
            yield f"nothing attends to {run}"


def is_anything_out() -> bool:
    """On a real fabric. An action that may still arrive counts too."""
    watched = Action.objects.filter(is_doubted(), run__simulated=False)
    return Action.objects.filter(run__in=_live_runs()).out().exists() or watched.exists()


def _live_runs() -> QuerySet[Run]:
    return Run.objects.filter(finished_at=None, simulated=False)
