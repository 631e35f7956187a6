"""UFM's REST API over a made-up InfiniBand fabric, with the shapes that NVIDIA's guide gives."""

import json
import threading
from base64 import b64encode

import httpx

SECRET = "s3cret/token"
LOGINS = {
    "ufmRestV3": f"Basic {SECRET}",
    "ufmRest": f"Basic {b64encode(f'reader:{SECRET}'.encode()).decode()}",
}


def port_name(chip, port):
    return f"{chip.port_guid(port):016x}_{port}"


def system_name(chip):
    return chip.description.removeprefix("MF0;").split(":")[0].split()[0]


class Ufm:
    engine = ""

    def __init__(self, lab):
        self.lab, self.requests, self.unhealthy, self.version = lab, [], [], 1
        # By (chip, port): a logical state other than Active.
        self.states = {}
        self.pages, self.largest_page = True, 7
        # May change what a path lists, or answer in its place with a status and a body.
        self.meddle = lambda path, page, items: None
        self.released = threading.Event()

    def system_guid(self, chip):
        """UFM knows a host by its first adapter."""
        return f"{next(each.guid for each in self.lab.chips if system_name(each) == system_name(chip)):016x}"

    def systems(self):
        systems = {}
        for chip, port, *_ in self.lab.each_port():
            guid = self.system_guid(chip)
            system = {
                "guid": guid,
                "system_name": system_name(chip),
                "type": "switch" if chip.is_switch else "host",
                "fw_version": f"31.{chip.firmware}.1024" if chip.firmware else "N/A",
                "ports": [],
            }
            systems.setdefault(guid, system)["ports"].append(port_name(chip, port))
        return list(systems.values())

    def ports(self):
        return [
            {
                "name": port_name(chip, port),
                "dname": f"1/{port}/2",
                "systemID": self.system_guid(chip),
                "node_description": f"{chip.description}:1/{port}/2"
                if chip.is_switch
                else chip.description,
                "physical_state": "Link Up",
                "logical_state": self.states.get((chip, port), "Active"),
                "active_speed": speed,
                "active_width": f"{width}x",
                "peer": port_name(far, far_port),
            }
            for chip, port, far, far_port, width, speed in self.lab.each_port()
        ]

    def links(self):
        return [
            {
                "name": f"{port_name(a, a_port)}:{port_name(b, b_port)}",
                "source_guid": self.system_guid(a),
            }
            for a, a_port, b, b_port, *_ in self.lab.each_port()
            if a.guid < b.guid
        ]

    def __call__(self, request):
        url = httpx.URL(request.path)
        self.requests.append((request.command, url.path))
        _, root, _, path = url.path.split("/")
        if request.headers["Authorization"] != LOGINS[root]:
            return 401, "Unauthorized"
        if path == "smconf":
            return (
                (200, json.dumps({"routing_engine_active": self.engine}))
                if self.engine
                else (403, "Forbidden")
            )
        if path == "versioning":
            return 200, json.dumps(
                {"links_version": self.version, "ports_version": len(self.requests)}
            )
        items = self.unhealthy if path == "unhealthy_ports" else getattr(self, path)()
        page = int(url.params.get("page_number", 0))
        if reply := self.meddle(path, page, items):
            return reply
        if not (page and self.pages):
            return 200, json.dumps(items)
        size = min(int(url.params["rpp"]), self.largest_page)
        return 200, json.dumps(
            {"total_resources": len(items), "data": items[(page - 1) * size : page * size]}
        )
