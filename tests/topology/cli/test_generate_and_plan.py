import json

import pytest
from click.testing import CliRunner

from fabricops.cli import file_commands


def run(*arguments):
    return CliRunner().invoke(file_commands, arguments)


@pytest.fixture
def hall(tmp_path):
    path = tmp_path / "hall.json"
    path.write_text(run("generate", "rail-optimised", "--nodes", "128", "--json").stdout)
    return str(path)


def test_a_generated_fabric_can_be_planned(hall):
    plan = json.loads(run("plan", hall, "--targets", "spine*", "--floor", "80%", "--json").stdout)
    assert (len(plan["waves"]), plan["waves"][0]) == (6, ["spine01", "spine02", "spine03"])
    assert plan["details"][0]["impact"]["bisection_share"] == 13 / 16


def test_the_table_shows_the_canary_and_the_bound(hall):
    output = run("plan", hall, "--targets", "spine[01-07]", "--fail", "spine16", "--canary").stdout
    assert "1 (canary)" in output
    assert "3 waves (the fewest possible), 90 minutes." in output


def test_a_refused_leaf_points_to_the_flag(hall):
    result = run("plan", hall, "--targets", "su1-leaf1")
    assert result.exit_code == 1
    assert "su1-leaf1 can never go" in result.stderr
    assert "--empty-hosts" in result.stderr
    assert "gpu[001-032]" in run("plan", hall, "--targets", "su1-leaf1", "--empty-hosts").stdout


def test_designs_are_compared_side_by_side():
    arguments = "generate", "leaf-spine", "--nodes", "20", "--compare", "2:1"
    assert run(*arguments).stdout.splitlines()[0].split() == ["Oversubscription", "1:1", "2:1"]
    assert [
        design["leaves"] for design in json.loads(run(*arguments, "--json").stdout)["designs"]
    ] == [5, 4]


def test_an_impossible_design_is_refused():
    result = run("generate", "leaf-spine", "--nodes", "400")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "larger radix" in result.stderr
