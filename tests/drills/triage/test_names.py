"""Triage takes a name as the resolver does, shows those that it cannot place, and follows a rename."""

from drills.triage.core.observations import Observations
from drills.triage.models import Monitoring
from drills.triage.services.assessing import assess
from drills.triage.services.cases import raise_change
from tests.drills.renames import rename
from tests.drills.telemetry.tools import samples
from tests.drills.triage.conftest import rail_hall
from topology.services.revisions import restart_design

UP, SLOW = ("Active", 400, "InfiniBand"), ("Active", 200, "InfiniBand")


def open_cases(fabric, kind):
    return list(fabric.cases.filter(kind=kind, closed_at=None))


def test_a_case_stays_one_case_through_a_rename(people, rails, store):
    store(samples.ibstat(UP, SLOW), "gpu03")
    store("NCCL INFO Using network Socket\n", "gpu03")
    assess(None, rails)
    before = set(rails.cases.all())
    rename(people.author, rails, rail_hall(), gpu03="node3")
    assess(None, rails)
    assert set(rails.cases.all()) == before
    assert {(case.subject, *case.targets, case.closed_at) for case in rails.cases.all()} == {
        ("link:node3:mlx5_1", "link:node3:mlx5_1", None),
        ("node3", "device:node3", None),
    }


def test_a_renamed_host_without_counters_keeps_its_case_open(people, rails):
    seen = Observations({"gpu03": {"timeouts": [5, 5, 5]}}, reporting={"gpu03"})
    assess(None, rails, simulated=(Monitoring(), seen))
    rename(people.author, rails, rail_hall(), gpu03="node3")
    assess(None, rails, simulated=(Monitoring(), Observations()))
    assert [(case.subject, case.targets) for case in open_cases(rails, "distress")] == [
        ("node3", ["device:node3"])
    ]


def test_two_cases_of_one_host_under_its_two_names_become_one(people, rails, store):
    store("NCCL INFO Using network Socket\n", "gpu03")
    assess(None, rails)
    twin = rails.cases.get()
    twin.pk, twin.subject = None, "node3"
    twin.save()
    assert len(open_cases(rails, "tcp-fallback")) == 2
    rename(people.author, rails, rail_hall(), gpu03="node3")
    assess(None, rails)
    assert [case.subject for case in open_cases(rails, "tcp-fallback")] == ["node3"]


def test_a_change_from_an_older_case_takes_the_new_name(people, rails, store):
    store(samples.ibstat(UP, SLOW), "gpu03")
    assess(None, rails)
    rename(people.author, rails, rail_hall(), gpu03="node3")
    assert raise_change(people.author, rails.cases.get()).targets == ["link:node3:mlx5_1"]


def test_errors_are_seen_to_rise_across_a_rename(people, rails, store):
    for hours_ago, switch, count in ((48, "leaf2-1", 12), (24, "leaf2-1", 90), (0, "tor21", 400)):
        store(
            samples.ibqueryerrors(f"[SymbolErrorCounter == {count}]", switch, 3),
            hours_ago=hours_ago,
        )
    rename(people.author, rails, rail_hall(), **{"leaf2-1": "tor21"})
    assess(None, rails)
    assert [case.recommendation for case in open_cases(rails, "cable")] == ["replace-cable"]


def test_an_adapter_is_traced_under_its_other_name(people, rails, store):
    hall = rail_hall()
    for link in hall["links"]:
        link["a_port"] = {"mlx5_0": "HCA-1", "mlx5_1": "HCA-2"}.get(link["a_port"], link["a_port"])
    rename(people.author, rails, hall)
    restart_design(people.author, rails, None)
    rails.refresh_from_db()
    store(samples.ibstat(UP, SLOW), "gpu03")
    assess(None, rails)
    assert [case.targets for case in open_cases(rails, "cable")] == [["link:gpu03:HCA-2"]]


def test_an_output_of_an_unknown_host_is_pointed_out(people, rails, store, page):
    store(samples.ibstat(UP, SLOW), "gpu99")
    assess(None, rails)
    assert "gpu99" in page(people.viewer).get(f"/fabrics/{rails.pk}/triage/").text


def test_unknown_names_in_prometheus_are_shown_though_no_host_is_missing(people, rails, page):
    seen = Observations(
        reporting={f"gpu{number:02}" for number in range(1, 9)}, strangers={"gpu99:9100"}
    )
    assess(None, rails, simulated=(Monitoring(), seen))
    assert "gpu99:9100" in page(people.viewer).get(f"/fabrics/{rails.pk}/triage/").text
