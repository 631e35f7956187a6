"""A connector's commands: as an admin writes them, and as they are shown and run."""

import shlex
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Annotated, Literal

import msgspec

from drills.runbooks.drivers.common.placeholders import (
    PLACEHOLDER,
    Values,
    check_placeholders,
    fill,
)
from drills.runbooks.drivers.common.recipes import DeviceReply, Recipe, compiled
from fabricops.common import processes
from fabricops.common.calls import Deadline, Limits
from fabricops.common.processes import Ssh, VariableName, safe
from fabricops.common.secrets import SecretName, secret

Words = Annotated[list[str], msgspec.Meta(min_length=1)]

# Those of infiniband-diags that take -C and -P.
INFINIBAND_TOOLS = {
    "ibportstate",
    "smpquery",
    "perfquery",
    "saquery",
    "sminfo",
    "ibnetdiscover",
    "iblinkinfo",
    "dump_fts",
}
MAX_LISTING_BYTES = 64 * 2**20


# What an admin writes for a connector that runs commands.


class PortsDown(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    read: Words
    # Each match is a port that is down.
    pattern: str
    # The command runs for each of these; without any, once.
    devices: list[str] = []

    def __post_init__(self) -> None:
        needed = {"port"} if self.devices else {"device", "port"}
        missing = needed - compiled(self.pattern).groupindex.keys()
        if missing:
            raise ValueError(f"The pattern needs a group (?P<{min(missing)}>...)")


class DrainCounters(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """How a switch tells the packets that each port has received."""

    read: Words
    format: Literal["ip-link", "portstat", "eapi"]


class CommandRecipe(Recipe[Words], kw_only=True, forbid_unknown_fields=True):
    # For an action that only asks neighbours to go elsewhere. It is in place once these are quiet.
    drain: DrainCounters | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.drain and (self.per != "device" or self.apply is None):
            raise ValueError("`drain` is for an action with `per: device`")


class CommandSettings(Limits, kw_only=True, forbid_unknown_fields=True):
    operations: Annotated[dict[str, CommandRecipe], msgspec.Meta(min_length=1)]
    ssh: Ssh | None = None
    prefix: list[str] = []
    environment: dict[VariableName, str] = {}
    secrets: dict[VariableName, SecretName] = {}
    ports_down: PortsDown | None = None
    # By which InfiniBand's tools reach the fabric. Left to themselves they take the first that is active.
    adapter: Annotated[str, msgspec.Meta(pattern=r"\A(\w[\w.-]*)?\Z")] = ""
    adapter_port: Annotated[int, msgspec.Meta(ge=1, le=254)] | None = None
    # Routing protocols go on talking over a port that traffic has left.
    quiet_packets_per_s: Annotated[float, msgspec.Meta(ge=0)] = 100

    def __post_init__(self) -> None:
        for recipe in self.operations.values():
            for words in recipe.templates().values():
                self._check(words, recipe.placeholders())
            if recipe.drain:
                self._check(recipe.drain.read, recipe.placeholders())
            if recipe.per == "cable":
                # The subnet is discovered once, from one host.
                check_placeholders([*self.prefix, self.ssh.host if self.ssh else ""], set())
        if self.ports_down:
            self._check(self.ports_down.read, {"device"} if self.ports_down.devices else set())

    def _check(self, words: list[str], known: set[str]) -> None:
        check_placeholders([*self.prefix, *words, self.ssh.host if self.ssh else ""], known)
        if any(PLACEHOLDER.search(program) for program in (*self.prefix[:1], words[0])):
            raise ValueError("The name of a program cannot hold a placeholder")


# A connector's commands, as they are shown and run.


class Runner:
    def __init__(self, settings: CommandSettings) -> None:
        self.settings = settings

    def show(self, template: list[str], values: Values) -> str:
        return shlex.join(self._words(template, values))

    def run(
        self,
        template: list[str],
        values: Values,
        timeout_s: float,
        max_bytes: int = processes.MAX_OUTPUT_BYTES,
    ) -> DeviceReply:
        secrets = {name: secret(variable) for name, variable in self.settings.secrets.items()}
        environment = self.settings.environment | secrets
        finished = processes.run(self._words(template, values), environment, timeout_s, max_bytes)
        typed = [*self.settings.prefix[1:], *template[1:]]
        return DeviceReply(finished.stdout, finished._replace(typed=typed).failure)

    def listing(self, template: list[str], values: Values, deadline: Deadline) -> str:
        """The output of a command of the driver's own, which must succeed and is never stored whole."""
        return self.run(template, values, deadline.allowance_s(), MAX_LISTING_BYTES).checked()

    def beside(
        self, operation: str, program: str, other: str
    ) -> tuple[list[str], list[str]] | None:
        """If a reading runs `program` once: its words, and those that run `other` in the same way and place."""
        recipe = self.settings.operations.get(operation)
        if recipe is None or recipe.read is None or recipe.per != "once":
            return None
        place = place_of(recipe.read, {program})
        if place is None:
            return None
        return recipe.read, [*recipe.read[:place], recipe.read[place].removesuffix(program) + other]

    def _words(self, template: list[str], values: Values) -> list[str]:
        words = [
            fill(word, values, safe)
            for word in (*self.settings.prefix, *self._with_adapter(template))
        ]
        ssh = self.settings.ssh
        return ssh.command(words, fill(ssh.host, values, safe)) if ssh else words

    def _with_adapter(self, template: list[str]) -> list[str]:
        place = place_of(template, INFINIBAND_TOOLS)
        if place is None:
            return template
        adapter = ["-C", self.settings.adapter] if self.settings.adapter else []
        port = ["-P", str(self.settings.adapter_port)] if self.settings.adapter_port else []
        return [*template[: place + 1], *adapter, *port, *template[place + 1 :]]


def place_of(template: list[str] | None, programs: Collection[str]) -> int | None:
    """Where a template names one of the programs. Words such as `sudo` may come first."""
    return next(
        (
            place
            for place, word in enumerate(template or ())
            if PurePosixPath(word).name in programs
        ),
        None,
    )
