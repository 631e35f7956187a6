"""FRR on every switch: eBGP between leaves and spines, with ECMP."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lab.clos.network import HOST_LINKS, LEAVES, SPINES, Network, ends_at
from lab.processes import find_program, process, wait_for

KEEPALIVE_S = 2
HOLD_S = 6
ALL_NEXT_HOPS = len(SPINES) * (len(LEAVES) - 1)
AS_NUMBERS = dict.fromkeys(SPINES, 65000) | {
    leaf: 65001 + index for index, leaf in enumerate(LEAVES)
}
# With kernel next-hop groups, FRR 8.4 shows four paths after a link flap while the kernel keeps three.
ZEBRA_CONFIG = "no zebra nexthop kernel enable\n"


def bgp_config(switch: str) -> str:
    lines = [
        f"router bgp {AS_NUMBERS[switch]}",
        f"bgp router-id 10.255.0.{list(AS_NUMBERS).index(switch) + 1}",
        "no bgp ebgp-requires-policy",
        "bgp bestpath as-path multipath-relax",
        f"timers bgp {KEEPALIVE_S} {HOLD_S}",
    ]
    for _, peer in ends_at(switch):
        lines.append(f"neighbor {peer.address} remote-as {AS_NUMBERS[peer.device]}")
        lines.append(f"neighbor {peer.address} timers connect 1")
    lines.append("address-family ipv4 unicast")
    lines += [
        f"network {leaf.address.removesuffix('.1')}.0/24"
        for _, leaf in HOST_LINKS
        if leaf.device == switch
    ]
    return "\n".join(lines) + "\n"


def next_hops(network: Network, leaf: str) -> int:
    """Usable paths to the other leaves' hosts, as the kernel has them and not as FRR believes."""
    routes = json.loads(network.ip(leaf, "route show proto bgp"))
    return sum(
        "linkdown" not in hop["flags"] for route in routes for hop in route.get("nexthops", [route])
    )


@contextmanager
def routers(network: Network, log: Path) -> Iterator[Path]:
    """Yields a folder that has each switch's vty sockets under its name."""
    with ExitStack() as stack:
        # Not under the caller's folder: FRR drops root, and must still reach its sockets.
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="frr-")))
        root.chmod(0o755)
        for switch in AS_NUMBERS:
            folder = root / switch
            folder.mkdir()
            (folder / "vtysh.conf").touch()
            shutil.chown(folder, "frr", "frr")
            for daemon, config in (("zebra", ZEBRA_CONFIG), ("bgpd", bgp_config(switch))):
                (folder / f"{daemon}.conf").write_text(config)
                stack.enter_context(process(_command(network, switch, daemon, folder), log))
                wait_for((folder / f"{daemon}.vty").exists, pause_s=0.02)
        wait_for(lambda: all(next_hops(network, leaf) == ALL_NEXT_HOPS for leaf in LEAVES))
        yield root


def _command(network: Network, switch: str, daemon: str, folder: Path) -> list[str]:
    files = {
        "--config_file": f"{daemon}.conf",
        "--pid_file": f"{daemon}.pid",
        "--socket": "zserv",
        "--vty_socket": "",
    }
    options = [f"{option}={folder / name}" for option, name in files.items()]
    return [
        find_program("ip"),
        *network.inside(switch),
        find_program(daemon),
        "--vty_port=0",
        *options,
    ]
