"""An undo restores what the run changed, all of it and nothing else, and only reading back says that it did."""

import pytest

from drills.runbooks.core.driver import AlreadyInPlaceError
from fabricops.common.calls import DriverError
from tests.drills.runbooks.drivers.rigs import FileSwitch, applied, order, recorded, switch

ISOLATE = order("isolate", switch(ports=("1", "2", "3")))


@pytest.fixture
def device(tmp_path):
    return FileSwitch(tmp_path)


def test_a_port_that_was_already_down_stays_down(device):
    (device.folder / "2").touch()
    sent = applied(device.driver(), ISOLATE)
    device.driver().undo(sent)
    assert device.down() == {"2"}
    seen = device.driver().probe(sent)
    assert seen.state == "absent"
    assert "left alone: spine1:2" in seen.detail


def test_it_says_so_if_everything_was_already_out(device):
    applied(device.driver(), ISOLATE)
    with pytest.raises(AlreadyInPlaceError, match="spine1:1, spine1:2, spine1:3"):
        device.driver().snapshot(ISOLATE)


def test_an_undo_goes_on_past_a_port_that_fails(device):
    driver = device.driver(parallel=1)
    sent = applied(driver, ISOLATE)
    (device.folder / "2").unlink()
    (device.folder / "2").mkdir()
    with pytest.raises(DriverError, match=r"^spine1:2: Exit status 1.*Is a directory$"):
        driver.undo(sent)
    assert (device.down(), driver.probe(sent).state) == ({"2"}, "partial")


def test_an_undo_goes_on_past_a_port_that_hangs(device):
    hangs = ["sh", "-c", f'[ "$1" = 2 ] && sleep 60; rm {device.folder}/"$1"', "sh", "{port}"]
    sent = applied(device.driver(), ISOLATE)
    with pytest.raises(DriverError, match="spine1:2: It did not finish"):
        device.driver({"undo": hangs}, parallel=1, timeout_s=1).undo(sent)
    assert device.down() == {"2"}


def test_an_undo_that_succeeds_and_repairs_nothing_is_not_believed(device):
    driver = device.driver({"undo": ["true"]})
    sent = applied(driver, ISOLATE)
    driver.undo(sent)
    assert driver.probe(sent).state == "applied"


@pytest.mark.parametrize(
    "fault", [{"probe": ["false"]}, {"probe": ["no-such-program"]}, {"absent_if": "tpyo"}]
)
def test_a_state_that_cannot_be_read_is_never_absent_and_stops_the_action(device, fault):
    sent = recorded(device.driver(), ISOLATE)
    assert device.driver(fault).probe(sent).state == "waiting"
    with pytest.raises(DriverError, match="Nothing was sent"):
        device.driver(fault).snapshot(ISOLATE)


def test_what_cannot_be_undone_declares_what_it_needs_and_its_undo_does_nothing(device):
    driver = device.driver({"undo": None, "needs": "written-approval"})
    assert driver.operation("isolate").needs == "written-approval"
    driver.undo(applied(driver, ISOLATE))
    assert device.down() == {"1", "2", "3"}


def test_ports_are_handled_side_by_side(device):
    """Each command waits until eight have begun, so one at a time would never finish."""
    script = f'cd {device.folder}; touch "$1"; until [ "$(ls | wc -l)" -ge 8 ]; do sleep 0.05; done'
    driver = device.driver({"apply": ["sh", "-c", script, "sh", "{port}"]})
    sent = applied(driver, order("isolate", switch(ports=[str(n) for n in range(1, 65)])))
    assert (len(device.down()), driver.probe(sent).state) == (64, "applied")
