"""Probes through the real command driver. Its command prints a perftest output that the test wrote."""

from itertools import permutations
from types import SimpleNamespace

import pytest

from benchmarks.load.history import count_queries
from drills.runbooks.core.driver import Driver, Observation, Operation, ScheduledJob
from drills.runbooks.models import Connector
from drills.telemetry.services.baselines import baseline_from_outputs
from drills.triage.core.host_pairs import HostPair
from drills.triage.core.suspects import Outcomes, failing_hosts
from drills.triage.models import Probe, ProbeRound
from drills.triage.services import probes, rounds
from drills.triage.services.assessing import assess
from drills.triage.services.probe_hosts import hosts_of
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.server import due_work, restore_hold
from tests.drills.bench import build_in
from tests.drills.renames import rename
from tests.drills.telemetry.tools.samples import perftest
from tests.drills.triage.conftest import rail_hall
from topology.models import Job
from topology.services.engines import engine_of
from topology.services.jobs import replace_scheduled_jobs

HOSTS = [f"gpu{number:02}" for number in range(1, 9)]


class Scheduler(Driver):
    """It reserves anything, and agrees with the job list."""

    def operation(self, name):
        return Operation(arguments={"minutes": "integer"})

    def apply(self, order):
        pass

    undo = apply

    def probe(self, order):
        return Observation("applied")

    def running_jobs(self):
        return [
            ScheduledJob(job.name, job.owner, job.hosts)
            for job in Job.objects.filter(ended_at=None)
        ]


@pytest.fixture
def bench(people, rails, store, settings, monkeypatch, tmp_path):
    settings.ENABLED_DRIVERS = ["command"]
    build_in(monkeypatch, "slurm", Scheduler)
    read = ["cat", f"{tmp_path}/{{device}}-{{server}}-{{rail}}"]
    operations = {
        "bandwidth": {
            "per": "device",
            "arguments": {"server": "text", "rail": "text"},
            "read": read,
        }
    }
    Connector.objects.create(
        name="hosts", driver="command", settings={"operations": operations}
    ).fabrics.add(rails)
    Connector.objects.create(name="slurm", driver="slurm", fabric=rails, jobs_read_at=clock.now())
    baseline = baseline_from_outputs(
        people.author, rails, [store(perftest(390 + step)) for step in range(5)]
    )

    def answer(text_for):
        for host, peer in permutations(HOSTS, 2):
            for rail in ("mlx5_0", "mlx5_1"):
                (tmp_path / f"{host}-{peer}-{rail}").write_text(text_for({host, peer}, rail))

    def slow(is_slow):
        answer(lambda hosts, rail: perftest(196 if is_slow(hosts, rail) else 392, device=rail))

    def probe(**values):
        usual = {
            "name": "bandwidth",
            "connector": "hosts",
            "reading": "bandwidth",
            "baseline": baseline,
        }
        return probes.save_probe(people.author, Probe(fabric=rails), usual | values)

    slow(lambda hosts, rail: False)
    return SimpleNamespace(
        answer=answer, slow=slow, probe=probe, run=lambda p: finish(probes.start_round(None, p))
    )


def finish(probe_round):
    while not probe_round.finished_at:
        rounds.advance_round(probe_round.pk)
        probe_round.refresh_from_db()
    return probe_round


def used(probe_round):
    return {
        host
        for result in probe_round.results.exclude(output=None)
        for host in (result.host, result.peer)
    }


def test_a_link_at_half_its_bandwidth_is_found_and_named_until_it_is_mended(bench, rails):
    bench.slow(lambda hosts, rail: "gpu03" in hosts and rail == "mlx5_1")
    probe = bench.probe()
    found = bench.run(probe)
    assert (found.verdict, [suspect.links for suspect in found.suspect_list]) == (
        "failed",
        [["link:gpu03:mlx5_1"]],
    )
    assess(None, rails)
    case = rails.cases.get()
    assert (case.targets, case.recommendation) == (["link:gpu03:mlx5_1"], "replace-cable")
    assert "50% of the baseline" in case.evidence[1]["text"]

    bench.slow(lambda hosts, rail: False)
    assert bench.run(probe).verdict == "passed"
    assess(None, rails)
    assert rails.cases.get().closed_at


@pytest.mark.parametrize(
    ("kind", "is_slow"),
    [
        ("cable", lambda hosts, rail: "gpu03" in hosts and rail == "mlx5_1"),
        ("probed-host", lambda hosts, rail: "gpu03" in hosts),
        ("probe", lambda hosts, rail: rail == "mlx5_0" and min(hosts) <= "gpu04" < max(hosts)),
    ],
    ids=["cable", "host", "uplink"],
)
def test_only_a_later_pass_of_the_same_probe_closes_its_case(bench, rails, time, kind, is_slow):
    bench.slow(is_slow)
    probe, other = bench.probe(), bench.probe(name="latency")
    found = bench.run(probe)
    assess(None, rails)

    def passes(which):
        later = ProbeRound.objects.create(
            probe=which, fabric=rails, finished_at=clock.now(), verdict="passed"
        )
        for result in found.results.all():
            later.results.create(**result.pair._asdict(), verdict="passed")
        assess(None, rails)

    time.advance(30 * 86400)
    passes(other)
    assert list(rails.cases.values_list("kind", "closed_at")) == [(kind, None)]
    passes(probe)
    assert rails.cases.get().closed_at


def test_with_no_baseline_a_link_at_half_its_rate_is_still_named(bench):
    bench.slow(lambda hosts, rail: "gpu03" in hosts and rail == "mlx5_1")
    found = bench.run(bench.probe(baseline=None, specification_gbps=100))
    assert [suspect.links for suspect in found.suspect_list] == [["link:gpu03:mlx5_1"]]


def test_a_slow_uplink_is_not_blamed_on_a_host(bench):
    bench.slow(lambda hosts, rail: rail == "mlx5_0" and min(hosts) <= "gpu04" < max(hosts))
    (suspect,) = bench.run(bench.probe()).suspect_list
    assert set(suspect.links) == {"link:leaf1-0:9", "link:leaf2-0:9"}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (perftest()[:-62], "unknown"),
        ("", "unknown"),
        ("Unable to init the socket connection", "failed"),
    ],
    ids=["cut off", "empty", "failed"],
)
def test_a_broken_benchmark_neither_passes_nor_blames_a_cable(bench, text, verdict):
    bench.answer(lambda hosts, rail: text)
    found = bench.run(bench.probe(hosts="gpu[01-03]"))
    assert (found.verdict, found.suspects) == (verdict, [])


def test_only_idle_hosts_are_used_even_if_a_job_starts_midway(bench, rails):
    replace_scheduled_jobs(rails, "slurm", [ScheduledJob("1 train", "research", "gpu[01-04]")])
    started = probes.start_round(None, bench.probe())
    replace_scheduled_jobs(rails, "slurm", [ScheduledJob("1 train", "research", "gpu[01-05]")])
    assert (used(finish(started)), started.verdict) == ({"gpu06", "gpu07", "gpu08"}, "unknown")


def test_hosts_that_cannot_be_reserved_are_not_used_unless_the_reading_is_a_job(bench, monkeypatch):
    monkeypatch.setattr(Scheduler, "operation", Driver.operation)
    refused = bench.run(bench.probe(hosts="gpu[01-02]"))
    assert (refused.verdict, used(refused)) == ("unknown", set())
    assert "could not be reserved" in refused.results.first().detail
    assert bench.run(bench.probe(hosts="gpu[01-02]", runs_as_job=True)).verdict == "passed"


def test_a_stale_job_list_stops_a_round_and_skips_the_next(bench, people, time):
    probe = bench.probe(every_minutes=5)
    probes.start_due_rounds()
    time.advance(301)
    assert used(finish(probe.rounds.get())) == set()
    probes.start_due_rounds()
    assert [(each.verdict, each.note[:8]) for each in probe.rounds.all()] == [
        ("unknown", "Skipped."),
        ("unknown", "Stopped."),
    ]
    with pytest.raises(ConflictError, match="stale"):
        probes.start_round(people.author, probe)


def test_the_schedule_takes_the_hosts_in_turn(bench, time):
    probe = bench.probe(every_minutes=2, hosts_per_round=4)
    seen = []
    for _ in range(2):
        probes.start_due_rounds()
        seen.append(used(finish(probe.rounds.first())))
        probes.start_due_rounds()
        time.advance(120)
    assert (probe.rounds.count(), sorted([*seen[0], *seen[1]])) == (2, HOSTS)


def test_a_round_whose_worker_died_goes_on_without_repeating_a_benchmark(bench, time, monkeypatch):
    started = probes.start_round(None, bench.probe(hosts="gpu[01-02]"))
    started.results.filter(rail="mlx5_0").update(started_at=clock.now())
    ProbeRound.objects.update(leased_until=clock.after(60))
    monkeypatch.setattr(due_work, "publish", lambda name, pk, queue: finish(started))
    probes.start_due_rounds()
    assert not started.finished_at
    time.advance(61)
    probes.start_due_rounds()
    assert [result.verdict for result in started.results.all()] == ["unknown", "passed"]


def test_acceptance_is_a_matrix_of_racks_and_an_unmeasured_cell_does_not_pass(bench, rails):
    probe = bench.probe(pattern="racks", specification_gbps=360, baseline=None)

    def cells(probe_round):
        return [
            (cell.rack, cell.other_rack, cell.verdict, cell.lowest_gbps)
            for cell in rounds.matrix_of(probe_round)
        ]

    assert bench.run(probe).verdict == "passed"
    bench.slow(lambda hosts, rail: rail == "mlx5_1" and min(hosts) <= "gpu04" < max(hosts))
    assert cells(bench.run(probe)) == [
        ("r1", "r1", "passed", 392),
        ("r1", "r2", "failed", 196),
        ("r2", "r2", "passed", 392),
    ]
    replace_scheduled_jobs(rails, "slurm", [ScheduledJob("1 train", "research", "gpu[05-08]")])
    assert bench.run(probe).verdict == "unknown"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"hosts": "gpu99"}, "no compute host gpu99"),
        ({"reading": "speed"}, "no operation 'speed'"),
        ({"connector": "simulator"}, "not a reading"),
        ({"pattern": "racks"}, "needs the specification"),
    ],
)
def test_a_probe_that_could_not_work_is_refused(bench, values, cause):
    with pytest.raises(InputError, match=cause):
        bench.probe(**values)


def test_through_the_page_and_the_api(bench, people, rails, page, api):
    form = {
        "name": "rails",
        "pattern": "ring",
        "connector": "hosts",
        "reading": "bandwidth",
        "hosts_per_round": 2,
    }
    assert page(people.viewer).post(f"/fabrics/{rails.pk}/probes/new/", form).status_code == 403
    saved = page(people.author).post(f"/fabrics/{rails.pk}/probes/new/", form)
    client = api(people.author)
    assert client.patch(f"/api/v1{saved.url}", {"specification_gbps": 300}).status_code == 200
    started = client.post(f"/api/v1{saved.url}start/").json()
    assert client.post(f"/api/v1{saved.url}start/").status_code == 409
    rounds.advance_round(started["id"])
    assert client.post(f"/api/v1/probe-rounds/{started['id']}/stop/").json()["verdict"] == "unknown"
    results = client.get(f"/api/v1/probe-rounds/{started['id']}/results/").json()["results"]
    assert [(result["gbps"], result["verdict"]) for result in results] == [
        (392, "passed"),
        (None, "unknown"),
    ]
    assert client.post("/api/v1/probes/", form | {"fabric": rails.pk}).status_code == 201


def test_the_list_shows_each_probes_last_round_in_a_fixed_number_of_queries(
    bench, rails, people, page
):
    client, url, probe = page(people.viewer), f"/fabrics/{rails.pk}/probes/", bench.probe()
    before = count_queries(client, url)
    older, newer = (
        ProbeRound.objects.create(probe=probe, fabric=rails, finished_at=clock.now())
        for _ in range(2)
    )
    bench.probe(name="another")
    shown = client.get(url).text
    assert [
        text in shown for text in (older.get_absolute_url(), newer.get_absolute_url(), "never run")
    ] == [0, 1, 1]
    assert count_queries(client, url) <= before


def test_a_probe_s_hosts_are_named_as_anywhere_else(bench):
    assert hosts_of(bench.probe(hosts="GPU0[1-2].site.example,*8")) == ["gpu01", "gpu02", "gpu08"]


def test_a_probe_and_its_suspects_follow_a_rename(people, bench, rails):
    bench.slow(lambda hosts, rail: "gpu03" in hosts and rail == "mlx5_1")
    probe = bench.probe(hosts="gpu[01-08]")
    bench.run(probe)
    rename(people.author, rails, rail_hall(), gpu03="node3")
    assess(None, rails)
    assert "node3" in hosts_of(probe)
    assert rails.cases.get().targets == ["link:node3:mlx5_1"]
    later = ProbeRound.objects.create(
        probe=probe, fabric=rails, finished_at=clock.now(), verdict="passed"
    )
    later.results.create(host="node3", peer="gpu04", rail="mlx5_1", verdict="passed")
    assess(None, rails)
    assert rails.cases.get().closed_at


def test_no_round_starts_on_a_restored_site_until_it_is_confirmed(bench, people):
    restore_hold.begin(clock.now())
    with pytest.raises(ConflictError, match="restored from a backup"):
        probes.start_round(people.author, bench.probe())


@pytest.mark.parametrize("kind", ["crashes", "slow"])
def test_a_host_that_is_bad_on_every_rail_gets_a_case_of_its_own(
    bench, rails, people, tmp_path, kind
):
    bench.slow(lambda hosts, rail: "gpu03" in hosts)
    for path in tmp_path.glob("*gpu03*") if kind == "crashes" else ():
        path.unlink()
    probe = bench.probe()
    bench.run(probe)
    assess(None, rails)
    case = rails.cases.get()
    assert (case.subject, case.targets, case.remedies[0]) == ("gpu03", ["device:gpu03"], "cordon")
    bench.slow(lambda hosts, rail: False)
    bench.run(probe)
    assess(None, rails)
    assert rails.cases.get().closed_at


def test_a_slow_host_is_named_by_a_benchmark_that_uses_all_its_adapters(rails):
    pairs = [HostPair(host, peer, "") for host, peer in permutations(HOSTS[:4], 2)]
    (suspect,) = Outcomes(
        engine_of(rails.revision).names, {pair: "gpu03" in pair for pair in pairs}
    ).suspects()
    assert (suspect.host, suspect.ends) == ("gpu03", {("gpu03", "")})


def test_a_benchmark_that_fails_everywhere_blames_no_host():
    assert not list(
        failing_hosts([HostPair(host, peer, "") for host, peer in permutations(HOSTS, 2)], [])
    )


def test_a_retired_probe_neither_runs_nor_keeps_its_case(bench, rails, people, api, page):
    bench.slow(lambda hosts, rail: "gpu03" in hosts and rail == "mlx5_1")
    probe = bench.probe(every_minutes=5)
    bench.run(probe)
    assess(None, rails)
    assert (
        page(people.author)
        .post(f"/probes/{probe.pk}/retire/", {"reason": "Wrong flags."})
        .status_code
        == 302
    )
    assess(None, rails)
    probes.start_due_rounds()
    assert (rails.cases.get().closed_at is not None, probe.rounds.count()) == (True, 1)
    assert (
        "Wrong flags"
        in api(people.author).post(f"/api/v1/probes/{probe.pk}/start/").json()["detail"]
    )
