"""The whole Clos: namespaces, routers, traffic and Prometheus."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from lab import servers
from lab.clos import monitoring
from lab.clos.flows import balanced_flows
from lab.clos.network import Network, network
from lab.clos.routers import routers
from lab.processes import CHECKOUT, URGENTLY, free_port, process, wait_for


class Clos(NamedTuple):
    network: Network
    # Holds a folder of vty sockets for each switch.
    frr_folder: Path
    prometheus_url: str

    def wait_until_healthy(self) -> None:
        """Every path has been there, and every step quick, for a while."""
        steady = "max_over_time(lab_step_seconds[4s]) < 1 and lab_steps_total offset 4s > 0"
        wait_for(
            lambda: servers.is_true(
                self.prometheus_url, f"{steady} unless on() count_over_time(ALERTS[4s])"
            )
        )


@contextmanager
def clos(folder: Path) -> Iterator[Clos]:
    with ExitStack() as stack:
        built = stack.enter_context(network())
        flows = folder / "flows.json"
        flows.write_bytes(msgspec.json.encode(balanced_flows(built)))
        frr_folder = stack.enter_context(routers(built, folder / "frr.log"))
        port = str(free_port())
        traffic = [
            *URGENTLY,
            sys.executable,
            "-m",
            "lab.clos.traffic",
            built.prefix,
            port,
            str(flows),
        ]
        stack.enter_context(process(traffic, folder / "traffic.log", cwd=CHECKOUT))
        switches = stack.enter_context(
            servers.http_server(lambda _: (200, monitoring.switch_metrics(built)))
        )
        interval = f"{monitoring.SCRAPE_INTERVAL_S * 1000:.0f}ms"
        exporters = [f"http://127.0.0.1:{port}", switches]
        yield Clos(
            built,
            frr_folder,
            stack.enter_context(servers.prometheus(folder, exporters, interval, monitoring.ALERTS)),
        )
