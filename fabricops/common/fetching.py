"""The one way to send an HTTP request: a limit on the whole call's time, and on the reply's size.

No redirect is followed, so a credential goes only where it was sent. An error quotes neither the address, nor a
header, nor what the other side said, since each may hold a secret.
"""

import asyncio
import os
import socket
import ssl
import zlib
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import httpx

from fabricops.common.errors import FabricOpsError

MAX_REPLY_BYTES = 8 * 2**20
BAD_HEADER = "A header or the token has characters that HTTP does not allow."
BAD_ADDRESS = "The address must be like https://host.example.org/path."


class FetchError(FabricOpsError):
    """No whole reply came. The other side may have acted all the same."""

    code = "no-answer"


class NotSentError(FetchError):
    """The request never left, so the other side did nothing."""


def build_request(method: str, url: str | httpx.URL, **options: Any) -> httpx.Request:
    """`options` are those of `httpx.Request`: `params`, `headers`, `json`, `data`, `files` and `content`."""
    try:
        headers = httpx.Headers(options.pop("headers", None))
    except UnicodeError:
        raise NotSentError(BAD_HEADER) from None
    try:
        return httpx.Request(method, url, headers=headers, **options)
    except (httpx.InvalidURL, UnicodeError):
        raise NotSentError(BAD_ADDRESS) from None


def fetch(
    request: httpx.Request,
    *,
    deadline_s: float,
    max_bytes: int = MAX_REPLY_BYTES,
    trust: ssl.SSLContext | None = None,
    auth: tuple[str, str] | None = None,
    use_proxy: bool = False,
    connect_s: float | None = None,
    addresses: Sequence[str] = (),
) -> httpx.Response:
    """The whole reply, whatever its status, or a FetchError.

    `trust` comes from `trusting`. `auth` is a user and a password. `use_proxy` heeds HTTPS_PROXY and its like.
    `addresses` are tried in turn in place of looking the host up, each for at most `connect_s`.
    """
    if (
        request.url.scheme not in ("http", "https")
        or not request.url.host
        or (request.url.port or 0) > 65535
    ):
        raise NotSentError(BAD_ADDRESS)
    if not all(value.isascii() and value.isprintable() for value in request.headers.values()):
        raise NotSentError(BAD_HEADER)
    timeout = httpx.Timeout(None, connect=connect_s)
    try:
        client = httpx.AsyncClient(
            verify=trust or trusting(), auth=auth, trust_env=use_proxy, timeout=timeout
        )
    except (ValueError, ImportError, httpx.InvalidURL):
        raise NotSentError("The proxy that the environment names cannot be used.") from None
    try:
        # httpx's own timeouts start again with every byte, so only cancelling gives a deadline.
        return _run(asyncio.wait_for(_try_each(client, request, addresses, max_bytes), deadline_s))
    except TimeoutError:
        raise FetchError(f"No full answer came in {round(deadline_s, 1):g} s.") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        raise FetchError(f"The request failed: {_cause(error)}.") from None


@cache
def trusting(ca_file: str = "") -> ssl.SSLContext:
    """The authorities in that file or folder, or else the system's. Loading them takes longer than a request does."""
    system = ssl.get_default_verify_paths()
    try:
        if ca_file and Path(ca_file).is_dir():
            return ssl.create_default_context(capath=ca_file)
        if ca_file or system.cafile or system.capath:
            return ssl.create_default_context(cafile=ca_file or None)
        return httpx.create_ssl_context()
    except (OSError, ValueError) as error:
        raise NotSentError(
            f"The certificates in {ca_file or 'SSL_CERT_FILE'} cannot be read: {error}"
        ) from None


def _run(call: Coroutine[Any, Any, httpx.Response]) -> httpx.Response:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A thread can run only one loop.
        with ThreadPoolExecutor(1) as other_thread:
            return other_thread.submit(_run, call).result()
    # Not `asyncio.run`, which would wait for a look-up that hangs.
    loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(call)
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()


async def _try_each(
    client: httpx.AsyncClient, request: httpx.Request, addresses: Sequence[str], max_bytes: int
) -> httpx.Response:
    cause = ""
    async with client:
        for address in addresses or [""]:
            try:
                response = await client.send(_addressed(request, address), stream=True)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                cause = _cause(error)
            else:
                return await _read(request, response, max_bytes)
    raise NotSentError(f"No connection was made: {cause}.")


def _addressed(request: httpx.Request, address: str) -> httpx.Request:
    """The Host header and the certificate's name stay those of the URL."""
    headers = request.headers.copy()
    headers.setdefault("Accept-Encoding", "identity")
    headers.setdefault("User-Agent", "FabricOps")
    url = request.url.copy_with(host=address) if address else request.url
    extensions = {"sni_hostname": request.url.raw_host.decode()} if address else {}
    return httpx.Request(
        request.method, url, headers=headers, content=request.read(), extensions=extensions
    )


async def _read(request: httpx.Request, response: httpx.Response, max_bytes: int) -> httpx.Response:
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        _check_size(body, max_bytes)
    headers = response.headers.copy()
    encoding = headers.pop("Content-Encoding", "identity").lower()
    content = bytes(body) if encoding == "identity" or not body else _unpacked(body, max_bytes)
    return httpx.Response(response.status_code, headers=headers, content=content, request=request)


def _unpacked(body: bytearray, max_bytes: int) -> bytes:
    """httpx would unpack all of it before its size could be checked."""
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        content = unpacker.decompress(body, max_bytes + 1)
    except zlib.error:
        content = b""
    _check_size(content, max_bytes)
    if not unpacker.eof or unpacker.unused_data:
        raise FetchError("The reply is compressed, and cannot be unpacked.")
    return content


def _check_size(body: bytes | bytearray, max_bytes: int) -> None:
    if len(body) > max_bytes:
        raise FetchError(f"The reply is too long: the limit is {max_bytes:,} bytes.")


def _cause(error: BaseException) -> str:
    """In the system's words. The HTTP library's own may quote what was sent or received."""
    link: BaseException | None = error
    while link is not None:
        if isinstance(link, ssl.SSLCertVerificationError):
            return f"{link.reason} ({link.verify_message})"
        if isinstance(link, ssl.SSLError) and getattr(link, "reason", None):
            return f"TLS failed ({link.reason})"
        if isinstance(link, socket.gaierror):
            return "the host's name cannot be resolved"
        if isinstance(link, OSError) and link.errno and not isinstance(link, ssl.SSLError):
            return os.strerror(link.errno)
        link = (
            link.exceptions[0]
            if isinstance(link, BaseExceptionGroup)
            else link.__cause__ or link.__context__
        )
    if isinstance(error, httpx.TimeoutException):
        return "it timed out"
    if isinstance(error, httpx.RemoteProtocolError):
        return "the reply broke off, or is not HTTP"
    return type(error).__name__
