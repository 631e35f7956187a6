"""What a device says that it runs, held against the version that it should."""

from topology.core.fabric import Device
from topology.core.refs import label_of

LONGEST_VERSION = 200


def is_version(said: str, target: str) -> bool:
    """Whole, so 3.12.1 is not 3.12. A product's name may come first. Of several lines, each must agree."""
    wanted = target.casefold().split()
    lines = [line.casefold().split() for line in said.splitlines() if line.strip()]
    return bool(wanted and lines) and all(words[-len(wanted) :] == wanted for words in lines)


def label_for(target: str) -> str:
    """What a person is asked to type."""
    return f"Version of {label_of(target)}"


def designed_version(device: Device) -> str:
    return "\n".join(device.needs.get("firmware", ()))


def identity_of(device: Device) -> str:
    """A version that was read holds until this changes, as when the switch is replaced or a capture has another."""
    return " ".join([*sorted(device.guids), designed_version(device)])
