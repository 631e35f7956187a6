"""The drill's guide, on a real Prometheus that scrapes every 15 s. It takes real minutes, nearly all of them idle."""

import re
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from tests import servers
from tests.drills.telemetry.monitoring import backfill, prometheus
from tests.journeys.captures import OVERLAY, capture
from tests.journeys.guides import DESK, UNGUIDED, Guide
from tests.journeys.test_drill_in_a_browser import upload

SCRAPE_S = 15
HOSTS = ["gpu11", "gpu21", "gpu31", "gpu41"]
COUNTER = "node_infiniband_port_data_transmitted_bytes_total"
BYTES_PER_S = 25e9
LEVEL_UNDER_FAULT = 0.9


class Workload:
    """What each host has sent. Its rate changes in an instant."""

    def __init__(self):
        self.pace = (time.time(), 1e15, BYTES_PER_S)

    def sent(self, at):
        since, sent, rate = self.pace
        return sent + rate * (at - since)

    def run_at(self, level):
        now = time.time()
        self.pace = (now, self.sent(now), level * BYTES_PER_S)


@contextmanager
def watched(workload, folder):
    """Each host is scraped at a moment of its own, and has ten minutes of history."""
    past = range(int(time.time()) - 600, int(time.time()), SCRAPE_S)
    labels = 'device="mlx5_0",port="1"'
    history = [(at, workload.sent(at)) for at in past]
    backfill(
        folder, {f'{COUNTER}{{{labels},instance="{host}",job="node"}}': history for host in HOSTS}
    )
    with servers.http_server(
        lambda request: (200, f"{COUNTER}{{{labels}}} {workload.sent(time.time())}\n")
    ) as url:
        targets = [
            {"targets": [url.removeprefix("http://")], "labels": {"instance": host}}
            for host in HOSTS
        ]
        job = {"job_name": "node", "scrape_interval": f"{SCRAPE_S}s", "static_configs": targets}
        with prometheus(folder, scrape_configs=[job]) as address:
            yield address


def import_the_fabric(tab):
    UNGUIDED.press(tab, "Import that file")
    upload(tab, "hall.txt", capture(taken=time.asctime(time.gmtime())))
    UNGUIDED.press(tab, "Import")
    UNGUIDED.choose(tab, "How is it routed?", "adaptive")
    UNGUIDED.press(tab, "Save")
    UNGUIDED.press(tab, "Add racks and power")
    upload(tab, "power.yaml", OVERLAY)
    UNGUIDED.press(tab, "Continue")
    UNGUIDED.press(tab, "Save")
    expect(tab.get_by_role("link", name="See the failure domains")).to_be_visible()


def connect_prometheus(guide, tab, url):
    guide.press(tab, "Set-up")
    guide.press(tab, "Telemetry sources")
    guide.press(tab, "Add a Prometheus")
    guide.fill(tab, "Name", "site")
    guide.fill(tab, "URL", url)
    guide.press(tab, "Save")
    tab.wait_for_url("/sources/")
    guide.press(tab, "Fabrics")
    UNGUIDED.press(tab, "hall")
    guide.press(tab, "Status")
    guide.press(tab, "Triage")
    guide.press(tab, "Monitoring")
    guide.field(tab, "Prometheus").select_option(label="site")
    # The exporter here has no rates of links and only one direction.
    guide.field(tab, "Judge load").uncheck()
    guide.press(tab, "Save")
    expect(tab.locator("#throughput")).to_contain_text("It is scraped every 15 s")
    expect(tab.locator(".chart .scatterlayer .point").first).to_be_visible()
    guide.picture(tab, "monitoring", "h1", ".chart")


def submit_the_drill(guide, author):
    guide.press(author, "Changes")
    guide.press(author, "Plan a change")
    guide.press(author, "Run a drill", exact=False)
    guide.fill(author, "Targets", "spine2")
    guide.press(author, "Plan it")
    guide.press(author, "Submit for approval")
    expect(author.locator("#approvals")).to_contain_text("It needs 1 approval")


def approve(guide, approver):
    guide.press(approver, "Changes")
    guide.press(approver, "Inbox")
    UNGUIDED.press(approver, "spine2", exact=False)
    guide.press(approver, "Approve version 1")
    expect(approver.locator("h1")).to_contain_text("approved")
    approver.close()


def carry_out(guide, tab, workload):
    """As the technician, whose card has no chart to redraw."""
    # The page reloads when a request appears, which would cancel a press.
    expect(tab.locator("[data-prompt=apply]")).to_be_visible(timeout=240_000)
    guide.press(tab, "Technician's card")
    for purpose, label, level in (
        ("apply", "Note", LEVEL_UNDER_FAULT),
        ("undo", "The state that you read back", 1),
    ):
        prompt = tab.locator(f'[data-prompt="{purpose}"]')
        guide.field(prompt, label).fill("The ports are as asked.", timeout=240_000)
        workload.run_at(level)
        guide.press(prompt, "Done")
    result, hands = tab.get_by_role("link", name="See the result"), guide
    while True:
        expect(result.or_(tab.locator("[data-prompt=check]"))).to_be_visible(timeout=240_000)
        if result.is_visible():
            return guide.press(tab, "See the result")
        with tab.expect_navigation():
            hands.press(tab, "It is so")
        hands = UNGUIDED


def review(guide, author):
    guide.press(author, "Report")
    expect(author.locator("h1")).to_contain_text(re.compile("passed"))
    expect(author.locator(".chart .scatterlayer .point").first).to_be_visible()
    guide.picture(author, "drill-report", "h1", ".chart")
    guide.press(author, "Write the review")
    guide.fill(author, "Findings", "Throughput fell a little more than predicted.")
    guide.press(author, "Save")


def verify_the_bundle(guide, author, site):
    with author.expect_download() as download:
        guide.press(author, "Evidence bundle")
    bundle = site.folder / download.value.suggested_filename
    download.value.save_as(bundle)
    author.reload()
    digest = author.get_by_text(re.compile(f"^{bundle.stem.split('-')[-1]}[0-9a-f]+$")).inner_text()
    own = {"BUNDLE.zip": str(bundle), "DIGEST": digest}
    printed = servers.succeeds(site, *(own.get(word, word) for word in guide.command("verify")))
    assert "(as given)\nVerdict, recomputed: passed" in printed


def test_a_first_real_drill_passes_with_one_approval_and_no_timing_typed(
    empty_site, browse, tmp_path_factory
):
    workload = Workload()
    with Guide("drill") as guide:
        with watched(workload, tmp_path_factory.mktemp("prometheus")) as url:
            author = browse(empty_site, "admin", **DESK)
            import_the_fabric(author)
            connect_prometheus(guide, author, url)
            submit_the_drill(guide, author)
            approve(guide, browse(empty_site, "approver"))
            author.reload()
            guide.press(author, "Start for real")
            expect(author.get_by_role("button", name="Abort and roll back")).to_be_visible()
            carry_out(guide, author, workload)
        review(guide, author)
        verify_the_bundle(guide, author, empty_site)
    report = empty_site.client("author").get("drills/1/").json()
    assert (report["verdict"], report["simulated"], report["provenance"]) == (
        "passed",
        False,
        "measured",
    )
    assert round(report["recovery"]["degraded"]["level"], 1) == LEVEL_UNDER_FAULT
