from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import httpx
import msgspec

from drills.tickets.core.sending import Network, SendError, send

Shape = TypeVar("Shape")
Window = tuple[datetime | None, datetime | None]
# For a field: a text, or configuration items.
Value = str | list[str]
MOST_PAGES = 100


class Site(msgspec.Struct, frozen=True, kw_only=True):
    url: str
    username: str
    # Jira's project key, or ServiceNow's assignment group.
    project: str
    issue_type: str
    start_field: str
    end_field: str
    # The ticket's state for each of a change's; empty leaves the ticket as it is.
    states: dict[str, str]


class Remote(NamedTuple):
    """A ticket as it was just read."""

    id: str
    key: str
    state: str
    window: Window = (None, None)
    # The ticket as a whole is approved, and not merely by some of those who were asked.
    is_approved: bool = False
    # By someone else. The hold that FabricOps itself sets is no objection.
    is_on_hold: bool = False
    has_own_hold: bool = False
    is_rejected: bool = False
    title: str = ""
    # ServiceNow's normal, standard or emergency.
    type: str = ""
    is_closed_as_success: bool = False


class Decision(NamedTuple):
    id: str
    # `open`: asked for and not given, or taken back.
    answer: Literal["approve", "reject", "open"]
    person: str
    # Set where someone else entered it in that person's name.
    entered_by: str = ""


class TicketSystem(ABC):
    # True where a ticket holds one approval at a time, so that it must go back for each further one.
    approves_singly: ClassVar[bool] = False

    def __init__(self, site: Site, token: str, allowed: Sequence[Network]) -> None:
        self.site, self.token, self.allowed = site, token, allowed

    @abstractmethod
    def find(self, reference: str) -> str | None:
        """The key of the ticket that was created with this reference."""

    @abstractmethod
    def create(self, reference: str, title: str, description: str, kind: str) -> str: ...

    @abstractmethod
    def read(self, key: str) -> Remote: ...

    @abstractmethod
    def decisions(self, ticket: Remote) -> list[Decision]: ...

    @abstractmethod
    def set_window(self, ticket: Remote, window: Window) -> None: ...

    @abstractmethod
    def move(self, ticket: Remote, states: list[str], outcome: str, note: str) -> None:
        """Ask for one of the states, if its workflow allows that. `outcome` is empty unless it closes."""

    @abstractmethod
    def read_fields(self, ticket: Remote, fields: list[str]) -> dict[str, str]:
        """What each holds, as text. One that the ticket lacks is left out."""

    @abstractmethod
    def write_fields(self, ticket: Remote, values: dict[str, Value]) -> list[str]:
        """Returns why any could not be written. The rest are."""

    @abstractmethod
    def find_items(self, names: list[str]) -> dict[str, str]:
        """By a device's name, how the service refers to it. One that it cannot tell is left out."""

    @abstractmethod
    def list_affected(self, ticket: Remote, items: list[str], dropped: list[str]) -> None:
        """Add to the ticket's list of affected items, and take `dropped` off it."""

    @abstractmethod
    def add_note(self, ticket: Remote, text: str) -> None: ...

    @abstractmethod
    def has_note(self, ticket: Remote, tag: str) -> bool: ...

    @abstractmethod
    def attach(self, ticket: Remote, filename: str, content: bytes, content_type: str) -> None:
        """Unless a file of that name is there."""

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {"Accept": "application/json", **options.pop("headers", {})}
        request = httpx.Request(
            method, self.site.url.rstrip("/") + path, headers=headers, **options
        )
        if self.site.username:
            request = next(httpx.BasicAuth(self.site.username, self.token).auth_flow(request))
        else:
            request.headers["Authorization"] = f"Bearer {self.token}"
        return send(request, self.allowed)


def parsed(response: httpx.Response, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(response.content, type=shape)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise SendError(f"The answer is not what this service's API gives: {error}") from None


def pages() -> Iterator[int]:
    """For a loop that returns at the last page. Half a list must not pass for the whole."""
    yield from range(MOST_PAGES)
    raise SendError(f"The list has over {MOST_PAGES} pages.")
