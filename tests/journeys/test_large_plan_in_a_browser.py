"""A fabric too large for pages to compute on: real workers plan the waves and answer the gate."""

from playwright.sync_api import expect

from tests import world
from tests.journeys.test_firmware_in_a_browser import save_firmware_plan
from topology.services.answers import SMALL_FABRIC_LINKS


def test_a_plan_saves_itself_and_its_gate_fills_in(production_site, browse):
    hall = world.hall("large-hall", spines=32, leaves=40)
    assert len(hall["links"]) > SMALL_FABRIC_LINKS
    client = production_site.client("author")
    fabric = client.post("fabrics/", json={"content": world.as_file(hall).decode()}).json()["id"]
    author, statuses = browse(production_site, "author"), []
    author.on(
        "response", lambda reply: reply.request.method == "POST" and statuses.append(reply.status)
    )
    author.goto(f"/changes/new/?fabric={fabric}")
    save_firmware_plan(author)
    expect(author.locator("main")).to_contain_text("32 targets in 5 waves")
    assert statuses[-2:] == [202, 302]
    author.get_by_role("button", name="Submit for approval").click()
    expect(author.locator("h1")).to_contain_text("submitted")
    assert len(client.get("changes/", params={"fabric": fabric}).json()["results"]) == 1
