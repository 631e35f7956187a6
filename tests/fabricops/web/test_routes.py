"""Every route, found in the URL configuration, with every role and with none."""

import re
from uuid import UUID

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.urls.converters import UUIDConverter
from django.utils.regex_helper import normalize

from fabricops.accounts.models import Role
from fabricops.audit.models import Event

OPEN = {"/login/", "/login/oidc/", "/login/oidc/callback/", "/healthz", "/healthz/ready"}
# What a viewer's write may reach: their own account, and what a job's owner or a team's member answers.
VIEWERS_WRITE = re.compile(r"/api/v1/(tokens/.*|changes/1/consent/|runs/1/answer/|actions/1/done/)")
ADMINS_WRITE = re.compile(
    r"/api/v1/(users|teams|webhooks|channels|deliveries|connections|identities|connectors|sources|policies|restore)/(?!.*callback)"
)
# These only read, so an operator may ask for them.
OPERATORS_TEST = {"/api/v1/sources/1/test/", "/api/v1/connectors/1/read-jobs/"}
ADMINS_READ = re.compile(r"(/api/v1)?/(webhooks|channels|deliveries)/")


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        template, names = normalize(each.pattern.regex.pattern)[0]
        is_uuid = {
            name: isinstance(each.pattern.converters.get(name), UUIDConverter) for name in names
        }
        path = prefix + template % {name: UUID(int=1) if is_uuid[name] else 1 for name in names}
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, path)
        else:
            yield from ((method, f"/{path}", each.callback) for method in methods_of(each.callback))


def methods_of(view):
    if not hasattr(view, "cls"):
        return ["get", "post"]
    offered = getattr(view, "actions", None) or dir(view.cls)
    allowed = view.initkwargs.get("http_method_names", view.cls.http_method_names)
    return [
        name
        for name in ("get", "post", "put", "patch", "delete")
        if name in offered and name in allowed
    ]


def walk(client):
    """Each request is undone. Yields its method, its path, its view, its answer, and whether it wrote anything."""
    events = Event.objects.exclude(action="bundle.made")
    before = events.count()
    for method, path, view in routes():
        # The schema takes a second to make, and has a test of its own.
        if path != "/logout/" and not (path == "/api/v1/schema/" and client.session.keys()):
            with transaction.atomic():
                yield method, path, view, getattr(client, method)(path), events.count() > before
                transaction.set_rollback(True)


def test_the_walk_finds_the_routes():
    found = {(method, path) for method, path, _ in routes()}
    assert {
        ("put", "/api/v1/changes/by-ticket/1/"),
        ("post", "/api/v1/runs/1/abort/"),
        ("get", "/changes/1/"),
    } <= found


def test_no_route_is_open_to_nobody_and_each_role_gets_only_its_own(
    people, populated, sealed_off, page
):
    wrong = []
    for method, path, _, response, wrote in walk(Client()):
        is_refused = response.status_code in (401, 403) or response.get("Location", "").startswith(
            "/login/"
        )
        if wrote or is_refused == (path in OPEN):
            wrong.append(("nobody", method, path, response.status_code))
    for user in (people.viewer, people.author, people.approver, people.admin):
        client = page(user)
        client.raise_request_exception = False
        for method, path, view, response, wrote in walk(client):
            if not is_right(user, method, path, view, response, wrote):
                wrong.append((user.role, method, path, response.status_code))
    assert wrong == []


def is_right(user, method, path, view, response, wrote):
    status, is_api = response.status_code, path.startswith("/api/")
    if (status >= 500 and path != "/healthz/ready") or (wrote and method == "get"):
        return False
    if wrote and user.role == Role.VIEWER and not path.startswith("/account/"):
        return False
    if is_api and status >= 400 and not {"code", "detail"} <= response.json().keys():
        return False
    is_admins_write = method != "get" and ADMINS_WRITE.match(path) and path not in OPERATORS_TEST
    if not user.is_admin and (ADMINS_READ.match(path) or is_admins_write):
        return status in (403, 405)
    if (
        is_api
        and method != "get"
        and user.role == Role.VIEWER
        and not VIEWERS_WRITE.fullmatch(path)
    ):
        return status in (401, 403)
    if is_api and method != "get" and not user.has_role(declared_role(view)):
        return status in (401, 403)
    return not (is_api and method == "get" and status in (401, 403))


def declared_role(view):
    return view.initkwargs.get("write_role", getattr(view.cls, "write_role", Role.OPERATOR))


def test_every_edit_checks_if_match(people, populated, api):
    client, edits = (
        api(people.admin),
        [path for method, path, _ in routes() if method in ("patch", "put")],
    )
    statuses = {
        path: client.patch(path, {}, headers={"If-Match": '"stale"'}).status_code for path in edits
    }
    assert 412 in statuses.values()
    assert {
        path: status for path, status in statuses.items() if status not in (404, 405, 412)
    } == {}


def test_a_read_token_writes_nowhere(people, api):
    client = api(people.admin, "read")
    writes = [
        (method, path)
        for method, path, _ in routes()
        if method != "get" and path.startswith("/api/")
    ]
    assert [
        each for each in writes if getattr(client, each[0])(each[1]).status_code not in (401, 403)
    ] == []


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        ("nowhere/", "{}", "not_found"),
        ("teams/", "{", "parse_error"),
        ("teams/", "[" * 100_000, "parse_error"),
    ],
    ids=["unknown route", "broken JSON", "deep JSON"],
)
def test_djangos_own_errors_have_the_one_shape(people, api, path, body, code):
    assert (
        api(people.admin)
        .generic("POST", f"/api/v1/{path}", body, "application/json")
        .json()["code"]
        == code
    )
