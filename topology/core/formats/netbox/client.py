"""Paged lists from NetBox's REST API."""

import time
from collections.abc import Mapping
from typing import Any, TypeVar

import httpx
import msgspec

from fabricops.common.errors import InputError
from fabricops.common.fetching import FetchError, build_request, fetch

T = TypeVar("T")

PAGE_SIZE = 1000
MAX_PAGE_BYTES = 64 * 2**20
MAX_OBJECTS = 2_000_000
ADVICE = {
    401: "the token was refused",
    403: "the token was refused, or may not view this",
    404: "there is no NetBox API at this address",
    400: "the request was refused; check the site and tag",
}


class NetBoxError(InputError):
    code = "netbox"


class _NetBoxPage(msgspec.Struct):
    results: list[msgspec.Raw]
    next: str | None = None
    count: int | None = None


class Client:
    def __init__(self, url: str, token: str, timeout_s: float, deadline_s: float) -> None:
        """`timeout_s` is for each request, and `deadline_s` for all of them."""
        self.address, self.headers = api_address(url), _headers(token)
        self.timeout_s, self.deadline_s = timeout_s, deadline_s
        self.ends_at = time.monotonic() + deadline_s

    def all(self, path: str, kind: type[T], filters: Mapping[str, str]) -> list[T]:
        fields = ",".join(field.name for field in msgspec.structs.fields(kind))  # type: ignore[arg-type]
        query = httpx.QueryParams(
            {**filters, "limit": PAGE_SIZE, "fields": fields, "ordering": "id"}
        )
        found: list[T] = []
        asked = set()
        while True:
            asked.add(str(query))
            page = self._decode(path, self._get(path, query), _NetBoxPage)
            found += [self._decode(path, raw, kind) for raw in page.results]
            if not page.next:
                break
            # Only the query is reused, so that the token never goes to another host or scheme.
            query = httpx.QueryParams(page.next.partition("?")[2])
            if not page.results or str(query) in asked or len(found) > MAX_OBJECTS:
                raise NetBoxError(
                    f"NetBox, {path}: the pages repeat, or hold over {MAX_OBJECTS:,} objects"
                )
        if page.count not in (None, len(found)):
            raise NetBoxError(
                f"NetBox, {path}: the list changed while it was being read; try again"
            )
        return found

    def one(self, path: str, kind: Any) -> Any:
        return self._decode(path, self._get(path, httpx.QueryParams()), kind)

    def _get(self, path: str, query: httpx.QueryParams) -> bytes:
        deadline_s = min(self.timeout_s, self._time_left_s())
        try:
            request = build_request(
                "GET", f"{self.address}{path}", params=query, headers=self.headers
            )
            response = fetch(
                request, deadline_s=deadline_s, max_bytes=MAX_PAGE_BYTES, use_proxy=True
            )
        except FetchError as error:
            # The end of the whole import's time is the better explanation.
            self._time_left_s()
            raise NetBoxError(f"NetBox did not answer at {self.address.host}. {error}") from None
        if response.status_code != httpx.codes.OK:
            advice = ADVICE.get(response.status_code, "it failed")
            if response.is_redirect:
                advice = "it redirects; give the final address"
            raise NetBoxError(f"NetBox, {path}: {advice} (HTTP {response.status_code})")
        return response.content

    def _time_left_s(self) -> float:
        left_s = self.ends_at - time.monotonic()
        if left_s <= 0:
            raise NetBoxError(
                f"NetBox took over {self.deadline_s:g} s; narrow the import to a site"
            )
        return left_s

    @staticmethod
    def _decode(path: str, content: bytes | msgspec.Raw, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(content, type=kind)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise NetBoxError(
                f"NetBox, {path}: the answer is not what NetBox's API gives ({error})"
            ) from None


def api_address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip().rstrip("/").removesuffix("/api") + "/api/")
    except httpx.InvalidURL:
        address = httpx.URL()
    if (
        address.scheme not in ("http", "https")
        or not address.host
        or address.userinfo
        or address.query
    ):
        raise NetBoxError(
            "NetBox's address must be like https://netbox.example.org, with no user name or query"
        )
    return address


def _headers(token: str) -> dict[str, str]:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise NetBoxError("the NetBox token is empty, or has characters that no token has")
    scheme = "Bearer" if token.startswith("nbt_") else "Token"
    return {"Authorization": f"{scheme} {token}", "Accept": "application/json"}
