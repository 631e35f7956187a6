"""A real sshd on loopback, which lets the present user in with a key made for it."""

import getpass
import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lab.processes import find_program, free_port, output_of, process, wait_for

CONFIGURATION = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PidFile none
StrictModes no
UsePAM no
AuthenticationMethods publickey
DisableForwarding yes
KexAlgorithms curve25519-sha256
SetEnv HOME={folder}
"""


@contextmanager
def sshd() -> Iterator[dict[str, Any]]:
    """Yields the `ssh` setting of a connector."""
    program, port = find_program("sshd"), free_port()
    if os.geteuid() == 0:
        # As root it needs this empty folder, which only its own service would make.
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="sshd") as name:
        folder = Path(name)
        for key in ("host", "user"):
            output_of("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", str(folder / key))
        (folder / "known_hosts").write_text(
            f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}"
        )
        (folder / "config").write_text(CONFIGURATION.format(folder=folder, port=port))
        with process([program, "-D", "-e", "-f", str(folder / "config")], folder / "log"):
            wait_for(lambda: socket.create_connection(("127.0.0.1", port)), 30, 0.05).close()
            yield {
                "host": "127.0.0.1",
                "port": port,
                "user": getpass.getuser(),
                "identity_file": str(folder / "user"),
                "known_hosts_file": str(folder / "known_hosts"),
            }
