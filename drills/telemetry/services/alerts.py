"""Alerts that Alertmanager tells of."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet

from drills.telemetry.core import promql
from drills.telemetry.core.alertmanager import (
    AlertNotification,
    ListedAlert,
    NotifiedAlert,
    identity_of,
)
from drills.telemetry.core.prometheus import TelemetryError
from drills.telemetry.models import Alert, Alertmanager, Provenance, Silence
from drills.telemetry.services.silences import client_of
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.server import due_work
from topology.models import Fabric

MAX_ALERTS = 50_000
# Short transactions, so that a storm of alerts cannot keep a rollback from the database.
BATCH = 500
SOON_S = 5

EVERY_S = 30
# An Alertmanager that restarts forgets its alerts until Prometheus sends them again, within two minutes.
GRACE_S = 150
# The list and the webhook round a start differently.
ROUNDING = timedelta(seconds=1)


def receive_alerts(
    actor: User, notification: AlertNotification, provenance: str = Provenance.MEASURED
) -> int:
    """How many were news. A repeat stores nothing, so Alertmanager may retry at any point."""
    actor.require(Role.OPERATOR)
    alerts = notification.alerts
    if len(alerts) > MAX_ALERTS:
        raise InputError(
            f"A notification holds at most {MAX_ALERTS:,} alerts; set max_alerts in Alertmanager."
        )
    if any(not 1970 <= each.starts_at.year < 9000 for each in alerts):
        raise InputError("An alert has no true startsAt.")
    batches = (alerts[first : first + BATCH] for first in range(0, len(alerts), BATCH))
    return sum(_store(actor, batch, provenance, notification.truncated_alerts) for batch in batches)


@transaction.atomic
def end_alert(actor: User, alert: Alert) -> Alert:
    """For one whose end was never told, and which no Alertmanager here can answer for."""
    actor.require(Role.OPERATOR)
    if not Alert.objects.filter(pk=alert.pk, ends_at=None, listed_by=None).update(
        ends_at=clock.now()
    ):
        raise ConflictError(
            "It has ended already, or an Alertmanager lists it and will say when it ends."
        )
    alert.refresh_from_db()
    record(actor, "alert.ended", alert, f"Marked {alert} as ended")
    return alert


def spells_of(name: str, fabric: Fabric, start: datetime, end: datetime) -> list[Alert]:
    """The real alerts of this name that were firing at some time in the span, the earliest first."""
    others = _other_names(fabric)
    spells = Alert.objects.filter(name=name, starts_at__lte=end, provenance=Provenance.MEASURED)
    spells = spells.exclude(ends_at__lt=start).order_by("starts_at")
    return [alert for alert in spells if alert.labels.get("fabric") not in others]


def firing_query(name: str, fabric: Fabric) -> str:
    """PromQL for the same alerts, as Prometheus itself records them."""
    not_others = "".join(
        f",fabric!={promql.string(other)}" for other in sorted(_other_names(fabric))
    )
    return f'max(ALERTS{{alertname={promql.string(name)},alertstate="firing"{not_others}}})'


def _other_names(fabric: Fabric) -> set[str]:
    return set(Fabric.objects.exclude(pk=fabric.pk).values_list("name", flat=True))


@transaction.atomic
def _store(actor: User, alerts: list[NotifiedAlert], provenance: str, left_out: int) -> int:
    stored = Alert.objects.filter(
        identity__in={each.identity for each in alerts},
        starts_at__gte=min(each.starts_at for each in alerts),
    )
    known = {(alert.identity, alert.starts_at): alert for alert in stored}
    news: dict[tuple[str, datetime], Alert] = {}
    for each in alerts:
        key = (each.identity, each.starts_at)
        alert = known.get(key) or news.get(key)
        # Notifications can overtake each other, so a resolved spell never fires again.
        if alert is None or (each.status == "resolved" and not alert.ends_at):
            news[key] = _alert_of(each, provenance)
    rows = list(news.values())
    Alert.objects.bulk_create([row for row in rows if not row.ends_at], ignore_conflicts=True)
    Alert.objects.bulk_create(
        [row for row in rows if row.ends_at],
        update_conflicts=True,
        unique_fields=["identity", "starts_at"],
        update_fields=["ends_at"],
    )
    if any(not row.ends_at for row in rows):
        # Learn soon which Alertmanager holds them, in case they are silenced and end unheard.
        Alertmanager.objects.filter(due_at__gt=clock.after(SOON_S), last_error="").update(
            due_at=clock.after(SOON_S)
        )
    if rows:
        first = Alert.objects.get(identity=rows[0].identity, starts_at=rows[0].starts_at)
        more = f", and {len(rows) - 1} more alerts changed" if len(rows) > 1 else ""
        unsent = f"; Alertmanager left out {left_out:,}, which are unknown" if left_out > 0 else ""
        summary = f"{first} is {first.status} ({provenance}){more}{unsent}"
        record(
            actor, "alert.received", first, summary, simulated=provenance == Provenance.SIMULATED
        )
    return len(rows)


def _alert_of(notified: NotifiedAlert, provenance: str) -> Alert:
    ends_at = None
    if notified.status == "resolved":
        is_true = notified.ends_at and notified.starts_at <= notified.ends_at <= clock.now()
        ends_at = notified.ends_at if is_true else clock.now()
    return Alert(
        name=notified.labels.get("alertname", "unnamed"),
        identity=notified.identity,
        labels=notified.labels,
        annotations=notified.annotations or {},
        provenance=provenance,
        starts_at=notified.starts_at,
        ends_at=ends_at,
    )


# Reconciling with Alertmanager, which sends no word when a silenced or inhibited alert ends.


def sync_alerts() -> None:
    for held in due_work.claim_due(Alertmanager.objects.all(), EVERY_S):
        alertmanager, error = held.row, ""
        try:
            _take_list(alertmanager, client_of(alertmanager).alerts())
        except TelemetryError as failure:
            error = str(failure)
            # The grace is for an unbroken absence: it may be restarting now.
            Alert.objects.filter(listed_by=alertmanager, ends_at=None).exclude(
                missing_since=None
            ).update(missing_since=None)
        Alertmanager.objects.filter(pk=alertmanager.pk).update(last_error=error)
        lapsed = alertmanager.silences.filter(state=Silence.State.ACTIVE, ends_at__lte=clock.now())
        lapsed.update(state=Silence.State.REMOVED)


def _take_list(alertmanager: Alertmanager, listed: list[ListedAlert]) -> None:
    by_identity = {identity_of(each.labels): each for each in listed}
    present: dict[bool, list[int]] = defaultdict(list)
    missing = []
    for alert in Alert.objects.filter(ends_at=None, provenance=Provenance.MEASURED).defer(
        "labels", "annotations"
    ):
        found = by_identity.get(alert.identity)
        # With a later start it has fired again, and this spell is over.
        if found and found.starts_at <= alert.starts_at + ROUNDING:
            is_silenced = bool(found.status.silenced_by)
            is_ours = alert.listed_by_id == alertmanager.pk
            if (
                alert.listed_by_id is None
                or alert.missing_since
                or (is_ours and is_silenced != alert.is_silenced)
            ):
                present[is_silenced].append(alert.pk)
        elif alert.listed_by_id == alertmanager.pk:
            missing.append(alert.pk)
    for is_silenced, pks in present.items():
        for batch in _batches(pks):
            batch.update(listed_by=alertmanager, missing_since=None, is_silenced=is_silenced)
    for batch in _batches(missing):
        batch.filter(missing_since=None).update(missing_since=clock.now())
        _end(alertmanager, batch.filter(missing_since__lte=clock.after(-GRACE_S)))


def _batches(pks: list[int]) -> Iterator[QuerySet[Alert]]:
    for first in range(0, len(pks), BATCH):
        yield Alert.objects.filter(pk__in=pks[first : first + BATCH], ends_at=None)


@transaction.atomic
def _end(alertmanager: Alertmanager, gone: QuerySet[Alert]) -> None:
    first = gone.first()
    count = gone.update(ends_at=F("missing_since"))
    if first and count:
        more = f", nor {count - 1} more alerts" if count > 1 else ""
        record(None, "alert.ended", first, f"{alertmanager} no longer lists {first}{more}")
