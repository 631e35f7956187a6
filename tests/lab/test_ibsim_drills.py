"""The product unplugs links and stops OpenSM on ibsim, which carries no traffic."""

import pytest

from lab.infiniband import drills
from lab.processes import wait_for
from tests.lab.drilling import assert_as_expected, product_on


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ibsim")


@pytest.fixture(scope="module")
def subnet(folder):
    with product_on(drills, folder) as running:
        yield running


def test_the_failover_gets_the_verdict_that_it_deserves(tmp_path):
    """On a subnet of its own: on ibsim, the handover afterwards can leave OpenSM hung."""
    with product_on(drills, tmp_path) as running:
        assert_as_expected(*running, drills.SCENARIOS["ib-failover"])


@pytest.mark.parametrize("name", [name for name in drills.SCENARIOS if name != "ib-failover"])
def test_the_drill_gets_the_verdict_that_it_deserves(subnet, name):
    assert_as_expected(*subnet, drills.SCENARIOS[name])


def test_a_link_that_nobody_expected_to_drop_stops_the_drill(subnet, folder):
    crew, testbed = subnet
    testbed.make_ready()
    drill = crew.plan_drill({**testbed.plan, **drills.SCENARIOS["ib-link"].plan, "observe_s": 600})
    run = crew.start(drill)
    wait_for(lambda: crew.attend(run)["actions"])
    (folder / "console").write_text('Unlink "leaf3"[4]\n')
    try:
        ended = crew.finish(run)
    finally:
        (folder / "console").write_text('ReLink "leaf3"[4]\n')

    assert ended["abort_reason"] == "Other links dropped than those expected: leaf3:4, spine4:3."
    assert [action["state"] for action in ended["actions"]] == ["undone"]
    assert crew.operator.get(f"drills/{drill}/")["verdict"] == "failed"
