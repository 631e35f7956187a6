"""Whole running products, and a browser to use them with."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import servers
from tests.journeys.guides import UNGUIDED
from tests.programs import require

QUIET_BROWSER = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# It prints as the demo does, which is where `Site.password` looks.
ADD_PEOPLE = """
from fabricops.accounts.services import create_with_generated_password
for name, role in (("author", "operator"), ("approver", "approver"), ("admin", "admin")):
    print(f"Log in as {name} with password {create_with_generated_password(name, role)}")
"""


@pytest.fixture(scope="session")
def demo_site(tmp_path_factory):
    """`fabricops serve --demo`: SQLite, with embedded workers."""
    with servers.Site(tmp_path_factory.mktemp("demo")).serving("--demo") as site:
        yield site


@pytest.fixture
def empty_site(tmp_path, migrated_site):
    """`fabricops serve` for one test alone, with an author, an approver, an admin and no data."""
    site = migrated_site(tmp_path)
    site.log.write_text(servers.succeeds(site, "shell", "--no-imports", "--command", ADD_PEOPLE))
    with site.serving():
        yield site


@pytest.fixture(scope="session")
def production_site(tmp_path_factory):
    """PostgreSQL and Redis, with separate workers and a second reconciler."""
    folder = tmp_path_factory.mktemp("production")
    with (
        servers.postgres() as database,
        servers.redis_server(folder) as broker,
        servers.Site(folder, DATABASE_URL=database, CELERY_BROKER_URL=broker).serving(
            "--demo"
        ) as site,
    ):
        yield site


@pytest.fixture
def browse():
    """`browse(site, user)` is a Chromium page, logged in. A script error or a call to another host fails the test."""
    chromium, problems = require("chromium", "chromium-browser", "google-chrome"), []
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)

        def log_in(site, user, password=None, guide=UNGUIDED, **options):
            tab = browser.new_context(base_url=site.url, **options).new_page()
            tab.set_default_timeout(120_000)
            tab.on("pageerror", lambda error: problems.append(str(error)))
            tab.on(
                "console",
                lambda line: "Content Security Policy" in line.text and problems.append(line.text),
            )
            tab.on(
                "request",
                lambda sent: sent.url.startswith((site.url, "data:")) or problems.append(sent.url),
            )
            tab.on(
                "response", lambda reply: reply.status in (404, 500) and problems.append(reply.url)
            )
            tab.goto("/")
            guide.fill(tab, "Username", user)
            guide.fill(tab, "Password", password or site.password(user))
            guide.press(tab, "Log in")
            return tab

        yield log_in
        browser.close()
    assert problems == []
