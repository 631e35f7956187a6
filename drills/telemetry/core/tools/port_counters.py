"""InfiniBand's port counters, under the names that perfquery gives them, and what their values mean."""

from drills.telemetry.core.tools.report import ToolReport

# The width of each in its basic form. They stop at the maximum and do not wrap.
BITS = {
    "SymbolErrorCounter": 16,
    "LinkErrorRecoveryCounter": 8,
    "LinkDownedCounter": 8,
    "PortRcvErrors": 16,
    "PortRcvRemotePhysicalErrors": 16,
    "PortRcvSwitchRelayErrors": 16,
    "PortXmitDiscards": 16,
    "PortXmitConstraintErrors": 8,
    "PortRcvConstraintErrors": 8,
    "LocalLinkIntegrityErrors": 4,
    "ExcessiveBufferOverrunErrors": 4,
    "VL15Dropped": 16,
    "PortXmitWait": 32,
    "PortXmitData": 32,
    "PortRcvData": 32,
    "PortXmitPkts": 32,
    "PortRcvPkts": 32,
}
ERROR_COUNTERS = tuple(name for name, bits in BITS.items() if bits < 32)
# These blame the cable at this port. A remote physical error blames one further back, and a reboot downs a link.
CABLE_COUNTERS = (
    "SymbolErrorCounter",
    "LinkErrorRecoveryCounter",
    "PortRcvErrors",
    "LocalLinkIntegrityErrors",
)
OLD_NAMES = {
    "SymbolErrors": "SymbolErrorCounter",
    "LinkRecovers": "LinkErrorRecoveryCounter",
    "LinkDowned": "LinkDownedCounter",
    "RcvErrors": "PortRcvErrors",
    "RcvRemotePhysErrors": "PortRcvRemotePhysicalErrors",
    "RcvSwRelayErrors": "PortRcvSwitchRelayErrors",
    "XmtDiscards": "PortXmitDiscards",
    "LinkIntegrityErrors": "LocalLinkIntegrityErrors",
    "ExcBufOverrunErrors": "ExcessiveBufferOverrunErrors",
    "XmtWait": "PortXmitWait",
    "XmtData": "PortXmitData",
    "RcvData": "PortRcvData",
}
MANY_ERRORS = 10
BYTES_IN_A_WORD = 4


def is_stuck(name: str, value: float) -> bool:
    return name in BITS and value == 2 ** BITS[name] - 1


def note_counters(
    counters: dict[str, int],
    label: str,
    report: ToolReport,
    *,
    wide: frozenset[str] = frozenset(),
    **place: str,
) -> list[str]:
    """Measure and judge one port. `wide` names the counters that have 64 bits. Returns those that are stuck."""
    counters = {OLD_NAMES.get(name, name): value for name, value in counters.items()}
    counters = {name: value for name, value in counters.items() if name in BITS}
    if any(name in ERROR_COUNTERS for name in counters):
        report.cover(**place)
    stuck = [name for name, value in counters.items() if name not in wide and is_stuck(name, value)]
    for name, value in counters.items():
        if not name.endswith("Data"):
            report.measure(name, "count", value, **place)
        elif name not in stuck:
            report.measure(name, "bytes", value * BYTES_IN_A_WORD, **place)
    errors = [name for name in stuck if BITS[name] < 32]
    if errors:
        message = (
            f"{label}: {', '.join(errors)} stuck at the maximum, so new errors no longer show."
        )
        report.find("counter-saturated", "error", message, **place)
    traffic = [name for name in stuck if BITS[name] == 32]
    if traffic:
        message = f"{label}: {', '.join(traffic)} stuck at the maximum. Read the extended counters (perfquery -x)."
        report.find("traffic-counter-saturated", "warning", message, **place)
    raised = {
        name: value for name, value in counters.items() if value > 0 and name in ERROR_COUNTERS
    }
    cable = {name: value for name, value in raised.items() if name in CABLE_COUNTERS}
    if cable:
        many = max(cable.values()) >= MANY_ERRORS
        report.find(
            "link-errors", "error" if many else "warning", f"{label}: {_listed(cable)}.", **place
        )
    others = {name: value for name, value in raised.items() if name not in cable}
    if others:
        report.find("port-errors", "warning", f"{label}: {_listed(others)}.", **place)
    return stuck


def named(description: str) -> dict[str, str]:
    """A node's description is `HOST ADAPTER`, or `MF0;SWITCH:MODEL/U1`."""
    if description.startswith("MF0;"):
        return {"host": description[4:].partition(":")[0]}
    words = description.split()
    return {"host": words[0], "device": words[1]} if len(words) == 2 else {"host": description}


def _listed(counters: dict[str, int]) -> str:
    return ", ".join(f"{name} {value:,}" for name, value in counters.items())
