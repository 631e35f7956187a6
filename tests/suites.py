"""Which tests `make test` leaves to `make test-system`. A test may also say so itself: `@pytest.mark.system`."""

import gc

import pytest

# They start whole products or other programs, make network namespaces, or talk to servers over HTTP.
SYSTEM_PATHS = (
    "tests/crash/",
    "tests/journeys/",
    "tests/lab/",
    "tests/upgrade/",
    "tests/drills/runbooks/drivers/",
    "tests/drills/runbooks/test_edited_connectors.py",
    "tests/drills/runbooks/test_queued_jobs.py",
    "tests/drills/telemetry/test_paging.py",
    "tests/drills/telemetry/test_prometheus.py",
    "tests/drills/tickets/test_ticket_",
    "tests/fabricops/accounts/test_single_sign_on.py",
    "tests/fabricops/audit/test_postgres.py",
    "tests/fabricops/server/test_backups.py",
    "tests/fabricops/server/test_hardening.py",
)
# These sweep every route, page, runbook, plan or order of moves, and each takes about half a minute or more.
SWEEPS = (
    "tests/drills/changes/test_agreement.py",
    "tests/drills/changes/test_any_sequence.py",
    "tests/topology/core/planner/test_against_brute_force.py",
    "tests/fabricops/web/test_lists.py::test_every_page_of_the_demo",
    "tests/drills/runbooks/test_saving_runbooks.py::test_every_shipped_runbook",
    "tests/fabricops/web/test_query_budgets.py::test_no_page_asks_more_queries",
    "tests/fabricops/web/test_routes.py::test_no_route_is_open_to_nobody",
    "tests/fabricops/web/test_schemathesis.py",
)
SYSTEM_FIXTURES = {"browse", "demo_site", "deployed", "production_site"}
QUICK_JOURNEY = "tests/journeys/test_drill_in_a_browser.py::test_from_a_capture_to_a_report"


def is_system(item):
    if item.nodeid == QUICK_JOURNEY:
        return False
    return item.nodeid.startswith(SYSTEM_PATHS + SWEEPS) or not SYSTEM_FIXTURES.isdisjoint(
        item.fixturenames
    )


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    # Before `-m` looks for the marks.
    for item in filter(is_system, items):
        item.add_marker(pytest.mark.system)
        if item.nodeid.startswith("tests/crash/"):
            # They look for rare races, so a wrong result once is the finding.
            item.add_marker(pytest.mark.flaky(reruns=1, only_rerun=["TimeoutError"]))
    yield
    # The longest test goes first, so that the other workers do not wait for it at the end.
    items.sort(key=lambda item: item.nodeid != QUICK_JOURNEY)


def pytest_collection_finish():
    # The collector would otherwise walk every module and test again and again, for a tenth of the run.
    gc.collect()
    gc.freeze()
    gc.set_threshold(100_000, 20, 100)
