"""Alerts that Alertmanager tells of."""

from datetime import datetime

from django.db import transaction

from drills.telemetry.core import promql
from drills.telemetry.core.alertmanager import AlertNotification, NotifiedAlert
from drills.telemetry.models import Alert, Provenance
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.models import Fabric

MAX_ALERTS = 50_000
# Short transactions, so that a storm of alerts cannot keep a rollback from the database.
BATCH = 500


def receive_alerts(actor: User, notification: AlertNotification, provenance: str = Provenance.MEASURED) -> int:
    """How many were news. A repeat stores nothing, so Alertmanager may retry at any point."""
    actor.require(Role.OPERATOR)
    alerts = notification.alerts
    if len(alerts) > MAX_ALERTS:
        raise InputError(f"A notification holds at most {MAX_ALERTS:,} alerts; set max_alerts in Alertmanager.")
    if any(not 1970 <= each.starts_at.year < 9000 for each in alerts):
        raise InputError("An alert has no true startsAt.")
    batches = (alerts[first : first + BATCH] for first in range(0, len(alerts), BATCH))
    return sum(_store(actor, batch, provenance, notification.truncated_alerts) for batch in batches)


def spells_of(name: str, fabric: Fabric, start: datetime, end: datetime) -> list[Alert]:
    """The real alerts of this name that were firing at some time in the span, the earliest first."""
    others = _other_names(fabric)
    spells = Alert.objects.filter(name=name, starts_at__lte=end, provenance=Provenance.MEASURED)
    spells = spells.exclude(ends_at__lt=start).order_by("starts_at")
    return [alert for alert in spells if alert.labels.get("fabric") not in others]


def firing_query(name: str, fabric: Fabric) -> str:
    """PromQL for the same alerts, as Prometheus itself records them."""
    not_others = "".join(f",fabric!={promql.string(other)}" for other in sorted(_other_names(fabric)))
    return f'max(ALERTS{{alertname={promql.string(name)},alertstate="firing"{not_others}}})'


def _other_names(fabric: Fabric) -> set[str]:
    return set(Fabric.objects.exclude(pk=fabric.pk).values_list("name", flat=True))


@transaction.atomic
def _store(actor: User, alerts: list[NotifiedAlert], provenance: str, left_out: int) -> int:
    stored = Alert.objects.filter(
        identity__in={each.identity for each in alerts}, starts_at__gte=min(each.starts_at for each in alerts)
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
    if rows:
        first = Alert.objects.get(identity=rows[0].identity, starts_at=rows[0].starts_at)
        more = f", and {len(rows) - 1} more alerts changed" if len(rows) > 1 else ""
        unsent = f"; Alertmanager left out {left_out:,}, which are unknown" if left_out > 0 else ""
        summary = f"{first} is {first.status} ({provenance}){more}{unsent}"
        record(actor, "alert.received", first, summary, simulated=provenance == Provenance.SIMULATED)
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
