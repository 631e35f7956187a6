"""Link rates as people write them: 400G, 400 Gb/s, 200000 (Mb/s), 4xNDR, HDR100."""

import re
from unicodedata import normalize

from topology.core.formats.fields import MAX_GBPS, MIN_GBPS
from topology.core.formats.infiniband.subnet import rate_of

GBPS_PER_UNIT = {"k": 1e-6, "m": 1e-3, "g": 1.0, "t": 1e3}
# No single link is faster, so a greater number is in a smaller unit.
MOST_PLAUSIBLE_GBPS = 6400
USUAL_MBPS = (1000, 2500, 5000)

NUMBER = r"[0-9]{1,12}(?:[., \u00a0\u202f'][0-9]{1,6}){0,4}(?:e\+?[0-9]{1,2})?"
WITH_UNIT = re.compile(
    rf"(?:[a-z]dr[ -]+)?(?:([0-9]) ?[x×] ?)?({NUMBER}) ?(?:([kmgt])(?:b|bps|bit|be|e|ig|igabit|base)?\b.*)?"
)
GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[., \u00a0\u202f'][0-9]{3})+(?:[.,]0{1,2})?")
GENERATION = re.compile(
    r"(?:ib |infiniband )?(?:([0-9]{1,2})x ?)?(fdr10|[a-z]dr)(100|200|400)?(?: ?([0-9]{1,2})x)?"
)


def parse_rate(text: str, unit: str | None = None) -> float | None:
    """In Gb/s, or None. `unit` (k, m, g or t) is for a bare number; without it, the number's size decides."""
    text = normalize("NFKC", text[:80]).strip().lower()
    match = GENERATION.fullmatch(text)
    if match:
        rate = rate_of(match[1] or match[4] or 4, match[2])
        return float(match[3] or rate.gbps) if rate else None
    match = WITH_UNIT.fullmatch(text)
    # "2x400G" may be one link or two.
    if not match or match[1]:
        return None
    unit = match[3] or unit
    number = _number(match[2], unit)
    gbps = round(number * GBPS_PER_UNIT[unit or unit_by_size(number)], 6)
    return gbps if MIN_GBPS <= gbps <= MAX_GBPS else None


def bare_number(text: str) -> float | None:
    return _number(text.lower(), None) if re.fullmatch(NUMBER, text.lower()) else None


def unit_by_size(number: float) -> str:
    if number > MOST_PLAUSIBLE_GBPS * 1000:
        return "k"
    return "m" if number > MOST_PLAUSIBLE_GBPS or number in USUAL_MBPS else "g"


def _number(text: str, unit: str | None) -> float:
    if GROUPED.fullmatch(text):
        whole = float(re.sub(r"[^0-9]", "", re.sub(r"[.,]0{1,2}$", "", text)))
        if whole * GBPS_PER_UNIT[unit or "m"] <= MOST_PLAUSIBLE_GBPS or unit is None:
            return whole
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return 0
