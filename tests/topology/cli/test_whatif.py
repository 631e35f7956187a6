import json

import pytest
from click.testing import CliRunner

from fabricops.cli import file_commands
from tests.topology.core.capacity.samples import leaf_spine_cables, wired
from topology.core.formats.writers import write_json


def run(tmp_path, command, *options, cables=None):
    path = tmp_path / "fabric.json"
    path.write_text(write_json(wired(cables or leaf_spine_cables())))
    return CliRunner().invoke(file_commands, [command, str(path), *options])


def test_json_has_the_figures_and_their_explanation(tmp_path):
    answer = json.loads(run(tmp_path, "whatif", "--fail", "device:s0", "--json").stdout)
    assert (answer["verdict"], answer["bisection_gbps"]) == (
        "drain-jobs",
        {"low": 200, "high": 200},
    )
    assert answer["explanation"]["cut"]["gbps"] == 200


def test_the_floor_moves_the_verdict(tmp_path):
    assert (
        "Verdict: degraded"
        in run(tmp_path, "whatif", "--fail", "device:s0", "--floor", "50%").stdout
    )


def test_the_table_names_the_slow_link(tmp_path):
    lines = run(tmp_path, "whatif", "--slow", "link:s0:1=10").stdout.splitlines()
    assert [line.split()[-1] for line in lines if line.startswith("ECMP is limited by")] == [
        "link:l0:3"
    ]


def test_an_unroutable_fabric_points_to_detours(tmp_path):
    chain = [("h0", "l0", 100), ("l0", "l1", 100), ("l1", "s0", 100), ("h1", "l1", 100)]
    assert "detours" in run(tmp_path, "whatif", cables=chain).stderr


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--fail", "device:s9"], "device:s9"),
        (["--slow", "link:l0:3"], "link:DEVICE:PORT=GBPS"),
        (["--slow", "link:l0:3=fast"], "link:DEVICE:PORT=GBPS"),
        (["--slow", "link:l0:3=0"], "link:l0:3"),
        (["--floor", "most"], "most"),
    ],
)
def test_a_wrong_option_is_refused_by_name(tmp_path, options, named):
    result = run(tmp_path, "whatif", *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert named in result.stderr
