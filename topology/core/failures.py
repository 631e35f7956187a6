"""Names of failures, and the one rule that says what goes down with them."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

import msgspec

from fabricops.common.errors import InputError
from topology.core.fabric import Device, Domain, Fabric, Link


class Scenario(msgspec.Struct, frozen=True, omit_defaults=True):
    """A state of the fabric, by failure name."""

    failed: frozenset[str] = frozenset()
    # None is a link that works at a rate which is not known.
    slow_gbps: dict[str, float | None] = {}
    # Hosts taken out of service on purpose. They send nothing, and count as neither lost nor degraded.
    emptied: frozenset[str] = frozenset()

    def failing(self, names: Iterable[str]) -> "Scenario":
        return msgspec.structs.replace(self, failed=self.failed.union(names))

    def emptying(self, hosts: Iterable[str]) -> "Scenario":
        return msgspec.structs.replace(self, emptied=self.emptied.union(hosts))


INTACT = Scenario()


class Down(NamedTuple):
    """What is down: device names, indexes into `Fabric.links` (a dead device's cables too), and `KIND:NAME`s."""

    devices: frozenset[str]
    links: frozenset[int]
    domains: frozenset[str]


class FailureIndex:
    """Every failure that a fabric can have."""

    def __init__(self, fabric: Fabric) -> None:
        self.fabric = fabric
        self.link_indexes: dict[str, int] = {}
        self.links_of: dict[str, list[int]] = {device.name: [] for device in fabric.devices}
        for index, link in enumerate(fabric.links):
            self.link_indexes[link.failure_name] = self.link_indexes[f"link:{link.b}:{link.b_port}"] = index
            self.links_of[link.a].append(index)
            self.links_of[link.b].append(index)
        # For each domain, who needs it and the alternatives that they have for its kind.
        self.dependants: dict[str, list[tuple[str, frozenset[str]]]] = defaultdict(list)
        parts: list[Device | Link | Domain] = [*fabric.devices, *fabric.links, *fabric.domains]
        for part in parts:
            for kind, names in part.needs.items():
                alternatives = frozenset(f"{kind}:{name}" for name in names)
                for domain in alternatives:
                    self.dependants[domain].append((part.failure_name, alternatives))
        self.domains = frozenset({*self.dependants, *(domain.failure_name for domain in fabric.domains)})

    def names(self) -> list[str]:
        """Every switch, link and named domain: what a sweep fails, one at a time."""
        switches = [device.failure_name for device in self.fabric.devices if device.is_switch]
        return [*switches, *(link.failure_name for link in self.fabric.links), *sorted(self.domains)]

    def __contains__(self, name: str) -> bool:
        if name.startswith("device:"):
            return name.removeprefix("device:") in self.links_of
        return name in self.link_indexes or name in self.domains

    def canonical(self, name: str) -> str:
        """The one name of a failure; a link has the name of its `a` end."""
        if name not in self:
            raise InputError(f"{self.fabric.name} has no '{name}'. {self._hint(name)}")
        return self.fabric.links[self.link_indexes[name]].failure_name if name in self.link_indexes else name

    def slow_rates(self, texts: Iterable[str]) -> dict[str, float | None]:
        """Read each `link:DEVICE:PORT=GBPS`. A link that is named twice keeps the lower rate."""
        rates: dict[str, float] = {}
        for text in texts:
            name, _, rate = text.rpartition("=")
            try:
                gbps = float(rate if name else "")
            except ValueError:
                raise InputError(f"'{text}' is not a slow link; write it as link:DEVICE:PORT=GBPS") from None
            name = self.canonical(name.strip())
            rates[name] = min(gbps, rates.get(name, gbps))
        return dict(rates)

    def kind_of(self, name: str) -> str:
        """A device's role, `link`, or a domain's kind."""
        kind, _, rest = name.partition(":")
        return self.fabric.devices_by_name[rest].role if kind == "device" else kind

    def down(self, failed: Iterable[str]) -> Down:
        down = {self.canonical(name) for name in failed}
        pending = list(down)
        while pending:
            for dependant, alternatives in self.dependants.get(pending.pop(), ()):
                if dependant not in down and alternatives <= down:
                    down.add(dependant)
                    pending.append(dependant)
        devices = frozenset(name.removeprefix("device:") for name in down if name.startswith("device:"))
        links = {self.link_indexes[name] for name in down if name in self.link_indexes}
        links.update(index for device in devices for index in self.links_of[device])
        return Down(devices, frozenset(links), frozenset(down & self.domains))

    def _hint(self, name: str) -> str:
        if f"device:{name}" in self:
            return f"Did you mean device:{name}?"
        candidates = [*(device.failure_name for device in self.fabric.devices), *self.domains]
        if not name.startswith("link:") and (close := get_close_matches(name[:200], candidates, n=1, cutoff=0.8)):
            return f"Did you mean {close[0]}?"
        return "Failures are named device:NAME, link:DEVICE:PORT or KIND:NAME."
