"""A script for the released code, which stores what its demo lacks and prints what must still be true afterwards.

Every import here is the release's own, `tests` included. So this file does not follow today's code when that changes.
"""

import json
import sys
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import yaml
from django.test import Client

import fabricops
from drills.changes.models import Change, Period
from drills.changes.services import approval, planning, policies, running
from drills.changes.services.requirements import requirements_of
from drills.simulator.playback import play
from drills.telemetry.services.baselines import upload_baseline
from drills.tickets.models import Bundle
from drills.tickets.services import outbox
from fabricops.accounts.models import User
from fabricops.accounts.services import issue_token
from fabricops.audit.sealing import check_chain, seal_events
from fabricops.common import clock
from tests import world
from tests.journeys import captures
from tests.topology.steps import as_design, capture, hall_with
from topology.models import Analysis, Job, NetBoxSource
from topology.services import faults, jobs, netbox, revisions
from topology.services.insights import find_insights

RELEASE = Path(fabricops.__file__).parents[1]
INVENTORY = b"device,rack,power\nleaf1,r1,pdu-3\nleaf2,r1,pdu-4\n"
# Every record of these lists is opened, and the first of each other.
WHOLE_LISTS = ("/api/v1/fabrics/", "/api/v1/changes/", "/api/v1/runs/")


def without(document, *names):
    devices = [device for device in document["devices"] if device["name"] not in names]
    links = [link for link in document["links"] if link["b"] not in names]
    return document | {"devices": devices, "links": links}


def add_fabric_without_a_design(author, time):
    """Each capture lacks one more spine."""
    document = world.hall("unmarked")
    fabric = world.import_fabric(author, document)
    world.add_overlay(author, fabric, "devices: [{name: 'leaf[1-2]', needs: {rack: r1}}]")
    for gone in (["spine8"], ["spine7", "spine8"]):
        time.advance(60)
        fabric = capture(author, without(document, *gone), fabric)
    faults.report_fault(author, fabric, "device:spine1", note="It does not boot.")
    faults.report_fault(author, fabric, "link:leaf1:up2", gbps=200)
    faults.clear_fault(author, faults.report_fault(author, fabric, "ups:b"))
    jobs.save_job(
        author, Job(fabric=fabric), {"name": "train", "owner": "research", "hosts": "gpu[01-12]"}
    )
    ended = jobs.save_job(
        author, Job(fabric=fabric), {"name": "eval", "owner": "research", "hosts": "gpu[13-16]"}
    )
    jobs.end_job(author, ended)


def add_fabric_with_a_design(author, time):
    """Its drift has a fault that lasts, one that has healed and a slow link."""
    fabric = as_design(author, world.import_fabric(author, world.hall("marked")))
    for wear in (
        {"leaf1:up1": None, "leaf3:up3": None},
        {"leaf1:up1": None, "leaf2:up2": {"gbps": 200}},
    ):
        time.advance(60)
        fabric = capture(author, hall_with(wear), fabric)
    world.add_overlay(author, fabric, "devices: [{name: leaf4, needs: {rack: mistaken}}]")
    revisions.remove_overlay(author, fabric.overlays.get())
    fabric.refresh_from_db()
    faults.report_fault(author, fabric, "device:spine8")


def add_discovered_fabric(author, time):
    """It has GUIDs and an inventory, and its second capture renames a spine that is reported down."""
    fabric = capture(author, captures.capture(), name="discovered")
    world.add_overlay(author, fabric, captures.OVERLAY)
    revisions.add_overlay(author, fabric, INVENTORY, "inventory.csv")
    fabric.refresh_from_db()
    faults.report_fault(author, fabric, "device:spine4")
    time.advance(60)
    capture(author, captures.capture().replace("spine4", "core4"), fabric)


def by_hand(people, fabric):
    """What makes a plan real work, and no rehearsal."""
    now = clock.now().timestamp()
    trace = "time,throughput\n" + "".join(f"{now - age_s},100\n" for age_s in range(60, 0, -1))
    return {
        "driver": "manual",
        "baseline": upload_baseline(people.author, fabric, trace.encode(), "trace.csv"),
    }


def add_changes(people, time):
    fabric = world.import_fabric(people.author, world.hall("planned"))
    finished = world.draft(people, fabric, title="Finished", **by_hand(people, fabric))
    world.play_confirming(world.start(people, finished), time, people.author)
    running.close(people.author, finished, "success", "It runs the new version.")
    drill = world.draft_drill(people, fabric)
    play(world.start(people, drill), time)
    edited = world.approve(
        people, world.draft(people, fabric, title="Edited", targets=["link:leaf1:up8"])
    )
    edited = planning.edit_change(people.author, edited, {"work": "Flash it twice."})
    approval.cancel(people.author, edited, "It is not needed.")
    return world.approve(people, world.draft(people, fabric, title="Approved", targets=["spine6"]))


def add_overridden_change(people):
    """Real work that an admin has let through checks of many kinds."""
    services = [{"name": "dns", "instances": [{"device": "spine1"}]}]
    fabric = world.import_fabric(people.author, world.hall("forced") | {"services": services})
    jobs.save_job(
        people.author, Job(fabric=fabric), {"name": "llm", "owner": "ml", "hosts": "gpu[01-02]"}
    )
    for kind, start_h in (("freeze", -1), ("window", 100)):
        starts_at, ends_at = world.window(start_h, hours=24).values()
        period = {"name": f"A {kind}", "kind": kind, "starts_at": starts_at, "ends_at": ends_at}
        policies.save_rule(people.admin, Period(), period | {"fabric": fabric})
    targets = ["ups:a", "leaf1", "power:b1"]
    change = world.draft(people, fabric, title="Forced", targets=targets, **by_hand(people, fabric))
    approval.override(people.admin, change, "The vendor is here today.")
    change = world.approve(people, change)
    approval.override(people.admin, change, "The job's owner knows.")
    return change


def start_real_run(people, time):
    fabric = world.import_fabric(people.author, world.hall("busy"))
    change = world.draft(
        people, fabric, title="Under way", targets=["spine4", "spine5"], **by_hand(people, fabric)
    )
    run = world.play_confirming(
        world.start(people, change), time, people.author, until=world.is_out
    )
    assert world.is_out(run)
    return run


def add_netbox_source():
    """Its read fails before any request, for want of the token."""
    values = {
        "name": "dcim",
        "url": "http://127.0.0.1:9",
        "token_variable": "FABRICOPS_TOKEN_UNSET",
        "site": "hall-a",
    }
    admin = User.objects.get(username="admin")
    netbox.read_source(netbox.save_source(admin, NetBoxSource(), values | {"every_minutes": 60}).pk)


def finish_background_work():
    # The demo's insights take long, and so stand for work that is still to do at the upgrade.
    for analysis in Analysis.objects.exclude(revision__fabric__name="demo-hall"):
        world.analysed(analysis.revision)
        find_insights(analysis.revision.analysis.insights.pk)
    outbox.route_events()
    outbox.make_due_bundles()


def api_addresses(token):
    """Each list, record and part of a record that the release's API gives."""
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})
    schema = yaml.safe_load((RELEASE / "docs/openapi.yaml").read_text())
    addresses = []
    for path, methods in schema["paths"].items():
        if "get" not in methods:
            continue
        if "{id}" in path:
            rows = client.get(path.partition("{id}")[0]).json()["results"]
            opened = rows if path.startswith(WHOLE_LISTS) else rows[:1]
            addresses += [path.format(id=row["id"]) for row in opened]
        elif "{" not in path:
            addresses.append(path)
    return [address for address in addresses if client.get(address).status_code == 200]


def fill(time):
    people = SimpleNamespace(**{user.username: user for user in User.objects.all()})
    people.second = User.objects.create_user("second", role="approver")
    for add in (add_fabric_without_a_design, add_fabric_with_a_design, add_discovered_fabric):
        add(people.author, time)
    approved = add_changes(people, time)
    overridden = add_overridden_change(people)
    run = start_real_run(people, time)
    add_netbox_source()
    finish_background_work()
    token = issue_token(people.admin, "upgrade", "write")[1]
    addresses = api_addresses(token)
    browser = Client()
    browser.force_login(people.admin)
    seal_events()
    return {
        "code": str(RELEASE),
        "now": clock.now().isoformat(),
        "token": token,
        "session": browser.session.session_key,
        "addresses": addresses,
        "approved_change": approved.pk,
        "overridden_change": overridden.pk,
        "live_run": run.pk,
        "plan_hashes": {change.pk: change.plan_hash for change in Change.objects.all()},
        "approvers": {
            change.pk: sorted(user.username for user in requirements_of(change).approvers)
            for change in Change.objects.all()
        },
        "bundles": {bundle.pk: bundle.digest for bundle in Bundle.objects.all()},
        "audit_head": check_chain().head,
    }


# After the demo's last event.
with clock.stopped_at(clock.now() + timedelta(minutes=1)) as stopped:
    json.dump(fill(stopped), sys.stdout)
