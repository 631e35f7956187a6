"""Asks every switch of an Ethernet fabric for its LLDP neighbours, and its ports' state and speed."""

import shlex
from fnmatch import fnmatchcase
from typing import Annotated, Literal, NamedTuple

import httpx
from msgspec import Meta
from msgspec.structs import replace

from fabricops.common.calls import Deadline, DriverError, explained, for_each
from fabricops.common.errors import InputError
from fabricops.common.fetching import build_request, fetch, trusting
from fabricops.common.hostlists import expand_hosts
from fabricops.common.processes import safe
from fabricops.common.secrets import excerpt, secret
from topology.core.formats.lldp.assembly import assemble
from topology.core.formats.lldp.devices import reports_by_device
from topology.core.formats.lldp.outputs import Section, sections_of
from topology.core.formats.lldp.report import Report
from topology.core.formats.reading import Notes
from topology.core.observation import ObservedPort, SourceObservation
from topology.core.sources.kind import SourceFabric, SourceKind, TimeLimit
from topology.core.sources.shell import PATH, ShellSettings, output_of
from topology.core.sources.web import CaFile, SecretVariable, check_address, content_of

System = Literal["lldpd", "cumulus", "sonic", "arista"]

MOST_SWITCHES = 5000
MAX_REPLY_BYTES = 32 * 2**20
PLACEHOLDER = "{switch}"
API_URLS = {"cumulus": "https://{switch}:8765", "arista": "https://{switch}"}
# In each system the neighbours come before the ports' state, so that a link which drops meanwhile is seen down.
ARISTA_COMMANDS = ("show hostname", "show lldp neighbors detail", "show interfaces status")
NVUE_PATHS = ("system", "interface")
SCRIPTS = {
    # Reading the speed of a port that is down fails, and that is no fault of the read.
    "lldpd": "{lldpcli} show chassis; {lldpcli} show neighbors; ip -j link; grep -sH . /sys/class/net/*/speed || true",
    "cumulus": "echo hostname=$(hostname); nv show interface lldp -o json; nv show interface -o json",
    "sonic": "echo hostname=$(hostname); show lldp table; show interfaces status",
}
SWITCHES_HELP = (
    "Host lists such as leaf[01-16], or NAME=ADDRESS where the name cannot be looked up."
)


class Switch(NamedTuple):
    address: str
    system: System


class LldpSettings(ShellSettings, kw_only=True, forbid_unknown_fields=True):
    lldpd: Annotated[
        list[str], Meta(title="Switches that run lldpd", description=SWITCHES_HELP)
    ] = []
    cumulus: Annotated[list[str], Meta(title="Cumulus switches")] = []
    sonic: Annotated[list[str], Meta(title="SONiC switches")] = []
    arista: Annotated[list[str], Meta(title="Arista switches")] = []
    transport: Annotated[
        Literal["ssh", "api", "prefix"],
        Meta(
            title="Ask over",
            description="'api' is NVUE's REST API and eAPI; lldpd and SONiC then still use SSH. "
            "'prefix' runs the commands on the bulk workers, behind a prefix that has {switch} in it.",
        ),
    ] = "ssh"
    outside: Annotated[
        list[str],
        Meta(
            title="Neighbours outside the fabric",
            description="Names or globs, such as the site's routers: edge*",
        ),
    ] = []
    api_user: Annotated[str, Meta(max_length=200, title="API user")] = ""
    password_variable: SecretVariable = ""
    api_url: Annotated[
        str,
        Meta(
            max_length=500,
            title="API address",
            description="If not the usual one: https://{switch}:8443",
        ),
    ] = ""
    ca_file: CaFile = ""
    lldpd_socket: Annotated[
        str,
        Meta(
            pattern=PATH,
            title="lldpd's socket",
            description="If not the usual one. It may have {switch} in it.",
        ),
    ] = ""
    parallel: Annotated[int, Meta(ge=1, le=128, title="Switches asked at once")] = 32
    switch_deadline_s: Annotated[
        float, Meta(ge=0.1, le=600, title="Time limit for each switch (s)")
    ] = 20
    deadline_s: TimeLimit = 120

    def __post_init__(self) -> None:
        try:
            switches = self.switches()
        except InputError as error:
            raise ValueError(str(error)) from None
        if not switches:
            raise ValueError("List the switches")
        if self.transport == "api" and not (self.api_user and self.password_variable):
            raise ValueError("The API needs a user, and the variable that has the password")
        if self.transport == "prefix" and not any(PLACEHOLDER in word for word in self.prefix):
            raise ValueError("The prefix must have {switch} in it")
        if self.api_url:
            check_address(self.api_url.replace(PLACEHOLDER, "switch"))
            if PLACEHOLDER not in self.api_url:
                raise ValueError("The API's address must have {switch} in it")

    def switches(self) -> dict[str, Switch]:
        lists: dict[System, list[str]] = {
            "lldpd": self.lldpd,
            "cumulus": self.cumulus,
            "sonic": self.sonic,
            "arista": self.arista,
        }
        switches: dict[str, Switch] = {}
        for system, entries in lists.items():
            for name, address in (
                pair for entry in entries for pair in _names_and_addresses(entry)
            ):
                if name in switches:
                    raise InputError(f"{name} is listed twice")
                if len(switches) == MOST_SWITCHES:
                    raise InputError(f"A source may list {MOST_SWITCHES:,} switches at most")
                switches[safe(name)] = Switch(safe(address), system)
        return switches


def _names_and_addresses(entry: str) -> list[tuple[str, str]]:
    named, has_address, located = entry.partition("=")
    names = expand_hosts(named)
    addresses = expand_hosts(located) if has_address else names
    if len(addresses) != len(names):
        raise InputError(f"{entry[:80]} needs one address for each name")
    return list(zip(names, addresses, strict=True))


def read_lldp(settings: LldpSettings, place: SourceFabric) -> SourceObservation:
    switches = settings.switches()
    deadline = Deadline(settings.deadline_s, settings.switch_deadline_s)

    def ask(name: str) -> Section:
        return _section(name, _ask(settings, switches[name], Deadline(deadline.allowance_s())))

    def is_outside(name: str) -> bool:
        return any(fnmatchcase(name.casefold(), pattern.casefold()) for pattern in settings.outside)

    answers, unanswered = for_each(switches, ask, settings.parallel)
    if not answers:
        raise DriverError(f"No switch answered. {explained(unanswered)}")
    notes = Notes()
    reports, known = reports_by_device(list(answers.values()), notes)
    fabric = assemble(reports, known, place.name, notes, is_outside)
    ports = tuple(port for device, report in reports.items() for port in _ports(device, report))
    return SourceObservation(notes.reading(fabric, "lldp"), ports, unanswered)


def _ask(settings: LldpSettings, switch: Switch, deadline: Deadline) -> str:
    if settings.transport == "api" and switch.system in API_URLS:
        return "\n".join(
            _fetch(settings, request, deadline) for request in _requests(settings, switch)
        )
    host = "" if settings.transport == "prefix" else switch.address
    prefix = [word.replace(PLACEHOLDER, switch.address) for word in settings.prefix]
    # Only lldpcli is run with sudo, so that nobody has to allow a root shell.
    shell = replace(settings, sudo=False, prefix=prefix, transport="ssh")
    if switch.system != "arista":
        return output_of(
            shell, ["sh", "-ec", _script(settings, switch)], deadline.allowance_s(), host=host
        )
    outputs = []
    for command in ARISTA_COMMANDS:
        words = [f"{command} | json"] if host else ["Cli", "-c", f"{command} | json"]
        outputs.append(
            output_of(shell, words, deadline.allowance_s(), host=host, is_for_shell=False)
        )
    return "\n".join(outputs)


def _script(settings: LldpSettings, switch: Switch) -> str:
    socket = settings.lldpd_socket.replace(PLACEHOLDER, switch.address)
    lldpcli = [
        *(["sudo", "-n"] if settings.sudo else []),
        "lldpcli",
        *(["-u", socket] if socket else []),
        "-f",
        "json0",
    ]
    return "PATH=$PATH:/usr/sbin:/sbin; " + SCRIPTS[switch.system].format(
        lldpcli=shlex.join(lldpcli)
    )


def _requests(settings: LldpSettings, switch: Switch) -> list[httpx.Request]:
    host = f"[{switch.address}]" if ":" in switch.address else switch.address
    url = (settings.api_url or API_URLS[switch.system]).replace(PLACEHOLDER, host).rstrip("/")
    if switch.system == "cumulus":
        return [
            build_request("GET", f"{url}/nvue_v1/{path}", params={"rev": "operational"})
            for path in NVUE_PATHS
        ]
    call = {"version": 1, "cmds": list(ARISTA_COMMANDS), "format": "json"}
    body = {"jsonrpc": "2.0", "method": "runCmds", "params": call, "id": "fabricops"}
    return [build_request("POST", f"{url}/command-api", json=body)]


def _fetch(settings: LldpSettings, request: httpx.Request, deadline: Deadline) -> str:
    response = fetch(
        request,
        deadline_s=deadline.allowance_s(),
        max_bytes=MAX_REPLY_BYTES,
        trust=trusting(settings.ca_file),
        auth=(settings.api_user, secret(settings.password_variable)),
    )
    return content_of(response).decode(errors="replace")


def _section(name: str, answer: str) -> Section:
    """Half an answer would look like cables that are gone, so it counts as none."""
    outputs = {
        kind: output
        for each in sections_of(answer, name, Notes())
        for kind, output in each.outputs.items()
    }
    if all(output.neighbours is None for output in outputs.values()):
        raise InputError(f"It listed no neighbours: {excerpt(answer) or 'it printed nothing'}")
    if all(port.is_up is None for output in outputs.values() for port in output.ports.values()):
        raise InputError("It did not give its ports' state.")
    return Section(name, outputs)


def _ports(device: str, report: Report) -> list[ObservedPort]:
    ports = []
    for name, state in report.ports.items():
        if name and state.is_up is not None:
            # An alias that is another port's name would put this port's trouble on that one's cable.
            aliases = tuple(alias for alias in state.aliases if alias not in report.ports)
            ports.append(
                ObservedPort(
                    device,
                    name,
                    state.is_up,
                    state.gbps if state.is_up else None,
                    other_names=aliases,
                )
            )
    return ports


LLDP = SourceKind(
    "lldp",
    "LLDP",
    "Asks Ethernet switches for their neighbours and ports: lldpd, Cumulus NVUE, SONiC and Arista.",
    LldpSettings,
    read_lldp,
    main_settings=("lldpd", "cumulus", "sonic", "arista", "transport", "ssh_user"),
)
