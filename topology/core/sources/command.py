"""A command that prints a capture or the forwarding tables, or names the subnet manager."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from fabricops.common.calls import Deadline, DriverError
from fabricops.common.errors import InputError
from fabricops.common.secrets import excerpt
from topology.core.formats import read_bytes
from topology.core.formats.infiniband.forwarding import read_tables
from topology.core.formats.infiniband.managers import MANAGER, STATES
from topology.core.formats.planes import merge_planes
from topology.core.formats.reading import InputFile
from topology.core.observation import SourceObservation
from topology.core.sources.kind import SourceFabric, SourceKind
from topology.core.sources.shell import ShellSettings, SshHost, output_of
from topology.core.spellings import full_guid

Adapter = Annotated[str, Meta(pattern=r"\A\w[\w.-]*(:[0-9]{1,3})?\Z")]


class CommandSourceSettings(ShellSettings, kw_only=True, forbid_unknown_fields=True):
    preset: Annotated[
        Literal["ibnetdiscover", "iblinkinfo", "sminfo", "dump_fts", "other"],
        Meta(
            title="Program",
            description="The first two give the cables, sminfo the master subnet manager, and dump_fts the routes.",
        ),
    ] = "ibnetdiscover"
    ssh_host: SshHost = ""
    adapters: Annotated[
        list[Adapter],
        Meta(
            max_length=16,
            description="One for each plane, such as mlx5_0 mlx5_1:2. Empty takes the first active.",
        ),
    ] = []
    command: Annotated[
        list[str],
        Meta(description="For 'other'. It prints a capture, and needs FABRICOPS_DRIVERS=command."),
    ] = []

    def __post_init__(self) -> None:
        if (self.preset == "other") != bool(self.command):
            raise ValueError("Give a command if the program is 'other', and only then")
        if self.command and self.adapters:
            raise ValueError("Name the adapter in the command itself")

    @property
    def runs_any_program(self) -> bool:
        return bool(self.prefix or self.command)

    @property
    def commands(self) -> list[list[str]]:
        if self.command:
            return [self.command]
        return [[self.preset, *adapter_flags(adapter)] for adapter in self.adapters or [""]]


def adapter_flags(adapter: str) -> list[str]:
    name, _, port = adapter.partition(":")
    return [*(["-C", name] if name else []), *(["-P", port] if port else [])]


def read_command(settings: CommandSourceSettings, place: SourceFabric) -> SourceObservation:
    deadline = Deadline(settings.deadline_s)
    outputs = {}
    for words in settings.commands:
        label = " ".join(words) if settings.preset != "other" else "The command"
        try:
            outputs[label] = output_of(
                settings, words, deadline.allowance_s(), host=settings.ssh_host
            )
        except DriverError as error:
            raise DriverError(f"{label}: {error}") from None
    if settings.preset == "sminfo":
        return SourceObservation(masters=tuple(map(_master, outputs.values())))
    if settings.preset == "dump_fts":
        return SourceObservation(
            tables=read_tables(
                InputFile(output.encode(), label) for label, output in outputs.items()
            )
        )
    readings = [read_bytes(output.encode(), label) for label, output in outputs.items()]
    if settings.preset != "other":
        # It was taken just now. The time that it prints is in its host's zone, which it does not name.
        readings = [replace(reading, captured_at=None) for reading in readings]
    return SourceObservation(merge_planes(readings))


def _master(output: str) -> str:
    said = MANAGER.search(output)
    if said is None:
        raise InputError(
            f"sminfo named no subnet manager: {excerpt(output) or 'it printed nothing'}"
        )
    state = STATES.get(int(said[4]), "unknown")
    if state != "master" or not int(said[2], 16):
        raise InputError(f"No subnet manager is master: the one that answers is {state}.")
    return full_guid(said[2])


COMMAND = SourceKind(
    "command",
    "Command",
    "Runs ibnetdiscover, iblinkinfo, sminfo or dump_fts, here or over SSH.",
    CommandSourceSettings,
    read_command,
    main_settings=("preset", "ssh_host", "ssh_user", "sudo"),
)
