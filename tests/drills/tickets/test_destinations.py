"""The guard. Addresses are only judged; the one server that anything could reach is the test's own."""

from ipaddress import ip_address, ip_network

import httpx
import pytest

from drills.tickets.core import sending
from drills.tickets.core.sending import SendError, check_address, check_url, send
from fabricops.common.errors import InputError

LOOPBACK = [ip_network("127.0.0.1/32")]


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "127.8.9.1",
        "::1",
        "0.0.0.0",
        "::",
        "169.254.7.7",
        "fe80::7",
        "224.0.0.9",
        "::ffff:127.0.0.1",
        "64:ff9b::7f00:1",
        "2002:7f00:1::",
    ],
)
def test_local_addresses_are_refused(address):
    with pytest.raises(InputError, match="FABRICOPS_ALLOWED_DESTINATIONS"):
        check_address(ip_address(address), [])


def test_other_addresses_and_allowed_networks_pass():
    for address in ("10.1.2.3", "192.0.2.7", "2001:db8::7", "127.0.0.1"):
        check_address(ip_address(address), LOOPBACK)
    with pytest.raises(InputError):
        check_address(ip_address("127.0.0.2"), LOOPBACK)


@pytest.mark.parametrize(
    "url",
    [
        "ftp://a.test/",
        "a.test",
        "http://",
        "http://me:word@a.test/",
        "http://a.test:99999/",
        "http://[::1]/",
        "http://localhost/",
    ],
)
def test_addresses_that_cannot_be_saved(url):
    with pytest.raises(InputError):
        check_url(url, [])


def test_a_name_that_resolves_to_loopback_is_sent_nothing(receiver, monkeypatch):
    monkeypatch.setattr(sending, "look_up", lambda host: ["127.0.0.1"])
    with pytest.raises(SendError, match="loopback"):
        send(httpx.Request("POST", receiver.url.replace("127.0.0.1", "hooks.test")), [])
    assert receiver.calls == []


def test_the_address_that_was_checked_is_the_one_connected_to(receiver, monkeypatch):
    """No resolver knows this name, so the request arrives only if it is not looked up a second time."""
    monkeypatch.setattr(sending, "look_up", lambda host: ["127.0.0.1"])
    send(httpx.Request("POST", url := receiver.url.replace("127.0.0.1", "hooks.test")), LOOPBACK)
    assert receiver.calls[0].headers["Host"] == url.removeprefix("http://")


def test_the_api_refuses_loopback_unless_it_is_allowed(people, api, receiver, settings):
    settings.ALLOWED_DESTINATIONS = []
    refusal = api(people.admin).post("/api/v1/webhooks/", {"name": "hook", "url": receiver.url})
    assert (refusal.status_code, list(refusal.json()["fields"])) == (400, ["url"])
