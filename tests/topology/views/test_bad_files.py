"""A truncated, empty or wrong file gets a message that names the cause, and stores nothing."""

import gzip

import pytest

from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import stored, upload
from topology.models import Upload

WHOLE = rail_lab().ibnetdiscover()
BAD = {
    "empty": ("", "is empty"),
    "truncated": (WHOLE[: len(WHOLE) // 3], "truncated"),
    "truncated gzip": (gzip.compress(WHOLE.encode())[:200], "truncated gzip"),
    "wrong": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_in_pages_and_the_api(fabric, people, page, api, content, cause):
    before, browser, client = stored(), page(people.author), api(people.author)
    for url in ("/fabrics/import/", f"/fabrics/{fabric.pk}/import/"):
        reply = browser.post(url, {"file": upload(content)})
        [message] = reply.context["form"].non_field_errors()
        assert (reply.status_code, message.startswith("capture.txt"), cause in message) == (
            400,
            True,
            True,
        )
    for route in ("", "preview/", f"{fabric.pk}/revisions/", f"{fabric.pk}/revisions/preview/"):
        reply = client.post(
            f"/api/v1/fabrics/{route}", {"file": upload(content)}, format="multipart"
        )
        assert (reply.status_code, reply.json()["detail"]) == (400, message)
    assert (stored(), Upload.objects.count()) == (before, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), ("devices: [{name: spine1,", "line"), ("a: 1", "nothing to add")],
)
def test_as_an_overlay(fabric, people, page, api, content, cause):
    before = stored()
    for reply in (
        page(people.author).post(
            f"/fabrics/{fabric.pk}/overlay/", {"file": upload(content, "racks.yaml")}
        ),
        api(people.author).post(
            f"/api/v1/fabrics/{fabric.pk}/overlays/", {"content": content, "filename": "racks.yaml"}
        ),
    ):
        assert (reply.status_code, cause in reply.text, "racks.yaml" in reply.text) == (
            400,
            True,
            True,
        )
    assert stored() == before
