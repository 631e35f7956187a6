"""Slurm's own commands, and what they print."""

import re
import secrets
import shlex
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

import msgspec

from drills.runbooks.drivers.common.placeholders import check_placeholders
from fabricops.common import clock, processes
from fabricops.common.calls import Deadline, DriverError, Seconds, listed
from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts
from fabricops.common.processes import Ssh
from fabricops.common.secrets import masked

MAX_OUTPUT_BYTES = 32 * 2**20
JOB_NAME_CHARACTERS = 100
# Not --json, which ignores filters and changes with each release.
LIST_NODES = [
    "sinfo",
    "--all",
    "--noheader",
    "--Node",
    "--Format=NodeList:|,StateComplete:|,Reason:",
]
LIST_JOBS = [
    "squeue",
    "--all",
    "--noheader",
    "--states=RUNNING,SUSPENDED,STOPPED,CONFIGURING,COMPLETING",
]
TIME_LEFT = re.compile(r"(?:(\d{1,4})-)?(?:(\d\d?):)?(\d\d?):(\d\d)")
LIST_RESERVATIONS = ["scontrol", "--oneliner", "show", "reservation"]


class SlurmSettings(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    ssh: Ssh | None = None
    prefix: list[str] = []
    environment: dict[processes.VariableName, str] = {}
    deadline_s: Seconds = 20
    wait_for_jobs: bool = True
    reservation_users: Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.,-]*\Z")] = "root"
    # What follows `srun` in the reading `new-job`.
    new_job: Annotated[list[str], msgspec.Meta(min_length=1)] = msgspec.field(
        default_factory=lambda: ["hostname"]
    )

    def __post_init__(self) -> None:
        check_placeholders([self.ssh.host] if self.ssh else [], set())


class SlurmNode(NamedTuple):
    states: frozenset[str]
    reason: str

    @property
    def is_out(self) -> bool:
        return bool(self.states & {"drain", "down", "fail"})

    @property
    def is_busy(self) -> bool:
        return bool(self.states & {"allocated", "mixed", "completing"})

    @property
    def is_down(self) -> bool:
        return bool(self.states & {"down", "fail", "not_responding"})

    def is_drained_for(self, reason: str) -> bool:
        # Slurm adds to a reason, as in "... : Not responding".
        return "drain" in self.states and self.reason.partition(" : ")[0] == reason


class SlurmJob(NamedTuple):
    id: str
    owner: str
    hosts: str
    # Until its time limit, as [days-][hours:]minutes:seconds; or a word such as UNLIMITED.
    time_left: str
    name: str

    @property
    def ends_at(self) -> datetime | None:
        found = TIME_LEFT.fullmatch(self.time_left)
        if found is None:
            return None
        days, hours, minutes, seconds = (int(part or 0) for part in found.groups())
        return clock.now() + timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)

    @property
    def listed_name(self) -> str:
        """Its name in a fabric's job list. The id comes first, because names repeat."""
        return " ".join([self.id, *masked(self.name).split()])[:JOB_NAME_CHARACTERS].strip()


class Slurm:
    """All commands of one object share one deadline."""

    def __init__(self, settings: SlurmSettings) -> None:
        self.settings, self.deadline = settings, Deadline(settings.deadline_s)

    def show(self, words: list[str]) -> str:
        return shlex.join(self._words(words))

    def attempt(self, words: list[str]) -> processes.Finished:
        timeout_s = self.deadline.allowance_s()
        return processes.run(
            self._words(words), self.settings.environment, timeout_s, MAX_OUTPUT_BYTES
        )

    def run(self, words: list[str]) -> str:
        finished = self.attempt(words)
        if finished.failure:
            raise DriverError(f"{words[0]}: {finished.failure}")
        return finished.stdout

    def all_nodes(self) -> dict[str, SlurmNode]:
        rows = [
            line.split("|", 2) for line in self.run(LIST_NODES).splitlines() if line.count("|") >= 2
        ]
        if not rows:
            raise DriverError("sinfo lists no node.")
        return {
            name: SlurmNode(frozenset(state.lower().split("+")), reason.strip())
            for name, state, reason in rows
        }

    def nodes(self, names: list[str]) -> dict[str, SlurmNode]:
        """Refuses unknown names, because scontrol would act on the rest of a list that has one."""
        nodes = self.all_nodes()
        unknown = [name for name in names if name not in nodes]
        if unknown:
            raise InputError(f"No partition of Slurm has {listed(unknown)}.")
        return {name: nodes[name] for name in names}

    def jobs(self) -> list[SlurmJob]:
        # A job's name may hold anything, line breaks too, so each row ends with a mark that its owner cannot know.
        end = f"#{secrets.token_hex(8)}"
        # Not %A: for one element of an array that is the array's own id, by which scancel ends them all.
        # Not %e, which gives the end in a time zone that it does not name.
        *rows, rest = self.run([*LIST_JOBS, f"--format=%i|%u|%N|%L|%j{end}"]).split(f"{end}\n")
        if rest.strip() or any(row.count("|") < 4 for row in rows):
            raise DriverError("The output of squeue is not in the form that was asked for.")
        return [SlurmJob(*row.split("|", 4)) for row in rows]

    def jobs_on(self, hosts: list[str]) -> list[SlurmJob]:
        wanted = set(hosts)
        return [job for job in self.jobs() if wanted.intersection(expand_hosts(job.hosts))]

    def busy(self, nodes: dict[str, SlurmNode]) -> list[str]:
        """Both are asked: a suspended job leaves its node idle, and squeue may hide other users' jobs."""
        with_jobs = {host for job in self.jobs() for host in expand_hosts(job.hosts)}
        return [name for name, node in nodes.items() if node.is_busy or name in with_jobs]

    def reservation(self, name: str) -> dict[str, str] | None:
        for line in self.run(LIST_RESERVATIONS).splitlines():
            if line.startswith(f"ReservationName={name} "):
                return dict(word.split("=", 1) for word in line.split() if "=" in word)
        return None

    def _words(self, words: list[str]) -> list[str]:
        words = [*self.settings.prefix, *words]
        return self.settings.ssh.command(words) if self.settings.ssh else words
