"""What a subnet manager says of itself and of its routing."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from fabricops.common.errors import InputError
from topology.core.fabric import Routing
from topology.core.formats.reading import InputFile, Reading

# The line that sminfo prints for a subnet manager: its LID, GUID, priority and state.
MANAGER = re.compile(
    r"sm lid (\d{1,5}) sm guid (0x[0-9a-f]{1,16}), activity count \d+ priority (\d{1,2}) state (\d)",
    re.IGNORECASE,
)
STATES = {0: "not active", 1: "discovering", 2: "standby", 3: "master"}

LINE = re.compile(rb"[^\n]{0,100} \[[0-9A-F]{4,16}\] 0x[0-9a-f]{2} -> ")
CONFIGURED = re.compile(r"(?<!\S)(\S{1,40}) tables configured on all switches")
STATIC_ENGINES = {
    "minhop",
    "updn",
    "dnup",
    "ftree",
    "dor",
    "lash",
    "sssp",
    "dfsssp",
    "nue",
    "torus-2QoS",
    "file",
}
# A capture may hold a stray line of the log, but not as its first.
FIRST_BYTES = 200


# How a fabric is routed, from OpenSM's log. Its settings list engines to try; only the log says
# which one ran.


def is_opensm_log(source: InputFile) -> bool:
    return bool(LINE.match(source.content[:FIRST_BYTES].lstrip()))


def routed_as_logged(reading: Reading, logs: Sequence[InputFile]) -> Reading:
    """There is a log for each plane."""
    engines = sorted(set(map(_last_engine, logs)))
    routing, *others = set(map(routing_of, engines))
    if others:
        raise InputError(
            f"The logs disagree about the routing: {', '.join(engines)}. Leave them out, and state it."
        )
    inference = f"The routing is {routing}: OpenSM's log says that {' and '.join(engines)} made the last tables."
    return replace(
        reading,
        fabric=replace(reading.fabric, routing=routing),
        inferences=(*reading.inferences, inference),
    )


def _last_engine(log: InputFile) -> str:
    engines = CONFIGURED.findall(log.text)
    if not engines:
        raise InputError(
            f"{log.filename} has no line 'tables configured on all switches', so it does not say how the fabric is "
            "routed. Give the log of the master subnet manager, or state the routing."
        )
    return engines[-1]


def routing_of(engine: str) -> Routing:
    if engine.startswith("ar_"):
        return "adaptive"
    if engine in STATIC_ENGINES:
        return "static"
    raise InputError(
        f"It is not known whether OpenSM's engine '{engine}' is adaptive. State the routing instead."
    )
