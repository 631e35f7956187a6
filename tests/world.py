"""Small fabrics and plans for tests, made through the services."""

import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from drills.changes.services import approval, planning, running
from drills.exercises.services.planning import plan_drill
from drills.runbooks.services.control import answer_prompt
from drills.simulator.playback import play
from fabricops.accounts.models import User
from fabricops.common import clock
from topology.models import CapacityStep
from topology.services import history, overlays, revisions
from topology.services.analysis import sweep_part
from topology.services.reading import File, Submission

START = datetime(2026, 3, 10, 9, tzinfo=UTC)
ROLES = {
    "viewer": "viewer",
    "author": "operator",
    "approver": "approver",
    "second": "approver",
    "admin": "admin",
}


def find_or_add_people():
    known = User.objects.in_bulk(field_name="username")
    people = {
        name: known.get(name) or User.objects.create_user(name, role=role)
        for name, role in ROLES.items()
    }
    return SimpleNamespace(**people)


def hall(name="hall", spines=8, leaves=4, gbps=400):
    """A non-blocking leaf-spine fabric. Each spine is an eighth of bisection; spines 1 to 3 hang on one UPS."""
    devices = [
        {
            "name": f"spine{n}",
            "role": "spine",
            "needs": {"power": ["a1", "a2"] if n <= 3 else ["b1", "c1"]},
        }
        for n in range(1, spines + 1)
    ]
    links = []
    for leaf in range(1, leaves + 1):
        devices.append({"name": f"leaf{leaf}", "role": "leaf", "independent_of": ["power"]})
        for n in range(1, spines + 1):
            host = f"gpu{(leaf - 1) * spines + n:02}"
            devices.append(
                {"name": host, "role": "compute", "gpus": 8, "independent_of": ["power"]}
            )
            links.append(
                {"a": host, "a_port": "1", "b": f"leaf{leaf}", "b_port": f"{n}", "gbps": gbps}
            )
            links.append(
                {
                    "a": f"leaf{leaf}",
                    "a_port": f"up{n}",
                    "b": f"spine{n}",
                    "b_port": f"{leaf}",
                    "gbps": gbps,
                }
            )
    domains = [
        {"kind": "power", "name": feed, "needs": {"ups": feed[0]}}
        for feed in ("a1", "a2", "b1", "c1")
    ]
    return {"format": 1, "name": name, "devices": devices, "links": links, "domains": domains}


def as_file(document):
    return json.dumps(document).encode()


def import_fabric(user, document=None):
    return analysed(import_revision(user, None, as_file(document or hall()), "hall.json")).fabric


def import_revision(user, fabric, content, filename):
    return revisions.import_capture(user, Submission([File(content, filename)]), fabric)


def add_overlay(user, fabric, text):
    revision = analysed(overlays.add_overlay(user, fabric, text.encode(), "overlay.yaml"))
    fabric.refresh_from_db()
    return revision


def analysed(revision):
    for part in revision.analysis.parts.all():
        sweep_part(part.pk)
    revision.analysis.refresh_from_db()
    return revision


def window(start_h=0, hours=4):
    start = clock.now().replace(second=0, microsecond=0) + timedelta(hours=start_h)
    return {"window_start": start, "window_end": start + timedelta(hours=hours)}


PLAN = {
    "title": "Flash spines",
    "change_class": "firmware",
    "hypothesis": "Throughput holds.",
    "targets": ["spine4"],
    "canary": False,
    "prechecks": "No open incident.",
    "work": "Flash it.",
    "success_measures": "It runs the new version.",
    "rollback_steps": "Boot the old image.",
    "abort_below": 0.5,
    "baseline_s": 6,
    "observe_s": 6,
    "hold_s": 5,
}


def draft(people, fabric, **values):
    """A complete plan, on the simulator unless `driver` says otherwise."""
    owners = {"rollback_owner": people.author, "decision_owner": people.author}
    return planning.create_change(
        people.author, {"fabric": fabric, **PLAN, **window(), **owners, **values}
    )


def draft_drill(people, fabric, **values):
    needed = {"targets": ["spine4", "spine5"], "hypothesis": "It holds.", "abort_below": 0.5}
    return plan_drill(
        people.author, {"fabric": fabric, **needed, "rollback_owner": people.author, **values}
    ).change


def approve(people, change):
    change = approval.submit(people.author, change)
    for approver in (people.approver, people.second):
        if change.state == "submitted":
            change = approval.review(approver, change, "approve", plan_hash=change.plan_hash)
    assert change.state == "approved"
    return change


def start(people, change):
    return running.start(people.author, approve(people, change))


def is_out(run):
    return run.actions.filter(state="applied").exists()


def open_prompt(run):
    return run.prompts.filter(closed_at=None).first()


def play_confirming(run, time, user, until=lambda run: False):
    """Play a run, with a technician who takes two seconds over each request."""
    while not (run.finished_at or until(run)):
        play(run, time, until=lambda run: open_prompt(run) or until(run))
        if (prompt := open_prompt(run)) and not until(run):
            time.advance(2)
            recorded = {label: f"SN{number}" for number, label in enumerate(prompt.to_record)}
            answer_prompt(user, prompt, "done", "All ports are active.", recorded=recorded)
    return run


def watch():
    """What the reconciler and a bulk worker do about a change of a fabric's state."""
    history.watch_states()
    for step in CapacityStep.objects.filter(state="pending").order_by("pk"):
        history.work_out_step(step.pk)
