"""ibdiagnet's log, counters, bit-error rates, cable data and subnet managers."""

import re
from collections.abc import Iterator

from drills.telemetry.core.tools import ibdiagnet_tables
from drills.telemetry.core.tools.endings import note_unfinished_record
from drills.telemetry.core.tools.ibdiagnet_tables import Record, Tables
from drills.telemetry.core.tools.lines import figure, lines_of, quoted, whole_number
from drills.telemetry.core.tools.link_quality import note_error_rates, note_module
from drills.telemetry.core.tools.port_counters import BITS, CABLE_COUNTERS, named, note_counters
from drills.telemetry.core.tools.report import Severity, ToolReport
from drills.telemetry.core.tools.sminfo import judge_managers
from topology.core.spellings import full_guid

SECTIONS = re.compile(
    r"^[ \t]*+START_(?:RUN_INFO|NODES|PM_INFO|CABLE_INFO|PHY_DB\d+|SM_INFO)\b", re.MULTILINE
)
NET_DUMP = re.compile(r"Raw BER[ \t]*+:[ \t]*+Effective BER")
SIGNATURE = re.compile(
    rf"{SECTIONS.pattern}|{NET_DUMP.pattern}|Port=\d+ Lid=0x\w+ GUID=0x", re.MULTILINE
)
# PHY_DB16 has no headings of its own: each rate is a mantissa and the negative of an exponent.
BER_FIELDS = {
    "raw": ("field12", "field13"),
    "effective": ("field14", "field15"),
    "symbol": ("field16", "field17"),
}
# The rows of its tables, and a module's flags that are not raised.
KNOWN = re.compile(
    r'^(?:0x\w+|"[^"]*"|\w+),(?:\S|$)|(?:Alarm|Warning)[\w ]{0,40}: *(?:0|0x0+|N/A)$'
)
COMPLAINTS: dict[str, tuple[str, Severity]] = {
    "ERRORS": ("ibdiagnet-error", "error"),
    "WARNINGS": ("ibdiagnet-warning", "gap"),
}
NOT_SUPPORTED = 2**64 - 2
# In ibdiagnet2.pm.
ALWAYS_LATER = {"portrcvswitchrelayerrors": "vl15dropped"}

Place = dict[str, str]

TABLE = re.compile(r"-I- Stage[ \t]++Warnings[ \t]++Errors")
LOG_SIGNATURE = re.compile(
    rf"{TABLE.pattern}|Running: \S{{0,80}}ibdiagnet|Loading IBDIAGNET|-I- Discovering \.\.\.|-[IE]- Fabric Discover"
)
AFTER_TABLE = "-I- You can find detailed errors"
LOG_KNOWN = re.compile(rf"^-[EWF]- |{TABLE.pattern}|^{AFTER_TABLE}")
STAGE = re.compile(r"-I- (\S.{0,80}?)\s++(?:(\d{1,9})\s++(\d{1,9})\b|(?:NA|N/A|[Ss]kipped)$)")
# Without any one of these, a bad link could go unseen.
NEEDED = ("Discovery", "Links Check", "Port Counters", "Speed / Width checks")
# The long form of a port: lid=0x0009 guid=0x7a11 dev=54002 leaf7/U1/P3.
PORT = re.compile(r"([\w.;:-]{1,80})/U\d{1,3}/P(\d{1,3}(?:/\d{1,3}){0,2})")


# ibdiagnet's counters, bit-error rates, cable data and subnet managers.


def read(text: str, report: ToolReport) -> None:
    tables = _tables(text, report)
    stuck = sum(_note_counters(*port, report) for port in _ports(tables, "PM_INFO"))
    rated = sum(
        _note_error_rates(*port, report)
        for name in ("PHY_DB16", "BER")
        for port in _ports(tables, name)
    )
    for port in _ports(tables, "CABLE_INFO"):
        _note_cable(*port, report)
    _note_complaints(tables, report)
    report.summary = {
        "ports": len(tables.get("PM_INFO", [])),
        "saturated_counters": stuck,
        "ports_with_bit_error_rates": rated,
        "cables": len(tables.get("CABLE_INFO", [])),
    }
    if "SM_INFO" in tables:
        judge_managers(dict(map(_manager, tables["SM_INFO"])), report, whole_subnet=True)
    for record in tables.get("RUN_INFO", []):
        report.context.software_versions["ibdiagnet"] = record.get(
            "ibdiagnet_version", ""
        ).removeprefix("IBDIAGNET ")
    if not report.measurements:
        report.find("no-results", "gap", "It holds no counters, bit-error rates or cable readings.")
    elif not rated:
        report.find(
            "ber-absent",
            "info",
            "It holds no bit-error rates; ibdiagnet --get_phy_info collects them.",
        )


def _note_complaints(tables: Tables, report: ToolReport) -> None:
    for name in tables:
        complaint = COMPLAINTS.get(name.partition("_")[0])
        if complaint:
            code, severity = complaint
            for record, label, place in _ports(tables, name):
                report.find(
                    code, severity, f"{label}: {record.get('summary', name)[:300]}", **place
                )


def _tables(text: str, report: ToolReport) -> Tables:
    if not SECTIONS.search(text):
        *_, last = lines_of(text)
        if last.startswith("Port=") or (not last.strip("-") and not NET_DUMP.search(text)):
            report.find("output-cut-off", "gap", "The file ends in the middle of a port.")
        if NET_DUMP.search(text):
            return ibdiagnet_tables.read_net_dump(text)
        tables = ibdiagnet_tables.read_port_dump(text)
        for records in tables.values():
            note_unfinished_record(records, report, ALWAYS_LATER)
        return tables
    tables, unclosed = ibdiagnet_tables.read_sections(text)
    if unclosed:
        report.find(
            "output-cut-off",
            "gap",
            f"The section {unclosed[:60]} has no end: the file was cut off.",
        )
    elif "# INDEX_TABLE" in text and "END_INDEX_TABLE" not in text:
        message = "The index that its first line promises is missing: the file was cut off."
        report.find("output-cut-off", "gap", message)
    return tables


def _ports(tables: Tables, section: str) -> Iterator[tuple[Record, str, Place]]:
    descriptions = {
        node.get("nodeguid"): node.get("nodedesc", "") for node in tables.get("NODES", [])
    }
    for record in tables.get(section, []):
        guids = (full_guid(record.get(name, "")) for name in ("portguid", "nodeguid"))
        guid = next((guid for guid in guids if guid and int(guid, 16)), "")
        port = record.get("portnumber") or record.get("portnum", "")
        names = named(record.get("nodedesc") or descriptions.get(record.get("nodeguid"), ""))
        yield (
            record,
            f"{' '.join(names.values()) or guid} port {port}",
            {"guid": guid, "port": port, **names},
        )


def _note_counters(record: Record, label: str, place: Place, report: ToolReport) -> int:
    counters: dict[str, int] = {}
    wide: set[str] = set()
    for name in BITS:
        for suffix in ("", "ext", "extended"):
            value = whole_number(record.get(name.lower() + suffix, ""))
            if value is not None and value < NOT_SUPPORTED and value >= counters.get(name, 0):
                counters[name] = value
                wide |= {name} if suffix else set()
    absent = [name for name in CABLE_COUNTERS if name not in counters]
    if absent:
        report.find(
            "counter-absent",
            "gap",
            f"{label}: not read, and so unknown: {', '.join(absent)}.",
            **place,
        )
    # A large fabric has millions of counters. Kept are those that a cable's history needs, and errors that occurred.
    kept = {
        name: value
        for name, value in counters.items()
        if name in CABLE_COUNTERS or (value and BITS[name] < 32)
    }
    return len(note_counters(kept, label, report, wide=frozenset(wide), **place))


def _note_error_rates(record: Record, label: str, place: Place, report: ToolReport) -> bool:
    rates = {
        kind: figure(record.get(f"{kind} ber") or f"{record.get(mantissa)}e-{record.get(exponent)}")
        for kind, (mantissa, exponent) in BER_FIELDS.items()
    }
    is_rated = note_error_rates(rates, label, report, **place)
    if is_rated:
        report.cover(**place)
    return is_rated


def _note_cable(record: Record, label: str, place: Place, report: ToolReport) -> None:
    part = " ".join(filter(None, (record.get(name, "").strip() for name in ("vendor", "pn", "sn"))))
    powers = [record.get(f"rx{lane}power", "") for lane in range(1, 9)]
    report.cover(**place)
    note_module(
        record.get("temperature", ""),
        powers,
        f"{label} ({part})" if part else label,
        report,
        **place,
    )


def _manager(record: Record) -> tuple[str, tuple[int, int]]:
    state, priority = (whole_number(record.get(name, "")) or 0 for name in ("smstate", "priority"))
    return full_guid(record.get("portguid", "")), (state, priority)


# What ibdiagnet prints, and keeps in ibdiagnet2.log: its messages, and a table of its stages.


def read_log(text: str, report: ToolReport) -> None:
    stages: dict[str, tuple[int, int]] = {}
    is_in_table = False
    for line in lines_of(text):
        if TABLE.match(line):
            is_in_table = True
        elif line.startswith(AFTER_TABLE):
            is_in_table = False
        elif line.startswith(("-E- ", "-F- ", "-W- ")):
            _note_message(line, report)
        elif LOG_SIGNATURE.search(line):
            stages, is_in_table = {}, False
        elif is_in_table and (found := STAGE.match(line)) and found[2]:
            stages[found[1]] = (int(found[2]), int(found[3]))
            _note_stage(found[1], *stages[found[1]], report)
    report.summary = {
        "stages": list(stages),
        "warnings": sum(warnings for warnings, _ in stages.values()),
        "errors": sum(errors for _, errors in stages.values()),
    }
    ran = {_key(name) for name in stages}
    missing = [name for name in NEEDED if _key(name) not in ran]
    if missing:
        report.find(
            "output-cut-off",
            "gap",
            f"These stages were skipped, or are cut off: {', '.join(missing)}.",
        )
    elif is_in_table:
        message = f"No “{AFTER_TABLE}” ends the table of stages, so some may be cut off."
        report.find("output-cut-off", "gap", message)


def _key(stage: str) -> str:
    return re.sub(r"[^a-z]|checks?", "", stage.lower())


def _note_stage(name: str, warnings: int, errors: int, report: ToolReport) -> None:
    if errors:
        report.find("ibdiagnet-error", "error", f"Errors in the stage {name}: {errors:,}.")
    if warnings:
        report.find("ibdiagnet-warning", "gap", f"Warnings in the stage {name}: {warnings:,}.")


def _note_message(line: str, report: ToolReport) -> None:
    found = PORT.search(line)
    place = {"host": found[1], "port": found[2]} if found else {}
    if line.startswith("-W-"):
        report.find("ibdiagnet-warning", "gap", f"ibdiagnet warns: {quoted(line)}.", **place)
    else:
        report.find(
            "ibdiagnet-error", "error", f"ibdiagnet found an error: {quoted(line)}.", **place
        )
