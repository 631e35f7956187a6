"""A running production site with data in it."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

from lab import servers
from lab.site import Site

ROOT = Path(__file__).parents[2]


class FilledSite(NamedTuple):
    site: Site
    # The admin's session cookie.
    session: str

    def browser(self) -> httpx.Client:
        cookies = {"sessionid": self.session}
        return httpx.Client(
            base_url=self.site.url,
            cookies=cookies,
            follow_redirects=True,
            timeout=300,
            verify=False,
        )

    def count_queries(self, addresses: list[str]) -> list[int]:
        return json.loads(_inside(self.site, "queries", json.dumps(addresses)))


@contextmanager
def filled_site(folder: Path) -> Iterator[FilledSite]:
    """The folder's name, `demo` or `large`, says with what."""
    folder.mkdir()
    with servers.postgres() as database, servers.redis_server(folder) as broker:
        site = Site(folder, DATABASE_URL=database.url, CELERY_BROKER_URL=broker.url)
        session = _inside(site, folder.name)
        with site.serving():
            yield FilledSite(site, session)


def _inside(site: Site, *arguments: str) -> str:
    command = [sys.executable, "-m", "benchmarks.load.inside", *arguments]
    done = subprocess.run(
        command, env=site.environment, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout.splitlines()[-1]
