from datetime import timedelta

import pytest

from drills.telemetry.services.outputs import store_output
from fabricops.common import clock
from tests import world


def rail_hall():
    """Two racks of four hosts on two rails. Rack r1 is on leaf1-0 and leaf1-1, each with one uplink to the spine."""
    devices, links = [{"name": "spine", "role": "spine"}], []
    for rack in (1, 2):
        hosts = [f"gpu{(rack - 1) * 4 + number:02}" for number in range(1, 5)]
        devices += [
            {"name": host, "role": "compute", "needs": {"rack": f"r{rack}"}} for host in hosts
        ]
        for rail in (0, 1):
            leaf = f"leaf{rack}-{rail}"
            devices.append({"name": leaf, "role": "leaf", "guids": [f"0x{rack}{rail:015}"]})
            links.append(
                {"a": leaf, "a_port": "9", "b": "spine", "b_port": f"{rack}{rail}", "gbps": 1600}
            )
            links += [
                {"a": host, "a_port": f"mlx5_{rail}", "b": leaf, "b_port": str(port), "gbps": 400}
                for port, host in enumerate(hosts, 1)
            ]
    return {"format": 1, "name": "rails", "devices": devices, "links": links}


@pytest.fixture
def rails(people):
    return world.import_fabric(people.author, rail_hall())


@pytest.fixture
def store(people, rails):
    def stored(text, host="", hours_ago=0):
        at = clock.now() - timedelta(hours=hours_ago)
        return store_output(
            people.author, rails, text.encode(), "output.txt", host=host, captured_at=at
        )

    return stored
