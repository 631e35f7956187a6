from pathlib import Path

from django.core.management import call_command

COMMITTED = Path(__file__).parents[3] / "docs" / "openapi.yaml"


def test_the_committed_schema_is_current(tmp_path):
    call_command("spectacular", "--fail-on-warn", file=tmp_path / "openapi.yaml")
    is_current = (tmp_path / "openapi.yaml").read_text() == COMMITTED.read_text()
    assert is_current, "Run `make schema`."


def test_the_docs_page_loads_nothing_from_elsewhere(people, page):
    docs = page(people.viewer).get("/api/v1/docs/").text
    assert "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js" in docs
    assert "//" not in docs


def test_any_user_is_served_the_schema(people, api):
    assert (
        b"/api/v1/changes/by-ticket/{ticket}/" in api(people.viewer).get("/api/v1/schema/").content
    )
