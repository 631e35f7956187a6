"""Power chains: a device's port, a PDU's outlet, the PDU's inlet, a feed, and its panel."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from topology.core.fabric import Domain
from topology.core.formats.fields import name_of
from topology.core.formats.netbox.client import Client
from topology.core.formats.netbox.objects import PowerFeed, PowerOutlet, PowerPort, label
from topology.core.formats.reading import Notes
from topology.core.inference.wiring import Node, Wiring
from topology.core.wording import some

MOST_STAGES = 8
UNKNOWN = "unknown"


class Supply(NamedTuple):
    name: str
    # Whether NetBox has every stage from here to a panel.
    traced: bool


class PowerChains:
    def __init__(self, client: Client, filters: Mapping[str, str], wiring: Wiring) -> None:
        self.wiring = wiring
        self.ports = {port.id: port for port in client.all("dcim/power-ports/", PowerPort, filters)}
        self.outlets = {outlet.id: outlet for outlet in client.all("dcim/power-outlets/", PowerOutlet, filters)}
        self.feeds = {feed.id: feed for feed in client.all("dcim/power-feeds/", PowerFeed, filters)}
        self.ports_of: dict[int, list[PowerPort]] = defaultdict(list)
        for port in self.ports.values():
            self.ports_of[port.device.id].append(port)

    def add_to(self, nodes: Mapping[int, Node], notes: Notes) -> None:
        """A gap is unknown, and never a second source: an untraced supply counts only if there is no traced one."""
        gaps = []
        for device_id, node in nodes.items():
            supplies = [supply for port in self.ports_of[device_id] if (supply := self._supply(port, 0))]
            traced = [supply for supply in supplies if supply.traced]
            node.need("power", sorted(supply.name for supply in traced or supplies))
            if not traced or len(traced) < len(self.ports_of[device_id]):
                gaps.append(node.name)
        if gaps:
            notes.warnings.append(
                f"NetBox does not trace every power supply of these devices to a panel: {some(gaps)}. An untraced "
                f"supply is not counted as redundant, and PDUs with no known feed all need power:{UNKNOWN}."
            )

    def _supply(self, port: PowerPort, stage: int) -> Supply | None:
        if len(port.link_peers) != 1 or stage >= MOST_STAGES:
            return None
        peer = port.link_peers[0].id
        if port.link_peers_type == "dcim.powerfeed" and (feed := self.feeds.get(peer)):
            panel = label(feed.power_panel)
            return Supply(self._domain(f"{panel}/{label(feed)}", {"power-panel": panel}), True)
        if port.link_peers_type == "dcim.poweroutlet" and (outlet := self.outlets.get(peer)):
            return self._through(outlet, stage)
        return None

    def _through(self, outlet: PowerOutlet, stage: int) -> Supply:
        pdu, inlets = label(outlet.device), self.ports_of[outlet.device.id]
        stated = self.ports.get(outlet.power_port.id) if outlet.power_port else None
        inlet = stated or (inlets[0] if len(inlets) == 1 else None)
        above = (self._supply(inlet, stage + 1) if inlet else None) or Supply(UNKNOWN, False)
        if len(inlets) < 2:
            return Supply(self._domain(pdu, {"power": above.name}), above.traced)
        bank = f"{pdu}/{label(inlet) if inlet else UNKNOWN}"
        return Supply(self._domain(bank, {"power": above.name, "pdu": pdu}), above.traced)

    def _domain(self, name: str, needs: dict[str, str]) -> str:
        domain = Domain("power", name_of(name, "power"), {kind: (name_of(need, kind),) for kind, need in needs.items()})
        self.wiring.domains[domain.failure_name] = domain
        return name
