import pytest

from tests.topology.core.formats.captures import FACTORY_NAME, FORMS, Lab, rail_lab, read_text
from topology.core.drift import compare
from topology.core.failures import FailureIndex

DESIGN = rail_lab().read("db_csv").fabric


@pytest.fixture
def lab():
    return rail_lab()


def drift_of(lab, form="ibnetdiscover"):
    drift = compare(DESIGN, lab.read(form).fabric)
    assert all(name in FailureIndex(DESIGN) for name in (*drift.failed, *drift.slow_gbps))
    return drift


@pytest.mark.parametrize("form", FORMS)
def test_the_same_fabric_has_no_drift(lab, form):
    assert drift_of(lab, form).differences == ()


def test_a_missing_link_is_a_present_fault(lab):
    lab.unplug(lab["leaf1-1"], 5)
    drift = drift_of(lab)
    assert (drift.counts, drift.scenario.failed) == ({"missing-link": 1}, {"link:leaf1-1:5"})


def test_a_missing_switch_is_one_fault(lab):
    lab.remove(lab["spine2"])
    drift = drift_of(lab)
    assert (drift.counts, drift.failed) == (
        {"missing-device": 1, "missing-link": 4},
        ("device:spine2",),
    )


def test_a_moved_link_is_no_fault_unless_it_is_slow(lab):
    lab.unplug(lab["leaf1-1"], 5)
    lab.cable(lab["leaf1-1"], lab["spine1"], width=2, a_port=20)
    drift = drift_of(lab)
    assert (drift.counts, drift.failed, drift.slow_gbps) == (
        {"slow-link": 1, "moved-link": 1},
        (),
        {"link:leaf1-1:5": 100},
    )


def test_swapped_hosts_are_miscabled_and_failed(lab):
    lab.cable(lab["gpu01 mlx5_0"], lab["leaf2-1"], a_port=1, b_port=1)
    lab.cable(lab["gpu05 mlx5_0"], lab["leaf1-1"], a_port=1, b_port=1)
    drift = drift_of(lab)
    assert (drift.counts, drift.failed) == (
        {"miscabled-link": 2},
        ("link:gpu01:mlx5_0", "link:gpu05:mlx5_0"),
    )
    assert drift.differences[0].actual == "gpu01:mlx5_0 ↔ leaf2-1:1"


def test_what_was_added_is_no_fault(lab):
    lab.cable(lab.chip("gpu99 mlx5_0"), lab["leaf1-1"])
    drift = drift_of(lab)
    assert (drift.counts, drift.failed) == ({"added-device": 1, "added-link": 1}, ())


def test_identity_is_the_guid_and_faults_take_the_designs_names(lab):
    first, second = lab["spine1"], lab["spine2"]
    first.description, second.description = "spine2", "spine1"
    lab["gpu01 mlx5_0"].description = FACTORY_NAME
    lab["gpu02 mlx5_0"].description = "gpu02 HCA-1"
    lab.remove(first)
    assert drift_of(lab).failed == ("device:spine1",)


def test_a_replaced_switch_is_known_by_its_name(lab):
    lab["spine1"].guid += 5
    assert drift_of(lab).counts == {"replaced-device": 1}


def test_changed_firmware(lab):
    lab["spine1"].firmware = lab["gpu01 mlx5_1"].firmware = 11
    changes = drift_of(lab, "db_csv").of_kind("firmware")
    assert [(item.name, item.actual) for item in changes] == [
        ("device:spine1", "31.11.1024"),
        ("link:gpu01:mlx5_1", "31.11.1024"),
    ]


def test_a_plan_matches_a_capture_despite_case_port_names_and_director_chips():
    lab = Lab()
    edge, line, inner = map(
        lab.switch, ("edge", "MF0;big:MCS8500/L03/U2", "MF0;big:MCS8500/S01/U1")
    )
    lab.cable(lab.chip("gpu1 mlx5_0"), edge)
    lab.cable(edge, line)
    lab.cable(line, inner)
    plan = read_text(
        "StartDevice,StartPort,EndDevice,EndPort\nGPU1,1,EDGE,Port 1\nEDGE,Port 2,BIG,Blade 3_Port 2/1\n"
    )
    assert compare(plan.fabric, lab.read().fabric).differences == ()
