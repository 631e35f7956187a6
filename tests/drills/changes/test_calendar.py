from datetime import UTC, datetime

import icalendar
from django.test import Client

from drills.changes.core.schedule import occurrences
from drills.changes.models import Change, Period
from drills.changes.services import approval
from fabricops.accounts.services import issue_token
from fabricops.common import clock
from tests import world


def at(day, hour):
    return datetime(2026, 3, day, hour, tzinfo=UTC)


def test_a_weekly_freeze_keeps_its_local_time_across_daylight_saving():
    found = occurrences(
        (at(16, 8), at(16, 10)), "weekly", None, "Europe/Berlin", (at(23, 9), at(31, 0))
    )
    assert found == [(at(23, 8), at(23, 10)), (at(30, 7), at(30, 9))]
    assert (
        occurrences((at(16, 8), at(16, 10)), "weekly", at(24, 0), "UTC", (at(24, 0), at(31, 0)))
        == []
    )


def test_the_lowest_capacity_follows_the_overlaps(people, fabric, bench, api):
    for spine, start_h in (("spine4", 1), ("spine5", 3)):
        world.approve(
            people,
            world.draft(people, fabric, targets=[spine], **bench.plan, **world.window(start_h)),
        )
    spans = api(people.viewer).get(f"/api/v1/calendar/?fabric={fabric.pk}").json()["capacity"]
    found = [
        (span["starts_at"][11:13], span["ends_at"][11:13], span["lowest_share"]) for span in spans
    ]
    assert found == [("10", "12", 0.875), ("12", "14", 0.75), ("14", "16", 0.875)]


def test_the_page_is_in_the_viewers_time_zone(people, fabric, page):
    world.approve(people, world.draft(people, fabric))
    client = page(people.viewer)
    client.cookies["time_zone"] = "Asia%2FTokyo"
    assert "18:00 Flash spines" in client.get("/calendar/").text
    people.viewer.time_zone = "America/New_York"
    people.viewer.save()
    assert "05:00 Flash spines" in client.get("/calendar/").text


def test_a_freeze_typed_in_the_page_is_in_the_typists_zone(people, page):
    client = page(people.admin)
    client.cookies["time_zone"] = "Asia%2FTokyo"
    values = {
        "name": "Launch",
        "kind": "freeze",
        "starts_at": "2026-03-11T09:00",
        "ends_at": "2026-03-11T10:00",
    }
    client.post("/periods/new/", {**values, "time_zone": "Asia/Tokyo"})
    assert Period.objects.get().starts_at == at(11, 0)


def test_the_feed_takes_only_a_calendar_token_and_keeps_text_as_text(people, fabric):
    world.approve(people, world.draft(people, fabric, title="One;\r\nEND:VEVENT"))
    Period.objects.create(
        name="Launch",
        starts_at=at(11, 0),
        ends_at=at(12, 0),
        repeats="daily",
        repeats_until=at(13, 0),
    )
    url = "/calendar/feed.ics?token="
    assert (
        Client().get(url).status_code
        == Client().get(url + issue_token(people.viewer, "api")[1]).status_code
        == 403
    )
    feed = icalendar.Calendar.from_ical(
        Client().get(url + issue_token(people.viewer, "feed", "calendar")[1]).content
    )
    assert [str(event["summary"]) for event in feed.events] == [
        "[approved, simulated] One;\nEND:VEVENT",
        *["[freeze] Launch (every fabric)"] * 3,
    ]
    assert len({event["uid"] for event in feed.events}) == 4


def test_many_closed_changes_fold_into_a_link_and_an_open_one_never_does(people, fabric, page):
    changes = [world.draft(people, fabric, title=f"Work {number}") for number in range(4)]
    Change.objects.filter(pk__lt=changes[3].pk).update(state="closed")
    approval.submit(people.author, changes[3])
    client = page(people.viewer)
    month = client.get("/calendar/").text
    assert ("3 closed" in month, "Work 0" in month, "Work 3" in month) == (True, False, True)
    listed = {
        day: len(client.get(f"/changes/?state=closed&day=2026-03-{day}").context["page"])
        for day in (10, 11)
    }
    assert listed == {10: 3, 11: 0}


def test_a_freeze_says_which_fabric_it_is_for(people, fabric, page):
    span = {"starts_at": clock.now(), "ends_at": clock.after(3600)}
    Period.objects.bulk_create(
        [Period(name="Launch", fabric=fabric, **span), Period(name="Year end", **span)]
    )
    client, labels = page(people.viewer), [f"Launch ({fabric})", "Year end (every fabric)"]
    feed = icalendar.Calendar.from_ical(client.get("/calendar/feed.ics").content)
    assert [str(event["summary"]) for event in feed.events] == [
        f"[freeze] {label}" for label in labels
    ]
    shown = client.get("/calendar/").text
    assert all(label in shown for label in labels)
