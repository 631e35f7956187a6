"""The fabric's Prometheus as a live source of the state of ports."""

from drills.telemetry.core.prometheus import TelemetryError
from drills.telemetry.services.series import client_for
from drills.triage.core.port_states import PortReader, PortStateSettings
from drills.triage.models import Monitoring
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.core.names import Resolver
from topology.core.observation import SourceObservation
from topology.core.sources.kind import SourceFabric, SourceKind
from topology.core.sources.ports import link_states
from topology.services.sources import add_found_source

# Every interface of every host is in one reply.
MAX_REPLY_BYTES = 128 * 2**20


def _read(settings: PortStateSettings, place: SourceFabric) -> SourceObservation:
    monitoring = (
        Monitoring.objects.filter(fabric=place.fabric_id or 0).select_related("source").first()
    )
    if monitoring is None or place.names is None:
        raise InputError(
            "The fabric has no Prometheus yet. Name it in the settings of its Triage tab."
        )
    client = client_for(monitoring.source, settings.deadline_s)
    client.max_reply_bytes = MAX_REPLY_BYTES
    return PortReader(client, monitoring.labels, settings, clock.now().timestamp()).observe(
        place.names
    )


PROMETHEUS = SourceKind(
    "prometheus",
    "Prometheus",
    "A cabled port that the fabric's Prometheus sees down, slow or flapping becomes a fault.",
    PortStateSettings,
    _read,
    main_settings=("drops", "window_minutes"),
    every_s=60,
    makes_fabric=False,
)


def follow_ports_if_seen(monitoring: Monitoring, names: Resolver) -> None:
    """What the fabric's own Prometheus knows to be down must count, whether or not anyone thought to ask."""
    fabric = monitoring.fabric
    if fabric.archived_at or fabric.sources.filter(kind=PROMETHEUS.code).exists():
        return
    try:
        seen = _read(PortStateSettings(), SourceFabric(fabric.name, fabric.pk, names))
    except TelemetryError:
        return
    if link_states(names, seen.ports).seen:
        add_found_source(None, fabric, PROMETHEUS)
