from tests.topology.core.planner.fabrics import clos, designed
from tests.topology.core.test_management import with_managers
from topology.core.fabric import Domain
from topology.core.findings import find_shared_domains


def texts(engine):
    return [finding.text for finding in find_shared_domains(engine)]


def test_two_feeds_on_one_ups():
    needs = {"device:spine1": {"power": "a1 a2"}, "device:spine2": {"power": "a1 b1"}}
    domains = tuple(
        Domain("power", name, {"ups": (f"ups-{name[0]}",)}) for name in ("a1", "a2", "b1")
    )
    assert texts(clos(needs=needs, domains=domains)) == [
        "Both power feeds of spine1 hang on ups-a. Its failure leaves at least 75% of the capacity."
    ]


def test_all_uplinks_through_one_panel_but_not_through_two():
    needs = {f"link:leaf1:up{n}": {"panel": "{pp1}"} for n in (1, 2, 3, 4)}
    needs |= {f"link:leaf2:up{n}": {"panel": f"pp{2 + n % 2}"} for n in (1, 2, 3, 4)}
    assert texts(clos(needs=needs)) == [
        "All uplinks of leaf1 pass through panel {pp1}. Its failure cuts off 4 hosts."
    ]


def test_switches_on_one_version_or_outside_dependency_come_worst_first():
    needs = {
        f"device:spine{n}": {"dns": "ns1", "firmware": "3.1" if n < 4 else "3.2"}
        for n in (1, 2, 3, 4)
    }
    first, second = find_shared_domains(clos(needs=needs))
    assert (first.severity, first.domains) == ("critical", ("dns:ns1",))
    assert second.text.startswith(
        "3 of the 4 spines above leaf[1-4] fall together with firmware 3.1: spine[1-3]."
    )


def test_parallel_uplinks_to_one_spine():
    (finding,) = find_shared_domains(designed("leaf-spine", 8, radix=8, gpus_per_node=1))
    assert finding.text.startswith("All uplinks of leaf01 and leaf02 end on spine01.")


def test_managers_that_fall_together_or_stand_alone():
    (together,) = find_shared_domains(with_managers(clos(), "leaf1", "leaf1"))
    assert (together.severity, together.domains) == ("critical", ("device:leaf1", "rack:mgmt"))
    assert texts(with_managers(clos(), "leaf1")) == [
        "sm0 has the only instance of subnet-manager that reaches the hosts."
    ]


def test_a_sound_fabric_has_no_findings():
    assert (
        texts(
            clos(
                needs={f"device:spine{n}": {"rack": f"r{n}", "power": "a b"} for n in (1, 2, 3, 4)}
            )
        )
        == []
    )


def test_like_findings_in_a_large_fabric_are_told_once():
    findings = find_shared_domains(designed("rail-optimised", 512))
    assert [(finding.severity, len(finding.domains)) for finding in findings] == [
        ("critical", 16),
        ("note", 32),
    ]
