"""Where present faults cannot make the design stand for the actual fabric."""

from topology.core.drift import Drift
from topology.core.fabric import Fabric
from topology.core.wording import counted, some

# With fewer of the links than this, a capture more likely missed a part than that the part is gone.
LEAST_SHARE_OF_LINKS = 0.9
OUTSIDE_THE_FIGURES = ("storage", "management")


def shortfall(links: int, expected_links: int) -> str | None:
    if links >= LEAST_SHARE_OF_LINKS * expected_links:
        return None
    return f"it has only {links:,} of the {expected_links:,} links that were expected"


def beyond_the_design(drift: Drift, actual: Fabric) -> str | None:
    """A host or cable that the design lacks is in no figure, so no decision would protect it."""
    strange = [each for each in drift.differences if each.kind in ("added-link", "miscabled-link")]
    labels = {each.actual for each in strange}
    counting = {device.name for device in actual.devices if device.role not in OUTSIDE_THE_FIGURES}
    cables = [link.label for link in actual.links if link.label in labels and {link.a, link.b} <= counting]
    devices = [each.actual for each in drift.of_kind("added-device") if each.actual and each.actual in counting]
    found = [
        f"{counted(len(names), noun)} ({some(names, 2)})"
        for noun, names in (("device", devices), ("cable", cables))
        if names
    ]
    return f"it has {' and '.join(found)} that the design lacks" if found else None
