"""One program, run here or over SSH, without a shell, within a time and a size of output."""

import os
import re
import selectors
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple

import msgspec

from fabricops.common.calls import DriverError
from fabricops.common.errors import InputError
from fabricops.common.secrets import excerpt, printable, without_echoes

MAX_OUTPUT_BYTES = 2**20
POLL_S = 0.05
BASE_ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "LC_ALL": "C",
}

VariableName = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z_]\w*\Z")]

# Quoting is not enough: vtysh, nft and a switch's own shell each parse a word again, by rules of their own.
SAFE_VALUE = re.compile(r"(?!.*\.\.)[A-Za-z0-9_][A-Za-z0-9_.:/+-]{0,254}")


# One program, run without a shell, within a time and a size of output.


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str
    # What an admin typed into its command.
    typed: Sequence[str] = ()

    @property
    def failure(self) -> str:
        return (
            f"Exit status {self.status}. {excerpt(without_echoes(self.stderr or self.stdout, self.typed))}".strip()
            if self.status
            else ""
        )


def run(
    words: Sequence[str],
    environment: Mapping[str, str],
    timeout_s: float,
    max_bytes: int = MAX_OUTPUT_BYTES,
) -> Finished:
    try:
        child = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**BASE_ENVIRONMENT, **environment},
            start_new_session=True,
        )
    except OSError as error:
        raise DriverError(f"{words[0]} cannot be run: {error.strerror}.") from None
    with child:
        try:
            stdout, stderr = _collect(child, timeout_s, max_bytes)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
    return Finished(child.returncode, printable(stdout), printable(stderr))


def _collect(
    child: subprocess.Popen[bytes], timeout_s: float, max_bytes: int
) -> tuple[bytes, bytes]:
    end, stdout, stderr = time.monotonic() + timeout_s, bytearray(), bytearray()
    assert child.stdout and child.stderr
    with selectors.DefaultSelector() as pipes:
        pipes.register(child.stdout, selectors.EVENT_READ, stdout)
        pipes.register(child.stderr, selectors.EVENT_READ, stderr)
        while time.monotonic() < end:
            # The end of the program counts, not that of its pipes: a daemon that it started may keep them open.
            has_ended = child.poll() is not None
            wait_s = POLL_S if pipes.get_map() else POLL_S / 50
            ready = pipes.select(0 if has_ended else wait_s)
            if has_ended and not ready:
                return bytes(stdout), bytes(stderr)
            for pipe, _ in ready:
                chunk = os.read(pipe.fd, 2**16)
                if chunk:
                    pipe.data.extend(chunk)
                else:
                    pipes.unregister(pipe.fileobj)
            if len(stdout) + len(stderr) > max_bytes:
                raise DriverError(f"It printed more than {max_bytes:,} bytes, and was ended.")
    raise DriverError(f"It did not finish in {timeout_s:.1f} s, and was ended.")


# Where a program runs: here, or on another machine over SSH.


class Ssh(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    host: Annotated[str, msgspec.Meta(pattern=r"\A[\w{][\w.:{}-]*\Z")]
    user: str = ""
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] | None = None
    identity_file: str = ""
    known_hosts_file: str = ""
    config_file: str = "none"

    def command(self, words: list[str], host: str | None = None) -> list[str]:
        """`host` takes the place of one that holds a placeholder."""
        options = {
            "BatchMode": "yes",
            # A topology file names the devices, so only a key that the admin knows may be trusted.
            "StrictHostKeyChecking": "yes",
            "LogLevel": "ERROR",
            "User": self.user,
            "Port": self.port,
            "IdentityFile": self.identity_file and f'"{self.identity_file}"',
            "IdentitiesOnly": self.identity_file and "yes",
            "UserKnownHostsFile": self.known_hosts_file and f'"{self.known_hosts_file}"',
        }
        flags = [f"-o{name}={value}" for name, value in options.items() if value]
        return [
            "ssh",
            "-F",
            self.config_file,
            "-T",
            *flags,
            "--",
            host or self.host,
            shlex.join(words),
        ]


def safe(value: str) -> str:
    if not SAFE_VALUE.fullmatch(value):
        raise InputError(
            f"{value[:80]!r} cannot go into a command. A value begins with a letter, a digit or _, "
            "goes on with those or . : / + -, and has no '..'."
        )
    return value
