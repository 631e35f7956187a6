"""What the sources that ask over HTTP share."""

from typing import Annotated

import httpx
from msgspec import Meta

from fabricops.common.calls import DriverError
from fabricops.common.secrets import PREFIX
from topology.core.sources.shell import PATH

ADVICE = {
    401: "the login was refused",
    403: "the login may not read this",
    404: "there is no such API at this address",
}

SecretVariable = Annotated[
    str,
    Meta(
        pattern=rf"\A({PREFIX}\w+)?\Z",
        description=f"The environment variable, beginning {PREFIX}, in which the bulk workers have it.",
    ),
]
CaFile = Annotated[
    str,
    Meta(
        pattern=PATH,
        title="Certificates to trust",
        description="A whole path. Empty trusts the system's.",
    ),
]


def check_address(url: str) -> None:
    """For `__post_init__`. Every user can read a source's settings, so an address holds no login."""
    try:
        parsed = httpx.URL(url)
    except (httpx.InvalidURL, UnicodeError):
        parsed = httpx.URL()
    if (
        parsed.scheme not in ("http", "https")
        or not parsed.host
        or parsed.userinfo
        or parsed.query
        or parsed.fragment
    ):
        raise ValueError("The address must be like https://host.example.org, with no login in it")


def content_of(response: httpx.Response) -> bytes:
    if response.status_code != httpx.codes.OK:
        advice = (
            "it redirects elsewhere"
            if response.is_redirect
            else ADVICE.get(response.status_code, "it failed")
        )
        raise DriverError(f"{response.request.url.path} answered {response.status_code}: {advice}.")
    return response.content
