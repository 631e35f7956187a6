"""Silences. Asking for one, or for its end, is only a database write; a duty of its own calls Alertmanager."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse

from drills.telemetry.core.alertmanager import AlertmanagerClient, Matcher, any_of, device_matcher
from drills.telemetry.core.prometheus import TelemetryError
from drills.telemetry.models import Alert, Alertmanager, Provenance, Silence
from drills.telemetry.services.series import token_in
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.server.outbox import Queue, Sending
from topology.models import Fabric

MAX_SILENCE_HOURS = 7 * 24

State = Silence.State
SILENCES: Queue[Silence] = Queue("silence", lease_s=20, waits_s=[20])


def save_alertmanager(
    actor: User, alertmanager: Alertmanager, values: dict[str, Any]
) -> Alertmanager:
    actor.require(Role.ADMIN)
    alertmanager.due_at = clock.now()
    return save_audited(actor, alertmanager, values)


def client_of(alertmanager: Alertmanager) -> AlertmanagerClient:
    return AlertmanagerClient(alertmanager.url, token_in(alertmanager.token_variable))


def alertmanagers_of(fabric: Fabric) -> list[Alertmanager]:
    return list(Alertmanager.objects.filter(Q(fabric=None) | Q(fabric=fabric)))


def ask_for_silences(
    fabric: Fabric,
    origin_url: str,
    comment: str,
    ends_at: datetime,
    *,
    devices: Collection[str],
    ports: Collection[tuple[str, str]],
    loud: Collection[str],
) -> list[Silence]:
    """Inside the transaction that records why. The alerts named in `loud` are never covered."""
    spared = [Matcher("alertname", any_of(loud), is_equal=False)] if loud else []
    silences = Silence.objects.bulk_create(
        Silence(
            alertmanager=alertmanager,
            origin_url=origin_url,
            comment=comment,
            matchers=msgspec.to_builtins([*matchers, *spared]),
            ends_at=ends_at,
        )
        for alertmanager in alertmanagers_of(fabric)
        for matchers in _scopes(alertmanager, devices, ports)
    )
    SILENCES.add(silences)
    return silences


@transaction.atomic
def silence_alert(actor: User, alert: Alert, hours: float, reason: str) -> list[Silence]:
    """By all of its labels, in every Alertmanager, since several may hold it."""
    actor.require(Role.OPERATOR)
    if not 0 < hours <= MAX_SILENCE_HOURS or not reason.strip():
        raise InputError(f"Give a reason, and at most {MAX_SILENCE_HOURS} hours.")
    if alert.ends_at or alert.provenance == Provenance.SIMULATED:
        raise ConflictError("Only a real alert that is firing can be silenced.")
    matchers = [
        Matcher(name, value, is_regex=False)
        for name, value in sorted(alert.labels.items())
        if value
    ]
    if not matchers:
        raise ConflictError("This alert has no label to silence it by.")
    shared = {"origin_url": reverse("alerts"), "comment": f"{alert}, by {actor}: {reason}"}
    silences = Silence.objects.bulk_create(
        Silence(
            alertmanager=each,
            matchers=msgspec.to_builtins(matchers),
            ends_at=clock.after(hours * 3600),
            **shared,
        )
        for each in Alertmanager.objects.all()
    )
    if not silences:
        raise ConflictError(
            "There is no Alertmanager to silence it in. An admin adds one under Telemetry sources."
        )
    SILENCES.add(silences)
    record(
        actor,
        "alert.silenced",
        alert,
        f"Asked to silence {alert} for {hours:g} h: {reason}",
        reason=reason,
    )
    return silences


@transaction.atomic
def remove_silence(actor: User, silence: Silence) -> Silence:
    """Before its change has ended, or its time is up."""
    actor.require(Role.OPERATOR)
    if lift_silences(Silence.objects.filter(pk=silence.pk)):
        record(actor, "silence.lifted", silence, f"Asked to remove {silence}")
    silence.refresh_from_db()
    return silence


def send_silences() -> None:
    SILENCES.send_due(Silence.objects.select_related("alertmanager"), _send)


@transaction.atomic(savepoint=False)
def lift_silences(silences: QuerySet[Silence]) -> bool:
    in_force = list(
        silences.filter(state__in=[State.SETTING, State.ACTIVE]).select_for_update(
            no_key=True, of=["self"]
        )
    )
    Silence.objects.filter(pk__in=[each.pk for each in in_force]).update(state=State.REMOVING)
    SILENCES.add(in_force)
    return bool(in_force)


def _scopes(
    alertmanager: Alertmanager, devices: Collection[str], ports: Collection[tuple[str, str]]
) -> Iterator[list[Matcher]]:
    ports_of = defaultdict(set)
    for device, port in ports if alertmanager.port_label else ():
        ports_of[device].add(port)
    # Every leaf faces a spine through the same ports, so they can share a silence.
    devices_of = defaultdict(list)
    for device in sorted(ports_of.keys() - set(devices)):
        devices_of[any_of(ports_of[device])].append(device)
    for label in alertmanager.device_labels:
        if devices:
            yield [device_matcher(label, devices, alertmanager.name_suffix)]
        for pattern, alike in devices_of.items():
            yield [
                device_matcher(label, alike, alertmanager.name_suffix),
                Matcher(alertmanager.port_label, pattern),
            ]


def _send(sending: Sending[Silence]) -> None:
    silence = sending.row
    try:
        reached, error = _call(silence), ""
    except TelemetryError as failure:
        reached, error = None, str(failure)
    with transaction.atomic():
        row = Silence.objects.filter(pk=silence.pk)
        if not row.filter(state=silence.state).update(last_error=error):
            # It was lifted during the call, perhaps before Alertmanager had it: remove it once more.
            if row.exclude(state=State.ACTIVE).update(state=State.REMOVING):
                SILENCES.add([silence])
        elif reached:
            row.update(state=reached)
            sending.finish()
            Alertmanager.objects.filter(pk=silence.alertmanager_id).update(due_at=clock.now())
            action, verb = (
                ("silence.set", "Set")
                if reached == State.ACTIVE
                else ("silence.removed", "Removed")
            )
            record(None, action, silence, f"{verb} {silence}, for {silence.comment}")
        elif sending.retry() and not silence.last_error:
            record(
                None,
                "silence.failed",
                silence,
                f"{silence.state.capitalize()} {silence} failed: {error}",
            )


def _call(silence: Silence) -> str:
    if silence.ends_at <= clock.now():
        return State.REMOVED
    client = client_of(silence.alertmanager)
    if silence.state == State.REMOVING:
        client.expire(str(silence.mark))
        return State.REMOVED
    client.ensure(
        str(silence.mark), silence.matcher_list, clock.now(), silence.ends_at, silence.comment
    )
    return State.ACTIVE
