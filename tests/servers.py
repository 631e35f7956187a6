"""The lab's servers, for tests: a missing program is a skip on a user's machine, and a failure in CI."""

from contextlib import contextmanager

from lab import servers
from lab.processes import process, wait_for
from lab.servers import http_server
from lab.site import Site
from tests.programs import require

__all__ = [
    "Site",
    "http_server",
    "postgres",
    "process",
    "prometheus",
    "redis_server",
    "succeeds",
    "wait_for",
]


def succeeds(site, *arguments):
    """What the command printed."""
    done = site.command(*map(str, arguments))
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def postgres():
    """Yields its DATABASE_URL."""
    require("postgres")
    with servers.postgres() as server:
        yield server.url


@contextmanager
def redis_server(folder):
    """Yields its URL."""
    require("redis-server")
    with servers.redis_server(folder) as server:
        yield server.url


def prometheus(folder, target_url, interval="250ms"):
    """Yields the URL of a Prometheus that scrapes one target."""
    require("prometheus")
    return servers.prometheus(folder, [target_url], interval)
