"""Maintenance is proved by the same reading afterwards."""

import pytest

from drills.changes.core.readings import judge_links, judge_versions
from drills.changes.services import running
from drills.simulator.playback import play
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.common.errors import InputError
from tests import world
from tests.journeys.captures import OVERLAY, capture
from topology.models import LiveSource
from topology.services import source_reads
from topology.services.reading import File, Submission


@pytest.mark.parametrize(
    ("before", "after", "ok"),
    [
        ({"a": 400, "b": 400}, {"a": 400, "b": 400}, True),
        ({"a": 400, "b": 0}, {"a": 400, "b": 0}, True),
        ({"a": 0}, {"a": 400}, True),
        ({"a": 0}, {"a": 0}, False),
        ({"a": 400, "b": 400}, {"a": 0}, False),
        ({"a": 400}, {"a": 200}, False),
        ({"a": 400, "b": 400}, {"a": 400}, None),
        ({"a": 400}, {"a": None}, None),
        ({}, {}, None),
    ],
)
def test_links_are_proved_only_where_all_were_seen_and_none_is_worse(before, after, ok):
    before, after = (
        {f"link:{name}:1": gbps for name, gbps in each.items()} for each in (before, after)
    )
    assert judge_links(before, after).ok is ok


@pytest.mark.parametrize(
    ("before", "after", "ok"),
    [("1", "2", True), ("1", "1", False), ("", "2", None), ("1", "", None)],
)
def test_a_version_is_new_only_if_both_were_read(before, after, ok):
    before, after = ({"device:a": version} if version else {} for version in (before, after))
    assert judge_versions(["device:a"], before, after).ok is ok


def hall(version, gbps=400):
    document = world.hall()
    document["devices"][3]["needs"]["firmware"] = version
    next(link for link in document["links"] if link["b"] == "spine4")["gbps"] = gbps
    return world.as_file(document)


def answers(run):
    return dict(run.evidence.filter(kind__endswith="after").values_list("kind", "ok"))


def test_pasted_captures_prove_or_refute_the_work(people, fabric, time, api, page):
    change = world.draft(people, fabric, driver="manual")
    run, client = world.start(people, change), api(people.author)

    def paste(content):
        return client.post(
            f"/api/v1/changes/{change.pk}/capture/", {"content": content.decode()}
        ).status_code

    assert "Paste a capture from before" in page(people.author).get(run.get_absolute_url()).text
    assert paste(hall("1.0")) == 200
    world.play_confirming(run, time, people.author, until=world.is_out)
    assert paste(hall("1.0")) == 409
    world.play_confirming(run, time, people.author)
    assert answers(run) == {"links-after": None, "versions-after": None}
    assert paste(hall("1.0", gbps=200)) == 200
    assert answers(run) == {"links-after": False, "versions-after": False}
    with pytest.raises(InputError, match="not success"):
        running.close(people.author, change, "success")
    page(people.author).post(f"/changes/{change.pk}/capture/", {"content": hall("2.0").decode()})
    assert answers(run) == {"links-after": True, "versions-after": True}
    running.close(people.author, change, "success")
    assert Event.objects.get(action="change.closed").summary == "Closed as success"
    assert (
        "spine4: from 1.0 to 2.0" in page(people.viewer).get(f"/changes/{change.pk}/report/").text
    )


def test_work_that_no_reading_proves_does_not_close_as_a_success(people, fabric, time, api, page):
    change = world.draft(people, fabric, driver="manual")
    world.play_confirming(world.start(people, change), time, people.author)
    assert 'value="success"' not in page(people.author).get(f"/changes/{change.pk}/close/").text
    closed = api(people.author).post(f"/api/v1/changes/{change.pk}/close/", {"outcome": "success"})
    assert (closed.status_code, closed.json()["outcome"]) == (200, "unproved")
    assert Event.objects.get(action="change.closed").summary.endswith(
        "no reading to prove its links, versions"
    )


def test_a_source_is_read_just_before_the_work_and_again_after_it(
    people, fabric, time, monkeypatch
):
    source = LiveSource.objects.create(name="discovery", fabric=fabric, kind="command")

    def answer(version):
        seen = source_reads.SourceObservation(Submission([File(hall(version), "hall.json")]).read())
        monkeypatch.setattr(source_reads, "_observe", lambda source: seen)
        source_reads.read_source(source.pk)

    run = world.start(people, world.draft(people, fabric, driver="manual"))
    world.play_confirming(run, time, people.author, until=lambda run: run.cursor == 1)
    assert play(run, time, most_s=10).cursor == 1
    answer("1.0")
    world.play_confirming(run, time, people.author)
    answer("2.0")
    assert answers(run) == {"links-after": True, "versions-after": True}


def test_a_capture_from_before_the_work_proves_nothing_after_it(people, time, api):
    def taken_now():
        return capture().replace("Mon Mar  9 08:00:00 2026", clock.now().ctime())

    fabric = world.import_revision(people.author, None, capture().encode(), "small.txt").fabric
    world.add_overlay(people.author, fabric, OVERLAY)
    fabric.floor = 0.5
    fabric.save()
    change = world.draft(people, fabric, driver="manual", change_class="cabling")
    run, client = world.start(people, change), api(people.author)

    def paste(text):
        return client.post(f"/api/v1/changes/{change.pk}/capture/", {"content": text})

    assert "before the run started" in paste(capture()).text
    time.advance(1)
    before = taken_now()
    assert paste(before).status_code == 200
    world.play_confirming(run, time, people.author)
    assert "before the work ended" in paste(before).text
    assert (paste(taken_now()).status_code, answers(run)) == (200, {"links-after": True})


def test_no_time_zone_makes_an_earlier_capture_one_from_after_the_work(people, time, api):
    fabric = world.import_revision(people.author, None, capture().encode(), "small.txt").fabric
    world.add_overlay(people.author, fabric, OVERLAY)
    fabric.floor = 0.5
    fabric.save()
    change = world.draft(people, fabric, driver="manual", change_class="cabling")
    world.play_confirming(world.start(people, change), time, people.author)
    people.author.time_zone = "America/New_York"
    people.author.save()
    time.advance(12 * 3600)
    # The third is from Tokyo, before the work.
    for hours, status in ((-17, 400), (3, 400), (-4.5, 400), (-4, 200)):
        text = capture().replace("Mon Mar  9 08:00:00 2026", clock.after(hours * 3600).ctime())
        reply = api(people.author).post(f"/api/v1/changes/{change.pk}/capture/", {"content": text})
        assert reply.status_code == status


def test_the_next_wave_waits_until_the_sources_have_seen_the_last_one_back(
    people, fabric, bench, time
):
    plan = {"targets": ["spine4", "spine5"], "canary": True, "decisions": "never"}
    run = world.start(people, world.draft(people, fabric, **plan, **bench.plan))
    world.play_confirming(run, time, people.author, until=world.is_out)
    LiveSource.objects.create(
        name="discovery", fabric=fabric, kind="command", outcome="good", read_at=clock.now()
    )
    world.play_confirming(run, time, people.author, until=lambda run: run.state == "holding")
    assert ("have not been read" in run.hold_reason, bench.calls) == (
        True,
        ["isolate", "undo isolate"],
    )
    LiveSource.objects.update(read_at=clock.now(), lag_s=3600)
    assert play(run, time, most_s=5).state == "holding"
    LiveSource.objects.update(read_at=clock.now(), lag_s=0)
    assert world.play_confirming(run, time, people.author).state == "completed"
