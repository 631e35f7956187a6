"""The files in deploy/. Neither systemd nor Docker starts anything here: the units' own command lines are run."""

import json
import re
import shlex
import signal
import ssl
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
import yaml
from django.core.management import get_commands

from fabricops.cli import COMMANDS, STATEFUL_HELP
from lab.processes import CHECKOUT, output_of
from lab.servers import is_true
from tests import servers
from tests.drills.telemetry.monitoring import prometheus
from tests.programs import free_port, require
from tests.servers import wait_for

DEPLOY, PROGRAM = CHECKOUT / "deploy", "/opt/fabricops/bin/fabricops"
UNITS = {
    path.stem.removeprefix("fabricops-"): shlex.split(
        re.search(f"^ExecStart={PROGRAM} (.*)", path.read_text(), re.M)[1]
    )
    for path in (DEPLOY / "systemd").glob("*.service")
}


def test_systemd_finds_nothing_wrong_with_the_units(tmp_path):
    for path in (DEPLOY / "systemd").iterdir():
        (tmp_path / path.name).write_text(path.read_text().replace(PROGRAM, sys.executable))
    command = [require("systemd-analyze"), "verify", *tmp_path.iterdir()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (
        done.returncode,
        [line for line in done.stderr.splitlines() if "fabricops" in line],
    ) == (0, [])


def test_compose_runs_the_same_commands_as_the_units():
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
    commands = {
        name: " ".join(each["command"]) for name, each in services.items() if "build" in each
    }
    assert {
        name: text.replace(" --host 0.0.0.0", "").split() for name, text in commands.items()
    } == UNITS


def test_the_help_names_every_command_and_the_manual_every_setting():
    ours = {
        name
        for name, app in get_commands().items()
        if app.startswith(("fabricops", "topology", "drills"))
    }
    assert ours - set(re.findall(r"^  (\w+)", STATEFUL_HELP, re.M)) - COMMANDS.keys() == set()
    manual = "".join(
        (CHECKOUT / "docs" / page).read_text() for page in ("deployment.md", "login.md")
    )
    settings = re.findall(
        r'"(FABRICOPS_\w+|\w+_URL)"', (CHECKOUT / "fabricops/settings.py").read_text()
    )
    assert [name for name in settings if f"`{name}`" not in manual] == []


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    """The units' commands with the shipped settings, on PostgreSQL and Redis."""
    folder, pings = tmp_path_factory.mktemp("deployed"), []
    shipped = dict(re.findall(r"^(\w+)=(.*)", (DEPLOY / "fabricops.env").read_text(), re.M))
    with ExitStack() as stack:
        watcher = stack.enter_context(
            servers.http_server(lambda request: (pings.append(request.path) or 200, ""))
        )
        here = {
            "FABRICOPS_HOME": str(folder / "home"),
            "DATABASE_URL": stack.enter_context(servers.postgres()),
            "CELERY_BROKER_URL": stack.enter_context(servers.redis_server(folder)),
            "FABRICOPS_BEHIND_HTTPS_PROXY": "true",
            "FABRICOPS_HEARTBEAT_URL": f"{watcher}/ping/secret",
            "PYTHONUNBUFFERED": "1",
        }
        site = servers.Site(folder, **shipped | here)
        assert site.command(*UNITS["migrate"]).returncode == 0

        def start(unit):
            arguments = [str(site.port) if word == "8000" else word for word in UNITS[unit]]
            site.daemons[unit] = stack.enter_context(site.daemon(*arguments))

        def missing():
            return httpx.get(f"{site.url}/healthz/ready?hush", timeout=60).json().get("missing", [])

        start("web")
        wait_for(
            lambda: (
                missing() == ["safety worker", "bulk worker"] and "Withheld" in site.log.read_text()
            )
        )
        early_pings = list(pings)
        for unit in ("safety", "bulk", "reconciler"):
            start(unit)
        wait_for(lambda: missing() == [])
        yield SimpleNamespace(site=site, pings=pings, early_pings=early_pings)


def test_the_heartbeat_begins_once_the_workers_are_there(deployed):
    assert (deployed.early_pings, wait_for(lambda: deployed.pings)[0]) == ([], "/ping/secret")


def test_prometheus_scrapes_it_with_a_token_and_the_shipped_alerts_load(deployed, tmp_path):
    site = deployed.site
    token = site.command("token", "admin", "--scope", "read").stdout.strip()
    text = httpx.get(
        f"{site.url}/metrics", headers={"Authorization": f"Bearer {token}"}, timeout=60
    ).text
    require("promtool")
    output_of("promtool", "check", "metrics", input=text)
    job = {
        "job_name": "fabricops",
        "scrape_interval": "2s",
        "authorization": {"credentials": token},
        "static_configs": [{"targets": [f"127.0.0.1:{site.port}"]}],
    }
    with prometheus(tmp_path, scrape_configs=[job], rule_files=[str(DEPLOY / "alerts.yml")]) as url:
        for query in (
            "fabricops_reconcilers == 2",
            "sum(fabricops_part_up) == 3",
            "fabricops_can_undo == 1",
        ):
            wait_for(lambda query=query: is_true(url, query))
        assert is_true(
            url, 'fabricops_request_duration_seconds_count{route="healthz-ready", status="5xx"} > 0'
        )
    assert [
        name
        for name in re.findall(r"fabricops_\w+", (DEPLOY / "alerts.yml").read_text())
        if name not in text
    ] == []


def test_a_login_through_nginx_is_secure_and_logged_as_json(deployed, tmp_path):
    site, port, nginx = deployed.site, free_port(), require("nginx")
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    output_of(
        "openssl", "req", "-x509", "-noenc", *subject, "-keyout", "key", "-out", "crt", cwd=tmp_path
    )
    server = (
        (DEPLOY / "nginx.conf")
        .read_text()
        .replace("443", f"127.0.0.1:{port}")
        .replace("8000", str(site.port))
    )
    server = re.sub(r"/etc/ssl/\S*fabricops\.", f"{tmp_path}/", server)
    scratch = "".join(
        f"{kind}_temp_path {tmp_path};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    config = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch}\n{server} }}"
    (tmp_path / "nginx.conf").write_text(config)
    url, trust = f"https://127.0.0.1:{port}", ssl.create_default_context(cafile=tmp_path / "crt")
    with (
        servers.process(
            [nginx, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"], tmp_path / "log"
        ),
        httpx.Client(
            base_url=url, verify=trust, timeout=60, headers={"X-Forwarded-For": "192.0.2.9"}
        ) as browser,
    ):
        wait_for(lambda: browser.get("/login/?token=hush"))
        form = {"username": "admin", "password": site.password("admin")}
        form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        response = browser.post("/login/", data=form, headers={"Origin": url})
        assert (response.status_code, "Strict-Transport-Security" in response.headers) == (
            302,
            True,
        )
        assert all(cookie.secure for cookie in browser.cookies.jar)
        assert browser.get("/").headers["Location"] == "/account/password/"
        new = dict.fromkeys(("new_password1", "new_password2"), "a password of my own")
        form = {
            "old_password": form["password"],
            "csrfmiddlewaretoken": browser.cookies["csrftoken"],
            **new,
        }
        assert (
            browser.post("/account/password/", data=form, headers={"Origin": url}).status_code
            == 302
        )
        assert "not ready" not in browser.get("/runs/").text
    assert httpx.get(f"{site.url}/login/").headers["Location"].startswith("https://")
    log = site.log.read_text()
    lines = [
        json.loads(line) for line in log.splitlines() if not line.startswith("Log in as admin")
    ]
    (seen,) = [line for line in lines if line.get("path") == "/runs/"]
    assert (seen["user"], seen["status"], seen["address"], seen["level"]) == (
        "admin",
        200,
        "127.0.0.1",
        "INFO",
    )
    assert any(line.get("action") == "user.created" for line in lines)
    assert ("hush" in log, "ping/secret" in log, "Traceback" in log) == (False, False, False)


def test_every_process_stops_when_asked(deployed):
    for daemon in deployed.site.daemons.values():
        daemon.child.terminate()
    assert {daemon.child.wait(120) for daemon in deployed.site.daemons.values()} <= {
        0,
        -signal.SIGTERM,
    }
