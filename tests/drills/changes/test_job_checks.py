from drills.changes.core.wave_checks import JobFacts, check_jobs
from drills.changes.core.waves import PlannedWave
from tests.topology.core.planner.fabrics import clos
from topology.core.failures import INTACT
from topology.core.jobs import PlacedJob


def test_only_the_most_slowed_of_many_jobs_are_named():
    pairs = [(f"gpu1{host}", f"gpu2{host}") for host in range(1, 13)]
    jobs = tuple(PlacedJob(name=hosts[0], hosts=hosts, communication_share=0.3) for hosts in pairs)
    facts = JobFacts(1, PlannedWave(("device:spine1",)), INTACT, jobs, (), jobs_must_be_gone=True)
    *named, rest = check_jobs(clos(leaves=2, hosts=12), facts)
    assert [check.status for check in named] == ["note"] * 10
    assert rest.reason == "It also slows 2 other jobs, to no less than 75% of the bandwidth."
