"""Who is told of what, by e-mail and in chat."""

import pytest

from drills.changes.models import Ownership
from drills.changes.services import approval
from drills.changes.services.inbox import changes_to_review
from drills.changes.services.rechecking import recheck_due
from drills.exercises.services.reviews import remind_of_overdue_follow_ups
from drills.runbooks.services import control
from drills.simulator.playback import play
from drills.tickets.models import Channel, Delivery, Webhook
from drills.tickets.services.notices import save_channel
from drills.tickets.services.webhooks import save_webhook
from fabricops.accounts.models import Team, User
from fabricops.audit.services import record
from fabricops.common import clock
from tests import world
from tests.drills.tickets.conftest import BRIEF
from topology.models import Fault


@pytest.fixture
def told(people, settings, mailoutbox, work):
    """`told(words)` names those who have an e-mail with the words in its subject."""
    settings.SENDS_EMAIL = True
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(email=f"{user}@example.com")

    def recipients(words):
        work()
        return sorted(mail.to[0].split("@")[0] for mail in mailoutbox if words in mail.subject)

    return recipients


@pytest.fixture
def chat(people, receiver, monkeypatch):
    monkeypatch.setenv("FABRICOPS_TOKEN_CHAT", receiver.url.replace("http", "json"))
    return lambda **values: save_channel(
        people.admin, Channel(), {"url_variable": "FABRICOPS_TOKEN_CHAT", **values}
    )


def test_approvers_other_than_the_author_hear_of_an_approval_due(people, fabric, told):
    people.author = people.second
    approval.submit(people.second, world.draft(people, fabric, title="Two\nlines"))
    assert told("[simulated] Approval is due: Two lines") == ["admin", "approver"]


def test_those_involved_hear_of_an_abort(people, fabric, time, told):
    run = play(
        world.start(people, world.draft(people, fabric, decision_owner=people.second, **BRIEF)),
        time,
        until=world.is_out,
    )
    control.abort(people.approver, run, "Smoke.")
    assert told("is aborting") == ["author", "second"]


def test_a_team_hears_of_its_handoff(people, change, told, chat, receiver):
    storage, other = (
        Team.objects.create(name=name, function="storage", contact="#x")
        for name in ("Storage", "Other")
    )
    storage.members.add(people.viewer)
    chat(name="theirs", team=storage)
    chat(name="not theirs", team=other)
    record(None, "run.handed_off", world.start(people, change), "Handed off", team="Storage")
    assert told("A handoff waits for Storage") == ["viewer"]
    assert [each.channel.name for each in Delivery.objects.exclude(channel=None)] == ["theirs"]
    assert len(receiver.calls) == 1


def test_a_failed_rollback_reaches_admins_and_spares_the_paged_owner_a_second_mail(
    people, change, told
):
    record(None, "run.rollback_failed", world.start(people, change), "The rollback failed")
    assert told("failed") == ["admin"]


def test_chat_is_retried_and_mentions_nobody(people, fabric, chat, receiver, work):
    chat(name="room", topics=["approval"])
    chat(name="alarms", topics=["abort"])
    receiver.fail(500)
    approval.submit(people.author, world.draft(people, fabric, title="<!channel> @all"))
    work()
    work(5)
    assert [str(attempt)[:9] for attempt in Delivery.objects.get().attempts.all()] == [
        "The chat ",
        "delivered",
    ]
    assert receiver.calls[-1].json["title"] == "(simulated) Approval is due: ‹!channel› ＠all"


def break_spines(fabric, *numbers):
    """Straight into the table, as by a writer that tells nobody."""
    for number in numbers:
        Fault.objects.create(
            fabric=fabric, name=f"device:spine{number}", origin="connector", seen_by="ufm"
        )
    for _ in range(2):
        world.watch()
        recheck_due()


def test_a_changes_owners_hear_once_that_a_fault_has_made_it_unsafe(people, fabric, told, time):
    world.approve(
        people, world.draft(people, fabric, targets=["spine[1-2]"], decision_owner=people.second)
    )
    world.watch()
    break_spines(fabric, 8)
    assert told("cannot start, as the gate now says no-go") == ["author", "second"]
    time.advance(400)
    break_spines(fabric, 7)
    assert told("cannot start") == ["author", "second"]


def test_a_running_changes_owners_hear_at_once_and_it_holds_before_its_next_wave(
    people, fabric, told, time, bench
):
    change = world.draft(
        people, fabric, targets=["spine[1-3]"], canary=True, decisions="never", **bench.plan
    )
    run = world.play_confirming(
        world.start(people, change), time, people.author, until=world.is_out
    )
    break_spines(fabric)
    assert told("will hold") == []
    break_spines(fabric, 8)
    assert told(f"Run {run.pk} will hold") == ["author"]
    assert list(changes_to_review(people.author)) == [change]
    run = world.play_confirming(run, time, people.author, until=lambda run: run.state == "holding")
    assert (run.state, bench.out) == ("holding", set())
    Fault.objects.update(cleared_at=clock.now())
    break_spines(fabric)
    assert world.play_confirming(run, time, people.author).state == "completed"
    assert told("will hold") == ["author"]


def test_admins_hear_of_a_risk_where_no_team_owns_the_fabric(people, fabric, told):
    elsewhere = Team.objects.create(name="Elsewhere", function="network", contact="#x")
    elsewhere.members.add(people.viewer)
    Ownership.objects.create(team=elsewhere, patterns=["tor-*"])
    break_spines(fabric, 7, 8)
    assert told("No margin is left for one more failure: hall") == ["admin"]


def test_the_owning_team_hears_of_a_risk_by_mail_chat_and_webhook(
    people, fabric, told, chat, receiver, mailoutbox
):
    network, other = (
        Team.objects.create(name=name, function="network", contact="#x")
        for name in ("Network", "Other")
    )
    network.members.add(people.viewer)
    Ownership.objects.create(team=network, patterns=["spine"])
    chat(name="theirs", team=network)
    chat(name="not theirs", team=other)
    save_webhook(
        people.admin, Webhook(), {"name": "all", "url": receiver.url, "events": ["fabric.at_risk"]}
    )
    break_spines(fabric, 6, 7, 8)
    assert told("Under the floor: hall") == ["viewer"]
    assert "Fault opened: spine6 down, spine7 down, spine8 down, by ufm" in mailoutbox[0].body
    delivered = sorted(each.destination for each in Delivery.objects.filter(state="delivered"))
    assert delivered == ["channel theirs", "e-mail of viewer", "webhook all"]


def test_the_owner_of_an_action_is_told_of_it_and_weekly_once_it_is_overdue(
    people, fabric, time, told, api, page
):
    drill = world.draft_drill(people, fabric, **BRIEF)
    play(world.start(people, drill), time)
    robot, client = User.objects.create(username="robot", is_service=True), api(people.author)
    action = {"drill": drill.pk, "text": "Add an alert.", "due_on": world.START.date()}
    assert (
        "needs a person" in client.post("/api/v1/actions/", action | {"owner": robot.username}).text
    )
    pk = client.post("/api/v1/actions/", action | {"owner": "viewer"}).json()["id"]
    remind_of_overdue_follow_ups()
    assert (told("An action for"), told("overdue")) == (["viewer"], [])
    assert "robot" not in page(people.author).get(f"/actions/{pk}/edit/").text
    assert client.patch(f"/api/v1/actions/{pk}/", {"owner": "second"}).json()["is_overdue"] is False
    assert told("An action for") == ["second", "viewer"]
    for days, count in ((1, 1), (1, 1), (6, 2)):
        time.advance(days * 86_400)
        remind_of_overdue_follow_ups()
        assert told("overdue") == ["second"] * count
    assert "overdue</span>" in page(people.second).get("/").text
    page(people.author).post(
        f"/actions/{pk}/edit/",
        {"text": "Later.", "owner": people.second.pk, "due_on": "2030-01-01"},
    )
    assert "overdue</span>" not in page(people.second).get(f"/drills/{drill.pk}/").text
