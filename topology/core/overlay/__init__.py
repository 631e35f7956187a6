"""Add what a capture cannot know: racks, power, firmware, roles, owners and capacities."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from fabricops.common.errors import InputError
from fabricops.common.tables import is_workbook
from topology.core import refs
from topology.core.domain_names import parts_of
from topology.core.fabric import Topology
from topology.core.formats.columns import ColumnMappingError
from topology.core.formats.fields import TOP_KEYS
from topology.core.formats.reading import InputFile, Reading, naming_file
from topology.core.overlay.editor import Editor, KnownPower, Tolerance, Unmatched
from topology.core.overlay.fabric_files import apply_blocks, apply_partial_file, is_slurm_topology
from topology.core.overlay.inventory import apply_inventory, column_choices
from topology.core.overlay.power_gaps import close_gaps
from topology.core.wording import some

DOCUMENT = re.compile(
    rf"""\A\s*+[{{\[]|^ {{0,8}}["']?({"|".join(TOP_KEYS)})["']? *:(?!\S)""",
    re.IGNORECASE | re.MULTILINE,
)


def apply_overlay(
    fabric: Topology,
    content: bytes,
    filename: str,
    *,
    lenient: bool = False,
    columns: Mapping[str, str] | None = None,
    former_names: Mapping[str, str] = {},
) -> Reading:
    """Apply a partial fabric file, an inventory, or the blocks of a Slurm topology.

    With `lenient`, for a stored overlay, a name that matches nothing and a row that is ambiguous are only warnings.
    """
    series = OverlaySeries(fabric)
    tolerance = Tolerance.STORED if lenient else Tolerance.NONE
    added = series.add(content, filename, columns or {}, former_names, tolerance=tolerance)
    whole = series.finish()
    return replace(added, fabric=whole.fabric, warnings=added.warnings + whole.warnings)


class OverlaySeries:
    """Overlays, one after another. One file may go on with a power chain that another began."""

    def __init__(self, fabric: Topology) -> None:
        self.original = self.fabric = fabric
        self.known_power = KnownPower()
        # Of the file that was added last.
        self.unmatched: list[Unmatched] = []

    def add(
        self,
        content: bytes,
        filename: str,
        columns: Mapping[str, str],
        former_names: Mapping[str, str],
        *,
        tolerance: Tolerance,
    ) -> Reading:
        editor = Editor(self.fabric, tolerance, self.known_power, former_names)
        with naming_file(filename):
            source = InputFile(content, filename, columns)
            is_table = _is_inventory(source)
            if is_table:
                apply_inventory(source, editor)
            elif is_slurm_topology(source):
                apply_blocks(source, editor)
            else:
                apply_partial_file(source.document, editor)
        editor.report(filename)
        self.fabric, self.unmatched = editor.fabric(), list(editor.unmatched)
        return editor.notes.reading(self.fabric, "inventory" if is_table else "overlay")

    def finish(self) -> Reading:
        """The fabric, with warnings of what no file has settled."""
        editor = Editor(self.fabric, Tolerance.STORED, self.known_power)
        close_gaps(editor)
        idle = _idle_domains(self.fabric) - _idle_domains(self.original)
        if idle:
            editor.notes.warnings.append(
                f"Nothing needs these domains, so their loss changes nothing: {some(idle)}."
            )
        return editor.notes.reading(editor.fabric(), "overlay")


def columns_of(fabric: Topology, content: bytes, filename: str) -> ColumnMappingError | None:
    """An inventory's columns, with what is unclear about them. A partial fabric file has none."""
    with naming_file(filename):
        source = InputFile(content, filename)
        if not _is_inventory(source):
            return None
        choices = column_choices(source, Editor(fabric, Tolerance.NONE, KnownPower()))
    try:
        apply_overlay(fabric, content, filename)
    except InputError as error:
        return error if isinstance(error, ColumnMappingError) else choices
    return choices


def _is_inventory(source: InputFile) -> bool:
    name = source.filename.lower()
    if is_workbook(source.content) or name.endswith((".csv", ".tsv", ".xls")):
        return True
    if is_slurm_topology(source):
        return False
    return not name.endswith((".yaml", ".yml", ".json")) and not DOCUMENT.search(source.text)


def _idle_domains(fabric: Topology) -> set[refs.Ref]:
    """A misspelt PDU would hide the UPS that it shares."""
    needed = {ref for part in parts_of(fabric) for ref in refs.need_refs(part.needs)}
    return {domain.failure_name for domain in fabric.domains} - needed
