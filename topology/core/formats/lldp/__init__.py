"""LLDP neighbours with link state and speed, from lldpd, Cumulus NVUE, SONiC and Arista.

Each device tells only of its own cables, so all the files are read together.
"""

from collections.abc import Sequence

from fabricops.common.errors import InputError
from topology.core.fabric import Topology
from topology.core.formats.lldp.assembly import assemble
from topology.core.formats.lldp.devices import reports_by_device
from topology.core.formats.lldp.outputs import Section, label_of, sections_of
from topology.core.formats.reading import InputFile, Notes, naming_file


def read(source: InputFile, notes: Notes) -> Topology:
    return _fabric(_sections(source, notes), source.fabric_name, notes)


def read_together(sources: Sequence[InputFile], notes: Notes) -> Topology:
    sections = []
    for source in sources:
        own = Notes()
        with naming_file(source.filename):
            sections += _sections(source, own)
        for line in own.skipped:
            notes.skip(line.number, line.text, source.filename)
    with naming_file(f"{sources[0].filename} and the other LLDP files"):
        return _fabric(sections, "lldp", notes)


def _sections(source: InputFile, notes: Notes) -> list[Section]:
    source.check_line_count()
    label = label_of(source.filename)
    return sections_of(source.text, label, notes) or [Section(label)]


def _fabric(sections: list[Section], name: str, notes: Notes) -> Topology:
    if all(
        output.neighbours is None for section in sections for output in section.outputs.values()
    ):
        raise InputError(
            "it lists no LLDP neighbours; ports' state and speed are read only beside them"
        )
    return assemble(*reports_by_device(sections, notes), name, notes)
