import pytest

from drills.changes.models import Ownership
from drills.changes.services import approval, planning, running
from drills.changes.services.inbox import changes_to_review
from drills.changes.services.requirements import requirements_of
from drills.simulator.playback import play
from fabricops.accounts.models import Team
from tests import world


def approve(user, change):
    return approval.review(user, change, "approve", plan_hash=change.plan_hash)


@pytest.fixture
def submitted(people, fabric, bench):
    return lambda **values: approval.submit(
        people.author, world.draft(people, fabric, **bench.plan, **values)
    )


def test_high_risk_needs_two_different_approvers(people, submitted):
    change = approve(people.approver, approve(people.approver, submitted(targets=["power:b1"])))
    assert (change.state, requirements_of(change).missing) == ("submitted", ["1 approval"])
    assert (list(changes_to_review(people.approver)), list(changes_to_review(people.second))) == (
        [],
        [change],
    )
    assert approve(people.second, change).state == "approved"


def test_each_team_that_owns_something_touched_must_approve(people, submitted, page):
    for name, patterns in (("fabric", ["spine"]), ("racks", ["gpu*"])):
        team = Team.objects.create(name=name, function="network", contact=f"#{name}-oncall")
        team.members.add(people.second)
        Ownership.objects.create(team=team, patterns=patterns)
    change = approve(people.approver, submitted())
    assert requirements_of(change).missing == ["an approver from fabric"]
    assert "#fabric-oncall" in page(people.viewer).get(change.get_absolute_url()).text
    assert approve(people.second, change).state == "approved"


def test_a_policy_can_ask_for_a_function(people, submitted, api):
    assert (
        api(people.admin).patch("/api/v1/policies/medium/", {"functions": ["security"]}).status_code
        == 200
    )
    assert requirements_of(approve(people.approver, submitted())).missing == [
        "an approver from a security team"
    ]


def test_an_edit_voids_the_approval_and_shows_the_difference(people, submitted, page):
    change = planning.edit_change(
        people.author, approve(people.approver, submitted()), {"targets": ["spine7"]}
    )
    shown = page(people.approver).get(change.get_absolute_url())
    assert [
        (each.old, each.new) for each in shown.context["differences"] if each.field == "targets"
    ] == [(["spine4"], ["spine7"])]
    assert "void" in shown.text
    back = planning.edit_change(people.author, change, {"targets": ["spine4"]})
    assert requirements_of(back).approvers == []


@pytest.mark.parametrize(
    ("decision", "state"),
    [("request-changes", "changes-requested"), ("reject", "rejected"), ("comment", "approved")],
)
def test_an_approver_can_take_an_approval_back(people, submitted, api, decision, state):
    change = approve(people.approver, submitted())
    url = f"/api/v1/changes/{change.pk}/{decision}/"
    assert api(people.approver).post(url, {}).status_code == 400
    assert (
        api(people.approver).post(url, {"comment": "On second thought."}).json()["state"] == state
    )


def test_a_request_for_changes_stands_until_others_answer_it(people, submitted):
    change = approval.review(
        people.second, approve(people.approver, submitted()), "request-changes", "Wrong day."
    )
    change = approval.submit(people.author, change)
    assert (change.state, requirements_of(change).missing) == ("submitted", ["1 approval"])
    assert list(changes_to_review(people.approver)) == [change]


def test_an_emergency_needs_one_approval_and_a_review_afterwards(people, submitted, time, page):
    change = approve(people.approver, submitted(kind="emergency", targets=["power:b1"]))
    world.play_confirming(running.start(people.author, change), time, people.author)
    change.refresh_from_db()
    assert list(changes_to_review(people.second)) == [change]
    page(people.second).post(
        f"/changes/{change.pk}/review/", {"decision": "post-review", "comment": "It was needed."}
    )
    assert running.close(people.author, change, "success").outcome == "unproved"


def test_closing_records_the_outcome(people, fabric, time, page):
    change = play(world.start(people, world.draft(people, fabric)), time).change
    page(people.author).post(
        f"/changes/{change.pk}/close/", {"outcome": "partial", "note": "One port is slow."}
    )
    change.refresh_from_db()
    assert (change.state, change.outcome, change.closing_note) == (
        "closed",
        "partial",
        "One port is slow.",
    )
