"""Ready settings for the command driver."""

import json
from collections.abc import Sequence
from typing import Any

COUNTERS_STEADY_S = 3
# An InfiniBand error counter stops at its maximum, of 16, 8 or 4 bits, and then looks steady.
_SATURATED = (
    r"\.65535|(Recovery\w+|Downed\w+|ConstraintErrors):\.+255|(Integrity|Overrun)Errors:\.+15"
)
_TABLE = "inet fabricops_{port}"
# Before and after routing, so that the device's own BGP goes silent too: otherwise nothing reroutes.
_DROP_ALL = (
    f"add table {_TABLE}; "
    f"add chain {_TABLE} inward {{ type filter hook prerouting priority -300; }}; "
    f"add chain {_TABLE} outward {{ type filter hook postrouting priority -300; }}; "
    f'add rule {_TABLE} inward iifname "{{port}}" drop; '
    f'add rule {_TABLE} outward oifname "{{port}}" drop'
)
_SHOW_LINK = ["ip", "-o", "link", "show", "dev", "{port}"]
# A port that is down has no speed to read.
_SHOW_SPEED = 'cd "/sys/class/net/$1" && grep -H . operstate && { grep -H . speed || true; }'

LINUX_LINKS: dict[str, Any] = {
    "isolate": {
        "per": "port",
        "apply": ["ip", "link", "set", "dev", "{port}", "down"],
        "undo": ["ip", "link", "set", "dev", "{port}", "up"],
        "probe": _SHOW_LINK,
        "applied_if": r"^\d+: \S+ <(?![^>]*\bUP\b)",
        "absent_if": r"^\d+: \S+ <[^>]*\bUP\b",
    },
    "blackhole": {
        "per": "port",
        "apply": ["nft", _DROP_ALL],
        "undo": ["nft", f"delete table {_TABLE}"],
        "probe": ["nft", "list", "tables"],
        "applied_if": f"^table {_TABLE}$",
        "absent_if": r"\A(table \w+ \S+\n)*\Z",
    },
    "link-state": {
        "per": "port",
        "read": ["sh", "-c", _SHOW_SPEED, "sh", "{port}"],
        "keep": r"^operstate:\w+|^speed:\d+",
        "ok_if": "^operstate:up$",
    },
    "port-errors": {
        "per": "end",
        "steady_s": COUNTERS_STEADY_S,
        "read": ["ip", "-s", "-j", "link", "show", "dev", "{port}"],
        "keep": r'"errors":\d+',
    },
    # The kernel's routes, which forward the traffic; FRR can show a next hop that the kernel has lost.
    "routes": {
        "per": "device",
        "read": ["ip", "route", "show", "proto", "bgp"],
        "keep": r"^\S+|via (inet6 )?\S+ dev \S+",
        "ok_if": "via",
    },
    "version": {"per": "device", "read": ["uname", "-r"]},
}
LINUX_PORTS_DOWN = {
    "read": ["ip", "-o", "link", "show"],
    "pattern": r"^\d+: (?P<port>[^:@]+)\S* <(?![^>]*LOWER_UP)",
}


def frr_operations(vtysh: Sequence[str] = ("vtysh",)) -> dict[str, Any]:
    return {
        **LINUX_LINKS,
        "isolate": {
            "per": "device",
            "apply": [*vtysh, "-c", "configure terminal", "-c", "bgp graceful-shutdown"],
            "undo": [*vtysh, "-c", "configure terminal", "-c", "no bgp graceful-shutdown"],
            "probe": [*vtysh, "-c", "show running-config"],
            "applied_if": r"^ *bgp graceful-shutdown$",
            # With bgpd dead, vtysh still succeeds.
            "absent_if": r"^router bgp ",
        },
        "version": {
            "per": "device",
            "read": [*vtysh, "-c", "show version"],
            "keep": r"^FRRouting \S+",
        },
    }


# These only ask BGP's neighbours to go elsewhere, which a host with one uplink cannot.
_DRAINING = {"per": "device", "kinds": ["spine", "core"]}


def _nvue_maintenance(mode: str) -> list[str]:
    """`nv config apply` takes all that its user has pending. Detaching keeps that as a revision, and blocks no undo."""
    set_aside = 'pending=$(nv config diff) && { [ -z "$pending" ] || nv config detach; }'
    change = f"nv set maintenance unit all-protocols mode {mode} && nv config apply -y"
    return ["sh", "-c", f"{set_aside} && {change}"]


CUMULUS: dict[str, Any] = {
    **{name: LINUX_LINKS[name] for name in ("link-state", "port-errors", "routes")},
    "isolate": {
        **_DRAINING,
        "apply": _nvue_maintenance("enabled"),
        "undo": _nvue_maintenance("disabled"),
        "probe": ["nv", "show", "maintenance"],
        "drain": {"read": ["ip", "-s", "-j", "link", "show"], "format": "ip-link"},
        # NVIDIA's guides give both words.
        "applied_if": r"^all-protocols +(enabled|maintenance) *$",
        "absent_if": r"^all-protocols +(disabled|production) *$",
    },
    "version": {
        "per": "device",
        "read": ["cat", "/etc/os-release"],
        "keep": r'(?:(?<=^VERSION_ID=)|(?<=^VERSION_ID="))[\d.]+',
    },
}


def _sonic_mode(mode: str) -> str:
    """A switch with several chips prints a line for each, and all must agree."""
    return rf"\A(?![\s\S]*System Mode: (?!{mode}))[\s\S]*System Mode: {mode}"


SONIC: dict[str, Any] = {
    "isolate": {
        **_DRAINING,
        "apply": ["sudo", "-n", "TSA"],
        "undo": ["sudo", "-n", "TSB"],
        "probe": ["sudo", "-n", "TSC"],
        # SONiC's kernel counts only what reaches the processor.
        "drain": {"read": ["sudo", "-n", "portstat", "-j"], "format": "portstat"},
        "applied_if": _sonic_mode("Maintenance"),
        "absent_if": _sonic_mode("Normal"),
    },
    "version": {
        "per": "device",
        "read": ["show", "version"],
        "keep": r"(?<=^SONiC Software Version: )\S+",
    },
}


def _eapi(*commands: str) -> list[str]:
    """Through curl, since an HTTP connector speaks to one host."""
    call = {
        "jsonrpc": "2.0",
        "method": "runCmds",
        "params": {"version": 1, "cmds": commands},
        "id": 1,
    }
    curl = [
        "curl",
        "--silent",
        "--show-error",
        "--fail",
        "--netrc-file",
        "/etc/fabricops/eos.netrc",
    ]
    return [
        *curl,
        "--header",
        "Content-Type: application/json",
        "--data",
        json.dumps(call),
        "https://{device}/command-api",
    ]


def _eos_unit(**states: str) -> str:
    return r'"System":\s*\{' + "".join(
        rf'(?=[^{{}}]*"{key}":\s*"{state}")' for key, state in states.items()
    )


_EOS_UNIT = ("enable", "configure", "maintenance", "unit System")
ARISTA: dict[str, Any] = {
    "isolate": {
        **_DRAINING,
        # The switch waits for its traffic to leave before it says that it is under maintenance.
        "takes_s": 300,
        "apply": _eapi(*_EOS_UNIT, "quiesce"),
        "undo": _eapi(*_EOS_UNIT, "no quiesce"),
        "probe": _eapi("enable", "show maintenance"),
        "drain": {"read": _eapi("show interfaces counters"), "format": "eapi"},
        "applied_if": _eos_unit(state="underMaintenance"),
        "absent_if": _eos_unit(state="active", adminState="active") + r'|"units":\s*\{\s*\}',
    },
    "version": {
        "per": "device",
        "read": _eapi("show version"),
        "keep": r'(?:(?<="version":")|(?<="version": "))[^"]+',
    },
}


def _disabling(*kinds: str) -> dict[str, Any]:
    return {
        "per": "cable",
        "kinds": list(kinds),
        "apply": ["ibportstate", "-D", "{route}", "{port_number}", "disable"],
        # Unlike `enable`, it leaves a port that is not disabled alone.
        "undo": ["ibportstate", "-D", "{route}", "{port_number}", "on"],
        # `ibportstate query` also asks the other end, and fails if that does not answer.
        "probe": ["smpquery", "-D", "portinfo", "{route}", "{port_number}"],
        "applied_if": r"^PhysLinkState:\.+Disabled",
        "absent_if": r"^PhysLinkState:\.+\w",
    }


_TABLES = {"per": "once", "read": ["dump_fts", "--no_dests"]}
INFINIBAND_READINGS: dict[str, Any] = {
    "link-state": {
        "per": "port",
        "read": ["smpquery", "-G", "portinfo", "{guid}", "{port_number}"],
        "keep": r"^(LinkState|PhysLinkState|LinkWidthActive|LinkSpeedActive|LinkSpeedExtActive):.*",
        "ok_if": r"^LinkState:\.+Active\nPhysLinkState:\.+LinkUp",
    },
    "port-errors": {
        "per": "end",
        "steady_s": COUNTERS_STEADY_S,
        "read": ["perfquery", "-G", "{guid}", "{port_number}"],
        "keep": r"^(\w*Error\w*|LinkDownedCounter|PortXmitDiscards):.*",
        "ok_if": rf"\A(?![\s\S]*({_SATURATED})$)",
    },
    "sm-masters": {
        "per": "once",
        "read": ["saquery", "SMIR"],
        "count": r"SMState\.+3$",
        "ok_if": r"\A1\Z",
    },
}

PRESETS: dict[str, dict[str, Any]] = {
    "ibportstate": {
        "operations": {
            "isolate": _disabling("link", "optic"),
            **INFINIBAND_READINGS,
            "routes": _TABLES,
        }
    },
    "ibportstate-spines": {
        "operations": {
            "isolate": _disabling("spine", "core"),
            **INFINIBAND_READINGS,
            "routes": _TABLES,
        }
    },
    "linux-links": {"ssh": {"host": "{device}"}, "operations": LINUX_LINKS},
    "linux-namespaces": {"prefix": ["ip", "netns", "exec", "{device}"], "operations": LINUX_LINKS},
    "frr": {"ssh": {"host": "{device}"}, "operations": frr_operations()},
    "cumulus-nvue": {
        "ssh": {"host": "{device}"},
        "deadline_s": 60,
        "timeout_s": 45,
        "operations": CUMULUS,
    },
    "sonic": {"ssh": {"host": "{device}"}, "deadline_s": 60, "timeout_s": 45, "operations": SONIC},
    "arista-eos": {"operations": ARISTA},
}
