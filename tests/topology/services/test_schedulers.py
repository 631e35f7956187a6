"""What schedulers report: jobs with their ends, and NVLink domains."""

from datetime import timedelta

from fabricops.common import clock
from tests import world
from tests.drills.renames import rename
from topology.core.scheduled_job import ScheduledJob
from topology.models import Job
from topology.services.engines import engine_of
from topology.services.jobs import replace_scheduled_jobs
from topology.services.overlays import add_overlay, note_nvlink_domains, remove_overlay


def running():
    return dict(Job.objects.filter(ended_at=None).values_list("name", "hosts"))


def test_a_jobs_end_is_shown_and_follows_its_limit_but_not_the_jitter(people, fabric, page, time):
    def stored_after(end):
        replace_scheduled_jobs(fabric, "slurm", [ScheduledJob("1 train", "ada", "gpu01", end)])
        return Job.objects.get().ends_at

    end = clock.now().replace(year=2041)
    assert stored_after(end) == stored_after(end + timedelta(seconds=2)) == end
    assert "2041" in page(people.viewer).get(f"/fabrics/{fabric.pk}/jobs/").text
    assert stored_after(end + timedelta(hours=1)) == end + timedelta(hours=1)
    assert stored_after(None) is None


def test_two_clusters_with_a_job_of_one_name_keep_both(fabric):
    for _ in range(2):
        replace_scheduled_jobs(fabric, "east", [ScheduledJob("lab/train", "lab", "gpu01")])
        replace_scheduled_jobs(fabric, "west", [ScheduledJob("lab/train", "lab", "gpu09")])
    assert running() == {"lab/train": "gpu01", "lab/train (west)": "gpu09"}
    replace_scheduled_jobs(fabric, "east", [])
    replace_scheduled_jobs(fabric, "west", [ScheduledJob("lab/train", "lab", "gpu09")])
    assert (running(), Job.objects.count()) == ({"lab/train (west)": "gpu09"}, 2)


def test_long_names_that_begin_alike_stay_two_jobs(fabric):
    replace_scheduled_jobs(
        fabric, "east", [ScheduledJob("x" * 300 + host, "lab", host) for host in ("gpu01", "gpu02")]
    )
    assert sorted(running().values()) == ["gpu01", "gpu02"]


def report(fabric, **domains):
    """The hosts that then have an NVLink domain."""
    note_nvlink_domains(fabric.pk, "cluster", domains)
    fabric.refresh_from_db()
    devices = engine_of(fabric.revision).fabric.devices
    return {
        device.name: device.needs["nvlink"][0] for device in devices if "nvlink" in device.needs
    }


def test_only_a_change_of_membership_makes_a_revision(fabric):
    both = {"gpu01": "a.1", "gpu02": "a.1"}
    assert report(fabric, GPU01="a.1", gpu02="a.1", elsewhere="z.1") == both
    revisions = fabric.revisions.count()
    assert (
        report(fabric, **both)
        == report(fabric, gpu02="a.1", elsewhere="z.2")
        == report(fabric)
        == both
    )
    assert fabric.revisions.count() == revisions
    assert report(fabric, gpu02="b.1") == {"gpu01": "a.1", "gpu02": "b.1"}
    assert (fabric.revisions.count(), fabric.overlays.count(), fabric.faults.count()) == (
        revisions + 1,
        1,
        0,
    )


def test_a_persons_later_overlay_wins_and_removing_the_schedulers_starts_afresh(people, fabric):
    report(fabric, gpu01="a.1", gpu02="a.1")
    own = b'{"devices": [{"name": "gpu03", "needs": {"nvlink": ["mine"]}}]}'
    add_overlay(people.author, fabric, own, "nvlink-domains.json")
    assert report(fabric, gpu03="a.1") == {"gpu01": "a.1", "gpu02": "a.1", "gpu03": "mine"}
    remove_overlay(people.author, fabric.overlays.get(is_from_schedulers=True))
    assert report(fabric, gpu02="a.1") == {"gpu02": "a.1", "gpu03": "mine"}


def test_a_renamed_host_keeps_its_domain_while_its_label_is_absent(people, fabric):
    report(fabric, gpu01="a.1", gpu02="a.1")
    rename(people.author, fabric, world.hall(), gpu01="node1")
    revision = fabric.revision
    assert (report(fabric, node1="a.1"), fabric.revision) == (
        {"node1": "a.1", "gpu02": "a.1"},
        revision,
    )
    assert report(fabric, gpu02="b.1") == {"node1": "a.1", "gpu02": "b.1"}
