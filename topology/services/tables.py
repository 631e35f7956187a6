"""Real forwarding tables, followed on a stored fabric as it is now. Of a source's, only the result is kept."""

from collections.abc import Sequence

import msgspec

from fabricops.accounts.models import Role, User
from fabricops.common.errors import InputError
from fabricops.common.units import format_gbps
from topology.core.capacity.tables import Routes, problems_of
from topology.core.figures import Bracket
from topology.core.formats.infiniband.forwarding import Tables, read_tables
from topology.core.formats.reading import InputFile
from topology.core.state import Doubt
from topology.models import Fabric, LiveSource
from topology.services.reading import File
from topology.services.state import FabricState, state_of


class TablesAnswer(msgspec.Struct, frozen=True):
    routes: Routes
    problems: list[str]
    # The all-to-all rate that decisions use.
    modelled_gbps: Bracket | None
    # While there is one, the tables may have been followed over cables that are not there.
    doubts: list[Doubt]


def follow_tables(actor: User, fabric: Fabric, files: Sequence[File]) -> TablesAnswer:
    actor.require(Role.OPERATOR)
    state = state_of(fabric)
    return _answer(
        state, state.engine.follow(read_tables(InputFile(*file) for file in files), state.present)
    )


def take_tables(source: LiveSource, state: FabricState, tables: Tables) -> str:
    """Says what they allow. Tables that strand traffic fail the read, since no model of the cables then holds."""
    routes = state.engine.follow(tables, state.present)
    LiveSource.objects.filter(pk=source.pk).update(routes=msgspec.to_builtins(routes))
    problems = " ".join(problems_of(routes))
    if routes.are_broken:
        raise InputError(problems)
    return problems or f"The tables allow {format_gbps(routes.gbps)} Gb/s a host, all-to-all."


def last_from_source(state: FabricState) -> tuple[LiveSource, TablesAnswer] | None:
    source = next((each for each in state.sources if each.routes and not each.paused), None)
    return (source, _answer(state, msgspec.convert(source.routes, Routes))) if source else None


def _answer(state: FabricState, routes: Routes) -> TablesAnswer:
    modelled = state.engine.evaluate(state.present).alltoall_gbps(state.engine.fabric.routing)
    return TablesAnswer(routes, problems_of(routes), modelled, state.doubts)
