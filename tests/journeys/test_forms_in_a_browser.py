"""What a browser adds to a form: a note outlives a reload, and a double tap shows its secret."""

from playwright.sync_api import expect

from tests import world


def test_a_note_outlives_a_hold_and_a_double_tap_makes_one_token(empty_site, browse):
    author, approver = empty_site.client("author"), empty_site.client("approver")
    fabric = author.post(
        "fabrics/", json={"content": world.as_file(world.hall()).decode(), "filename": "hall.json"}
    )
    plan = {
        "targets": ["spine4"],
        "driver": "manual",
        "hypothesis": "It holds.",
        "abort_below": 0.5,
        "baseline_s": 1,
    }
    drill = author.post(
        "drills/", json={**plan, "fabric": fabric.json()["id"], "rollback_owner": "author"}
    )
    change = f"changes/{drill.raise_for_status().json()['change']}/"
    plan_hash = author.post(f"{change}submit/").raise_for_status().json()["plan_hash"]
    approver.post(f"{change}approve/", json={"plan_hash": plan_hash}).raise_for_status()
    run = author.post(f"{change}start/").raise_for_status().json()["id"]

    tab = browse(empty_site, "author")
    tab.goto(f"/runs/{run}/card/")
    tab.get_by_label("Note").fill("Port 3 is amber.")
    with tab.expect_navigation():
        approver.post(f"runs/{run}/hold/").raise_for_status()
    approver.post(f"runs/{run}/resume/").raise_for_status()
    expect(tab.get_by_label("Note")).to_have_value("Port 3 is amber.")

    tab.goto("/account/tokens/new/")
    tab.get_by_label("Name").fill("laptop")
    tab.get_by_role("button", name="Create").evaluate(
        "button => { button.click(); button.click(); }"
    )
    expect(tab.get_by_text("fo_").first).to_be_visible()
    tab.reload()
    expect(tab.get_by_text("shown only once")).to_be_visible()
    assert [token["name"] for token in author.get("tokens/").json()["results"]].count("laptop") == 1
