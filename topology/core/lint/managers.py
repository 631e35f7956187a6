"""Subnet managers that would not stand in for each other."""

from collections import defaultdict
from collections.abc import Iterator

from topology.core.fabric import Fabric, Service
from topology.core.failures import FailureIndex
from topology.core.inference.host_roles import SUBNET_MANAGER
from topology.core.lint.finding import LintFinding
from topology.core.wording import some


def subnet_managers(fabric: Fabric) -> Iterator[LintFinding]:
    """Each plane has a service of its own, such as subnet-manager-plane2."""
    services = [service for service in fabric.services if service.name.startswith(SUBNET_MANAGER) and service.instances]
    index = FailureIndex(fabric) if services else None
    for service in services:
        assert index
        yield from _placement(fabric, service)
        if len(service.instances) > 1:
            yield from _shared_failures(index, service)
        else:
            only = service.instances[0].device
            yield LintFinding(
                "single-manager", f"device:{only}", f"{only} runs the only known {service.name}; nothing stands by."
            )


def _placement(fabric: Fabric, service: Service) -> Iterator[LintFinding]:
    by_priority = defaultdict(list)
    for instance in service.instances:
        by_priority[instance.priority].append(instance.device)
        if fabric.devices_by_name[instance.device].role == "compute":
            message = f"{instance.device} runs the {service.name} beside jobs, and is rebooted with them."
            yield LintFinding("manager-on-compute", f"device:{instance.device}", message)
    for priority, devices in by_priority.items():
        if priority is not None and len(devices) > 1:
            message = f"{some(devices)} have priority {priority}, so the lowest GUID decides which is master."
            yield LintFinding("managers-equal-priority", f"device:{devices[0]}", message)


def _shared_failures(index: FailureIndex, service: Service) -> Iterator[LintFinding]:
    hosts = [instance.device for instance in service.instances]
    for name in sorted(_may_stop(index, hosts[0])):
        down = index.down([name])
        if all(host in down.devices or down.links.issuperset(index.links_of[host] or [-1]) for host in hosts):
            yield LintFinding(
                "managers-share-domain", name, f"Losing {name} stops or cuts off every {service.name}: {some(hosts)}."
            )


def _may_stop(index: FailureIndex, host: str) -> set[str]:
    """The host's switches, and every domain that it, its cables or those switches need, however indirectly."""
    fabric = index.fabric
    links = [fabric.links[number] for number in index.links_of[host]]
    devices = [fabric.devices_by_name[name] for name in {host, *(end for link in links for end in (link.a, link.b))}]
    domains = {domain.failure_name: domain for domain in fabric.domains}
    found = {device.failure_name for device in devices}
    pending = [*(device.needs for device in devices), *(link.needs for link in links)]
    while pending:
        needed = {f"{kind}:{name}" for kind, names in pending.pop().items() for name in names} - found
        found |= needed
        pending += [domains[name].needs for name in needed if name in domains]
    return found
