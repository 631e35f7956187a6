"""A small, valid file of each format."""

import io
import json

import openpyxl

from tests.topology.core.formats.captures import FORMS, rail_lab
from tests.topology.core.formats.switches import clos

FABRIC = """\
format: 1
name: hall
devices:
  - {name: gpu1, role: compute, needs: {rack: r1}}
  - {name: gpu2, role: compute}
  - {name: leaf1, role: leaf, needs: {power: [a, b], firmware: 3.10}}
links:
  - {a: gpu1, a_port: 1, b: leaf1, b_port: 010, gbps: 400}
  - {a: gpu2, a_port: 1, b: leaf1, b_port: 2, gbps: 400, needs: {panel: pp1}}
domains:
  - {kind: power, name: a, needs: {ups: u1}}
services:
  - {name: subnet-manager, instances: [{device: leaf1, priority: 15}]}
"""
PLAN = """\
From device,From port,To device,To port,Speed
gpu1,mlx5_0,leaf1,1,400G
gpu2,mlx5_0,leaf2,1,400G
leaf1,33,spine1,1,400G
leaf2,33,spine1,2,400G
"""
SLURM = """\
SwitchName=s1 Nodes=gpu[01-03]  # the first rack
switchname=s2 nodes=gpu[04-05],\\
  gpu09 LinkSpeed=100
SwitchName=top Switches=s[1-2]
"""
DOT = """\
/* a lab */ graph "lab" {
  node [shape=box]; rankdir=LR
  "l1" [function="leaf"] "s1" [function="spine"]
  "box" [function="oob-switch"] "nowhere" [function="fake"]
  # cables
  "h1":"eth1" -- "l1":"swp1" [left_mac="aa:00"]
  "h2:eth1" -- "l1:swp2"
  l1:swp51 -- s1:swp1 [speed="100G"];
  "h1":"eth0" -- "box":"swp1"
  "l1":"swp9" -- "nowhere":"eth1"
}
"""
CONTAINERLAB = """\
name: lab
topology:
  defaults: {kind: nokia_srlinux}
  nodes:
    edge1:
    top1:
    c1: {kind: linux}
    c2: {kind: linux}
  links:
    - endpoints: ["c1:eth1", "edge1:e1-1"]
    - {type: veth, endpoints: [{node: c2, interface: eth1}, {node: edge1, interface: e1-2}]}
    - endpoints: ["edge1:e1-3", "top1:e1-1"]
    - endpoints: ["edge1:e1-9", "host:tap0"]
    - {type: dummy, endpoint: {node: c1, interface: d0}}
"""
AWS = json.dumps(
    {
        "Instances": [
            {
                "InstanceId": f"i-{number}",
                "NetworkNodes": ["nn-top", "nn-mid", f"nn-{number // 2}"],
                "ZoneId": "az1",
            }
            for number in range(4)
        ]
    },
    indent=1,
)
SLURM_YAML = """---
- topology: debug
  cluster_default: false
  flat: true
- topology: racks
  cluster_default: true
  block:
    block_sizes: [2, 4]
    blocks:
      - {block: b1, nodes: "gpu[01-02]"}
      - {block: b2, nodes: "gpu[03-04]"}
- topology: network
  tree:
    switches:
      - {switch: top, children: "s[1-2]"}
      - {switch: s1, nodes: "gpu[01-03]"}
      - {switch: s2, nodes: gpu04}
"""
INVENTORY = (
    "Hostname,Rack,PDU A,PDU B,Firmware,Owner\nleaf1,r7,p1,p2,3.10,network\ngpu1,r7,p1,,,research\n"
)
OVERLAY = 'devices:\n  - {name: "gpu[1-2]", gpus: 8, needs: {rack: r2}}\nlinks:\n  - {a: "gpu*", gbps: 200}\n'

TEXTS = {
    **{f"{form}.txt": getattr(rail_lab(units=1, hosts=2), form)() for form in FORMS},
    "ibdiagnet2.net_dump": rail_lab(units=1, hosts=2).net_dump(),
    "lldp.txt": clos(hosts=1).gathered(["nvue", "sonic", "arista", "keyvalue"]),
    "lldp.json": clos(hosts=1).gathered(["json0", "json", "json0", "arista_brief"]),
    "topology.yaml": SLURM_YAML,
    "fabric.yaml": FABRIC,
    "plan.csv": PLAN,
    "topology.conf": SLURM,
    "topology.dot": DOT,
    "lab.clab.yml": CONTAINERLAB,
    "aws.json": AWS,
}


def workbook(sheets, number_formats=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for place, number_format in dict(number_formats).items():
            sheet[place].number_format = number_format
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
