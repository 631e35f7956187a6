"""What the last release stored opens whole with today's code: its database in place, and its backup elsewhere."""

import json
import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from lab.processes import CHECKOUT
from tests.programs import require, unavailable
from tests.servers import Site, postgres, succeeds
from tests.upgrade import rows

RELEASE = "22380f8"
FILLING = Path(__file__).with_name("filling.py")


def run_python(site, code):
    return json.loads(succeeds(site, "shell", "--no-imports", "--command", code))


@pytest.fixture(scope="module")
def released_code(tmp_path_factory):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    archive = subprocess.run(
        [require("git"), "archive", RELEASE], cwd=CHECKOUT, capture_output=True
    )
    if archive.returncode:
        unavailable(f"git cannot give the commit {RELEASE}: {archive.stderr.decode()}")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def new_site(tmp_path_factory):
    """`new_site(engine)` is a site of today's code, with an empty database."""
    with ExitStack() as servers:

        def on(engine):
            database = (
                {"DATABASE_URL": servers.enter_context(postgres())}
                if engine == "postgresql"
                else {}
            )
            return Site(tmp_path_factory.mktemp("site"), PYTHONPATH=str(CHECKOUT), **database)

        yield on


@pytest.fixture(scope="module")
def filled(released_code, new_site):
    """`filled(engine)` is the site that the release has filled and backed up there, and what it said."""

    @cache
    def on(engine):
        site = new_site(engine)
        released = Site(site.folder)
        released.environment = site.environment | {"PYTHONPATH": str(released_code)}
        succeeds(released, "migrate")
        succeeds(released, "demo")
        facts = run_python(released, f"import runpy; runpy.run_path({str(FILLING)!r})")
        assert facts["code"] == str(released_code)
        facts_file = site.folder / "facts.json"
        facts_file.write_text(json.dumps(facts))
        backup = site.folder / "backup.gz"
        succeeds(released, "backup", backup)
        return SimpleNamespace(
            site=site, facts_file=facts_file, backup=backup, rows=rows.rows_of(site), **facts
        )

    return on


@pytest.fixture(
    scope="module",
    params=["sqlite-migrated", "sqlite-restored", "postgresql-migrated", "postgresql-restored"],
)
def upgraded(request, filled, new_site):
    engine, way = request.param.split("-")
    stored = filled(engine)
    if way == "restored":
        site = new_site(engine)
        succeeds(site, "restore", stored.backup)
    else:
        site = stored.site
        succeeds(site, "migrate")
    # Before any use, which changes them.
    rows_now = rows.rows_of(site)
    code = f"import json; from tests.upgrade.opening import use; print(json.dumps(use({str(stored.facts_file)!r})))"
    found = run_python(site, code)
    return SimpleNamespace(
        stored=stored, site=site, is_restored=way == "restored", rows=rows_now, **found
    )


@pytest.fixture
def stored(upgraded):
    return upgraded.stored


def test_the_release_stored_something_of_each_kind(stored):
    def values(table, column):
        return {row[column] for row in stored.rows[table].values()}

    assert values("topology_fabric", "has_design") == {True, False}
    assert values("topology_fault", "origin") == {"reported", "drift"}
    assert values("changes_change", "state") >= {
        "submitted",
        "approved",
        "running",
        "closed",
        "cancelled",
    }
    assert values("runbooks_action", "state") >= {"applied", "undone"}
    assert len(stored.bundles) >= 3
    assert len(stored.addresses) > 150


def test_every_row_is_still_there(stored, upgraded):
    intentions = (
        [rows.INTENDED, rows.INTENDED_BY_A_RESTORE] if upgraded.is_restored else [rows.INTENDED]
    )
    losses = list(rows.losses(stored.rows, upgraded.rows, *intentions))
    assert not losses, "\n".join(
        ["If a migration means to do this, say so in INTENDED in rows.py.", *losses[:40]]
    )


def test_each_change_is_linked_to_its_run(stored, upgraded):
    links = {
        (row["change_id"], row["run_id"]) for row in upgraded.rows["changes_change_runs"].values()
    }
    assert links >= {
        (row["id"], row["run_id"])
        for row in stored.rows["changes_change"].values()
        if row["run_id"]
    }


def test_plans_keep_their_hashes_and_their_approvals(stored, upgraded):
    assert upgraded.plan_hashes == stored.plan_hashes
    assert upgraded.approvers == stored.approvers


def test_the_approved_change_starts_and_completes(upgraded):
    assert upgraded.approved_change == {"state": "completed", "actions": ["undone"]}


def test_what_an_admin_overrode_stays_overridden(upgraded):
    codes = ["capacity", "freeze", "jobs", "maintenance-window", "service", "unlisted-jobs"]
    # Its feeds are known only for the spines. No admin has seen that finding, so none overrode it.
    assert upgraded.objections == {"blocking": ["inventory"], "overridden": codes}


def test_the_run_that_had_devices_out_brings_them_back(upgraded):
    assert upgraded.live_run == {
        "state": "aborted" if upgraded.is_restored else "completed",
        "actions": ["undone"],
    }


def test_bundles_verify_against_the_digests_of_that_time(stored, upgraded):
    for pk, digest in stored.bundles.items():
        assert "Intact" in succeeds(upgraded.site, "verify", f"bundle-{pk}.zip", "--digest", digest)


def test_the_audit_chain_still_has_its_head_of_that_time(stored, upgraded):
    assert "is intact" in succeeds(upgraded.site, "checkaudit", "--head", stored.audit_head)


def test_the_old_token_and_login_open_every_address_and_page(upgraded):
    assert upgraded.failing_addresses == {}
    assert upgraded.failing_pages == {}


def test_the_comparison_allows_additions_and_what_is_intended_and_nothing_else():
    before = {"job": {1: {"name": "A", "hosts": "h1"}, 2: {"name": "B", "hosts": "h2"}}}
    grown = {"job": {key: row | {"new": 0} for key, row in before["job"].items()}, "alias": {1: {}}}
    assert list(rows.losses(before, grown)) == []
    changed = {"job": {1: {"name": "a"}}}
    assert list(rows.losses(before, changed)) == [
        "job 1: name is 'a', not 'A'",
        "job 1: hosts is gone",
        "job 2 is gone",
    ]
    intended = {"job": lambda row: {"name": "a"} if row["name"] == "A" else None}
    assert list(rows.losses(before, changed, intended)) == []
