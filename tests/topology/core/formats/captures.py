"""A made-up InfiniBand fabric, printed as each tool would print it."""

from collections import defaultdict
from dataclasses import dataclass

from topology.core.formats import read_bytes

FACTORY_NAME = "MT4129 ConnectX7   Mellanox Technologies"
SIGNALLING = {
    "SDR": "2.5",
    "QDR": "10.0",
    "EDR": "25.78125",
    "HDR": "53.125",
    "NDR": "106.25",
    "XDR": "212.5",
}
SPEED_BITS = {"SDR": 1, "QDR": 4, "EDR": 0x204, "HDR": 0x404, "NDR": 0x804, "XDR": 1 << 24}
LANE_GBPS = {"SDR": 2.5, "QDR": 10, "EDR": 25, "HDR": 50, "NDR": 100, "XDR": 200}
WIDTH_BITS = {1: 1, 2: 16, 4: 2}


@dataclass(eq=False)
class Chip:
    guid: int
    description: str
    is_switch: bool
    system: int
    lid: int
    firmware: int = 10

    @property
    def label(self):
        return f"{'S' if self.is_switch else 'H'}-{self.guid:016x}"

    def port_guid(self, port):
        return self.guid if self.is_switch else self.guid + port


class Lab:
    def __init__(self, first_guid=0xAA00000000100000):
        self.first_guid = first_guid
        self.chips = []
        self.ports = defaultdict(dict)
        self.managers = {}

    def chip(self, description, is_switch=False, system=None):
        guid = self.first_guid + 16 * len(self.chips)
        self.chips.append(Chip(guid, description, is_switch, system or guid, len(self.chips) + 1))
        return self.chips[-1]

    def switch(self, description, system=None):
        return self.chip(description, True, system)

    def __getitem__(self, description):
        return next(chip for chip in self.chips if chip.description == description)

    def cable(self, a, b, width=4, speed="HDR", a_port=None, b_port=None):
        a_port = a_port or max(self.ports[a], default=0) + 1
        b_port = b_port or max(self.ports[b], default=0) + 1
        self.ports[a][a_port], self.ports[b][b_port] = (
            (b, b_port, width, speed),
            (a, a_port, width, speed),
        )

    def unplug(self, chip, port):
        far, far_port, *_ = self.ports[chip].pop(port)
        del self.ports[far][far_port]

    def remove(self, chip):
        for port in list(self.ports[chip]):
            self.unplug(chip, port)
        self.chips.remove(chip)

    def read(self, form="ibnetdiscover"):
        return read_bytes(getattr(self, form)().encode(), "lab.txt")

    def each_port(self):
        return [
            (chip, port, *far)
            for chip in self.chips
            for port, far in sorted(self.ports[chip].items())
        ]

    def ibnetdiscover(self):
        lines = ["#", "# Topology file: generated on Tue Mar  3 09:15:00 2026", "#"]
        for chip in self.chips:
            kind, count = (
                ("Switch", 40) if chip.is_switch else ("Ca", max(self.ports[chip], default=1))
            )
            lines += ["", "vendid=0x2c9", "devid=0xd2f0", f"sysimgguid={chip.system:#x}"]
            lines.append(
                f"switchguid={chip.guid:#x}({chip.guid:x})"
                if chip.is_switch
                else f"caguid={chip.guid:#x}"
            )
            lines.append(f'{kind}\t{count} "{chip.label}"\t\t# "{chip.description}"')
            for port, (far, far_port, width, speed) in sorted(self.ports[chip].items()):
                near_guid = "" if chip.is_switch else f"({chip.port_guid(port):x}) "
                far_guid = "" if far.is_switch else f"({far.port_guid(far_port):x}) "
                comment = f'"{far.description}" lid {far.lid} {width}x{speed}'
                lines.append(
                    f'[{port}]{near_guid}\t"{far.label}"[{far_port}]{far_guid}\t\t# {comment}'
                )
        return "\n".join(lines) + "\n"

    def port_list(self):
        def end(chip, port):
            return f"{'SW' if chip.is_switch else 'CA'} {chip.lid:5} {port:2} {chip.port_guid(port):#018x}"

        spare = self.chips[0]
        return f"{end(spare, 99)} 4x SDR                 '{spare.description}'\n" + "".join(
            f"{end(chip, port)} {width}x {speed} - {end(far, far_port)} "
            f"( '{chip.description}' - '{far.description}' )\n"
            for chip, port, far, far_port, width, speed in self.each_port()
        )

    def iblinkinfo(self):
        lines, last = [], None
        for chip, port, far, far_port, width, speed in self.each_port():
            if chip is not last:
                lines.append(
                    f"Switch: {chip.guid:#018x} {chip.description}:"
                    if chip.is_switch
                    else f"CA: {chip.description}:"
                )
            last, guid = chip, "" if chip.is_switch else f"{chip.port_guid(port):#018x}"
            lines.append(
                f"   {guid} {chip.lid:5} {port:4}[  ] {_state(width, speed)} "
                f'{far.lid:5} {far_port:4}[  ] "{far.description}" ( )'
            )
        return "\n".join(lines) + "\n"

    def iblinkinfo_lines(self):
        return "".join(
            f'{chip.port_guid(port):#018x} "{chip.description:>30}" {chip.lid:5} {port:4}[  ] {_state(width, speed)}  '
            f'{far.port_guid(far_port):#018x} {far.lid:5} {far_port:4}[  ] "{far.description}" ( )\n'
            for chip, port, far, far_port, width, speed in self.each_port()
        )

    def net_dump(self):
        def label(chip, port):
            return f"1/{(port + 1) // 2}/{2 - port % 2}" if chip.is_switch else port

        lines, last = ["# Running timestamp : 2026-03-01 09:30:00 UTC +0000"], None
        columns = "# : IB# : Sta : PhysSta : MTU : LWA : LSA : FEC mode : Retran : Neighbor Guid : N# : NLID"
        for chip, port, far, far_port, width, speed in self.each_port():
            if not chip.is_switch:
                continue
            if chip is not last:
                lines += ["", f'"{chip.description}", Mellanox, {chip.guid:#x}, LID {chip.lid}']
                lines += [
                    f"  {columns} : Neighbor Description",
                    "  1/32/2 : 64 : DOWN : POLL : N/A : N/A : N/A : : :",
                ]
            last = chip
            lines.append(
                f"  {label(chip, port)} : {port} : ACT : LINK UP : 5 : {width}x : {LANE_GBPS[speed]} : STD_RS : NO-RTR"
                f' : {far.port_guid(far_port):#x} : {label(far, far_port)} : {far.lid} : "{far.description}"'
            )
        return "\n".join(lines) + "\n"

    def db_csv(self):
        ports = self.each_port()
        sections = {
            "NODES": ["NodeDesc,NodeType,SystemImageGUID,NodeGUID"]
            + [
                f'"{chip.description}",{1 + chip.is_switch},{chip.system:#x},{chip.guid:#x}'
                for chip in self.chips
            ],
            "PORTS": ["NodeGuid,PortGuid,PortNum,MKey,LinkWidthActv,LinkSpeedActv,PortState"]
            + [
                f"{chip.guid:#x},{chip.port_guid(port):#x},{port},0x5ec2e7,{WIDTH_BITS[width]},{SPEED_BITS[speed]},4"
                for chip, port, _, _, width, speed in ports
            ],
            "LINKS": ["NodeGuid1,PortNum1,NodeGuid2,PortNum2"]
            + [
                f"{a.guid:#x},{a_port},{b.guid:#x},{b_port}"
                for a, a_port, b, b_port, *_ in ports
                if a.guid < b.guid
            ],
            "SM_INFO": ["NodeGUID,SmState,Priority"]
            + [f"{chip.guid:#x},2,{priority}" for chip, priority in self.managers.items()],
            "NODES_INFO": [
                "NodeGUID,FWInfo_Extended_Major,FWInfo_Extended_Minor,FWInfo_Extended_SubMinor"
            ]
            + [f"{chip.guid:#x},0x1f,{chip.firmware:#x},0x400" for chip in self.chips],
        }
        return "".join(
            "\n".join([f"START_{name}", *rows, f"END_{name}\n\n"])
            for name, rows in sections.items()
        )


FORMS = ("ibnetdiscover", "port_list", "iblinkinfo", "iblinkinfo_lines", "db_csv")


def _state(width, speed):
    return f"==( {width}X {SIGNALLING[speed]:>13} Gbps Active/  LinkUp)==>"


def rail_lab(units=2, rails=2, hosts=4, spines=2, first_guid=0xAA00000000100000):
    """Leaves leaf1-1 (unit, rail) and so on, with hosts on their first ports and one uplink to each spine."""
    lab = Lab(first_guid)
    tops = [lab.switch(f"spine{number + 1}") for number in range(spines)]
    for unit in range(units):
        leaves = [lab.switch(f"leaf{unit + 1}-{rail + 1}") for rail in range(rails)]
        for rail, leaf in enumerate(leaves):
            for host in range(hosts):
                lab.cable(lab.chip(f"gpu{unit * hosts + host + 1:02} mlx5_{rail}"), leaf)
            for spine in tops:
                lab.cable(leaf, spine)
    return lab


def read_text(text, filename="input", **options):
    return read_bytes(text.encode(), filename, **options)


def roles(reading):
    return {device.name: device.role for device in reading.fabric.devices}


def cables(fabric):
    return {
        (frozenset({(link.a, link.a_port), (link.b, link.b_port)}), link.gbps)
        for link in fabric.links
    }
