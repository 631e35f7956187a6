"""How an InfiniBand fabric comes to have its routing, and what is answered until it does."""

import pytest
from bs4 import BeautifulSoup
from msgspec.structs import replace

from fabricops.common.errors import InputError
from tests import world
from tests.topology.core.capacity.test_tables import Routed
from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import capture, upload
from topology.core.formats import read_capture
from topology.models import Fabric, LiveSource
from topology.services import revisions
from topology.services.engines import engine_of
from topology.services.settings import save_settings
from topology.services.source_reads import read_source
from topology.services.sources import save_source
from topology.services.state import state_of

CAPTURE = rail_lab(units=4, rails=1, hosts=8, spines=8).ibnetdiscover()


def log(*engines):
    lines = [
        "OpenSM 3.3.23",
        *(f"osm_ucast_mgr_process: {each} tables configured on all switches" for each in engines),
    ]
    return "".join(f"Mar 03 09:15:00 123456 [7F3A16C0] 0x02 -> {line}\n" for line in lines)


def with_logs(*logs):
    return read_capture(
        [(CAPTURE.encode(), "hall.txt"), *((each.encode(), "opensm.log") for each in logs)]
    )


def routing_of(fabric):
    return engine_of(Fabric.objects.get(pk=fabric.pk).revision).fabric.routing


@pytest.mark.parametrize(
    ("engines", "routing"),
    [(["ar_updn"], "adaptive"), (["ar_ftree", "minhop"], "static"), (None, "not-stated")],
)
def test_the_logs_last_engine_gives_the_routing(engines, routing):
    assert with_logs(*([log(*engines)] if engines else [])).fabric.routing == routing


@pytest.mark.parametrize(
    ("logs", "cause"),
    [
        ([log()], "does not say"),
        ([log("chain")], "not known"),
        ([log("updn"), log("ar_updn")], "disagree"),
    ],
)
def test_a_log_that_does_not_settle_it_is_refused(logs, cause):
    with pytest.raises(InputError, match=cause):
        with_logs(*logs)


def test_a_log_alone_is_refused():
    with pytest.raises(InputError, match="Add a capture"):
        read_capture([(log("updn").encode(), "opensm.log")])


def test_the_answer_is_unknown_until_the_settings_state_it(people, api, page):
    client = api(people.admin)
    fabric = capture(people.author, CAPTURE)
    url = f"/api/v1/fabrics/{fabric.pk}/"

    def verdict():
        client.post(f"{url}confirm/")
        return client.get(f"{url}whatif/?fail=spine1").json()["impact"]["verdict"]

    assert verdict() == "unknown"
    assert (
        "under static routing"
        in page(people.author).get(f"/fabrics/{fabric.pk}/whatif/?fail=spine1").text
    )
    assert "State the routing" in client.get(f"{url}may-i/?targets=spine1").content.decode()
    for routing, expected in [("static", "drain-jobs"), ("adaptive", "degraded"), ("", "unknown")]:
        assert client.patch(url, {"routing": routing}).json()["routing"] == routing
        assert verdict() == expected


def test_the_ranking_says_how_each_static_rate_was_found(people, page):
    fabric = capture(people.author, rail_lab(units=2, rails=1, hosts=2, spines=2).ibnetdiscover())
    world.analysed(fabric.revision)
    client, url = page(people.author), f"/fabrics/{fabric.pk}/failures/"
    assert "of capacity, by routing tables" in client.get(url).text
    assert "<td>tables</td>" in client.get(f"{url}?like=device:spine1").text


def test_the_preview_asks_once_and_later_captures_keep_the_answer(people, page):
    browser = page(people.author)
    url = browser.post("/fabrics/import/", {"file": upload(CAPTURE)}).url
    assert "How is it routed?" in browser.get(url).text
    browser.post(url, {"name": "lab", "routing": "adaptive"})
    fabric = Fabric.objects.get()
    url = browser.post(f"/fabrics/{fabric.pk}/import/", {"file": upload(CAPTURE)}).url
    assert "How is it routed?" not in browser.get(url).text
    browser.post(url)
    assert routing_of(fabric) == "adaptive"


def test_a_later_import_states_it_by_a_log_or_a_field(people, api):
    fabric, client = capture(people.author, CAPTURE), api(people.author)
    url = f"/api/v1/fabrics/{fabric.pk}/revisions/"
    client.post(url, {"content": CAPTURE, "more_files": [{"content": log("ftree")}]})
    client.post(url, {"content": CAPTURE})
    assert routing_of(fabric) == "static"
    revision = client.post(url, {"content": CAPTURE, "routing": "adaptive"}).json()
    assert (routing_of(fabric), "added files say static" in revision["warnings"][-1]) == (
        "adaptive",
        True,
    )


def test_an_overlay_states_the_engine_and_later_captures_keep_it(people, page):
    fabric = capture(people.author, CAPTURE)
    world.add_overlay(people.author, fabric, "routing: static\nrouting_engine: updn\n")
    fabric = capture(people.author, CAPTURE, Fabric.objects.get())
    assert engine_of(fabric.revision).fabric.routing_engine == "updn"
    assert (
        "routes afresh" in page(people.author).get(f"/fabrics/{fabric.pk}/whatif/?fail=spine1").text
    )


def test_a_capture_that_was_stored_as_ecmp_is_not_stated(people):
    reading = with_logs()
    stored = replace(reading, fabric=replace(reading.fabric, routing="ecmp"))
    assert (
        routing_of(revisions.create_fabric(people.author, stored, "hall.txt").fabric)
        == "not-stated"
    )


def test_a_file_that_says_nothing_is_ecmp_until_the_fabric_is_said_to_be_infiniband(people):
    fabric = capture(people.author, world.hall())
    assert routing_of(fabric) == "ecmp"
    assert (
        routing_of(save_settings(people.admin, fabric, {"technology": "infiniband"}))
        == "not-stated"
    )


def test_the_page_and_the_api_follow_tables_on_a_stored_fabric(people, api, page):
    routed = Routed()
    fabric, browser = capture(people.author, routed.lab.ibnetdiscover()), page(people.author)
    url = f"/fabrics/{fabric.pk}/tables/"
    answer = api(people.author).post(f"/api/v1{url}", {"content": routed.dump()}).json()
    assert (answer["routes"]["gbps"], answer["modelled_gbps"]["low"], answer["problems"]) == (
        200,
        200,
        [],
    )
    del routed.ports[routed.spines[0]][routed.hosts[0]]
    assert (
        "spine0 has no way to gpu0:mlx5_0"
        in browser.post(url, {"file": upload(routed.dump())}).text
    )
    assert "no forwarding table" in browser.post(url, {"file": upload("hello")}).text


def test_a_sources_tables_are_shown_and_a_hole_leaves_the_fabric_in_doubt(
    people, page, monkeypatch, time
):
    routed = Routed()
    fabric = capture(people.author, routed.lab.ibnetdiscover())
    monkeypatch.setattr("topology.core.sources.command.output_of", lambda *_, **__: routed.dump())
    values = {
        "name": "routes",
        "fabric": fabric,
        "kind": "command",
        "settings": {"preset": "dump_fts"},
    }
    source = save_source(people.admin, LiveSource(), values)

    def doubts_after_a_read():
        time.advance(300)
        read_source(source.pk)
        return [doubt.code for doubt in state_of(fabric).doubts if doubt.code == "source"]

    assert (doubts_after_a_read(), LiveSource.objects.get().routes["gbps"]) == ([], 200)
    del routed.ports[routed.spines[0]][routed.hosts[0]]
    assert doubts_after_a_read() == ["source"]
    assert "Busiest links" in page(people.viewer).get(f"/fabrics/{fabric.pk}/tables/").text


def test_the_what_if_shows_storage_under_static_routing_too_while_none_is_stated(people, page):
    hall = world.hall() | {"routing": "not-stated"}
    for host in [device for device in hall["devices"] if device["role"] == "compute"][-8:]:
        host["role"] = "storage"
    fabric = capture(people.author, hall)
    shown = page(people.author).get(f"/fabrics/{fabric.pk}/whatif/?fail=spine1").text
    rows = [list(row.stripped_strings) for row in BeautifulSoup(shown, "html.parser").select("tr")]
    assert ["Storage, all hosts together", "3,200", "3,200", "2,800"] in rows
    assert ["The same, under static routing", "3,200", "3,200", "1,600"] in rows
    assert ["Storage", "50%", "50%"] in rows
