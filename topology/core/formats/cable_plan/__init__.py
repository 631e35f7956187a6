"""Cable plans in CSV or xlsx: a row for each cable, under whatever headings their author chose."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from fabricops.common.errors import InputError
from fabricops.common.tables import Row, Table, read_tables
from topology.core.fabric import Link, Topology
from topology.core.formats import management
from topology.core.formats.cable_plan.headings import find_columns, is_heading
from topology.core.formats.cable_plan.rows import (
    PlannedCable,
    PlannedEnd,
    join_through_panels,
    read_cables,
    termination,
)
from topology.core.formats.columns import read_each_table
from topology.core.formats.fields import needs_of
from topology.core.formats.patch_panels import in_series
from topology.core.formats.reading import InputFile, Notes
from topology.core.inference import infer_fabric, names
from topology.core.inference.wiring import DraftFabric

NOT_DATA = re.compile(
    r"mgmt|management|oob|out.of.band|console|serial|power|ipmi|bmc", re.IGNORECASE
)


def read(source: InputFile, notes: Notes) -> Topology:
    chosen = {
        heading.strip().casefold()
        for heading in source.columns.values()
        if not heading.strip().isdigit()
    }
    tables = read_tables(
        source.content, source.filename, lambda text: text.casefold() in chosen or is_heading(text)
    )
    cables = [
        cable
        for table, found in read_each_table(
            tables, lambda table: find_columns(table, source.columns), notes
        )
        for cable in read_cables(_with_first_row(table, found), found, notes)
    ]
    is_management_end = cache(management.is_management_end)
    data = [
        cable
        for cable in cables
        if not NOT_DATA.search(f"{cable.link_type} {termination(cable.a)} {termination(cable.b)}")
        and not any(is_management_end(end.device, end.port) for end in (cable.a, cable.b))
    ]
    management.note_management_links(len(cables) - len(data), notes)
    _settle_names(data, notes)
    wiring = DraftFabric(source.fabric_name)
    joined = join_through_panels(data, notes)
    _gather_repeats(joined)
    for cable in joined:
        try:
            _connect(wiring, cable, notes)
        except InputError as error:
            raise InputError(f"{cable.place}: {error}") from None
    return infer_fabric(wiring, notes)


def _with_first_row(table: Table, found: Mapping[str, int]) -> Table:
    """A plan mapped by column number may have no header: its first row then looks like the others."""
    families = {names.family(row.cells[found[side]]) for row in table.rows[:1000] for side in "ab"}
    if any(
        re.search(r"[0-9]", text) and names.family(text) in families
        for text in (table.header[found[side]] for side in "ab")
    ):
        return table._replace(
            rows=[Row(max(table.rows[0].number - 1, 1), table.header), *table.rows]
        )
    return table


def _settle_names(cables: list[PlannedCable], notes: Notes) -> None:
    """One spelling for each device and port; and a name that repeats from rack to rack gets its rack."""
    ends = [end for cable in cables for end in (cable.a, cable.b)]
    spellings: dict[str, str] = {}
    for name in sorted({name for end in ends for name in (end.device, end.port)}):
        spellings[name.casefold()] = name
    racks = defaultdict(set)
    for end in ends:
        end.device, end.port = spellings[end.device.casefold()], spellings[end.port.casefold()]
        if end.rack and end.port:
            racks[end.device, end.port].add(end.rack)
    repeated = {device for (device, _), found in racks.items() if len(found) > 1}
    if repeated:
        for end in ends:
            if end.device in repeated and end.rack:
                end.device = f"{end.rack}/{end.device}"
        notes.inferences.append(
            f"Names such as '{min(repeated)}' repeat from rack to rack, so the rack was put before them."
        )


def _gather_repeats(cables: list[PlannedCable]) -> None:
    """Many plans list each cable from both ends, each row with its own end's optic. The first row gets it all."""
    firsts: dict[frozenset[tuple[str, str]], PlannedCable] = {}
    for cable in cables:
        first = firsts.setdefault(
            frozenset((end.device, end.port) for end in (cable.a, cable.b)), cable
        )
        if first is not cable and cable.a.port and cable.b.port:
            first.gbps = first.gbps or cable.gbps
            first.series += cable.series
            first.alternatives = [
                need for need in (*cable.alternatives, *first.alternatives) if need[1]
            ]


def _connect(wiring: DraftFabric, cable: PlannedCable, notes: Notes) -> None:
    a, b = cable.a, cable.b
    for end in (a, b):
        _describe(wiring, end, notes)
    known = wiring.cable_at(a.device, a.port)
    if (
        known
        and known is wiring.cable_at(b.device, b.port)
        and (a.device, a.port) != (b.device, b.port)
    ):
        if cable.gbps and known.gbps != cable.gbps:
            raise InputError(f"the cable {known.label} is listed twice, with different rates")
        return
    needs = needs_of(dict(cable.alternatives))
    for kind in {kind for kind, _ in cable.series}:
        stages, domains = in_series(kind, (name for other, name in cable.series if other == kind))
        needs |= stages
        wiring.domains.update((domain.failure_name, domain) for domain in domains)
    a_port, b_port = (
        a.port or wiring.free_port(a.device, b.device),
        b.port or wiring.free_port(b.device, a.device),
    )
    wiring.connect(Link(a.device, a_port, b.device, b_port, cable.gbps, needs))


def _describe(wiring: DraftFabric, end: PlannedEnd, notes: Notes) -> None:
    node = wiring.node(end.device)
    if end.role and node.role is None:
        management.describe(node, end.role)
    if end.rack and "rack" not in node.needs:
        node.need("rack", [end.rack])
    elif end.rack and node.needs["rack"] != (end.rack,):
        notes.warnings.append(
            f"{end.device} is given more than one rack; {node.needs['rack'][0]} was kept."
        )
