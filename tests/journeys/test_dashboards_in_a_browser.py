"""The demo's dashboards, from the fleet down to one cable."""

from playwright.sync_api import expect


def test_a_slow_rank_leads_down_to_its_cable_and_its_case(demo_site, browse):
    tab = browse(demo_site, "author", viewport={"width": 1200, "height": 800})

    def follow(name, panels):
        tab.get_by_role("link", name=name, exact=True).first.click()
        expect(tab.locator(".panel .status-simulated")).to_have_count(panels)
        expect(tab.locator(".panel .status-unsure:visible")).to_have_count(0)

    follow("Fabrics", panels=0)
    follow("Fleet dashboard", panels=1)
    expect(tab.locator("[data-panel-chart] .js-line")).to_be_visible()
    bar = tab.get_by_role("navigation", name="Main")
    assert bar.evaluate("bar => bar.offsetHeight < 60 && bar.scrollWidth <= innerWidth")
    follow("demo-hall", panels=6)
    follow("finetune", panels=4)
    expect(tab.get_by_role("row").filter(has_text="over its limit")).to_contain_text("gpu104")
    follow("gpu104", panels=2)
    expect(tab.get_by_role("row").filter(has_text="over its limit")).to_contain_text("port 3")
    tab.get_by_role("link", name="port 3").click()
    expect(tab.get_by_role("row", name="Receive errors")).to_contain_text("820")
    expect(tab.get_by_role("button", name="Draft: Cordon")).to_be_visible()
    tab.get_by_role("link", name="Replace the cable or optic").click()
    expect(tab.locator("[name=port]").first).to_have_value("link:gpu104:3")

    tab.keyboard.press("/")
    tab.keyboard.type("spine07\n")
    expect(tab.get_by_role("row").filter(has_text="over its limit")).to_contain_text("port 12")

    tab.context.set_offline(True)
    tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(tab.get_by_text("This panel could not be loaded")).to_be_visible()
    expect(tab.get_by_role("link", name="port 12")).to_be_hidden()
