"""`aws ec2 describe-instance-topology`: for each instance, the network nodes above it, from the top down."""

from itertools import pairwise
from typing import Any

from fabricops.common.errors import InputError
from topology.core.fabric import Role, Topology
from topology.core.formats.fields import name_of, optional
from topology.core.formats.reading import InputFile, Notes
from topology.core.formats.slurm import join
from topology.core.inference import infer_fabric
from topology.core.inference.wiring import DraftFabric

BACKBONE = "aws-backbone"
UPWARDS: tuple[Role, ...] = ("compute", "leaf", "spine", "core")


def read(source: InputFile, notes: Notes) -> Topology:
    document = _any_case(source.document)
    instances = document.get("instances")
    if not isinstance(instances, list) or not instances:
        raise InputError("it lists no 'Instances'")
    wiring = DraftFabric(source.fabric_name)
    tops = set()
    for number, instance in enumerate(instances, 1):
        try:
            tops.add(_add_instance(wiring, _any_case(instance)))
        except InputError as error:
            raise InputError(f"Instances, entry {number}: {error}") from None
    notes.inferences.append(
        "AWS lists no cables: each network node became a switch, with one link to the node above it."
    )
    if len(tops) > 1:
        wiring.node(BACKBONE).set_role("core")
        for top in tops:
            join(wiring, top, BACKBONE)
        notes.inferences.append(
            f"The instances share no top node, so '{BACKBONE}' stands for what joins them."
        )
    # A tree has one route between two hosts, however many of its levels are called core.
    if any(wiring.nodes[link.a].role == wiring.nodes[link.b].role for link in wiring.links):
        wiring.detours = True
    if document.get("nexttoken"):
        notes.warn_partial(
            "it has a NextToken, so more instances follow; fetch them all, without --max-results"
        )
    return infer_fabric(wiring, notes)


def _any_case(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("not the output of describe-instance-topology: an object was expected")
    return {key.strip().lower(): item for key, item in value.items()}


def _add_instance(wiring: DraftFabric, instance: dict[str, Any]) -> str:
    above = instance.get("networknodes")
    if not isinstance(above, list) or not above:
        raise InputError("'NetworkNodes' is missing or empty")
    path = [
        name_of(instance.get("instanceid"), "InstanceId"),
        *(name_of(name, "NetworkNodes") for name in reversed(above)),
    ]
    for level, name in enumerate(path):
        node, role = wiring.node(name), UPWARDS[min(level, len(UPWARDS) - 1)]
        if node.role and (node.role == "compute") != (role == "compute"):
            raise InputError(f"{name} is both an instance and a network node")
        node.set_role(min(role, node.role or role, key=UPWARDS.index))
    for child, parent in pairwise(path):
        join(wiring, child, parent)
    host = wiring.nodes[path[0]]
    host.need(
        "zone",
        [
            optional(name_of, instance, "zoneid")
            or optional(name_of, instance, "availabilityzone")
            or ""
        ],
    )
    host.pod = optional(name_of, instance, "groupname")
    return path[-1]
