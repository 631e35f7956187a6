import re
from html import unescape

import pytest

from tests import world
from tests.topology.steps import capture
from topology.services import faults


def cells(response, state):
    return [
        unescape(name)
        for name in re.findall(rf'value="([^"]*)"[^>]* class="{state}[ "]', response.text)
    ]


@pytest.fixture
def show(fabric, people, page):
    browser = page(people.viewer)
    return lambda **query: browser.get(f"/fabrics/{fabric.pk}/map/", query, follow=True)


def test_a_click_that_is_asked_to_fails_a_thing_and_the_next_puts_it_back(show):
    failed = show(fail="spine1", pick="device:spine2", click="fail")
    assert failed.request["QUERY_STRING"] == "fail=spine%5B1-2%5D&click=fail"
    assert cells(failed, "failed") == ["device:spine1", "device:spine2"]
    assert "At least 75% of the designed" in failed.text
    assert cells(show(fail="spine[1-2]", pick="device:spine1", click="fail"), "failed") == [
        "device:spine2"
    ]
    assert len(cells(show(also="ups:a"), "failed")) == 3


def test_a_click_opens_a_device_and_fails_nothing(show):
    opened = show(fail="spine1", pick="device:leaf3")
    assert opened.request["QUERY_STRING"] == "fail=spine1&device=leaf3"
    assert set(cells(opened, "failed")) == {"device:spine1", "link:leaf3:up1"}
    assert "/dashboard/link/?name=link%3Aleaf3%3Aup2" in opened.text


def test_a_click_opens_the_page_of_a_link_or_a_domain(show, fabric, people, page):
    link = f"/fabrics/{fabric.pk}/dashboard/link/?name=link%3Aleaf3%3Aup2"
    assert show(pick="link:spine2:3").redirect_chain == [(link, 303)]
    clicked = page(people.viewer).get(
        fabric.get_absolute_url(), {"pick": "spine2:3"}, headers={"HX-Request": "true"}
    )
    assert clicked["HX-Redirect"] == link
    assert "If ups:a fails" in show(pick="ups:a").text


def test_it_finds_a_device_or_a_link_and_the_failures_stay(show):
    assert show(fail="spine1", find=" LEAF3 ").request["QUERY_STRING"] == "fail=spine1&device=leaf3"
    assert show(find="pu07").request["QUERY_STRING"] == "device=gpu07"
    assert show(find="leaf3:up2").request["PATH_INFO"].endswith("/dashboard/link/")
    several = show(fail="spine1", find="eaf")
    assert several.context["found"] == [f"device:leaf{number}" for number in range(1, 5)]
    assert "?pick=device%3Aleaf2&amp;fail=spine1" in several.text


def test_a_present_fault_shows_at_once_and_no_click_puts_it_back(show, fabric, people):
    assert cells(show(), "fault") == []
    fault = faults.report_fault(people.author, fabric, "device:spine5")
    assert (
        cells(show(), "fault")
        == cells(show(fail="spine5", pick="device:spine5", click="fail"), "fault")
        == ["device:spine5"]
    )
    faults.clear_fault(people.author, fault)
    assert cells(show(), "fault") == []


@pytest.mark.parametrize("field", ["fail", "pod", "device", "pick", "also", "find", "slow"])
def test_an_unknown_name_is_refused_by_name_and_no_figures_are_shown(show, field):
    response = show(**{field: "<nowhere>"})
    assert response.status_code == 400
    assert "&lt;nowhere&gt;" in response.text
    assert "Bisection" not in response.text


def test_names_stay_text_and_can_be_clicked(people, page):
    name, document = '<b>"a,b" [1]', world.hall("odd")
    document["devices"].append({"name": name, "role": "spine"})
    document["links"].append({"a": name, "a_port": "1", "b": "leaf1", "b_port": "x", "gbps": 100})
    browser, url = page(people.viewer), f"/fabrics/{capture(people.author, document).pk}/map/"
    for place in ({}, {"pod": "(no pod)"}, {"device": name}):
        text = browser.get(url, place).text
        assert '<b>"a' not in text
        value = unescape(re.search(r'value="(device:&lt;[^"]*)"', text)[1])
        assert value in cells(
            browser.get(url, {**place, "pick": value, "click": "fail"}, follow=True), "failed"
        )
    assert "↓" in re.findall(r">(.)</button>", browser.get(url, {"pod": "(no pod)"}).text)


def test_the_api_has_each_level(fabric, people, api):
    def ask(**query):
        return api(people.viewer).get(
            f"/api/v1/fabrics/{fabric.pk}/map/", {"fail": "ups:a", **query}
        )

    whole = ask().json()
    assert (whole["impact"]["bisection_share"], whole["fabric"]["pods"][0]["uplink_share"]) == (
        0.625,
        0.625,
    )
    row = ask(pod="(no pod)").json()["pod"]["matrices"][0]["rows"][0]
    assert [cell["state"] for cell in row["cables"]] == ["failed"] * 3 + ["intact"] * 5
    assert ask(device="gpu01").json()["device"]["ports"][0]["neighbour"] == "leaf1"
    assert ask(device="nowhere").status_code == 400


def test_the_only_card_of_a_fabric_without_pods_leads_to_its_dashboard(fabric, people, page):
    browser = page(people.viewer)
    text = browser.get(f"/fabrics/{fabric.pk}/map/", {"pod": "(no pod)"}).text
    address = re.search(r'href="([^"]*)">Its\s+dashboard', text)[1]
    assert browser.get(address).status_code == 200
