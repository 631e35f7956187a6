"""The product itself, working on leaf1, whose hosts a scheduler cordons."""

from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import save_connector
from drills.telemetry.services.baselines import upload_baseline
from fabricops.common import clock
from tests import world
from topology.services.jobs import confirm_jobs

HOSTS = [f"gpu{n:02}" for n in range(1, 9)]


def start_change(people, fabric, driver, connector_settings):
    """The leaf itself is taken out by hand."""
    save_connector(
        people.admin,
        Connector(),
        {"name": "cluster", "driver": driver, "settings": connector_settings},
    )
    now = clock.now().timestamp()
    trace = "time,throughput\n" + "".join(f"{now - age_s},100\n" for age_s in range(60, 0, -1))
    baseline = upload_baseline(people.author, fabric, trace.encode(), "trace.csv")
    confirm_jobs(people.author, fabric)
    plan = {
        "targets": ["leaf1"],
        "driver": "manual",
        "cordon_driver": "cluster",
        "affected_hosts": "empty",
    }
    return world.start(people, world.draft(people, fabric, baseline=baseline, **plan))


def leaf_is_out(run):
    return any(action.step.operation == "isolate" for action in run.actions.filter(state="applied"))
