"""What `benchmarks.gate` measures, in a process with a home of its own."""

import os
import random
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "fabricops.settings"
django.setup()

from datetime import timedelta  # noqa: E402

from django.core.management import call_command  # noqa: E402

from benchmarks.planner import max_flow_cpu_s  # noqa: E402
from drills.changes.models import Change  # noqa: E402
from drills.changes.services import gate, planning  # noqa: E402
from drills.changes.services.may_i import may_i  # noqa: E402
from fabricops.accounts.models import Role, User  # noqa: E402
from topology.core.generate import Design  # noqa: E402
from topology.core.scheduled_job import ScheduledJob  # noqa: E402
from topology.models import Fabric  # noqa: E402
from topology.services.faults import report_fault  # noqa: E402
from topology.services.jobs import replace_scheduled_jobs  # noqa: E402
from topology.services.revisions import generate_fabric  # noqa: E402
from topology.services.state import state_of  # noqa: E402

CHANGES = 10
FAULTS = 50
JOBS = 2000


def new_fabric(author: User, design: Design) -> Fabric:
    return Fabric.objects.get(pk=generate_fabric(author, design).fabric_id)


def overlapping_changes(author: User, fabric: Fabric, floor: float) -> None:
    """Each has a canary, and so two waves. They are approved by fiat, so that a no-go does not end the series."""
    Fabric.objects.filter(pk=fabric.pk).update(floor=floor)
    fabric.refresh_from_db()
    assert state_of(fabric).engine.healthy.routable
    costs, answers = [], set()
    for pod in range(1, CHANGES + 1):
        plan = {
            "fabric": fabric,
            "title": f"Pod {pod}",
            "targets": [f"p{pod:02}-spine[01-03]"],
            "canary": True,
        }
        started = time.process_time()
        change = planning.create_change(author, plan | planning.default_window())
        checks = gate.evaluate(change, "submit").checks
        costs.append(time.process_time() - started)
        answers = {check.status for check in checks if check.code == "capacity"}
        Change.objects.filter(pk=change.pk).update(state="approved")
    Change.objects.update(state="cancelled")
    print(
        f"The last of {CHANGES} overlapping changes, {fabric.name} at {floor:.0%}: {costs[-1] / costs[0]:.1f} times "
        f"the first (target: at most 10); {costs[-1]:.2f} s against {costs[0]:.2f} s of CPU, and "
        f"{max(costs):.2f} s for the slowest; capacity is {' and '.join(sorted(answers))}",
        flush=True,
    )


def may_i_when_busy(author: User, fabric: Fabric) -> None:
    """Half of the jobs have one host, and half have two, drawn at random. Each question is a new one."""
    design, rng = state_of(fabric).engine.fabric, random.Random(1)
    between_switches = [link for link in design.links if design.devices_by_name[link.a].is_switch]
    for link in rng.sample(between_switches, FAULTS):
        report_fault(author, fabric, link.failure_name)
    hosts = (",".join(rng.sample(design.hosts, 1 + number % 2)) for number in range(JOBS))
    replace_scheduled_jobs(
        fabric, "slurm", [ScheduledJob(f"job{n}", "lab", each) for n, each in enumerate(hosts)]
    )
    costs = []
    for spine in ("p01-spine01", "p02-spine02", "p03-spine03"):
        started = time.process_time()
        may_i(fabric, [spine], timedelta(hours=2))
        costs.append(time.process_time() - started)
    warm_s, peer_s = max(costs[1:]), max_flow_cpu_s(design)
    print(
        f"may-i, {fabric.name} with {FAULTS} faults and {JOBS:,} jobs: {warm_s / peer_s:.1f} networkx max-flows "
        f"(target: at most 2); {warm_s:.2f} s against {peer_s:.2f} s of CPU, after {costs[0]:.2f} s for the first",
        flush=True,
    )


def run() -> None:
    call_command("migrate", verbosity=0)
    author = User.objects.create(username="author", role=Role.OPERATOR)
    small = new_fabric(author, Design("fat-tree", nodes=640, radix=16, gpus_per_node=1))
    overlapping_changes(author, small, 0.6)
    overlapping_changes(author, small, 0.75)
    large = new_fabric(author, Design("rail-optimised", nodes=2048))
    overlapping_changes(author, large, 0.75)
    may_i_when_busy(author, large)


if __name__ == "__main__":
    run()
