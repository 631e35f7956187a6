import json
import random

import msgspec
import pytest
from click.testing import CliRunner

from drills.telemetry.cli import command
from drills.telemetry.core.tools import MAX_BYTES, TOOL_FORMATS, ToolReport, read_tool_output
from fabricops.common.errors import InputError
from tests.drills.telemetry.tools import samples
from tests.drills.telemetry.tools.samples import BY_FORMAT, read, read_or_none

EACH = pytest.mark.parametrize(
    ("format", "text"), BY_FORMAT, ids=[format for format, _ in BY_FORMAT]
)
ODD = [
    "",
    "\n",
    " ",
    '"',
    ",",
    ":",
    "nan",
    "-1",
    "0",
    "1e999",
    "9" * 5000,
    "²",
    "N/A",
    "0x",
    "[" * 2000,
    "İ",
]


def test_every_format_has_a_sample():
    assert {format for format, _ in BY_FORMAT} == set(TOOL_FORMATS)


@EACH
def test_each_is_recognised_and_reads_the_same_from_windows_and_from_its_stored_text(format, text):
    report = read(text)
    windows = read_tool_output("\r\n".join([*text.splitlines(), ""]).encode("utf-16"), "saved.txt")
    assert report.format == format
    for other in (windows, read(report.text)):
        assert msgspec.structs.replace(other, text=report.text) == report


@EACH
def test_damage_gives_a_report_that_can_be_stored_or_a_refusal(format, text):
    dice = random.Random(text)
    for _ in range(100):
        damaged = text
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(damaged) + 1)
            piece = dice.choice([*ODD, dice.choice(BY_FORMAT)[1][: dice.randrange(200)]])
            damaged = damaged[:at] + piece + damaged[at + dice.choice([0, 1, 4, 40]) :]
        if report := read_or_none(damaged, dice.choice([None, format])):
            assert (
                msgspec.json.decode(msgspec.json.encode(report), type=ToolReport).health
                == report.health
            )


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (samples.NCCL_JSON, "hunter2"),
        (samples.NCCL_JSON.partition("hunter2")[0] + "hunter2", "hunter2"),
        (samples.NCCL + samples.NCCL_JSON, "hunter2"),
        (samples.DB_CSV, "5ec2e7"),
        (samples.PERFQUERY + "Mkey:......0x5ec2e7\n", "5ec2e7"),
        ("$ perfquery -y 0x5ec2e7 9 2\n" + samples.PERFQUERY, "5ec2e7"),
        ("+ export HF_TOKEN=hunter2\n" + samples.NCCL, "hunter2"),
    ],
    ids=range(7),
)
def test_secrets_are_not_kept(text, secret):
    assert secret in text
    assert secret.encode() not in msgspec.json.encode(read(text))


@pytest.mark.parametrize(
    ("content", "format", "cause"),
    [
        (b" \n", None, "is empty"),
        (b"\x1f\x8b\x08\0\0", None, "not a text file"),
        (b"Dear all", None, "not the output of a known tool"),
        (b"Dear all", "ibstat", "nothing in it is output of ibstat"),
        (b"\n" * 1_000_001, None, "over the limit"),
    ],
    ids=range(5),
)
def test_refusals_name_the_file_and_the_cause(content, format, cause):
    with pytest.raises(InputError, match=f"a.log.*{cause}"):
        read_tool_output(content, "a.log", format)


def test_too_many_bytes_are_refused():
    with pytest.raises(InputError, match="over the limit"):
        read_tool_output(bytes(MAX_BYTES + 1), "a.log")


def test_the_command_reads_standard_input_and_can_fail_a_script():
    answer = CliRunner().invoke(command, ["-", "--json"], input=samples.NCCL)
    assert json.loads(answer.stdout)["summary"]["rows"] == 3
    outputs = (samples.sminfo("0xa1"), samples.sminfo("0x0"), samples.NCCL_ROWS)
    assert [
        CliRunner().invoke(command, ["-", "--check"], input=text).exit_code for text in outputs
    ] == [0, 3, 4]
