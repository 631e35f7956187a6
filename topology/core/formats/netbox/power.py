"""Power chains: a device's port, a PDU's outlet, the PDU's inlet, a feed, and its panel."""

from collections import defaultdict
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from topology.core import refs
from topology.core.fabric import Domain
from topology.core.formats.fields import name_of
from topology.core.formats.netbox.client import Client
from topology.core.formats.netbox.objects import (
    PowerFeed,
    PowerOutlet,
    PowerPort,
    Statuses,
    label,
    unique_labels,
)
from topology.core.formats.reading import Notes
from topology.core.inference.wiring import DraftDevice, DraftFabric
from topology.core.wording import some

MOST_STAGES = 8
UNKNOWN = "unknown"


class Traced(IntEnum):
    """How far NetBox follows a supply, the surest last."""

    TO_A_PLAN = 0
    PARTLY = 1
    TO_A_PANEL = 2


class Supply(NamedTuple):
    name: str
    traced: Traced
    # False if any stage of it is down.
    works: bool = True


UNTRACED = Supply(UNKNOWN, Traced.PARTLY)
PLANNED = Supply(UNKNOWN, Traced.TO_A_PLAN)


class PowerChains:
    def __init__(
        self, client: Client, filters: Mapping[str, str], wiring: DraftFabric, statuses: Statuses
    ) -> None:
        self.wiring, self.statuses = wiring, statuses
        self.ports = {port.id: port for port in client.all("dcim/power-ports/", PowerPort, filters)}
        self.outlets = {
            outlet.id: outlet for outlet in client.all("dcim/power-outlets/", PowerOutlet, filters)
        }
        self.feeds = {feed.id: feed for feed in client.all("dcim/power-feeds/", PowerFeed, filters)}
        self.pdu_names = unique_labels(outlet.device for outlet in self.outlets.values())
        self.unconnected: set[str] = set()
        self.ports_of: dict[int, list[PowerPort]] = defaultdict(list)
        for port in self.ports.values():
            self.ports_of[port.device.id].append(port)

    def add_to(self, nodes: Mapping[int, DraftDevice], notes: Notes) -> None:
        """A gap is unknown, and never a second source: of the working supplies, only the best traced count."""
        gaps = []
        for device_id, node in nodes.items():
            found = [self._supply(port, 0) for port in self.ports_of[device_id]]
            supplies = [supply for supply in found if supply not in (UNTRACED, PLANNED)]
            best = max((supply.traced for supply in supplies if supply.works), default=None)
            node.need(
                "power",
                sorted(each.name for each in supplies if each.traced == best or not each.works),
            )
            if not found or any(supply.traced != Traced.TO_A_PANEL for supply in found):
                gaps.append(node.name)
        if gaps:
            notes.warnings.append(
                f"NetBox does not trace every power supply of these devices to a panel: {some(gaps)}. An untraced "
                f"supply is not counted as redundant, and PDUs with no known feed all need power:{UNKNOWN}."
            )
        if self.unconnected:
            notes.warnings.append(
                f"Left out, as their power cables are planned or being removed: {some(self.unconnected, 10)}."
            )

    def _supply(self, port: PowerPort, stage: int) -> Supply:
        if len(port.link_peers) != 1 or stage >= MOST_STAGES:
            return UNTRACED
        if port.connected_endpoints_reachable is False:
            self.unconnected.add(f"{label(port.device)}:{label(port)}")
            return PLANNED
        peer = port.link_peers[0].id
        if port.link_peers_type == "dcim.powerfeed" and peer in self.feeds:
            supply = self._from_feed(self.feeds[peer])
        elif port.link_peers_type == "dcim.poweroutlet" and peer in self.outlets:
            supply = self._from_outlet(self.outlets[peer], stage)
        else:
            return UNTRACED
        if port.connected_endpoints_reachable is None:
            return supply._replace(traced=min(supply.traced, Traced.PARTLY))
        return supply

    def _from_feed(self, feed: PowerFeed) -> Supply:
        panel = label(feed.power_panel)
        name = f"{panel}/{label(feed)}"
        if self.statuses.leaves_out(name, feed.status):
            return PLANNED
        works = self.statuses.check(self._domain(name, {"power-panel": panel}), feed.status)
        return Supply(name, Traced.TO_A_PANEL, works)

    def _from_outlet(self, outlet: PowerOutlet, stage: int) -> Supply:
        if self.statuses.leaves_out_device(outlet.device):
            return PLANNED
        bank = self._bank(outlet, stage)
        name = f"{bank.name}/{label(outlet)}"
        if outlet.status is None or self.statuses.check(
            refs.domain_ref("power", name), outlet.status
        ):
            return bank
        # Only an outlet that is down needs a domain of its own.
        self._domain(name, {"power": bank.name})
        return Supply(name, bank.traced, works=False)

    def _bank(self, outlet: PowerOutlet, stage: int) -> Supply:
        """The outlets that one inlet feeds: the whole PDU, unless it has several inlets."""
        pdu, inlets = self.pdu_names[outlet.device.id], self.ports_of[outlet.device.id]
        stated = self.ports.get(outlet.power_port.id) if outlet.power_port else None
        inlet = stated or (inlets[0] if len(inlets) == 1 else None)
        above = self._supply(inlet, stage + 1) if inlet else UNTRACED
        if len(inlets) < 2:
            name = pdu
            whole_pdu = self._domain(name, {"power": above.name})
        else:
            name = f"{pdu}/{label(inlet) if inlet else UNKNOWN}"
            self._domain(name, {"power": above.name, "pdu": pdu})
            whole_pdu = refs.domain_ref("pdu", pdu)
        works = self.statuses.check(whole_pdu, self.statuses.of_devices.get(outlet.device.id))
        return Supply(name, above.traced, works and above.works)

    def _domain(self, name: str, needs: dict[str, str]) -> str:
        domain = Domain(
            "power",
            name_of(name, "power"),
            {kind: (name_of(need, kind),) for kind, need in needs.items()},
        )
        self.wiring.domains[domain.failure_name] = domain
        return domain.failure_name
