"""Cordons, reservations and jobs, through Slurm's own commands."""

from typing import Any, ClassVar

from drills.runbooks.core.driver import (
    Driver,
    NotYetError,
    Observation,
    Operation,
    Order,
    Readout,
    ScheduledJob,
)
from drills.runbooks.drivers.common.placeholders import check_arguments, named_operation
from drills.runbooks.drivers.common.safeguards import hosts_of, mark_of, snapshot_of
from drills.runbooks.drivers.slurm.client import (
    LIST_JOBS,
    LIST_NODES,
    LIST_RESERVATIONS,
    Slurm,
    SlurmNode,
    SlurmSettings,
)
from fabricops.common.calls import listed
from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts, fold_hosts
from fabricops.common.processes import safe
from fabricops.common.secrets import excerpt

PING_LOOKS, PING_LOOK_S = 10, 0.5


# What FabricOps does to a Slurm cluster.


class SlurmAction:
    operation: ClassVar[Operation] = Operation()

    def __init__(self, slurm: Slurm, order: Order) -> None:
        self.slurm, self.order, self.mark = slurm, order, mark_of(order)
        self.hosts = [safe(host) for host in hosts_of(order)]

    def commands(self) -> dict[str, list[str]]:
        raise NotImplementedError

    def snapshot(self) -> dict[str, Any]:
        self.slurm.nodes(self.hosts)
        return {}

    def apply(self) -> None:
        raise NotImplementedError

    def undo(self) -> None:
        """Nothing, for what cannot be undone."""

    def probe(self) -> Observation:
        raise NotImplementedError


class Cordon(SlurmAction):
    """A drain is ours for as long as its reason is."""

    def commands(self) -> dict[str, list[str]]:
        return {
            "apply": self._drain(self.hosts),
            "probe": LIST_NODES,
            "undo": self._undrain(self.hosts),
        }

    def snapshot(self) -> dict[str, Any]:
        nodes = self.slurm.nodes(self.hosts)
        is_out = {name: node.is_out for name, node in nodes.items()}
        if (
            all(is_out.values())
            and self.slurm.settings.wait_for_jobs
            and (busy := self.slurm.busy(nodes))
        ):
            raise NotYetError(
                f"Someone else has drained the hosts. Jobs still run on {listed(busy)}."
            )
        return snapshot_of(is_out) | {
            "down": [name for name, node in nodes.items() if node.is_down]
        }

    def apply(self) -> None:
        # Read again: a drain would overwrite the reason of one that was set since the snapshot.
        hosts = [name for name, node in self.slurm.nodes(self.hosts).items() if not node.is_out]
        if hosts:
            self.slurm.run(self._drain(hosts))

    def undo(self) -> None:
        hosts = [
            name for name, node in self.slurm.all_nodes().items() if node.is_drained_for(self.mark)
        ]
        if hosts:
            self.slurm.run(self._undrain(hosts))
            self._await_ping(hosts)

    def probe(self) -> Observation:
        known = self.slurm.all_nodes()
        nodes = {name: known[name] for name in self.hosts if name in known}
        unlisted = [name for name in self.hosts if name not in known]
        if unlisted:
            return Observation("waiting", f"Slurm no longer lists {listed(unlisted)}.")
        ours = [name for name, node in nodes.items() if node.is_drained_for(self.mark)]
        others = [
            f"{name} ({excerpt(node.reason)})"
            for name, node in nodes.items()
            if node.is_out and not node.is_drained_for(self.mark)
        ]
        note = f" Out for another reason, and left alone: {listed(others)}." if others else ""
        if not ours:
            return self._released(nodes, note)
        in_service = [name for name, node in nodes.items() if not node.is_out]
        if in_service:
            return Observation("partial", f"Still in service: {listed(in_service)}.{note}")
        busy = self.slurm.busy(nodes)
        if busy:
            note = f" Jobs still run on {listed(busy)}.{note}"
        is_waiting = busy and self.slurm.settings.wait_for_jobs
        return Observation(
            "partial" if is_waiting else "applied", f"Cordoned: {listed(ours)}.{note}"
        )

    def _await_ping(self, hosts: list[str]) -> None:
        """Slurm shows every node that it has just undrained as not responding, until that has answered a ping."""
        for _ in range(PING_LOOKS):
            nodes = self.slurm.nodes(hosts).values()
            if not any(
                "not_responding" in node.states and "down" not in node.states for node in nodes
            ):
                return
            self.slurm.deadline.wait(PING_LOOK_S)

    def _released(self, nodes: dict[str, SlurmNode], note: str) -> Observation:
        found_so = {*self.order.before.get("already", ()), *self.order.before.get("down", ())}
        down = [
            f"{name} ({excerpt(node.reason)})"
            for name, node in nodes.items()
            if node.is_down and name not in found_so
        ]
        if down:
            return Observation(
                "waiting", f"Not back in service: {listed(down)}. Mend each, and set State=RESUME."
            )
        return Observation("absent", f"No host has this action's drain.{note}")

    def _drain(self, hosts: list[str]) -> list[str]:
        return [
            "scontrol",
            "update",
            f"NodeName={fold_hosts(hosts)}",
            "State=DRAIN",
            f"Reason={self.mark}",
        ]

    def _undrain(self, hosts: list[str]) -> list[str]:
        # RESUME would also return a node that has gone down meanwhile.
        return ["scontrol", "update", f"NodeName={fold_hosts(hosts)}", "State=UNDRAIN"]


class Reserve(SlurmAction):
    operation = Operation(arguments={"minutes": "integer"})
    start = "now"
    states_in_place: tuple[str, ...] = ("ACTIVE",)

    def commands(self) -> dict[str, list[str]]:
        minutes = int(self.order.arguments["minutes"])
        if minutes < 1:
            raise InputError("A reservation lasts at least one minute.")
        name, users = (
            f"ReservationName={self.mark}",
            f"Users={self.slurm.settings.reservation_users}",
        )
        span, nodes = (
            [f"StartTime={self.start}", f"Duration={minutes}"],
            f"Nodes={fold_hosts(self.hosts)}",
        )
        return {
            "apply": [
                "scontrol",
                "create",
                "reservation",
                name,
                *span,
                users,
                "Flags=MAINT,IGNORE_JOBS",
                nodes,
            ],
            "probe": LIST_RESERVATIONS,
            "undo": ["scontrol", "delete", name],
        }

    def apply(self) -> None:
        self.slurm.run(self.commands()["apply"])

    def undo(self) -> None:
        if self.slurm.reservation(self.mark):
            self.slurm.run(self.commands()["undo"])

    def probe(self) -> Observation:
        found = self.slurm.reservation(self.mark)
        if found is None:
            return Observation("absent", f"Slurm has no reservation {self.mark}.")
        is_whole = found["State"] in self.states_in_place and set(self.hosts) <= set(
            expand_hosts(found["Nodes"])
        )
        detail = f"The reservation {self.mark} is {found['State'].lower()}, on {excerpt(found['Nodes'])}."
        return Observation("applied" if is_whole else "partial", detail)


class ReserveAhead(Reserve):
    """For a wave of an approved change, which has no run yet."""

    operation = Operation(
        arguments=dict.fromkeys(("change", "wave", "in_minutes", "minutes"), "integer")
    )
    states_in_place = ("ACTIVE", "INACTIVE")

    def __init__(self, slurm: Slurm, order: Order) -> None:
        super().__init__(slurm, order)
        change, wave, wait = (
            int(order.arguments[name]) for name in ("change", "wave", "in_minutes")
        )
        self.mark = f"fabricops-change-{change}-wave-{wave}"
        # Counted from now, since Slurm would read a date in a zone that it does not name.
        self.start = f"now+{wait}minutes" if wait > 0 else "now"


class Evict(SlurmAction):
    """Cancels jobs, where setting a node DOWN would leave it out of service with nothing to bring it back."""

    operation = Operation(needs="job-owner-consent")

    def commands(self) -> dict[str, list[str]]:
        return {
            "apply": ["scancel", f"<each agreed job on {fold_hosts(self.hosts)}>"],
            "probe": LIST_JOBS,
        }

    def snapshot(self) -> dict[str, Any]:
        super().snapshot()
        jobs = self.slurm.jobs_on(self.hosts)
        # A job list that is kept by hand may give the id alone.
        agreed = set(self.order.consented_jobs)
        others = [job.listed_name for job in jobs if agreed.isdisjoint((job.listed_name, job.id))]
        if others:
            raise NotYetError(
                f"Nobody has agreed to end {listed(others)}, so no job was cancelled."
            )
        return {"jobs": [job.id for job in jobs]}

    def apply(self) -> None:
        jobs = self.order.before["jobs"]
        if jobs:
            self.slurm.run(["scancel", *map(safe, jobs)])

    def probe(self) -> Observation:
        cancelled = self.order.before["jobs"]
        running = [job.id for job in self.slurm.jobs_on(self.hosts)]
        new = [job for job in running if job not in cancelled]
        if new:
            return Observation(
                "failed", f"Other jobs have started there: {listed(new)}. Cordon the hosts first."
            )
        if not running:
            return Observation(
                "applied", f"No job runs there. Cancelled: {listed(cancelled) or 'none'}."
            )
        detail = f"Still running: {listed(running)}."
        return Observation("absent" if len(running) == len(cancelled) else "partial", detail)


ACTIONS: dict[str, type[SlurmAction]] = {
    "cordon": Cordon,
    "reserve": Reserve,
    "reserve-ahead": ReserveAhead,
    "evict": Evict,
}
READINGS = {"new-job": Operation(is_reading=True)}
OPERATIONS = {name: action.operation for name, action in ACTIONS.items()} | READINGS


class SlurmDriver(Driver):
    Settings = SlurmSettings
    settings: SlurmSettings
    presets = {"local": {}, "login-node": {"ssh": {"host": "login.example", "user": "fabricops"}}}

    def __init__(self, settings: SlurmSettings) -> None:
        super().__init__(settings)
        self.deadline_s = settings.deadline_s

    def operation(self, name: str) -> Operation:
        return named_operation(OPERATIONS, name)

    def describe(self, order: Order) -> list[str]:
        check_arguments(order, self.operation(order.operation))
        if order.operation in READINGS:
            commands = {
                "read": self._new_job(["<targets that are nodes>"] if order.targets else [])
            }
        else:
            commands = self._action(order).commands()
        return [f"{part}: {Slurm(self.settings).show(words)}" for part, words in commands.items()]

    def snapshot(self, order: Order) -> dict[str, Any]:
        self.describe(order)
        return self._action(order).snapshot()

    def apply(self, order: Order) -> None:
        self._action(order).apply()

    def undo(self, order: Order) -> None:
        self._action(order).undo()

    def probe(self, order: Order) -> Observation:
        return self._action(order).probe()

    def read(self, order: Order) -> Readout:
        check_arguments(order, named_operation(READINGS, order.operation))
        slurm = Slurm(self.settings)
        hosts = slurm.all_nodes().keys() & {
            device for target in order.targets for device in target.devices
        }
        finished = slurm.attempt(self._new_job(sorted(hosts)))
        if finished.failure:
            return Readout(False, f"A new job did not run. {finished.failure}")
        where = f" on {excerpt(fold_hosts(hosts))}" if hosts else ""
        return Readout(True, f"A new job ran{where}. {excerpt(finished.stdout)}".strip())

    def running_jobs(self) -> list[ScheduledJob]:
        jobs = Slurm(self.settings).jobs()
        return [
            ScheduledJob(job.listed_name, job.owner, job.hosts, job.ends_at)
            for job in jobs
            if job.hosts
        ]

    def _action(self, order: Order) -> SlurmAction:
        return named_operation(ACTIONS, order.operation)(Slurm(self.settings), order)

    def _new_job(self, hosts: list[str]) -> list[str]:
        # srun gives up by itself, and the time limit ends a job whose srun was killed.
        limits = [f"--immediate={max(1, int(self.deadline_s / 2))}", "--time=1"]
        where = [f"--nodelist={fold_hosts(hosts)}"] if hosts else []
        return [
            "srun",
            "--job-name=fabricops-check",
            "--chdir=/",
            *limits,
            *where,
            *self.settings.new_job,
        ]
