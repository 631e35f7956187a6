"""Requests that an admin wrote, to one service."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import httpx
import msgspec

from drills.runbooks.core.driver import JobState, Order
from drills.runbooks.drivers.common.placeholders import (
    PLACEHOLDER,
    Values,
    check_placeholders,
    fill,
    value_of,
)
from drills.runbooks.drivers.common.recipes import DeviceReply, Recipe, compiled
from drills.runbooks.drivers.common.templated import TemplatedDriver
from drills.runbooks.drivers.common.web import BaseUrl, Reply, exchange, path_segment
from drills.runbooks.drivers.http_presets import PRESETS
from fabricops.common.calls import Limits, for_each
from fabricops.common.errors import InputError
from fabricops.common.secrets import PREFIX, SecretName, masked, secret

UrlPath = Annotated[str, msgspec.Meta(pattern=r"\A/[^?#\s]*\Z")]


class RequestTemplate(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    path: UrlPath
    query: dict[str, str] = {}
    json: Any = None

    @property
    def secret_names(self) -> set[str]:
        """A placeholder in `json` may name an environment variable that holds a secret."""
        return {
            name for name in PLACEHOLDER.findall(json.dumps(self.json)) if name.startswith(PREFIX)
        }


class Jobs(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """How to follow what the service queues."""

    ended_if: Annotated[str, msgspec.Meta(min_length=1)]
    # For a service that names a job in its reply's body, and not in `Location`.
    id_pattern: str = ""
    path: UrlPath | None = None

    def __post_init__(self) -> None:
        compiled(self.ended_if)
        if self.id_pattern or self.path:
            if compiled(self.id_pattern).groups != 1 or "{job}" not in (self.path or ""):
                raise ValueError("`id_pattern` needs one group, and `path` needs {job}")
            check_placeholders([self.path or ""], {"job"})


class HttpSettings(Limits, kw_only=True, forbid_unknown_fields=True):
    url: BaseUrl
    operations: Annotated[dict[str, Recipe[RequestTemplate]], msgspec.Meta(min_length=1)]
    headers: dict[str, str] = {}
    token_variable: SecretName | None = None
    token_header: str = "Authorization"
    token_scheme: str = "Bearer"
    ca_file: str = ""
    jobs: Jobs | None = None

    def __post_init__(self) -> None:
        if {name.lower() for name in self.headers} & {"authorization", self.token_header.lower()}:
            raise ValueError("A secret does not belong in `headers`; name it in `token_variable`")
        for recipe in self.operations.values():
            if recipe.per == "cable":
                raise ValueError(
                    "`per: cable` is for commands that travel in band; use `per: port`"
                )
            for request in recipe.templates().values():
                known = recipe.placeholders()
                check_placeholders([request.path, *request.query.values()], known)
                check_placeholders([json.dumps(request.json)], known | request.secret_names)


class HttpDriver(TemplatedDriver[RequestTemplate]):
    Settings = HttpSettings
    settings: HttpSettings
    presets = PRESETS

    def __init__(self, settings: HttpSettings) -> None:
        super().__init__(settings)
        self._queued: list[str] = []

    def show(self, template: RequestTemplate, values: Values) -> str:
        request = self._request(template, {**values, **dict.fromkeys(template.secret_names, "***")})
        return f"{request.method} {request.url} {request.content.decode()}".strip()

    def snapshot(self, order: Order) -> dict[str, Any]:
        # A secret that is missing is found before the action, which could then be taken as sent.
        for template in self._recipe(order.operation).templates().values():
            _secrets_of(template)
        return super().snapshot(order)

    def send(self, template: RequestTemplate, values: Values, timeout_s: float) -> DeviceReply:
        request = self._request(template, {**values, **_secrets_of(template)})
        reply = self._exchange(request, timeout_s)
        is_queued = reply.status == httpx.codes.ACCEPTED
        if self._changes_something(template) and not reply.failure:
            job = self._job_in_body(reply)
            if job or is_queued:
                self._queued.append(job or self._job_at(request, reply.location))
        elif is_queued:
            return DeviceReply(
                reply.text, "HTTP 202. The request was queued, so this is not its answer."
            )
        return DeviceReply(reply.text, reply.failure)

    def queued_jobs(self) -> list[str]:
        # A job's name is stored, so one that holds a secret is not followed.
        return [name if masked(name) == name else "" for name in self._queued]

    def job_states(self, names: Sequence[str]) -> Mapping[str, JobState]:
        jobs, deadline = self.settings.jobs, self.settings.deadline()

        def state_of(name: str) -> JobState:
            if jobs is None or not name:
                return "unknown"
            url = httpx.URL(self.settings.url).copy_with(raw_path=name.encode())
            reply = self._exchange(
                httpx.Request("GET", url, headers=self.settings.headers), deadline.allowance_s()
            )
            if reply.status == httpx.codes.ACCEPTED:
                return "running"
            # A job that is not found may be one that a standby controller has yet to hear of.
            if reply.failure:
                return "unknown"
            return "ended" if compiled(jobs.ended_if).search(reply.text) else "running"

        states, unreadable = for_each(names, state_of, self.settings.parallel)
        return {**states, **dict.fromkeys(unreadable, "unknown")}

    def _changes_something(self, template: RequestTemplate) -> bool:
        return any(
            template is recipe.apply or template is recipe.undo
            for recipe in self.settings.operations.values()
        )

    def _job_in_body(self, reply: Reply) -> str:
        jobs = self.settings.jobs
        found = compiled(jobs.id_pattern).search(reply.text) if jobs and jobs.path else None
        if not (jobs and jobs.path and found):
            return ""
        try:
            path = fill(jobs.path, {"job": found[1]}, path_segment)
        except InputError:
            return ""
        return httpx.URL(self.settings.url.rstrip("/") + path).raw_path.decode()

    def _job_at(self, request: httpx.Request, location: str) -> str:
        """Its path. One on another host is not followed, since the token would go there."""
        try:
            url = request.url.join(location)
        except httpx.InvalidURL:
            return ""
        return url.raw_path.decode() if location and url.netloc == request.url.netloc else ""

    def _exchange(self, request: httpx.Request, timeout_s: float) -> Reply:
        settings = self.settings
        if settings.token_variable:
            token = f"{settings.token_scheme} {secret(settings.token_variable)}"
            request.headers[settings.token_header] = token.strip()
        return exchange(request, self.settings.ca_file, timeout_s)

    def _request(self, template: RequestTemplate, values: Values) -> httpx.Request:
        return httpx.Request(
            template.method,
            self.settings.url.rstrip("/") + fill(template.path, values, path_segment),
            params={name: fill(text, values) for name, text in template.query.items()} or None,
            json=_filled(template.json, values),
            headers=self.settings.headers,
        )


def _secrets_of(template: RequestTemplate) -> dict[str, str]:
    return {name: secret(name) for name in template.secret_names}


def _filled(node: Any, values: Values) -> Any:
    if isinstance(node, dict):
        return {fill(key, values): _filled(child, values) for key, child in node.items()}
    if isinstance(node, list):
        return [_filled(child, values) for child in node]
    if not isinstance(node, str):
        return node
    # A placeholder that stands alone keeps its type.
    return (
        value_of(whole[1], values) if (whole := PLACEHOLDER.fullmatch(node)) else fill(node, values)
    )
