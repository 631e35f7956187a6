"""Writing down which jobs run. To read them, ask for the fabric's state."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice
from typing import Any, cast

from django.db import transaction

from fabricops.accounts.models import Role, User
from fabricops.audit.services import record, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hostlists import expand_hosts
from topology.core.drift.renames import Renames, follow_devices
from topology.core.globs import matcher
from topology.core.jobs import Pattern, PlacedJob
from topology.core.scheduled_job import ScheduledJob
from topology.core.wording import listed
from topology.models import Fabric, Job, Revision
from topology.services.engines import engine_by_digest
from topology.services.fabrics import FABRIC_CHANGED, lock_fabric, require_in_use

MOST_STRANGERS_SHOWN = 20
NAME_CHARACTERS = 200
# An end that is worked out from the time left differs a little at each reading.
END_TOLERANCE = timedelta(seconds=30)


# Every answer asks about every job, and both the design and a job's hosts seldom change.
@lru_cache(8192)
def place_hosts(
    digest: str, host_list: str, outside: str = ""
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The compute hosts that these names mean, in order; and the names that mean none, less those `outside`."""
    placed = list(_placed(digest, host_list, outside))
    hosts = dict.fromkeys(host for _, found in placed for host in found)
    return tuple(hosts), tuple(name for name, found in placed if not found)


def _placed(digest: str, host_list: str, outside: str) -> Iterator[tuple[str, list[str]]]:
    names, is_outside = engine_by_digest(digest).names, _outside(outside)
    for name in expand_hosts(host_list):
        found = names.hosts(name)
        if found or not is_outside(name):
            yield name, found


@lru_cache(16)
def _outside(patterns: str) -> Callable[[str], bool]:
    return matcher([patterns])


def save_job(actor: User, job: Job, values: dict[str, Any]) -> Job:
    actor.require(Role.OPERATOR)
    fabric = values.get("fabric") or job.fabric
    require_in_use(fabric)
    listing = fabric.revision.snapshot_id, values.get("hosts", job.hosts), fabric.outside_hosts
    # A slip in a host list can name 200,000 strangers, and the first few say enough.
    strangers = (name for name, found in _placed(*listing) if not found)
    first = list(islice(strangers, MOST_STRANGERS_SHOWN))
    if first:
        more = ", and others" if next(strangers, None) else ""
        raise InputError(f"{fabric} has no compute host {listed(first)}{more}.")
    hosts, _ = place_hosts(*listing)
    if not hosts:
        raise InputError("A job needs at least one host.")
    with transaction.atomic():
        lock_fabric(fabric.pk)
        # Asked under the lock: saving a copy from before its end would bring the job back.
        if job.pk and Job.objects.filter(pk=job.pk).exclude(ended_at=None).exists():
            raise ConflictError(
                f"The {job} has ended, so it cannot be edited. If it runs again, add it as a new job."
            )
        name = values.get("name", job.name)
        if fabric.jobs.filter(name=name, ended_at=None).exclude(pk=job.pk).exists():
            raise ConflictError(f"A job named {name} is already running on {fabric}.")
        job = save_audited(actor, job, values)
        # What the model refuses, such as NaN, would otherwise stop every what-if and gate.
        as_core(job, hosts)
        FABRIC_CHANGED.call(fabric.pk)
        _note_listed(fabric)
        return job


@transaction.atomic
def end_job(actor: User, job: Job) -> None:
    actor.require(Role.OPERATOR)
    lock_fabric(job.fabric_id)
    if Job.objects.filter(pk=job.pk, ended_at=None).update(ended_at=clock.now()):
        record(actor, "job.ended", job, f"Ended {job}")
        FABRIC_CHANGED.call(job.fabric_id)
        _note_listed(job.fabric)


@transaction.atomic
def confirm_jobs(actor: User, fabric: Fabric) -> Fabric:
    """A person's word that the list is complete, even if it is empty."""
    actor.require(Role.OPERATOR)
    fabric = lock_fabric(fabric.pk)
    _note_listed(fabric)
    count = fabric.jobs.filter(ended_at=None).count()
    record(
        actor,
        "job.confirmed",
        fabric,
        f"Confirmed that the job list is complete, with {count:,} running",
    )
    FABRIC_CHANGED.call(fabric.pk)
    return fabric


def replace_scheduled_jobs(fabric: Fabric, scheduler: str, jobs: Iterable[ScheduledJob]) -> None:
    """What a person has added to a job, such as its pattern, stays."""
    # A scheduler may also serve other fabrics. A job is left out only if a person has said so of all its hosts.
    here = [
        job
        for job in jobs
        if any(place_hosts(fabric.revision.snapshot_id, job.hosts, fabric.outside_hosts))
    ]
    with transaction.atomic():
        lock_fabric(fabric.pk)
        running = {job.name: job for job in fabric.jobs.filter(ended_at=None)}
        wanted = {_stored_name(each.name, scheduler, running): each for each in here}
        ended = [
            job.pk
            for job in running.values()
            if job.scheduler == scheduler and job.name not in wanted
        ]
        fabric.jobs.filter(pk__in=ended).update(ended_at=clock.now())
        for name, seen in wanted.items():
            job = running.get(name) or Job(fabric=fabric, name=name)
            facts = (seen.owner[:NAME_CHARACTERS], seen.hosts, scheduler)
            if (job.owner, job.hosts, job.scheduler) != facts or _has_moved(
                job.ends_at, seen.ends_at
            ):
                job.owner, job.hosts, job.scheduler = facts
                job.ends_at = seen.ends_at
                job.save()
        started = len(wanted.keys() - running.keys())
        if started or ended:
            record(
                None,
                "job.listed",
                fabric,
                f"{scheduler} reports {started} jobs started and {len(ended)} ended",
            )


def _stored_name(name: str, scheduler: str, running: Mapping[str, Job]) -> str:
    """Two jobs under one name would leave the hosts of one unprotected, and two clusters can each have a `train`."""
    plain, qualified = _shortened(name), _shortened(f"{name} ({scheduler})")
    is_taken = plain in running and running[plain].scheduler not in ("", scheduler)
    return qualified if is_taken or qualified in running else plain


def _shortened(name: str) -> str:
    if len(name) <= NAME_CHARACTERS:
        return name
    ending = f"~{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    return name[: NAME_CHARACTERS - len(ending)] + ending


def _has_moved(stored: datetime | None, seen: datetime | None) -> bool:
    if stored is None or seen is None:
        return stored != seen
    return abs(seen - stored) >= END_TOLERANCE


def rename_hosts(fabric: Fabric, before: Revision, renames: Renames) -> None:
    """Call it under the fabric's lock, with the design that the jobs were listed on."""
    for job in fabric.jobs.filter(ended_at=None):
        hosts, unmatched = place_hosts(before.snapshot_id, job.hosts)
        renamed = follow_devices(hosts, [renames])
        if renamed != list(hosts):
            Job.objects.filter(pk=job.pk).update(hosts=",".join([*renamed, *unmatched]))


def as_core(job: Job, hosts: Sequence[str]) -> PlacedJob:
    return PlacedJob(
        name=job.name,
        owner=job.owner,
        hosts=tuple(hosts),
        pattern=cast(Pattern, job.pattern),
        communication_share=job.communication_share,
        step_time_s=job.step_time_s,
        gpus=job.gpus,
        nccl_ib_timeout=job.nccl_ib_timeout,
        tolerates_port_loss=job.tolerates_port_loss,
    )


def _note_listed(fabric: Fabric) -> None:
    fabric.jobs_listed_at = clock.now()
    fabric.save(update_fields=["jobs_listed_at"])
