"""Testing a fabric's throughput query. Real plans take what the last good test found."""

from typing import Any

from django.db import transaction

from drills.changes.services.throughput import FabricThroughput
from drills.telemetry.core import promql
from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.core.throughput import EXPORTERS, HISTORY_S, counter_query, scrape_interval
from drills.telemetry.models import Provenance, Series
from drills.telemetry.services.series import client_for, clock_offset_of, recent_samples
from drills.triage.models import Monitoring
from drills.triage.services.assessing import save_monitoring
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from topology.models import Fabric
from topology.services.engines import engine_of

# Under this share of what the hosts' links can carry, a cluster is idle.
IDLE_SHARE = 0.001


def fabric_throughput(fabric: Fabric) -> FabricThroughput | None:
    monitoring = (
        Monitoring.objects.filter(fabric=fabric)
        .select_related("source")
        .defer("tested_samples")
        .first()
    )
    if monitoring is None or monitoring.timings is None:
        return None
    signals = {"errors": monitoring.errors_query} if monitoring.errors_query else {}
    # Only a preset's unit is known.
    idle_below = 0 if monitoring.throughput_query else IDLE_SHARE * _host_gbps(fabric)
    return FabricThroughput(
        monitoring.source, monitoring.tested_query, signals, monitoring.timings, idle_below
    )


def save_and_check(actor: User, monitoring: Monitoring, values: dict[str, Any]) -> Monitoring:
    monitoring = save_monitoring(actor, monitoring, values)
    return monitoring if monitoring.tested_query else check_throughput(actor, monitoring)


def check_throughput(actor: User, monitoring: Monitoring) -> Monitoring:
    """A test that fails keeps the query of the last good one: new plans are then refused, and not left unguarded."""
    actor.require(Role.OPERATOR)
    found: dict[str, Any] = {"tested_at": clock.now(), "test_error": "", "tested_samples": []}
    try:
        found |= _tested(monitoring)
    except TelemetryError as error:
        found["test_error"] = str(error)
    unedited = {name: getattr(monitoring, name) for name in Monitoring.THROUGHPUT_SETTINGS}
    with transaction.atomic():
        Monitoring.objects.filter(pk=monitoring.pk, **unedited).update(**found)
        outcome = found["test_error"] or f"It is scraped every {found['scrape_s']:g} s."
        record(actor, "monitoring.tested", monitoring, f"Tested the throughput query. {outcome}")
    monitoring.refresh_from_db()
    return monitoring


def _tested(monitoring: Monitoring) -> dict[str, Any]:
    offset_s = clock_offset_of(monitoring.source)
    selector, scrape_s = _scraped(
        client_for(monitoring.source, clock_offset_s=offset_s), monitoring
    )
    query = monitoring.throughput_query or counter_query(selector, scrape_s)

    def read(name: str, text: str) -> list[TracePoint]:
        series = Series(
            provenance=Provenance.MEASURED, source=monitoring.source, query=text, step_s=scrape_s
        )
        samples = recent_samples(series, HISTORY_S)
        if not samples:
            raise TelemetryError(
                f"The {name} query gives no data. Is each range in it longer than two scrapes of {scrape_s:g} s?"
            )
        return samples

    samples = read("throughput", query)
    if monitoring.errors_query:
        read("errors", monitoring.errors_query)
    return {
        "tested_query": query,
        "scrape_s": scrape_s,
        "clock_offset_s": offset_s,
        "tested_samples": samples,
    }


def _scraped(client: Prometheus, monitoring: Monitoring) -> tuple[str, float]:
    """The first raw metric that has data, and the seconds between its scrapes."""
    if monitoring.throughput_query:
        selectors = promql.selectors(monitoring.throughput_query)
    elif monitoring.exporter:
        selectors = [EXPORTERS[monitoring.exporter].selector(monitoring.matchers)]
    else:
        selectors = [
            each.selector(monitoring.matchers) for each in EXPORTERS.values() if each.is_sought
        ]
    for selector in selectors:
        scrape_s = scrape_interval(client, selector, clock.now().timestamp())
        if scrape_s:
            return selector, scrape_s
    raise TelemetryError(
        f"Prometheus is not scraping {' or '.join(selectors) or 'anything that the query names'}. "
        "Check the exporter and the matchers, and wait for three scrapes."
    )


def _host_gbps(fabric: Fabric) -> float:
    design = engine_of(fabric.revision).fabric
    hosts = set(design.hosts)
    return sum(link.gbps or 0 for link in design.links if link.a in hosts or link.b in hosts)
