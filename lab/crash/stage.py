"""The product, the device and a Prometheus that scrapes it, wired together as an admin would."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab import servers
from lab.client import Crew, Json, crew_of
from lab.crash.device import ROLLBACK_S, Device, connector_settings
from lab.site import Site, running_site

SPINES = 6
FAULT_LASTS_S = 3


@dataclass
class Stage:
    site: Site
    crew: Crew
    device: Device
    device_url: str
    source: int
    # Each hall is a fabric of its own, so that the gate lets their drills run side by side.
    fabrics: list[int]
    connectors: list[int]

    def state(self, hall: int) -> Json:
        return self.crew.operator.get(f"fabrics/{self.fabrics[hall]}/state/")

    def point_connector(self, hall: int, place: int | str) -> None:
        settings = connector_settings(self.device_url, place)
        self.crew.admin.patch(f"connectors/{self.connectors[hall]}/", settings=settings)

    def plan(self, hall: int, number: int) -> Json:
        return {
            "fabric": self.fabrics[hall],
            "targets": [f"spine{number % SPINES}"],
            "hypothesis": "Throughput falls a little, and comes back.",
            "driver": f"hall-{hall}",
            "source": self.source,
            "query": f'throughput{{hall="{hall}"}}',
            "unchecked": ["counters", "routing", "affinity"],
            "abort_below": 0.5,
            "step_s": 0.5,
            "min_samples": 2,
            "max_gap_steps": 20,
            "baseline_s": 2,
            "hold_s": 1,
            "observe_s": FAULT_LASTS_S,
            "rollback_minutes": ROLLBACK_S / 60,
        }


@contextmanager
def stage(folder: Path, set_up: str, halls: int) -> Iterator[Stage]:
    device = Device(halls)
    with (
        servers.http_server(device.answer) as device_url,
        running_site(folder, set_up) as site,
        servers.prometheus(folder, [device_url], "500ms") as prometheus_url,
        crew_of(site) as crew,
    ):
        fabrics = [crew.import_fabric(_hall(), f"hall-{hall}") for hall in range(halls)]
        connectors = []
        for hall, fabric in enumerate(fabrics):
            settings = connector_settings(device_url, hall)
            values = {
                "name": f"hall-{hall}",
                "driver": "http",
                "fabrics": [fabric],
                "settings": settings,
            }
            connectors.append(crew.admin.post("connectors/", **values)["id"])
        source = crew.admin.post("sources/", name="Prometheus", url=prometheus_url)["id"]
        yield Stage(site, crew, device, device_url, source, fabrics, connectors)


def _hall() -> Json:
    spines, leaves = [f"spine{number}" for number in range(SPINES)], ["leaf1", "leaf2"]
    roles = {"spine": spines, "leaf": leaves, "compute": [f"{leaf}-gpu" for leaf in leaves]}
    cables = [(leaf, other) for leaf in leaves for other in (*spines, f"{leaf}-gpu")]
    return {
        "format": 1,
        "name": "hall",
        "devices": [
            {"name": name, "role": role} for role, names in roles.items() for name in names
        ],
        "links": [{"a": a, "a_port": b, "b": b, "b_port": a, "gbps": 400} for a, b in cables],
    }
