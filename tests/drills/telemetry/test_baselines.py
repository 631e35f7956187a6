import pytest

from drills.telemetry.core.distributions import MeasuredValue, Quantity, distributions_of
from drills.telemetry.services.baselines import approve_baseline, baseline_from_outputs
from drills.telemetry.services.comparing import compare
from drills.telemetry.services.outputs import store_output
from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from tests import world
from tests.drills.telemetry.samples import (
    RULE,
    benchmark,
    perftest,
    rails_baseline,
    trace,
    trace_baseline,
)
from topology.services.faults import report_fault

DAY_S = 86_400


def test_percentiles():
    (whole,) = distributions_of(MeasuredValue(Quantity("rate"), value) for value in range(101))
    assert (whole.count, whole.p5, whole.p50, whole.p95, whole.p99) == (101, 5, 50, 95, 99)


@pytest.mark.parametrize(
    ("values", "lower_is_better", "weak"),
    [
        ([100, 50], False, ["1"]),
        ([100, 50], True, ["0"]),
        ([99, 101, 50, 52], False, ["2", "3"]),
        ([98, 100], False, []),
    ],
)
def test_weak_members_do_not_become_the_norm(values, lower_is_better, weak):
    quantity = Quantity("x", lower_is_better=lower_is_better)
    found = distributions_of(
        MeasuredValue(quantity, value, rail=str(rail)) for rail, value in enumerate(values)
    )
    assert [each.name for each in found if each.is_weak] == weak


def test_one_weak_rail_stands_out_at_the_size_that_shows_it(people, fabric):
    found = rails_baseline(people, fabric, weak=2).distribution_list
    assert {each.quantity.size_bytes for each in found} == {65536}
    assert {each.label for each in found if each.is_weak} == {
        "rail mlx5_2",
        *(f"path gpu0{host} mlx5_2 → gpu09" for host in (1, 2, 3)),
    }


def test_a_path_at_half_its_bandwidth_is_named(people, fabric):
    baseline = rails_baseline(people, fabric)
    assert compare(baseline, [benchmark(fabric, 388)]).verdict == "within"
    comparison = compare(
        baseline, [benchmark(fabric, 388), benchmark(fabric, 195, "gpu02", device="mlx5_1")]
    )
    assert comparison.verdict == "worse"
    assert [each.name for each in comparison.worse if each.scope == "path"] == [
        "gpu02 mlx5_1 → gpu09"
    ]


def test_a_rail_that_was_weak_is_not_passed_for_staying_weak(people, fabric):
    comparison = compare(
        rails_baseline(people, fabric, weak=2), [benchmark(fabric, 300, device="mlx5_2")]
    )
    assert "rail" in {each.scope for each in comparison.worse}


def test_unlike_contexts_say_so(people, fabric, time):
    baseline = rails_baseline(people, fabric)
    time.advance(60)
    report_fault(people.author, fabric, "device:spine1")
    world.add_overlay(people.author, fabric, "devices: [{name: spine2, needs: {rack: r9}}]")
    comparison = compare(baseline, [benchmark(fabric, 390, mtu=1024)])
    assert comparison.verdict == "unlike"
    assert comparison.unlike == [
        "setting Mtu was 4096[B], and is 1024[B]",
        "maintenance was none, and is device:spine1 down",
        "topology version was 1, and is 2",
    ]


def test_what_cannot_be_judged_is_unknown(people, fabric, time):
    baseline = rails_baseline(people, fabric)
    cut_off = store_output(None, fabric, perftest(390).removesuffix(RULE).encode(), "bw.txt")
    doubtful = [
        cut_off,
        benchmark(fabric, 390, size=4096),
        benchmark(fabric, 390, provenance="simulated"),
    ]
    time.advance(8 * DAY_S)
    assert [compare(baseline, [each]).verdict for each in [*doubtful, benchmark(fabric, 390)]] == [
        "unknown"
    ] * 4
    with pytest.raises(InputError, match="cannot show what healthy is"):
        baseline_from_outputs(people.author, fabric, [cut_off])


def test_a_panel_of_errors_is_worse_when_it_rises(people, fabric):
    def panel(value):
        rows = "".join(f"2026-03-10 08:0{minute}:00,{value}\n" for minute in range(6))
        return store_output(None, fabric, f"Time,symbol errors\n{rows}".encode(), "panel.csv")

    baseline = baseline_from_outputs(people.author, fabric, [panel(0)])
    assert [compare(baseline, [panel(value)]).verdict for value in (0, 5)] == ["within", "worse"]


def test_another_person_approves_it_and_it_ages(people, fabric, time):
    baseline, late = trace_baseline(people.approver, fabric), trace_baseline(people.author, fabric)
    for user in (people.approver, people.author):
        with pytest.raises(ForbiddenError):
            approve_baseline(user, baseline)
    assert baseline.state == "unapproved"
    assert approve_baseline(people.second, baseline).state == "approved"
    time.advance(8 * DAY_S)
    assert baseline.state == "stale"
    with pytest.raises(ConflictError, match="too old"):
        approve_baseline(people.second, late)


def test_the_api(people, fabric, api):
    client, stated = api(people.author), {"node_count": 32, "software_versions": {"nccl": "2.27"}}
    traced = client.post(
        "/api/v1/baselines/", {"fabric": fabric.pk, "content": trace([100] * 9), "stated": stated}
    )
    assert traced.json()["context"] == {
        **stated,
        "routing": "ecmp",
        "maintenance": [],
        "topology_revision": 1,
    }
    made = client.post(
        "/api/v1/baselines/from-outputs/",
        {"fabric": fabric.pk, "outputs": [benchmark(fabric, 390).pk]},
    )
    url = f"/api/v1/baselines/{made.json()['id']}"
    assert api(people.approver).post(f"{url}/approve/").json()["state"] == "approved"
    assert (
        client.get(f"{url}/compare/", {"outputs": [benchmark(fabric, 195).pk]}).json()["verdict"]
        == "worse"
    )
    assert client.get(f"{url}/compare/").status_code == 400


def test_the_pages(people, fabric, page):
    client, ticked = (
        page(people.author),
        [benchmark(fabric, 390).pk, benchmark(fabric, 300, device="mlx5_1").pk],
    )
    url = client.post("/baselines/from-outputs/", {"outputs": ticked}).url
    assert "weak" in client.get(url).text
    assert "approved by approver" in page(people.approver).post(f"{url}approve/", follow=True).text
    assert (
        "50% of the baseline"
        in client.get(f"{url}compare/", {"outputs": benchmark(fabric, 195).pk}).text
    )
    assert "Tick at least one" in client.get(f"{url}compare/").text
