import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests import world
from tests.topology.core.formats.captures import rail_lab
from tests.topology.core.formats.switches import clos
from tests.topology.steps import UNCLEAR_PLAN, hall_with, stored, upload

PLANES = [rail_lab(first_guid=guid).ibnetdiscover() for guid in (0x1000, 0x9000)]
STORAGE = [{"pattern": "gpu08", "role": "storage"}]


@pytest.fixture
def client(people, api):
    return api(people.author)


def test_a_preview_stores_nothing_and_a_plain_post_stores_at_once(client):
    body = {"content": PLANES[0], "more_files": [{"content": PLANES[1]}], "corrections": STORAGE}
    summary = client.post("/api/v1/fabrics/preview/", body).json()["summary"]
    assert (summary["links"], summary["roles"]["storage"], summary["domains"]["plane"]) == (
        48,
        1,
        2,
    )
    assert not any(stored())
    form = {
        "file": [upload(plane) for plane in PLANES],
        "corrections": json.dumps(STORAGE),
        "name": "lab",
    }
    revision = client.post("/api/v1/fabrics/", form, format="multipart").json()["revision"]
    assert (revision["counts"]["roles"], revision["overlays"]) == (
        summary["roles"],
        ["corrections.json"],
    )


def test_lldp_comes_as_many_files_and_a_push_that_lacks_a_switch_is_refused(client):
    ethernet = clos(["nvue", "sonic", "arista", "json0"], leaves=28, hosts=1)

    def files(switches):
        outputs = [
            (name, *output) for name in switches for output in ethernet.outputs(name).items()
        ]
        return {
            "file": [
                SimpleUploadedFile(f"{name}.{key}", text.encode()) for name, key, text in outputs
            ]
        }

    switches = list(ethernet.systems)
    made = client.post(
        "/api/v1/fabrics/", files(switches) | {"name": "roce"}, format="multipart"
    ).json()
    assert made["revision"]["counts"]["links"] == len(ethernet.cables())
    refusal = client.post(
        "/api/v1/fabrics/roce/push/", files(switches[1:]), format="multipart"
    ).json()
    assert (refusal["code"], "leaf1" in refusal["detail"]) == ("partial-capture", True)
    ethernet.unplug("leaf1", 2)
    pushed = client.post("/api/v1/fabrics/roce/push/", files(switches), format="multipart").json()
    assert "1 fault opened" in pushed["summary"]


def test_unclear_columns_are_described(client):
    body = {"content": UNCLEAR_PLAN, "filename": "plan.csv"}
    refusal = client.post("/api/v1/fabrics/preview/", body)
    assert (refusal.status_code, refusal.data["code"]) == (400, "columns-unclear")
    assert refusal.json()["columns"]["headers"][0] == "Von"
    columns = {"a": "Von", "a_port": "2", "b": "Nach", "b_port": "4"}
    assert client.post("/api/v1/fabrics/", body | {"columns": columns}).status_code == 201


@pytest.mark.parametrize(
    "wrong",
    [{"columns": [1]}, {"corrections": [{"pattern": "x", "role": "cat"}]}, {"more_files": 1}],
)
def test_a_wrong_option_is_named(client, wrong):
    assert (
        client.post("/api/v1/fabrics/", {"content": PLANES[0], **wrong}).json()["fields"].keys()
        == wrong.keys()
    )


def test_a_design_its_drift_and_its_overlays(fabric, client):
    url, first = f"/api/v1/fabrics/{fabric.pk}/", fabric.revision.pk
    assert client.post(f"{url}design/", {"revision": first}).json()["has_design"]
    worn = {"content": world.as_file(hall_with({"leaf1:up1": None})).decode()}
    assert client.post(f"{url}revisions/preview/", worn).json()["differences"] == {
        "missing-link": 1
    }
    second = client.post(f"{url}revisions/", worn).json()["id"]
    assert client.get(f"/api/v1/revisions/{first}/compare/?to={second}").json()["failed"] == [
        "link:leaf1:up1"
    ]
    assert (
        client.get(f"/api/v1/revisions/{second}/lint/").json()["findings"][0]["rule"]
        == "uneven-uplinks"
    )
    assert client.get("/api/v1/faults/?origin=drift&open=true").json()["count"] == 1

    client.post(
        f"{url}overlays/", {"content": "Hostname,Rack\nspine1,r1\n", "filename": "racks.csv"}
    )
    assert (
        client.get(f"{url}whatif/?fail=rack:r1").json()["blast_radius"]["switches_down"] == "spine1"
    )
    [overlay] = client.get(f"/api/v1/overlays/?fabric={fabric.pk}").json()["results"]
    assert client.delete(f"/api/v1/overlays/{overlay['id']}/").status_code == 204
    assert client.get(f"{url}whatif/?fail=rack:r1").status_code == 400


def test_another_fabrics_revision_is_no_design(fabric, client, people):
    other = world.import_fabric(people.author, world.hall("other"))
    assert (
        client.post(
            f"/api/v1/fabrics/{fabric.pk}/design/", {"revision": other.revision.pk}
        ).status_code
        == 400
    )


@pytest.mark.parametrize("text", ["\0", "\ud800"], ids=["null", "surrogate"])
def test_what_no_database_can_store_is_refused_in_any_option(client, text):
    for wrong in (
        {"more_files": [{"content": text}]},
        {"more_files": [{"content": PLANES[1], "filename": text}]},
        {"more_files": [{"content": PLANES[1], text: ""}]},
        {"columns": {text: "1"}},
        {"corrections": [{"pattern": "gpu01", "role": text}]},
    ):
        body = json.dumps({"content": PLANES[0], **wrong})
        reply = client.post("/api/v1/fabrics/", body, content_type="application/json")
        assert (reply.status_code, reply.json()["fields"].keys()) == (400, wrong.keys())
