"""An `ibnetdiscover` capture of our own: four leaves of four hosts, under four spines or more."""

LEAVES, SPINES, HOSTS_PER_LEAF = 4, 4, 4


def capture(spines=SPINES, taken="Mon Mar  9 08:00:00 2026"):
    nodes = {}

    def cable(one, other):
        for (name, port), (peer, peer_port) in ((one, other), (other, one)):
            nodes.setdefault(name, {})[port] = (peer, peer_port)

    for leaf in range(1, LEAVES + 1):
        for slot in range(1, HOSTS_PER_LEAF + 1):
            cable((f"leaf{leaf}", slot), (f"gpu{leaf}{slot} mlx5_0", 1))
        for spine in range(1, spines + 1):
            cable((f"leaf{leaf}", 32 + spine), (f"spine{spine}", leaf))
    ids = {
        name: f"{'H' if 'mlx5' in name else 'S'}-{0xFAB000 + 16 * index:016x}"
        for index, name in enumerate(nodes)
    }
    lines = ["#", f"# Topology file: generated on {taken}", "#"]
    for lid, (name, ports) in enumerate(nodes.items(), 1):
        guid, is_host = f"0x{ids[name][2:].lstrip('0')}", "mlx5" in name
        lines += [
            "",
            "vendid=0x2c9",
            f"sysimgguid={guid}",
            f"{'caguid' if is_host else 'switchguid'}={guid}",
        ]
        lines.append(
            f'Ca\t1 "{ids[name]}"\t\t# "{name}"'
            if is_host
            else f'Switch\t64 "{ids[name]}"\t\t# "{name}" base port 0 lid {lid} lmc 0'
        )
        lines += [
            f'[{port}]\t"{ids[peer]}"[{far}]\t\t# "{peer}" lid 1 4xNDR'
            for port, (peer, far) in ports.items()
        ]
    return "\n".join(lines) + "\n"


OVERLAY = """
devices:
  - {name: spine1, needs: {power: [pdu-1, pdu-2]}}
  - {name: "spine[2-4]", needs: {power: [pdu-3, pdu-4]}}
  - {name: "leaf*,gpu*", independent_of: power}
domains:
  - {kind: power, name: pdu-1, needs: {ups: ups-a}}
  - {kind: power, name: pdu-2, needs: {ups: ups-a}}
  - {kind: power, name: pdu-3, needs: {ups: ups-b}}
  - {kind: power, name: pdu-4, needs: {ups: ups-c}}
services:
  - {name: subnet-manager, instances: [{device: leaf1}, {device: leaf4}]}
"""
