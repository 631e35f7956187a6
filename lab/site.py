"""The product itself, run through its command."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Self

import httpx

from lab import servers
from lab.processes import Daemon, LabError, free_port, wait_for

PRODUCTION_SERVICES = {
    "safety worker": ("worker", "safety"),
    "bulk worker": ("worker", "bulk", "--concurrency=2"),
    "reconciler": ("reconcile",),
}
SET_UPS = ("embedded", "production")


class Site:
    def __init__(
        self,
        folder: Path,
        program: Sequence[object] = (sys.executable, "-m", "fabricops"),
        **environment: str,
    ) -> None:
        self.folder, self.program, self.port = folder, [*map(str, program)], free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "site.log"
        # A lab must never reach the database or the broker of a real site.
        foreign = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "CELERY_BROKER_URL", "REDIS_URL")
        inherited = {name: value for name, value in os.environ.items() if name not in foreign}
        self.environment = {**inherited, "FABRICOPS_HOME": str(folder / "home"), **environment}
        self.daemons: dict[str, Daemon] = {}

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.program, *arguments],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )

    def daemon(self, *arguments: str) -> Daemon:
        return Daemon([*self.program, *arguments], self.log, env=self.environment, cwd=self.folder)

    def process(self, *arguments: str) -> AbstractContextManager[subprocess.Popen[bytes]]:
        return self.daemon(*arguments).launch()

    @contextmanager
    def serving(self, *arguments: str) -> Iterator[Self]:
        with ExitStack() as stack:
            web = self.daemons["web"] = stack.enter_context(
                self.daemon("serve", "--port", str(self.port), *arguments)
            )
            wait_for(lambda: not web.is_alive or "is serving at" in self.log.read_text())
            if not web.is_alive:
                raise LabError(f"FabricOps did not start:\n{self.log.read_text()}")
            if "CELERY_BROKER_URL" in self.environment:
                for name, service in PRODUCTION_SERVICES.items():
                    self.daemons[name] = stack.enter_context(self.daemon(*service))
            yield self

    def password(self, user: str) -> str:
        return self.log.read_text().split(f"Log in as {user} with password ")[1].split()[0]

    def client(self, user: str) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.command('token', user).stdout.strip()}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=120)


@contextmanager
def running_site(
    folder: Path, set_up: str = "embedded", drivers: str = "command,http"
) -> Iterator[Site]:
    """In production its `daemons` include PostgreSQL and Redis."""
    with ExitStack() as stack:
        site = Site(folder, FABRICOPS_DRIVERS=drivers)
        if set_up == "production":
            database = stack.enter_context(servers.postgres())
            broker = stack.enter_context(servers.redis_server(folder))
            site.environment.update(DATABASE_URL=database.url, CELERY_BROKER_URL=broker.url)
            site.daemons.update(PostgreSQL=database.daemon, Redis=broker.daemon)
        yield stack.enter_context(site.serving())
