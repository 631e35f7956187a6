"""Whoever a change waits for is told, and each page says what to do next."""

import pytest

from drills.changes.services import approval, gate, planning, standard
from drills.changes.services.consents import give_consent
from drills.changes.services.inbox import changes_to_review
from drills.exercises.services.planning import suggest
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from fabricops.accounts.models import Team
from tests import world
from topology.models import Job
from topology.services.jobs import save_job
from topology.services.overlays import set_subnet_managers, subnet_managers


@pytest.fixture
def managed(people):
    """A hall with two management hosts, of which only one is known to run a subnet manager."""
    document = world.hall("managed")
    for n in (1, 2):
        document["devices"].append({"name": f"ufm{n}", "role": "management"})
        document["links"].append(
            {"a": f"ufm{n}", "a_port": "1", "b": f"leaf{n}", "b_port": "9", "gbps": 400}
        )
    document["services"] = [
        {"name": "subnet-manager", "instances": [{"device": "ufm1", "priority": 15}]}
    ]
    return world.import_fabric(people.author, document)


def test_a_change_stays_in_the_inbox_until_it_has_its_written_consent(people, fabric, bench, page):
    plan = {"runbook": find_runbook("replace-optic"), "targets": ["link:spine4:1"], **bench.plan}
    change = world.approve(people, world.draft(people, fabric, **plan))
    assert [list(changes_to_review(user)) for user in (people.second, people.author)] == [
        [change],
        [],
    ]
    assert "Agree to the replace step" in page(people.second).get(change.get_absolute_url()).text
    assert "/consent/" not in page(people.author).get(change.get_absolute_url()).text
    asked = page(people.second).get(f"/changes/{change.pk}/consent/?subject=operation:replace").text
    assert "You agree to the replace step" in asked
    give_consent(people.second, change, "operation:replace", "Go ahead.")
    assert list(changes_to_review(people.approver)) == []


def test_a_jobs_owner_finds_the_drill_that_would_end_it(people, fabric, page):
    save_job(
        people.author,
        Job(),
        {"fabric": fabric, "name": "canary", "owner": "viewer", "hosts": "gpu[01-02]"},
    )
    plan = {
        "targets": ["leaf1"],
        "affected_hosts": "expose",
        "sacrificial_jobs": ["canary"],
        "driver": "manual",
    }
    change = world.approve(people, world.draft_drill(people, fabric, **plan))
    assert all(
        change.title in page(people.viewer).get(address).text for address in ("/", "/inbox/")
    )
    assert list(changes_to_review(people.approver)) == []


def test_losing_the_only_subnet_manager_is_of_high_risk(people, managed):
    change = world.draft_drill(people, managed, targets=["ufm1"], driver="manual")
    assert (change.risk, "Racks and power" in gate.readiness_of(change).explain()) == ("high", True)


def test_a_new_topology_that_raises_the_risk_asks_for_the_approvals_of_that_risk(people, managed):
    change = world.draft_drill(people, managed, targets=["ufm2"], driver="manual")
    assert change.risk == "low"
    set_subnet_managers(people.author, managed, ["ufm1", "ufm2"])
    change.refresh_from_db()
    with pytest.raises(gate.GateError, match="was low when planned, and is high"):
        approval.submit(people.author, change)
    change = approval.submit(people.author, planning.edit_change(people.author, change, {}))
    assert (
        approval.review(people.approver, change, "approve", plan_hash=change.plan_hash).state
        == "submitted"
    )


def test_a_form_says_where_the_subnet_managers_run(people, managed, page):
    address, client = f"/fabrics/{managed.pk}/subnet-managers/", page(people.author)
    assert 'value="ufm1"' in client.get(address).text
    refused = client.post(address, {"devices": "ufm1, ufm9"})
    assert (refused.status_code, 'value="ufm1, ufm9"' in refused.text) == (400, True)
    client.post(address, {"devices": "ufm1, ufm2"})
    managed.refresh_from_db()
    assert {name: each.priority for name, each in subnet_managers(managed).items()} == {
        "ufm1": 15,
        "ufm2": None,
    }


def test_a_subnet_managers_drill_does_not_rest_on_throughput(people, managed, page):
    form = page(people.author).get(f"/drills/new/?fabric={managed.pk}&targets=ufm1").context["form"]
    assert form.initial["runbook"].name == "subnet-manager-failover"
    assert "a new job starts" in form.initial["hypothesis"]
    assert "runbook" not in suggest(people.author, managed, ["ufm2"])


def test_a_handoff_says_who_can_answer_it(people, fabric, time, page):
    team = Team.objects.create(name="batch", function="scheduler", contact="#batch")
    plan = {"runbook": find_runbook("lose-leaf"), "targets": ["leaf1"], "affected_hosts": "expose"}
    change = world.draft_drill(people, fabric, **plan)
    assert "Handoff" in [check.subject for check in gate.readiness_of(change).notes]
    run = play(world.start(people, change), time, until=world.open_prompt)
    assert "and it has none" in page(people.author).get(run.get_absolute_url()).text
    team.members.add(people.viewer)
    assert (
        "can answer: viewer. Contact: #batch"
        in page(people.author).get(run.get_absolute_url()).text
    )
    assert "can answer" not in page(people.viewer).get(run.get_absolute_url()).text


def test_a_timed_step_says_how_long_is_left(people, fabric, time, page):
    run = world.start(people, world.draft(people, fabric, baseline_s=60))
    play(run, time, until=lambda run: run.step_records.filter(finished_at=None).exists())
    before = page(people.viewer).get(run.get_absolute_url()).context["seconds_left"]
    time.advance(20)
    assert f"{before - 20} s left" in page(people.viewer).get(run.get_absolute_url()).text


def test_the_rest_of_a_stopped_change_can_be_planned(people, fabric, time, page):
    change = world.draft(people, fabric, targets=["spine[4-6]"], canary=True)
    run = play(world.start(people, change), time, until=world.open_prompt)
    client = page(people.author)
    client.post(f"/prompts/{world.open_prompt(run).pk}/", {"answer": "failed"})
    play(run, time)
    assert "Plan the rest" in client.get(change.get_absolute_url()).text
    assert client.get(f"/changes/new/?copy={change.pk}&rest=1").context["form"].initial[
        "targets"
    ] == ["spine[5-6]"]


def test_notes_on_the_plan_are_not_buried_under_those_on_its_waves(people, managed, bench, page):
    change = world.draft(
        people, managed, targets=["spine*"], floor=0.8, minutes_per_device=60, **bench.plan
    )
    shown = page(people.author).get(change.get_absolute_url()).text
    assert (
        "will not be done by the last safe time"
        in shown.split("<details open>")[1].split("</details>")[0]
    )
    assert '<details><summary class="px-3 py-2">8 notes on the waves' in shown


def test_a_template_shows_its_method_as_the_form_does(people, fabric, bench, page):
    model = world.draft(people, fabric, **bench.plan)
    template = standard.propose_template(
        people.author, model, {"name": "Flash", "allowed_targets": ["spine"]}
    )
    template.method["rules"] = {"errors": {"for_s": 30}}
    template.save()
    shown = {
        value
        for _, value in page(people.approver).get(template.get_absolute_url()).context["method"]
        if isinstance(value, str)
    }
    assert {"50%", "None may be", "After the canary"} <= shown


@pytest.mark.parametrize("move", ["cancel/", "close/", "override/", "consent/?subject=job:train"])
def test_a_form_that_could_only_be_refused_is_not_offered(people, fabric, page, move):
    change = approval.cancel(people.author, world.draft(people, fabric), "Not needed.")
    assert page(people.admin).get(f"/changes/{change.pk}/{move}").status_code == 409


def test_only_a_choice_of_fabrics_is_asked_about(people, fabric, page):
    address = "/changes/new/?runbook=replace-optic"
    assert page(people.author).get(address).url == f"{address}&fabric={fabric.pk}"
    world.import_fabric(people.author, world.hall("annex"))
    assert "on which fabric?" in page(people.author).get(address).text
