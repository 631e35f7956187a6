"""Where FabricOps may send to, and one request to such an address."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import httpx

from fabricops.common.errors import FabricOpsError, InputError
from fabricops.common.fetching import FetchError, NotSentError, fetch
from fabricops.common.secrets import excerpt, printable

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

# Besides link-local ones: "this network", and the ranges where two clouds keep their hosts' own services.
HOST_SERVICES = [ip_network(each) for each in ("0.0.0.0/8", "100.100.100.0/24", "fd00:ec2::/32")]
NAT64 = ip_network("64:ff9b::/96")

DEADLINE_S = 20.0
CONNECT_S = 5.0
MAX_REPLY_BYTES = 16 * 2**20
LONGEST_WAIT_S = 3600


# Where FabricOps may send to. The address that passes here is the one that is connected to.


def check_url(text: str, allowed: Sequence[Network]) -> httpx.URL:
    """What can be told without a look-up. A name is judged each time that it is resolved."""
    try:
        url = httpx.URL(text)
        is_web = url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536
    except (httpx.InvalidURL, ValueError):
        is_web = False
    if not is_web:
        raise InputError("Give an address such as https://hooks.example.com/fabricops.")
    if url.userinfo:
        raise InputError("Leave credentials out of the address.")
    with suppress(ValueError):
        check_address(ip_address("127.0.0.1" if url.host == "localhost" else url.host), allowed)
    return url


def check_address(address: Address, allowed: Sequence[Network]) -> None:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    is_local = (
        address.is_loopback
        or address.is_link_local
        or address.is_unspecified
        or address.is_multicast
    )
    is_local = is_local or any(address in network for network in HOST_SERVICES)
    if is_local and not any(address in network for network in allowed):
        raise InputError(
            f"{address} is a loopback, link-local or other local address. FABRICOPS_ALLOWED_DESTINATIONS can allow it."
        )


def resolve(url: httpx.URL, allowed: Sequence[Network]) -> list[str]:
    """The host's addresses, if every one of them is allowed."""
    addresses = list(dict.fromkeys(look_up(url.raw_host.decode())))
    for address in addresses:
        check_address(ip_address(address), allowed)
    return addresses


def look_up(host: str) -> list[str]:
    try:
        return [
            str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        ]
    except (OSError, UnicodeError) as error:
        raise InputError(f"{host} cannot be resolved: {error}") from error


# One request to a checked address, through no proxy, and whether a failure may have had an effect.


class SendError(FabricOpsError):
    """`status` is None where no answer came. Unless `had_no_effect`, the other side may have acted."""

    def __init__(
        self,
        text: str,
        status: int | None = None,
        *,
        had_no_effect: bool = False,
        wait_s: float = 0,
    ) -> None:
        super().__init__(text)
        self.status, self.had_no_effect, self.wait_s = status, had_no_effect, wait_s


def send(request: httpx.Request, allowed: Sequence[Network]) -> httpx.Response:
    """Anything but a 2xx is a SendError."""
    try:
        addresses = resolve(request.url, allowed)
    except InputError as refusal:
        raise SendError(str(refusal), had_no_effect=True) from refusal
    try:
        response = fetch(
            request,
            deadline_s=DEADLINE_S,
            max_bytes=MAX_REPLY_BYTES,
            connect_s=CONNECT_S,
            addresses=addresses,
        )
    except FetchError as error:
        raise SendError(str(error), had_no_effect=isinstance(error, NotSentError)) from None
    if not response.is_success:
        raise _refusal(response)
    return response


def _refusal(response: httpx.Response) -> SendError:
    status, wait = response.status_code, response.headers.get("Retry-After", "")
    said = (
        "Redirects are not followed."
        if 300 <= status < 400
        else excerpt(printable(response.content[:65536]))
    )
    wait_s = min(float(wait), LONGEST_WAIT_S) if wait.isdecimal() else 0
    # A 5xx or a 408 may come from a proxy that gave up while the service went on.
    had_no_effect = response.is_client_error and status != httpx.codes.REQUEST_TIMEOUT
    return SendError(
        f"HTTP {status}. {said}".strip(), status, had_no_effect=had_no_effect, wait_s=wait_s
    )
