"""A real Prometheus with a past, and a real Alertmanager, on loopback."""

import json
import subprocess
from contextlib import contextmanager

import httpx

from tests.programs import free_port, require
from tests.servers import process, wait_for


def promtool(*arguments):
    done = subprocess.run(
        [require("promtool"), *map(str, arguments)], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def backfill(folder, series):
    """`series` gives, for each selector, its (time, value) pairs."""
    lines = [f"{name} {value} {at}" for name, points in series.items() for at, value in points]
    (folder / "past.txt").write_text("\n".join([*lines, "# EOF", ""]))
    blocks = ["tsdb", "create-blocks-from", "--max-block-duration=500h", "openmetrics"]
    promtool(*blocks, folder / "past.txt", folder / "tsdb")


@contextmanager
def _serving(command, log):
    address = f"127.0.0.1:{free_port()}"
    with process([*command, f"--web.listen-address={address}"], log):
        wait_for(lambda: httpx.get(f"http://{address}/-/ready").is_success, pause_s=0.05)
        yield f"http://{address}"


def prometheus(folder, **config):
    (folder / "prometheus.yml").write_text(
        json.dumps({"global": {"evaluation_interval": "500ms"}, **config})
    )
    options = [
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'tsdb'}",
    ]
    return _serving(
        [require("prometheus"), *options, "--rules.alert.resend-delay=1s"],
        folder / "prometheus.log",
    )


def alertmanager(folder, webhook_url=None, token=""):
    hook = {"url": webhook_url, "http_config": {"authorization": {"credentials": token}}}
    route = {
        "receiver": "fabricops",
        "group_by": ["..."],
        "group_wait": "0s",
        "group_interval": "1s",
    }
    config = {
        "route": route,
        "receivers": [{"name": "fabricops", "webhook_configs": [hook] if webhook_url else []}],
    }
    (folder / "alertmanager.yml").write_text(json.dumps(config))
    options = [
        f"--config.file={folder / 'alertmanager.yml'}",
        f"--storage.path={folder / 'alertmanager'}",
    ]
    program = require("prometheus-alertmanager", "alertmanager")
    return _serving([program, *options, "--cluster.listen-address="], folder / "alertmanager.log")


def matrix(points, **labels):
    """The body of a reply to a range query."""
    result = (
        [{"metric": labels, "values": [[at, str(value)] for at, value in points]}] if points else []
    )
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})
