"""Real servers on loopback, each in a scratch folder."""

import json
import os
import pwd
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psycopg
import redis

from lab.processes import Daemon, find_program, free_port, output_of, process, wait_for


class Server(NamedTuple):
    url: str
    daemon: Daemon


@contextmanager
def postgres() -> Iterator[Server]:
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        options: dict[str, Any] = {
            "cwd": folder,
            "user": pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None,
        }
        if options["user"]:
            shutil.chown(folder, options["user"])
        create = [
            "--auth=trust",
            "--username=fabricops",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
            "data",
        ]
        output_of("initdb", *create, **options)
        command = [
            find_program("postgres"),
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            "",
        ]
        with Daemon(command, Path(folder, "log"), signal.SIGQUIT, **options) as daemon:
            url = f"postgres://fabricops@127.0.0.1:{port}/postgres"
            wait_for(lambda: psycopg.connect(url)).close()
            yield Server(url, daemon)


@contextmanager
def redis_server(folder: Path) -> Iterator[Server]:
    port = free_port()
    command = [
        find_program("redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
    ]
    with Daemon(command, folder / "redis.log", cwd=folder) as daemon:
        wait_for(redis.Redis("127.0.0.1", port).ping)
        yield Server(f"redis://127.0.0.1:{port}/0", daemon)


class Request(BaseHTTPRequestHandler):
    body: bytes
    reply_headers: dict[str, str]

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that was killed is no news."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


@contextmanager
def http_server(answer: Callable[[Request], tuple[int, str]], port: int = 0) -> Iterator[str]:
    """Yields the URL of a server whose every reply is `answer(request)`: a status and a body."""

    class Handler(Request):
        def do_GET(self) -> None:
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.reply_headers = {"Content-Type": "text/plain; version=0.0.4"}
            status, body = answer(self)
            self.send_response(status)
            for name, value in self.reply_headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    with _Listener(("127.0.0.1", port), Handler) as server:
        threading.Thread(
            target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True
        ).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def prometheus(
    folder: Path,
    target_urls: Sequence[str],
    interval: str,
    alerts: dict[str, str] | None = None,
    instances: Sequence[str] = (),
) -> Iterator[str]:
    """Yields its URL, once it has scraped every target. `alerts` gives each alert's expression by its name.

    `instances` names the targets, in place of their addresses.
    """
    port, config, rules = free_port(), folder / "prometheus.yml", folder / "alerts.yml"
    alerting = [{"alert": name, "expr": expression} for name, expression in (alerts or {}).items()]
    rules.write_text(
        json.dumps({"groups": [{"name": "fabric", "interval": interval, "rules": alerting}]})
    )
    targets = [url.removeprefix("http://") for url in target_urls]
    named = [
        {"targets": [target], "labels": {"instance": name}}
        for target, name in zip(targets, instances or targets, strict=True)
    ]
    job = {"job_name": "workload", "scrape_interval": interval, "static_configs": named}
    config.write_text(json.dumps({"scrape_configs": [job], "rule_files": [str(rules)]}))
    command = [
        find_program("prometheus"),
        f"--config.file={config}",
        f"--storage.tsdb.path={folder / 'tsdb'}",
    ]
    with process([*command, f"--web.listen-address=127.0.0.1:{port}"], folder / "prometheus.log"):
        url = f"http://127.0.0.1:{port}"
        wait_for(lambda: is_true(url, f"sum(up) == {len(targets)}"))
        yield url


def is_true(prometheus_url: str, query: str) -> bool:
    # Plain HTTP; loading the certificates would cost far more than the request.
    return (
        '"value"'
        in httpx.get(f"{prometheus_url}/api/v1/query", params={"query": query}, verify=False).text
    )
