import gzip
import json

import pytest

from fabricops.common.errors import InputError
from tests import world
from tests.topology.core.formats.captures import rail_lab, read_text
from tests.topology.core.formats.samples import FABRIC
from topology.core.failures import FailureIndex
from topology.core.formats import read_bytes
from topology.core.formats.fabric_file import from_document, to_document


def test_numbers_stay_as_typed():
    fabric = read_text(FABRIC).fabric
    assert fabric.devices_by_name["leaf1"].needs == {"power": ("a", "b"), "firmware": ("3.10",)}
    assert (fabric.links[0].b_port, fabric.links[0].gbps) == ("010", 400)


def test_json_numbers_stay_as_typed_too():
    text = '{"devices": [{"name": 7, "role": "leaf", "needs": {"firmware": 3.10}}], "links": []}'
    assert read_text(text).fabric.devices_by_name["7"].needs == {"firmware": ("3.10",)}


@pytest.mark.parametrize("fabric", [read_text(FABRIC).fabric, rail_lab().read("db_csv").fabric])
def test_the_document_gives_the_fabric_back(fabric):
    document = to_document(fabric)
    assert document["format"] == 1
    assert json.loads(json.dumps(document)) == document
    assert from_document(document) == fabric


@pytest.mark.parametrize(
    "encode", [lambda text: gzip.compress(text.encode()), lambda text: text.encode("utf-16")]
)
def test_gzip_and_utf16_read_the_same(encode):
    assert read_bytes(encode(FABRIC), "upload").fabric == read_text(FABRIC).fabric


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("name: gpu2", "name: gpu1", "entries 1 and 2: 'gpu1' is listed twice"),
        ("b_port: 2", "b_port: 010", r"links, entry 2 \(gpu2\): the port leaf1:010 is used twice"),
        ("a: gpu2", "a: gpu22", "'gpu22' is not among the devices. Did you mean 'gpu2'"),
        ("device: leaf1", "device: ufm", "'ufm' is not among the devices"),
        ("gbps: 400}", "gbps: 0}", "must be a rate"),
        ("gbps: 400}", "gbps: .nan}", "must be a rate"),
        ("gbps: 400}", 'gbps: "1,600"}', "two ways"),
        ("gbps: 400}", "gbps: [1]}", "one value"),
        ("rack: r1", "device: r1", "cannot be a kind"),
        ("rack: r1", '"a:b": r1', "has a colon"),
        ("rack: r1", "rack: r1, rack: r2", "'rack' is given twice"),
        ("format: 1", "format: 2", "upgrade FabricOps"),
        ("role: leaf", "role: laef", "Did you mean 'leaf'"),
        ("name: gpu2", 'name: "gpu\\e2"', "control character"),
        ("links:", "cables:", "has no 'links'"),
    ],
)
def test_faults_are_refused_with_file_place_and_cause(old, new, cause):
    with pytest.raises(InputError, match=f"^hall.yaml: .*{cause}"):
        read_text(FABRIC.replace(old, new), "hall.yaml")


def test_an_unknown_key_warns_once_with_a_suggestion():
    [warning] = read_text(FABRIC.replace("gbps", "gpbs")).warnings
    assert "'gpbs' in links" in warning
    assert "Did you mean 'gbps'?" in warning


def test_two_spellings_of_one_feed_are_not_backups_for_each_other():
    document = world.hall()
    document["devices"][0]["needs"]["power"] = ["A1", "a1"]
    reading = read_bytes(world.as_file(document), "hall.json")
    assert FailureIndex(reading.fabric).down(["power:A1"]).devices == {"spine1"}
    assert FailureIndex(reading.fabric).down(["ups:a"]).devices == {"spine1", "spine2", "spine3"}
    assert "a1 as A1" in reading.warnings[0]


def test_a_misspelt_key_hides_no_risk():
    clean = {**world.hall(), "routing": "static"}
    typed = (
        json.dumps(clean)
        .replace('"needs"', '"need"', 1)
        .replace('"routing"', '"ruting"')
        .replace("domains", "domain")
    )
    reading = read_text(typed)
    assert reading.fabric == read_text(json.dumps(clean)).fabric
    assert sum("was read as" in warning for warning in reading.warnings) == 3
