"""NVIDIA UFM as a source. Only GET requests are sent."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta

from fabricops.common.calls import Deadline
from fabricops.common.errors import FabricOpsError, InputError
from fabricops.common.fetching import build_request, fetch, trusting
from fabricops.common.secrets import excerpt, secret
from topology.core.formats.infiniband import ufm
from topology.core.formats.infiniband.managers import routing_of
from topology.core.formats.infiniband.subnet import Subnet
from topology.core.formats.infiniband.ufm import ChangedError
from topology.core.formats.reading import MAX_BYTES, Notes
from topology.core.observation import ObservedPort, SourceObservation
from topology.core.sources.kind import SourceFabric, SourceKind, SourceSettings, TimeLimit
from topology.core.sources.web import CaFile, SecretVariable, check_address, content_of

Reply = TypeVar("Reply")
Item = TypeVar("Item", ufm.System, ufm.UfmPort, ufm.UfmLink)

PAGE_SIZE = 2000
MOST_ITEMS = 2_000_000
# That of the ports is left out, as it also moves with what is not read here, such as an alarm's severity.
VERSIONS = ("links_version", "switches_version")


class UfmSettings(SourceSettings, kw_only=True, forbid_unknown_fields=True):
    url: Annotated[
        str, Meta(max_length=500, title="Address", description="Such as https://ufm.example.org")
    ]
    user: Annotated[
        str, Meta(max_length=200, description="Empty if the secret is an access token.")
    ] = ""
    secret_variable: SecretVariable
    ca_file: CaFile = ""
    deadline_s: TimeLimit = 300

    def __post_init__(self) -> None:
        check_address(self.url)
        if not self.secret_variable:
            raise ValueError("Name the variable that has the password or the token")


class _UfmPage(msgspec.Struct, Generic[Reply]):
    data: list[Reply]
    total_resources: int | None = None
    filtered_resources: int | None = None


class _ManagerSettings(msgspec.Struct):
    routing_engine_active: str


class _Client:
    def __init__(self, settings: UfmSettings) -> None:
        self.settings, self.deadline = settings, Deadline(settings.deadline_s)
        address = re.sub(r"(/ufmRest(V[0-9])?)?/*$", "", settings.url)
        password = secret(settings.secret_variable)
        # A token goes as it is after "Basic", and to an address of its own.
        self.address = f"{address}/ufmRest" if settings.user else f"{address}/ufmRestV3"
        self.auth = (settings.user, password) if settings.user else None
        self.headers = {} if settings.user else {"Authorization": f"Basic {password}"}

    def get(self, path: str, shape: Any, **query: int) -> Any:
        response = fetch(
            build_request("GET", f"{self.address}/{path}", params=query, headers=self.headers),
            deadline_s=self.deadline.allowance_s(),
            max_bytes=MAX_BYTES,
            trust=trusting(self.settings.ca_file),
            auth=self.auth,
        )
        try:
            return msgspec.json.decode(content_of(response), type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(
                f"The reply to {path} is cut short, or not UFM's: {excerpt(str(error))}"
            ) from None

    def all(self, path: str, kind: type[Item]) -> list[Item]:
        found: dict[str, Item] = {}
        totals = set()
        for number in count(1):
            shape: Any = list[kind] | _UfmPage[kind]  # type: ignore[valid-type]
            page = self.get(path, shape, page_number=number, rpp=PAGE_SIZE)
            # A release that does not page this list sends all of it.
            if isinstance(page, list) and number == 1:
                return page
            if isinstance(page, list):
                raise ChangedError(f"UFM stopped paging {path} at page {number}.")
            before = len(found)
            found |= {item.name: item for item in page.data}
            totals.add(
                total := page.total_resources
                if page.filtered_resources is None
                else page.filtered_resources
            )
            if len(found) != before + len(page.data) or len(totals) > 1:
                raise ChangedError(f"The pages of {path} shifted while they were read.")
            if len(found) > MOST_ITEMS:
                raise InputError(f"UFM's {path} is over the limit of {MOST_ITEMS:,} items.")
            if not page.data or len(found) == total:
                break
        if total not in (None, len(found)):
            raise ChangedError(f"UFM gave {len(found):,} of its {total:,} {path}.")
        return list(found.values())

    def versions(self) -> list[Any]:
        versions = self.get("app/versioning", dict[str, Any])
        return [versions.get(key) for key in VERSIONS]


def read_ufm(settings: UfmSettings, place: SourceFabric) -> SourceObservation:
    client = _Client(settings)
    # One link that changes during the read of a large fabric is no reason to hold all work.
    with suppress(ChangedError):
        return _read_once(client, place.name)
    return _read_once(client, place.name)


def _read_once(client: _Client, name: str) -> SourceObservation:
    before = client.versions()
    inventory = ufm.Inventory(
        client.all("resources/systems", ufm.System),
        client.all("resources/ports", ufm.UfmPort),
        client.all("resources/links", ufm.UfmLink),
    )
    unhealthy = client.get("app/unhealthy_ports", list[ufm.Unhealthy])
    if client.versions() != before:
        raise ChangedError("The fabric changed while it was read.")
    notes = Notes()
    subnet = ufm.subnet_of(inventory, notes)
    ports = tuple(_switch_ports(inventory.ports, unhealthy, subnet))
    fabric = ufm.fabric_of(subnet, name, notes)
    # The cables are worth having from a UFM that does not say, or whose user may not ask.
    with suppress(FabricOpsError):
        engine = client.get("app/smconf", _ManagerSettings).routing_engine_active
        fabric = msgspec.structs.replace(fabric, routing=routing_of(engine))
        notes.inferences.append(
            f"The routing is {fabric.routing}: UFM says that its active engine is {engine}."
        )
    return SourceObservation(notes.reading(fabric, "ufm"), ports)


def _switch_ports(
    ports: list[ufm.UfmPort], unhealthy: list[ufm.Unhealthy], subnet: Subnet
) -> Iterator[ObservedPort]:
    """Every cable has a switch at one end, so that end also answers for the adapter at the other."""
    troubles = {}
    for entry in unhealthy:
        condition = (
            entry.condition if isinstance(entry.condition, str) else ", ".join(entry.condition)
        )
        trouble = f"UFM marks its link unhealthy ({excerpt(condition) or 'no reason given'})"
        for end in entry.ends:
            troubles[end] = troubles[subnet.far_ends.get(end, end)] = trouble
    for port in ports:
        end = ufm.end_of(port.name)
        if subnet.chips[end.guid].kind == "switch":
            rate = port.rate if port.is_up else None
            yield ObservedPort(
                end.guid,
                str(end.port),
                port.is_up,
                rate.gbps if rate else None,
                troubles.get(end, ""),
            )


UFM = SourceKind(
    "ufm",
    "UFM",
    "Systems, links, port state, firmware versions and unhealthy ports, from UFM's REST API.",
    UfmSettings,
    read_ufm,
    main_settings=("url", "user", "secret_variable"),
)
