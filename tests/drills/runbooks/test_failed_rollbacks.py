"""A failed rollback holds its fabric and is seen everywhere, until it is read back or a person answers for it."""

import pytest

from drills.changes.services import gate, running
from drills.runbooks.services import control
from drills.runbooks.services.late_arrivals import undo_late_arrivals
from drills.runbooks.services.paging import send_pages
from drills.simulator.playback import play
from drills.tickets.models import Channel
from fabricops.audit.models import Event
from tests import world
from tests.drills.runbooks.controller import may_take
from topology.services.state import state_of


def has_failed(run):
    return run.state == "rollback-failed"


def shown_out(fabric):
    return [name for outage in state_of(fabric).outages for name in outage.targets]


def say(client, run, path, **values):
    reply = client.post(f"/api/v1/runs/{run.pk}/{path}/", values)
    run.refresh_from_db()
    return reply.status_code


def watch(time, seconds=5):
    time.advance(seconds)
    undo_late_arrivals()


@pytest.fixture
def failed(people, fabric, bench, time):
    """One spine is stuck, and the hall could spare another."""
    run = world.start(people, world.draft(people, fabric, **bench.plan))
    world.play_confirming(run, time, people.author, until=world.is_out)
    bench.undo_works = False
    control.abort(people.author, run)
    return play(run, time, until=has_failed)


@pytest.fixture
def timed_out(people, fabric, bench, time):
    """Its action was not answered, was not seen, and has been rolled back."""
    bench.before_apply = lambda: 1 / 0
    change = world.draft(people, fabric, targets=["spine4", "spine5"], **bench.plan)
    return world.play_confirming(world.start(people, change), time, people.author)


def test_it_blocks_real_work_and_no_rehearsal(failed, people, fabric, bench):
    real = world.approve(people, world.draft(people, fabric, targets=["spine5"], **bench.plan))
    readiness = gate.may_go_now(real)
    assert (readiness.answer, readiness.overridable, may_take(fabric, "spine5")) == (
        "no-go",
        [],
        "no-go",
    )
    assert f"rollback of run {failed.pk} failed" in readiness.explain()
    assert (
        "Rollback"
        not in gate.evaluate(world.draft(people, fabric, targets=["spine5"]), "start").explain()
    )


def test_every_page_shows_it_and_its_change_is_not_green(failed, people, page):
    viewer = page(people.viewer)
    for address in ("/", "/runbooks/", "/changes/"):
        assert f"The rollback of run {failed.pk} failed" in viewer.get(address).text
    own = viewer.get(failed.origin_url)
    assert (own.context["readiness"].answer, "rollback-failed" in own.text) == ("no-go", True)


def test_no_list_calls_its_change_running(failed, people, page):
    viewer = page(people.viewer)
    for address in ("/changes/", "/changes/?export=csv", "/api/v1/changes/", "/calendar/"):
        assert "rollback-failed" in viewer.get(address).text, address
    assert "</span> running" not in viewer.get("/changes/").text
    assert "rollback-failed" in viewer.get("/search/", {"q": failed.title[:8]}).text


def test_its_owner_is_given_the_steps(failed, people, page, api, settings, mailoutbox):
    settings.SENDS_EMAIL, people.author.email = True, "oncall@example.org"
    people.author.save()
    send_pages()
    texts = [page(people.author).get(f"/runs/{failed.pk}/{part}").text for part in ("", "card/")]
    texts += [mailoutbox[0].body, api(people.author).get(f"/api/v1/runs/{failed.pk}/").text]
    assert ["Boot the old image." in text for text in texts] == [True] * 4


def test_acknowledged_it_frees_the_fabric_and_stays_out_until_seen_back(
    failed, people, fabric, bench, time, api
):
    assert say(api(people.viewer), failed, "acknowledge-rollback", note="Mine.") == 403
    assert say(api(people.author), failed, "acknowledge-rollback", note="RMA 7 is open.") == 200
    assert say(api(people.author), failed, "acknowledge-rollback", note="Again.") == 409
    assert (failed.state, shown_out(fabric)) == ("aborted", ["device:spine4"])
    assert (may_take(fabric, "spine5"), may_take(fabric, "spine5", "spine6")) == ("go", "no-go")
    assert running.possible_outcomes(failed.change) == ["failure"]
    bench.calls.clear()
    watch(time)
    assert (shown_out(fabric), bench.calls) == (["device:spine4"], [])
    bench.out.clear()
    watch(time)
    assert (shown_out(fabric), failed.actions.get().state) == ([], "undone")


def test_a_persons_word_ends_it_where_the_device_cannot_be_read(
    failed, people, fabric, time, page, monkeypatch
):
    monkeypatch.setattr("tests.drills.bench.BenchDriver.probe", lambda driver, order: 1 / 0)
    play(failed, time, most_s=2)
    address = f"/actions/{failed.actions.get().pk}/restored/"
    assert page(people.author).post(address, {"note": " "}).status_code == 400
    assert (
        page(people.author).post(address, {"note": "Enabled it at the console."}).status_code == 302
    )
    assert (play(failed, time).state, shown_out(fabric), may_take(fabric, "spine5")) == (
        "aborted",
        [],
        "go",
    )
    assert failed.actions.get().detail == "Typed in by author: Enabled it at the console."


def test_only_an_admin_can_contradict_the_device(failed, people, fabric, api):
    word = {"action": failed.actions.get().pk, "note": "It is up."}
    assert (say(api(people.author), failed, "restored", **word), shown_out(fabric)) == (
        409,
        ["device:spine4"],
    )
    assert (say(api(people.admin), failed, "restored", **word), shown_out(fabric)) == (200, [])


def test_an_action_that_may_yet_arrive_counts_as_out_for_an_hour(timed_out, fabric, time):
    watch(time)
    assert (timed_out.state, may_take(fabric, "spine1"), may_take(fabric, "spine4")) == (
        "aborted",
        "no-go",
        "go",
    )
    watch(time, 3600)
    assert may_take(fabric, "spine1") == "go"


def test_or_until_a_person_has_looked_and_it_is_still_watched(
    timed_out, people, fabric, bench, time, api
):
    action = timed_out.actions.get().pk
    assert (
        say(api(people.author), timed_out, "restored", action=action, note="The queue is empty.")
        == 200
    )
    assert may_take(fabric, "spine1") == "go"
    bench.out.add(action)
    watch(time)
    assert bench.out == set()


def test_a_late_arrival_whose_undo_fails_is_a_failed_rollback(timed_out, fabric, bench, time):
    bench.out.add(timed_out.actions.get().pk)
    bench.undo_works = False
    watch(time)
    assert play(timed_out, time, until=has_failed).state == "rollback-failed"
    assert (timed_out.pages.count(), may_take(fabric, "spine4")) == (1, "no-go")
    bench.undo_works = True
    assert (play(timed_out, time).state, may_take(fabric, "spine1")) == ("aborted", "go")
    assert Event.objects.about(timed_out).filter(action="run.finished").count() == 1


def test_a_plan_says_when_nothing_reaches_its_rollback_owner(
    people, fabric, bench, settings, monkeypatch
):
    change = world.draft(people, fabric, **bench.plan)

    def is_said():
        return any(
            check.subject == "Rollback owner" for check in gate.evaluate(change, "submit").notes
        )

    channel = Channel.objects.create(name="ops", url_variable="FABRICOPS_TOKEN_OPS")
    assert is_said()
    monkeypatch.setenv("FABRICOPS_TOKEN_OPS", "json://127.0.0.1:9")
    assert not is_said()
    channel.topics, settings.SENDS_EMAIL = ["approval"], True
    channel.save()
    assert is_said()
    change.rollback_owner.email = "oncall@example.org"
    assert not is_said()
