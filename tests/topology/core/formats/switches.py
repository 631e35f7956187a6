"""A made-up Ethernet fabric, printed as each system would print its neighbours and ports."""

import json
from collections import defaultdict
from hashlib import sha256
from typing import NamedTuple

DOMAIN = ".gpu.example.org"
SYSTEMS = ("json0", "json", "keyvalue", "nvue", "sonic", "arista", "arista_brief")


class Heard(NamedTuple):
    port: str
    name: str
    chassis: str
    id_type: str
    port_id: str
    description: str


def mac(*parts):
    return sha256(repr(parts).encode()).digest()[:6].hex(":")


class Ethernet:
    """Each switch's `systems` entry says how it names its ports and what it sends. Hosts run lldpd."""

    def __init__(self):
        self.ports = defaultdict(dict)
        self.systems = {}
        self.gbps = defaultdict(lambda: 400)
        # Ports that are down, and ports that hear nothing.
        self.down, self.deaf = set(), set()
        self.descriptions = {}

    def cable(self, a, b, a_port=None, b_port=None):
        a_port, b_port = a_port or len(self.ports[a]) + 1, b_port or len(self.ports[b]) + 1
        self.ports[a][a_port], self.ports[b][b_port] = (b, b_port), (a, a_port)

    def unplug(self, device, port):
        ends = {(device, port), self.ports[device][port]}
        self.down |= ends
        self.deaf |= ends

    def running(self, systems):
        self.systems = dict(zip(self.systems, systems * len(self.systems), strict=False))
        return self

    def port_name(self, device, port):
        system = self.systems.get(device, "")
        if port == "management":
            return "Management1" if system.startswith("arista") else "eth0"
        if system == "sonic":
            return f"Ethernet{8 * (port - 1)}"
        return (
            f"Ethernet{port}/1"
            if system.startswith("arista")
            else f"swp{port}"
            if system
            else f"eth{port - 1}"
        )

    def cables(self):
        return {
            (
                frozenset((device, self.port_name(device, port)) for device, port in ends),
                min(map(self.gbps.__getitem__, ends)),
            )
            for near, ports in self.ports.items()
            for port, far in ports.items()
            if self.down.isdisjoint(ends := ((near, port), far))
            and "management" not in (port, far[1])
        }

    def heard(self, device):
        for port, (peer, far) in self.ports[device].items():
            if (device, port) in self.deaf:
                continue
            system, name = self.systems.get(peer, "json0"), self.port_name(peer, far)
            sent = ("ifname", name)
            if system in ("json0", "json", "keyvalue"):
                sent = ("mac", mac(peer, far))
            elif system == "sonic" and far != "management":
                sent = ("local", f"etp{far}")
            description = self.descriptions.get((peer, far), name)
            yield Heard(self.port_name(device, port), peer + DOMAIN, mac(peer), *sent, description)

    def states(self, device):
        for port in self.ports[device]:
            yield (
                self.port_name(device, port),
                port,
                (device, port) not in self.down,
                self.gbps[device, port],
            )

    def outputs(self, device):
        """By what each holds: `neighbors`, `links`, and for some `speeds` and `chassis`."""
        printed = getattr(self, self.systems[device])(device)
        return {
            key: each if isinstance(each, str) else json.dumps(each, indent=1) + "\n"
            for key, each in printed.items()
        }

    def text(self, device, without=("chassis",)):
        return "".join(output for key, output in self.outputs(device).items() if key not in without)

    def files(self, without=("chassis",)):
        return [(self.text(device, without).encode(), f"{device}.txt") for device in self.systems]

    def gathered(self, systems, heading="# {}"):
        self.running(systems)
        return "".join(f"{heading.format(device)}\n{self.text(device)}" for device in self.systems)

    def linux(self, device):
        states = list(self.states(device))
        links = [
            {
                "ifname": name,
                "operstate": "UP" if is_up else "LOWERLAYERDOWN",
                "address": mac(device, port),
            }
            for name, port, is_up, _ in states
        ]
        return {
            "links": [
                {"ifname": "lo", "operstate": "UNKNOWN", "flags": ["LOOPBACK", "UP", "LOWER_UP"]},
                *links,
            ],
            "speeds": "".join(
                f"/sys/class/net/{name}/speed:{gbps * 1000}\n" for name, _, _, gbps in states
            ),
        }

    def json0(self, device):
        def chassis(name, address):
            return [{"id": [{"type": "mac", "value": address}], "name": [{"value": name}]}]

        interfaces = [
            {
                "name": each.port,
                "via": "LLDP",
                "chassis": chassis(each.name, each.chassis),
                "port": [
                    {
                        "id": [{"type": each.id_type, "value": each.port_id}],
                        "descr": [{"value": each.description}],
                    }
                ],
            }
            for each in self.heard(device)
        ]
        return {
            "chassis": {"local-chassis": [{"chassis": chassis(device + DOMAIN, mac(device))}]},
            "neighbors": {"lldp": [{"interface": interfaces} if interfaces else {}]},
            **self.linux(device),
        }

    def json(self, device):
        interfaces = [
            {
                each.port: {
                    "via": "LLDP",
                    "chassis": {each.name: {"id": {"type": "mac", "value": each.chassis}}},
                    "port": {
                        "id": {"type": each.id_type, "value": each.port_id},
                        "descr": each.description,
                    },
                }
            }
            for each in self.heard(device)
        ]
        return {
            "chassis": {
                "local-chassis": {
                    "chassis": {device: {"id": {"type": "mac", "value": mac(device)}}}
                }
            },
            "neighbors": {
                "lldp": {"interface": interfaces[0] if len(interfaces) == 1 else interfaces}
            },
            **self.linux(device),
        }

    def keyvalue(self, device):
        lines = [
            f"lldp.{each.port}.{fact}\n"
            for each in self.heard(device)
            for fact in (
                "via=LLDP",
                f"chassis.mac={each.chassis}",
                f"chassis.name={each.name}",
                "chassis.descr=A system\nthat needs two lines",
                f"port.{each.id_type}={each.port_id}",
                f"port.descr={each.description}",
            )
        ]
        chassis = f"local-chassis.chassis.mac={mac(device)}\nlocal-chassis.chassis.name={device}\n"
        return {"chassis": chassis, "neighbors": "".join(lines), **self.linux(device)}

    def nvue(self, device):
        neighbours = {
            each.port: {
                "lldp": {
                    "neighbor": {
                        each.name: {
                            "chassis": {"system-name": each.name, "chassis-id": each.chassis},
                            "port": {
                                "name": each.port_id,
                                "type": each.id_type,
                                "description": each.description,
                            },
                        }
                    }
                }
            }
            for each in self.heard(device)
        }
        links = {
            name: {
                "type": "swp",
                "link": {"oper-status": "up" if is_up else "down", "speed": f"{gbps}G"},
            }
            for name, _, is_up, gbps in self.states(device)
        }
        return {
            "chassis": {"hostname": device, "uptime": 5},
            "neighbors": neighbours,
            "links": links,
        }

    def sonic(self, device):
        heard = [
            (each.port, each.name, each.port_id, "BR", each.description)
            for each in self.heard(device)
        ]
        table = _table(
            ("LocalPort", "RemoteDevice", "RemotePortID", "Capability", "RemotePortDescr"),
            heard,
            str.ljust,
        )
        states = [
            (
                name,
                "0,1,2,3",
                f"{gbps}G",
                f"etp{port}",
                "up" if is_up else "down",
                "up",
                "QSFP-DD or later",
            )
            for name, port, is_up, gbps in self.states(device)
            if port != "management"
        ]
        codes = "Capability codes: (R) Router, (B) Bridge, (O) Other"
        return {
            "chassis": f"hostname={device}\n",
            "neighbors": f"{codes}\n{table}{'-' * 50}\nTotal entries displayed:  {len(heard)}\n",
            "links": _table(
                ("Interface", "Lanes", "Speed", "Alias", "Oper", "Admin", "Type"), states, str.rjust
            ),
        }

    def arista(self, device):
        neighbours = {
            each.port: {
                "lldpNeighborInfo": [
                    {
                        "systemName": each.name,
                        "chassisId": _dotted(each.chassis),
                        "neighborInterfaceInfo": {
                            "interfaceId_v2": _dotted(each.port_id),
                            "interfaceDescription": each.description,
                        },
                    }
                ]
            }
            for each in self.heard(device)
        }
        links = {
            name: {"lineProtocolStatus": "up" if is_up else "down", "bandwidth": gbps * 10**9}
            for name, _, is_up, gbps in self.states(device)
        }
        return {
            "chassis": {"hostname": device, "fqdn": device + DOMAIN},
            "neighbors": {"lldpNeighbors": neighbours},
            "links": {"interfaceStatuses": links},
        }

    def arista_brief(self, device):
        # This form has no description, so a host is taken to send its port's name.
        rows = [
            {"port": each.port, "neighborDevice": each.name, "neighborPort": each.description}
            for each in self.heard(device)
        ]
        printed = self.arista(device)
        return printed | {
            "neighbors": {"lldpNeighbors": rows},
            "links": {"interfaces": printed["links"]["interfaceStatuses"]},
        }


def _dotted(address):
    digits = address.replace(":", "")
    return f"{digits[:4]}.{digits[4:8]}.{digits[8:]}" if ":" in address else address


def _table(headings, rows, align):
    widths = [
        max(len(row[column]) for row in (headings, *rows)) + 2 for column in range(len(headings))
    ]
    lines = (headings, ["-" * width for width in widths], *rows)
    return "".join("  ".join(map(align, line, widths)).rstrip() + "\n" for line in lines)


def clos(systems=("json0",), leaves=2, spines=2, hosts=2, cables=1):
    """Each leaf has its hosts on its first ports. Every switch has a management cable to `aux7`."""
    fabric = Ethernet()
    leaf_names = [f"leaf{number + 1}" for number in range(leaves)]
    spine_names = [f"spine{number + 1}" for number in range(spines)]
    for index, leaf in enumerate(leaf_names):
        for host in range(hosts):
            fabric.cable(f"gpu{index * hosts + host + 1}", leaf)
        for spine in spine_names * cables:
            fabric.cable(leaf, spine)
    fabric.systems = dict.fromkeys([*leaf_names, *spine_names])
    for switch in fabric.systems:
        fabric.cable(switch, "aux7", "management")
    return fabric.running(list(systems))
