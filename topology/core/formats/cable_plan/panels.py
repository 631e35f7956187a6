"""Cables that meet at patch panels, joined into links from device to device."""

from topology.core.formats.cable_plan.rows import Cable, End
from topology.core.formats.reading import Notes
from topology.core.wording import counted

MOST_PANELS = 16
OTHER_FACE = {"frontport": "rearport", "rearport": "frontport"}


def termination(end: End) -> str:
    """dcim.frontport and "Front port" are the same."""
    return end.type.lower().removeprefix("dcim.").replace(" ", "")


def join_through_panels(cables: list[Cable], notes: Notes) -> list[Cable]:
    """A front port is taken to lead to the rear port of the same name: a list of cables says no more."""
    at_panel = {
        (near.device, near.port, termination(near)): (cable, far)
        for cable in cables
        for near, far in ((cable.a, cable.b), (cable.b, cable.a))
        if termination(near) in OTHER_FACE
    }
    joined, loose = [], 0
    for cable in cables:
        start, end = sorted((cable.a, cable.b), key=lambda end: termination(end) in OTHER_FACE)
        if termination(start) in OTHER_FACE:
            continue
        series = list(cable.series)
        for _ in range(MOST_PANELS):
            onward = at_panel.get((end.device, end.port, OTHER_FACE.get(termination(end), "")))
            if not onward:
                break
            series += [("panel", end.device), *onward[0].series]
            end = onward[1]
        if termination(end) in OTHER_FACE:
            loose += 1
        else:
            joined.append(Cable(cable.place, start, end, cable.gbps, cable.link_type, series, cable.alternatives))
    if loose:
        notes.warn_partial(f"{counted(loose, 'cable')} end at a patch panel with no cable beyond, and were left out")
    return joined
