"""The source that runs ibqueryerrors. A script stands in for it here; the lab has the real one."""

import re

import pytest

from drills.changes.services import readings
from drills.simulator.playback import play
from drills.triage.services.assessing import assess
from drills.triage.services.records import LATEST_READS, RECENT_DAYS
from fabricops.audit.models import Event
from tests import world
from tests.drills.telemetry.tools import samples
from topology.models import LiveSource
from topology.services.jobs import confirm_jobs
from topology.services.source_reads import read_source
from topology.services.sources import save_source
from topology.services.state import state_of


@pytest.fixture
def read(people, rails, settings, time, tmp_path):
    settings.ENABLED_DRIVERS = ["command"]
    prefix = ["sh", "-c", f"cat {tmp_path}/printed; exit 1"]
    values = {
        "name": "errors",
        "fabric": rails,
        "kind": "ibqueryerrors",
        "settings": {"prefix": prefix},
    }
    source = save_source(people.admin, LiveSource(), values)

    def after(seconds, text):
        time.advance(seconds)
        (tmp_path / "printed").write_text(text)
        read_source(source.pk)
        assess(None, rails)
        return LiveSource.objects.get()

    return after


def errors(count):
    return samples.ibqueryerrors(f"[SymbolErrorCounter == {count}]", "leaf1-1", 3)


@pytest.mark.parametrize(
    ("counts", "recommendation"),
    [
        ((20, 20, 900, 900), "observe"),
        ((20, 22, 25, 29), "observe"),
        ((20, 300, 900, 15), "observe"),
        ((20, 300, 300, 900), "replace-cable"),
    ],
)
def test_only_a_fast_climb_calls_for_a_new_cable_within_the_hour(
    read, rails, counts, recommendation
):
    for count in counts:
        read(300, errors(count))
    assert rails.cases.get().recommendation == recommendation


def test_outputs_do_not_pile_up_and_the_case_keeps_those_that_it_cites(read, rails):
    for count in (20, 300, 900):
        read(300, errors(count))
    for _ in range(LATEST_READS + 3):
        read(300, errors(900))
    assert rails.tool_outputs.count() == LATEST_READS + 3
    read((RECENT_DAYS + 1) * 86_400, errors(900))
    read(300, errors(900))
    assert (rails.tool_outputs.count(), rails.cases.get().recommendation) == (5, "replace-cable")
    assert Event.objects.filter(action="tooloutput.stored").count() == 1


@pytest.mark.parametrize(
    "text", ["", "ibqueryerrors: iberror: failed: Failed to open (null) port 0\n"]
)
def test_a_failed_read_closes_nothing_and_is_shown_but_holds_no_work(read, rails, text):
    read(300, errors(900))
    assert read(300, text).is_failing
    assert rails.cases.get().closed_at is None
    assert "no fresh error counters" in assess(None, rails).problems[-1]
    assert not state_of(rails).doubts


def whole(count):
    return re.sub(r"\d+ ports checked", "9999 ports checked", errors(count))


def started(people, rails):
    plan = {"targets": ["link:leaf1-1:3"], "change_class": "cabling", "affected_hosts": "empty"}
    confirm_jobs(people.author, rails)
    return world.start(people, world.draft(people, rails, driver="manual", **plan))


def errors_after(run):
    return list(run.evidence.filter(kind="errors-after").values_list("ok", flat=True))


def test_the_counters_are_read_just_before_the_work_and_again_as_it_ends(people, rails, read, time):
    read(1, whole(5))
    time.advance(1)
    run = world.play_confirming(
        started(people, rails), time, people.author, until=lambda run: run.cursor == 1
    )
    assert (play(run, time, most_s=10).cursor, LiveSource.objects.get().is_due) == (1, True)
    read(0, whole(7))
    assert "count 7 errors" in run.evidence.get(kind="errors-before").detail
    world.play_confirming(run, time, people.author)
    read(0, whole(7))
    assert errors_after(run) == [True]


@pytest.mark.parametrize(
    ("counts", "answers"), [((7, 40), [True, False]), ((90, 90), [None, True])]
)
def test_pasted_counters_are_held_against_those_from_before(
    people, rails, time, api, counts, answers
):
    run = started(people, rails)

    def paste(text):
        time.advance(61)
        return (
            api(people.author)
            .post(f"/api/v1/changes/{run.change.pk}/capture/", {"content": text})
            .status_code
        )

    assert [paste(whole(7)[:60]), paste(whole(7))] == [400, 200]
    world.play_confirming(run, time, people.author)
    for count, answer in zip(counts, answers, strict=True):
        assert (paste(whole(count)), errors_after(run)) == (200, [answer])


def test_two_sweeps_after_maintenance_prove_or_refute_that_its_links_count_no_errors(
    people, rails, read, time
):
    def sweep(count, ports=9999):
        read(300, re.sub(r"\d+ ports checked", f"{ports} ports checked", errors(count)))
        return run.evidence.filter(kind="errors-after").values_list("ok", flat=True).first()

    run = world.play_confirming(started(people, rails), time, people.author)
    change = run.change
    assert [sweep(20), sweep(20, ports=2), sweep(20), sweep(50)] == [None, None, True, False]
    change.refresh_from_db()
    assert readings.is_refuted(change)
