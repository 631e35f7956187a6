"""What goes down with a failure."""

import msgspec

from fabricops.common.hostlists import fold_hosts
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.figures import AffectedHosts


class BlastRadius(msgspec.Struct, frozen=True):
    """Devices are given as host lists."""

    switches_down: str
    domains_down: list[str]
    links_down: int
    hosts_lost: str
    hosts_degraded: str
    storage_lost: str = ""
    # What present faults have done, which the fields above leave out.
    hosts_lost_already: str = ""
    hosts_degraded_already: str = ""
    storage_lost_already: str = ""


def blast_radius(engine: Engine, scenario: Scenario, present: Scenario = INTACT) -> BlastRadius:
    """What `scenario` adds to `present`, which it includes. If they are the same, all that is down."""
    if present in (INTACT, scenario):
        present = INTACT
        hosts, already = engine.affected_hosts(scenario), AffectedHosts()
    else:
        hosts, already = engine.affected_hosts(scenario, present), engine.affected_hosts(present)
    down, before = engine.failures.down(scenario.failed), engine.failures.down(present.failed)
    devices = engine.fabric.devices_by_name
    return BlastRadius(
        switches_down=fold_hosts(
            name for name in down.devices - before.devices if devices[name].is_switch
        ),
        domains_down=sorted(down.domains - before.domains),
        links_down=len(down.links - before.links),
        hosts_lost=fold_hosts(hosts.lost),
        hosts_degraded=fold_hosts(hosts.degraded),
        storage_lost=fold_hosts(hosts.storage_lost),
        hosts_lost_already=fold_hosts(already.lost),
        hosts_degraded_already=fold_hosts(already.degraded),
        storage_lost_already=fold_hosts(already.storage_lost),
    )
