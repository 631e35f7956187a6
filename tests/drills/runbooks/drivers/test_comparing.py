"""What is read after an action is compared with what was read before it."""

import msgspec
import pytest

from drills.changes.services import approval, gate, running
from drills.changes.services.consents import give_consent
from drills.runbooks.core.driver import Readout, Uncompared
from drills.runbooks.drivers.command import CommandDriver
from drills.runbooks.drivers.command.directed import UnsafePortState
from drills.runbooks.models import Connector, Runbook
from drills.runbooks.services.control import answer_prompt
from drills.runbooks.services.runbooks import find_runbook, install_shipped, save_runbook
from drills.simulator.playback import play
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.common.calls import DriverError
from fabricops.common.errors import InputError
from tests import world
from tests.drills.runbooks.drivers.rigs import FileSwitch, applied, cable, configured, order, switch

ISOLATE = order("isolate", switch())
FULL_SPEED = "State: Active\nWidth:....4X\nSpeed:....53.125 Gbps"
CHECKED = """
name: checked
title: Checked
purpose: maintenance
steps:
  - {kind: action, id: out, operation: isolate, title: Out}
  - {kind: task, title: Reboot it, instruction: Reboot it.}
  - {kind: check, title: Meanwhile, reading: link-state, instruction: Look.}
  - {kind: undo, of: out, title: Back}
  - {kind: check, title: Afterwards, reading: link-state, instruction: Look.}
  - {kind: wait-stable, title: Wait}
"""
REBOOTED = """
name: rebooted
title: Rebooted
purpose: maintenance
steps:
  - {kind: action, id: out, operation: isolate, title: Out}
  - {kind: action, id: reboot, operation: reboot, title: Reboot}
  - {kind: undo, of: out, title: Back}
  - {kind: wait-stable, title: Wait}
"""
UNCHECKED = {"unchecked": ["counters", "affinity"]}


@pytest.mark.parametrize("output", ["% Authorization failed", "3 ports"])
def test_without_absent_if_only_the_answer_from_before_confirms_an_undo(tmp_path, output):
    device = FileSwitch(tmp_path)
    sent = applied(device.driver(), ISOLATE)
    assert device.driver({"probe": ["echo", output]}).probe(sent).state == "waiting"
    device.driver().undo(sent)
    assert device.driver().probe(sent).state == "absent"


def test_no_answer_does_not_confirm_an_undo_where_there_was_one_before(tmp_path):
    device = FileSwitch(tmp_path)
    (device.folder / "header").touch()
    sent = applied(device.driver(), ISOLATE)
    assert device.driver({"probe": ["true"]}).probe(sent).state == "waiting"


def test_an_answer_that_never_repeats_stops_the_action_since_no_undo_could_be_confirmed(tmp_path):
    with pytest.raises(DriverError, match=r"Nothing was sent.*`absent_if`"):
        FileSwitch(tmp_path).driver({"probe": ["date", "+%N"]}).snapshot(ISOLATE)


def test_an_undo_goes_only_where_the_fault_is_found(tmp_path):
    device = FileSwitch(tmp_path)
    sent = applied(device.driver(), ISOLATE)
    (device.folder / "1").unlink()
    device.driver({"undo": ["touch", f"{tmp_path}/undone-{{port}}"]}).undo(sent)
    assert [path.name for path in tmp_path.glob("undone-*")] == ["undone-2"]


def test_an_undo_goes_everywhere_if_the_probe_may_be_blind(tmp_path):
    device = FileSwitch(tmp_path)
    driver = device.driver({"probe": ["echo", "up"], "absent_if": "up"})
    driver.undo(applied(driver, ISOLATE))
    assert not device.down()


def compared(tmp_path, name, before, after, **recipe):
    path = tmp_path / "state"
    driver = configured(
        CommandDriver, operations={name: {"per": "port", "read": ["cat", str(path)], **recipe}}
    )
    unsent = order(name, cable())
    if before is not None:
        path.write_text(before)
    kept = driver.read_before(unsent, "")
    path.write_text(after)
    return driver.read(msgspec.structs.replace(unsent, before=kept))


@pytest.mark.parametrize(
    ("old", "new", "ok"),
    [
        ("4X", "4X", True),
        ("53.125", "106.25", True),
        ("4X", "2X", False),
        ("53.125", "25.78125", False),
        ("53.125 Gbps", "100 Mbps", False),
        ("53.125 Gbps", "No Extended Speed", False),
    ],
)
def test_a_link_must_be_as_fast_and_as_wide_as_before(tmp_path, old, new, ok):
    assert compared(tmp_path, "link-state", FULL_SPEED, FULL_SPEED.replace(old, new)).ok == ok


@pytest.mark.parametrize(
    ("before", "after"), [("Active", "Active"), ("Down", FULL_SPEED), ("Down", "Down")]
)
def test_what_cannot_be_compared_does_not_pass_by_itself(tmp_path, before, after):
    seen = compared(tmp_path, "link-state", before, after, ok_if="Active")
    assert (type(seen), seen.ok) == (Uncompared, False)


def test_a_link_that_stays_down_fails_though_its_reading_has_no_speed(tmp_path):
    seen = compared(tmp_path, "link-state", "Active", "Down", ok_if="Active")
    assert (type(seen), seen.ok) == (Readout, False)


def test_every_next_hop_of_every_route_must_be_back(tmp_path):
    routes = "10.0.1.0/24\nvia a\nvia b\n10.0.2.0/24\nvia a\nvia b"
    assert compared(tmp_path, "routes", routes, f"{routes}\nvia c").ok
    lost = compared(tmp_path, "routes", routes, routes.removesuffix("\nvia b"))
    assert (lost.ok, lost.output.splitlines()[0]) == (False, "Not back as before the action: via b")
    assert compared(tmp_path, "routes", routes, "via a", compare="none").ok


def test_what_cannot_be_read_before_the_action_stops_it(tmp_path):
    with pytest.raises(DriverError, match="No such file"):
        compared(tmp_path, "link-state", None, FULL_SPEED)


@pytest.fixture
def device(tmp_path):
    return FileSwitch(tmp_path)


@pytest.fixture
def plan_with(fabric, bench, settings, device, tmp_path):
    """A plan on a connector whose readings are files with these contents."""
    settings.ENABLED_DRIVERS = ["command"]

    def plan(readings, **actions):
        operations = msgspec.to_builtins(device.driver().settings.operations) | actions
        for name, text in readings.items():
            (tmp_path / name).write_text(text)
            operations[name] = {"per": "device", "read": ["cat", str(tmp_path / name)]}
        connector = Connector.objects.create(
            name="files", driver="command", settings={"operations": operations}
        )
        connector.fabrics.add(fabric)
        return bench.plan | {"driver": "files"}

    return plan


@pytest.fixture
def working(people, fabric, plan_with, device, time, tmp_path):
    """A run with spine4 out, and a person at work on it."""
    plan = plan_with({"link-state": FULL_SPEED}) | {"runbook": save_runbook(people.author, CHECKED)}
    run = world.start(people, world.draft(people, fabric, **plan))
    return (
        world.play_confirming(run, time, people.author, until=world.open_prompt),
        device,
        tmp_path / "link-state",
    )


def test_a_run_stops_at_a_link_that_came_back_narrower(working, people, time):
    run, _, state = working
    state.write_text(FULL_SPEED.replace("4X", "2X"))
    world.play_confirming(run, time, people.author)
    assert "'Afterwards' failed. Not back as before the action: Width:....4X" in run.abort_reason


def test_a_run_holds_if_a_reboot_has_ended_the_isolation(working, people, time):
    run, device, _ = working
    ports = list(device.folder.iterdir())
    for port in ports:
        port.unlink()
    world.play_confirming(run, time, people.author, until=lambda run: run.state == "holding")
    assert "'Out' is no longer in place" in run.hold_reason
    for port in ports:
        port.touch()
    assert world.play_confirming(run, time, people.author).state == "completed"


@pytest.mark.parametrize(("answer", "ending"), [("done", "completed"), ("failed", "aborted")])
def test_a_person_judges_a_link_whose_reading_has_no_speed(
    people, fabric, plan_with, time, answer, ending
):
    plan = plan_with({"link-state": "state UP", "routes": "via a"}) | UNCHECKED
    run = world.start(
        people, world.draft_drill(people, fabric, runbook=find_runbook("lose-spine"), **plan)
    )
    prompt = world.open_prompt(play(run, time, until=world.open_prompt))
    assert "full speed" in prompt.text
    assert "gives no speed" in prompt.text
    answer_prompt(people.author, prompt, answer, "Seen on the console.")
    assert play(run, time).state == ending
    proof = run.evidence.get(step_index=prompt.step_index, kind="check")
    assert (proof.ok, proof.provenance) == (answer == "done", "typed in")


@pytest.mark.parametrize(
    ("runbook", "target", "reading", "after"),
    [
        ("lose-spine", "spine4", "link-state", FULL_SPEED.replace("4X", "2X")),
        ("lose-link", "link:spine4:1", "routes", "via a"),
    ],
)
def test_a_shipped_drill_finds_what_did_not_come_back(
    people, fabric, plan_with, device, time, tmp_path, runbook, target, reading, after
):
    plan = plan_with({"link-state": FULL_SPEED, "routes": "via a\nvia b"}) | UNCHECKED
    run = world.start(
        people,
        world.draft_drill(people, fabric, runbook=find_runbook(runbook), targets=[target], **plan),
    )
    play(run, time, until=lambda run: device.down())
    (tmp_path / reading).write_text(after)
    assert "Not back as before the action" in play(run, time).abort_reason


def test_a_connector_that_reads_no_routes_leaves_them_to_the_drills_last_question(
    people, fabric, plan_with
):
    change = world.draft_drill(people, fabric, runbook=find_runbook("lose-spine"), **plan_with({}))
    checks = [
        (step["connector"], list(step["proves"]))
        for step in change.steps
        if step["kind"] == "check"
    ]
    assert checks == [
        ("manual", ["links"]),
        *(("manual", [each]) for each in ("counters", "routing", "affinity")),
    ]


def test_an_approval_keeps_the_runbook_that_an_upgrade_replaces(people, fabric, bench):
    older = find_runbook("lose-spine").text.partition("  - kind: check")[0]
    Runbook.objects.filter(name="lose-spine").update(text=older)
    change = world.approve(
        people, world.draft_drill(people, fabric, runbook=find_runbook("lose-spine"), **bench.plan)
    )
    install_shipped()
    assert find_runbook("lose-spine").version == 2
    assert "link-state" not in str(running.start(people.author, change).steps)


@pytest.fixture
def reboot(people, fabric, plan_with, time, tmp_path):
    """Plays a run whose reboot counts as done once the switch runs the new image, until it asks something."""

    def play_from(image):
        path = tmp_path / "image"
        if image:
            path.write_text(image)
        recipe = {
            "apply": ["sh", "-c", f"echo new > {path}"],
            "probe": ["cat", str(path)],
            "applied_if": "^new",
        }
        plan = plan_with({}, reboot={"per": "device", "needs": "written-approval", **recipe})
        change = world.approve(
            people,
            world.draft(people, fabric, runbook=save_runbook(people.author, REBOOTED), **plan),
        )
        give_consent(people.second, change, "operation:reboot", "Reboot it.")
        return play(running.start(people.author, change), time, until=world.open_prompt)

    return play_from


@pytest.mark.parametrize(("answer", "ending"), [("done", "running"), ("failed", "aborted")])
def test_while_the_switch_is_down_only_a_persons_no_counts(
    reboot, people, time, tmp_path, answer, ending
):
    run = reboot("new")
    (tmp_path / "image").unlink()
    answer_prompt(people.author, world.open_prompt(run), answer, "So it seems.")
    later = clock.after(20)
    assert play(run, time, until=lambda run: clock.now() > later).state == ending
    assert not run.actions.filter(state="final", detail__startswith="Typed in").exists()


def test_a_reboot_that_changes_what_the_probe_sees_asks_nobody(reboot):
    assert reboot("old").state == "completed"


@pytest.mark.parametrize(
    ("image", "answer", "ending"), [("new", "done", "completed"), (None, "failed", "aborted")]
)
def test_a_reboot_that_may_have_looked_done_before_waits_for_a_person(
    reboot, people, device, time, image, answer, ending
):
    run = reboot(image)
    prompt = world.open_prompt(run)
    assert "Check that this has happened" in prompt.text
    assert device.down()
    with pytest.raises(InputError):
        answer_prompt(people.author, prompt, "skipped", "No time.")
    answer_prompt(people.author, prompt, answer, "I read its uptime.")
    assert play(run, time).state == ending


def test_a_secret_in_a_reading_is_stored_nowhere_and_spoils_no_comparison(
    people, fabric, plan_with, device, time, tmp_path
):
    plan = plan_with(
        {"link-state": f"{FULL_SPEED}\npassword: swordfish9", "routes": "via a\napi_key=swordfish9"}
    )
    change = world.draft_drill(
        people, fabric, runbook=find_runbook("lose-spine"), **plan, **UNCHECKED
    )
    run = play(world.start(people, change), time)
    stored = str([list(rows.values()) for rows in (run.evidence, run.step_records, Event.objects)])
    assert (run.state, "api_key=removed" in stored, "swordfish9" in stored) == (
        "completed",
        True,
        False,
    )


def test_the_gate_names_a_stored_plan_that_its_connector_would_now_refuse(
    people, fabric, plan_with, monkeypatch
):
    old = {"per": "device", "probe": ["true"], "applied_if": "Disabled"}
    old |= {
        "apply": ["ibportstate", "-G", "{device}", "disable"],
        "undo": ["ibportstate", "-G", "{device}", "enable"],
    }
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(UnsafePortState, "check", lambda self, order: None)
        change = approval.submit(
            people.author, world.draft(people, fabric, **plan_with({}, isolate=old))
        )
    with pytest.raises(
        gate.GateError,
        match=r"files would refuse this plan\. The undo of 'isolate' might not reach",
    ):
        approval.review(people.approver, change, "approve", plan_hash=change.plan_hash)
