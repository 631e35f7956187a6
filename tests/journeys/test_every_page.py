"""Each kind of page of the demo, in Chromium. `browse` also fails on a script error or a call to another host."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import resolve

from lab.crawl import crawl

PHONE = {"width": 390, "height": 800}


def one_address_for_each_view(tab):
    """The first that a link leads to, which has a query string where the view needs one."""
    found = {}
    for address, document in crawl(lambda address: tab.request.get(address).text()):
        if document.html:
            found.setdefault(resolve(urlsplit(address).path).route, address)
    return list(found.values())


@pytest.mark.parametrize(
    "options",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}],
    ids=["light", "dark phone"],
)
def test_no_page_has_a_serious_violation_or_is_wider_than_the_screen(demo_site, browse, options):
    tab, axe, problems = browse(demo_site, "admin", **options), Axe(), []
    pages = one_address_for_each_view(tab)
    assert len(pages) > 50 and any("/dashboard/link/?" in address for address in pages)
    for address in [
        *pages,
        "/fabrics/1/whatif/?fail=spine01",
        "/fabrics/1/map/?pod=pod01",
        "/login/",
    ]:
        tab.goto(address)
        tab.wait_for_function("() => !document.querySelector('.htmx-request')")
        found = axe.run(tab, options={"resultTypes": ["violations"]}).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        problems += [(address, each["id"], each["nodes"][0]["html"][:150]) for each in serious]
        if tab.evaluate("() => document.documentElement.scrollWidth > innerWidth"):
            problems.append((address, "too wide"))
    assert problems == []
