"""The subnet as the product knows it, and the drills that are run on it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drills.runbooks.drivers.command.presets import INFINIBAND_READINGS
from lab import servers
from lab.client import Crew, Json
from lab.infiniband import monitoring
from lab.infiniband.subnet import HOSTS, MANAGERS, Subnet, subnet
from lab.scenario import Scenario, Testbed

PORT_DOWN = r'" *(?P<device>\w+)" +\d+ +(?P<port>\d+)\[ *\] ==\(.*Down/'


@contextmanager
def testbed(crew: Crew, folder: Path) -> Iterator[Testbed]:
    with subnet(folder) as built:
        capture = built.tool("ibnetdiscover")
        guids = monitoring.port_guids(capture)
        with (
            monitoring.exporter(built, guids) as exporter,
            servers.prometheus(
                folder, [exporter], f"{monitoring.SCRAPE_INTERVAL_S}s", monitoring.ALERTS
            ) as prometheus_url,
        ):
            fabric = _import_fabric(crew, capture)
            crew.admin.post(
                "connectors/",
                name="ibsim",
                driver="command",
                fabrics=[fabric],
                settings=connector(built),
            )
            plan = {
                "fabric": fabric,
                "source": crew.admin.post("sources/", name="ibsim lab", url=prometheus_url)["id"],
                **PLAN,
            }
            yield Testbed(plan, prometheus_url, built.wait_until_healthy)


def _import_fabric(crew: Crew, capture: str) -> int:
    fabric = crew.operator.upload(
        "fabrics/", "ibnetdiscover.txt", capture, name="ibsim-lab", routing="static"
    )["id"]
    managers = {"name": "subnet-manager", "instances": [{"device": host} for host in MANAGERS]}
    crew.operator.upload(
        f"fabrics/{fabric}/overlays/", "managers.json", json.dumps({"services": [managers]})
    )
    return fabric


def connector(built: Subnet) -> Json:
    def on_host(recipe: Json, part: str) -> Json:
        return {**recipe, part: [*built.on(HOSTS[0]), *recipe[part]]}

    def at_console(verb: str) -> list[str]:
        return [
            "sh",
            "-c",
            f'echo "{verb} \\"$1\\"[$2]" > "$0"',
            str(built.console),
            "{device}",
            "{port}",
        ]

    operations = {
        # On ibsim, `ibportstate disable` succeeds and nothing reroutes.
        "isolate": {
            "per": "port",
            "kinds": ["link"],
            "probe": [*built.on(HOSTS[0]), *INFINIBAND_READINGS["link-state"]["read"]],
            "apply": at_console("Unlink"),
            "undo": at_console("ReLink"),
            "applied_if": r"^LinkState:\.+Down",
            "absent_if": r"^LinkState:\.+Active",
        },
        "stop-subnet-manager": {
            "per": "device",
            "apply": built.manager_command("stop", "{device}"),
            "undo": built.manager_command("start", "{device}"),
            "probe": [
                "sh",
                "-c",
                '"$@"; echo "status $?"',
                "sh",
                *built.manager_command("status", "{device}"),
            ],
            "applied_if": "^status [13]$",
            "absent_if": "^status 0$",
        },
        **{name: on_host(recipe, "read") for name, recipe in INFINIBAND_READINGS.items()},
    }
    listing = {
        "read": [*built.on(HOSTS[0]), "iblinkinfo", "--line", "--switches-only"],
        "pattern": PORT_DOWN,
    }
    return {"operations": operations, "ports_down": listing}


PLAN = {
    "query": monitoring.CONNECTABLE_PAIRS,
    "driver": "ibsim",
    "signals": {"routes": monitoring.ROUTED_PORTS},
    "unchecked": ["affinity"],
    "abort_below": 0.5,
    # Until the standby has taken over, no pair can connect.
    "abort_after_s": 30,
    "baseline_s": 10,
    "hold_s": 6,
    "min_samples": 2,
    "max_gap_steps": 10,
}

SCENARIOS = {
    "ib-link": Scenario(
        "Lose an InfiniBand link",
        {
            "targets": ["link:leaf2:1"],
            "hypothesis": "OpenSM routes around the link, and every pair of hosts can still connect.",
            "runbook": "lose-link",
            "expected_alarms": ["LinkDown"],
            "observe_s": 14,
        },
        "passed",
        lambda outcome: {
            "the link went down": outcome.after_onset_s("Alarm LinkDown") >= 0,
            "the forwarding tables changed": outcome.after_onset_s("Routes converged") >= 0,
            "every pair could connect without it": outcome.level("degraded") == 1,
            "its counters were read as clean": outcome.status_of("counters") == "back",
        },
    ),
    "ib-failover": Scenario(
        "Subnet manager failover",
        {
            "targets": [MANAGERS[0]],
            "hypothesis": "No host can connect until the standby has taken over, and then all can.",
            "runbook": "subnet-manager-failover",
            "unchecked": ["counters", "affinity"],
            "expected_alarms": ["NoSubnetManager"],
            "observe_s": 14,
        },
        "passed",
        lambda outcome: {
            "for a while there was no master": outcome.after_onset_s("Alarm NoSubnetManager") >= 0,
            "the standby served every pair": outcome.level("degraded") == 1,
        },
    ),
}
