"""Test now reads through a connector, and changes nothing."""

from drills.runbooks.services.connectors import run_due_tests, save_connector
from tests.drills.runbooks.controller import ISOLATE

REBOOT = {**ISOLATE, "undo": None, "needs": "written-approval"}
BENCHMARK = {"per": "device", "read": {"path": "/benchmark/{device}"}}


def test_it_only_reads_and_says_what_failed(people, fabric, controller, api, page):
    connector = controller.connect(
        people, operations={"isolate": ISOLATE, "reboot": REBOOT, "load": BENCHMARK}
    )
    client, route = api(people.admin), f"/api/v1/connectors/{connector.pk}/"
    assert api(people.author).post(f"{route}test/").status_code == 403
    assert client.post(f"{route}test/").json()["is_being_tested"]
    run_due_tests()
    (found,) = client.get(route).json()["test_results"]
    assert (found["subject"], found["ok"], controller.calls) == (
        "isolate on spine1",
        True,
        ["state"],
    )

    controller.refuses.add("state")
    page(people.admin).post("/connectors/ufm/test/")
    run_due_tests()
    assert "HTTP 404" in page(people.admin).get("/connectors/").text


def test_testing_nothing_is_no_pass_and_an_edit_forgets_the_result(people, fabric, controller, api):
    connector = controller.connect(people, operations={"load": BENCHMARK})
    api(people.admin).post(f"/api/v1/connectors/{connector.pk}/test/")
    run_due_tests()
    connector.refresh_from_db()
    assert [each["ok"] for each in connector.test_results] == [False]
    save_connector(people.admin, connector, {"settings": {**connector.settings, "parallel": 2}})
    connector.refresh_from_db()
    assert (connector.tested_at, connector.test_results) == (None, [])
