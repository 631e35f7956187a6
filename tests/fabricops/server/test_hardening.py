import httpx

from tests.servers import Site


def test_the_deployment_check_is_clean_behind_a_proxy_and_only_there(tmp_path):
    check = ("check", "--deploy", "--fail-level", "WARNING")
    behind = Site(tmp_path, FABRICOPS_BEHIND_HTTPS_PROXY="1").command(*check)
    assert (behind.returncode, behind.stderr) == (0, "")
    assert "security.W012" in Site(tmp_path).command(*check, "--tag", "security").stderr


def test_a_setting_that_cannot_be_read_is_named(tmp_path):
    done = Site(tmp_path, FABRICOPS_ALLOWED_DESTINATIONS="::1, 127.0.0.1/8").command("checkaudit")
    assert (
        done.stderr
        == "Error: FABRICOPS_ALLOWED_DESTINATIONS cannot be read: 127.0.0.1/8 has host bits set\n"
    )


def test_pages_errors_and_static_files_carry_the_policy(demo_site):
    for path in ("/login/", "/nowhere/", "/api/v1/runs/", "/static/fabricops/icon.svg"):
        assert "script-src 'self'" in httpx.get(demo_site.url + path).headers[
            "Content-Security-Policy"
        ].split("; ")


def test_a_chart_and_the_api_docs_draw_under_the_policy(demo_site, browse):
    """`browse` fails the test on any violation."""
    tab = browse(demo_site, "author")
    tab.goto("/runs/1/")
    tab.locator("[data-chart] .scatterlayer .trace").first.wait_for()
    tab.goto("/api/v1/docs/")
    tab.locator(".opblock-summary").first.click()
    tab.locator(".responses-wrapper").wait_for()
