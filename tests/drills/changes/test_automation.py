"""The operator's own automation takes the waves, through the command and the API."""

import json
import os
import subprocess
import sys
from subprocess import PIPE, STDOUT
from types import SimpleNamespace

import httpx
import pytest
from click.testing import CliRunner

from drills.changes.cli import wave as wave_command
from drills.changes.models import Change, Period
from drills.changes.services.handover import take_wave
from drills.runbooks.models import Run
from drills.runbooks.services import control
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from fabricops.accounts.services import issue_token
from fabricops.cli import file_commands
from fabricops.common import clock, remote
from lab.processes import CHECKOUT
from tests import world
from tests.drills.changes.test_windows import hours, two_nights
from tests.drills.changes.tls_front import tls_front
from tests.drills.telemetry.samples import RULE, perftest
from topology.models import LiveSource
from topology.services.fabrics import confirm_topology
from topology.services.reading import File, Submission
from topology.services.source_reads import take_push
from topology.services.state import state_of

PORT_DOWN = "CA 'mlx5_0'\n\tNumber of ports: 1\n\tPort 1:\n\t\tState: Down\n\t\tPhysical state: Polling\n\t\tRate: 10\n"


@pytest.fixture
def change(people, fabric, bench, time):
    plan = {"runbook": find_runbook("own-automation"), "canary": True, "decisions": "never"}
    return world.approve(
        people, world.draft(people, fabric, targets=["spine4", "spine5"], **bench.plan, **plan)
    )


@pytest.fixture
def wave(people, change, client, time, monkeypatch):
    """Runs the command. The test client answers it, and the run goes on while it sleeps."""

    def fetch(request, **limits):
        headers = {"Authorization": request.headers["Authorization"]}
        reply = client.post(request.url.path, request.read(), "application/json", headers=headers)
        return httpx.Response(reply.status_code, content=reply.content)

    def run(verb, *words, user=people.author, evidence=None):
        env = {"FABRICOPS_URL": "http://127.0.0.1:9", "FABRICOPS_API_TOKEN": tokens[user]}
        words += ("--evidence", "-") if evidence is not None else ()
        return CliRunner().invoke(
            file_commands, ["wave", verb, str(change.pk), *words], evidence, env
        )

    tokens = {people.author: issue_token(people.author, "cli", "write")[1]}
    tokens[people.viewer] = issue_token(people.viewer, "cli", "read")[1]
    stopped = SimpleNamespace(
        monotonic=lambda: clock.now().timestamp(), sleep=lambda s: go_on(change, time, s)
    )
    monkeypatch.setattr(remote, "fetch", fetch)
    monkeypatch.setattr(wave_command, "time", stopped)
    return run


def go_on(change, time, seconds):
    return play(Change.objects.get(pk=change.pk).run, time, most_s=seconds)


def out(change):
    return [name for outage in state_of(change.fabric).outages for name in outage.targets]


def test_each_wave_is_given_out_once_and_the_end_is_no_go_and_no_error(wave, change, time):
    for name in ("spine4", "spine5"):
        taken = wave("next")
        assert (taken.exit_code, taken.stdout, out(change)) == (0, f"{name}\n", [f"device:{name}"])
        again = wave("next", "--json")
        assert (again.exit_code, json.loads(again.stdout)["devices"]) == (1, [])
        assert wave("done", evidence=f"{name} runs 3.12").exit_code == 0
        assert wave("done").exit_code == 2
    assert wave("next").exit_code == 3
    run = go_on(change, time, 1)
    assert (run.state, out(change)) == ("completed", [])
    assert run.evidence.get(title="Evidence of wave 2").detail == "spine5 runs 3.12"


def test_a_wave_on_offer_is_held_by_the_gate_or_a_person_and_needs_no_undo(
    wave, change, people, time
):
    assert [wave(verb).exit_code for verb in ("next", "done")] == [0, 0]
    run = go_on(change, time, 15)
    freeze = Period.objects.create(
        name="Freeze", starts_at=clock.now(), ends_at=clock.after(86_400)
    )
    for words in ((), ("--wait", "4s")):
        held = wave("next", *words)
        assert (held.exit_code, held.stdout, "Freeze" in held.stderr) == (1, "", True)
    freeze.delete()
    go_on(change, time, 3)
    control.hold(people.author, run)
    assert [wave(verb).exit_code for verb in ("next", "abort", "next")] == [1, 0, 1]
    assert (go_on(change, time, 30).state, out(change)) == ("aborted", [])


def test_a_wave_waits_until_the_sources_have_been_read_again(wave, change, people, fabric, time):
    assert [wave(verb).exit_code for verb in ("next", "done")] == [0, 0]
    source = LiveSource.objects.create(
        name="discovery", fabric=fabric, kind="command", read_at=clock.now()
    )
    go_on(change, time, 15)
    change.refresh_from_db()
    assert "sources have not been read" in take_wave(people.author, change).reason
    LiveSource.objects.filter(pk=source.pk).update(read_at=clock.now())
    assert take_wave(people.author, change).wave == 2


def push(people, fabric, taken_at=None):
    files = [File(world.as_file(world.hall()), "push")]
    take_push(people.author, fabric, Submission(files, taken_at=taken_at))


def test_a_wave_waits_for_a_push_that_came_after_the_last_wave(wave, change, people, fabric, time):
    push(people, fabric)
    first_at = clock.now()
    assert [wave(verb).exit_code for verb in ("next", "done")] == [0, 0]
    push(people, fabric, first_at)
    go_on(change, time, 80)
    change.refresh_from_db()
    assert "No capture has been pushed" in take_wave(people.author, change).reason
    push(people, fabric)
    assert wave("next").stdout == "spine5\n"


@pytest.fixture
def no_link_state(bench):
    del bench.readings["link-state"]


@pytest.mark.parametrize(
    "look", [push, lambda people, fabric: confirm_topology(people.author, fabric)]
)
def test_the_automation_s_word_alone_lets_no_further_wave_out(
    no_link_state, wave, change, people, fabric, time, look
):
    assert [wave(verb).exit_code for verb in ("next", "done")] == [0, 0]
    go_on(change, time, 80)
    change.refresh_from_db()
    assert "Only the automation says" in take_wave(people.author, change).reason
    look(people, fabric)
    assert wave("next").stdout == "spine5\n"


def test_a_wave_is_not_given_out_with_too_little_time_left(wave, change, people, time):
    assert [wave(verb).exit_code for verb in ("next", "done")] == [0, 0]
    run = go_on(change, time, 15)
    Run.objects.filter(pk=run.pk).update(reverse_by=clock.after(600))
    assert wave("next").exit_code == 1
    control.allow_overrun(people.author, run, "The window was extended.")
    assert wave("next").exit_code == 0


def test_a_dead_playbook_leaves_its_wave_out_and_its_owner_paged(wave, change, time, bench):
    wave("next")
    go_on(change, time, 2)
    for minutes, state in ((44, "running"), (2, "rolling-back"), (11, "rollback-failed")):
        time.advance(minutes * 60)
        run = go_on(change, time, 3)
        assert (run.state, out(change)) == (state, ["device:spine4"])
    assert ("not reported as done" in run.abort_reason, run.pages.get().recipient) == (
        True,
        change.rollback_owner,
    )
    assert wave("done").exit_code == 1
    assert (go_on(change, time, 30).state, out(change)) == ("aborted", [])


def test_a_watched_playbook_that_ends_with_its_wave_out_aborts_the_run_at_once(wave, change, time):
    assert wave("watch", "--", "sh", "-c", "exit 7").exit_code == 7
    wave("next")
    assert (wave("watch", "--", "true").exit_code, out(change)) == (1, ["device:spine4"])
    assert "did not give its wave back" in go_on(change, time, 1).abort_reason


def test_a_playbook_whose_signs_of_life_stop_is_noticed_in_three_minutes(
    wave, change, people, time, api
):
    wave("next")
    go_on(change, time, 2)
    for silent_s, state in ((170, "running"), (170, "running"), (190, "rolling-back")):
        assert (
            api(people.author).post("/api/v1/waves/alive/", {"change": change.pk}).json()["state"]
            == "out"
        )
        time.advance(silent_s)
        run = go_on(change, time, 2)
        assert (run.state, out(change)) == (state, ["device:spine4"])
    assert "no sign of life" in run.abort_reason


def test_a_wave_left_on_offer_waits_for_the_next_window(people, fabric, bench, time):
    change = two_nights(people, fabric, runbook=find_runbook("own-automation"), **bench.plan)
    run = play(world.start(people, change), time, until=world.open_prompt)
    time.advance(85 * 60)
    play(run, time, most_s=30)
    change.refresh_from_db()
    assert (change.state, out(change), take_wave(people.author, change).state) == (
        "approved",
        [],
        "held",
    )
    time.advance((hours(24) - clock.now()).total_seconds())
    take_wave(people.author, change)
    go_on(change, time, 15)
    assert take_wave(people.author, Change.objects.get()).targets == ["device:spine4"]


@pytest.mark.system
def test_the_commands_work_over_https_and_trust_no_unknown_certificate(
    people, change, client, time, tmp_path
):
    token = issue_token(people.author, "cli", "write")[1]
    take_wave(people.author, change)
    go_on(change, time, 15)
    with tls_front(client, tmp_path) as (url, certificate, serve):

        def wave(*words, **trust):
            env = {
                "PATH": os.environ["PATH"],
                "FABRICOPS_URL": url,
                "FABRICOPS_API_TOKEN": token,
                **trust,
            }
            words = [sys.executable, "-m", "fabricops", "wave", *words, str(change.pk)]
            with subprocess.Popen(
                words, env=env, cwd=CHECKOUT, stdout=PIPE, stderr=STDOUT, text=True
            ) as command:
                while command.poll() is None:
                    serve()
                return command.returncode, command.stdout.read()

        status, said = wave("next")
        assert (status, "CERTIFICATE_VERIFY_FAILED" in said) == (2, True)
        status, said = wave("next", SSL_CERT_FILE=certificate)
        assert (status, said.splitlines()[-1]) == (0, "spine4")
        go_on(change, time, 2)
        assert [wave(verb, SSL_CERT_FILE=certificate)[0] for verb in ("done", "abort")] == [0, 0]


def test_evidence_of_a_fault_does_not_bring_the_wave_back(wave, change, time):
    wave("next")
    texts = (" \n", "x" * 300_000, perftest(390).removesuffix(RULE), PORT_DOWN)
    assert [wave("done", evidence=text).exit_code for text in texts] == [2, 2, 2, 1]
    assert (go_on(change, time, 3).state, out(change)) == ("rolling-back", ["device:spine4"])


def test_only_an_operator_and_only_for_a_plan_that_says_so(wave, change, people, fabric, api):
    assert wave("next", user=people.viewer).exit_code == 2
    manual = world.draft(people, fabric, driver="manual")
    refusal = api(people.author).post("/api/v1/waves/next/", {"change": manual.pk})
    assert "own-automation" in refusal.json()["detail"]
