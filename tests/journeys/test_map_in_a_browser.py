"""Failing things on the map, by mouse and by keyboard, and stepping through a change's waves."""

import re

from playwright.sync_api import expect


def test_failures_are_clicked_and_waves_are_stepped_through(demo_site, browse):
    tab = browse(demo_site, "author")
    tab.goto("/fabrics/1/")
    verdict, out = tab.locator("#map-verdict"), tab.locator("button.failed")
    tab.get_by_label("fails it in the model").check()
    tab.get_by_role("button", name="spine01").click()
    expect(verdict).to_contain_text("93.8%")
    expect(tab.get_by_role("button", name="spine01")).to_be_focused()
    tab.keyboard.press("ArrowRight")
    tab.keyboard.press("Enter")
    expect(verdict).to_contain_text("87.5%")
    tab.go_back()
    expect(out).to_have_text(["✕ spine01"])

    tab.get_by_role("link", name="pod01").click()
    tab.get_by_role("button", name="gpu001").click()
    expect(tab).to_have_url(re.compile(r"/fabrics/1/\?fail=spine01&device=gpu001$"))
    tab.get_by_label("fails it in the model").check()
    tab.get_by_role("table").get_by_role("button").first.click()
    expect(verdict).to_contain_text("1 host loses a port")

    tab.get_by_label("Find a device or link").fill("SPINE07")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(re.compile(r"device=spine07$"))
    tab.get_by_role("table").get_by_role("button").first.click()
    expect(tab.get_by_role("link", name="Replace the cable or optic")).to_be_visible()

    tab.goto("/changes/")
    tab.get_by_role("link", name="Firmware 3.12 on every spine").click()
    tab.get_by_role("link", name="Step through the waves on the map").click()
    expect(out).to_have_count(1)
    tab.get_by_role("link", name="Next wave").click()
    expect(tab.get_by_role("heading", name="Wave 2 of")).to_be_visible()
    expect(out).to_have_count(3)
    expect(verdict).to_contain_text("81.2%")
    tab.get_by_role("link", name="Previous wave").click()
    expect(out).to_have_count(1)
