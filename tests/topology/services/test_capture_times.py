"""A capture never counts as newer than it can be shown to be."""

import os
from datetime import timedelta, timezone
from importlib import import_module
from zoneinfo import ZoneInfo

import httpx
import pytest
from click.testing import CliRunner
from django.apps import apps

from fabricops.accounts.services import issue_token
from fabricops.common import clock, remote
from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import capture, open_faults, take, undated
from topology.cli.push import command as push_command
from topology.models import Capture
from topology.services.reading import File, Submission
from topology.services.source_reads import take_push
from topology.services.state import state_of

TOKYO = ZoneInfo("Asia/Tokyo")
HOUR_S = 3600


def dated(text, zone=TOKYO):
    return f"# Topology file: generated on {clock.now().astimezone(zone).ctime()}\n{text}"


def push(people, fabric, text, taken_at=None):
    source = take_push(
        people.author, fabric, Submission([File(text.encode(), "push")], taken_at=taken_at)
    )
    fabric.refresh_from_db()
    return source


@pytest.fixture
def whole():
    return undated(rail_lab())


@pytest.fixture
def broken():
    lab = rail_lab()
    lab.unplug(lab["leaf1-1"], 5)
    return undated(lab)


@pytest.fixture
def rails(people, whole):
    return capture(people.author, whole)


@pytest.mark.parametrize("is_fault_dated", [True, False])
def test_an_old_capture_from_the_east_clears_no_fault(
    people, time, rails, whole, broken, is_fault_dated
):
    old, taken_at = dated(whole), clock.now()
    time.advance(HOUR_S)
    take(rails, dated(broken, ZoneInfo("UTC")) if is_fault_dated else broken)
    time.advance(HOUR_S)
    rails = capture(people.author, old, rails)
    assert (len(open_faults(rails)), rails.verified_at <= taken_at) == (1, True)
    assert "names no time zone" in rails.newest.capture.warnings[0]
    take(rails, whole)
    assert open_faults(rails) == []


@pytest.mark.parametrize("host", ["UTC", "Asia/Tokyo", "America/New_York"])
def test_one_just_taken_in_utc_or_the_sender_s_zone_is_new(
    people, time, rails, whole, broken, host
):
    people.author.time_zone = "Asia/Kolkata" if host == "UTC" else host
    take(rails, broken)
    time.advance(60)
    new, taken_at = dated(whole, ZoneInfo(host)), clock.now()
    time.advance(600)
    rails = capture(people.author, new, rails)
    assert (open_faults(rails), rails.verified_at - taken_at) == ([], timedelta(seconds=1))


def test_a_fault_that_was_seen_again_outlasts_a_capture_from_between(
    people, time, rails, whole, broken
):
    take(rails, broken)
    time.advance(60)
    between = dated(whole, ZoneInfo("UTC"))
    time.advance(60)
    take(rails, broken)
    assert len(open_faults(capture(people.author, between, rails))) == 1


def test_a_push_that_is_sent_again_is_no_news_even_as_its_date_comes_round_in_utc(
    people, time, rails, whole
):
    text, taken_at = dated(whole), clock.now()
    assert push(people, rails, text, taken_at.astimezone(TOKYO)).seen_at == taken_at
    for _ in range(3):
        time.advance(3 * HOUR_S)
        assert push(people, rails, text, clock.now().astimezone(TOKYO)).seen_at <= taken_at
    assert rails.verified_at == taken_at
    assert "Nothing new has come" in state_of(rails).doubts[0].reason


def test_two_files_of_one_plane_are_not_put_in_order_by_dates_with_no_zone(time, whole, broken):
    old = dated(whole)
    time.advance(HOUR_S)
    files = [File(old.encode(), "old"), File(dated(broken, ZoneInfo("UTC")).encode(), "new")]
    with pytest.raises(InputError, match="Send only the newer"):
        Submission(files).read()


def test_the_command_says_when_its_file_was_written(
    people, time, rails, whole, client, monkeypatch, tmp_path
):
    def fetch(request, **limits):
        headers = {"Authorization": request.headers["Authorization"]}
        reply = client.generic(
            "POST",
            request.url.path,
            request.read(),
            request.headers["Content-Type"],
            headers=headers,
        )
        return httpx.Response(reply.status_code, content=reply.content)

    monkeypatch.setattr(remote, "fetch", fetch)
    token = issue_token(people.author, "push")[1]
    env = {"FABRICOPS_URL": "http://127.0.0.1:9", "FABRICOPS_API_TOKEN": token}
    path, written_at = tmp_path / "capture", clock.now()
    path.write_text(whole)
    os.utime(path, (written_at.timestamp(),) * 2)
    time.advance(HOUR_S)
    for file, taken_at in ((str(path), written_at), ("-", clock.now())):
        result = CliRunner().invoke(push_command, [str(rails.pk), file], input=whole, env=env)
        assert (result.exit_code, rails.sources.get().seen_at) == (0, taken_at)


def test_the_api_takes_a_time_only_with_its_offset(people, rails, whole, api):
    now = clock.now().astimezone(timezone(timedelta(hours=9)))
    for taken_at, status in (
        (now.replace(tzinfo=None), 400),
        (clock.after(HOUR_S), 400),
        (now, 200),
    ):
        body = {"content": dated(whole), "taken_at": taken_at.isoformat()}
        assert (
            api(people.author).post(f"/api/v1/fabrics/{rails.pk}/push/", body).status_code == status
        )
    assert rails.sources.get().seen_at == now


def test_the_upgrade_bounds_the_times_of_stored_captures(people, time, rails, broken):
    time.advance(HOUR_S)
    rails = capture(people.author, dated(broken), rails)
    Capture.objects.update(taken_from=clock.after(HOUR_S), taken_until=clock.after(HOUR_S))
    import_module("topology.migrations.0016_when_a_capture_was_taken").bound_the_times(apps, None)
    assert list(Capture.objects.order_by("pk").values_list("taken_from", "taken_until")) == [
        (clock.after(-HOUR_S), clock.after(-HOUR_S)),
        (clock.after(-14 * HOUR_S), clock.now()),
    ]
