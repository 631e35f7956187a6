"""The report, the bundle's contents and editions, and the auditor's export."""

import csv
import io
import json
import zipfile

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command

from drills.changes.services import approval, running
from drills.exercises.services.judging import upload_trace
from drills.runbooks.services import control
from drills.simulator.playback import play
from drills.telemetry.core.tools import Context, ToolReport
from drills.telemetry.services.outputs import store_report
from drills.tickets.core.bundle import read_bundle, unpack
from drills.tickets.core.export import verify_export
from drills.tickets.core.verification import verify
from drills.tickets.services.bundles import current_bundle, report_of
from tests import world
from tests.drills.tickets.conftest import BRIEF, fresh


def files_of(change):
    return unpack(bytes(current_bundle(change).content), "it")[0]


def checked(change):
    result = verify(files_of(change), [])
    assert result.problems == []
    return result


def test_the_report_opens_with_three_answers_and_needs_nothing_else(people, fabric, time):
    change = world.draft_drill(people, fabric, title="<script>x</script>", **BRIEF)
    play(world.start(people, change), time)
    report = BeautifulSoup(report_of(current_bundle(change)), "html.parser")
    assert [heading.text for heading in report("h2")[:3]] == [
        "1. What changed?",
        "2. What evidence proves it healthy?",
        "3. What condition requires rollback or escalation?",
    ]
    assert report.select("svg path")
    assert report.select("script, link, [src], [href]") == []
    assert "SIMULATED" in report.select_one(".banner").text
    assert (checked(change).simulated, checked(change).verdict) == (True, "passed")


def test_a_change_is_measured_wave_by_wave(people, fabric, time):
    world.add_overlay(people.author, fabric, "devices: [{name: spine4, needs: {firmware: '3.12'}}]")
    change = world.draft(
        people, fabric, targets=["spine4", "spine5"], canary=True, decisions="never", **BRIEF
    )
    run = play(world.start(people, change), time, until=world.is_out)
    output = ToolReport(
        format="nccl-tests", text="the output", context=Context(software_versions={"nccl": "2.21"})
    )
    stored = store_report(None, fabric, output, "nccl.log", host="gpu01", provenance="simulated")
    play(run, time)
    result, files = checked(change), files_of(change)
    assert [(each.label, each.recovery.restored.outcome) for each in result.outages] == [
        ("wave 1", "stable"),
        ("wave 2", "stable"),
    ]
    assert files[f"outputs/{stored.pk}.txt"] == b"the output"
    for row in (
        b'"spine4","firmware","3.12"',
        b'"spine5","firmware","not recorded"',
        b'"gpu01","nccl","2.21"',
    ):
        assert row in files["firmware.csv"]
    assert (files["hosts.csv"].count(b"\n"), files["cables.csv"].count(b"\n")) == (33, 65)
    assert any(step["commands"] for step in json.loads(files["validation.json"])["steps"])
    assert json.loads(files["baseline.json"])["run"]["provenance"] == "simulated"


def test_a_wave_keeps_its_last_sample_though_that_samples_time_was_rounded_up(people, fabric, time):
    time.advance(0.0006)
    change = world.draft(
        people, fabric, targets=["spine4", "spine5"], canary=True, decisions="never"
    )
    play(world.start(people, change), time)
    assert [each.recovery.restored.outcome for each in checked(change).outages] == [
        "stable",
        "stable",
    ]


def test_a_recovered_wave_does_not_vouch_for_the_fabric_while_the_next_is_out(people, fabric, time):
    change = world.draft(
        people, fabric, targets=["spine4", "spine5"], canary=True, decisions="never", **BRIEF
    )

    def evidence():
        return BeautifulSoup(report_of(current_bundle(change)), "html.parser").select(".answer")[1]

    run = play(
        world.start(people, change),
        time,
        until=lambda run: run.actions.filter(state="undone").exists(),
    )
    play(run, time, until=world.is_out)
    assert (len(checked(change).outages), evidence().select(".status-good")) == (1, [])
    play(run, time)
    assert "stable" in evidence().select_one(".status-good").text


def test_the_list_of_records_gives_a_drills_verdict_beside_its_outcome(people, fabric, time, page):
    change = world.draft_drill(people, fabric, driver="manual", targets=["spine4"])
    world.play_confirming(world.start(people, change), time, people.author)
    client = page(people.viewer)
    assert "drill awaiting-trace" in client.get("/records/").text
    assert '"awaiting-trace"' in client.get("/records/?export=csv").text


def test_a_real_drill_is_verified_before_and_after_its_trace(people, fabric, time):
    change = world.draft_drill(people, fabric, driver="manual", targets=["spine4"])
    run = world.play_confirming(world.start(people, change), time, people.author)
    assert (checked(change).recorded_verdict, checked(change).verdict) == ("awaiting-trace", None)
    marks, start = fresh(change).drill.marked, run.started_at.timestamp() - 30
    rows = [
        f"{start + n},{87 if marks.fault_at <= start + n < marks.repair_at else 100}"
        for n in range(300)
    ]
    drill = upload_trace(
        people.author, fresh(change).drill, "\n".join(["time,gbps", *rows]).encode(), "trace.csv"
    )
    result = checked(change)
    assert (result.verdict, result.edition, result.simulated) == (drill.verdict, 2, False)
    assert result.outages[0].recovery.degraded.level == pytest.approx(0.87)


def test_an_edition_never_changes_and_a_later_event_makes_another(people, change, time, work, api):
    client, url = api(people.viewer), f"/api/v1/changes/{change.pk}/bundle/"
    assert (checked(change).edition, change.bundles.count()) == (0, 0)
    play(world.start(people, change), time)
    work()
    first = change.bundles.get()
    work(86_400)
    assert client.get(url, headers={"Accept": "application/zip"})["Bundle-Digest"] == first.digest
    running.close(people.author, fresh(change), "success")
    work()
    assert (change.bundles.count(), checked(change).outcome) == (2, "success")
    assert client.get(f"{url}?edition=1").content == bytes(first.content)


def test_the_export_leaves_out_no_change_of_the_period(people, fabric, time, api, page, tmp_path):
    approval.cancel(people.author, world.draft(people, fabric, title="earlier"), "No need.")
    time.advance(86_400)
    aborted = world.draft(people, fabric, title="=aborted", kind="emergency", **BRIEF)
    control.abort(
        people.author, run := play(world.start(people, aborted), time, until=world.is_out)
    )
    play(run, time)
    overridden = world.draft(people, fabric, title="overridden", targets=["spine[1-4]"], floor=0.99)
    approval.override(people.admin, overridden, "It must go.")
    approval.review(
        people.approver,
        approval.submit(people.author, world.draft(people, fabric, title="rejected")),
        "reject",
        "No.",
    )

    response = api(people.viewer).get(
        "/api/v1/export/?since=2026-03-11T00:00:00Z&until=2026-03-12T00:00:00Z"
    )
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    rows = list(csv.DictReader(io.StringIO(archive.read("changes.csv").decode("utf-8-sig"))))
    assert [
        (row["title"], row["state"], row["kind"], row["run"], row["overridden"]) for row in rows
    ] == [
        ("'=aborted", "review", "emergency", "aborted", "no"),
        ("overridden", "draft", "normal", "", "yes"),
        ("rejected", "rejected", "normal", "", "no"),
    ]
    assert all(
        verify(*unpack(archive.read(row["bundle"]), "it"), row["digest"]).intact for row in rows
    )
    assert json.loads(archive.read("export.json"))["audit_log"]["intact"]

    call_command("export", "2026-03-10", "2026-03-11", tmp_path / "all.zip")
    assert verify_export(*read_bundle(tmp_path / "all.zip")).intact
    from_page = (
        page(people.viewer)
        .get("/records/?first_day=2026-03-10&last_day=2026-03-11&export=zip")
        .getvalue()
    )
    assert [
        len(zipfile.ZipFile(each).namelist())
        for each in (tmp_path / "all.zip", io.BytesIO(from_page))
    ] == [6, 6]


def test_a_released_export_still_verifies_though_a_name_changed_after_its_bundle(
    people, fabric, tmp_path
):
    approval.cancel(people.author, world.draft(people, fabric), "No need.")
    call_command("export", "2026-03-10", "2026-03-11", tmp_path / "all.zip")
    files = dict(read_bundle(tmp_path / "all.zip")[0])
    files["changes.csv"] = files["changes.csv"].replace(b"hall", b"hall-b")
    assert not verify_export(files, []).intact
    about = json.loads(files["export.json"])
    del about["rows_from_bundles"]
    files["export.json"] = json.dumps(about).encode()
    released = verify_export(files, [])
    assert (released.intact, "hall-b" in released.warnings[0]) == (True, True)
    files["changes.csv"] = files["changes.csv"].replace(b"cancelled", b"closed")
    assert not verify_export(files, []).intact
