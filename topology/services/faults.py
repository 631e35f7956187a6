"""Writing down what is known to be down or slow. To read it, ask for the fabric's state."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from topology.core import refs
from topology.core.drift.renames import Renames, follow
from topology.core.fabric import Topology
from topology.core.failures import FailureIndex, Scenario
from topology.core.formats.fields import MAX_GBPS, MIN_GBPS
from topology.core.names import Resolver
from topology.core.wording import listed, some
from topology.models import Capture, Fabric, Fault
from topology.services.engines import engine_of
from topology.services.fabrics import FABRIC_CHANGED, lock_fabric, require_in_use

BATCH = 1000
MOST_NAMES_IN_AN_EVENT = 1000


def report_fault(
    actor: User, fabric: Fabric, name: str, gbps: float | None = None, note: str = ""
) -> Fault:
    actor.require(Role.OPERATOR)
    # Loaded before the lock is taken, since that is slow on a large fabric.
    engine_of(fabric.revision)
    with transaction.atomic():
        fabric = lock_fabric(fabric.pk)
        require_in_use(fabric)
        engine = engine_of(fabric.revision)
        name = engine.names.one(name)
        if gbps is not None:
            _check_rate(engine.failures, name, gbps)
        if fabric.faults.filter(name=name, origin=Fault.Origin.REPORTED, cleared_at=None).exists():
            raise ConflictError(f"{name} is already a present fault. Clear it first to change it.")
        fault = Fault.objects.create(
            fabric=fabric, name=name, gbps=gbps, note=note, seen_by=actor.username
        )
        record(
            actor,
            "fault.reported",
            fabric,
            f"Reported {fault}",
            fault=fault.pk,
            name=name,
            gbps=gbps,
        )
        FABRIC_CHANGED.call(fabric.pk)
        return fault


def _check_rate(failures: FailureIndex, name: str, gbps: float) -> None:
    if not refs.is_link(name) or not MIN_GBPS <= gbps <= MAX_GBPS:
        raise InputError(
            "Only a link can be slow, and its rate must be above 0. Leave the rate empty for down."
        )
    if not failures.is_slower(name, gbps):
        raise InputError(
            f"{name} is not slow at {gbps:g} Gb/s: the topology gives it no more than that."
        )


@transaction.atomic
def clear_fault(actor: User, fault: Fault) -> None:
    actor.require(Role.OPERATOR)
    lock_fabric(fault.fabric_id)
    if Fault.objects.filter(pk=fault.pk, cleared_at=None).update(
        cleared_at=clock.now(), dismissed=True
    ):
        record(
            actor,
            "fault.cleared",
            fault.fabric,
            f"Cleared {fault}",
            fault=fault.pk,
            name=fault.name,
        )
        FABRIC_CHANGED.call(fault.fabric_id)


def replace_connector_faults(
    fabric: Fabric, connector: str, down: Collection[str], unknown: Collection[str]
) -> None:
    """`down` is every link that the connector now reports down; `unknown` its devices that the design lacks."""
    rows = fabric.faults.filter(origin=Fault.Origin.CONNECTOR)
    dismissed = (
        rows.filter(unmatched=True, dismissed=True).values_list("name", flat=True)
        if unknown
        else ()
    )
    strangers = {refs.device_ref(name)[:600] for name in unknown}.difference(dismissed)
    wanted = {*down, *strangers}

    def differences() -> tuple[set[str], list[int]]:
        known = list(rows.filter(cleared_at=None).values_list("pk", "name", "seen_by"))
        gone = [pk for pk, name, seen_by in known if seen_by == connector and name not in wanted]
        return wanted.difference(name for _, name, _ in known), gone

    # The executor calls this every few seconds, and must not wait for the fabric's lock without need.
    if not any(differences()):
        return
    with transaction.atomic():
        if lock_fabric(fabric.pk).working_revision_id != fabric.working_revision_id:
            return
        new, gone = differences()
        end_faults(gone)
        shared = {"fabric": fabric, "origin": Fault.Origin.CONNECTOR, "seen_by": connector}
        Fault.objects.bulk_create(
            [Fault(name=name, unmatched=name in strangers, **shared) for name in new], BATCH
        )
        if new:
            record(
                None,
                "fault.reported",
                fabric,
                f"The device access {connector} reports {listed(new)} down",
            )
        if gone:
            record(
                None,
                "fault.cleared",
                fabric,
                f"The device access {connector} sees {len(gone):,} of its faults gone",
            )
        FABRIC_CHANGED.call(fabric.pk)


class _Sighting(NamedTuple):
    gbps: float | None
    rate_unknown: bool
    capture: Capture

    @property
    def severity(self) -> float:
        """Sorts down first, then a rate that is not known, then the lowest."""
        return -1 if self.rate_unknown else self.gbps or -2


class DriftChange(NamedTuple):
    opened: list[Fault]
    cleared: list[Fault]


def replace_drift_faults(
    fabric: Fabric, seen: Sequence[tuple[Capture, Scenario]], design: FailureIndex
) -> DriftChange:
    """Call it under the fabric's lock, with the newest capture first. A fault that persists keeps its age."""
    wanted, newest = _sightings(fabric, seen), seen[0][0]
    gone = fabric.design_steps.exclude(withdrawn_at=None).exclude(capture=None)
    withdrawn = set(gone.values_list("capture", flat=True))
    withdrawn -= set(
        fabric.design_steps.filter(withdrawn_at=None, capture__in=withdrawn).values_list(
            "capture", flat=True
        )
    )
    ended, renewed = [], []
    for fault in fabric.faults.filter(origin=Fault.Origin.DRIFT, cleared_at=None).select_related(
        "capture"
    ):
        sighting = wanted.get(fault.name)
        shown_by = fault.capture or newest
        is_outdated = shown_by == newest or shown_by.pk in withdrawn or newest.supersedes(shown_by)
        if sighting and (sighting.gbps, sighting.rate_unknown) == (fault.gbps, fault.rate_unknown):
            del wanted[fault.name]
            if is_outdated:
                fault.capture, fault.seen_by = sighting.capture, sighting.capture.filename
                renewed.append(fault)
        elif (
            is_outdated
            or fault.name not in design
            or (sighting and sighting.severity < _severity(fault, newest))
        ):
            ended.append(fault)
        else:
            wanted.pop(fault.name, None)
    end_faults(fault.pk for fault in ended)
    Fault.objects.bulk_update(renewed, ["capture", "seen_by"], BATCH)
    shared = {
        "fabric": fabric,
        "origin": Fault.Origin.DRIFT,
        "note": f"First seen in version {fabric.newest.number}",
    }
    new = [
        Fault(name=name, seen_by=each.capture.filename, **each._asdict(), **shared)
        for name, each in wanted.items()
    ]
    return DriftChange(Fault.objects.bulk_create(new, BATCH), ended)


def record_drift(actor: User | None, fabric: Fabric, change: DriftChange, cleared_by: str) -> None:
    """One event for all that a capture cleared, and one for all that it opened."""
    if change.cleared:
        summary = f"{cleared_by} cleared {some(map(str, change.cleared))}"
        record(
            actor, "fault.cleared", fabric, summary, seen_by=cleared_by, **_named(change.cleared)
        )
    if change.opened:
        seen_by = some({fault.seen_by for fault in change.opened})
        summary = f"{seen_by} shows {some(map(str, change.opened))}"
        record(actor, "fault.reported", fabric, summary, seen_by=seen_by, **_named(change.opened))


def _named(faults: list[Fault]) -> dict[str, object]:
    return {
        "count": len(faults),
        "names": sorted(fault.name for fault in faults)[:MOST_NAMES_IN_AN_EVENT],
    }


def open_drift(fabric: Fabric, renames: Renames) -> Scenario:
    """What captures have shown so far, under the names that are about to come."""
    faults = fabric.faults.filter(origin=Fault.Origin.DRIFT, cleared_at=None)
    named = {follow(fault.name, [renames]): fault for fault in faults}
    slow: dict[str, float | None] = {
        name: fault.gbps for name, fault in named.items() if not fault.is_down
    }
    return Scenario(frozenset(named.keys() - slow.keys()), slow)


def are_drift_faults(fabric: Fabric, seen: Sequence[tuple[Capture, Scenario]]) -> bool:
    """Whether the open ones are just what these captures show."""
    wanted = {
        (name, each.gbps, each.rate_unknown) for name, each in _sightings(fabric, seen).items()
    }
    faults = fabric.faults.filter(origin=Fault.Origin.DRIFT, cleared_at=None)
    return wanted == set(faults.values_list("name", "gbps", "rate_unknown"))


def await_another_capture(fabric: Fabric) -> bool:
    """Whether a capture just like the newest could change a fault.

    It opens again what a person has cleared, and it may end what the newest was too old to end.
    """
    newest = fabric.newest.capture
    dismissed = Q(dismissed=True) & (Q(capture=newest) | Q(cleared_at__gt=newest.created_at))
    may_end = Q(capture__format=newest.format) | Q(capture__taken_until__gt=newest.taken_from)
    outlasting = Q(may_end, cleared_at=None) & ~Q(capture=newest)
    return fabric.faults.filter(dismissed | outlasting, origin=Fault.Origin.DRIFT).exists()


def _severity(fault: Fault, capture: Capture) -> float:
    return _Sighting(fault.gbps, fault.rate_unknown, capture).severity


def _sightings(fabric: Fabric, seen: Sequence[tuple[Capture, Scenario]]) -> dict[str, _Sighting]:
    """The worst of each part, less what a person has cleared since that capture showed it."""
    cleared = fabric.faults.filter(
        dismissed=True, capture__in=[capture for capture, _ in seen if capture.pk]
    )
    dismissed = set(cleared.values_list("name", "capture"))
    worst: dict[str, _Sighting] = {}
    for capture, scenario in seen:
        found = {
            name: _Sighting(gbps, gbps is None, capture)
            for name, gbps in scenario.slow_gbps.items()
        }
        found |= dict.fromkeys(sorted(scenario.failed), _Sighting(None, False, capture))
        for name, sighting in found.items():
            is_worse = name not in worst or sighting.severity < worst[name].severity
            if is_worse and (name, capture.pk) not in dismissed:
                worst[name] = sighting
    return worst


def rename_faults(fabric: Fabric, renames: Renames) -> None:
    """Cleared ones too: they are the device's history."""
    today = {
        pk: (name, follow(name, [renames])) for pk, name in fabric.faults.values_list("pk", "name")
    }
    changed = [Fault(pk=pk, name=new) for pk, (old, new) in today.items() if new != old]
    _rename(changed)


def match_faults(fabric: Fabric, design: Topology, *, after_retiring: bool) -> None:
    """After the design has changed: each open fault is named as the design names it, or is marked as unmatched."""
    names = Resolver(design)
    faults = list(fabric.faults.filter(cleared_at=None).exclude(origin=Fault.Origin.DRIFT))
    taken = {(fault.origin, fault.name) for fault in faults}
    for fault in faults:
        found = names.find(fault.name)
        name = found[0] if len(found) == 1 else fault.name
        is_twin = name != fault.name and (fault.origin, name) in taken
        # A connector's unknown device that is known now is read again, port by port.
        is_answered = fault.origin == Fault.Origin.CONNECTOR and fault.unmatched == (
            len(found) == 1
        )
        is_part = refs.is_device(fault.name) or refs.is_link(fault.name)
        is_retired = after_retiring and is_part and not found and not fault.unmatched
        if is_twin or is_answered or is_retired:
            end_faults([fault.pk])
        elif (name, len(found) != 1) != (fault.name, fault.unmatched):
            taken.add((fault.origin, name))
            Fault.objects.filter(pk=fault.pk).update(name=name, unmatched=len(found) != 1)


def _rename(faults: list[Fault]) -> None:
    # In two steps, since two open faults may swap their names.
    Fault.objects.bulk_update(
        [Fault(pk=fault.pk, name=str(fault.pk)) for fault in faults], ["name"], BATCH
    )
    Fault.objects.bulk_update(faults, ["name"], BATCH)


def end_faults(pks: Iterable[int]) -> None:
    pks = list(pks)
    for start in range(0, len(pks), BATCH):
        Fault.objects.filter(pk__in=pks[start : start + BATCH]).update(cleared_at=clock.now())
