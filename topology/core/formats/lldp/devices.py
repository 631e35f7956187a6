"""Which device each report comes from, and one name for each device however it is spelt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from fabricops.common.errors import InputError
from topology.core.formats.infiniband.hosts import DEFAULT_HOST_NAME
from topology.core.formats.lldp.outputs import Section
from topology.core.formats.lldp.report import LldpNeighbour, Report, as_mac
from topology.core.formats.reading import Notes
from topology.core.inference import names
from topology.core.spellings import shorter_names
from topology.core.wording import some

FACTORY_NAMES = ("cumulus", "sonic")
UNNAMED = "device-"
HOW_TO_NAME = (
    "Name each file after its switch, or put a line such as '# leaf01' above each switch's output"
)


class LldpNames:
    """A name loses its domain, unless two devices differ only in that."""

    def __init__(self, reports: Iterable[Report]) -> None:
        said = []
        for report in reports:
            said.append((report.own_name, report.chassis_id))
            said += [(each.name, each.chassis_id) for each in report.neighbours or ()]
        said = sorted({(name, _chassis(chassis)) for name, chassis in said if _is_telling(name)})
        self._by_chassis = {chassis: name for name, chassis in said if chassis}
        self._spelling: dict[str, str] = {}
        self._in_full: dict[str, set[str]] = defaultdict(set)
        for name, _ in said:
            self._spelling.setdefault(name.casefold(), name)
            self._spelling.setdefault(_short(name).casefold(), _short(name))
            self._in_full[_short(name).casefold()].add(name.casefold())
        for spellings in self._in_full.values():
            spellings -= {shorter for name in spellings for shorter in shorter_names(name)}

    def of(self, name: str, chassis_id: str = "") -> str:
        """Empty if there is neither a name nor an id."""
        chassis = _chassis(chassis_id)
        if not _is_telling(name):
            if chassis not in self._by_chassis:
                return UNNAMED + chassis if chassis else ""
            name = self._by_chassis[chassis]
        short = _short(name)
        if len(self._in_full.get(short.casefold(), ())) > 1:
            short = self._by_chassis.get(chassis, name)
        return self._spelling.get(short.casefold(), short)

    def of_neighbour(self, neighbour: LldpNeighbour) -> str:
        return self.of(
            neighbour.name,
            neighbour.chassis_id or as_mac(neighbour.name) or as_mac(neighbour.port_id),
        )

    def within(self, label: str) -> str:
        """The longest known name that is part of a file's name, as leaf01 is of leaf01-2026-03-01."""
        cuts = [match.start() for match in re.finditer(r"[._ -]", label)][:20]
        parts = {
            label[start + 1 : end].casefold() for start in (-1, *cuts) for end in (*cuts, None)
        }
        known = [
            part
            for part in parts
            if part in self._spelling and len(self._in_full.get(part, ())) < 2
        ]
        return self.of(max(known, key=lambda part: (len(part), part))) if known else ""


def reports_by_device(sections: list[Section], notes: Notes) -> tuple[dict[str, Report], LldpNames]:
    groups = _groups(sections)
    wholes = [_whole(group) for group in groups]
    known = LldpNames(wholes)
    stated = [known.of(whole.own_name, whole.chassis_id) for whole in wholes]
    guessed = [
        name or known.within(group.label) for name, group in zip(stated, groups, strict=True)
    ]
    heard_at = {
        (device, each.local_port): known.of_neighbour(each)
        for device, whole in zip(guessed, wholes, strict=True)
        for each in whole.neighbours or ()
    }
    is_heard = set(heard_at.values())
    outputs: dict[str, dict[str, Report]] = defaultdict(dict)
    labelled, silent = [], []
    for group, whole, own, guess in zip(groups, wholes, stated, guessed, strict=True):
        if not group.outputs:
            silent.append(group.label)
            continue
        device = (
            own
            or (guess if guess in is_heard else "")
            or _by_cables(whole, heard_at, known)
            or guess
        )
        if not device and (not _is_telling(group.label) or _count(groups, group.label) > 1):
            raise InputError(f"it does not say whose each output is. {HOW_TO_NAME}")
        device = device or known.of(group.label)
        if not own and device not in is_heard:
            labelled.append(device)
        for kind, output in group.outputs.items():
            if outputs[device].setdefault(kind, output) != output:
                raise InputError(
                    f"{device} has two different outputs of one command ({kind}). If they are from two times, send "
                    f"only the newer. {HOW_TO_NAME}"
                )
    if labelled:
        notes.inferences.append(
            f"Named after their files or headings, as nothing else names them: {some(labelled)}."
        )
    # A heading with nothing under it is what a switch that could not be reached leaves behind.
    lacking = {label for label in silent if names.is_switch(label) or re.search(r"[0-9]", label)}
    lacking = {
        label for label in lacking if (known.within(label) or known.of(label)) not in outputs
    }
    if lacking:
        notes.warn_partial(f"there is no output under the name of {some(lacking)}")
    return {device: _whole(Section(device, own)) for device, own in outputs.items()}, known


def _groups(sections: list[Section]) -> list[Section]:
    """A device may have a file for each command."""
    groups: list[Section] = []
    latest: dict[str, Section] = {}
    joined = set()
    for section in sections:
        group = latest.get(section.label)
        if group is None or any(
            group.outputs.get(kind, each) != each for kind, each in section.outputs.items()
        ):
            group = latest[section.label] = Section(section.label)
            groups.append(group)
        elif group.outputs and section.outputs.keys() - group.outputs.keys():
            joined.add(section.label)
        group.outputs |= section.outputs
    if "" in joined and _count(groups, "") > 1:
        raise InputError(f"it does not say which outputs belong together. {HOW_TO_NAME}")
    return groups


def _count(groups: list[Section], label: str) -> int:
    return sum(group.label == label for group in groups)


def _whole(section: Section) -> Report:
    whole = Report()
    for _, output in sorted(section.outputs.items()):
        whole.add(output)
    return whole


def _by_cables(report: Report, heard_at: dict[tuple[str, str], str], known: LldpNames) -> str:
    """The one device that its neighbours hear on the ports where it hears them."""
    far_ends = [
        (known.of_neighbour(each), port)
        for each in report.neighbours or ()
        for port in {each.port_id, each.port_description}
    ]
    votes = Counter(heard_at[end] for end in far_ends if end in heard_at)
    [(device, count)] = votes.most_common(1) or [("", 0)]
    return device if 2 * count > votes.total() else ""


def _is_telling(name: str) -> bool:
    return not (
        DEFAULT_HOST_NAME.fullmatch(name) or name.casefold() in FACTORY_NAMES or as_mac(name)
    )


def _short(name: str) -> str:
    return next(reversed(shorter_names(name)), name).strip() or name


def _chassis(chassis_id: str) -> str:
    return as_mac(chassis_id) or chassis_id
