import pytest

from tests import world
from topology.models import Job
from topology.services.jobs import save_job

SPINE_GUID, PORT_GUID = "0x0002c90300a1b2c3", "0x0002c903000000ff"


def pod_hall():
    """Pods a, b and c each have a leaf with two hosts. Both spines are shared."""
    devices = [
        {"name": "spine1", "role": "spine", "guids": [SPINE_GUID]},
        {"name": "spine2", "role": "spine"},
    ]
    links = []
    for number, pod in enumerate("abc", 1):
        leaf = f"leaf-{pod}"
        devices.append({"name": leaf, "role": "leaf", "pod": pod, "needs": {"rack": f"rack-{pod}"}})
        for n in (1, 2):
            devices.append({"name": f"{pod}{n}", "role": "compute", "pod": pod, "gpus": 2})
            links.append(
                {"a": f"{pod}{n}", "a_port": "mlx5_0", "b": leaf, "b_port": f"{n}", "gbps": 400}
            )
            links.append(
                {
                    "a": leaf,
                    "a_port": f"up{n}",
                    "b": f"spine{n}",
                    "b_port": f"{number}",
                    "gbps": 400,
                }
            )
    links[0]["a_guid"] = PORT_GUID
    return {"format": 1, "name": "pods", "devices": devices, "links": links}


@pytest.fixture
def pods(people):
    return world.import_fabric(people.author, pod_hall())


@pytest.fixture
def job(people, pods):
    return save_job(
        people.author,
        Job(fabric=pods),
        {"name": "41 train", "owner": "research", "hosts": "a[1-2],b1"},
    )
