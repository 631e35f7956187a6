"""What the drivers that speak HTTP share. They use no proxy from the environment."""

from typing import Annotated, NamedTuple
from urllib.parse import quote

import httpx
import msgspec

from fabricops.common.calls import DriverError
from fabricops.common.errors import InputError
from fabricops.common.fetching import FetchError, fetch, trusting
from fabricops.common.secrets import excerpt, printable

MAX_REPLY_BYTES = 2**20

# No user or password, which would be stored and shown; no placeholder, so that no plan picks the host.
BaseUrl = Annotated[
    str,
    msgspec.Meta(
        pattern=r"\Ahttps?://([A-Za-z0-9_.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[\w./~%-]*)?\Z"
    ),
]


class Reply(NamedTuple):
    status: int
    text: str
    location: str = ""

    @property
    def failure(self) -> str:
        return (
            ""
            if httpx.codes.is_success(self.status)
            else f"HTTP {self.status}. {excerpt(self.text)}".strip()
        )


def path_segment(value: str) -> str:
    if not value.strip("."):
        raise InputError(f"'{value}' cannot be part of a URL's path.")
    return quote(value, safe="")


def exchange(
    request: httpx.Request, ca_file: str, timeout_s: float, max_bytes: int = MAX_REPLY_BYTES
) -> Reply:
    try:
        response = fetch(
            request, deadline_s=timeout_s, max_bytes=max_bytes, trust=trusting(ca_file)
        )
    except FetchError as error:
        raise DriverError(str(error)) from None
    return Reply(
        response.status_code, printable(response.content), response.headers.get("Location", "")
    )
