"""A link's bit-error rates and its module's readings, whichever tool gave them."""

import math
import re
from collections.abc import Iterable

from drills.telemetry.core.tools.report import ToolReport

# After error correction. The raw rate of a healthy NDR link is many orders higher, and is not judged.
WORST_BER = 1e-12
HOTTEST_C = 70
FAINTEST_DBM = -8.0
# What an unused lane reports.
DARK_DBM = -40
DECIMAL = r"-?\d{1,9}(?:\.\d{1,9})?"
LEADING_NUMBER = re.compile(DECIMAL)
IN_DBM = re.compile(rf"({DECIMAL}) ?dBm", re.IGNORECASE)
IN_WATTS = re.compile(rf"({DECIMAL}) ?([muµ])W")


def note_error_rates(
    rates: dict[str, float | None], label: str, report: ToolReport, **place: str
) -> bool:
    """`rates` has the raw, effective and symbol rate. Returns whether any was measured."""
    kept = {
        kind: rate
        for kind, rate in rates.items()
        if rate is not None and report.measure(f"{kind}_ber", "errors/bit", rate, **place)
    }
    # Symbol errors are what is left after retransmission too; EDR links have only the effective rate.
    high = [kind for kind in ("symbol", "effective") if kept.get(kind, 0) > WORST_BER]
    if high:
        felt = high[0] == "symbol" or "symbol" not in kept
        message = (
            f"{label}: the {high[0]} bit-error rate is {kept[high[0]]:.1e}, above {WORST_BER:g}."
        )
        report.find("ber-high", "error" if felt else "warning", message, **place)
    return bool(kept)


def note_module(
    temperature: str, powers: Iterable[str], label: str, report: ToolReport, **place: str
) -> None:
    """`powers` is the light that each lane receives, as the tool wrote it."""
    celsius = _leading_number(temperature)
    if (
        celsius is not None
        and report.measure("module_temperature", "°C", celsius, **place)
        and celsius >= HOTTEST_C
    ):
        report.find("module-hot", "warning", f"{label}: the module is at {celsius:g} °C.", **place)
    faintest = min(
        (dbm for dbm in map(_dbm, powers) if dbm is not None and dbm > DARK_DBM), default=None
    )
    if (
        faintest is not None
        and report.measure("lowest_rx_power", "dBm", faintest, **place)
        and faintest < FAINTEST_DBM
    ):
        report.find(
            "light-low", "warning", f"{label}: a lane receives only {faintest:g} dBm.", **place
        )


def _dbm(text: str) -> float | None:
    watts = IN_WATTS.search(text)
    if watts and float(watts[1]) <= 0:
        return None
    found = IN_DBM.search(text)
    if found:
        return float(found[1]) if watts else float(found[1]) or None
    if watts:
        return round(10 * math.log10(float(watts[1]) / (1 if watts[2] == "m" else 1000)), 3)
    # Copper reports zero.
    return _leading_number(text) or None


def _leading_number(text: str) -> float | None:
    found = LEADING_NUMBER.match(text.strip())
    return float(found[0]) if found else None
