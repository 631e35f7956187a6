import pytest
from msgspec.structs import replace

from fabricops.common.errors import InputError
from tests.topology.core.capacity.samples import leaf_spine_cables, wired
from tests.topology.core.planner.fabrics import clos, designed, failing
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.jobs import PlacedJob, job_impacts, nccl_timeout_s

# Every hop of this ring crosses the spines.
ACROSS = tuple(f"gpu{leaf}{host}" for host in (1, 2, 3, 4) for leaf in (1, 2))


def impact_on(scenario, *, engine=None, present=INTACT, outage_s=None, **fields):
    job = PlacedJob(
        **{"name": "train", "hosts": ACROSS, "communication_share": 0.3, "gpus": 64} | fields
    )
    return job_impacts(engine or clos(), [job], scenario, present=present, outage_s=outage_s)[0]


def test_a_lost_spine_slows_a_ring_by_the_stated_model():
    impact = impact_on(failing("device:spine1"), step_time_s=10)
    assert (impact.status, impact.bandwidth_before_gbps, impact.bandwidth_gbps) == (
        "slowed",
        400,
        300,
    )
    assert impact.step_time_s == pytest.approx(11)
    assert impact.gpu_hours_lost_per_hour == pytest.approx(64 / 11)
    assert impact.reason == "Its collective keeps 75% of its bandwidth, so a step takes 10% longer."


def test_rank_order_matters():
    impact = impact_on(failing("device:spine1"), hosts=tuple(sorted(ACROSS)))
    assert (impact.status, impact.gpu_hours_lost_per_hour) == ("unaffected", 0)


def test_alltoall_loads_the_uplinks_with_what_leaves_the_leaf():
    impact = impact_on(failing("device:spine1", "device:spine2"), pattern="alltoall")
    assert impact.bandwidth_gbps == pytest.approx(800 / (4 * 4 / 7))


def test_losses_are_counted_from_the_present_faults():
    impact = impact_on(failing("device:spine2"), present=failing("device:spine1"), step_time_s=10)
    assert impact.bandwidth_share == pytest.approx(2 / 3)
    assert (impact.step_time_s, impact.step_time_factor) == pytest.approx((13, 13 / 11))


def test_a_slow_link_slows_and_does_not_kill():
    assert impact_on(Scenario(slow_gbps={"link:leaf1:1": 200})).bandwidth_share == pytest.approx(
        0.5
    )


@pytest.mark.parametrize(
    "scenario",
    [
        failing("device:leaf1"),
        INTACT.emptying(["gpu11"]),
        failing("link:leaf1:up1", "link:leaf1:up2", "link:leaf2:up3", "link:leaf2:up4"),
    ],
)
def test_a_job_dies_with_a_host_or_a_path(scenario):
    impact = impact_on(scenario)
    assert (impact.status, impact.gpu_hours_lost_per_hour) == ("killed", 64)


@pytest.mark.parametrize(
    ("failure", "outage_s", "timeout", "status"),
    [
        ("device:leaf1", 20, 20, "slowed"),
        ("device:leaf1", 20, 18, "killed"),
        ("device:leaf1", 9999, 0, "slowed"),
        ("device:gpu11", 1, 20, "killed"),
    ],
)
def test_a_job_outlives_a_cut_that_is_shorter_than_its_timeout(failure, outage_s, timeout, status):
    assert impact_on(failing(failure), outage_s=outage_s, nccl_ib_timeout=timeout).status == status


def test_nccl_timeouts_match_its_user_guide():
    assert (nccl_timeout_s(18), nccl_timeout_s(20)) == pytest.approx((7.5, 30), rel=0.01)
    assert nccl_timeout_s(32) is None


def test_hpn_a_dual_tor_host_that_loses_one_of_16_ports_costs_its_job_6_25_percent():
    engine = designed("rail-optimised", 16, radix=32, dual_tor=True)
    job = {"engine": engine, "hosts": engine.fabric.hosts, "communication_share": 1, "gpus": None}
    impact = impact_on(failing("link:gpu001:1"), tolerates_port_loss=True, **job)
    assert (impact.status, impact.gpus) == ("slowed", 128)
    assert impact.gpu_hours_lost_per_hour / impact.gpus == pytest.approx(0.0625)
    assert impact_on(failing("link:gpu001:1"), **job).status == "killed"


def test_hpn_with_a_single_tor_the_job_halts():
    engine = designed("rail-optimised", 16, radix=32)
    job = {"engine": engine, "hosts": engine.fabric.hosts}
    assert impact_on(failing("link:gpu001:1"), **job).hosts_at_fault == ("gpu001",)
    assert (
        impact_on(failing("link:gpu001:2"), present=failing("link:gpu001:1"), **job).status
        == "killed"
    )
    assert (
        impact_on(failing("device:spine01"), present=failing("link:gpu001:1"), **job).status
        == "unaffected"
    )


@pytest.mark.parametrize(
    "case",
    [
        {"hosts": ("gpu11", "gone")},
        {"engine": clos(rates={(1, 2): None})},
        {"present": failing("device:gpu11")},
    ],
)
def test_what_cannot_be_worked_out_is_unknown(case):
    impact = impact_on(failing("device:spine1"), **case)
    assert (impact.status, impact.gpu_hours_lost_per_hour) == ("unknown", None)


@pytest.mark.parametrize(
    "fields",
    [
        {"hosts": ()},
        {"hosts": ("a", "a")},
        {"communication_share": 30},
        {"step_time_s": 0},
        {"pattern": "x"},
    ],
)
def test_a_bad_job_is_refused(fields):
    with pytest.raises(InputError, match="Job 'train'"):
        impact_on(INTACT, **fields)


@pytest.mark.parametrize("leaf", [1, 2])
def test_a_fate_does_not_depend_on_which_of_two_equal_parts_survives(leaf):
    engine, split = clos(leaves=2, spines=2), failing("device:spine1", "device:spine2")
    inside = f"gpu{leaf}1", f"gpu{leaf}2"
    assert impact_on(split, engine=engine, hosts=inside).status == "unaffected"
    assert impact_on(split, engine=engine, hosts=inside, pattern="alltoall").status == "unaffected"
    assert (
        impact_on(failing(f"link:{inside[0]}:1"), present=split, engine=engine, hosts=inside).status
        == "killed"
    )
    assert impact_on(split, engine=engine, hosts=inside[:1]).status == "killed"
    assert impact_on(split, engine=engine).status == "killed"


@pytest.mark.parametrize("hosts", [("h00",), ("h00", "h01")])
def test_a_job_that_is_cut_off_from_storage_is_killed(hosts):
    job = {"engine": Engine(wired([*leaf_spine_cables(), ("d0", "l3", 100)])), "hosts": hosts}
    impact = impact_on(failing("device:l3"), **job)
    assert (impact.status, impact.hosts_at_fault) == ("killed", hosts)
    assert "cut off from storage (d0)" in impact.reason
    assert (
        impact_on(failing("device:s0"), present=failing("device:l3"), **job).status == "unaffected"
    )


def with_storage(routing="ecmp", gbps=400):
    """Two hosts under each of l0 to l2, with 200 Gb/s of uplinks to a leaf; storage under l3 has 400."""
    cables = [(f"h{leaf}{n}", f"l{leaf}", 100) for leaf in range(3) for n in (0, 1)]
    cables += [
        (f"l{leaf}", f"s{n}", 100 if leaf == 3 else 50) for leaf in range(4) for n in range(4)
    ]
    return Engine(replace(wired([*cables, ("d0", "l3", gbps)]), routing=routing))


@pytest.mark.parametrize("routing", ["ecmp", "adaptive", "static", "not-stated"])
@pytest.mark.parametrize("hosts", [("h00",), ("h00", "h01")])
def test_a_job_whose_storage_loses_bandwidth_is_slowed(routing, hosts):
    down = failing("device:s0", "device:s1")
    impact = impact_on(down, engine=with_storage(routing), hosts=hosts)
    assert (impact.status, impact.gpu_hours_lost_per_hour) == ("slowed", None)
    assert 0 < impact.storage_share <= 0.5 + 1e-9
    assert "of its bandwidth to storage" in impact.reason


def test_a_job_is_unaffected_while_the_storages_own_port_is_the_limit():
    impact = impact_on(failing("device:s0"), engine=with_storage(gbps=100), hosts=("h00",))
    assert (impact.status, impact.storage_share) == ("unaffected", 1)


def test_a_worn_leaf_elsewhere_does_not_hide_a_loss_of_storage_bandwidth():
    engine = with_storage()
    uplinks = {
        leaf: [link.failure_name for link in engine.fabric.cables_of(leaf) if link.gbps == 50]
        for leaf in ("l0", "l1")
    }
    worn, down = failing(*uplinks["l0"][:3]), failing(*uplinks["l1"][1:])
    shares = [
        impact_on(down, present=worn, engine=engine, hosts=(host,)).storage_share
        for host in ("h10", "h20")
    ]
    # Of its 100 Gb/s, l1 keeps the 50 that l0 has had all along.
    assert shares == pytest.approx([0.5, 1])


def test_a_job_is_unknown_where_its_way_to_storage_has_no_rate():
    impact = impact_on(failing("device:s0"), engine=with_storage(gbps=None), hosts=("h00",))
    assert impact.status == "unknown"


def test_a_job_that_gains_bandwidth_keeps_all_of_it_and_no_more():
    impact = impact_on(
        failing("device:spine1"), present=Scenario(slow_gbps={"link:leaf1:up1": 100})
    )
    assert impact.bandwidth_gbps > impact.bandwidth_before_gbps
    assert impact.bandwidth_share == 1


def rings(*groups):
    return [PlacedJob(name=hosts[0], hosts=hosts, communication_share=1) for hosts in groups]


def test_jobs_that_would_each_be_unaffected_alone_share_what_is_left():
    crossing = [(f"gpu1{host}", f"gpu2{host}") for host in (1, 2, 3, 4)]
    jobs, down = rings(*crossing, ("gpu31", "gpu41")), failing("device:spine1")
    assert job_impacts(clos(), jobs[:1], down)[0].status == "unaffected"
    assert [each.bandwidth_gbps for each in job_impacts(clos(), jobs, down)] == pytest.approx(
        [300] * 4 + [400]
    )


def test_a_job_takes_what_a_neighbour_that_is_held_back_elsewhere_leaves():
    jobs = rings(("gpu11", "gpu21"), ("gpu12", "gpu22"))
    impacts = job_impacts(clos(spines=1), jobs, Scenario(slow_gbps={"link:gpu11:1": 100}))
    assert [(each.bandwidth_before_gbps, each.bandwidth_gbps) for each in impacts] == [
        (200, 100),
        (200, 300),
    ]


@pytest.mark.parametrize(
    ("routing", "share"), [("ecmp", 0.5), ("adaptive", 0.875), ("not-stated", 0.5)]
)
def test_only_adaptive_routing_gets_round_a_slow_link(routing, share):
    impact = impact_on(Scenario(slow_gbps={"link:leaf1:up1": 200}), engine=clos(routing=routing))
    assert impact.bandwidth_share == pytest.approx(share)


def racks(kind):
    """Each holds the hosts of two leaves."""
    hosts = {f"device:gpu{leaf}{host}": leaf for leaf in (1, 2, 3, 4) for host in (1, 2, 3, 4)}
    return clos(needs={host: {kind: "a" if leaf < 3 else "b"} for host, leaf in hosts.items()})


@pytest.mark.parametrize("kind", ["nvlink", "block"])
def test_a_host_that_goes_down_halts_the_jobs_that_span_its_domain(kind):
    jobs = rings(("gpu12", "gpu21"), ("gpu13",), ("gpu14", "gpu31"), ("gpu32", "gpu41"))
    spanning, *others = job_impacts(racks(kind), jobs, failing("device:gpu11"))
    assert (spanning.status, f"It spans {kind}:a" in spanning.reason) == ("killed", True)
    assert {each.status for each in others} == {"unaffected"}
    [later] = job_impacts(
        racks(kind), jobs[:1], failing("device:spine1"), present=failing("device:gpu11")
    )
    assert later.status == "unaffected"


@pytest.mark.parametrize(("kind", "status"), [("nvlink", "unaffected"), ("block", "slowed")])
def test_a_job_inside_an_nvlink_domain_does_not_need_the_spines(kind, status):
    assert impact_on(failing("device:spine1"), engine=racks(kind)).status == status
