"""Stand-ins for UFM and for Ethernet switches that can be acted on. They follow their makers' guides."""

import itertools
import json
import re

from drills.runbooks.drivers.command import CommandDriver
from tests.drills.runbooks.drivers.rigs import configured
from tests.topology.core.sources.ufm_stand_in import LOGINS, Ufm

# A switch is in maintenance while its file exists.
PROGRAMS = {
    "nv": """case "$*" in
        "set maintenance unit all-protocols mode "*) echo "$6" > "$STATE.pending";;
        "config diff") [ ! -e "$STATE.others" ] || echo "- set: {system: {hostname: other}}";;
        "config detach") mv "$STATE.others" "$STATE.detached";;
        "config apply -y") read mode < "$STATE.pending"
            [ ! -e "$STATE.others" ] || mv "$STATE.others" "$STATE.applied"
            [ "$mode" = enabled ] && : > "$STATE.out" || rm -f "$STATE.out";;
        "show maintenance") [ -e "$STATE.out" ] && state=$WORD || state=disabled
            printf 'Unit  State\\n----  -----\\nall-protocols   %s \\nall-interfaces   disabled\\n' "$state";;
        *) exit 1;; esac""",
    "ip": """echo '[{"ifname": "1", "stats64": {"rx": {"packets": 7}}}]'""",
    "cat": """printf 'NAME="Cumulus Linux"\\nVERSION_ID=5.14.0\\n'""",
    "sudo": 'shift; exec "$@"',
    "TSA": ': > "$STATE.out"',
    "TSB": 'rm -f "$STATE.out"',
    "TSC": '[ -e "$STATE.out" ] && echo "System Mode: $WORD" || echo "System Mode: Normal"',
    "portstat": """count=1,000; [ ! -e "$STATE.busy" ] || count=$(date +%s%N)
        printf 'Last cached time was 2026-03-10\\n{"1": {"RX_OK": "%s"}}' "$count" """,
    "show": "printf '\\nSONiC Software Version: SONiC.202405.7\\nKernel: 6.1.0\\n'",
}


class ShellSwitches:
    """Cumulus and SONiC, without SSH. `word` is what they call being in maintenance."""

    def __init__(self, folder, preset, word):
        self.folder, self.preset, self.word = folder, preset, word
        for name, script in PROGRAMS.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)

    def driver(self):
        here = {
            "ssh": None,
            "prefix": ["env", f"STATE={self.folder}/{{device}}"],
            "environment": {"PATH": f"{self.folder}:/usr/bin:/bin", "WORD": self.word},
        }
        return configured(CommandDriver, **CommandDriver.presets[self.preset] | here)

    def is_any_out(self):
        return any(self.folder.glob("*.out"))


class Eapi:
    """Arista's switches, each under its name on one server."""

    def __init__(self):
        self.units, self.quiesced_state = {}, "underMaintenance"
        self.packets = itertools.repeat(7)

    def __call__(self, request):
        name, commands = request.path.split("/")[1], json.loads(request.body)["params"]["cmds"]
        match commands:
            case ["enable", "configure", "maintenance", "unit System", "quiesce"]:
                self.units[name] = {"adminState": "underMaintenance", "state": self.quiesced_state}
            case ["enable", "configure", "maintenance", "unit System", "no quiesce"]:
                self.units[name] = {"adminState": "active", "state": "active"}
        said = {
            "show maintenance": {
                "units": {"System": self.units[name]} if name in self.units else {}
            },
            "show interfaces counters": {"interfaces": {"1": {"inUcastPkts": next(self.packets)}}},
            "show version": {"internalVersion": "4.32.1F-37", "version": "4.32.1F"},
        }
        return 200, json.dumps(
            {"jsonrpc": "2.0", "id": 1, "result": [said.get(each, {}) for each in commands]}
        )

    def driver(self, url, netrc):
        text = json.dumps(CommandDriver.presets["arista-eos"]).replace(
            "https://{device}", url + "/{device}"
        )
        return configured(
            CommandDriver, **json.loads(text.replace("/etc/fabricops/eos.netrc", str(netrc)))
        )

    def is_any_out(self):
        return any(unit["adminState"] != "active" for unit in self.units.values())


class ActingUfm(Ufm):
    def __init__(self, lab):
        super().__init__(lab)
        self.jobs, self.sides = [], ("Unhealthy", "Peer")

    def __call__(self, request):
        if request.headers["Authorization"] != LOGINS["ufmRestV3"]:
            return 401, "Unauthorized"
        match request.command, request.path.split("/")[2:]:
            case "PUT", ["app", "unhealthy_ports"]:
                return self._mark(**json.loads(request.body))
            case "POST", ["actions"]:
                request.reply_headers["Location"] = f"/ufmRestV3/jobs/{len(self.jobs)}"
                self.jobs.append({**json.loads(request.body), "Status": "Running"})
                return 202, ""
            case "GET", ["jobs", number]:
                return 200, json.dumps({"Status": self.jobs[int(number)]["Status"]})
            case "GET", ["resources", "systems", guid]:
                return 200, json.dumps(
                    [each | {"state": "active"} for each in self.systems() if each["guid"] == guid]
                )
            case "GET", ["resources", "ports", name]:
                return 200, json.dumps([each for each in self.ports() if each["name"] == name])
        return super().__call__(request)

    def _mark(self, ports, ports_policy, action=None):
        peers = {each["name"]: each["peer"] for each in self.ports()}
        if not all(name in peers and re.fullmatch(r"[0-9a-f]{16}_\d+", name) for name in ports):
            return 400, "No such port"
        for name in ports:
            entry = {"Condition": "MANUAL"}
            for side, end in zip(self.sides, (name, peers[name]), strict=True):
                guid, number = end.split("_")
                entry |= {f"{side}PortNumber": int(number), f"{side}GUID": guid}
            if (ports_policy, action) == ("UNHEALTHY", "isolate"):
                self.unhealthy.append(entry)
            else:
                self.unhealthy[:] = [each for each in self.unhealthy if each != entry]
        return 200, "{}"
