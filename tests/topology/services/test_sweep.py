import pytest

from fabricops.server import due_work
from tests import world
from tests.topology.steps import capture
from topology.api.revisions import AnalysisSerializer
from topology.models import Analysis, SweepPart
from topology.services import analysis
from topology.services.analysis import wake_stalled
from topology.services.settings import save_settings


class Killed(BaseException):
    pass


def kill(*arguments):
    raise Killed


@pytest.fixture
def parts(people, monkeypatch):
    monkeypatch.setattr(analysis, "DOMAINS_PER_PART", 30)
    return list(capture(people.author, world.hall()).revision.analysis.parts.order_by("start"))


def test_parts_add_up_in_any_order_and_only_once(parts):
    for part in [*reversed(parts), parts[0]]:
        assert Analysis.objects.get().state == "running" or part == parts[0]
        analysis.sweep_part(part.pk)
    done = Analysis.objects.get()
    assert (len(parts), done.state, done.done, done.results.count()) == (3, "done", 83, 83)
    assert done.count_by_kind == {"leaf": 4, "spine": 8, "link": 64, "power": 4, "ups": 3}
    assert done.count_by_verdict == {"outage": 36, "drain-jobs": 1, "degraded": 40, "healthy": 6}
    assert done.results.first().kind == "leaf"


def test_a_part_whose_message_was_lost_is_sent_again(parts, time, woken):
    analysis.sweep_part(parts[0].pk)
    wake_stalled()
    assert woken == []
    time.advance(due_work.WAKE_AGAIN_S)
    wake_stalled()
    wake_stalled()
    assert sorted(woken) == [("topology.sweep_part", part.pk) for part in parts[1:]]


def test_a_part_whose_worker_died_is_taken_up_after_its_lease(parts, time, woken, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(analysis, "_compute", kill)
        analysis.sweep_part(parts[0].pk)
    for part in parts:
        analysis.sweep_part(part.pk)
    assert AnalysisSerializer(Analysis.objects.get()).data["progress"] == {
        "stage": "Analysing failure domains",
        "done": 53,
        "total": 83,
    }
    time.advance(analysis.LEASE_S)
    wake_stalled()
    [(_, pk)] = woken
    analysis.sweep_part(pk)
    assert (Analysis.objects.get().state, Analysis.objects.get().results.count()) == ("done", 83)


def test_a_part_that_kills_every_worker_fails_the_analysis_until_it_is_restarted(
    parts, people, page
):
    SweepPart.objects.update(attempts=due_work.MAX_ATTEMPTS)
    analysis.sweep_part(parts[0].pk)
    revision, client = Analysis.objects.get().revision, page(people.author)
    assert "out of memory" in client.get(f"/fabrics/{revision.fabric_id}/failures/").text
    client.post(f"/revisions/{revision.pk}/analyse/")
    revision.refresh_from_db()
    assert world.analysed(revision).analysis.state == "done"


def test_another_floor_gives_other_verdicts(fabric, people):
    revision = world.analysed(save_settings(people.admin, fabric, {"floor": 0.9}).revision)
    assert revision.analysis.results.get(name="device:spine1").verdict == "drain-jobs"


def as_if_storage_was_not_counted(row):
    del row.healthy["storage_lost"]
    row.save()


def test_a_sweep_that_did_not_count_storage_is_redone_once(fabric, people, page):
    old = Analysis.objects.get()
    as_if_storage_was_not_counted(old)
    assert (
        "did not count the loss of storage"
        in page(people.author).get(f"/fabrics/{fabric.pk}/failures/").text
    )
    analysis.redo_outdated()
    new = Analysis.objects.get()
    assert (new.state, new.results.count()) == ("running", 0)
    world.analysed(new.revision)
    analysis.redo_outdated()
    assert Analysis.objects.get(state="done").pk == new.pk != old.pk


def test_a_sweep_that_an_upgrade_interrupted_starts_again(parts):
    analysis.sweep_part(parts[0].pk)
    as_if_storage_was_not_counted(Analysis.objects.get())
    analysis.sweep_part(parts[1].pk)
    assert Analysis.objects.get().results.count() == 0
