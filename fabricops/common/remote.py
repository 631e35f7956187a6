"""Commands that ask a server. They need no database and no home."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import click
import httpx
import msgspec

from fabricops.common.errors import FabricOpsError
from fabricops.common.fetching import FetchError, build_request, fetch
from fabricops.common.terminal import saying_if_slow

Reply = TypeVar("Reply")

URL_VARIABLE, TOKEN_VARIABLE = "FABRICOPS_URL", "FABRICOPS_API_TOKEN"
# The first answer about a large fabric can take minutes.
DEADLINE_S = 600
CONNECT_S = 10
MAX_REPLY_BYTES = 64 * 2**20

server_option = click.option(
    "--server",
    envvar=URL_VARIABLE,
    metavar="URL",
    help=f"The server's address, if not {URL_VARIABLE}.",
)


class ServerError(FabricOpsError):
    """The server was not reached, refused, or gave something else than an answer."""


def ask_server(
    server: str | None, route: str, query: Mapping[str, Any], shape: type[Reply]
) -> Reply:
    return _call(server, "GET", route, shape, params=query)


def tell_server(
    server: str | None, route: str, body: Mapping[str, Any], shape: type[Reply]
) -> Reply:
    return _call(server, "POST", route, shape, json=body)


def send_to_server(
    server: str | None,
    route: str,
    files: Sequence[tuple[str, bytes]],
    fields: Mapping[str, str],
    shape: type[Reply],
) -> Reply:
    """Each file is a name and a content."""
    return _call(
        server, "POST", route, shape, files=[("file", file) for file in files], data=fields
    )


def _call(server: str | None, method: str, route: str, shape: type[Reply], **options: Any) -> Reply:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not server:
        raise ServerError(f"Name the server with --server or {URL_VARIABLE}.")
    if not (token and token.isascii() and token.isprintable()):
        raise ServerError(f"Put a token in {TOKEN_VARIABLE}. Make one on your account page.")
    url = f"{server.rstrip('/').removesuffix('/api/v1')}/api/v1/{route}"
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
    try:
        request = build_request(method, url, headers=headers, **options)
        with saying_if_slow("Waiting for the server. On a large fabric this can take minutes."):
            response = fetch(
                request,
                deadline_s=DEADLINE_S,
                connect_s=CONNECT_S,
                max_bytes=MAX_REPLY_BYTES,
                use_proxy=True,
            )
    except FetchError as error:
        raise ServerError(f"{server} was not reached. {error}") from None
    try:
        if response.status_code == httpx.codes.OK:
            return msgspec.json.decode(response.content, type=shape)
        raise ServerError(msgspec.json.decode(response.content, type=_Refusal).detail)
    except msgspec.MsgspecError:
        raise ServerError(
            f"{server} answered {response.status_code}, and not as FabricOps does."
        ) from None


class _Refusal(msgspec.Struct):
    detail: str
