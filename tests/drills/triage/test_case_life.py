"""When a case opens, returns and is dismissed."""

import pytest

from drills.overview.services.part_details import surroundings
from drills.telemetry.models import Source
from drills.telemetry.services.outputs import withdraw_output
from drills.triage.core.observations import Observations
from drills.triage.core.ports import PortName
from drills.triage.models import Monitoring
from drills.triage.services.assessing import assess
from drills.triage.services.cases import raise_change
from tests import world
from tests.drills.telemetry.tools import samples
from tests.drills.triage.conftest import rail_hall
from topology.models import Fault

UP, SLOW = ("Active", 400, "InfiniBand"), ("Active", 200, "InfiniBand")
REASON = {"reason": "It is a spare."}


def open_cases(fabric, seen=None):
    assess(None, fabric, simulated=(Monitoring(), seen) if seen else None)
    return list(fabric.cases.filter(closed_at=None))


def down(fabric, *ends):
    for end in ends:
        Fault.objects.create(
            fabric=fabric, name=f"link:{end}", origin="source", seen_by="prometheus"
        )


def test_a_port_that_is_down_keeps_its_case_and_its_host_is_not_quiet(people, rails, time):
    down(rails, "gpu03:mlx5_1")
    time.advance(3600)
    quiet = Observations(
        {host: {"link-downs": [0, 0, 0]} for host in ("gpu03", "gpu04")},
        reporting={"gpu03", "gpu04"},
    )
    (case,) = (each for each in open_cases(rails, quiet) if each.kind == "cable")
    assert case.title.endswith("the link is down")
    assert {row.host: row.state for row in rails.assessment.ranked_hosts[-2:]} == {
        "gpu03": "port-down",
        "gpu04": "quiet",
    }
    assert raise_change(people.author, case).targets == ["link:gpu03:mlx5_1"]
    rails.faults.update(cleared_at=world.START)
    assert case not in open_cases(rails)


def test_a_host_with_every_port_down_is_one_case_and_no_cables(rails):
    down(rails, "gpu03:mlx5_0", "gpu03:mlx5_1")
    assert [(case.targets, case.remedies) for case in open_cases(rails)] == [(["device:gpu03"], [])]


def test_a_case_that_returns_keeps_its_change_and_a_draft_is_called_one(
    people, rails, store, time, api, page
):
    store(samples.ibstat(UP, SLOW), "gpu03")
    (case,) = open_cases(rails)
    change = raise_change(people.author, case)
    for second, expected in ((UP, []), (SLOW, [(case, change)])):
        time.advance(60)
        store(samples.ibstat(UP, second), "gpu03")
        assert [(each, each.change) for each in open_cases(rails)] == expected
    assert api(people.author).post(f"/api/v1/cases/{case.pk}/raise/").status_code == 409
    assert api(people.author).post(f"/api/v1/cases/{case.pk}/dismiss/", REASON).status_code == 409
    assert [each.change_state for each in surroundings(rails).cases] == ["draft"]


def test_a_withdrawn_output_takes_its_case_with_it(people, rails, store):
    output = store(samples.ibstat(UP, SLOW), "gpu03")
    assert open_cases(rails)
    withdraw_output(people.author, output, "It was of gpu30.")
    assert not open_cases(rails)


@pytest.mark.parametrize(("host", "count"), [("gpu03", 1), ("laptop", 0)])
def test_a_host_outside_the_fabric_opens_no_case(rails, store, host, count):
    store(samples.ibstat(("Initializing", 400, "InfiniBand")), host)
    assert len(open_cases(rails)) == count
    assert ("laptop" in " ".join(rails.assessment.problems)) == (host == "laptop")


def test_a_dismissed_case_returns_only_when_it_is_worse_or_new(
    people, rails, store, time, api, page
):
    store(samples.ibqueryerrors("[SymbolErrorCounter == 50]", "leaf1-1", 3))
    (case,) = open_cases(rails)
    path, client = f"/api/v1/cases/{case.pk}/", api(people.author)
    assert api(people.viewer).post(f"{path}dismiss/", REASON).status_code == 403
    assert client.post(f"{path}dismiss/", REASON).json()["dismissed_reason"] == REASON["reason"]
    assert client.post(f"{path}reopen/").json()["closed_at"] is None
    page(people.author).post(f"/cases/{case.pk}/dismiss/", REASON)
    assert not open_cases(rails)
    assert REASON["reason"] in page(people.viewer).get(f"/fabrics/{rails.pk}/triage/").text
    down(rails, "gpu03:mlx5_1")
    (worse,) = open_cases(rails)
    assert (worse.subject, worse.recommendation) == (case.subject, "replace-cable")
    assert client.post(f"{path}reopen/").status_code == 409

    client.post(f"/api/v1/cases/{worse.pk}/dismiss/", REASON)
    rails.faults.update(cleared_at=world.START)
    rails.tool_outputs.update(withdrawn_at=world.START)
    assert not open_cases(rails)
    down(rails, "gpu03:mlx5_1")
    assert len(open_cases(rails)) == 1


def test_adapters_that_the_resolver_cannot_place_are_asked_about_once(people, api, page):
    hall = rail_hall()
    for link in hall["links"]:
        link["a_port"] = {"mlx5_0": "HCA-1", "mlx5_1": "HCA-2"}.get(link["a_port"], link["a_port"])
    fabric = world.import_fabric(people.author, hall)
    ports = [
        PortName(f"gpu0{host}", name, "1")
        for host in range(1, 9)
        for name in ("mlx5_0", "ibp9s0", "storage0")
    ]
    seen = Observations(adapters=ports, link_gbps={PortName("gpu03", "ibp9s0", "1"): 200})
    assessment = assess(None, fabric, simulated=(Monitoring(), seen))
    asked = [(each.name, len(each.hosts), each.free_ports) for each in assessment.adapter_list]
    assert asked == [("ibp9s0", 8, ["HCA-2"]), ("storage0", 8, ["HCA-2"])]
    path = f"/api/v1/assessments/{assessment.pk}/adapters/"
    for wrong in ({"ibp9s0": "HCA-1"}, {"ibp9s0": "HCA-2", "storage0": "HCA-2"}, {}):
        assert api(people.author).post(path, {"ports": wrong}).status_code == 400
    assert (
        page(people.author)
        .post(f"/fabrics/{fabric.pk}/triage/adapters/", {"ibp9s0": "HCA-2"})
        .status_code
        == 302
    )
    fabric.refresh_from_db()
    assert assess(None, fabric, simulated=(Monitoring(), seen)).adapter_list == []
    assert fabric.cases.get(kind="cable").targets == ["link:gpu03:HCA-2"]


@pytest.mark.parametrize("wrong", [{"job_query": "sum(("}, {"matchers": 'cluster=~"a("'}])
def test_monitoring_with_malformed_promql_is_refused(people, rails, api, wrong):
    source = Source.objects.create(name="site", url="http://127.0.0.1:9")
    reply = api(people.author).post(
        "/api/v1/monitoring/", {"fabric": rails.pk, "source": source.pk, **wrong}
    )
    assert reply.json()["fields"].keys() == wrong.keys()
