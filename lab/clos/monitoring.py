"""What Prometheus learns of the switches, and the queries that a plan asks of it."""

import json
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lab.clos.network import LEAVES, Network
from lab.clos.routers import ALL_NEXT_HOPS, next_hops
from lab.processes import find_program, process

SCRAPE_INTERVAL_S = 0.5
THROUGHPUT_MBPS = "rate(lab_received_bytes_total[2s]) * 8 / 1e6"
RAW_THROUGHPUT = "lab_received_bytes_total"
SIGNALS = {
    "routes": "sum(lab_next_hops)",
    "errors": "sum(rate(lab_port_errors_total[5s]))",
    "step-time": "lab_step_seconds",
    "link-use": "rate(lab_port_sent_bytes_total[2s]) * 8 / 1e6",
}
ALERTS = {"PathLost": f"lab_next_hops < {ALL_NEXT_HOPS}"}


def switch_metrics(network: Network) -> str:
    return "".join(f"{line}\n" for leaf in LEAVES for line in _leaf_metrics(network, leaf))


def _leaf_metrics(network: Network, leaf: str) -> Iterator[str]:
    yield f'lab_next_hops{{device="{leaf}"}} {next_hops(network, leaf)}'
    for link in json.loads(network.ip(leaf, "link show type veth")):
        labels, counters = f'{{device="{leaf}",port="{link["ifname"]}"}}', link["stats64"]
        yield f"lab_port_up{labels} {int('LOWER_UP' in link['flags'])}"
        yield f"lab_port_sent_bytes_total{labels} {counters['tx']['bytes']}"
        yield f"lab_port_errors_total{labels} {counters['rx']['errors'] + counters['tx']['errors']}"


@contextmanager
def node_exporters(
    network: Network, devices: Sequence[str], folder: Path
) -> Iterator[dict[str, str]]:
    """A real one on each device. Yields their URLs, by device."""
    options = ["--web.systemd-socket", "--collector.disable-defaults", "--collector.netclass"]
    # It runs inside the namespace, and is handed a socket on this machine's loopback, as systemd would do it.
    activate = ["sh", "-c", 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&0', "sh"]
    urls = {}
    with ExitStack() as stack:
        for device in devices:
            exporter = [*activate, find_program("prometheus-node-exporter"), *options]
            with socket.create_server(("127.0.0.1", 0)) as listener:
                command = [find_program("ip"), *network.inside(device), *exporter]
                stack.enter_context(
                    process(command, folder / f"{device}-exporter.log", stdin=listener)
                )
                urls[device] = f"http://127.0.0.1:{listener.getsockname()[1]}"
        yield urls
