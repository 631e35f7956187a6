"""The command driver and the command source, through a real sshd."""

import pytest

from fabricops.common.calls import DriverError
from lab.ssh import sshd
from tests import world
from tests.drills.runbooks.drivers.contract import Bench, DeviceContract
from tests.drills.runbooks.drivers.rigs import FileSwitch, cable, order, started, switch
from tests.drills.runbooks.drivers.test_templates import reading
from topology.core.sources.command import COMMAND
from topology.core.sources.kind import SourceFabric


@pytest.fixture(scope="module")
def ssh():
    with started(sshd()) as settings:
        yield settings


class TestOverSsh(DeviceContract):
    @pytest.fixture
    def bench(self, ssh, tmp_path):
        device, both = FileSwitch(tmp_path), order("isolate", cable(port="1"), cable(port="2"))
        return Bench(lambda: device.driver(ssh=ssh), both, lambda: bool(device.down()))


def test_each_word_arrives_as_it_was_written(ssh):
    words = ["two words", "$HOME", "a;b", "it's", "*", ""]
    driver = reading(
        ["printf", "<%s>", *words, "{device}"], "device", {"ssh": ssh | {"host": "{device}"}}
    )
    assert driver.read(order("show", switch("127.0.0.1"))).output == "".join(
        f"<{w}>" for w in [*words, "127.0.0.1"]
    )


def test_nothing_is_sent_to_a_host_whose_key_is_not_known(ssh, tmp_path):
    driver = FileSwitch(tmp_path).driver(ssh=ssh | {"known_hosts_file": str(tmp_path / "no hosts")})
    with pytest.raises(DriverError, match="Host key verification failed"):
        driver.snapshot(order("isolate", cable()))


def test_a_live_source_reads_a_capture_over_it(ssh, tmp_path):
    (tmp_path / "the hall.json").write_bytes(world.as_file(world.hall()))
    settings = {f"ssh_{name}": value for name, value in ssh.items()}
    settings |= {"preset": "other", "command": ["cat", str(tmp_path / "the hall.json")]}
    assert (
        len(COMMAND.read(COMMAND.parse(settings), SourceFabric("hall")).capture.fabric.links) == 64
    )
    with pytest.raises(DriverError, match="Host key verification failed"):
        COMMAND.read(
            COMMAND.parse(settings | {"ssh_known_hosts_file": str(tmp_path / "none")}),
            SourceFabric("hall"),
        )
