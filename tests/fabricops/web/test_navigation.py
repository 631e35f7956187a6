import re
from html import unescape

import pytest

from topology.models import Fabric


def links(response, opening):
    """The labels and addresses in the list or bar that has this in its opening tag."""
    found = re.search(rf"{opening}.*?</(ul|nav)>", response.text, re.DOTALL)
    pairs = (
        re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>\s*([^<]*?)\s*</a>', found[0]) if found else []
    )
    return {label: unescape(address) for address, label in pairs}


def current(response):
    return re.findall(r'<a [^>]*aria-current="[^>]*>\s*([^<]*?)\s*</a>', response.text)


def test_the_menu_has_six_entries_and_the_rest_is_one_step_further_in(fabric, people, page):
    browser = page(people.admin)
    menu = links(browser.get("/"), 'id="menu-entries"')
    assert list(menu) == ["Fabrics", "Changes", "Drills", "Health", "Records", "Set-up"]
    reached = set()
    for label, address in menu.items():
        landing = browser.get(address)
        assert current(landing)[0] == label
        reached.update(re.findall(r'href="/([^"]*)/"', landing.text))
    further = (
        "dashboard runs calendar inbox templates triage slos alerts rules baselines tool-outputs records events "
        "runbooks policies people connectors sources live-sources connections webhooks api/v1/docs"
    )
    assert set(further.split()) <= reached
    assert "/webhooks/" not in page(people.author).get("/set-up/").text


def test_a_fabric_has_six_tabs_and_each_page_shows_where_it_is(fabric, people, page):
    Fabric.objects.update(technology="infiniband")
    browser = page(people.author)
    tabs = links(browser.get(fabric.get_absolute_url()), 'aria-label="This fabric"')
    assert list(tabs) == ["Map", "Status", "Risks", "Jobs", "Inventory", "History"]
    further = [
        (tab, label, address)
        for tab, first in tabs.items()
        for label, address in links(browser.get(first), 'aria-label="Pages of this tab"').items()
    ]
    assert len(further) == 18
    for tab, label, address in further:
        assert current(browser.get(address)) == ["Fabrics", tab, label]


def test_a_fabric_opens_on_its_map_and_may_i(fabric, people, page):
    opened = page(people.viewer).get(fabric.get_absolute_url())
    assert 'id="map"' in opened.text
    assert "May I take out" in opened.text


@pytest.mark.parametrize("query", ["kind=ups", "export=csv", "revision=1"])
def test_a_released_link_to_the_ranking_leads_to_it(fabric, people, page, query):
    assert (
        page(people.viewer).get(f"/fabrics/{fabric.pk}/?{query}").url
        == f"/fabrics/{fabric.pk}/failures/?{query}"
    )
