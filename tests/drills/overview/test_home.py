from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext

from drills.changes.services import approval
from drills.exercises.models import FollowUp
from drills.overview.services.first_steps import first_steps
from drills.overview.services.needs import needs_of
from drills.simulator import demo_telemetry
from drills.simulator.playback import play
from drills.telemetry.models import Alert, Slo, Source
from drills.triage.models import Case, Monitoring
from fabricops.accounts.models import User
from fabricops.common import clock
from tests import world
from tests.drills.overview.conftest import pod_hall
from topology.models import CapacityStep, Job
from topology.services import history
from topology.services.faults import report_fault


def to_do():
    return [step.name for step in first_steps() if not step.is_done]


def test_the_checklist_follows_real_progress_and_then_goes(people, page, time):
    User.objects.exclude(pk=people.admin.pk).update(is_active=False)
    client = page(people.admin)
    assert len(to_do()) == 5 and "Start with a fabric" in client.get("/").text
    fabric = world.import_fabric(people.admin)
    assert to_do()[0] == "racks-and-power" and "1 of 5 done" in client.get("/").text
    world.add_overlay(
        people.admin, fabric, "format: 1\ndevices: [{name: leaf1, needs: {rack: r1}}]"
    )
    User.objects.create_user("robot", role="operator", is_service=True)
    assert to_do()[0] == "second-person"
    User.objects.update(is_active=True)
    source = Source.objects.create(name="main", url="http://unused.invalid")
    assert to_do()[0] == "source" and f"/fabrics/{fabric.pk}/monitoring/" in client.get("/").text
    Monitoring.objects.create(fabric=fabric, source=source)
    run = world.start(people, world.draft_drill(people, fabric))
    assert to_do() == ["rehearsal"]
    play(run, time)
    assert "First steps" not in client.get("/").text


def test_it_shows_what_needs_this_person(people, fabric, page, api):
    demo_telemetry.add(people.admin, people.author, people.approver, fabric)
    Slo.objects.filter(name="demo-mfu").update(evaluated_at=None)
    run = world.start(people, world.draft(people, fabric, title="Under way"))
    waiting = approval.submit(
        people.author, world.draft(people, fabric, title="Waiting", targets=["spine5"])
    )
    shown = api(people.approver).get("/api/v1/home/").json()
    assert ([each["id"] for each in shown["runs"]], shown["to_review"][0]["id"]) == (
        [run.pk],
        waiting.pk,
    )
    assert [each["name"] for each in shown["burning_slos"]] == ["demo-bus-bandwidth", "demo-drops"]
    assert [each["name"] for each in shown["unknown_slos"]] == ["demo-mfu"]
    assert "ups" in shown["overdue_drills"][0]["drills"]["never"]
    assert needs_of(people.author).to_review == []
    text = page(people.approver).get("/").text
    assert all(
        word in text for word in ("Under way", "Waiting", "demo-drops", "demo-mfu", "never drilled")
    )


def test_no_page_makes_more_queries_with_more_data(people, pods, job, page):
    client, base = page(people.author), f"/fabrics/{pods.pk}/dashboard"
    paths = [
        "/",
        "/dashboard/",
        "/search/?q=leaf",
        f"/jobs/{job.pk}/dashboard/",
        f"{base}/",
        f"{base}/?pod=a",
    ]
    paths += [f"{base}/capacity/", f"{base}/device/?name=a1", f"{base}/link/?name=link:a1:mlx5_0"]

    def count(path):
        client.get(path)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        return len(queries)

    before = {path: count(path) for path in paths}
    for number in range(2):
        other = world.import_fabric(people.author, {**pod_hall(), "name": f"more{number}"})
        change = approval.submit(
            people.author, world.draft(people, pods, title="leaf", targets=["spine1"], floor=0.2)
        )
        report_fault(people.author, other, "device:leaf-a")
        Job.objects.create(fabric=pods, name=f"leaf{number}", owner="research", hosts="a1")
        facts = {
            "evidence": [],
            "jobs": [],
            "commands": [],
            "from_counters": False,
            "simulated": False,
        }
        about = {
            "subject": number,
            "recommendation": "cordon",
            "targets": ["device:a1"],
            "change": change,
        }
        Case.objects.create(fabric=pods, seen_at=clock.now(), **facts, **about)
    demo_telemetry.add(people.admin, people.author, people.approver, pods)
    assert {path: count(path) for path in paths} == before


def test_it_shows_each_fabrics_state_and_never_a_figure_of_an_earlier_one(
    people, fabric, page, api, time
):
    def now():
        return api(people.viewer).get("/api/v1/home/").json()["fabrics"][0]

    def watch():
        history.watch_states()
        for step in CapacityStep.objects.filter(state="pending").order_by("pk"):
            history.work_out_step(step.pk)

    assert now()["share"] is None
    watch()
    assert (now()["share"], now()["out"]) == (1, [])
    report_fault(people.author, fabric, "device:spine5", note="Its fan failed.")
    assert now()["share"] is None
    watch()
    for address in ("/", "/?part=fabrics"):
        text = page(people.viewer).get(address).text
        assert all(
            words in text
            for words in ("87.5%", "spine5", "seen by author: Its fan failed.", "Topology")
        )
    time.advance(31 * 86400)
    watch()
    assert now()["share"] is None
    assert [each["is_stale"] for each in now()["sources"]] == [True, True, True]


def test_it_shows_firing_alerts_open_cases_and_anybodys_overdue_follow_ups(
    people, fabric, page, api
):
    for name, ends_at in (("LinkFlaps", None), ("LongOver", clock.now())):
        Alert.objects.create(
            name=name, identity=name, labels={}, starts_at=clock.now(), ends_at=ends_at
        )
    facts = {
        "evidence": [],
        "jobs": [],
        "commands": [],
        "targets": [],
        "from_counters": False,
        "simulated": False,
    }
    urgent, mild = (
        Case.objects.create(
            fabric=fabric,
            seen_at=clock.now(),
            subject=each,
            title=each,
            recommendation=each,
            **facts,
        )
        for each in ("cordon", "observe")
    )
    drill, today = world.draft_drill(people, fabric).drill, clock.now().date()
    for text, days in (("Order the optic", -1), ("Not due yet", 0)):
        FollowUp.objects.create(
            drill=drill, text=text, owner=people.author, due_on=today + timedelta(days=days)
        )
    text = page(people.approver).get("/").text
    assert all(
        words in text for words in ("LinkFlaps", urgent.get_absolute_url(), "Order the optic")
    )
    assert not any(words in text for words in ("LongOver", "Not due yet"))
    shown = api(people.approver).get("/api/v1/home/").json()
    assert (shown["open_cases"], shown["firing_alert_count"]) == ([urgent.pk, mild.pk], 1)
    assert (len(shown["overdue_follow_ups"]), shown["follow_ups"]) == (1, [])
