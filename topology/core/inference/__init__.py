"""What a source does not say, worked out from its names and cabling, and always told to the user."""

from fabricops.common.errors import InputError
from topology.core.fabric import Topology
from topology.core.formats.reading import Notes
from topology.core.inference.cabling_checks import check_shape, infer_detours
from topology.core.inference.host_roles import infer_host_roles, infer_subnet_managers
from topology.core.inference.layout import infer_pods, infer_rails
from topology.core.inference.tiers import infer_kinds, infer_tiers
from topology.core.inference.wiring import DraftFabric


def infer_fabric(wiring: DraftFabric, notes: Notes, *, infiniband: bool = False) -> Topology:
    if not wiring.links:
        raise InputError("it lists no data cables; it may be truncated, or in another format")
    infer_kinds(wiring, notes)
    infer_host_roles(wiring, notes)
    infer_tiers(wiring, notes)
    infer_detours(wiring, notes)
    infer_rails(wiring, notes)
    infer_pods(wiring, notes)
    if infiniband:
        wiring.routing = "not-stated"
        infer_subnet_managers(wiring, notes)
    fabric = wiring.fabric()
    check_shape(fabric, notes)
    return fabric
