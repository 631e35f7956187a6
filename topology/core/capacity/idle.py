"""Host ports that a subnet manager deals like any other, but that get no all-to-all traffic.

They are those of storage, management and emptied hosts. With every second port idle, the others can all land on half
of the uplinks. An idle port counts here even while it is down, so that a figure holds whether it is or not.
"""

from typing import NamedTuple

import numpy as np

from topology.core.capacity.wiring import Floats, Mask, WiringState


class IdlePorts(NamedTuple):
    """For each device, how many it has."""

    every: Floats
    # Those that may be dealt before some compute port. Switches with fewer host ports come later.
    early: Floats
    # Those between its first and its last compute port.
    between: Floats


def idle_ports(state: WiringState) -> IdlePorts:
    wiring, count = state.wiring, len(state.counted)
    switch, host, link = wiring.host_ports
    is_idle = ~state.counted[host]

    def by_switch(ports: Mask) -> Floats:
        return np.bincount(switch[ports], minlength=count).astype(np.float64)

    every, compute = by_switch(is_idle), by_switch(~is_idle)
    so_far = np.cumsum(~is_idle) - (np.cumsum(compute) - compute)[switch]
    between = by_switch(is_idle & (so_far > 0) & (so_far < compute[switch]))
    # Twins are merged, whatever their port numbers.
    np.maximum.at(between, wiring.twin_of, between.copy())
    in_use = by_switch(~is_idle & state.link_up[link])
    is_late = (compute == 0) & (every < in_use[in_use > 0].min(initial=np.inf))
    return IdlePorts(every, every * ~is_late, between[wiring.twin_of])
