"""A command's limits, its environment and its secrets."""

from pathlib import Path

import msgspec
import pytest

from fabricops.common.calls import DriverError
from lab.processes import wait_for
from tests.drills.runbooks.drivers.rigs import FileSwitch, applied, order, switch
from tests.drills.runbooks.drivers.test_templates import reading

SHOW = order("show")
WITH_KEY = {"secrets": {"KEY": "FABRICOPS_TOKEN_SWITCH"}}


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except FileNotFoundError:
        return True


def test_no_shell_reads_a_word():
    assert reading(["echo", "$HOME; *"]).read(SHOW).output == "$HOME; *"


@pytest.mark.parametrize("limit", ["timeout_s", "deadline_s"])
def test_a_command_that_overruns_is_ended_with_its_children(tmp_path, limit):
    driver = reading(
        ["sh", "-c", f"sleep 300 & echo $! > {tmp_path}/pid; wait"], settings={limit: 1}
    )
    with pytest.raises(DriverError, match="did not finish"):
        driver.read(SHOW)
    wait_for(lambda: has_ended(int((tmp_path / "pid").read_text())), 10, 0.01)


def test_a_child_that_keeps_the_output_open_does_not_hold_the_command_up():
    pid = reading(["sh", "-c", "sleep 300 & echo $!"]).read(SHOW).output
    wait_for(lambda: has_ended(int(pid)), 10, 0.01)


def test_endless_output_is_cut_off():
    with pytest.raises(DriverError, match="printed more than 1,048,576 bytes"):
        reading(["yes"]).read(SHOW)


def test_output_that_is_not_text_can_be_stored():
    assert reading(["printf", r"a\0b\377"]).read(SHOW).output == "ab\ufffd"


def test_a_command_inherits_nothing_and_its_secret_is_masked(monkeypatch):
    monkeypatch.setenv("FABRICOPS_TOKEN_SWITCH", "hunter2")
    monkeypatch.setenv("FABRICOPS_TOKEN_OTHER", "swordfish")
    lines = (
        reading(["env"], settings=WITH_KEY | {"environment": {"SITE": "a"}})
        .read(SHOW)
        .output.splitlines()
    )
    assert {line for line in lines if not line.startswith("PATH=")} == {
        "LC_ALL=C",
        "SITE=a",
        "KEY=***",
    }


@pytest.mark.parametrize("padding", [0, 296])
def test_no_part_of_a_secret_is_in_an_error(monkeypatch, padding):
    monkeypatch.setenv("FABRICOPS_TOKEN_SWITCH", "hunter2")
    failing = ["sh", "-c", f'echo {"x" * padding}"$KEY" >&2; exit 1']
    assert reading(failing, settings=WITH_KEY).read(SHOW) == (
        False,
        f"Exit status 1. {'x' * padding}***",
    )


def test_a_secret_that_is_a_common_word_does_not_hide_the_state(monkeypatch, tmp_path):
    monkeypatch.setenv("FABRICOPS_TOKEN_SWITCH", "swp")
    driver = FileSwitch(tmp_path).driver()
    assert (
        driver.probe(applied(driver, order("isolate", switch(ports=["swp1"])))).state == "applied"
    )


def test_a_secret_must_be_set_and_bear_the_prefix(monkeypatch):
    monkeypatch.delenv("FABRICOPS_TOKEN_SWITCH", raising=False)
    with pytest.raises(DriverError, match="FABRICOPS_TOKEN_SWITCH is not set"):
        reading(["true"], settings=WITH_KEY).read(SHOW)
    with pytest.raises(msgspec.ValidationError, match="FABRICOPS_TOKEN_"):
        reading(["true"], settings={"secrets": {"KEY": "DATABASE_URL"}})
