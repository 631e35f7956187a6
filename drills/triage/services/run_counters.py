"""As a real run ends, the fabric's own error counters are read, whatever a person has typed."""

from collections.abc import Iterator

from drills.runbooks.models import Action, Evidence, Run
from drills.runbooks.services.lease import Lease
from drills.telemetry.core.prometheus import DEADLINE_S, TelemetryError
from drills.telemetry.services.series import client_for
from drills.triage.core.link_errors import COUNTERS, is_counted, rises_after
from drills.triage.core.observations import Observer
from drills.triage.core.signals import BUCKET_S
from drills.triage.models import Monitoring
from fabricops.common import clock
from topology.core.wording import some
from topology.services.engines import engine_of

MOST_NAMED = 5


def counter_evidence(lease: Lease) -> Iterator[Evidence]:
    """It can refute "back", and never proves it: no exporter need cover the ports that were out."""
    run = lease.run
    monitoring = None if run.simulated else Monitoring.objects.filter(fabric=run.fabric_id).first()
    outages = [
        action for action in run.actions.all() if action.step.is_outage and action.applied_at
    ]
    repairs = [action.undone_at for action in outages if action.undone_at]
    if monitoring is None or not outages or len(repairs) < len(outages):
        return
    evidence = Evidence(
        run=run, kind="signal", title="Error counters in Prometheus", provenance="measured"
    )
    window_s = max(1, min(int(clock.seconds_since(max(repairs))), BUCKET_S))
    lease.extend((2 * len(COUNTERS) + 1) * DEADLINE_S)
    try:
        _judge(evidence, monitoring, outages, window_s)
    except TelemetryError as error:
        evidence.detail = f"They could not be read. {error}"
    yield evidence


def _judge(
    evidence: Evidence, monitoring: Monitoring, outages: list[Action], window_s: int
) -> None:
    run = evidence.run
    observer = Observer(
        client_for(monitoring.source),
        monitoring.labels,
        engine_of(run.revision).names,
        clock.now().timestamp(),
    )
    if not is_counted(observer, window_s):
        evidence.detail = f"None was scraped twice in the {window_s} s after the repair."
        return
    rises = list(
        rises_after(
            observer, outages[0].intended_at.timestamp(), window_s, _devices_near(run, outages)
        )
    )
    new = [str(rise) for rise in rises if rise.is_new]
    if new:
        evidence.ok, evidence.proves = False, ["counters"]
        evidence.detail = (
            f"They rose in the last {window_s} s, after the repair. {some(new, MOST_NAMED)}."
        )
    elif rises:
        evidence.detail = (
            "Away from the fault, some rise as they did before it. "
            f"{some(list(map(str, rises)), MOST_NAMED)}."
        )
    else:
        evidence.ok, evidence.detail = (
            True,
            f"None that is scraped reached its limit in the last {window_s} s.",
        )


def _devices_near(run: Run, outages: list[Action]) -> set[str]:
    engine = engine_of(run.revision)
    targets = [
        target for action in outages for target in action.step.targets if target in engine.failures
    ]
    links = [engine.fabric.links[index] for index in engine.failures.down(targets).links]
    return {device for link in links for device in (link.a, link.b)}
