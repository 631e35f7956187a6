"""A real kube-apiserver and etcd on loopback. Node objects need no kubelet."""

import os
import secrets
import shutil
import ssl
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from lab.processes import UnavailableError, free_port, output_of, process, wait_for

PREFIX = "/opt/fabricops-lab"
TOKEN_VARIABLE = "FABRICOPS_TOKEN_KUBERNETES"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
MERGE_PATCH = {"Content-Type": "application/merge-patch+json"}


class Cluster(NamedTuple):
    # For a connector with the `kubernetes` driver, and the variables that FabricOps then needs.
    settings: dict[str, Any]
    environment: dict[str, str]
    admin: httpx.Client
    # It may not list pods.
    nodes_only_token: str
    # It may list pods and nodes, and change nothing.
    read_only_token: str

    def node(self, name: str) -> dict[str, Any]:
        return self.admin.get(f"/api/v1/nodes/{name}").raise_for_status().json()

    def patch(self, name: str, change: dict[str, Any]) -> None:
        self.admin.patch(
            f"/api/v1/nodes/{name}", json=change, headers=MERGE_PATCH
        ).raise_for_status()

    def add_node(self, name: str) -> None:
        # The server records who writes each field only for an object that began with one, as a kubelet's does.
        node = {"metadata": {"name": name}, "spec": {"providerID": f"lab://{name}"}}
        self.admin.post("/api/v1/nodes", json=node).raise_for_status()

    def add_pod(
        self, name: str, node: str, namespace: str = "default", gpus: int = 0, **metadata: Any
    ) -> None:
        resources = {"limits": {"nvidia.com/gpu": gpus}} if gpus else {}
        spec = {
            "nodeName": node,
            "containers": [{"name": "main", "image": "none", "resources": resources}],
        }
        pod = {"metadata": {"name": name, **metadata}, "spec": spec}
        self.admin.post(f"/api/v1/namespaces/{namespace}/pods", json=pod).raise_for_status()

    def set_phase(self, pod: str, phase: str) -> None:
        """As its kubelet would."""
        path, change = f"/api/v1/namespaces/default/pods/{pod}/status", {"status": {"phase": phase}}
        self.admin.patch(path, json=change, headers=MERGE_PATCH).raise_for_status()

    def remove_pods(self) -> None:
        for namespace in ("default", "kube-system"):
            path = f"/api/v1/namespaces/{namespace}/pods"
            self.admin.delete(path, params={"gracePeriodSeconds": 0}).raise_for_status()


@contextmanager
def kubernetes(nodes: Sequence[str]) -> Iterator[Cluster]:
    """FabricOps's token may only get, list and patch nodes, and list pods."""
    etcd, server = _program("etcd"), _program("kube-apiserver")
    admin_token, token, nodes_only_token, read_only_token = (secrets.token_hex() for _ in range(4))
    port = free_port()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kubernetes")))
        users = [
            f"{admin_token},admin,1,system:masters",
            f"{token},fabricops,2",
            f"{nodes_only_token},nodes-only,3",
        ]
        users.append(f"{read_only_token},read-only,4")
        (folder / "tokens.csv").write_text("\n".join(users))
        subject = ["-subj", "/CN=lab", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", "key.pem", "-out", "certificate.pem"]
        output_of(
            "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files, cwd=folder
        )
        store_url = stack.enter_context(_etcd(etcd, folder))
        stack.enter_context(
            process([server, *_server_flags(port, store_url)], folder / "apiserver.log", cwd=folder)
        )
        url, ca_file = f"https://127.0.0.1:{port}", str(folder / "certificate.pem")
        trust, headers = (
            ssl.create_default_context(cafile=ca_file),
            {"Authorization": f"Bearer {admin_token}"},
        )
        admin = httpx.Client(
            base_url=url, verify=trust, headers=headers, trust_env=False, timeout=30
        )
        stack.enter_context(admin)
        wait_for(lambda: admin.get("/readyz").is_success)
        _allow(admin, "nodes", ["get", "patch"], ["fabricops", "nodes-only"])
        _allow(admin, "nodes", ["list"], ["fabricops", "read-only"])
        _allow(admin, "pods", ["list"], ["fabricops", "read-only"])
        wait_for(
            lambda: (
                admin.get("/api/v1/pods", headers={"Authorization": f"Bearer {token}"}).is_success
            )
        )
        settings = {"url": url, "ca_file": ca_file, "token_variable": TOKEN_VARIABLE}
        cluster = Cluster(
            settings, {TOKEN_VARIABLE: token}, admin, nodes_only_token, read_only_token
        )
        for name in nodes:
            cluster.add_node(name)
        yield cluster


def _program(name: str) -> str:
    if found := shutil.which(name, path=os.pathsep.join([f"{PREFIX}/bin", os.environ["PATH"]])):
        return found
    raise UnavailableError(
        f"{name} is not installed; conda-forge's kubernetes-server and etcd go into {PREFIX}"
    )


@contextmanager
def _etcd(program: str, folder: Path) -> Iterator[str]:
    clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    flags = [
        "--unsafe-no-fsync",
        f"--listen-client-urls={clients}",
        f"--advertise-client-urls={clients}",
        f"--listen-peer-urls={peers}",
        f"--initial-advertise-peer-urls={peers}",
        f"--initial-cluster=default={peers}",
    ]
    with process([program, *flags], folder / "etcd.log", cwd=folder):
        wait_for(lambda: httpx.get(f"{clients}/health", trust_env=False).is_success)
        yield clients


def _server_flags(port: int, store_url: str) -> list[str]:
    return [
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        f"--etcd-servers={store_url}",
        "--tls-cert-file=certificate.pem",
        "--tls-private-key-file=key.pem",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        # No controller is there to make the accounts that pods would need.
        "--disable-admission-plugins=ServiceAccount",
        "--service-account-issuer=https://127.0.0.1",
        "--service-account-key-file=key.pem",
        "--service-account-signing-key-file=key.pem",
        "--service-cluster-ip-range=192.0.2.0/24",
    ]


def _allow(admin: httpx.Client, resource: str, verbs: list[str], users: list[str]) -> None:
    name = "-".join(["fabricops", *verbs, resource])
    rule = {"apiGroups": [""], "resources": [resource], "verbs": verbs}
    admin.post(
        f"{RBAC}/clusterroles", json={"metadata": {"name": name}, "rules": [rule]}
    ).raise_for_status()
    binding = {
        "metadata": {"name": name},
        "roleRef": {"kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "User", "name": user} for user in users],
    }
    admin.post(f"{RBAC}/clusterrolebindings", json=binding).raise_for_status()
