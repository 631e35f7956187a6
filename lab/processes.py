"""Finding programs, and running them so that each is ended by its own process id."""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import psycopg
import redis

Result = TypeVar("Result")
CHECKOUT = Path(__file__).resolve().parents[1]
# Runs a program ahead of other work, so that a busy machine does not look like a sick fabric.
URGENTLY = ("nice", "-n", "-15")
NOT_UP_YET = (OSError, httpx.TransportError, psycopg.OperationalError, redis.ConnectionError)


class LabError(Exception):
    """The lab cannot go on."""


class UnavailableError(LabError):
    """This machine lacks a program or a right."""


def find_program(*names: str) -> str:
    """The path of the first of these programs that is installed."""
    postgres_folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join(
        [os.environ["PATH"], "/usr/sbin", "/usr/lib/frr", *map(str, postgres_folders)]
    )
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    raise UnavailableError(f"{names[0]} is not installed")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(
    condition: Callable[[], Result | None], seconds: float = 120, pause_s: float = 0.2
) -> Result:
    """The first true result. The limit only keeps something broken from hanging."""
    deadline, failure = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except NOT_UP_YET as error:
            failure = error
        time.sleep(pause_s)
    raise TimeoutError(f"Gave up waiting; last failure: {failure}")


def output_of(program: str, *arguments: str, **options: Any) -> str:
    done = subprocess.run(
        [find_program(program), *arguments], capture_output=True, text=True, timeout=60, **options
    )
    if done.returncode:
        raise LabError(f"{program} {' '.join(arguments)} failed: {done.stderr or done.stdout}")
    return done.stdout


@contextmanager
def process(
    command: Sequence[str], log: Path | str, stop: signal.Signals = signal.SIGKILL, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    with Path(log).open("ab") as output:
        child = subprocess.Popen(
            command, stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield child
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, stop)
        child.wait(30)


class Daemon:
    """A process that can be killed, paused and started again."""

    def __init__(
        self,
        command: Sequence[str],
        log: Path,
        stop: signal.Signals = signal.SIGKILL,
        **options: Any,
    ) -> None:
        self.launch = lambda: process(command, log, stop, **options)
        self.running = ExitStack()
        self.user = options.get("user")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.running.close()

    def start(self) -> None:
        self.running.close()
        self.child = self.running.enter_context(self.launch())

    @property
    def is_alive(self) -> bool:
        return self.child.poll() is None

    def send(self, number: signal.Signals) -> None:
        """To its children too. PostgreSQL's leave its process group."""
        if not self.is_alive:
            return
        children = self._children()
        os.killpg(self.child.pid, number)
        for pid in children:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def refuse_writes(self, refuses: bool) -> None:
        """As on a full disk, its writes to files fail, and its reads do not."""
        # Itself first, so that a child that it starts meanwhile has the new limit.
        self._limit_files(self.child.pid, refuses)
        for pid in self._children():
            self._limit_files(pid, refuses)

    def _limit_files(self, pid: int, refuses: bool) -> None:
        """As the user that it was started as: a process's limits are its owner's to set."""
        try:
            output_of(
                "prlimit",
                f"--pid={pid}",
                f"--fsize={0 if refuses else 'unlimited'}:",
                user=self.user,
            )
        except LabError as error:
            if "No such process" not in str(error):
                raise

    def _children(self) -> list[int]:
        found = []
        for listing in Path(f"/proc/{self.child.pid}/task").glob("*/children"):
            with suppress(FileNotFoundError, ProcessLookupError):
                found += [int(pid) for pid in listing.read_text().split()]
        return found

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.child.wait(30)
        self.running.close()
