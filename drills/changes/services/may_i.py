"""May I take this out now? The gate's answer, for targets that have no plan yet."""

from collections.abc import Sequence
from datetime import timedelta

import msgspec

from drills.changes.core.readiness import Check, MayI
from drills.changes.core.scope import ScopeFacts, as_waves
from drills.changes.models import Change
from drills.changes.services import gate
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.core.optics import possible_twins
from topology.core.wording import listed
from topology.models import Fabric
from topology.services.state import state_of

LONGEST = timedelta(days=30)


def may_i(
    fabric: Fabric,
    targets: Sequence[str],
    duration: timedelta,
    *,
    empty_hosts: bool = False,
    wait: bool = True,
) -> MayI:
    """All the targets go together. Nothing is stored, and nothing is reserved."""
    if not timedelta(0) < duration <= LONGEST:
        raise InputError(f"Ask for a time above 0, and of at most {LONGEST.days} days.")
    state, now = state_of(fabric), clock.now()
    parts: list[str] = list(state.engine.names.expand(targets))
    scope = ScopeFacts(
        parts,
        state.broken,
        fabric.floor,
        reserve="",
        canary=False,
        may_harm_hosts=empty_hosts,
        pulls_optics=True,
    )
    [wave] = as_waves(state.engine, scope, [parts])
    # Nothing says what will be done to a link, so its optic may be pulled.
    wave = msgspec.structs.replace(wave, twins=possible_twins(state.engine.failures, parts))
    change = Change(
        fabric=fabric,
        revision=state.revision,
        driver=Change.Driver.MANUAL,
        affected_hosts=Change.AffectedHosts.EMPTY if empty_hosts else Change.AffectedHosts.PROTECT,
        waves=msgspec.to_builtins([wave]),
        window_start=now,
        window_end=now + duration,
    )
    readiness = gate.evaluate_unplanned(change, state, wait=wait)
    checks = [check.without_wave() for check in readiness.checks]
    out = state.present.failed | state.present.slow_gbps.keys()
    if out:
        checks.insert(
            0, Check("out-already", "note", f"The answer counts {listed(out)}, down or slow now.")
        )
    checks.sort(key=lambda check: (not check.blocks, check.code != "capacity"))
    return MayI(readiness.answer, fabric.name, parts, list(wave.hosts), now + duration, checks)
