"""Pods become jobs, and part of a list never passes for all of it. The real server is in tests/lab."""

import json

import msgspec
import pytest

from drills.runbooks.drivers.kubernetes import KubernetesDriver
from drills.runbooks.drivers.kubernetes.objects import KubernetesPod, jobs_of
from fabricops.common.calls import DriverError
from lab.servers import http_server
from tests.drills.runbooks.drivers.rigs import configured

GPU = {"resources": {"limits": {"nvidia.com/gpu": "8"}}}
OWN_JOB = {"batch.kubernetes.io/job-name": "child"}
LEADER = "leaderworkerset.sigs.k8s.io"


def pod(name="worker", node="gpu01", spec=(), **metadata):
    spec = {"nodeName": node, "containers": [GPU], **dict(spec)}
    return {"metadata": {"name": name, "namespace": "lab", **metadata}, "spec": spec}


def jobs(*pods):
    resources = configured(KubernetesDriver, url="http://127.0.0.1:9").settings.gpu_resources
    return {
        job.name: job.hosts
        for job in jobs_of(msgspec.convert(pods, list[KubernetesPod]), resources)
    }


@pytest.mark.parametrize(
    ("metadata", "name"),
    [
        ({"labels": OWN_JOB | {"jobset.sigs.k8s.io/jobset-name": "set"}}, "set"),
        ({"labels": OWN_JOB | {"training.kubeflow.org/job-name": "mpi"}}, "mpi"),
        ({"labels": {f"{LEADER}/name": "serve", f"{LEADER}/group-index": "0"}}, "serve/0"),
        ({"labels": {"volcano.sh/job-name": "gang"}}, "gang"),
        ({"labels": OWN_JOB, "annotations": {"scheduling.k8s.io/group-name": "gang\0"}}, "gang"),
        ({"labels": {"kueue.x-k8s.io/pod-group-name": "group"}}, "group"),
        ({"annotations": {"kueue.x-k8s.io/workload": "load"}}, "load"),
        ({"labels": OWN_JOB}, "child"),
        (
            {
                "ownerReferences": [
                    {"kind": "A", "name": "a"},
                    {"kind": "B", "name": "b", "controller": True},
                ]
            },
            "b",
        ),
        ({}, "worker"),
    ],
)
def test_a_job_is_named_by_the_widest_group_of_its_pods(metadata, name):
    assert list(jobs(pod(**metadata))) == [f"lab/{name}"]


def test_hosts_are_in_rank_order_and_namespaces_stay_apart():
    ranks = [
        pod(f"w-{rank}", node, labels=OWN_JOB)
        for rank, node in ((10, "a"), (2, "b"), (1, "c"), (3, "c"))
    ]
    assert jobs(*ranks, pod(labels=OWN_JOB, namespace="other")) == {
        "lab/child": "c,b,a",
        "other/child": "gpu01",
    }


@pytest.mark.parametrize(
    ("spec", "counts"),
    [
        ({"containers": [{}], "resourceClaims": [{"name": "gpus"}]}, True),
        ({"containers": [{}], "initContainers": [GPU]}, True),
        ({"containers": [{"resources": {"requests": {"nvidia.com/mig-1g.10gb": "1"}}}]}, True),
        ({"containers": [{"resources": {"limits": {"amd.com/gpu": "1"}}}]}, True),
        ({"containers": [{"resources": {"limits": {"nvidia.com/gpu": "0", "cpu": "4"}}}]}, False),
        ({"nodeName": ""}, False),
    ],
)
def test_a_pod_counts_if_it_holds_gpus_on_a_node(spec, counts):
    assert bool(jobs(pod(spec=spec))) == counts


def page(**parts):
    return json.dumps({"kind": "PodList", "metadata": {}, "items": [pod()], **parts})


@pytest.mark.parametrize(
    "second",
    [
        (410, '{"kind": "Status", "reason": "Expired"}'),
        (200, page()[:-20]),
        (200, page(kind="Status")),
        (200, page(items=[{"metadata": {"name": "no-spec"}}])),
        (200, '{"kind": "PodList", "metadata": {}}'),
        (200, "<h1>Log in</h1>"),
    ],
)
def test_a_list_whose_later_page_fails_is_no_list(second):
    replies = iter([(200, page(metadata={"continue": "more"})), second])
    with (
        http_server(lambda request: next(replies)) as url,
        pytest.raises(DriverError, match=r"410|not a whole list"),
    ):
        configured(KubernetesDriver, url=url).running_jobs()
