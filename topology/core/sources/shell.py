"""Running a source's command, on the server or over SSH."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from fabricops.common import processes
from fabricops.common.calls import DriverError
from fabricops.common.processes import Ssh, safe
from topology.core.formats.reading import MAX_BYTES
from topology.core.sources.kind import SourceSettings

PATH = r"\A(/[^\s\"]*)?\Z"

SshHost = Annotated[
    str,
    Meta(
        pattern=r"\A(\w[\w.:-]*)?\Z",
        title="SSH host",
        description="A host on the fabric. Empty runs it on the bulk workers.",
    ),
]


class ShellSettings(SourceSettings, kw_only=True, forbid_unknown_fields=True):
    ssh_user: Annotated[str, Meta(pattern=r"\A(\w[\w.@-]*)?\Z", title="SSH user")] = ""
    ssh_port: Annotated[int, Meta(ge=1, le=65535, title="SSH port")] = 22
    ssh_identity_file: Annotated[
        str,
        Meta(pattern=PATH, title="SSH key file", description="A whole path, on the bulk workers."),
    ] = ""
    ssh_known_hosts_file: Annotated[
        str,
        Meta(
            pattern=PATH,
            title="Known hosts file",
            description="A whole path. No other host key is trusted.",
        ),
    ] = ""
    sudo: Annotated[bool, Meta(title="Run it with sudo")] = False
    prefix: Annotated[
        list[str],
        Meta(description="Words to put before the command. It needs FABRICOPS_DRIVERS=command."),
    ] = []

    @property
    def runs_any_program(self) -> bool:
        return bool(self.prefix)


def output_of(
    settings: ShellSettings,
    words: Sequence[str],
    timeout_s: float,
    *,
    host: str = "",
    is_for_shell: bool = True,
    finding_status: int = 0,
) -> str:
    """Over SSH if there is a host. A command that fails or overruns raises, whatever it printed.

    `finding_status` is the exit status by which the program says that it worked, and has printed a finding.
    """
    command = [*settings.prefix, *(["sudo", "-n"] if settings.sudo else []), *words]
    if host:
        ssh = Ssh(
            host=safe(host),
            user=settings.ssh_user,
            port=settings.ssh_port,
            identity_file=settings.ssh_identity_file,
            known_hosts_file=settings.ssh_known_hosts_file,
        )
        command = ssh.command(command)
        if not is_for_shell:
            # A switch's own command line takes no quotes, and has neither sudo nor a use for a prefix.
            command[-1] = " ".join(words)
    finished = processes.run(command, {}, timeout_s, MAX_BYTES)
    if finished.failure and not (finished.status == finding_status and finished.stdout.strip()):
        raise DriverError(finished._replace(typed=[*settings.prefix[1:], *words[1:]]).failure)
    return finished.stdout
