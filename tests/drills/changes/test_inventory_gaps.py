"""A device that the inventory leaves out may be in any rack, and on any feed."""

from datetime import timedelta

import pytest

from drills.changes.services import gate
from drills.changes.services.may_i import may_i
from tests import world
from tests.topology.steps import take
from topology.services.state import state_of
from topology.services.studies import count_by_shown_verdict, ranked_failures
from topology.services.whatif import what_if

RACKS = """
devices:
  - {name: "spine[1-7]", needs: {rack: r1}}
  - {name: spine8, needs: {rack: r2}}
  - {name: "leaf*,gpu*", independent_of: Rack}
"""


def ask(fabric, target):
    fabric.refresh_from_db()
    return may_i(fabric, [target], timedelta(hours=1))


@pytest.mark.parametrize("target", ["power:b1", "ups:b", "rack:r2"])
def test_a_feed_or_rack_is_unknown_until_a_new_switch_has_its_row(people, fabric, target):
    world.add_overlay(people.author, fabric, RACKS)
    assert ask(fabric, target).answer == "go"
    grown = world.hall()
    grown["devices"].append({"name": "spine9", "role": "spine"})
    cable = {"a_port": "up9", "b": "spine9", "gbps": 400}
    grown["links"] += [cable | {"a": f"leaf{n}", "b_port": str(n)} for n in range(1, 5)]
    take(fabric, grown)
    [gap] = [check for check in ask(fabric, target).checks if check.blocks]
    assert (gap.code, gap.status, "spine9" in gap.reason) == ("inventory", "unknown", True)
    assert ask(fabric, "spine4").answer == "go"
    row = "devices: [{name: spine9, needs: {rack: r3, power: c1}}]"
    world.add_overlay(people.author, fabric, row)
    assert ask(fabric, target).answer == "go"


@pytest.mark.parametrize("target", ["power:b1", "ups:b"])
def test_a_whole_role_that_is_left_out_is_unknown_everywhere_until_the_remedy_is_followed(
    people, page, target
):
    document = world.hall()
    for device in document["devices"]:
        if device["role"] == "leaf":
            del device["independent_of"]
    fabric = world.import_fabric(people.author, document)

    def answers():
        ranked = ranked_failures(fabric.revision).get(name=target).shown_verdict
        return ask(fabric, target).answer, what_if(fabric, [target]).impact.verdict, ranked

    assert answers() == ("unknown", "unknown", "unknown")
    [gap] = what_if(fabric, [target]).inventory_gaps
    shown = page(people.viewer).get(f"/fabrics/{fabric.pk}/whatif/", {"fail": target}).text
    assert gap.devices == "leaf[1-4]"
    assert gap.reason in shown and "inventory leaves out" in shown
    assert dict(count_by_shown_verdict(fabric.revision, state_of(fabric)))["unknown"] == 6
    assert ask(fabric, "ups:a").answer == "no-go"
    reserving = world.draft(people, fabric, reserve="power")
    assert "inventory" in {check.code for check in gate.readiness_of(reserving).checks}

    world.add_overlay(people.author, fabric, gap.remedy[gap.remedy.index("devices:") :])
    assert answers() == ("go", "healthy", "healthy")
