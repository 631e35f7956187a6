"""The failures for which a reserve is kept."""

from fabricops.common.errors import InputError
from topology.core.failures import FailureIndex


def reserve_names(failures: FailureIndex, reserve: str) -> list[str]:
    """Every failure of a role or a kind. Those that touch a host come first: they settle an answer soonest."""
    names = [device.failure_name for device in failures.fabric.devices if not device.is_switch] + failures.names()
    kinds = {name: failures.kind_of(name) for name in names}
    known = sorted(set(kinds.values()))
    wanted = reserve if reserve in known else next((k for k in known if k.lower() == reserve.strip().lower()), None)
    if wanted is None:
        raise InputError(f"{failures.fabric.name} has no role or kind '{reserve}'. Choose from {', '.join(known)}.")
    host_links = {index for host in failures.fabric.hosts for index in failures.links_of[host]}
    chosen = [name for name, kind in kinds.items() if kind == wanted]
    return sorted(chosen, key=lambda name: host_links.isdisjoint(failures.down([name]).links))
