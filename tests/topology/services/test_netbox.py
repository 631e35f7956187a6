import pytest

from fabricops.common import clock
from tests.topology.core.formats.netbox_stand_in import Site, serving
from tests.topology.steps import capture, open_faults
from topology.core.formats.fabric_file import to_document
from topology.models import Fabric, LiveSource
from topology.services import revisions, source_reads
from topology.services.engines import engine_of

URL = "/api/v1/netbox-sources/"


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("FABRICOPS_TOKEN_NETBOX", "nbt_key.secret")
    site = Site()
    site.edge, site.top = site.device("edge", "Leaf switch"), site.device("top", "Spine")
    for number in range(1, 11):
        site.link(site.device(f"n{number}", "GPU server"), "ib0", site.edge, f"{number}")
    site.link(site.edge, "33", site.top, "1")
    with serving(site) as url:
        site.values = {
            "name": "dc1",
            "url": url,
            "token_variable": "FABRICOPS_TOKEN_NETBOX",
            "every_minutes": 60,
        }
        yield site


@pytest.fixture
def read(site, people, api):
    """Reads the source now, and gives its fabric."""
    pk = api(people.admin).post(URL, site.values).json()["id"]

    def read_now():
        assert api(people.author).post(f"{URL}{pk}/read/").status_code == 202
        source_reads.read_source(pk)
        return Fabric.objects.first()

    return read_now


def test_an_unchanged_result_verifies_and_a_changed_one_revises(site, read, time, woken):
    assert read().revision.counts["links"] == 11
    time.advance(3599)
    source_reads.wake_due_sources()
    assert woken == []
    time.advance(1)
    source_reads.wake_due_sources()
    source_reads.read_source(woken[0][1])
    fabric = Fabric.objects.get()
    assert (fabric.revision.number, fabric.verified_at) == (1, clock.now())
    site.link(site.edge, "34", site.top, "2")
    assert (read().revision.number, read().revision.counts["links"]) == (2, 12)


@pytest.mark.parametrize(
    ("token", "path", "cause"),
    [
        ("wrong", "", "token was refused"),
        ("", "", "is not set"),
        ("old-style", "/moved", "it redirects"),
    ],
)
def test_a_failure_shows_on_the_fabric_and_verifies_nothing(
    site, read, people, page, time, monkeypatch, token, path, cause
):
    verified_at = read().verified_at
    settings = LiveSource.objects.get().settings
    time.advance(60)
    with monkeypatch.context() as patch:
        patch.setenv("FABRICOPS_TOKEN_NETBOX", token)
        LiveSource.objects.update(settings=settings | {"url": site.values["url"] + path})
        fabric = read()
    assert fabric.verified_at == verified_at
    for url in (fabric.get_absolute_url(), "/live-sources/"):
        assert cause in page(people.viewer).get(url).text
    LiveSource.objects.update(settings=settings)
    assert read().sources.get().error == ""


def test_as_the_design_it_never_clears_what_a_capture_showed(site, read, people, time):
    fabric = read()
    document = to_document(engine_of(fabric.revision).fabric)
    document["links"][0]["gbps"] = 100
    verified_at = capture(people.author, document, fabric).verified_at
    time.advance(60)
    assert read().verified_at == verified_at
    site.link(site.edge, "34", site.top, "2")
    fabric = read()
    assert (fabric.revision.number, fabric.newest.number, len(open_faults(fabric))) == (3, 2, 2)


def test_beside_a_design_from_elsewhere_it_is_stored_but_not_used(site, read, people):
    fabric = read()
    first = fabric.revision
    fabric = capture(people.author, to_document(engine_of(first).fabric), fabric)
    used = revisions.withdraw_capture(people.author, first)
    site.link(site.edge, "34", site.top, "2")
    fabric = read()
    assert (fabric.revision, fabric.newest, fabric.revisions.count()) == (
        used.revision,
        used.newest,
        3,
    )


def test_only_an_admin_sets_the_address_and_only_a_named_token(site, people, api, page):
    assert api(people.approver).post(URL, site.values).status_code == 403
    assert page(people.approver).post("/live-sources/new/netbox/", site.values).status_code == 403
    for wrong in (
        {"token_variable": "SECRET_KEY"},
        {"url": "netbox"},
        {"every_minutes": 1, "every_s": "1s"},
    ):
        assert api(people.admin).post(URL, site.values | wrong).status_code == 400
        assert (
            page(people.admin).post("/live-sources/new/netbox/", site.values | wrong).status_code
            == 400
        )
    assert page(people.admin).post("/live-sources/new/netbox/", site.values).status_code == 302
    source = LiveSource.objects.get()
    assert api(people.approver).patch(f"{URL}{source.pk}/", {"site": "other"}).status_code == 403
    edited = (
        api(people.admin).patch(f"{URL}{source.pk}/", {"site": "other", "every_minutes": 7}).json()
    )
    assert (edited["site"], edited["url"], edited["every_minutes"]) == (
        "other",
        site.values["url"],
        7,
    )
    assert api(people.admin).delete(f"{URL}{source.pk}/").status_code == 204
