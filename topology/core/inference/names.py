"""What operators' names say about a device."""

import re

from topology.core.fabric import Role


def _words(whole: str, within: str) -> re.Pattern[str]:
    """Short words count only when no letter touches them: "oss" in oss01, but not in cross01."""
    return re.compile(rf"(?<![a-z])(?:{whole})(?![a-z])|{within}", re.IGNORECASE)


HOST_WORDS: dict[Role, re.Pattern[str]] = {
    "compute": _words("cn", "gpu|dgx|hgx|compute|worker"),
    "storage": _words(
        "oss|mds|mgs|ost|nsd|nfs|nas|ddn|vast|stor|cache|swift|ess",
        "storage|lustre|gpfs|beegfs|ceph|gluster|weka|netapp|fileserver",
    ),
    "management": _words(
        "sm|head|adm|bcm|bright|ctl|gw|fabric|compile|netq|ood",
        "ufm|login|mgmt|manage|master|admin|slurm|front-?end|headnode|opensm|gateway|monitor|bastion",
    ),
}
TIER_WORDS: dict[Role, re.Pattern[str]] = {
    "core": _words("ssw", "super[-_ ]?spine|core"),
    "spine": _words("agg", "spine|aggregation"),
    "leaf": _words("tor", "leaf"),
}
SWITCH_WORDS = _words("sw|ibsw|isw|rtr|fanout", "switch|router|director")
SERVER_WORDS = _words("srv|serv|host|node", "server|client")


def host_role(name: str) -> Role | None:
    return next((role for role, words in HOST_WORDS.items() if words.search(name)), None)


def tier(name: str) -> Role | None:
    return next((role for role, words in TIER_WORDS.items() if words.search(name)), None)


def is_switch(name: str) -> bool | None:
    """The last telling word decides: gpu-leaf01 is a switch, and leaf01-server2 is not."""
    switch = _last(name, [SWITCH_WORDS, *TIER_WORDS.values()])
    host = _last(name, [SERVER_WORDS, *HOST_WORDS.values()])
    return None if switch == host else switch > host


def stated_role(text: str) -> Role | None:
    """A role from a role column, a DOT function or a NetBox role: "Leaf switch", "GPU server", "host"."""
    role = tier(text)
    if role:
        return role
    return None if is_switch(text) else host_role(text)


def family(name: str) -> str:
    """The same for gpu001 and gpu128."""
    return re.sub(r"[0-9]+", "#", name.casefold())


def _last(name: str, patterns: list[re.Pattern[str]]) -> int:
    return max(
        (match.end() for pattern in patterns for match in pattern.finditer(name)), default=-1
    )


def director_card(name: str) -> str | None:
    """L for a chip on a director's line card, as in director1/L03/U1, and S for one on an inner card."""
    match = re.search(r"/([LS])[0-9]+(/[A-Z][0-9]*)?$", name)
    return match[1] if match else None
