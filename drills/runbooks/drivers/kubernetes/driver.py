"""Cordons and labels on Kubernetes nodes, and what runs on them.

Neither has an owner. So each change carries an annotation in the same patch, and is sent under a field manager's name
of its own: it is ours while the annotation is there and nobody else has written the field.
"""

import json
import re
from collections.abc import Callable
from functools import reduce
from typing import Annotated, Any, NamedTuple

import httpx
import msgspec

from drills.runbooks.core.driver import (
    Driver,
    NotYetError,
    Observation,
    Operation,
    Order,
    ScheduledJob,
)
from drills.runbooks.drivers.common.placeholders import check_arguments, named_operation
from drills.runbooks.drivers.common.safeguards import hosts_of, mark_of, snapshot_of
from drills.runbooks.drivers.common.web import MAX_REPLY_BYTES, BaseUrl, Reply, exchange
from drills.runbooks.drivers.kubernetes.objects import (
    Item,
    KubernetesList,
    KubernetesObject,
    KubernetesPod,
    Metadata,
    jobs_of,
)
from fabricops.common.calls import (
    Deadline,
    DriverError,
    Limits,
    explained,
    for_all,
    for_each,
    listed,
)
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.secrets import SecretName, secret

Node = dict[str, Any]

OPERATIONS = {"cordon": Operation(), "label": Operation(arguments={"key": "text", "value": "text"})}
PAGE_SIZE = 250
# A training pod's specification can take 100 kB.
MAX_PAGE_BYTES = 64 * 2**20
# A pod that is starting or terminating holds its GPUs too.
UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"
CLIQUE_LABEL = "nvidia.com/gpu.clique"
METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
# For each kind of item: what to accept, and what its list then calls itself.
LISTS: dict[type, tuple[str, str]] = {
    KubernetesPod: ("application/json", "PodList"),
    KubernetesObject: (METADATA_ONLY, "PartialObjectMetadataList"),
}
_DOMAIN = r"[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?"
_WORD = r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?"
GRAMMAR = {
    "node's name": _DOMAIN,
    "label's key": f"({_DOMAIN}/)?{_WORD}",
    "label's value": f"({_WORD})?",
}


class KubernetesSettings(Limits, kw_only=True, forbid_unknown_fields=True):
    url: BaseUrl
    token_variable: SecretName | None = None
    ca_file: str = ""
    wait_for_jobs: bool = True
    # Their pods are not work, and may stay on a cordoned node.
    ignored_namespaces: list[str] = msgspec.field(default_factory=lambda: ["kube-system"])
    # Globs. A pod that asks for any of these is part of a job.
    gpu_resources: Annotated[list[str], msgspec.Meta(min_length=1)] = msgspec.field(
        default_factory=lambda: ["nvidia.com/*", "*/gpu"]
    )
    nvlink_domains: bool = True


class NodeField(NamedTuple):
    """What an order sets on each node."""

    path: tuple[str, ...]
    value: str | bool
    mark: str

    def on(self, node: Node) -> Any:
        return _at(node, self.path)

    def is_set(self, node: Node) -> bool:
        return self.on(node) == self.value

    def is_marked(self, node: Node) -> bool:
        return self.mark in node["metadata"].get("annotations", {})

    def is_ours(self, node: Node) -> bool:
        managed = ("fieldsV1", *(f"f:{key}" for key in self.path))
        entries = node["metadata"].get("managedFields", ())
        writers = {entry.get("manager") for entry in entries if _at(entry, managed) is not None}
        return self.is_marked(node) and self.is_set(node) and writers <= {self.mark}

    def check_free(self, node: Node) -> None:
        if self.on(node) not in (None, self.value):
            raise ConflictError(
                f"It has {self.path[-1]}={self.on(node)}, which FabricOps does not overwrite."
            )

    def patch(self, value: str | bool | None, note: str | None) -> Node:
        patch: Any = value
        for key in reversed(self.path):
            patch = {key: patch}
        return patch | {"metadata": patch.get("metadata", {}) | {"annotations": {self.mark: note}}}

    def setting(self) -> Node:
        return self.patch(self.value, self.path[-1])

    def applying(self, node: Node) -> Node | None:
        self.check_free(node)
        return None if self.is_set(node) else self.setting()

    def undoing(self, node: Node) -> Node | None:
        if self.is_ours(node):
            return self.patch(None, None)
        return {"metadata": {"annotations": {self.mark: None}}} if self.is_marked(node) else None


class KubernetesDriver(Driver):
    Settings = KubernetesSettings
    settings: KubernetesSettings
    presets = {
        "service-account": {
            "url": "https://kubernetes.example:6443",
            "token_variable": "FABRICOPS_TOKEN_KUBERNETES",
            "ca_file": "/etc/fabricops/kubernetes-ca.pem",
        }
    }

    def __init__(self, settings: KubernetesSettings) -> None:
        super().__init__(settings)
        self.deadline_s = settings.deadline_s

    def operation(self, name: str) -> Operation:
        return named_operation(OPERATIONS, name)

    def describe(self, order: Order) -> list[str]:
        field, urls = self._field(order), [self._url(name) for name in _nodes_of(order)]
        return [
            *(f"apply: PATCH {url} {json.dumps(field.setting())}" for url in urls),
            *(f"probe: GET {url}" for url in urls),
            *(
                f"probe: GET {self._pods_url(name)}"
                for name in _nodes_of(order)
                if self._waits(order)
            ),
            *(f"undo: PATCH {url} {json.dumps(field.patch(None, None))}" for url in urls),
        ]

    def snapshot(self, order: Order) -> dict[str, Any]:
        field, deadline = self._field(order), self.settings.deadline()

        def is_set(name: str) -> bool:
            node = self._existing(name, deadline)
            field.check_free(node)
            return field.is_set(node)

        found = for_all(_nodes_of(order), is_set, self.settings.parallel)
        # Also where it will not matter yet, so that a token that may not list pods cordons nothing.
        pods = self._pods_left(order, deadline)
        if pods and all(found.values()):
            raise NotYetError(f"Someone else has cordoned the nodes. {pods}")
        return snapshot_of(found)

    def apply(self, order: Order) -> None:
        self._change(order, self._field(order).applying)

    def undo(self, order: Order) -> None:
        self._change(order, self._field(order).undoing)

    def probe(self, order: Order) -> Observation:
        field, deadline = self._field(order), self.settings.deadline()
        nodes, unreadable = for_each(
            _nodes_of(order), lambda name: self._get(name, deadline), self.settings.parallel
        )
        if unreadable:
            return Observation("waiting", f"Could not be read: {explained(unreadable)}")
        present = {name: node for name, node in nodes.items() if node}
        marked = [name for name, node in present.items() if field.is_marked(node)]
        others = [
            name for name, node in present.items() if field.is_set(node) and not field.is_ours(node)
        ]
        note = f" Set by someone else, and left alone: {listed(others)}." if others else ""
        if not marked:
            return Observation("absent", f"No node bears this action's mark.{note}")
        lacking = [name for name, node in nodes.items() if not (node and field.is_set(node))]
        if lacking:
            return Observation("partial", f"Not in place on {listed(lacking)}.{note}")
        try:
            pods = self._pods_left(order, deadline)
        except DriverError as error:
            pods = f"The pods could not be listed: {error}"
        return Observation(
            "partial" if pods else "applied", f"In place on {listed(marked)}.{note} {pods}".strip()
        )

    def running_jobs(self) -> list[ScheduledJob]:
        url = self._list_url("pods", fieldSelector=f"spec.nodeName!=,{UNFINISHED}")
        pods = self._list(url, KubernetesPod, self.settings.deadline())
        return jobs_of(
            (pod for pod in pods if self._is_work(pod.metadata)), self.settings.gpu_resources
        )

    def nvlink_domains(self) -> dict[str, str]:
        if not self.settings.nvlink_domains:
            return {}
        nodes = self._list(
            self._list_url("nodes", labelSelector=CLIQUE_LABEL),
            KubernetesObject,
            self.settings.deadline(),
        )
        cliques = {node.metadata.name: node.metadata.labels.get(CLIQUE_LABEL, "") for node in nodes}
        return {name: clique for name, clique in cliques.items() if clique}

    def _waits(self, order: Order) -> bool:
        return order.operation == "cordon" and self.settings.wait_for_jobs

    def _pods_left(self, order: Order, deadline: Deadline) -> str:
        """In words; empty if the order has none to wait for."""
        if not self._waits(order):
            return ""
        pods = for_all(
            _nodes_of(order), lambda name: self._work_on(name, deadline), self.settings.parallel
        )
        busy = [f"{name} ({listed(names)})" for name, names in pods.items() if names]
        return f"Pods still run on {listed(busy)}." if busy else ""

    def _work_on(self, name: str, deadline: Deadline) -> list[str]:
        pods = (
            each.metadata for each in self._list(self._pods_url(name), KubernetesObject, deadline)
        )
        return [f"{pod.namespace}/{pod.name}" for pod in pods if self._is_work(pod)]

    def _is_work(self, pod: Metadata) -> bool:
        """As for `kubectl drain`, a DaemonSet's pod and a static pod belong to the node."""
        is_daemon = any(owner.kind == "DaemonSet" for owner in pod.owner_references)
        is_static = "kubernetes.io/config.mirror" in pod.annotations
        return not (is_daemon or is_static or pod.namespace in self.settings.ignored_namespaces)

    def _list(self, url: httpx.URL, item: type[Item], deadline: Deadline) -> list[Item]:
        """All its pages, or an error. Part of a list would make busy nodes look empty."""
        resource = url.path.rpartition("/")[2]
        accept, kind = LISTS[item]
        found: list[Item] = []
        while True:
            reply = self._send(
                httpx.Request("GET", url, headers={"Accept": accept}), deadline, MAX_PAGE_BYTES
            )
            if reply.status == httpx.codes.FORBIDDEN:
                raise DriverError(f"The token needs `list` on `{resource}`, in the whole cluster.")
            if reply.failure:
                raise DriverError(reply.failure)
            try:
                page = msgspec.json.decode(reply.text, type=KubernetesList[item])  # type: ignore[valid-type]
            except msgspec.DecodeError:
                page = None
            if page is None or page.kind != kind:
                raise DriverError(f"The reply is not a whole list of {resource}.")
            found += page.items or ()
            if not page.metadata.more:
                return found
            url = url.copy_set_param("continue", page.metadata.more)

    def _field(self, order: Order) -> NodeField:
        check_arguments(order, self.operation(order.operation))
        if order.operation == "cordon":
            return NodeField(("spec", "unschedulable"), True, mark_of(order))
        key, value = (
            _valid(f"label's {part}", str(order.arguments[part])) for part in ("key", "value")
        )
        return NodeField(("metadata", "labels", key), value, mark_of(order))

    def _change(self, order: Order, patch_for: Callable[[Node], Node | None]) -> None:
        deadline = self.settings.deadline()

        def change(name: str) -> None:
            while (node := self._get(name, deadline)) and (patch := patch_for(node)):
                # With the version, the server refuses the patch if anybody has written since it was read.
                patch["metadata"]["resourceVersion"] = node["metadata"]["resourceVersion"]
                headers, query = (
                    {"Content-Type": "application/merge-patch+json"},
                    {"fieldManager": mark_of(order)},
                )
                request = httpx.Request(
                    "PATCH", self._url(name), json=patch, headers=headers, params=query
                )
                reply = self._send(request, deadline)
                if reply.status != httpx.codes.CONFLICT:
                    _node_in(reply)
                    return

        for_all(_nodes_of(order), change, self.settings.parallel)

    def _existing(self, name: str, deadline: Deadline) -> Node:
        node = self._get(name, deadline)
        if node:
            return node
        raise InputError("Kubernetes has no such node.")

    def _get(self, name: str, deadline: Deadline) -> Node | None:
        reply = self._send(httpx.Request("GET", self._url(name)), deadline)
        # A proxy's 404 says nothing of the node; the API's names it.
        if (
            reply.status == httpx.codes.NOT_FOUND
            and _at(_document(reply), ("details", "name")) == name
        ):
            return None
        return _node_in(reply)

    def _send(
        self, request: httpx.Request, deadline: Deadline, max_bytes: int = MAX_REPLY_BYTES
    ) -> Reply:
        if self.settings.token_variable:
            request.headers["Authorization"] = f"Bearer {secret(self.settings.token_variable)}"
        return exchange(request, self.settings.ca_file, deadline.allowance_s(), max_bytes)

    def _url(self, name: str) -> str:
        return f"{self.settings.url.rstrip('/')}/api/v1/nodes/{name}"

    def _pods_url(self, name: str) -> httpx.URL:
        return self._list_url("pods", fieldSelector=f"spec.nodeName={name},{UNFINISHED}")

    def _list_url(self, resource: str, **selectors: str) -> httpx.URL:
        query = selectors | {"limit": str(PAGE_SIZE)}
        return httpx.URL(f"{self.settings.url.rstrip('/')}/api/v1/{resource}", params=query)


def _nodes_of(order: Order) -> list[str]:
    return [_valid("node's name", host) for host in hosts_of(order)]


def _valid(kind: str, text: str) -> str:
    if not re.fullmatch(GRAMMAR[kind], text):
        raise InputError(f"{text[:80]!r} cannot be a {kind} in Kubernetes.")
    return text


def _document(reply: Reply) -> Node:
    try:
        return msgspec.json.decode(reply.text, type=Node)
    except msgspec.DecodeError:
        return {}


def _node_in(reply: Reply) -> Node:
    node = _document(reply)
    if node.get("kind") != "Node":
        raise DriverError(reply.failure or "The reply is not a Kubernetes node.")
    return node


def _at(document: Any, path: tuple[str, ...]) -> Any:
    return reduce(
        lambda inner, key: inner.get(key) if isinstance(inner, dict) else None, path, document
    )
