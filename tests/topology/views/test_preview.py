import pytest

from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import UNCLEAR_PLAN, stored, upload
from topology.models import Fabric, Upload
from topology.services import uploads
from topology.services.engines import engine_of


@pytest.fixture
def browser(people, page):
    return page(people.author)


def send(browser, *files, url="/fabrics/import/", **values):
    return browser.post(
        url, {"file": list(files) or upload(rail_lab().ibnetdiscover()), **values}
    ).url


def test_nothing_is_stored_until_save(browser):
    url = send(
        browser,
        upload(rail_lab().ibnetdiscover().replace("\nCa", "\nwhat is this\nCa", 1)),
        name="lab",
    )
    shown = browser.get(url)
    assert [shown.context["preview"].summary[key] for key in ("hosts", "switches", "links")] == [
        8,
        6,
        24,
    ]
    assert "gpu[01-08]" in shown.text and "what is this" in shown.text
    assert not any(stored())
    assert (
        browser.post(url, {"name": "lab"}).url
        == Fabric.objects.get(name="lab").revision.get_absolute_url()
    )
    assert (Upload.objects.count(), Fabric.objects.get().technology) == (0, "infiniband")


def test_corrections_show_at_once_and_carry_over(browser):
    url = send(browser)
    assert "matches no device" in browser.post(url, {"pattern": "oss*", "role": "storage"}).text
    for pattern in ("gpu[07-08]", "gpu01"):
        browser.post(url, {"pattern": pattern, "role": "storage"})
    assert (
        browser.post(f"{url}undo/", follow=True).context["preview"].summary["roles"]["storage"] == 2
    )
    browser.post(url, {"name": "lab"})
    url = send(browser, url=f"/fabrics/{Fabric.objects.get().pk}/import/")
    assert "no differences" in browser.get(url).text
    assert "Nothing has changed since version 1" in browser.post(url, follow=True).text
    revision = Fabric.objects.get().revision
    assert (revision.number, revision.counts["roles"]["storage"]) == (1, 2)


def test_two_captures_are_two_planes_and_one_alone_is_then_partial(browser):
    planes = [
        upload(rail_lab(first_guid=guid).ibnetdiscover(), f"{guid}.txt")
        for guid in (0x1000, 0x9000)
    ]
    browser.post(send(browser, *planes), {"name": "lab"})
    fabric = Fabric.objects.get()
    assert {"plane:1", "plane:2"} <= engine_of(fabric.revision).failures.domains
    assert (fabric.revision.counts["hosts"], fabric.revision.counts["links"]) == (8, 48)
    assert (
        "only 24 of the 48 links"
        in browser.get(send(browser, url=f"/fabrics/{fabric.pk}/import/")).text
    )


def test_unclear_columns_are_asked_for(browser):
    url = send(browser, upload(UNCLEAR_PLAN, "plan.csv"))
    columns = browser.get(url).url
    assert "3: Nach" in browser.get(columns).text
    assert "Still unclear" in browser.post(columns, {"a": "1"}).text
    assert browser.post(columns, {"a": "1", "a_port": "2", "b": "3", "b_port": "4"}).url == url
    browser.post(url)
    assert Fabric.objects.get(name="plan").revision.counts["links"] == 4


def test_an_unclear_inventory_keeps_its_columns_for_later_captures(browser):
    browser.post(send(browser))
    pk = Fabric.objects.get().pk
    preview = send(
        browser,
        upload("Gerät,Schrank\nspine1,r1\nspine2,r2\n", "racks.csv"),
        url=f"/fabrics/{pk}/overlay/",
    )
    assert browser.post(browser.get(preview).url, {"device": "1", "rack": "2"}).url == preview
    assert browser.post(preview).status_code == 302
    browser.post(send(browser, url=f"/fabrics/{pk}/import/"))
    revision = Fabric.objects.get().revision
    assert (revision.number, "rack:r2" in engine_of(revision).failures) == (2, True)


def test_a_name_that_is_taken_can_be_changed_on_the_preview(fabric, browser):
    url = send(browser, name="hall")
    assert "already a fabric named hall" in browser.post(url, {"name": "hall"}).text
    assert browser.post(url, {"name": "other"}).status_code == 302


def test_an_upload_is_private_and_does_not_stay(browser, people, page, time):
    url = send(browser)
    assert page(people.admin).get(url).status_code == 404
    time.advance(uploads.KEEP_S + 1)
    fresh = send(browser)
    uploads.expire_uploads()
    assert (browser.get(url).status_code, browser.get(fresh).status_code) == (302, 200)
    browser.post(f"{fresh}discard/")
    assert Upload.objects.count() == 0


def test_back_after_saving_says_that_the_preview_is_closed(browser):
    capture = send(browser)
    browser.post(capture, {"name": "lab"})
    racks = upload("devices: [{name: gpu01, needs: {rack: r1}}]", "racks.yaml")
    inventory = send(browser, racks, url=f"/fabrics/{Fabric.objects.get().pk}/overlay/")
    browser.post(inventory)
    for url in (capture, f"{capture}columns/", inventory, f"{inventory}columns/"):
        assert "That preview is closed" in browser.get(url, follow=True).text
