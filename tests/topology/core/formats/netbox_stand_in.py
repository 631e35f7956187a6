"""A loopback stand-in for NetBox's REST API, with one small site."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl, urlencode, urlsplit

PAGE_SIZE = 3
TOKENS = ("Token old-style", "Bearer nbt_key.secret")


class Site:
    def __init__(self):
        self.lists = {
            name: []
            for name in ("devices", "interfaces", "power-ports", "power-outlets", "power-feeds")
        }
        self.traces = {}

    def add(self, kind, **fields):
        self.lists[kind].append({"id": len(self.lists[kind]) + 1, **fields})
        return self.lists[kind][-1]

    def device(self, name, role, rack="r1", status="active", **fields):
        fields["status"] = status and {"value": status}
        return self.add(
            "devices",
            name=name,
            role={"id": 1, "name": role},
            rack={"id": int(rack[1:]), "name": rack},
            **fields,
        )

    def link(self, a, a_port, b, b_port, panels=(), **fields):
        usual = {
            "type": {"value": "400gbase-x-osfp"},
            "speed": None,
            "connected_endpoints_reachable": True,
        }
        usual |= {
            "connected_endpoints_type": "dcim.interface",
            "link_peers_type": "dcim.frontport" if panels else "dcim.interface",
        }
        near, far = (
            self.add("interfaces", name=port, device=brief(device), **usual | fields)
            for device, port in ((a, a_port), (b, b_port))
        )
        near["connected_endpoints"], far["connected_endpoints"] = [brief(far)], [brief(near)]
        stops = [
            brief(near),
            *({"id": 1, "name": "1", "device": {"id": 90, "name": name}} for name in panels),
            brief(far),
        ]
        self.traces[near["id"]] = [[[one], {"id": 1}, [other]] for one, other in pairwise(stops)]
        return near

    def plug(self, device, into=None, connected=True):
        peers_type = into and ("dcim.powerfeed" if "power_panel" in into else "dcim.poweroutlet")
        peers = [brief(into)] if into else []
        path = {
            "link_peers": peers,
            "link_peers_type": peers_type,
            "connected_endpoints_reachable": into and connected,
        }
        return self.add("power-ports", name="psu", device=brief(device), **path)

    def outlet(
        self, pdu_name, panel=None, pdu="active", feed="active", outlet="enabled", connected=True
    ):
        device = self.device(pdu_name, "PDU", status=pdu)
        fed = {
            "name": f"to-{pdu_name}",
            "power_panel": {"id": 1, "name": panel},
            "status": {"value": feed},
        }
        inlet = self.plug(device, panel and self.add("power-feeds", **fed), connected)
        status = outlet and {"value": outlet}
        return self.add(
            "power-outlets", name="1", device=brief(device), power_port=brief(inlet), status=status
        )


def brief(item):
    return {key: item[key] for key in ("id", "name", "device") if key in item}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, site = urlsplit(self.path), self.server.site
        parts, query = address.path.strip("/").split("/"), dict(parse_qsl(address.query))
        if self.headers["Authorization"] not in TOKENS:
            self.answer(403, {"detail": "Invalid token"})
        elif parts[0] == "moved":
            self.answer(302, {}, Location="/api/dcim/devices/")
        elif parts[:2] != ["api", "dcim"]:
            self.answer(200, "<html>Log in</html>")
        elif parts[-1] == "trace":
            self.answer(200, site.traces[int(parts[3])])
        else:
            items, end = site.lists[parts[2]], int(query.get("offset", 0)) + PAGE_SIZE
            if "tag" in query:
                items = [item for item in items if item["role"]["name"] != "PDU"]
            # As behind a proxy that rewrites nothing, the link to the next page is wrong in all but its query.
            onward = f"https://127.0.0.1:{self.server.server_port}/wrong/?{urlencode(query | {'offset': end})}"
            self.answer(
                200,
                {
                    "count": len(items),
                    "next": onward if end < len(items) else None,
                    "results": items[end - PAGE_SIZE : end],
                },
            )

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@contextmanager
def serving(site):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.site = site
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
