"""Glewlwyd, the OpenID Connect provider that Debian ships, set up through its own API."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
from joserfc.jwk import RSAKey

from tests.programs import free_port, require
from tests.servers import process, wait_for

SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
CONFIG = """
port={port}
bind_address="127.0.0.1"
external_url="http://127.0.0.1:{port}"
login_url="login.html"
api_prefix="api"
log_mode="console"
log_level="DEBUG"
cookie_secure=0
admin_scope="g_admin"
profile_scope="g_profile"
user_module_path="/usr/lib/glewlwyd/user"
user_middleware_module_path="{folder}/none"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
database={{type="sqlite3" path="{folder}/db"}}
"""
CLIENT, SECRET, PASSWORD = "fabricops", "the-client-secret", "password"
CLAIMS = {"groups": True, "preferred_username": False}


class Provider:
    def __init__(self, admin, url):
        self.admin, self.url, self.issuer = admin, url, f"{url}/api/oidc"
        self.people = set()

    def call(self, method, path, body=None):
        response = self.admin.request(method, f"{self.url}/api/{path}", json=body)
        assert response.is_success, response.text
        return response

    def set_up(self, callback):
        self.call("POST", "auth/", {"username": "admin", "password": PASSWORD})
        users = self.call("GET", "mod/user/database").json()
        for name, is_list in CLAIMS.items():
            users["parameters"]["data-format"][name] = {
                "multiple": is_list,
                "read": True,
                "write": True,
            }
        self.call("PUT", "mod/user/database", users)
        self.call("PUT", "mod/user/database/reset")
        key = RSAKey.generate_key(2048)
        parameters = {
            "iss": self.issuer,
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": key.as_pem(private=True).decode(),
            "cert": key.as_pem(private=False).decode(),
            "jwks-show": True,
            "auth-type-code-enabled": True,
            "auth-type-refresh-enabled": True,
            "pkce-allowed": True,
            "pkce-required": True,
            "access-token-duration": 3600,
            "subject-type": "public",
            "email-claim": "mandatory",
            "claims": [
                {"name": name, "user-property": name, "type": "string", "mandatory": True}
                for name in CLAIMS
            ],
        }
        self.call(
            "POST", "mod/plugin/", {"module": "oidc", "name": "oidc", "parameters": parameters}
        )
        client = {
            "client_id": CLIENT,
            "confidential": True,
            "password": SECRET,
            "redirect_uri": [callback],
        }
        ways = {
            "authorization_type": ["code"],
            "token_endpoint_auth_method": ["client_secret_basic"],
        }
        self.call("POST", "client/", {**client, **ways, "scope": []})

    def log_in(self, authorization_url, person, **claims):
        """Returns where the provider sends the browser back to."""
        record = {"username": person, "scope": ["openid", "g_profile"], "enabled": True, **claims}
        if person in self.people:
            self.call("PUT", f"user/{person}", record)
        else:
            self.call("POST", "user/", {**record, "password": PASSWORD})
            self.people.add(person)
        with httpx.Client(base_url=f"{self.url}/api/", verify=False) as browser:
            browser.post(
                "auth/", json={"username": person, "password": PASSWORD}
            ).raise_for_status()
            browser.put(f"auth/grant/{CLIENT}", json={"scope": "openid"}).raise_for_status()
            return browser.get(f"{authorization_url}&g_continue").headers["Location"]


@contextmanager
def glewlwyd(folder, callback):
    program, port = require("glewlwyd"), free_port()
    (folder / "none").mkdir()
    (folder / "config").write_text(CONFIG.format(port=port, folder=folder))
    with closing(sqlite3.connect(folder / "db")) as database:
        database.executescript(f"PRAGMA synchronous=OFF; {SCHEMA.read_text()}")
    with (
        process([program, f"--config-file={folder / 'config'}"], folder / "log"),
        httpx.Client(timeout=60) as admin,
    ):
        provider = Provider(admin, f"http://127.0.0.1:{port}")
        wait_for(lambda: admin.get(f"{provider.url}/config"), seconds=30)
        provider.set_up(callback)
        yield provider
