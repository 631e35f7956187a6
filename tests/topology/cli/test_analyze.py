import json

from tests.topology.cli.test_whatif import run
from topology.core.verdict import WORST_FIRST


def test_json_has_every_domain_worst_first(tmp_path):
    answer = json.loads(run(tmp_path, "analyze", "--json").stdout)
    verdicts = [row["verdict"] for row in answer["domains"]]
    assert (answer["healthy"]["verdict"], len(verdicts)) == ("healthy", 22)
    assert verdicts == sorted(verdicts, key=WORST_FIRST.index)
    assert (answer["domains"][0]["domain"], answer["domains"][0]["hosts_lost"]) == ("device:l0", 2)


def test_the_table_shows_the_worst_unless_all_are_asked_for(tmp_path):
    def rows(*options):
        return [
            line
            for line in run(tmp_path, "analyze", *options).stdout.splitlines()
            if line.startswith(("dev", "link"))
        ]

    assert len(rows()) == 20
    assert len(rows("--all")) == 22
