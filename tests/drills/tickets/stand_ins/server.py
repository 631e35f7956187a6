"""A service on loopback that keeps what it is sent, and fails on request."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Fault:
    # A status, `drop` (close with no answer) or `hang`.
    how: object
    when: object
    times: float
    # The service does the work first.
    after_acting: bool
    headers: dict


class StandIn:
    """By itself, a receiver that answers 204."""

    def __init__(self):
        self.calls, self.faults = [], []
        self.lock, self.stopping = threading.RLock(), threading.Event()

    def answer(self, call):
        return 204, None, {}

    def fail(self, how, when=lambda call: True, times=1, after_acting=False, headers=None):
        self.faults.append(Fault(how, when, times, after_acting, headers or {}))

    def __enter__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.stand_in, self.url = self, f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopping.set()
        self.server.shutdown()
        self.server.server_close()

    def handle(self, call):
        with self.lock:
            self.calls.append(call)
            fault = next((each for each in self.faults if each.times and each.when(call)), None)
            if fault is None:
                return self.answer(call)
            fault.times -= 1
            if fault.after_acting:
                self.answer(call)
        if fault.how == "hang":
            self.stopping.wait()
        return (
            (fault.how, {"error": "as the test asked"}, fault.headers)
            if isinstance(fault.how, int)
            else None
        )


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.stand_in.handle(
            Call(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        )
        if reply:
            status, document, headers = reply
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if document is None else json.dumps(document).encode())

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET
