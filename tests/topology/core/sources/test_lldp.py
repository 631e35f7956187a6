import json
import threading
from base64 import b64encode
from types import SimpleNamespace

import pytest

from fabricops.common import processes
from fabricops.common.errors import FabricOpsError, InputError
from lab.servers import http_server
from lab.ssh import sshd
from tests.programs import require
from tests.topology.core.formats.captures import cables
from tests.topology.core.formats.switches import clos
from topology.core.names import Resolver
from topology.core.sources.kind import SourceFabric
from topology.core.sources.lldp import LLDP
from topology.core.sources.ports import link_states

ARISTA = {
    "show hostname": "chassis",
    "show lldp neighbors detail": "neighbors",
    "show interfaces status": "links",
}
PROGRAMS = {
    "hostname": 'echo "$SWITCH"',
    "nv": 'case "$*" in *lldp*) cat "$DATA.neighbors";; *) cat "$DATA.links";; esac',
    "show": 'case "$*" in *lldp*) cat "$DATA.neighbors";; *) cat "$DATA.links";; esac',
}


def read(**settings):
    return LLDP.read(LLDP.parse(settings), SourceFabric("hall"))


@pytest.fixture
def switches(monkeypatch):
    """Cumulus leaves and Arista spines, each under its name on one server. `replies` stand in for theirs."""
    monkeypatch.setenv("FABRICOPS_TOKEN_SWITCHES", "word")
    stand_in = SimpleNamespace(fabric=clos(["nvue", "nvue", "arista", "arista"]), replies={})
    stand_in.released = threading.Event()

    def answer(request):
        _, switch, path = request.path.split("/", 2)
        if request.headers["Authorization"] != f"Basic {b64encode(b'reader:word').decode()}":
            return 401, ""
        if switch in stand_in.replies:
            return stand_in.replies[switch]()
        said = {key: json.loads(text) for key, text in stand_in.fabric.outputs(switch).items()}
        if (request.command, path) == ("POST", "command-api"):
            result = [
                said[ARISTA[command]] for command in json.loads(request.body)["params"]["cmds"]
            ]
            return 200, json.dumps({"jsonrpc": "2.0", "id": "1", "result": result})
        ports = {
            name: port | said["neighbors"].get(name, {}) for name, port in said["links"].items()
        }
        by_path = {
            "nvue_v1/system?rev=operational": said["chassis"],
            "nvue_v1/interface?rev=operational": ports,
        }
        return (200, json.dumps(by_path[path])) if request.command == "GET" else (405, "")

    with http_server(answer) as url:
        settings = {"cumulus": ["leaf[1-2]"], "arista": ["spine1", "spine2"], "transport": "api"}
        settings |= {
            "api_url": url + "/{switch}",
            "api_user": "reader",
            "password_variable": "FABRICOPS_TOKEN_SWITCHES",
        }
        stand_in.read = lambda **more: read(**settings | more)
        yield stand_in
        stand_in.released.set()


def test_the_apis_give_the_cables_and_every_ports_state(switches):
    design = switches.read().capture
    assert (cables(design.fabric), design.partial) == (switches.fabric.cables(), False)
    switches.fabric.unplug("leaf1", 3)
    switches.fabric.gbps["spine2", 2] = 100
    seen = switches.read()
    assert (cables(seen.capture.fabric), seen.unanswered) == (switches.fabric.cables(), {})
    troubles = link_states(Resolver(design.fabric), seen.ports).troubles
    assert {name: trouble.gbps for name, trouble in troubles.items()} == {
        "link:leaf1:swp3": None,
        "link:leaf2:swp4": 100,
    }


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((503, "Busy"), "answered 503"),
        (
            (200, '{"jsonrpc": "2.0", "error": {"code": 1002, "message": "invalid command"}}'),
            "invalid command",
        ),
        ((200, '{"jsonrpc": "2.0", "result": [{"lldpNeighbors": {"Ethernet1/1'), "truncated"),
        ((200, '{"jsonrpc": "2.0", "result": [{"lldpNeighbors": {}}]}'), "ports' state"),
        ((200, "<html>Log in</html>"), "listed no neighbours"),
    ],
)
def test_a_switch_that_fails_is_unknown_and_not_gone(switches, reply, cause):
    switches.replies["spine2"] = lambda: reply
    seen = switches.read()
    assert list(seen.unanswered) == ["spine2"]
    assert cause in seen.unanswered["spine2"]
    assert seen.capture.partial
    assert "spine2" in seen.capture.fabric.devices_by_name
    assert "spine2" not in {port.device for port in seen.ports}


def test_switches_that_hang_keep_no_other_from_being_read(switches):
    switches.replies = dict.fromkeys(
        ["leaf1", "spine1"], lambda: switches.released.wait() and (200, "")
    )
    seen = switches.read(deadline_s=2)
    assert set(seen.unanswered) == {"leaf1", "spine1"}
    assert {port.device for port in seen.ports} == {"leaf2", "spine2"}


def test_it_fails_if_no_switch_answers(switches):
    with pytest.raises(FabricOpsError, match=r"No switch answered.*the login was refused"):
        switches.read(api_user="nobody")


def test_a_switch_that_is_heard_must_be_listed_or_called_outside(switches):
    switches.fabric.cable("spine1", "edge-router1", b_port=5)
    assert "edge-router1" in " ".join(switches.read().capture.warnings)
    assert switches.read().capture.partial
    assert not switches.read(outside=["EDGE*"]).capture.partial


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "List the switches"),
        ({"lldpd": ["a[1-2]"], "sonic": ["a2"]}, "a2 is listed twice"),
        ({"lldpd": ["a[1-3]=127.0.0.[1-2]"]}, "one address for each name"),
        ({"lldpd": ["-v"]}, "cannot go into a command"),
        ({"lldpd": ["a[1-9999]"]}, "at most"),
        ({"arista": ["a"], "transport": "api"}, "needs a user"),
        ({"lldpd": ["a"], "transport": "prefix", "prefix": ["env"]}, "must have {switch}"),
        ({"arista": ["a"], "api_url": "http://127.0.0.1"}, "must have {switch}"),
    ],
)
def test_wrong_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        LLDP.parse(settings)


def test_arista_gets_its_commands_over_ssh_without_a_shells_quotes(monkeypatch):
    fabric = clos(["arista"])
    names = {f"127.0.0.{number}": name for number, name in enumerate(fabric.systems, 1)}

    def ssh(words, *limits):
        *_, address, line = words
        return processes.Finished(
            0, fabric.outputs(names[address])[ARISTA[line.removesuffix(" | json")]], ""
        )

    monkeypatch.setattr(processes, "run", ssh)
    seen = read(arista=["leaf[1-2]=127.0.0.[1-2]", "spine[1-2]=127.0.0.[3-4]"], sudo=True)
    assert cables(seen.capture.fabric) == fabric.cables()


@pytest.mark.system
@pytest.mark.parametrize(("system", "setting"), [("nvue", "cumulus"), ("sonic", "sonic")])
def test_a_switchs_shell_is_asked_over_real_ssh(tmp_path, system, setting):
    require("sshd")
    fabric = clos([system], leaves=1, spines=0)
    for key, text in fabric.outputs("leaf1").items():
        (tmp_path / f"data.{key}").write_text(text)
    for name, script in PROGRAMS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    with sshd() as server:
        settings = {f"ssh_{key}": value for key, value in server.items() if key != "host"}
        settings["prefix"] = [
            "env",
            f"PATH={tmp_path}:/usr/bin:/bin",
            f"DATA={tmp_path}/data",
            "SWITCH=leaf1",
        ]
        settings[setting] = [server["host"]]
        seen = read(**settings)
        assert (cables(seen.capture.fabric), seen.capture.partial) == (fabric.cables(), False)
        (tmp_path / "data.neighbors").unlink()
        with pytest.raises(FabricOpsError, match="Exit status 1"):
            read(**settings)
