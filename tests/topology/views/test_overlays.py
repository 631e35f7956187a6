import pytest

from tests.topology.steps import upload
from topology.models import Overlay
from topology.services import overlays
from topology.services.engines import engine_of

SIDES = "Hostname,Rack,PDU A,UPS A,PDU B,UPS B\nleaf1,r1,pa,u1,pb,u1\nleaf2,r2,pa,u1,pb,u1\n"


@pytest.fixture
def browser(people, page):
    return page(people.author)


def send(browser, fabric, text, **values):
    return browser.post(
        f"/fabrics/{fabric.pk}/overlay/", {"file": upload(text, "site.csv"), **values}
    ).url


def needs(fabric, device):
    fabric.refresh_from_db()
    return engine_of(fabric.revision).fabric.devices_by_name[device].needs


def test_the_power_chain_is_shown_before_anything_is_stored(browser, fabric):
    url = send(browser, fabric, SIDES)
    shown = browser.get(url).text
    assert "power:pa ← ups:u1" in shown and "leaf[1-2]" in shown
    assert not Overlay.objects.exists()
    browser.post(url)
    assert needs(fabric, "leaf1")["power"] == ("pa", "pb")


def test_rows_for_other_devices_are_listed_and_can_be_skipped(browser, fabric):
    url = send(browser, fabric, f"{SIDES}printer,r1,pa,u1,,\n")
    assert "line 4: printer" in browser.get(url).text
    assert (browser.post(url).status_code, Overlay.objects.count()) == (400, 0)
    assert browser.post(url, {"skip_unknown": "on"}).status_code == 302


@pytest.mark.parametrize(("choice", "rack"), [("", None), ("nothing", ("r2",))])
def test_a_file_of_the_same_name_replaces_the_earlier_one_blanks_included(
    browser, fabric, people, choice, rack
):
    overlays.add_overlay(people.author, fabric, SIDES.encode(), "site.csv")
    browser.post(send(browser, fabric, SIDES.replace("r2", ""), replaces=choice))
    assert needs(fabric, "leaf2").get("rack") == rack


def test_an_ambiguous_file_can_be_mended_by_choosing_its_columns(browser, fabric):
    url = send(browser, fabric, "Hostname,PDU A,PDU B,Feed\nleaf1,pa,pb,north\nleaf2,pa,pb,south\n")
    assert "pa is fed by south here" in browser.get(url).text
    assert browser.get(f"{url}columns/").context["form"]["power_b"].value() == "3"
    browser.post(f"{url}columns/", {"device": "1", "power_a": "2", "power_b": "3"})
    browser.post(url)
    assert needs(fabric, "leaf2") == {"power": ("pa", "pb")}
