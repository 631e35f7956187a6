import re
from html import unescape

import pytest

from fabricops.common.errors import ConflictError
from tests import world
from tests.topology.core.formats.samples import SLURM
from tests.topology.steps import capture, hall_with, open_faults, with_insights
from topology.core.formats.writers import WRITERS
from topology.models import Fabric, Job
from topology.services import jobs, overlays
from topology.services.ranking import failures_like, grouped_failures
from topology.services.settings import save_settings
from topology.services.studies import ranked_failures

TABS = (
    "failures/",
    "",
    "findings/",
    "whatif/",
    "placement/",
    "faults/",
    "jobs/",
    "overlays/",
    "compare/",
    "history/",
)


@pytest.mark.parametrize("content", [world.hall(), SLURM], ids=["rated", "unrated"])
def test_every_page_opens_for_a_viewer_before_and_after_the_sweep(people, page, content):
    fabric, browser = capture(people.author, content), page(people.viewer)
    revision = fabric.revision.get_absolute_url()
    urls = [
        *(f"/fabrics/{fabric.pk}/{tab}" for tab in TABS),
        revision,
        f"{revision}lint/",
        "/fabrics/",
        "/live-sources/",
    ]
    assert {browser.get(url).status_code for url in urls} == {200}
    assert "Analysing: 0 of" in browser.get(urls[0], headers={"HX-Request": "true"}).text
    world.analysed(fabric.revision)
    assert {browser.get(url).status_code for url in urls} == {200}
    assert ("Some links have no rate" in browser.get(urls[0]).text) == (content == SLURM)


def test_the_ranking_takes_few_queries(fabric, people, page, django_assert_max_num_queries):
    browser = page(people.viewer)
    with django_assert_max_num_queries(13):
        assert len(browser.get(f"/fabrics/{fabric.pk}/failures/").context["page"]) < 20


def test_a_domain_page_explains_itself(fabric, people, page):
    world.add_overlay(
        people.author, fabric, "services: [{name: subnet-manager, instances: [{device: spine1}]}]"
    )
    browser = page(people.author)
    job = {
        "name": "train",
        "owner": "ml",
        "hosts": "gpu[01-32]",
        "pattern": "alltoall",
        "nccl_ib_timeout": 20,
    }
    browser.post(f"/fabrics/{fabric.pk}/jobs/new/", {**job, "communication_share": "30%"})
    text = browser.get(f"/fabrics/{fabric.pk}/domain/?name=ups:a").text
    for words in (
        "62.5%",
        "4,000 Gb/s over",
        "is at least 4,000",
        "1.60:1",
        "none left",
        "slowed",
        "Plan a drill",
    ):
        assert words in text
    assert (
        "The job stalls"
        in browser.get(f"/fabrics/{fabric.pk}/domain/?name=link:gpu01:1&outage_s=5").text
    )


def test_a_design_and_its_drift(fabric, people, page):
    browser, first = page(people.author), fabric.revision
    fabric = capture(people.author, hall_with({"leaf1:up1": {"gbps": 100}}), fabric)
    assert "slow-link (1)" in browser.get(f"/revisions/{fabric.newest.pk}/lint/").text
    assert "slow-link (1)" in browser.post(f"/revisions/{first.pk}/design/", follow=True).text
    for url, all_clear in (
        (f"/revisions/{fabric.newest.pk}/lint/?rule=", "No rule finds"),
        (f"/fabrics/{fabric.pk}/compare/?kind=", "No differences"),
    ):
        assert [
            len(browser.get(url + value).context["page"]) for value in ("", "slow-link", "firmware")
        ] == [1, 1, 0]
        assert all_clear not in browser.get(f"{url}firmware").text
    assert "100 Gb/s" in browser.get(f"/fabrics/{fabric.pk}/faults/").text
    assert "has no version 7" in browser.get(f"/fabrics/{fabric.pk}/compare/?actual=7").text
    browser.post(f"/revisions/{fabric.newest.pk}/design/")
    assert open_faults(fabric) == []


def test_a_correction_is_an_overlay_that_can_be_removed(fabric, people, page):
    browser, url = page(people.author), f"/fabrics/{fabric.pk}/overlays/"
    correction = {"pattern": "gpu0*", "role": "storage"}
    assert page(people.viewer).post(url, correction).status_code == 403
    assert "storage (9)" in browser.post(url, correction, follow=True).text
    overlay = fabric.overlays.get()
    assert b"gpu0*" in browser.get(f"/overlays/{overlay.pk}/download/").content
    assert "No file yet" in browser.post(f"/overlays/{overlay.pk}/remove/", follow=True).text


@pytest.mark.parametrize("to", WRITERS)
def test_downloads_are_the_same_in_page_and_api(fabric, people, page, api, to):
    route = f"/revisions/{fabric.revision.pk}/export/?to={to}"
    reply = page(people.viewer).get(route)
    assert reply.content == api(people.viewer).get(f"/api/v1{route}").content
    assert (reply["Content-Type"], b"gpu" in reply.content) == (WRITERS[to].content_type, True)


def test_placement_rules(fabric, people, page):
    url = f"/fabrics/{fabric.pk}/placement/?against=spine&pattern=alltoall&keep=100&nodes="
    assert "keeps its bandwidth in 4 of 4 leaf groups" in page(people.viewer).get(f"{url}8").text
    assert "does not have so many" in page(people.viewer).get(f"{url}33").text


def test_designs_are_compared_and_one_is_saved(people, page):
    url = (
        "/fabrics/design/?kind=leaf-spine&nodes=24&oversubscription=1:1,2:1&radix=12&gpus_per_node=1&gbps=400"
        "&core_oversubscription=1&routing=ecmp&nodes_per_rack=4&floor=75"
    )
    assert [each.switches for each in page(people.viewer).get(url).context["summaries"]] == [6, 4]
    assert (
        "not an oversubscription ratio" in page(people.viewer).get(url.replace("2:1", "two")).text
    )
    assert page(people.viewer).post(url, {"design": 1}).status_code == 403
    page(people.author).post(url, {"design": 1, "name": "next"})
    assert Fabric.objects.get(name="next").revision.counts["switches"] == 4


def test_a_remembered_placement_does_not_outlive_a_new_fault(fabric, people, page):
    browser, url = page(people.author), f"/fabrics/{fabric.pk}/"
    question = {"nodes": 32, "against": "spine", "pattern": "alltoall", "keep": "50%"}
    assert browser.get(f"{url}placement/", question).context["rules"]
    browser.post(f"{url}faults/new/", {"name": "device:leaf1"})
    assert browser.get(f"{url}placement/", question).context["rules"] == []


@pytest.mark.parametrize("tab", ["whatif/", "map/"])
def test_a_topology_that_is_old_or_in_doubt_is_never_healthy(fabric, people, page, time, tab):
    def verdict():
        text = page(people.viewer).get(f"/fabrics/{fabric.pk}/{tab}").text
        return re.search(r'class="lead".*?status-(\w+)', text, re.DOTALL)[
            1
        ], "Real changes wait" in text

    assert verdict() == ("good", False)
    time.advance(31 * 86400)
    assert verdict() == ("unsure", True)
    assert "stale</span>" in page(people.viewer).get("/fabrics/").text
    fabric = capture(people.author, world.hall(), fabric)
    assert verdict() == ("good", False)
    capture(people.author, hall_with({"leaf1:up1": {"b": "spine2", "b_port": "9"}}), fabric)
    assert verdict() == ("unsure", True)


def test_links_keep_a_name_with_a_comma_whole(fabric, people, page):
    world.add_overlay(
        people.author, fabric, "devices: [{name: spine1, needs: {rack: 'Row 1, [A]'}}]"
    )
    browser = page(people.viewer)
    text = browser.get(f"/fabrics/{fabric.pk}/domain/", {"name": "rack:Row 1, [A]"}).text
    links = re.findall(r'href="([^"]*\?fail=[^"]*)"', text)
    assert [browser.get(unescape(link)).context["answer"].failed for link in links] == [
        ["rack:Row 1, [A]"]
    ] * 2


def test_a_subnet_manager_that_stays_keeps_its_priority(fabric, people, page):
    services = (
        "services: [{name: subnet-manager, instances: [{device: spine1, priority: 9}, spine8]}]"
    )
    world.add_overlay(people.author, fabric, services)
    page(people.author).post(f"/fabrics/{fabric.pk}/subnet-managers/", {"devices": "spine[1-2]"})
    fabric.refresh_from_db()
    priorities = {name: each.priority for name, each in overlays.subnet_managers(fabric).items()}
    assert priorities == {"spine1": 9, "spine2": None}


def test_the_verdict_says_what_is_unknown(fabric, people, page):
    def what_if(fabric, **question):
        return page(people.viewer).get(f"/fabrics/{fabric.pk}/whatif/", question).text

    document = world.hall()
    document["links"].append({"a": "spine7", "a_port": "x", "b": "spine8", "b_port": "x"})
    text = what_if(capture(people.author, document), fail="spine[1-4]")
    assert "under the floor of 75%. A link has no rate, so bisection is unknown" in text
    world.add_overlay(people.author, fabric, "devices: [{name: 'gpu*', role: storage}]")
    assert "There is no compute host" in what_if(fabric)


def test_an_ended_job_cannot_be_saved_over(fabric, people, page, api):
    browser, values = (
        page(people.author),
        {"name": "train", "owner": "ml", "hosts": "gpu01", "pattern": "ring"},
    )
    opened_before_the_end = jobs.save_job(people.author, Job(fabric=fabric), values)
    pk, url = opened_before_the_end.pk, f"/fabrics/{fabric.pk}/jobs/{opened_before_the_end.pk}/"
    browser.post(f"/jobs/{pk}/end/")
    with pytest.raises(ConflictError, match="has ended"):
        jobs.save_job(people.author, opened_before_the_end, {"owner": "other"})
    assert "It ended at" in browser.get(url, follow=True).text
    assert (
        "has ended"
        in browser.post(url, {**values, "communication_share": "30%", "nccl_ib_timeout": 20}).text
    )
    assert api(people.author).patch(f"/api/v1/jobs/{pk}/", {"owner": "other"}).status_code == 409
    assert Job.objects.exclude(ended_at=None).get().owner == "ml"


@pytest.mark.parametrize("to", WRITERS)
def test_a_renamed_fabric_exports_under_its_new_name(fabric, people, page, to):
    save_settings(people.admin, fabric, {"name": "west"})
    reply = page(people.viewer).get(f"/revisions/{fabric.revision.pk}/export/?to={to}")
    assert "hall" not in reply["Content-Disposition"] + reply.text
    assert "west" in reply["Content-Disposition"] or to == "slurm"


def test_like_failures_are_one_row_that_opens_to_each_of_them(fabric, people, page):
    def ranking(**query):
        return page(people.viewer).get(f"/fabrics/{fabric.pk}/failures/", query)

    groups = list(ranking().context["page"])
    rows = [(group.title, group.effect) for group in groups]
    assert ("4 leaves", "cuts off 8 hosts") in rows
    assert ("8 spines", "leaves 87.5% of capacity") in rows
    assert "Each cuts off 8 hosts" in ranking().text
    members = [
        [each.name for each in ranking(like=group.first.name).context["page"]] for group in groups
    ]
    assert [len(names) for names in members] == [group.size for group in groups]
    everything = fabric.revision.analysis.results.values_list("name", flat=True)
    assert sorted(name for names in members for name in names) == sorted(everything)
    assert [group.size for group in ranking(kind="spine").context["page"]] == [8]
    assert len(ranking(export="csv").text.splitlines()) == 1 + len(everything)
    assert (
        ranking(like="nothing").status_code
        == ranking(like="nothing", export="csv").status_code
        == 400
    )


def test_a_failure_that_cuts_off_storage_too_is_not_like_the_others(fabric, people):
    leaves = ranked_failures(fabric.revision).filter(kind="leaf")
    odd = leaves.last()
    odd.result["figures"]["storage_lost"] = 2
    odd.save()
    effects = [group.effect for group in grouped_failures(leaves)]
    assert effects == ["cuts off 8 hosts", "cuts off 8 hosts and cuts off 2 storage hosts"]
    assert list(failures_like(leaves, odd.name)) == [odd]


def test_no_badge_is_green_on_a_stale_topology(fabric, people, page, time):
    world.add_overlay(
        people.author, fabric, "services: [{name: subnet-manager, instances: [spine1, spine2]}]"
    )
    fabric.refresh_from_db()
    with_insights(world.analysed(fabric.revision).fabric)
    placement = "placement/?against=spine&pattern=alltoall&keep=50&nodes=8"
    tabs = [
        *TABS,
        placement,
        "domain/?name=spine3",
        "dashboard/capacity/",
        "may-i/?targets=spine3&wait=1",
    ]
    urls = ["/", "/fabrics/", "/dashboard/", *(f"/fabrics/{fabric.pk}/{tab}" for tab in tabs)]

    def green():
        browser = page(people.viewer)
        texts = {url: browser.get(url).text.split('id="first-steps"')[0] for url in urls}
        return [url for url, text in texts.items() if "status-good" in text]

    assert len(green()) >= 4
    time.advance(31 * 86400)
    assert green() == []
