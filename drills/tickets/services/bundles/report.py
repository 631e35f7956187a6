"""The report: one HTML file that loads nothing and runs no script."""

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe

from drills.changes.models import Change
from drills.changes.services.authority import votes_on
from drills.changes.services.firmware import progress_of
from drills.changes.services.requirements import owning_teams
from drills.exercises.models import Drill
from drills.exercises.services.timeline import milestones
from drills.tickets.core.chart import draw_chart
from drills.tickets.services.bundles.contents import Contents
from fabricops.common import clock

REPORT_FILE = "report.html"
ANSWERS = (("passed", True), ("failed", False), ("unread", None))


def render_report(change: Change, contents: Contents, edition: int) -> bytes:
    run, prediction, drill = (
        change.run,
        change.predicted,
        Drill.objects.filter(change=change).first(),
    )
    measurement, evidence = contents.measurement, list(run.evidence.all()) if run else []
    context = {
        "change": change,
        "run": run,
        "drill": drill,
        "edition": edition,
        "made_at": clock.now(),
        "contents": contents,
        "measurement": measurement,
        "chart": mark_safe(draw_chart(contents.samples, measurement, change.abort_below)),
        "waves": list(zip(change.wave_list, prediction.waves, strict=True)) if prediction else [],
        "campaign": progress_of(change),
        "evidence": evidence,
        "checks": {
            name: sum(each.ok is ok and each.is_judged for each in evidence) for name, ok in ANSWERS
        },
        "still_out": list(run.actions.out()) if run else [],
        "milestones": milestones(drill) if drill and run else [],
        "votes": votes_on(change.template, change) if change.template else [],
        "teams": owning_teams(change),
    }
    # The same for every reader, whoever asked for it first.
    with timezone.override("UTC"):
        return render_to_string("tickets/report.html", context).encode()
