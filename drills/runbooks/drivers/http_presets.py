"""Ready settings for the HTTP driver."""

from typing import Any

_PORT = "/devices/{device}/ports/{port}"
EXAMPLE = {
    "url": "https://controller.example/api",
    "token_variable": "FABRICOPS_TOKEN_CONTROLLER",
    "operations": {
        "isolate": {
            "per": "port",
            "apply": {"method": "PATCH", "path": _PORT, "json": {"enabled": False}},
            "undo": {"method": "PATCH", "path": _PORT, "json": {"enabled": True}},
            "probe": {"path": _PORT},
            "applied_if": r'"enabled":\s*false',
            "absent_if": r'"enabled":\s*true',
        }
    },
}

_UFM_PORT = "{guid_digits}_{port_number}"
_UFM_SYSTEM = {"path": "/resources/systems/{guid_digits}"}
_UNHEALTHY = "/app/unhealthy_ports"
_SWITCHES = ["leaf", "spine", "core"]


def _listed_as(side: str) -> str:
    """An entry that has the port on this side, with its keys in any order."""
    guid = rf'"{side}GUID":\s*"(0x)?{{guid_digits}}"'
    number = rf'"{side}PortNumber":\s*"?{{port_number}}\b'
    return r"\{(?=[^{}]*" + guid + r")(?=[^{}]*" + number + ")"


def _ufm_job(action: str, **more: Any) -> dict[str, Any]:
    body = {
        "action": action,
        "object_ids": ["{guid_digits}"],
        "object_type": "System",
        "identifier": "id",
        **more,
    }
    return {
        "per": "device",
        "kinds": _SWITCHES,
        "needs": "written-approval",
        "apply": {"method": "POST", "path": "/actions", "json": body},
        "probe": _UFM_SYSTEM,
        # It was true before, too, so a person confirms that the action has happened.
        "applied_if": r'"state":\s*"active"',
    }


def _ufm_version(key: str) -> dict[str, Any]:
    return {
        "per": "device",
        "read": _UFM_SYSTEM,
        "keep": rf'(?:(?<="{key}":")|(?<="{key}": "))\d[^"]*',
    }


_IMAGE = {
    "protocol": "scp",
    "server": "images.example",
    "username": "images",
    "password": "{FABRICOPS_TOKEN_UFM_IMAGES}",
    "path": "/srv/images",
    "image": "{image}",
}
UFM = {
    "url": "https://ufm.example/ufmRestV3",
    "token_variable": "FABRICOPS_TOKEN_UFM",
    "token_scheme": "Basic",
    "deadline_s": 60,
    "jobs": {"ended_if": r'"Status":\s*"(Completed|Aborted)'},
    "operations": {
        # Port by port: to mark a whole device healthy would also release the ports that others had isolated.
        "isolate": {
            "per": "port",
            "kinds": ["link", "optic", *_SWITCHES],
            "apply": {
                "method": "PUT",
                "path": _UNHEALTHY,
                "json": {"ports": [_UFM_PORT], "ports_policy": "UNHEALTHY", "action": "isolate"},
            },
            "undo": {
                "method": "PUT",
                "path": _UNHEALTHY,
                "json": {"ports": [_UFM_PORT], "ports_policy": "HEALTHY"},
            },
            "probe": {"path": _UNHEALTHY},
            "applied_if": f"{_listed_as('Unhealthy')}|{_listed_as('Peer')}",
            "absent_if": r'\A\s*\[\s*(\{[\s\S]*"UnhealthyGUID"[\s\S]*\}\s*)?\]\s*\Z',
        },
        "reboot": _ufm_job("reboot"),
        "upgrade": _ufm_job("sw_upgrade", params=_IMAGE) | {"arguments": {"image": "text"}},
        "link-state": {
            "per": "port",
            "read": {"path": f"/resources/ports/{_UFM_PORT}"},
            "keep": r'"(physical_state|logical_state|active_speed|active_width)":\s*"[^"]*"',
            "ok_if": r'\A(?=[\s\S]*"Link Up")(?=[\s\S]*"Active")',
            # A speed is a word, such as NDR.
            "compare": "lines",
        },
        "version": _ufm_version("fw_version"),
        "software-version": _ufm_version("sw_version"),
    },
}

PRESETS: dict[str, dict[str, Any]] = {"example": EXAMPLE, "ufm": UFM}
