"""Checks of an InfiniBand subnet: the balance of its routes, and its managers."""

import re
from typing import Any

from drills.runbooks.core.balance import ROUTES, judge_balance
from drills.runbooks.core.driver import Order, Readout
from drills.runbooks.drivers.command.runner import Runner
from drills.runbooks.drivers.common.placeholders import places
from drills.runbooks.drivers.common.safeguards import Safeguard
from fabricops.common.calls import Deadline, DriverError
from topology.core.capacity.engine import Engine
from topology.core.capacity.tables import Routes
from topology.core.formats import read_bytes
from topology.core.formats.infiniband.forwarding import read_tables
from topology.core.formats.infiniband.managers import MANAGER, STATES
from topology.core.formats.reading import InputFile
from topology.core.spellings import full_guid

STOP, MASTERS, STANDBYS = "stop-subnet-manager", "sm-masters", "sm-standbys"
_RECORD = re.compile(r"\bLID\.+(\d+)\s.*?\bGUID\.+(0x[0-9a-f]+)\s.*?\bSMState\.+(\d)", re.DOTALL)


# The balance of InfiniBand's routes, for a connector whose `routes` runs `dump_fts`.


class Forwarding:
    """The cables are discovered with the tables, so that both are of one moment."""

    def __init__(self, runner: Runner, dump: list[str], discover: list[str]) -> None:
        self.runner, self.dump, self.discover = runner, dump, discover

    @classmethod
    def of(cls, runner: Runner) -> "Forwarding | None":
        commands = runner.beside(ROUTES, "dump_fts", "ibnetdiscover")
        return cls(runner, *commands) if commands else None

    def describe(self, order: Order) -> list[str]:
        values = places(order, "once", is_reading=True)["all"]
        return [f"read: {self.runner.show(words, values)}" for words in (self.discover, self.dump)]

    def before(self, order: Order, deadline: Deadline) -> dict[str, Any]:
        return {"alltoall_gbps": self._follow(order, deadline).gbps}

    def read(self, order: Order, deadline: Deadline) -> Readout:
        return judge_balance(self._follow(order, deadline), order.before.get("alltoall_gbps"))

    def _follow(self, order: Order, deadline: Deadline) -> Routes:
        values = places(order, "once", is_reading=True)["all"]
        capture, dump = (
            self.runner.listing(words, values, deadline).encode()
            for words in (self.discover, self.dump)
        )
        return Engine(read_bytes(capture, "ibnetdiscover").fabric).follow(
            read_tables([InputFile(dump, "dump_fts")])
        )


# The subnet managers, for a connector whose `sm-masters` runs `saquery SMIR`.


class Managers(Safeguard):
    """As a safeguard, it keeps the only live manager from being stopped."""

    def __init__(self, runner: Runner, listing: list[str], sminfo: list[str]) -> None:
        self.runner, self.listing, self.ask = runner, listing, [*sminfo, "{lid}"]

    @classmethod
    def of(cls, runner: Runner) -> "Managers | None":
        commands = runner.beside(MASTERS, "saquery", "sminfo")
        return cls(runner, *commands) if commands else None

    def describe(self, order: Order) -> list[str]:
        values = places(order, "once", is_reading=True)["all"]
        return [
            f"read: {self.runner.show(words, {**values, 'lid': 'LID'})}"
            for words in (self.listing, self.ask)
        ]

    def snapshot(self, order: Order, deadline: Deadline) -> dict[str, Any]:
        if not self.standbys(order, deadline):
            raise DriverError("Nothing was sent. No other subnet manager stands by and answers.")
        return {}

    def standbys(self, order: Order, deadline: Deadline) -> list[str]:
        """Those that are not on the order's targets. The master goes on listing one that has died, so each is asked."""
        values = places(order, "once", is_reading=True)["all"]
        on_targets = {
            full_guid(port.guid or "") for target in order.targets for port in target.ports
        }
        live = []
        for guid, lid in self._listed(order, "standby", deadline).items():
            answer = self.runner.run(self.ask, {**values, "lid": lid}, deadline.allowance_s())
            said = MANAGER.search(answer.output)
            if said and (full_guid(said[2]), STATES.get(int(said[4]))) == (guid, "standby"):
                live.append(guid)
        return [guid for guid in live if guid not in on_targets]

    def master(self, order: Order, deadline: Deadline) -> str:
        masters = list(self._listed(order, "master", deadline))
        if len(masters) != 1:
            raise DriverError(f"{len(masters)} subnet managers are master.")
        return masters[0]

    def taken_over(self, order: Order, deadline: Deadline) -> Readout:
        try:
            master = self.master(order, deadline)
        except DriverError as error:
            return Readout(False, f"No one master has taken over. {error}")
        if master == order.before["master"]:
            return Readout(False, f"The master is still {master}.")
        return Readout(True, "1")

    def _listed(self, order: Order, state: str, deadline: Deadline) -> dict[str, str]:
        """The LID of each in that state, by its GUID."""
        output = self.runner.listing(
            self.listing, places(order, "once", is_reading=True)["all"], deadline
        )
        return {
            full_guid(guid): lid
            for lid, guid, code in _RECORD.findall(output)
            if STATES.get(int(code)) == state
        }
