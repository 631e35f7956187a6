"""Live panels, by name."""

from drills.overview.core import job_panels, port_panels
from drills.overview.core.panels import Panel
from drills.overview.core.port_panels import CounterTable
from drills.overview.models import PanelQuery
from drills.overview.services.meters import meter_of
from fabricops.common.errors import InputError
from topology.models import Fabric, Job

CONGESTION = ("ecn", "pfc", "transmit-wait", "buffer", "drops")
INFINIBAND_ERRORS = ("symbol-errors", "receive-errors", "stuck")
ERRORS_BY_TECHNOLOGY = {"roce": ("sequence-errors", "link-downs"), "efa": ("timeouts",)}
BY_LEAF = (
    *CONGESTION,
    *INFINIBAND_ERRORS,
    "recoveries",
    "link-downs",
    "sequence-errors",
    "timeouts",
)
TRENDS = ("mfu", "bus-bandwidth")
PANELS = (*BY_LEAF, "traffic", *TRENDS, "step-time", "gpu-activity")

# What the default queries cannot find on each kind of fabric.
FOREIGN_METRICS = {
    "infiniband": {"ecn", "pfc", "buffer", "sequence-errors", "timeouts"},
    "roce": {"transmit-wait", "timeouts"},
    "efa": {"ecn", "pfc", "buffer", "transmit-wait", "sequence-errors"},
}


def metrics_left_out(fabric: Fabric) -> set[str]:
    """A site that has written its own query for a metric does have it."""
    own = PanelQuery.objects.filter(fabric=fabric).values_list("metric", flat=True)
    return FOREIGN_METRICS.get(fabric.technology, set()) - set(own)


def congestion_panels(fabric: Fabric) -> list[str]:
    left_out = metrics_left_out(fabric)
    return [name for name in CONGESTION if name not in left_out]


def read_panel(
    fabric: Fabric, name: str, *, pod: str = "", job: Job | None = None, device: str = ""
) -> Panel:
    if name not in PANELS:
        raise InputError(f"Choose a panel from: {', '.join(PANELS)}.")
    if job and job.fabric_id != fabric.pk:
        raise InputError(f"The {job} is not on {fabric}.")
    if job and job.ended_at:
        raise InputError(f"The {job} has ended, and its hosts and its name may now be another's.")
    meter = meter_of(fabric)
    if name in BY_LEAF:
        return port_panels.worst_by_leaf(meter, name, pod)
    if name == "traffic":
        return port_panels.top_talkers(meter, pod)
    if name in TRENDS:
        return job_panels.trend(meter, name, job.name if job else "")
    if name == "gpu-activity" and device:
        return job_panels.gpu_activity(meter, [meter.layout.device(device).name])
    if job is None:
        raise InputError(f"The panel {name} needs a job.")
    if name == "step-time":
        return job_panels.step_times(meter, job.name)
    return job_panels.gpu_activity(meter, meter.layout.hosts_in(job.hosts))


def read_counters(fabric: Fabric, *, device: str = "", link: str = "") -> CounterTable:
    if bool(device) == bool(link):
        raise InputError("Name either a device or a link.")
    meter, left_out = meter_of(fabric), metrics_left_out(fabric)
    if device:
        return port_panels.counter_table(meter, [meter.layout.device(device)], left_out)
    cable = meter.layout.link(link)
    ends = [meter.layout.device(cable.a), meter.layout.device(cable.b)]
    return port_panels.counter_table(meter, ends, left_out, cable.failure_name)
