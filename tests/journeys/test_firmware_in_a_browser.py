"""Firmware on every spine, in which a link that fails between waves makes the gate hold the next one."""

from playwright.sync_api import expect

from tests import world

PLAN = {
    "Title": "Firmware 3.14",
    "Hypothesis": "Throughput holds.",
    "Targets": "spine*",
    "Prechecks": "No open incident.",
    "Success measures": "Each spine runs 3.14.",
    "Abort threshold": "40%",
    "Rollback steps": "Boot the old image.",
    "Sampling step (s)": "0.1",
    "Baseline lasts (s)": "1",
    "Fault lasts (s)": "0.5",
    "Hold (s)": "0.6",
    "Data is stale after (s)": "120",
}
PHONE = {"viewport": {"width": 390, "height": 700}}


def save_firmware_plan(author):
    author.get_by_text("Timing and stability").click()
    for label, value in PLAN.items():
        author.get_by_label(label, exact=True).fill(value)
    author.get_by_label("Run it as").select_option("simulator")
    author.get_by_label("Class", exact=True).select_option("firmware")
    author.get_by_role("button", name="Save the plan").click()


def test_a_link_that_fails_between_waves_holds_the_next(demo_site, browse):
    document = world.as_file(world.hall("firmware-hall")).decode()
    fabric = demo_site.client("author").post("fabrics/", json={"content": document}).json()["id"]
    author = browse(demo_site, "author")
    author.goto(f"/fabrics/{fabric}/")
    author.get_by_role("link", name="Plan a change").click()
    author.get_by_role("link", name="write the whole plan yourself").click()
    save_firmware_plan(author)
    expect(author.locator("main")).to_contain_text("8 targets in 5 waves")
    author.get_by_role("button", name="Submit for approval").click()
    expect(author.locator("h1")).to_contain_text("submitted")

    approver = browse(demo_site, "approver", **PHONE)
    approver.goto("/inbox/")
    approver.get_by_role("link", name="Firmware 3.14").click()
    expect(approver.get_by_role("link", name="Go to the approval")).to_be_in_viewport()
    assert approver.locator(".table-responsive:has(.waves)").evaluate(
        "box => box.scrollWidth <= box.clientWidth"
    )
    approver.get_by_role("button", name="Approve version 1").click()
    expect(approver.locator("h1")).to_contain_text("approved")

    author.reload()
    author.get_by_role("button", name="Start the rehearsal").click()
    expect(author.locator("[data-prompt=decision]")).to_contain_text("Wave 1 of 5 is done")
    approver.goto(f"/fabrics/{fabric}/faults/new/?name=link:leaf1:up1")
    approver.get_by_role("button", name="Report").click()
    expect(approver.get_by_role("button", name="Clear")).to_be_visible()
    author.get_by_role("button", name="Go on").click()
    expect(author.locator("h1")).to_contain_text("holding")
    expect(author.locator("#run-now")).to_contain_text("Wave 2 capacity")
    expect(author.locator("#run-now")).to_contain_text("Nothing")

    approver.goto(author.url + "card/")
    expect(approver.get_by_role("button", name="Abort and roll back")).to_be_in_viewport()
    assert approver.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    approver.goto(f"/fabrics/{fabric}/faults/")
    approver.get_by_role("button", name="Clear").click()

    author.get_by_role("link", name="See the result").click()
    expect(author.locator("main")).to_contain_text("8 of 8 targets done")
    author.get_by_role("link", name="Close", exact=True).click()
    author.get_by_label("Outcome").select_option(index=1)
    author.get_by_role("button", name="Close change").click()
    expect(author.locator("h1")).to_contain_text("success")
