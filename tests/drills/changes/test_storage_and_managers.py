"""The planner, the risk level and the gate agree about storage and subnet managers."""

from drills.changes.services import gate
from tests import world


def hall_with(people, role, **fields):
    """Four more leaves, each with one host of this role."""
    document = world.hall("side") | fields
    spines = [device["name"] for device in document["devices"] if device["role"] == "spine"]
    for number in range(1, 5):
        leaf, host = f"side{number}", f"node{number}"
        document["devices"] += [{"name": leaf, "role": "leaf"}, {"name": host, "role": role}]
        for peer in (host, *spines):
            document["links"].append(
                {"a": leaf, "a_port": peer, "b": peer, "b_port": leaf, "gbps": 400}
            )
    return world.import_fabric(people.author, document)


def test_the_leaves_of_the_storage_hosts_are_of_high_risk_and_refused(people):
    change = world.draft(people, hall_with(people, "storage"), targets=["side*"])
    readiness = gate.readiness_of(change)
    assert (change.predicted.risk, readiness.answer) == ("high", "no-go")
    assert "1 storage host would be cut off (node1)" in readiness.explain()


def test_the_gate_passes_the_waves_planned_for_the_managers_leaves(people):
    services = [{"name": "subnet-manager", "instances": [{"device": "node1"}, {"device": "node2"}]}]
    change = world.draft(
        people, hall_with(people, "management", services=services), targets=["side*"], canary=False
    )
    assert (len(change.waves), gate.readiness_of(change).answer) == (2, "go")
