import httpx

from fabricops.home import secret_key
from tests.servers import Site


def test_the_demo_has_what_a_first_look_needs(demo_site):
    client = demo_site.client("admin")
    (fabric,) = client.get("fabrics/?name=demo-hall").json()["results"]
    assert (
        fabric["revision"]["counts"]["roles"]["compute"],
        fabric["revision"]["analysis"]["state"],
    ) == (128, "done")
    radius = client.get(f"fabrics/{fabric['id']}/whatif/?fail=ups:ups-a").json()["blast_radius"]
    assert radius["switches_down"] == "spine[01-06]"
    assert client.get(f"changes/?fabric={fabric['id']}&state=submitted").json()["count"] == 1
    (drill,) = client.get(f"drills/?fabric={fabric['id']}").json()["results"]
    assert (drill["verdict"], drill["simulated"], drill["recovery"]["restored"]["outcome"]) == (
        "passed",
        True,
        "stable",
    )
    assert httpx.get(f"{demo_site.url}/healthz").json() == {"status": "ok"}
    assert "Traceback" not in demo_site.log.read_text()


def test_a_port_that_is_taken_gets_a_plain_message(demo_site):
    second = demo_site.command("serve", "--port", str(demo_site.port))
    assert (second.returncode, "Choose another with --port" in second.stderr) == (1, True)


def test_the_secret_key_is_made_once_and_kept_private(tmp_path):
    assert secret_key(tmp_path) == secret_key(tmp_path) != ""
    assert [(path.name, path.stat().st_mode & 0o777) for path in tmp_path.iterdir()] == [
        ("secret_key", 0o600)
    ]


def test_a_command_on_a_new_home_says_what_to_do(tmp_path):
    early = Site(tmp_path).command("token", "admin")
    assert (early.returncode, "Traceback" in early.stderr, "fabricops migrate" in early.stderr) == (
        1,
        False,
        True,
    )
