"""Each refusal, through both the page and the API."""

from types import SimpleNamespace

import pytest
from django.utils.html import escape

from drills.changes.models import Change, Period
from drills.changes.services import approval, planning, running
from drills.simulator.playback import play
from drills.telemetry.services.baselines import upload_baseline
from fabricops.common import clock
from tests import world
from topology.models import Fabric, Job
from topology.services.faults import report_fault
from topology.services.jobs import save_job

REVIEWS = ("approve", "reject", "request-changes")
MANAGER_ON_SPINE4 = "services: [{name: subnet-manager, instances: [{device: spine4}]}]"
REFUSALS = []


def refusal(arrange):
    """`arrange` returns who tries which move on which change, and words of the refusal."""
    REFUSALS.append(arrange)
    return arrange


@pytest.fixture
def scene(people, fabric, time):
    def draft(**values):
        return world.draft(people, fabric, **values)

    def real(**values):
        trace = "time,value\n" + "".join(
            f"{clock.now().timestamp() - ago},100\n" for ago in range(10)
        )
        return draft(
            driver="manual",
            baseline=upload_baseline(people.author, fabric, trace.encode(), "t.csv"),
            **values,
        )

    def submitted(**values):
        return approval.submit(people.author, draft(**values))

    def approved(**values):
        return world.approve(people, draft(**values))

    return SimpleNamespace(
        **vars(people),
        people=people,
        fabric=fabric,
        time=time,
        draft=draft,
        real=real,
        submitted=submitted,
        approved=approved,
    )


@refusal
def incomplete(scene):
    return (
        scene.author,
        scene.draft(hypothesis="", rollback_owner=None),
        "submit",
        "lacks a hypothesis; a rollback owner",
    )


@refusal
def useless_sampling(scene):
    return scene.author, scene.draft(step_s=15), "submit", "to at least 90 s"


@refusal
def under_the_floor(scene):
    return (
        scene.author,
        scene.draft(targets=["ups:a"]),
        "submit",
        "62.5% of healthy, under the floor of 75%",
    )


@refusal
def under_the_fabrics_floor_for_real(scene):
    return (
        scene.author,
        scene.real(targets=["ups:a"], floor=0.5),
        "submit",
        "under the floor of 75%",
    )


@refusal
def no_reserve_left(scene):
    return scene.author, scene.draft(floor=0.8, reserve="spine"), "submit", "also fails"


@refusal
def hosts_cut_off(scene):
    return scene.author, scene.draft(targets=["leaf1"]), "submit", "8 hosts would be cut off"


@refusal
def rate_missing(scene):
    fabric = world.import_fabric(scene.author, world.hall("unrated", gbps=None))
    return scene.author, world.draft(scene.people, fabric), "submit", "The gate says unknown"


@refusal
def unsafe_together(scene):
    scene.approved(targets=["spine[5-6]"])
    return scene.author, scene.draft(), "submit", "Together with change"


@refusal
def unsafe_together_at_approval(scene):
    change = scene.submitted()
    scene.approved(targets=["spine[5-6]"])
    return scene.approver, change, "approve", "Together with change"


@refusal
def present_fault_at_start(scene):
    change = scene.approved(targets=["spine[5-6]"])
    report_fault(scene.author, scene.fabric, "link:leaf1:up1")
    return scene.author, change, "start", "under the floor"


@refusal
def mixed_classes_in_a_plan(scene):
    return (
        scene.author,
        scene.draft(extra_classes=["routing"]),
        "submit",
        "a reason for mixing classes",
    )


@refusal
def mixed_classes_in_a_window(scene):
    scene.approved(targets=["spine5"], change_class="cabling")
    return scene.author, scene.draft(), "submit", "which is cabling work"


@refusal
def redundancy_freeze(scene):
    scene.approved(targets=["power:b1"])
    return scene.author, scene.draft(), "submit", "Unrelated work is frozen by change"


@refusal
def job_not_allowed_without_redundancy(scene):
    save_job(
        scene.author,
        Job(fabric=scene.fabric),
        {"name": "train", "owner": "x", "hosts": "gpu[01-32]"},
    )
    return (
        scene.author,
        scene.approved(targets=["power:b1"]),
        "start",
        "Not among the jobs that may run",
    )


@refusal
def job_killed(scene):
    save_job(
        scene.author,
        Job(fabric=scene.fabric),
        {"name": "train", "owner": "x", "hosts": "gpu[01-32]"},
    )
    return (
        scene.author,
        scene.approved(targets=["leaf1"], affected_hosts="expose"),
        "start",
        "train (x)",
    )


@refusal
def freeze(scene):
    change = scene.approved()
    Period.objects.create(
        name="Launch",
        starts_at=clock.after(-7 * 86_400),
        ends_at=clock.after(-6 * 86_400),
        repeats="weekly",
    )
    return scene.author, change, "start", "'Launch' lasts from"


@refusal
def outside_maintenance_windows(scene):
    Period.objects.create(
        name="Sunday", kind="window", starts_at=clock.after(86_400), ends_at=clock.after(90_000)
    )
    return scene.author, scene.real(), "submit", "none of the fabric's maintenance windows"


@refusal
def before_the_window(scene):
    return scene.author, scene.approved(**world.window(start_h=2)), "start", "The window opens at"


@refusal
def past_the_last_safe_time(scene):
    change = scene.approved()
    scene.time.time = change.reverse_by
    return scene.author, change, "start", "The last safe time to reverse was"


@refusal
def old_baseline(scene):
    change = scene.real(**world.window(start_h=200))
    scene.time.advance(8 * 86_400)
    return scene.author, change, "submit", "over 7 days ago"


@refusal
def old_topology(scene):
    Fabric.objects.update(verified_at=clock.after(-31 * 86_400))
    scene.fabric.refresh_from_db()
    return scene.author, scene.real(), "submit", "over 30 days old"


@refusal
def last_subnet_manager(scene):
    world.add_overlay(scene.author, scene.fabric, MANAGER_ON_SPINE4)
    return scene.author, scene.draft(), "submit", "No subnet-manager would be left"


@refusal
def unknown_subnet_manager(scene):
    Fabric.objects.update(technology="infiniband")
    return scene.author, scene.real(), "submit", "does not say where the subnet managers run"


@refusal
def same_target_running(scene):
    change = scene.approved()
    running.start(scene.author, scene.approved())
    return scene.author, change, "start", "is running on spine4"


@refusal
def author_approves(scene):
    scene.author.role = "admin"
    scene.author.save()
    return scene.author, scene.submitted(), "approve", "someone else must review"


@refusal
def editor_approves(scene):
    change = planning.edit_change(scene.approver, scene.draft(), {"title": "Mine now"})
    return (
        scene.approver,
        approval.submit(scene.author, change),
        "approve",
        "someone else must review",
    )


@refusal
def operator_approves(scene):
    scene.second.role = "operator"
    scene.second.save()
    return scene.second, scene.submitted(), "approve", "needs the approver role"


@refusal
def viewer_submits(scene):
    return scene.viewer, scene.draft(), "submit", "needs the operator role"


@refusal
def approval_of_an_older_plan(scene):
    read = scene.submitted()
    approval.submit(scene.author, planning.edit_change(scene.author, read, {"targets": ["spine5"]}))
    return scene.approver, read, "approve", "now at version 2"


@refusal
def start_unapproved(scene):
    return scene.author, scene.submitted(), "start", "must be approved"


@refusal
def start_after_an_edit(scene):
    return (
        scene.author,
        planning.edit_change(scene.author, scene.approved(), {"abort_below": 0.1}),
        "start",
        "is a draft",
    )


@refusal
def start_after_tampering(scene):
    change = scene.approved()
    Change.objects.update(abort_below=0.01)
    return scene.author, change, "start", "changed since it was saved"


@refusal
def start_after_the_approver_left(scene):
    change = scene.approved()
    scene.approver.is_active = False
    scene.approver.save()
    return scene.author, change, "start", "It needs 1 approval"


@refusal
def start_twice(scene):
    change = scene.approved()
    running.start(scene.author, change)
    return scene.author, change, "start", "is running"


@refusal
def override_by_an_approver(scene):
    return scene.approver, scene.draft(targets=["ups:a"]), "override", "needs the admin role"


@refusal
def cancel_while_running(scene):
    return (
        scene.author,
        running.start(scene.author, scene.approved()).change,
        "cancel",
        "is running",
    )


@refusal
def success_after_an_abort(scene):
    run = play(
        running.start(scene.author, scene.approved(targets=["spine[4-5]"], abort_below=0.99)),
        scene.time,
    )
    return scene.author, run.change, "close", "not success"


@refusal
def emergency_closed_unreviewed(scene):
    run = play(running.start(scene.author, scene.approved(kind="emergency")), scene.time)
    return scene.author, run.change, "close", "must review an emergency change"


@pytest.mark.parametrize("arrange", REFUSALS, ids=lambda arrange: arrange.__name__)
def test_the_page_and_the_api_both_refuse(scene, page, api, arrange):
    user, change, move, reason = arrange(scene)
    before = Change.objects.values("state", "run").get(pk=change.pk)
    body = {"plan_hash": change.plan_hash, "reason": "Because.", "outcome": "success"}

    reply = api(user).post(f"/api/v1/changes/{change.pk}/{move}/", body)
    assert reply.status_code in (400, 403, 409)
    assert reason in reply.json()["detail"]

    shown = page(user).post(
        f"/changes/{change.pk}/{'review' if move in REVIEWS else move}/", {**body, "decision": move}
    )
    assert shown.status_code == reply.status_code
    assert escape(reason) in shown.text
    assert Change.objects.values("state", "run").get(pk=change.pk) == before
