"""HTTPS on loopback, in front of Django's test client."""

import ssl
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.programs import require


@contextmanager
def tls_front(client, folder):
    """Gives its address, its certificate's file, and a call that answers one request in the test's own thread."""
    key, certificate = str(folder / "key.pem"), str(folder / "certificate.pem")
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    words = [
        require("openssl"),
        "req",
        "-x509",
        "-noenc",
        *subject,
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    subprocess.run(words, check=True, capture_output=True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {"Authorization": self.headers["Authorization"]}
            reply = client.post(
                self.path, body, self.headers["Content-Type"], headers=headers, secure=True
            )
            self.send_response(reply.status_code)
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket, server.timeout = context.wrap_socket(server.socket, server_side=True), 0.1
        yield f"https://127.0.0.1:{server.server_port}", certificate, server.handle_request
