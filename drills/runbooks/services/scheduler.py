"""Keeps a fabric's job list in step with its scheduler."""

from django.db import DatabaseError

from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import load_driver
from fabricops.accounts.models import Role, User
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.server import due_work
from topology.core.state import JobSource
from topology.models import Fabric
from topology.services.jobs import replace_scheduled_jobs
from topology.services.overlays import note_nvlink_domains

EVERY_S = 30


def job_sources(fabric: Fabric) -> list[JobSource]:
    return [
        JobSource(each.name, each.jobs_read_at, each.jobs_error) for each in fabric.schedulers.all()
    ]


def read_due_job_lists() -> None:
    schedulers = Connector.objects.filter(fabric__in=Fabric.objects.in_use())
    # One that was just saved does not wait for its turn.
    unread = schedulers.filter(jobs_read_at=None, jobs_error="")
    for rows, every_s in ((unread, 0), (schedulers, EVERY_S)):
        for connector in due_work.claim_every(rows, every_s, "jobs_tried_at"):
            read_job_list(connector)


def request_job_list(actor: User, connector: Connector) -> None:
    """The process that always reads it does so at once, since only that may have the connector's secrets."""
    actor.require(Role.OPERATOR)
    if connector.fabric is None:
        raise ConflictError(f"The {connector} keeps no fabric's job list.")
    Connector.objects.filter(pk=connector.pk).update(jobs_tried_at=Fabric.NEVER)


def read_job_list(connector: Connector) -> None:
    """On a failure the old list stays, and the gate stops trusting it as it ages."""
    assert connector.fabric is not None
    row = Connector.objects.filter(pk=connector.pk)
    try:
        driver = load_driver(connector.name)
        jobs = driver.running_jobs()
        if jobs is None:
            raise InputError(f"The {connector.driver} driver lists no jobs.")
        replace_scheduled_jobs(connector.fabric, connector.name, jobs)
        note_nvlink_domains(connector.fabric.pk, connector.name, driver.nvlink_domains())
    except DatabaseError:
        raise
    except Exception as error:
        row.update(jobs_error=str(error) or type(error).__name__)
    else:
        row.update(jobs_read_at=clock.now(), jobs_error="")
