"""The Slurm driver, against a real slurmctld whose nodes run jobs."""

from datetime import datetime

import msgspec
import pytest

from drills.changes.services.reserving import place_reservations, release_reservations
from drills.runbooks.core.driver import AlreadyInPlaceError, NotYetError, Readout
from drills.runbooks.drivers.command import CommandDriver
from drills.runbooks.drivers.common.safeguards import mark_of
from drills.runbooks.drivers.slurm import SlurmDriver
from drills.runbooks.models import Connector
from drills.runbooks.services.control import abort
from drills.runbooks.services.scheduler import read_job_list
from drills.simulator.playback import play
from drills.triage.models import Probe
from drills.triage.services.probes import save_probe, start_round
from fabricops.common import clock
from fabricops.common.calls import DriverError
from fabricops.common.errors import InputError
from lab.processes import LabError, wait_for
from lab.slurm import slurm
from lab.ssh import sshd
from tests import world
from tests.drills.runbooks.drivers.contract import Bench, DeviceContract
from tests.drills.runbooks.drivers.product import HOSTS, leaf_is_out, start_change
from tests.drills.runbooks.drivers.rigs import (
    applied,
    cable,
    configured,
    hosts,
    order,
    recorded,
    started,
    switch,
)
from tests.drills.telemetry.tools.samples import perftest
from tests.drills.triage.test_probes import finish

TWO = hosts("gpu01", "gpu02")


@pytest.fixture
def cluster():
    with started(slurm(HOSTS)) as running:
        yield running


@pytest.fixture
def driver(cluster):
    return configured(SlurmDriver, **cluster.settings)


def out(cluster):
    return {
        name: reason
        for name, (state, reason) in cluster.nodes().items()
        if state.startswith(("drain", "down"))
    }


def set_state(cluster, node, state, reason):
    cluster.command("scontrol", "update", f"NodeName={node}", f"State={state}", f"Reason={reason}")


def start_job(cluster, nodes, name="train"):
    options = [
        "--parsable",
        f"--nodelist={nodes}",
        f"--job-name={name}",
        "--output=/dev/null",
        "--chdir=/",
    ]
    job = cluster.command("sbatch", *options, "--wrap=sleep 600").strip()
    wait_for(
        lambda: cluster.command("squeue", "-h", "-j", job, "-o", "%T").strip() == "RUNNING",
        30,
        0.05,
    )
    return job


def eviction_of(*consented):
    return msgspec.structs.replace(order("evict", *TWO), consented_jobs=consented)


class TestCordon(DeviceContract):
    @pytest.fixture
    def bench(self, cluster, driver):
        return Bench(lambda: driver, order("cordon", *TWO), lambda: bool(out(cluster)))


class TestReserve(DeviceContract):
    @pytest.fixture
    def bench(self, cluster, driver):
        def is_reserved():
            return "Nodes=gpu" in cluster.command("scontrol", "show", "reservation")

        return Bench(lambda: driver, order("reserve", *TWO, minutes=30), is_reserved)


@pytest.mark.parametrize("state", ["DRAIN", "DOWN"])
@pytest.mark.parametrize("moment", ["before", "after the snapshot", "after the cordon"])
def test_what_someone_else_took_out_is_neither_overwritten_nor_released(
    cluster, driver, state, moment
):
    def someone_acts(now):
        if now == moment:
            set_state(cluster, "gpu02", state, "bad DIMM")

    someone_acts("before")
    sent = recorded(driver, order("cordon", *TWO))
    someone_acts("after the snapshot")
    driver.apply(sent)
    someone_acts("after the cordon")
    assert (driver.probe(sent).state, out(cluster)) == (
        "applied",
        {"gpu01": mark_of(sent), "gpu02": "bad DIMM"},
    )
    driver.undo(sent)
    went_down = state == "DOWN" and moment != "before"
    assert (driver.probe(sent).state, out(cluster)) == (
        "waiting" if went_down else "absent",
        {"gpu02": "bad DIMM"},
    )
    assert "gpu02 (bad DIMM)" in driver.probe(sent).detail


def test_it_says_so_if_every_host_was_already_drained(cluster, driver):
    set_state(cluster, "gpu[01-02]", "DRAIN", "bad DIMM")
    with pytest.raises(AlreadyInPlaceError):
        driver.snapshot(order("cordon", *TWO))


@pytest.mark.parametrize("target", [*hosts("gpu99", "ALL", "gpu[03-04]", "gpu03,gpu04"), cable()])
def test_one_bad_name_drains_nothing(cluster, driver, target):
    with pytest.raises(InputError):
        driver.apply(order("cordon", *TWO, target))
    assert not out(cluster)


def test_a_cordon_waits_for_jobs_and_only_an_eviction_ends_them(cluster, driver):
    doomed, spared = start_job(cluster, "gpu[02-03]"), start_job(cluster, "gpu04")
    cordon = applied(driver, order("cordon", *TWO))
    assert driver.probe(cordon)[:2] == (
        "partial",
        "Cordoned: gpu01, gpu02. Jobs still run on gpu02.",
    )
    assert (
        configured(SlurmDriver, **cluster.settings, wait_for_jobs=False).probe(cordon).state
        == "applied"
    )
    assert driver.operation("evict").needs == "job-owner-consent"
    eviction = recorded(driver, eviction_of(f"{doomed} train", f"{spared} train"))
    assert (eviction.before, driver.probe(eviction).state) == ({"jobs": [doomed]}, "absent")
    driver.apply(eviction)
    wait_for(lambda: driver.probe(eviction).state == driver.probe(cordon).state == "applied", 60)
    assert [job.name for job in driver.running_jobs()] == [f"{spared} train"]


def test_an_eviction_spares_a_job_that_started_after_it_was_recorded(cluster, driver):
    eviction = recorded(driver, order("evict", *TWO))
    start_job(cluster, "gpu01")
    driver.apply(eviction)
    assert (driver.probe(eviction).state, len(driver.running_jobs())) == ("failed", 1)


def test_an_eviction_cancels_one_element_of_an_array_and_not_the_array(cluster, driver):
    """The element that starts last has the id of the whole array."""
    options = ["--parsable", "--array=1-3", "--job-name=sweep", "--output=/dev/null", "--chdir=/"]
    array = cluster.command("sbatch", *options, "--wrap=sleep 600").strip()
    wait_for(lambda: len(driver.running_jobs()) == 3, 30)
    jobs = {job.name: job.hosts for job in driver.running_jobs()}
    last = f"{array}_3 sweep"
    eviction = msgspec.structs.replace(order("evict", *hosts(jobs[last])), consented_jobs=(last,))
    sent = applied(driver, eviction)
    wait_for(lambda: driver.probe(sent).state == "applied", 60)
    assert {job.name for job in driver.running_jobs()} == jobs.keys() - {last}


def test_nothing_is_cancelled_while_a_job_there_has_no_consent(cluster, driver):
    agreed, other = start_job(cluster, "gpu01"), start_job(cluster, "gpu02")
    with pytest.raises(NotYetError, match=f"Nobody has agreed to end {other} train"):
        applied(driver, eviction_of(f"{agreed} train", f"{other} other-name"))
    assert len(driver.running_jobs()) == 2


def test_a_suspended_job_keeps_its_host_from_counting_as_empty(cluster, driver):
    cluster.command("scontrol", "suspend", start_job(cluster, "gpu02"))
    seen = driver.probe(applied(driver, order("cordon", *TWO)))
    assert seen[:2] == ("partial", "Cordoned: gpu01, gpu02. Jobs still run on gpu02.")


def test_hosts_that_someone_else_drained_are_not_empty_until_their_jobs_end(cluster, driver):
    start_job(cluster, "gpu02")
    set_state(cluster, "gpu[01-02]", "DRAIN", "bad DIMM")
    with pytest.raises(NotYetError, match="Jobs still run on gpu02"):
        driver.snapshot(order("cordon", *TWO))


def test_a_drain_stays_ours_when_slurm_adds_to_its_reason_and_a_node_left_down_is_not_back(
    cluster, driver
):
    """From 23.02 Slurm adds these words itself."""
    sent = applied(driver, order("cordon", *TWO))
    set_state(cluster, "gpu01", "DRAIN", f"{mark_of(sent)} : Not responding")
    set_state(cluster, "gpu02", "DOWN", f"{mark_of(sent)} : Not responding")
    driver.undo(sent)
    assert (list(out(cluster)), driver.probe(sent).state) == (["gpu02"], "waiting")
    assert "Not back in service: gpu02" in driver.probe(sent).detail
    cluster.command("scontrol", "update", "NodeName=gpu02", "State=RESUME")
    wait_for(lambda: driver.probe(sent).state == "absent", 60)


def test_a_busy_node_can_be_reserved_and_a_jobs_name_is_only_a_name(cluster, driver):
    job = start_job(cluster, "gpu[01-02]", "x\n99|eve|gpu08|y")
    assert driver.probe(applied(driver, order("reserve", *TWO, minutes=5))).state == "applied"
    assert driver.running_jobs() == [(f"{job} x 99|eve|gpu08|y", "root", "gpu[01-02]", None)]


@pytest.mark.parametrize(("limit", "minutes"), [("30", 30), ("5:00:00", 300), ("2-01:00:00", 2940)])
def test_a_jobs_end_is_its_time_limit(cluster, people, fabric, api, settings, limit, minutes):
    settings.ENABLED_DRIVERS = ["slurm"]
    cluster.command(
        "scontrol", "update", f"JobId={start_job(cluster, 'gpu01')}", f"TimeLimit={limit}"
    )
    read_job_list(
        Connector.objects.create(
            name="slurm", driver="slurm", settings=cluster.settings, fabric=fabric
        )
    )
    [job] = api(people.viewer).get("/api/v1/jobs/").json()["results"]
    left = datetime.fromisoformat(job["ends_at"]) - clock.now()
    assert left.total_seconds() / 60 == pytest.approx(minutes, abs=2)


def test_a_new_job_starts_only_where_it_can(cluster):
    driver = configured(SlurmDriver, **cluster.settings, new_job=["printenv", "SLURMD_NODENAME"])
    assert driver.read(order("new-job", *hosts("gpu03"))) == (True, "A new job ran on gpu03. gpu03")
    assert driver.read(order("new-job", switch())).ok
    set_state(cluster, "gpu03", "DRAIN", "bad DIMM")
    assert (
        not configured(SlurmDriver, **cluster.settings, deadline_s=3.9)
        .read(order("new-job", *hosts("gpu03")))
        .ok
    )
    assert not cluster.command("squeue", "--noheader", "--states=PENDING")


def test_a_probe_reserves_its_hosts_and_finds_a_job_that_the_list_lacks(
    cluster, people, fabric, settings, monkeypatch
):
    def benchmark(driver, order):
        options = ["--immediate=1", "--chdir=/", "--nodelist=gpu02", "true"]
        with pytest.raises(LabError):
            cluster.command("srun", *options)
        return Readout(True, perftest(392))

    def first_result(is_busy):
        probe_round = start_round(people.author, probe)
        if is_busy:
            start_job(cluster, "gpu02")
        finish(probe_round)
        assert "fabricops" not in cluster.command("scontrol", "show", "reservation")
        return probe_round.results.first()

    settings.ENABLED_DRIVERS = ["slurm", "command"]
    monkeypatch.setattr(CommandDriver, "read", benchmark)
    operations = {"bandwidth": {"per": "once", "read": ["true"]}}
    Connector.objects.create(
        name="hosts", driver="command", settings={"operations": operations}
    ).fabrics.add(fabric)
    read_job_list(
        Connector.objects.create(
            name="slurm", driver="slurm", settings=cluster.settings, fabric=fabric
        )
    )
    values = {"name": "p", "connector": "hosts", "reading": "bandwidth", "hosts": "gpu[01-02]"}
    probe = save_probe(people.author, Probe(fabric=fabric, specification_gbps=300), values)
    assert first_result(is_busy=False).verdict == "passed"
    assert first_result(is_busy=True).detail == "Not run: a host is no longer idle."


def test_a_slurm_that_does_not_answer_has_not_no_jobs():
    driver = configured(SlurmDriver, prefix=["false"])
    for call in (driver.running_jobs, lambda: driver.probe(order("cordon", *TWO))):
        with pytest.raises(DriverError, match="Exit status 1"):
            call()


def test_slurm_can_be_reached_over_ssh(cluster):
    prefix = [
        "env",
        f"SLURM_CONF={cluster.settings['environment']['SLURM_CONF']}",
        *cluster.settings["prefix"],
    ]
    with started(sshd()) as ssh:
        sent = applied(configured(SlurmDriver, ssh=ssh, prefix=prefix), order("cordon", *TWO))
    assert out(cluster) == {"gpu01": mark_of(sent), "gpu02": mark_of(sent)}


@pytest.mark.parametrize("ending", ["completed", "aborted"])
def test_a_change_cordons_its_hosts_and_releases_only_its_own(
    cluster, people, fabric, time, settings, ending
):
    settings.ENABLED_DRIVERS = ["slurm"]
    set_state(cluster, "gpu05", "DRAIN", "bad DIMM")
    run = start_change(people, fabric, "slurm", cluster.settings)
    world.play_confirming(run, time, people.author, until=leaf_is_out)
    assert out(cluster) == dict.fromkeys(HOSTS, mark_of(run.actions.earliest("id").order)) | {
        "gpu05": "bad DIMM"
    }
    if ending == "aborted":
        abort(people.author, run)
    world.play_confirming(run, time, people.author)
    assert (run.state, out(cluster)) == (ending, {"gpu05": "bad DIMM"})


def test_a_change_takes_nothing_out_under_a_job_and_an_abort_releases_the_drain(
    cluster, people, fabric, time, settings
):
    settings.ENABLED_DRIVERS = ["slurm"]
    job = start_job(cluster, "gpu01")
    run = start_change(people, fabric, "slurm", cluster.settings)
    world.play_confirming(run, time, people.author, until=lambda run: run.actions.exists())
    play(run, time, most_s=5)
    assert (len(out(cluster)), run.actions.get().state) == (len(HOSTS), "sent")
    abort(people.author, run)
    play(run, time)
    assert (run.state, run.actions.count(), out(cluster)) == ("aborted", 1, {})
    assert cluster.command("squeue", "--noheader", "--format=%A").split() == [job]


def test_an_approved_change_reserves_its_hosts_ahead_until_it_is_cancelled(
    cluster, people, fabric, settings, api, page, time
):
    def reservations():
        return cluster.command("scontrol", "show", "reservation")

    settings.ENABLED_DRIVERS = ["slurm"]
    connector = Connector.objects.create(
        name="slurm", driver="slurm", settings=cluster.settings, fabric=fabric
    )
    connector.fabrics.add(fabric)
    read_job_list(connector)
    plan = {
        "targets": ["leaf1"],
        "driver": "manual",
        "affected_hosts": "empty",
        "cordon_driver": "slurm",
    }
    change = world.draft(people, fabric, **plan, **world.window(2))
    client = api(people.author)
    world.approve(people, change)
    place_reservations()
    assert [
        each["is_placed"]
        for each in client.get(f"/api/v1/changes/{change.pk}/").json()["reservations"]
    ] == [True]
    release_reservations()
    assert f"fabricops-change-{change.pk}-wave-1" in reservations()
    assert "</span> reserved</span>" in page(people.viewer).get(change.get_absolute_url()).text
    options = ["--immediate=2", "--chdir=/", "--nodelist=gpu02"]
    cluster.command("srun", *options, "--time=5", "true")
    with pytest.raises(LabError):
        cluster.command("srun", *options, "--time=180", "true")
    client.post(f"/api/v1/changes/{change.pk}/cancel/", {"reason": "Not needed."})
    time.advance(10)
    release_reservations()
    assert ("fabricops" in reservations(), change.reservations.count()) == (False, 0)
