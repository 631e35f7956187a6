"""Real software that a test needs: a skip on a user's machine, a failure in CI."""

import os
import shutil
import socket
from pathlib import Path

import pytest


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require(*names):
    """The path of the first of these programs that is installed."""
    postgres_folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join(
        [os.environ["PATH"], "/usr/sbin", "/usr/lib/frr", *map(str, postgres_folders)]
    )
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    return unavailable(f"{names[0]} is not installed")


def require_root():
    if os.geteuid() != 0:
        unavailable("this test makes network namespaces, which needs root")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
