"""Kubernetes's nodes and pods as they are read, and the jobs that the pods make up."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any, Generic, TypeVar

import msgspec

from drills.runbooks.core.driver import ScheduledJob

Item = TypeVar("Item")

# Labels and annotations, of which the first that a pod has names its job. A Job's comes last, since a JobSet is made
# of several Jobs.
JOB_KEYS = (
    "jobset.sigs.k8s.io/jobset-name",
    "training.kubeflow.org/job-name",
    "leaderworkerset.sigs.k8s.io/name",
    "volcano.sh/job-name",
    "scheduling.k8s.io/group-name",
    "kueue.x-k8s.io/pod-group-name",
    "kueue.x-k8s.io/workload",
    "batch.kubernetes.io/job-name",
)
# Each group of a LeaderWorkerSet lives or dies by itself.
SUBGROUP_KEYS = {"leaderworkerset.sigs.k8s.io/name": "leaderworkerset.sigs.k8s.io/group-index"}


# The parts of Kubernetes's lists that are read. The rest is skipped while decoding.


class Owner(msgspec.Struct):
    kind: str
    name: str
    controller: bool = False


class Metadata(msgspec.Struct, rename="camel"):
    name: str
    namespace: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    owner_references: list[Owner] = []


class KubernetesObject(msgspec.Struct):
    """Any object, when only its metadata was asked for."""

    metadata: Metadata


class Resources(msgspec.Struct):
    limits: dict[str, str] = {}
    requests: dict[str, str] = {}


class Container(msgspec.Struct):
    resources: Resources = msgspec.field(default_factory=Resources)


class PodSpec(msgspec.Struct, rename="camel"):
    containers: list[Container]
    init_containers: list[Container] = []
    node_name: str = ""
    resource_claims: list[Any] = []


class KubernetesPod(msgspec.Struct):
    metadata: Metadata
    spec: PodSpec


class Position(msgspec.Struct):
    # What to send for the next page; empty on the last.
    more: str = msgspec.field(default="", name="continue")


class KubernetesList(msgspec.Struct, Generic[Item]):
    kind: str
    metadata: Position
    # An empty list of metadata has null here.
    items: list[Item] | None


# Which pods use GPUs, and which of them are one job.


def jobs_of(pods: Iterable[KubernetesPod], gpu_resources: Sequence[str]) -> list[ScheduledJob]:
    """Each belongs to its namespace. Its hosts are in the order of its pods' names, which carry their ranks."""
    hosts: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    placed = [pod for pod in pods if pod.spec.node_name and _uses_gpus(pod, gpu_resources)]
    for pod in sorted(placed, key=_by_number):
        hosts[pod.metadata.namespace, _job_name(pod.metadata)][pod.spec.node_name] = None
    return [
        ScheduledJob(f"{owner}/{name}", owner, ",".join(nodes))
        for (owner, name), nodes in hosts.items()
    ]


def _uses_gpus(pod: KubernetesPod, gpu_resources: Sequence[str]) -> bool:
    # A claim does not say what it is for, so any may be for a GPU.
    if pod.spec.resource_claims:
        return True
    containers = (*pod.spec.init_containers, *pod.spec.containers)
    asked = (
        pair
        for each in containers
        for pair in (each.resources.requests | each.resources.limits).items()
    )
    return any(
        amount != "0" and fnmatchcase(name, pattern)
        for name, amount in asked
        for pattern in gpu_resources
    )


def _job_name(pod: Metadata) -> str:
    marks = pod.annotations | pod.labels
    for key in JOB_KEYS:
        if marks.get(key):
            subgroup = marks.get(SUBGROUP_KEYS.get(key, ""))
            name = f"{marks[key]}/{subgroup}" if subgroup else marks[key]
            # Whoever writes a pod can put anything in an annotation, and PostgreSQL takes no NUL.
            return "".join(filter(str.isprintable, name))
    return next((owner.name for owner in pod.owner_references if owner.controller), pod.name)


def _by_number(pod: KubernetesPod) -> str:
    """So that worker-2 comes before worker-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(10), pod.metadata.name)
