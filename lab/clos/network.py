"""The namespaces and their cables. Nothing here touches the machine's own network."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from lab.processes import UnavailableError, output_of

SPINES = [f"spine{number}" for number in range(1, 5)]
LEAVES = [f"leaf{number}" for number in range(1, 5)]
HOSTS = [f"gpu{number}" for number in range(1, 5)]
UPLINK_MBPS = 20
# Not shaped; the model only has to know that they are no bottleneck.
HOST_LINK_MBPS = 1000
# Large frames keep the lab light.
MTU = 9000
FORWARDING = {
    "net.ipv4.ip_forward": "1",
    "net.ipv4.conf.all.rp_filter": "0",
    "net.ipv4.conf.default.rp_filter": "0",
    # Hash each packet's addresses, protocol and ports, as a switch does.
    "net.ipv4.fib_multipath_hash_policy": "3",
    "net.ipv4.fib_multipath_hash_fields": "0x37",
}


class End(NamedTuple):
    device: str
    port: str
    address: str


def uplink(leaf: int, spine: int) -> tuple[End, End]:
    subnet = f"10.{spine}.{leaf}"
    return End(f"leaf{leaf}", f"swp{spine}", f"{subnet}.2"), End(
        f"spine{spine}", f"swp{leaf}", f"{subnet}.1"
    )


def host_link(number: int) -> tuple[End, End]:
    return End(f"gpu{number}", "eth0", f"10.100.{number}.2"), End(
        f"leaf{number}", "swp9", f"10.100.{number}.1"
    )


UPLINKS = [
    uplink(leaf, spine) for leaf in range(1, len(LEAVES) + 1) for spine in range(1, len(SPINES) + 1)
]
HOST_LINKS = [host_link(number) for number in range(1, len(HOSTS) + 1)]


def ends_at(switch: str) -> list[tuple[End, End]]:
    """Its cables to other switches, each with its own end first."""
    return [
        (near, far) for a, b in UPLINKS for near, far in ((a, b), (b, a)) if near.device == switch
    ]


class Network(NamedTuple):
    """A device's namespace is named `prefix` + its name."""

    prefix: str

    def ip(self, device: str, *lines: str) -> str:
        batch = "".join(f"{line}\n" for line in lines)
        return output_of(
            "ip", "-netns", self.prefix + device, "-json", "-stats", "-batch", "-", input=batch
        )

    def shape(self, end: End, mbps: int, queue_ms: int = 500) -> None:
        # The queue holds a whole round of traffic; loss would drown a fault in noise.
        shaping = (
            f"qdisc replace dev {end.port} root tbf rate {mbps}mbit burst 32k latency {queue_ms}ms"
        )
        output_of("tc", "-netns", self.prefix + end.device, *shaping.split())

    def inside(self, device: str) -> list[str]:
        """The arguments of `ip` that run a program on the device."""
        return ["netns", "exec", self.prefix + device]


@contextmanager
def network() -> Iterator[Network]:
    if os.geteuid() != 0:
        raise UnavailableError("the lab makes network namespaces, which needs root")
    built = Network(f"fabricops-{secrets.token_hex(3)}-")
    with ExitStack() as stack:
        for device in (*SPINES, *LEAVES, *HOSTS):
            output_of("ip", "netns", "add", built.prefix + device)
            stack.callback(output_of, "ip", "netns", "delete", built.prefix + device)
            built.ip(device, "link set lo up")
        for switch in (*SPINES, *LEAVES):
            output_of(
                "ip",
                *built.inside(switch),
                "sysctl",
                *(f"{key}={value}" for key, value in FORWARDING.items()),
            )
        for ends in (*UPLINKS, *HOST_LINKS):
            _cable(built, *ends)
        for end in (end for ends in UPLINKS for end in ends):
            built.shape(end, UPLINK_MBPS)
        for host, leaf in HOST_LINKS:
            built.ip(host.device, f"route add default via {leaf.address}")
        yield built


def _cable(built: Network, near: End, far: End) -> None:
    built.ip(
        near.device,
        f"link add {near.port} type veth peer name {far.port} netns {built.prefix}{far.device}",
    )
    for end in (near, far):
        built.ip(
            end.device,
            f"address add {end.address}/24 dev {end.port}",
            f"link set {end.port} mtu {MTU} up",
        )


def fabric_file() -> dict[str, Any]:
    roles = {"spine": SPINES, "leaf": LEAVES, "compute": HOSTS}
    cables = [(ends, UPLINK_MBPS) for ends in UPLINKS] + [
        (ends, HOST_LINK_MBPS) for ends in HOST_LINKS
    ]
    return {
        "format": 1,
        "name": "frr-lab",
        "devices": [
            {"name": name, "role": role} for role, names in roles.items() for name in names
        ],
        "links": [
            {"a": a.device, "a_port": a.port, "b": b.device, "b_port": b.port, "gbps": mbps / 1000}
            for (a, b), mbps in cables
        ],
    }
