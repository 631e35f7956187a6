"""The example playbook, with real Ansible, takes the Clos's spines through their waves."""

import json
import os
import shlex
import sys

from lab.client import crew_of
from lab.clos import network as clos
from lab.clos.lldp import lldp
from lab.clos.routers import routers
from lab.processes import CHECKOUT, process, wait_for
from tests.lab.following import Followed
from tests.programs import require, require_root


def inventory(network, frr_folder):
    def host(name):
        sockets = f"{frr_folder}/{name}"
        vtysh = [
            "ip",
            *network.inside(name),
            "vtysh",
            "--vty_socket",
            sockets,
            "--config_dir",
            sockets,
        ]
        return {
            "vtysh": shlex.join(vtysh),
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
        }

    return json.dumps({"all": {"hosts": {name: host(name) for name in clos.SPINES}}})


def test_every_spine_is_done_and_a_failed_link_holds_the_next_wave(tmp_path, migrated_site):
    ansible, log = require("ansible-playbook"), tmp_path / "ansible.log"
    require("lldpd")
    require("bgpd")
    require_root()
    site = migrated_site(tmp_path)
    site.environment["FABRICOPS_DRIVERS"] = "command"
    with (
        site.serving(),
        crew_of(site) as crew,
        clos.network() as network,
        routers(network, tmp_path / "lab.log") as frr_folder,
        lldp(network, tmp_path / "lab.log") as neighbours,
    ):
        operator = crew.operator
        followed = Followed(
            crew, "spine[2-4]", name="clos", kind="lldp", settings=neighbours.source_settings()
        )
        plan = {
            "targets": ["spine*"],
            "runbook": "own-automation",
            "driver": "manual",
            "baseline_s": 1,
        }
        change = operator.post("changes/", fabric=followed.fabric, **plan)["id"]
        run = f"runs/{crew.start(change)}/"
        (tmp_path / "hosts.json").write_text(inventory(network, frr_folder))
        values = json.dumps({"change": str(change), "fabricops": shlex.join(site.program)})
        environment = os.environ | {
            "FABRICOPS_URL": site.url,
            "FABRICOPS_API_TOKEN": operator.client.headers["Authorization"].removeprefix("Bearer "),
            "ANSIBLE_HOME": str(tmp_path),
            "ANSIBLE_PIPELINING": "1",
            "VTYSH_HISTFILE": "/dev/null",
            "LC_ALL": "C.UTF-8",
        }
        words = [
            ansible,
            "-i",
            tmp_path / "hosts.json",
            CHECKOUT / "deploy/ansible/waves.yml",
            "-e",
            values,
        ]
        with process(list(map(str, words)), log, env=environment) as playbook:

            def once(condition):
                def look():
                    assert playbook.poll() is None, log.read_text() + crew.story(
                        operator.get(run)["id"]
                    )
                    return condition(seen := operator.get(run)) and seen

                return wait_for(look, seconds=240, pause_s=1)

            # The decision after the canary keeps the run between two waves while the link fails.
            seen = once(lambda run: any(each["purpose"] == "decision" for each in run["prompts"]))
            network.ip("spine1", "link set swp3 down")
            followed.polled()
            operator.post(f"{run}answer/", prompt=seen["prompts"][-1]["id"], answer="done")
            once(lambda run: "The gate says no-go" in run["hold_reason"])
            assert [f"item={name}" in log.read_text() for name in clos.SPINES] == [
                True,
                False,
                False,
                False,
            ]

            network.ip("spine1", "link set swp3 up")
            assert playbook.wait(300) == 0, log.read_text()
        seen = operator.get(run)
        evidence = "".join(each["detail"] for each in seen["evidence"])
        assert (seen["state"], [name for name in clos.SPINES if f"{name}:" not in evidence]) == (
            "completed",
            [],
        )
