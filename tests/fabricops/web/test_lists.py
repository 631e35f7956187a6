import csv
import io
import re

from django.urls import reverse

from drills.changes.models import Change
from fabricops.accounts.models import User
from fabricops.web import pages
from lab.crawl import crawl
from tests import world


def table_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_every_page_of_the_demo_opens_and_every_list_exports_all_its_rows(demo, page):
    client, exported = page(User.objects.get(username="admin")), []

    def fetch(address):
        response = client.get(address, follow=True)
        assert response.status_code == 200, address
        return response.content.decode()

    for address, document in crawl(fetch):
        if pager := document.select_one("nav[aria-label=Pages]"):
            count = int(re.search(r"of ([\d,]+)", pager.text)[1].replace(",", ""))
            link = pager.find("a", string="Export as CSV")["href"]
            shown = client.get(address, follow=True)
            path = shown.request["PATH_INFO"]
            if shown.context.get("is_grouped"):
                count = sum(group.size for group in shown.context["page"].paginator.object_list)
            assert len(table_of(client.get(path + link))) == count, address
            exported.append(address)
    assert {"/changes/", "/drills/", "/events/", "/slos/", "/people/", "/runbooks/"} <= set(
        exported
    )


def test_an_export_keeps_the_filter_and_its_text_cannot_become_a_formula(people, fabric, page):
    wanted = world.draft(people, fabric, title="=HYPERLINK(1)")
    world.draft(people, fabric, title="Another")
    [row] = table_of(page(people.viewer).get("/changes/?q=hyperlink&export=csv"))
    assert (row["id"], row["title"], row["simulated"]) == (str(wanted.pk), "'=HYPERLINK(1)", "yes")
    assert row["window_start"] == wanted.window_start.isoformat(timespec="seconds")


def test_a_filter_that_is_not_understood_shows_why_and_lists_nothing(people, fabric, page):
    world.draft(people, fabric)
    response = page(people.viewer).get("/changes/?state=aproved&export=csv")
    assert "not one of the available choices" in response.text
    assert list(response.context["page"]) == []


def test_an_export_past_the_limit_is_refused(people, fabric, page, monkeypatch):
    monkeypatch.setattr(pages, "MAX_EXPORTED_ROWS", 1)
    world.draft(people, fabric)
    assert (
        len(table_of(page(people.viewer).get("/changes/?export=csv")))
        == Change.objects.count()
        == 1
    )
    world.draft(people, fabric)
    assert page(people.viewer).get("/changes/?export=csv").status_code == 400


def test_an_edit_page_shows_the_objects_history(people, page):
    client, team = (
        page(people.admin),
        {"name": "network", "function": "network", "contact": "#network"},
    )
    assert "History" not in client.get("/teams/new/").text
    client.post("/teams/new/", team)
    assert "Created network" in client.get("/teams/1/").text


def test_a_filter_with_no_match_does_not_say_that_there_is_no_data(people, fabric, page):
    client = page(people.admin)
    for name in (
        "changes",
        "templates",
        "drills",
        "runs",
        "alerts",
        "baselines",
        "tool-outputs",
        "rules",
        "slos",
    ):
        assert (
            "Nothing matches this filter"
            in client.get(reverse(name), {"fabric": fabric.pk, "name": "x"}).text
        ), name
        assert "Nothing matches this filter" not in client.get(reverse(name)).text, name
