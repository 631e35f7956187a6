from drills.simulator import demo_triage
from drills.simulator.demo_fabric import demo_fabric
from drills.telemetry.models import Source
from drills.triage.services import assessing
from tests.drills.telemetry.tools import samples
from tests.programs import free_port
from topology.core.formats import Reading
from topology.models import Job
from topology.services.jobs import save_job
from topology.services.revisions import create_fabric


def test_the_demo_shows_a_simulated_case_of_each_kind(people, page):
    fabric = create_fabric(people.author, Reading(demo_fabric(), "fabric"), "demo").fabric
    for name, hosts in (("pretrain", "gpu[001-096]"), ("finetune", "gpu[097-112]")):
        save_job(
            people.author, Job(fabric=fabric), {"name": name, "owner": "research", "hosts": hosts}
        )
    demo_triage.add(people.admin, people.author, fabric)
    cases = list(fabric.cases.all())
    assert {(case.kind, case.recommendation) for case in cases} == {
        ("distress", "observe"),
        ("distress", "cordon"),
        ("monitoring", "restart-exporter"),
        ("cable", "replace-cable"),
        ("tcp-fallback", "mend-host"),
        ("subnet-manager", "mend-subnet-manager"),
    }
    assert "link:gpu118:3" in {case.subject for case in cases}
    assert all(record.simulated for record in [*cases, *fabric.tool_outputs.all()])
    probe = fabric.probes.get()
    urls = [record.get_absolute_url() for record in (*cases, probe, probe.rounds.get())]
    client = page(people.viewer)
    for url in [*urls, "/triage/", f"/fabrics/{fabric.pk}/probes/"]:
        assert "status-simulated" in client.get(url, follow=True).text, url


def test_from_an_output_to_a_draft_in_the_pages(people, rails, store, page):
    client, url = page(people.author), f"/fabrics/{rails.pk}/triage/"
    assert "never assessed" in client.get(url).text
    store(samples.ibstat(("Active", 200, "InfiniBand")), "gpu03")
    store(samples.ibqueryerrors(node="<b>leaf</b>"))
    assert page(people.viewer).post(f"{url}assess/").status_code == 403
    shown = client.post(f"{url}assess/", follow=True).text
    assert ("No Prometheus is set" in shown, "&lt;b&gt;leaf" in shown, "status-good" in shown) == (
        True,
        True,
        False,
    )
    case = rails.cases.get(recommendation="replace-cable")
    assert "This is a draft" in client.post(f"/cases/{case.pk}/raise/", follow=True).text


def test_from_an_output_to_a_draft_in_the_api(people, rails, store, api):
    client = api(people.author)
    store(samples.ibstat(("Active", 200, "InfiniBand")), "gpu03")
    assert client.post("/api/v1/assessments/", {"fabric": rails.pk}).json()["is_stale"]
    (case,) = client.get("/api/v1/cases/?open=true").json()["results"]
    assert api(people.viewer).post(f"/api/v1/cases/{case['id']}/raise/").status_code == 403
    change = client.post(f"/api/v1/cases/{case['id']}/raise/").json()["change"]
    assert client.get(f"/api/v1/changes/{change}/").json()["targets"] == ["link:gpu03:mlx5_0"]


def test_monitoring_is_checked_scheduled_and_reports_a_prometheus_that_is_down(
    people, rails, api, time, monkeypatch
):
    source = Source.objects.create(name="gone", url=f"http://127.0.0.1:{free_port()}")
    client, values = api(people.author), {"fabric": rails.pk, "source": source.pk}
    assert (
        "matchers"
        in client.post("/api/v1/monitoring/", values | {"matchers": "a=b}"}).json()["fields"]
    )
    assert client.post("/api/v1/monitoring/", values).status_code == 201
    published = []
    monkeypatch.setattr(assessing, "publish", lambda *message: published.append(message))
    for seconds in (0, 299, 1):
        time.advance(seconds)
        assessing.publish_due_assessments()
    assert published == [("triage.assess", rails.pk)] * 2
    assert "does not answer" in assessing.assess(None, rails).problems[0]


def test_the_overview_does_not_pass_off_unread_counters_as_no_cases(people, rails, fabric, page):
    assessing.assess(None, rails)
    assert "no fresh counters" in page(people.viewer).get("/triage/").text
