import gzip
import time

import pytest

from fabricops.common.fetching import FetchError, NotSentError, build_request, fetch, trusting
from lab.processes import free_port
from lab.servers import http_server

SECRET = {"Authorization": "Bearer hunter2"}


def get(url, headers=SECRET, **options):
    return fetch(build_request("GET", url, headers=headers), **{"deadline_s": 20, **options})


def saying(head, body=b""):
    def answer(request):
        request.wfile.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        return 200, ""

    return http_server(answer)


def test_any_method_and_any_status_come_back():
    with http_server(lambda request: (409, f"{request.command} {request.body.decode()}")) as url:
        response = fetch(build_request("PUT", url, content=b"x"), deadline_s=20)
    assert (response.status_code, response.text) == (409, "PUT x")


def test_a_redirect_is_not_followed():
    seen = []
    with (
        http_server(lambda request: seen.append(request) or (200, "")) as elsewhere,
        saying(f"HTTP/1.0 307 Go\r\nLocation: {elsewhere}") as url,
    ):
        assert (get(url).status_code, seen) == (307, [])


def test_the_deadline_is_for_the_whole_call():
    def trickle(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while True:
            request.wfile.write(b"x")
            time.sleep(0.02)

    with http_server(trickle) as url, pytest.raises(FetchError, match="No full answer") as failure:
        get(url, deadline_s=0.2)
    assert not isinstance(failure.value, NotSentError)


def test_the_limit_is_on_the_unpacked_reply():
    packed = gzip.compress(b"x" * 5000)
    with saying("HTTP/1.0 200 OK\r\nContent-Encoding: gzip", packed) as url:
        assert get(url, max_bytes=5000).content == b"x" * 5000
        with pytest.raises(FetchError, match="too long"):
            get(url, max_bytes=4999)
    cut_short = saying("HTTP/1.0 200 OK\r\nContent-Encoding: gzip", packed[:-9])
    with cut_short as url, pytest.raises(FetchError, match="cannot be unpacked"):
        get(url)


def test_an_error_does_not_quote_the_other_side():
    with saying("hunter2") as url, pytest.raises(FetchError, match="is not HTTP") as failure:
        get(f"{url}/hunter2")
    assert "hunter" not in str(failure.value)


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        ("http://127.0.0.1:{port}/hunter2", "", "Connection refused"),
        ("http://127.0.0.1:{port}", "hunter\n2", "HTTP does not allow"),
        ("http://127.0.0.1:{port}", "hunter²", "HTTP does not allow"),
        ("http://127.0.0.1:hunter2", "", "address must be like"),
        ("http://127.0.0.1:99999", "", "address must be like"),
        ("hunter2", "", "address must be like"),
    ],
)
def test_what_never_left_says_so_and_shows_no_secret(url, token, cause):
    with pytest.raises(NotSentError, match=cause) as failure:
        get(url.format(port=free_port()), {"Authorization": token})
    assert "hunter" not in str(failure.value)


def test_given_addresses_are_tried_in_turn_under_the_urls_name():
    with http_server(lambda request: (200, request.headers["Host"])) as url:
        named = url.replace("127.0.0.1", "localhost")
        assert get(named, addresses=["127.0.0.2", "127.0.0.1"]).text == named.removeprefix(
            "http://"
        )


def test_a_proxy_is_used_only_when_asked_for(monkeypatch):
    with (
        http_server(lambda request: (200, "proxy")) as proxy,
        http_server(lambda request: (200, "direct")) as url,
    ):
        monkeypatch.setenv("http_proxy", proxy)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert (get(url).text, get(url, use_proxy=True).text) == ("direct", "proxy")


def test_unreadable_certificates_are_named(tmp_path):
    with pytest.raises(NotSentError, match=r"ca\.pem cannot be read"):
        trusting(str(tmp_path / "ca.pem"))


def test_files_are_sent_whole():
    with http_server(lambda request: (200, request.body.decode())) as url:
        request = build_request("POST", url, files=[("file", ("hall.txt", b"x" * 100_000))])
        assert "x" * 100_000 in fetch(request, deadline_s=20).text
