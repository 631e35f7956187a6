"""Alertmanager's webhook, and its alerts and silences (API v2)."""

import hashlib
import re
from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote

import httpx
import msgspec

from drills.telemetry.core.prometheus import TelemetryError, ask
from fabricops.common.errors import InputError

Moment = Annotated[datetime, msgspec.Meta(tz=True)]


MAX_LIST_BYTES = 64 * 2**20
LIST_DEADLINE_S = 15


def identity_of(labels: dict[str, str]) -> str:
    """As Alertmanager's own fingerprint, which other senders leave out."""
    return hashlib.sha256(msgspec.json.encode(labels, order="sorted")).hexdigest()


class NotifiedAlert(msgspec.Struct, rename="camel"):
    status: Literal["firing", "resolved"]
    starts_at: Moment
    labels: dict[str, str]
    annotations: dict[str, str] | None = None
    ends_at: Moment | None = None

    @property
    def identity(self) -> str:
        return identity_of(self.labels)


class AlertNotification(msgspec.Struct, rename="camel"):
    alerts: list[NotifiedAlert]
    truncated_alerts: int = 0


class Matcher(msgspec.Struct, frozen=True, rename="camel"):
    name: str
    value: str
    is_regex: bool = True
    is_equal: bool = True

    def __str__(self) -> str:
        signs = ("=~", "!~") if self.is_regex else ("=", "!=")
        return f"{self.name} {signs[not self.is_equal]} {self.value}"


class _AlertStatus(msgspec.Struct, rename="camel"):
    silenced_by: list[str] | None = None


class ListedAlert(msgspec.Struct, rename="camel"):
    """One that Alertmanager holds as firing, silenced or not."""

    labels: dict[str, str]
    starts_at: Moment
    status: _AlertStatus


class _Status(msgspec.Struct):
    state: str


class _Silence(msgspec.Struct):
    id: str
    status: _Status
    comment: str = ""


def read_notification(body: bytes) -> AlertNotification:
    try:
        return msgspec.json.decode(_without_nul(body), type=AlertNotification)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"This is not a notification of Alertmanager's: {error}") from None


def _without_nul(body: bytes) -> bytes:
    """PostgreSQL stores no NUL, and one in a label must not lose the whole group."""
    return re.sub(rb"(\\\\)|\\u0000", lambda match: match[1] or b"?", body)


def any_of(names: Collection[str]) -> str:
    return "|".join(map(re.escape, sorted(names)))


def device_matcher(label: str, devices: Collection[str], suffix: str) -> Matcher:
    """Alertmanager anchors it, so leaf1 is not leaf10. An `instance` also has the exporter's port."""
    domain = f"({re.escape(suffix)})?" if suffix else ""
    return Matcher(label, f"({any_of(devices)}){domain}(:[0-9]+)?")


class AlertmanagerClient:
    """The API has no idempotency key, so each silence carries a mark in its comment, and is looked for first."""

    def __init__(self, url: str, token: str = "") -> None:
        self.url = f"{url.rstrip('/')}/api/v2"
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def ensure(
        self,
        mark: str,
        matchers: list[Matcher],
        starts_at: datetime,
        ends_at: datetime,
        comment: str,
    ) -> None:
        if not self._marked(mark):
            silence = {
                "matchers": matchers,
                "startsAt": starts_at,
                "endsAt": ends_at,
                "createdBy": "FabricOps",
            }
            self._call(
                "POST",
                "/silences",
                json=msgspec.to_builtins({**silence, "comment": f"{comment} [{mark}]"}),
            )

    def expire(self, mark: str) -> None:
        for silence in self._marked(mark):
            self._call("DELETE", f"/silence/{quote(silence.id, safe='')}")

    def alerts(self) -> list[ListedAlert]:
        body = self._call("GET", "/alerts", deadline_s=LIST_DEADLINE_S, max_bytes=MAX_LIST_BYTES)
        try:
            return msgspec.json.decode(_without_nul(body), type=list[ListedAlert])
        except msgspec.DecodeError:
            raise TelemetryError("The reply is not one of Alertmanager's API.") from None

    def _marked(self, mark: str) -> list[_Silence]:
        try:
            silences = msgspec.json.decode(self._call("GET", "/silences"), type=list[_Silence])
        except msgspec.DecodeError:
            raise TelemetryError("The reply is not one of Alertmanager's API.") from None
        return [
            each
            for each in silences
            if f"[{mark}]" in each.comment and each.status.state != "expired"
        ]

    def _call(self, method: str, path: str, **options: Any) -> bytes:
        status, body = ask("Alertmanager", method, self.url + path, headers=self.headers, **options)
        if not httpx.codes.is_success(status):
            said = body[:300].decode(errors="replace").replace("\0", "?").strip()
            raise TelemetryError(f"Alertmanager answered {status}: {said}")
        return body
