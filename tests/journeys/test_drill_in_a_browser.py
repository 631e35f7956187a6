"""The main job, from a capture to a report: in the checkout, and on a copy that is installed outside it."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests import servers
from tests.journeys.captures import OVERLAY, capture
from tests.programs import require

CHECKOUT = Path(__file__).parents[2]
QUICK = {
    "Sampling step (s)": 0.25,
    "Baseline lasts (s)": 3,
    "Fault lasts (s)": 7,
    "Hold (s)": 2,
    "Data is stale after (s)": 120,
}


def install(requirement, folder):
    """The dependencies are this environment's; every file of the product is the installed copy's."""
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [
            *pip,
            "install",
            "--no-deps",
            "--no-build-isolation",
            "--target",
            folder / "site",
            requirement,
        ],
        check=True,
    )
    site = servers.Site(
        folder, program=[folder / "site/bin/fabricops"], PYTHONPATH=str(folder / "site")
    )
    where = site.command(
        "shell",
        "--no-imports",
        "-c",
        "from django.conf import settings; print(settings.TEMPLATES[0]['DIRS'][0])",
    )
    assert Path(where.stdout.strip()) == folder / "site/fabricops/templates", where.stderr
    return site


def upload(tab, name, text):
    tab.get_by_label("File").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )


def go_from_a_capture_to_a_report(site, browse):
    author = browse(site, "author")
    author.goto("/fabrics/import/")
    upload(author, "hall.txt", capture()[:1500])
    author.get_by_role("button", name="Import").click()
    expect(author.get_by_role("alert")).to_contain_text(re.compile("truncated|cut"))
    upload(author, "hall.txt", capture())
    author.get_by_role("button", name="Import").click()
    author.get_by_label("How is it routed?").select_option("adaptive")
    author.get_by_role("button", name="Save", exact=True).click()
    expect(author.locator("main")).to_contain_text("spine[1-4]")

    author.get_by_role("link", name="Add racks and power").click()
    upload(author, "power.yaml", OVERLAY)
    author.get_by_role("button", name="Continue").click()
    author.get_by_role("button", name="Save", exact=True).click()
    author.get_by_role("link", name="See the failure domains").click()
    author.get_by_role("row").get_by_role("link", name="ups:ups-a", exact=True).click()
    expect(author.locator("main")).to_contain_text("75%")

    author.get_by_role("link", name="Plan a drill").click()
    author.get_by_label("Run it as").select_option("simulator")
    author.get_by_text("Timing and stability").click()
    for label, value in QUICK.items():
        author.get_by_label(label).fill(str(value))
    author.get_by_role("button", name="Save the plan").click()
    author.get_by_role("button", name="Submit for approval").click()
    expect(author.locator("#approvals")).to_contain_text("It needs 1 approval")

    approver = browse(site, "approver")
    approver.get_by_role("link", name="All in your inbox").click()
    approver.get_by_role("link", name="Lose ups:ups-a").click()
    approver.get_by_role("button", name="Approve version 1").click()
    expect(approver.locator("h1")).to_contain_text("approved")

    author.reload()
    author.get_by_role("button", name="Start the rehearsal").click()
    expect(author.get_by_role("button", name="Abort and roll back")).to_be_visible()
    author.get_by_role("link", name="See the result").click()
    author.get_by_role("link", name="Report", exact=True).first.click()
    expect(author.locator("h1")).to_contain_text(re.compile(r"passed.*simulated", re.DOTALL))
    expect(author.locator(".chart .scatterlayer .point").first).to_be_visible()
    for words in (
        "Time to stable, after the fault",
        "Predicted throughput",
        "Approved version 1",
        "Undone, and read back",
    ):
        expect(author.locator("main")).to_contain_text(words)


def test_from_a_capture_to_a_report(empty_site, browse):
    go_from_a_capture_to_a_report(empty_site, browse)


def test_from_a_capture_to_a_report_on_the_installed_wheel(tmp_path, browse):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=CHECKOUT,
        check=True,
    )
    with install(next(tmp_path.glob("*.whl")), tmp_path).serving("--demo") as site:
        go_from_a_capture_to_a_report(site, browse)


def test_a_git_url_installs_the_same_product(tmp_path):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    require("git")
    with install(f"git+{CHECKOUT.as_uri()}", tmp_path).serving("--demo") as site:
        assert site.client("author").get("drills/").json()["results"][0]["verdict"] == "passed"
        for path in (
            "/login/",
            "/static/fabricops/site.css",
            "/static/runbooks/chart.js",
            "/static/plotly/plotly.min.js",
        ):
            assert httpx.get(site.url + path).status_code == 200
