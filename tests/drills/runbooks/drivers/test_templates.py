"""What an admin may write, and what a plan or a topology file may put into it."""

import re
from pathlib import Path

import msgspec
import pytest
import yaml

from drills.runbooks.core.driver import Port, Target
from drills.runbooks.drivers.command import CommandDriver
from drills.runbooks.drivers.http import HttpDriver
from drills.runbooks.drivers.kubernetes import KubernetesDriver
from drills.runbooks.drivers.slurm import SlurmDriver
from fabricops.common.calls import DriverError
from fabricops.common.errors import InputError
from tests.drills.runbooks.drivers.rigs import FileSwitch, cable, configured, order, switch


def reading(words, per="once", settings=(), **recipe):
    return configured(
        CommandDriver, operations={"show": {"per": per, "read": words, **recipe}}, **dict(settings)
    )


@pytest.mark.parametrize(
    ("per", "word", "output"),
    [
        (
            "port",
            "{device}/{port}>{peer}/{peer_port}",
            "a:1: a/1>leaf1/up1\na:2: a/2>leaf2/up1\nb:9: b/9>leaf1/up1",
        ),
        ("device", "{device}={guid}", "a: a=0x1\nb: b=0x2"),
        ("once", "{devices} {run_id} { not one }", "a,b 7 { not one }"),
    ],
)
def test_a_command_runs_for_each_port_for_each_device_or_once(per, word, output):
    targets = switch("a", guid="0x1"), switch("b", ports=["9"], guid="0x2")
    assert reading(["echo", word], per).read(order("show", *targets, targets[0])) == (True, output)


@pytest.mark.parametrize(
    "port",
    [
        "-f",
        "1 2",
        "1;2",
        "$(id)",
        "`id`",
        "1\n",
        "a'b",
        'a"b',
        "../x",
        "a/../b",
        "/x",
        "{peer}",
        "a,b",
        "a@b",
        "",
    ],
)
def test_a_name_that_could_be_more_than_a_name_is_refused_before_anything_runs(tmp_path, port):
    device, bad = FileSwitch(tmp_path), order("isolate", switch(ports=["1", port]))
    for call in (device.driver().describe, device.driver().snapshot, device.driver().apply):
        with pytest.raises(InputError, match="cannot go into a command"):
            call(bad)
    assert not device.down()


@pytest.mark.parametrize("port", ["swp1s0", "Ethernet1/2/3", "xe-0/0/1:2", "bond0.100", "mlx5_0"])
def test_real_port_names_pass(port):
    assert reading(["echo", "{port}"], "port").read(order("show", cable(port=port))).output == port


def test_only_the_values_that_are_used_must_be_plain():
    target = cable("MF0;big:MCS8500/L01/U1", guid="0x2c9")
    assert reading(["echo", "{guid}"], "port").read(order("show", target)).output == "0x2c9"


def test_nothing_is_applied_if_its_undo_lacks_a_value(tmp_path):
    device = FileSwitch(tmp_path)
    with pytest.raises(InputError, match=r"no \{guid\} for spine1"):
        device.driver({"undo": ["echo", "{guid}"]}).apply(order("isolate", switch()))
    assert not device.down()


@pytest.mark.parametrize("target", [cable(), Target("rack:r1", "rack", ("spine2",), cable().ports)])
def test_an_action_on_whole_devices_refuses_a_cable(target):
    with pytest.raises(InputError, match=f"does not cover {target.name}"):
        configured(CommandDriver, **CommandDriver.presets["frr"]).describe(order("isolate", target))


def test_graceful_shutdown_is_refused_for_a_leaf_unless_the_connector_names_leaves():
    isolate = order("isolate", msgspec.structs.replace(switch("leaf1"), kind="leaf"))
    preset = CommandDriver.presets["frr"]
    with pytest.raises(InputError, match="does not isolate leaf1 from hosts"):
        configured(CommandDriver, **preset).describe(isolate)
    operations = {"isolate": preset["operations"]["isolate"] | {"kinds": ["leaf"]}}
    assert configured(CommandDriver, operations=operations).describe(isolate)


@pytest.mark.parametrize("undo", [["-G", "{guid}", "1", "on"], ["7", "1", "enable"]])
def test_an_ibportstate_whose_undo_may_not_arrive_or_would_reset_a_link_is_refused(tmp_path, undo):
    driver = FileSwitch(tmp_path).driver({"undo": ["sudo", "/usr/sbin/ibportstate", *undo]})
    for call in (driver.describe, driver.snapshot):
        with pytest.raises(InputError, match="from the preset `ibportstate`"):
            call(order("isolate", cable(guid="0xa")))


def test_the_dry_run_of_ibportstate_names_the_adapter():
    isolate = order(
        "isolate",
        Target("device:s", "spine", ("s",), (Port("s", "1", "leaf1", "33", "0xa", "0xb"),)),
    )
    with pytest.raises(InputError, match="only for a link"):
        configured(CommandDriver, **CommandDriver.presets["ibportstate"]).describe(isolate)
    lines = configured(
        CommandDriver, **CommandDriver.presets["ibportstate-spines"], adapter="mlx5_2"
    ).describe(isolate)
    assert lines[0] == "apply: ibportstate -C mlx5_2 -D ROUTE 33 disable"


def test_infiniband_tools_get_a_ports_number_and_never_its_label():
    driver = reading(["echo", "{port_number}"], "port")
    numbers = {"17": "17", "010": "10", "mlx5_3": "1", "mlx4_0/2": "2"}
    assert {
        port: driver.read(order("show", cable(port=port))).output for port in numbers
    } == numbers
    for label in ("1/26/2", "Eth1", "0"):
        with pytest.raises(InputError, match=f"no {{port_number}} for leaf1:{label}"):
            driver.describe(order("show", cable(port=label)))


@pytest.mark.parametrize(
    "arguments", [{}, {"rate": "5"}, {"rate": True}, {"rate": float("nan")}, {"rate": -5}]
)
def test_arguments_are_typed(arguments):
    driver = reading(["echo", "{rate}mbit"], arguments={"rate": "number"})
    assert driver.read(order("show", rate=2.5)).output == "2.5mbit"
    with pytest.raises(InputError):
        driver.read(order("show", **arguments))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"apply": ["touch", "{prot}"]}, r"\{prot\} has no value"),
        ({"per": "device"}, r"\{port\} has no value"),
        ({"apply": ["{port}"]}, "name of a program"),
        ({"apply": "touch x"}, "Expected `array"),
        ({"apply": []}, "length >= 1"),
        ({"applied_if": "("}, "not a regular expression"),
        ({"applied_if": ""}, "An action has"),
        ({"aplied_if": "x"}, "unknown field"),
        ({"undo": None}, "either an `undo`"),
        ({"read": ["true"]}, "nothing of an action"),
        ({"arguments": {"port": "text"}}, "cannot be named 'port'"),
    ],
)
def test_a_faulty_operation_is_refused_on_saving(tmp_path, change, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        FileSwitch(tmp_path).driver(change)


def test_a_reading_is_reduced_and_then_judged():
    lines = ["printf", r"a=3\nb=2\nc=3\n"]
    assert reading(lines, keep=r"^[ab].*").read(order("show")) == (True, "a=3\nb=2")
    assert reading(lines, count="=3$", ok_if=r"\A1\Z").read(order("show")) == (False, "2")
    assert reading(["false"], count="=3$").read(order("show")) == (False, "Exit status 1.")


def test_a_reading_fails_if_what_it_should_keep_is_missing_or_moves():
    assert (
        not reading(["echo", "usage: ..."], keep="errors=.*", steady_s=0.01).read(order("show")).ok
    )
    assert not reading(["date", "+%s%N"], steady_s=0.01).read(order("show")).ok
    assert reading(["echo", "1"], steady_s=0.01).read(order("show")) == (True, "1")
    with pytest.raises(DriverError, match="no time to wait"):
        reading(["true"], steady_s=60).read(order("show"))


def test_ports_down_are_listed_or_unknown():
    def listing(**ports_down):
        return reading(["true"], settings={"ports_down": ports_down or None}).ports_down()

    assert listing() is None
    assert listing(read=["echo", "a 1"], pattern=r"(?P<device>\w+) (?P<port>\d)") == {("a", "1")}
    assert listing(read=["echo", "{device}"], pattern=r"(?P<port>\d)", devices=["a1", "b"]) == {
        ("a1", "1")
    }
    with pytest.raises(DriverError, match="Exit status 1"):
        listing(read=["false"], pattern=r"(?P<port>\d)", devices=["a"])


def test_the_examples_in_the_manual_are_valid():
    manual = (Path(__file__).parents[4] / "docs/drivers.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    # The third adds to the second.
    examples[1:3] = [examples[1] + examples[2]]
    for driver, example in zip(
        [CommandDriver, HttpDriver, SlurmDriver, KubernetesDriver], examples, strict=True
    ):
        configured(driver, **yaml.safe_load(example))
