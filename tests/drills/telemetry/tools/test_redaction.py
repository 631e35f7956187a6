"""The secrets here are made up, and joined from parts so that no scanner takes them for real."""

import socket

import pytest

from drills.telemetry.core.tools.redaction import without_secrets
from tests.drills.telemetry.tools import samples

BODY = "a1B2c3D4e5" * 4


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("cloning with {}", "ghp_" + BODY[:36]),
        ("key id {} in use", "AKIA" + "A1B2" * 4),
        ("aws_secret_access_key = {}", BODY),
        ("fetching https://ci:{}@git.example/repo", "hunter2"),
        ("slurm said {}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("posting to {}", "xoxb-" + "1234-5678-abcdef0123456789"),
        ("> Authorization: Bearer {}", "hunter2"),
        ("curl -H 'X-Api-Key: {}' there", "hunter2"),
        ("login --password {} --verbose", "hunter2"),
        ('{{"client_secret": "{}"}}', "hunter 2"),
        ("export DB_PASSWORD='{}'", "two hunters"),
        ("wandb_api_key: {}", "hunter2"),
        ("logged in with {}", "hf_" + BODY[:34]),
        ("using {}", "fo_" + BODY + "abc"),
        ("-----BEGIN OPENSSH PRIVATE" + " KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----", BODY),
        ("-----BEGIN RSA PRIVATE" + " KEY-----\nProc-Type: 4,ENCRYPTED\n\n{}", BODY),
    ],
    ids=range(16),
)
def test_the_usual_shapes_go_and_nothing_is_asked_of_anyone(line, secret, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    text = without_secrets(f"before\n{line.format(secret)}\nafter = 1\n")
    assert (secret[:6] in text, secret[-6:] in text) == (False, False)
    assert (text.startswith("before\n"), text.endswith("\nafter = 1\n")) == (True, True)


@pytest.mark.parametrize(
    "text",
    [
        samples.NCCL,
        samples.PERFQUERY,
        "GUID 0x0002c90300a1b2c3 at commit 9f2c4e1a7b3d5f60718293a4b5c6d7e8f9012345",
        'tokens_per_second: 1200, "max_tokens": 4096, "token": 5, ms/token: 12.5',
        "rx_vport_rdma_unicast_packets: 123456789012345678901234",
    ],
    ids=range(5),
)
def test_measurements_and_names_stay(text):
    assert without_secrets(text) == text
