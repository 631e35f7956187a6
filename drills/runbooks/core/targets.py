"""What a driver is told of the things that it acts on."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from drills.runbooks.core.driver import Order, Port, Target
from drills.runbooks.core.steps import Act, DriverStep
from topology.core.fabric import Link, Topology
from topology.core.failures import FailureIndex

# A wave of spines has thousands of ports, and each of its steps asks for them.
_targets: WeakKeyDictionary[FailureIndex, dict[str, Target]] = WeakKeyDictionary()


def order_for(step: DriverStep, failures: FailureIndex, run_id: int = 0) -> Order:
    known = _targets.setdefault(failures, {})
    known.update({name: _target(failures, name) for name in step.targets if name not in known})
    return Order(
        operation=step.operation,
        targets=tuple(known[name] for name in step.targets),
        arguments=step.arguments,
        run_id=run_id,
        instruction=step.instruction,
        undo_instruction=step.undo_instruction if isinstance(step, Act) else "",
    )


def both_ends(orders: Iterable[Order]) -> set[tuple[str, str]]:
    ports = (port for order in orders for target in order.targets for port in target.ports)
    return {
        end for port in ports for end in ((port.device, port.port), (port.peer, port.peer_port))
    }


def _target(failures: FailureIndex, name: str) -> Target:
    fabric, down = failures.fabric, failures.down([name])
    ports = tuple(_port(fabric, fabric.links[index], down.devices) for index in sorted(down.links))
    return Target(name, failures.kind_of(name), tuple(sorted(down.devices)), ports)


def _port(fabric: Topology, link: Link, down: frozenset[str]) -> Port:
    ends = [(link.a, link.a_port, link.a_guid), (link.b, link.b_port, link.b_guid)]
    ends.sort(key=lambda end: (end[0] not in down, not fabric.devices_by_name[end[0]].is_switch))
    near, far = (
        guid or next(iter(fabric.devices_by_name[device].guids), None) for device, _, guid in ends
    )
    return Port(*ends[0][:2], *ends[1][:2], guid=near, peer_guid=far)
