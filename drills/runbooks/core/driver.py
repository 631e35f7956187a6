"""What a driver is. It acts on devices, and knows nothing of runs' states."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec

from fabricops.common.errors import ConflictError, InputError
from topology.core.scheduled_job import ScheduledJob as ScheduledJob

Scalar = str | int | float | bool
JobState = Literal["running", "ended", "unknown"]


class AlreadyInPlaceError(ConflictError):
    """Raised by `snapshot`: the order would change nothing, so it has nothing to undo."""


class NotYetError(ConflictError):
    """Raised by `snapshot`: the order must wait, as for jobs to end. The run holds, and asks again."""


class Port(msgspec.Struct, frozen=True):
    """One end of a cable, with what is at its other end."""

    device: str
    port: str
    peer: str
    peer_port: str
    guid: str | None = None
    peer_guid: str | None = None


class Target(msgspec.Struct, frozen=True):
    """A failure name, with what the topology knows of it."""

    name: str
    # A device's role, `link`, or a domain's kind.
    kind: str
    # The devices that go down with it, and the cables: a device's own ends, and of a link a switch's end.
    devices: tuple[str, ...]
    ports: tuple[Port, ...]


class Operation(msgspec.Struct, frozen=True):
    """Something that a driver can do. A plan gives only the values of its arguments."""

    # A reading changes nothing, and is for check steps.
    is_reading: bool = False
    # Each is required.
    arguments: dict[str, Literal["text", "integer", "number"]] = {}
    # What cannot be undone needs more than the plan's approval. Its `undo` does nothing.
    needs: Literal["job-owner-consent", "written-approval"] | None = None
    # If set, `apply` may take this long in place of `deadline_s`, and is called in a thread of its own.
    takes_s: float = 0
    # Of the reading `routes`: it judges the whole fabric's forwarding tables, so it is read after every wave.
    follows_tables: bool = False

    def typed(self, arguments: Mapping[str, Scalar]) -> dict[str, Scalar]:
        """A runbook's numbers are read as text. One that does not fit is left for the driver to refuse."""
        values = dict(arguments)
        for name, kind in self.arguments.items():
            if kind != "text" and name in values:
                with suppress(msgspec.ValidationError):
                    values[name] = msgspec.convert(
                        values[name], int if kind == "integer" else int | float, strict=False
                    )
        return values


class Order(msgspec.Struct, frozen=True, kw_only=True):
    """One action or reading of one run. The same order is given to `apply`, `probe` and `undo`."""

    operation: str
    targets: tuple[Target, ...]
    arguments: dict[str, Scalar] = {}
    # Both are 0 in a dry run; `action_id` also before the action is recorded. A probe's reservation has no run.
    run_id: int = 0
    action_id: int = 0
    instruction: str = ""
    undo_instruction: str = ""
    # For what needs `job-owner-consent`: the only jobs that it may end, by their names in the job list.
    consented_jobs: tuple[str, ...] = ()
    # What `snapshot` returned, so that the undo restores only what this run changed.
    before: dict[str, Any] = {}


class Observation(NamedTuple):
    """`applied`: all of it is in place. `partial`: some. `absent`: nothing that this run changed is left.

    `waiting`: the outcome is not there yet, or cannot be read. `failed`: it will not come.
    """

    state: Literal["applied", "partial", "absent", "waiting", "failed"]
    detail: str = ""
    # When it came about, if the driver knows better than the time of sending.
    at: datetime | None = None


class Unproven(Observation):
    """The state fits an action that cannot be undone, but may have done so before it. It is `waiting` for a person."""


class Readout(NamedTuple):
    # Whether the reading itself says that all is well, as a command's exit status does.
    ok: bool
    output: str


class Excerpt(Readout):
    """Only the lines that the reading judged itself by. It is not to be read as a tool's whole output."""


class Uncompared(Readout):
    """It cannot be held against the reading from before the action. It is never `ok`: a person judges it."""


class NoSettings(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Driver:
    """Each call must end within `deadline_s`, and may raise. No secret may appear in what it returns or raises."""

    # What an admin configures for a connector. A secret is the name of an environment variable, never its value.
    Settings: ClassVar[type] = NoSettings
    # Ready settings, by name, for an admin to start from.
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    deadline_s: float = 10

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def operation(self, name: str) -> Operation:
        """Raises InputError if the driver has no such operation."""
        raise InputError(f"This driver has no operation '{name}'.")

    def action_names(self) -> list[str]:
        """Those whose `snapshot` a connector's test may try. Any that the driver lacks is passed over."""
        return ["isolate", "cordon"]

    def describe(self, order: Order) -> list[str]:
        """Every command or request of the order, its probe and its undo, for a dry run. It touches nothing.

        Raises InputError for targets or arguments that the driver cannot take.
        """
        raise NotImplementedError

    def snapshot(self, order: Order) -> dict[str, Any]:
        """The state that an undo must restore, as JSON. It changes nothing."""
        return {}

    def apply(self, order: Order) -> None:
        """Called at most once for an order."""
        raise NotImplementedError

    def undo(self, order: Order) -> None:
        """May be called again and again, and also where `apply` never arrived."""
        raise NotImplementedError

    def probe(self, order: Order) -> Observation:
        """Read the state back."""
        raise NotImplementedError

    def queued_jobs(self) -> list[str]:
        """The jobs that the device queued during `apply` or `undo` on this object, also where the call then raised.

        Each has a name for `job_states`, which is empty if the job cannot be followed.
        """
        return []

    def job_states(self, names: Sequence[str]) -> Mapping[str, JobState]:
        """A job has `ended` once it can change nothing more, whether or not it worked."""
        return dict.fromkeys(names, "unknown")

    def read(self, order: Order) -> Readout:
        """Carry out an operation that is a reading."""
        raise NotImplementedError

    def read_before(self, order: Order, during: str) -> dict[str, Any]:
        """What a check will be compared with, as JSON: it is read ahead of the action, and is `before` for `read`.

        `during` is the operation that will be in place at the check, or empty if it will have been undone.
        """
        return {}

    def ports_down(self) -> set[tuple[str, str]] | None:
        """The device and port of at least one end of each link that is down; None if the driver cannot tell."""
        return None

    def running_jobs(self) -> list[ScheduledJob] | None:
        """None unless the driver speaks to a scheduler."""
        return None

    def nvlink_domains(self) -> Mapping[str, str]:
        """The NVLink domain of each host for which its scheduler knows one just now."""
        return {}
