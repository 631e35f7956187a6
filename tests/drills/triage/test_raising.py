import pytest

from drills.changes.models import Change
from drills.changes.services import approval, planning
from drills.changes.services.consents import missing_consents
from drills.runbooks.models import Run
from drills.simulator.playback import play
from drills.telemetry.services.baselines import upload_baseline
from drills.triage.core.cases import REMEDIES
from drills.triage.core.observations import Observations
from drills.triage.models import Case, Monitoring
from drills.triage.services.assessing import assess
from drills.triage.services.cases import raise_change
from drills.triage.services.records import remedies_tried
from fabricops.accounts.models import Team
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from tests import world
from topology.models import Job
from topology.services.jobs import end_job, save_job


@pytest.fixture
def cases(people, fabric):
    """A cordon and a dead exporter, by recommendation. Tests that need real ones clear their mark."""
    for function in ("network", "server"):
        Team.objects.create(name=f"{function} team", function=function, contact="#ops").members.add(
            people.admin
        )
    job = save_job(
        people.author,
        Job(fabric=fabric),
        {"name": "train", "owner": "research", "hosts": "gpu[01-04]"},
    )
    hosts = {f"gpu{number:02}" for number in range(1, 33)} - {"gpu02"}
    seen = Observations(
        {"gpu01": {"timeouts": [5, 5, 5]}}, {"gpu02": {"node": False}}, hosts, {"train": 0.2}
    )
    assess(people.author, fabric, simulated=(Monitoring(), seen))
    end_job(people.author, job)
    return {case.recommendation: case for case in fabric.cases.all()}


def real(case):
    Case.objects.filter(pk=case.pk).update(simulated=False)
    return Case.objects.get(pk=case.pk)


def operations(change):
    return [step["operation"] for step in change.steps if "id" in step]


def test_a_recommendation_acts_on_nothing_and_a_click_only_drafts(people, cases):
    assert not Change.objects.exists()
    change = raise_change(people.author, real(cases["cordon"]))
    assert (change.state, change.driver, change.targets) == ("draft", "manual", ["device:gpu01"])
    assert operations(change)[0] == "cordon"
    assert [step["team"] for step in change.steps if "team" in step] == [
        "network team",
        "server team",
    ]
    assert not Run.objects.exists()


def test_a_cordon_can_be_carried_out_and_is_then_remembered(people, fabric, cases, time):
    now = int(clock.now().timestamp())
    trace = "time,value\n" + "".join(f"{now - age},100\n" for age in range(20))
    baseline = upload_baseline(people.author, fabric, trace.encode(), "trace.csv")
    change = raise_change(people.author, real(cases["cordon"]))
    change = planning.edit_change(people.author, change, {"baseline": baseline})
    run = world.play_confirming(world.start(people, change), time, people.admin)
    assert (run.state, remedies_tried(fabric)) == ("completed", {"gpu01": {"cordon"}})


@pytest.mark.parametrize("remedy", ["reboot", "replace-host"])
def test_a_reboot_or_a_replacement_needs_written_approval(people, cases, remedy):
    change = raise_change(people.author, real(cases["cordon"]), remedy)
    assert [step["needs"] for step in change.steps if step.get("needs")] == ["written-approval"]
    assert missing_consents(change)


def test_a_dead_exporter_s_change_cordons_nothing(people, cases, time):
    with pytest.raises(InputError, match="choose from: restart-exporter"):
        raise_change(people.author, cases["restart-exporter"], "cordon")
    change = raise_change(people.author, cases["restart-exporter"])
    assert operations(change) == []
    run = world.start(people, change)
    play(run, time)
    assert (run.state, run.simulated) == ("completed", True)


@pytest.mark.parametrize("remedy", [name for name in REMEDIES if name != "isolate-cable"])
def test_every_remedy_makes_a_complete_plan(people, cases, remedy):
    target = "link:gpu01:1" if "cable" in remedy else "device:gpu01"
    Case.objects.filter(pk=cases["cordon"].pk).update(recommendation=remedy, targets=[target])
    change = raise_change(people.author, Case.objects.get(pk=cases["cordon"].pk))
    assert approval.submit(people.author, change).state == "submitted"


def test_a_real_cable_soaks_for_as_long_as_its_runbook_says(people, cases):
    Case.objects.filter(pk=cases["cordon"].pk).update(
        recommendation="replace-cable", targets=["link:spine4:1"]
    )
    assert raise_change(people.author, real(cases["cordon"])).observe_s == 600


def test_two_clicks_leave_one_draft(people, cases):
    case, same = cases["cordon"], Case.objects.get(pk=cases["cordon"].pk)
    with pytest.raises(ForbiddenError):
        raise_change(people.viewer, case)
    raise_change(people.author, case)
    for second_click in (case, same):
        with pytest.raises(ConflictError):
            raise_change(people.author, second_click)
    assert Change.objects.filter(state="draft").count() == 1
