"""Which hosts a probe may use, and keeping the scheduler off them meanwhile."""

import logging
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import msgspec

from drills.runbooks.core.driver import Driver, Order, Target
from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import load_driver
from drills.runbooks.services.scheduler import read_job_list
from drills.triage.models import Probe, ProbeResult
from fabricops.common.errors import ConflictError, InputError
from topology.core.globs import WILDCARD
from topology.core.refs import device_ref, devices_in
from topology.core.wording import some
from topology.services.engines import engine_of
from topology.services.state import state_of

logger = logging.getLogger(__name__)

# Snapshot, apply, probe, the job list and the undo.
CALLS_A_SCHEDULER = 5


# Which hosts a probe may use. It must never slow a job.


def hosts_of(probe: Probe) -> list[str]:
    """Refuses a name that matches no compute host: a round must not pass with a host left out unnoticed."""
    engine = engine_of(probe.fabric.revision)
    hosts = engine.fabric.hosts
    terms = engine.names.terms([probe.hosts]) if probe.hosts.strip() else []
    if not terms:
        return list(hosts)
    compute = {device_ref(host) for host in hosts}
    wanted: set[str] = set()
    strangers = []
    for term in terms:
        found = compute.intersection(engine.names.find(term))
        if len(found) > 1 and not WILDCARD.search(term):
            raise InputError(
                f"'{term}' could be any of {some(devices_in(found))}. Name one of them in full."
            )
        if not found:
            strangers.append(term)
        wanted |= found
    if strangers:
        raise InputError(f"{probe.fabric} has no compute host {some(strangers)[:200]}.")
    return [host for host in hosts if device_ref(host) in wanted]


def idle_hosts(probe: Probe, *, attended: bool) -> list[str]:
    """Raises ConflictError if that is not known. Only a person can vouch for a job list that is kept by hand."""
    state = state_of(probe.fabric)
    if not state.job_sources and not attended:
        raise ConflictError(
            "No scheduler keeps this fabric's job list, so no host is known to be idle."
        )
    doubts = [
        doubt.reason for doubt in state.job_doubts if doubt.code in ("scheduler", "unmatched-host")
    ]
    doubts += [
        f"The job list from {source.name} is stale." for source in state.job_sources if source.error
    ]
    if doubts:
        raise ConflictError(f"{doubts[-1]} So no host is known to be idle.")
    if state.outages or any(work.run and not work.simulated for work in state.planned):
        raise ConflictError(
            "A change or a drill is running, and a probe would disturb its measurements."
        )
    taken = {host for job in state.running for host in job.hosts} | state.engine.affected_hosts(
        state.present
    ).lost
    return [host for host in hosts_of(probe) if host not in taken]


# Keeping the scheduler off a benchmark's hosts while it runs.


def schedulers_of(probe: Probe) -> list[Connector]:
    """Those to reserve hosts with. A reservation would shut out a reading that is itself a scheduler's job."""
    schedulers = list(probe.fabric.schedulers.all())
    is_a_job = probe.runs_as_job or any(
        scheduler.name == probe.connector for scheduler in schedulers
    )
    return [] if is_a_job else schedulers


def reserving_s(schedulers: list[Connector]) -> float:
    """The longest that reserving and releasing can take."""
    return CALLS_A_SCHEDULER * sum(
        load_driver(scheduler.name).deadline_s for scheduler in schedulers
    )


@contextmanager
def reserved(schedulers: list[Connector], result: ProbeResult, seconds: float) -> Iterator[None]:
    """Inside it no job can start on the two hosts, and the job list has those that already had.

    The reservation ends by itself after `seconds`, so a worker that dies leaves no host idle for long.
    """
    targets = tuple(
        Target(device_ref(host), "compute", (host,), ()) for host in (result.host, result.peer)
    )
    minutes = math.ceil(seconds / 60)
    order = Order(
        operation="reserve", targets=targets, arguments={"minutes": minutes}, action_id=result.pk
    )
    with ExitStack() as releases:
        refusals = []
        for scheduler in schedulers:
            try:
                _reserve(load_driver(scheduler.name), order, releases)
            except InputError as refusal:
                # Of several schedulers, each may know only some of the hosts.
                refusals.append(f"{scheduler.name}: {refusal}")
            read_job_list(scheduler)
        if schedulers and len(refusals) == len(schedulers):
            raise ConflictError(f"Not run: the hosts could not be reserved. {' '.join(refusals)}")
        yield


def _reserve(driver: Driver, order: Order, releases: ExitStack) -> None:
    driver.operation(order.operation)
    order = msgspec.structs.replace(order, before=driver.snapshot(order))
    releases.callback(_release, driver, order)
    driver.apply(order)
    seen = driver.probe(order)
    if seen.state != "applied":
        raise ConflictError(f"Not run: the hosts could not be reserved. {seen.detail}")


def _release(driver: Driver, order: Order) -> None:
    try:
        driver.undo(order)
    except Exception as error:  # A driver may raise anything.
        logger.warning("A probe's reservation stays until it runs out: %s", error)
