"""Saving a probe, and starting its rounds."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from drills.runbooks.core.driver import Driver, Order, Target
from drills.runbooks.services.connectors import load_driver, require_bound
from drills.telemetry.services.retiring import retire
from drills.triage.core import host_pairs
from drills.triage.core.host_pairs import HostPair
from drills.triage.models import Probe, ProbeResult, ProbeRound
from drills.triage.services.probe_hosts import hosts_of, idle_hosts
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record, save_audited
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import ConflictError, FabricOpsError, InputError
from fabricops.common.hostlists import fold_hosts
from fabricops.server import due_work, restore_hold
from topology.core.fabric import Topology
from topology.core.refs import device_ref
from topology.services.engines import engine_of
from topology.services.fabrics import lock_fabric

MOST_PAIRS = 20_000


def save_probe(actor: User, probe: Probe, values: dict[str, Any]) -> Probe:
    actor.require(Role.OPERATOR)
    if probe.pk and values.get("fabric", probe.fabric) != probe.fabric:
        raise InputError("A probe cannot move to another fabric.")
    probe.require_in_use()
    for name, value in values.items():
        setattr(probe, name, value)
    hosts_of(probe)  # Refuses a name that is no compute host.
    if probe.baseline and probe.baseline.fabric_id != probe.fabric_id:
        raise InputError("That baseline is of another fabric.")
    if probe.baseline:
        probe.baseline.require_in_use()
    if probe.pattern == Probe.Pattern.RACKS and not probe.specification_gbps:
        raise InputError("Acceptance needs the specification: the least that a pair must reach.")
    if probe.every_minutes and not probe.fabric.schedulers.exists():
        raise InputError("A schedule needs device access that keeps this fabric's job list.")
    require_bound(probe.connector, probe.fabric)
    arguments_of(load_driver(probe.connector), probe)
    probe.due_at = clock.now()
    return save_audited(actor, probe, values)


@transaction.atomic
def retire_probe(actor: User, probe: Probe, reason: str) -> Probe:
    """It never runs again, and its rounds no longer open cases."""
    actor.require(Role.OPERATOR)
    lock_fabric(probe.fabric_id)
    running = probe.rounds.filter(finished_at=None).first()
    if running:
        raise ConflictError(f"Stop {running} first.")
    retire(actor, probe, reason)
    publish("triage.assess", probe.fabric_id)
    return probe


def arguments_of(driver: Driver, probe: Probe) -> set[str]:
    operation = driver.operation(probe.reading)
    if not operation.is_reading:
        raise InputError(
            f"'{probe.reading}' is not a reading of {probe.connector}, and a probe changes nothing."
        )
    others = operation.arguments.keys() - {"server", "rail"}
    if others:
        raise InputError(
            f"A probe can give a reading only server and rail, and this one needs {min(others)}."
        )
    return set(operation.arguments)


def order_for(driver: Driver, probe: Probe, pair: HostPair) -> Order:
    """A reading that takes `server` is sent to the host alone; any other gets both as its targets."""
    wanted = arguments_of(driver, probe)
    hosts = [pair.host] if "server" in wanted else [pair.host, pair.peer]
    targets = tuple(Target(device_ref(host), "compute", (host,), ()) for host in hosts)
    values = {"server": pair.peer, "rail": pair.rail}
    return Order(
        operation=probe.reading, targets=targets, arguments={name: values[name] for name in wanted}
    )


def start_round(actor: User | None, probe: Probe) -> ProbeRound:
    """With no actor, it is the schedule's."""
    if actor:
        actor.require(Role.OPERATOR)
    restore_hold.require_confirmed()
    probe.require_in_use()
    topology = engine_of(probe.fabric.revision).fabric
    racks = _racks(probe, topology)
    pairs = _pairs(probe, topology, idle_hosts(probe, attended=actor is not None))
    with transaction.atomic():
        lock_fabric(probe.fabric_id)
        running = ProbeRound.objects.filter(fabric=probe.fabric, finished_at=None).first()
        if running:
            raise ConflictError(f"Wait for {running}: two at once would slow each other.")
        probe_round = ProbeRound.objects.create(
            probe=probe,
            fabric=probe.fabric,
            started_by=actor,
            racks=racks,
            specification_gbps=probe.specification_gbps,
        )
        add_pairs(probe_round, pairs)
        probe.turn += probe.hosts_per_round
        probe.save(update_fields=["turn"])
        record(
            actor,
            "probe.started",
            probe_round,
            f"Started {probe_round}, with {len(pairs):,} benchmarks",
        )
        publish("triage.advance_round", probe_round.pk)
    return probe_round


def add_pairs(probe_round: ProbeRound, pairs: Sequence[HostPair]) -> None:
    ProbeResult.objects.bulk_create(
        (ProbeResult(round=probe_round, **pair._asdict()) for pair in pairs), 1000
    )


def start_due_rounds() -> None:
    """Also wakes a round whose message or worker was lost."""
    running = ProbeRound.objects.filter(finished_at=None)
    due_work.wake(running, "triage.advance_round")
    scheduled = Probe.objects.filter(every_minutes__isnull=False, retired_at=None).exclude(
        fabric__in=running.values("fabric")
    )
    for held in due_work.claim_due(scheduled, lambda probe: 60 * (probe.every_minutes or 0)):
        _start_or_skip(held.row)


def _start_or_skip(probe: Probe) -> None:
    try:
        start_round(None, probe)
    except FabricOpsError as refusal:
        note = f"Skipped. {refusal}"
        last = probe.rounds.first()
        if last and last.note == note:
            probe.rounds.filter(pk=last.pk).update(finished_at=clock.now())
            return
        with transaction.atomic():
            skipped = ProbeRound.objects.create(
                probe=probe, fabric=probe.fabric, finished_at=clock.now(), note=note
            )
            record(None, "probe.skipped", skipped, f"{probe}: {note}")


def _racks(probe: Probe, topology: Topology) -> dict[str, list[str]]:
    if probe.pattern != Probe.Pattern.RACKS:
        return {}
    racks = host_pairs.racks_of(topology, hosts_of(probe))
    if "" in racks:
        raise InputError(
            f"The topology gives no rack for {fold_hosts(racks[''])[:200]}. Add their racks first."
        )
    return racks


def _pairs(probe: Probe, topology: Topology, idle: list[str]) -> list[HostPair]:
    if probe.pattern == Probe.Pattern.RACKS:
        pairs = host_pairs.rack_matrix(topology, idle)
    else:
        pairs = host_pairs.ring(topology, idle, probe.hosts_per_round, probe.turn)
    if "rail" in arguments_of(load_driver(probe.connector), probe):
        pairs = host_pairs.on_each_rail(topology, pairs)
    if not pairs:
        raise ConflictError("No two of its hosts are idle and share a rail.")
    if len(pairs) > MOST_PAIRS:
        raise InputError(
            f"That takes {len(pairs):,} benchmarks, and the limit is {MOST_PAIRS:,}. List fewer hosts."
        )
    return pairs
