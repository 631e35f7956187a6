"""What became of each name between one design and a later one."""

from collections.abc import Iterable, Sequence

from topology.core import refs
from topology.core.drift.matching import CablePairs, Identities
from topology.core.fabric import Topology
from topology.core.refs import Ref

# The new reference of each device that was renamed, and of each cable that moved to other ports. They apply all at
# once, since two devices may swap their names.
Renames = dict[str, str]


def renames_between(old: Topology, new: Topology) -> Renames:
    identities = Identities(old, new)
    renames: Renames = {
        refs.device_ref(former): refs.device_ref(name)
        for name, former in identities.design_name.items()
        if name != former
    }
    cables = CablePairs(old, new, identities)
    moves = {}
    for before, after in (*cables.same, *cables.moved):
        ends = refs.link_ref(after.a, after.a_port), refs.link_ref(after.b, after.b_port)
        if follow(before.failure_name, [renames]) not in ends:
            moves[before.failure_name] = after.failure_name
    return renames | moves


def follow(ref: str, history: Sequence[Renames]) -> Ref:
    """Today's reference for one that was written before these renames."""
    for renames in history:
        if ref in renames:
            ref = renames[ref]
        elif refs.is_link(ref):
            device, port = refs.port_of(ref)
            renamed = renames.get(refs.device_ref(device))
            if renamed:
                ref = refs.link_ref(refs.name_of(renamed), port)
    return Ref(ref)


def follow_devices(names: Iterable[str], history: Sequence[Renames]) -> list[str]:
    return [refs.name_of(follow(refs.device_ref(name), history)) for name in names]


def former_names(history: Sequence[Renames]) -> dict[str, str]:
    """Today's name for each device's name from before these renames, or between them."""
    found: dict[str, str] = {}
    for index, renames in enumerate(history):
        names = refs.devices_in(renames)
        for name, today in zip(names, follow_devices(names, history[index:]), strict=True):
            found.setdefault(name, today)
    return found
