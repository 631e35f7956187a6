"""Requests: each value in its place, and limits on the answer."""

import json
import time
from urllib.parse import parse_qs, urlsplit

import msgspec
import pytest

from drills.runbooks.drivers.http import HttpDriver
from fabricops.common.calls import DriverError
from fabricops.common.errors import InputError
from lab.servers import http_server
from tests.drills.runbooks.drivers.rigs import Controller, cable, configured, order, switch

ODD = 'a/b?c=1&d#"e" {peer}%'
SHOW = order("show")


def reading(url, **settings):
    return configured(
        HttpDriver, url=url, operations={"show": {"per": "once", "read": {"path": "/"}}}, **settings
    )


def test_each_value_is_encoded_for_its_place():
    body = {"port": "{port}", "note": ["on {port}"], "rate": "{rate}"}
    read = {"method": "POST", "path": "/ports/{port}", "query": {"name": "{port}"}, "json": body}
    with Controller().serving() as controller:
        driver = controller.driver(
            operations={"show": {"per": "port", "arguments": {"rate": "integer"}, "read": read}}
        )
        driver.read(order("show", cable(port=ODD), rate=5))
    [request] = controller.requests
    assert urlsplit(request.path).path == "/ports/a%2Fb%3Fc%3D1%26d%23%22e%22%20%7Bpeer%7D%25"
    assert parse_qs(urlsplit(request.path).query) == {"name": [ODD]}
    assert json.loads(request.body) == {"port": ODD, "note": [f"on {ODD}"], "rate": 5}


@pytest.mark.parametrize("port", ["..", ".", ""])
def test_a_name_cannot_leave_its_place_in_the_path(port):
    with (
        Controller().serving() as controller,
        pytest.raises(InputError, match="part of a URL's path"),
    ):
        controller.driver().apply(order("isolate", switch(ports=["1", port])))
    assert not controller.requests


def test_a_redirect_is_a_failure_and_a_proxy_is_not_used(monkeypatch):
    with Controller().serving() as elsewhere:
        monkeypatch.setenv("ALL_PROXY", elsewhere.url)

        def redirect(request):
            request.wfile.write(
                f"HTTP/1.0 307 Go\r\nLocation: {elsewhere.url}\r\nContent-Length: 0\r\n\r\n".encode()
            )
            return 200, ""

        with http_server(redirect) as url:
            assert reading(url).read(SHOW) == (False, "HTTP 307.")
    assert not elsewhere.requests


def test_a_reply_that_trickles_meets_the_deadline():
    def trickle(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nSlow: ")
        while True:
            request.wfile.write(b"x")
            time.sleep(0.05)

    with http_server(trickle) as url, pytest.raises(DriverError, match="No full answer"):
        reading(url, timeout_s=0.4).read(SHOW)


def test_a_long_reply_is_refused():
    with (
        http_server(lambda request: (200, "x" * 2**21)) as url,
        pytest.raises(DriverError, match="limit is 1,048"),
    ):
        reading(url).read(SHOW)


def test_the_token_is_sent_and_never_shown(monkeypatch):
    monkeypatch.setenv("FABRICOPS_TOKEN_API", 'hun"ter2')

    def echo(request):
        return 401, json.dumps(request.headers["Authorization"])

    with http_server(echo) as url:
        driver = reading(url, token_variable="FABRICOPS_TOKEN_API")
        assert driver.read(SHOW) == (False, 'HTTP 401. "Bearer ***"\n"Bearer ***"')
        assert driver.describe(SHOW) == [f"read: GET {url}/"]
        for unfit in ("hunter\n2", "hünter2"):
            monkeypatch.setenv("FABRICOPS_TOKEN_API", unfit)
            with pytest.raises(DriverError) as refusal:
                driver.read(SHOW)
            assert "nter" not in str(refusal.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"url": "https://{device}"},
        {"url": "https://me:secret@controller.example"},
        {"url": "https://controller.example:port"},
        {"url": "ftp://controller.example"},
        {"url": "https://controller.example", "headers": {"authorization": "Bearer x"}},
    ],
)
def test_settings_hold_no_secret_and_fix_the_host(settings):
    with pytest.raises(msgspec.ValidationError):
        reading(**settings)
