"""SQLite lets one writer in at a time, and so hides these races."""

from pathlib import Path

from tests import servers

PROGRAM = (
    "from django.core.management import call_command; call_command('migrate', verbosity=0);"
    "from tests.fabricops.audit.races import main; main()"
)


def test_the_chain_the_feed_and_repeated_writes_hold_under_races(tmp_path):
    with servers.postgres() as database:
        site = servers.Site(
            tmp_path, DATABASE_URL=database, PYTHONPATH=str(Path(__file__).parents[3])
        )
        done = site.command("shell", "--command", PROGRAM)
    assert "all held" in done.stdout, done.stderr
