"""lldpd on every device of the Clos, each in its own namespace."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lab.clos.network import HOST_LINKS, HOSTS, LEAVES, SPINES, UPLINKS, Network
from lab.processes import Daemon, LabError, find_program, output_of, wait_for

# The usual 30 s would make every wait that long.
CONFIGURATION = (
    "configure system hostname {device}.lab.example\n"
    "configure lldp tx-interval 1\nconfigure lldp tx-hold 60\n"
)


class Lldp(NamedTuple):
    network: Network
    folder: Path
    daemons: dict[str, Daemon]

    def show(self, device: str, what: str, form: str) -> str:
        lldpcli = [find_program("lldpcli"), "-u", f"{self.folder}/{device}.sock", "-f", form]
        return output_of("ip", *self.network.inside(device), *lldpcli, "show", what)

    def wait_until_heard(self) -> None:
        def is_heard() -> bool:
            try:
                heard = sum(
                    self.show(device, "neighbors", "keyvalue").count(".via=")
                    for device in self.daemons
                )
            except LabError:
                return False
            return heard == 2 * len([*UPLINKS, *HOST_LINKS])

        wait_for(is_heard, pause_s=0.5)

    def source_settings(self) -> dict[str, Any]:
        return {
            "lldpd": [*LEAVES, *SPINES],
            "transport": "prefix",
            "prefix": [find_program("ip"), *self.network.inside("{switch}")],
            "lldpd_socket": f"{self.folder}/{{switch}}.sock",
        }


@contextmanager
def lldp(network: Network, log: Path) -> Iterator[Lldp]:
    with ExitStack() as stack:
        # Not under the caller's folder: lldpd drops root, and must still reach its socket.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lldpd-")))
        folder.chmod(0o755)
        running = Lldp(network, folder, {})
        for device in (*SPINES, *LEAVES, *HOSTS):
            (folder / f"{device}.conf").write_text(CONFIGURATION.format(device=device))
            files = ["-u", f"{folder}/{device}.sock", "-O", f"{folder}/{device}.conf"]
            command = [
                find_program("ip"),
                *network.inside(device),
                find_program("lldpd"),
                "-d",
                *files,
            ]
            running.daemons[device] = stack.enter_context(Daemon(command, log))
        running.wait_until_heard()
        yield running
