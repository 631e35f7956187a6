"""What the dashboards derive from a topology, once in each process."""

from functools import lru_cache

from drills.overview.core.layout import DashboardLayout
from topology.core.fabric_map.layout import NO_POD
from topology.models import Fabric, Job
from topology.services import maps
from topology.services.engines import CACHED_ENGINES, engine_by_digest


def layout_of(fabric: Fabric) -> DashboardLayout:
    return layout_by_digest(fabric.revision.snapshot_id)


@lru_cache(CACHED_ENGINES)
def layout_by_digest(digest: str) -> DashboardLayout:
    return DashboardLayout(engine_by_digest(digest).names, pods_by_digest(digest))


def hosts_of(job: Job) -> frozenset[str]:
    return layout_of(job.fabric).hosts_in(job.hosts)


def pods_by_digest(digest: str) -> dict[str, list[str]]:
    """The map's, so that a pod is the same on both."""
    pods = maps.layout_of(digest).pods
    return (
        {}
        if list(pods) == [NO_POD]
        else {name: [*pod.switches, *pod.hosts] for name, pod in pods.items()}
    )
