from playwright.sync_api import expect

FREEZE = {"name": "Launch <day>", "starts_at": "2100-01-01T00:00Z", "ends_at": "2100-01-02T00:00Z"}


def test_deleting_asks_first(demo_site, browse):
    period = demo_site.client("admin").post("periods/", json=FREEZE).json()["id"]
    tab, questions = browse(demo_site, "admin"), []
    tab.goto("/calendar/")
    button = tab.locator(f"form[action='/periods/{period}/delete/'] button")
    tab.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    button.click()
    tab.reload()
    assert questions == ["Delete Launch <day>? This cannot be undone."]
    tab.once("dialog", lambda dialog: dialog.accept())
    button.click()
    expect(button).to_have_count(0)
