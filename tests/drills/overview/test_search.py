import pytest

from drills.overview.services.search import MOST_HITS, search
from drills.tickets.models import Connection, Ticket
from tests import world
from tests.drills.overview.conftest import PORT_GUID, SPINE_GUID, pod_hall
from tests.drills.renames import rename, renamed


@pytest.fixture
def find(people, page):
    client = page(people.viewer)
    return lambda text: client.get("/search/", {"q": text})


def test_a_guid_is_found_however_it_is_spelt(pods, find):
    spellings = [
        SPINE_GUID,
        " 0x2C90300A1B2C3 ",
        "0002c90300a1b2c3",
        "S-0002c90300a1b2c3",
        "0002:c903:00a1:b2c3",
        "00:02:c9:03:00:a1:b2:c3",
        "00-02-C9-03-00-A1-B2-C3",
        "fe80::2:c903:a1:b2c3",
        "fe80:0000:0000:0000:0002:c903:00a1:b2c3",
    ]
    assert {find(text).get("Location") for text in spellings} == {
        f"/fabrics/{pods.pk}/dashboard/device/?name=spine1"
    }
    assert find(PORT_GUID)["Location"].endswith("/dashboard/link/?name=link%3Aa1%3Amlx5_0")
    assert [hit.name for hit in search("a1b2c3").others] == ["spine1"]


def test_one_exact_hit_goes_straight_there(people, pods, job, find, page):
    for text, heading in (
        ("LEAF-A", "<h1>leaf-a"),
        ("rack:rack-b", "rack-b"),
        ("41 train", "<h1>Job 41 train"),
        ("replace-optic", "replace-optic"),
        ("c", "Pod c now"),
    ):
        assert heading in page(people.viewer).get(find(text)["Location"]).text


def test_a_change_is_found_by_number_title_and_ticket(people, fabric, find):
    change = world.draft(people, fabric, title="Flash <b>100%</b>", external_id="CHG0030001")
    connection = Connection.objects.create(
        name="desk", kind="jira", url="https://unused.invalid", account=people.admin
    )
    Ticket.objects.create(change=change, connection=connection, key="NET-12")
    for text in (change.pk, f"#{change.pk}", f"Change {change.pk}", "chg0030001", "net-12"):
        assert find(text)["Location"] == change.get_absolute_url()
    for text in ("<b>100%", "30001"):
        assert "Flash &lt;b&gt;100%" in find(text).text
    assert "Nothing matches" in find("F%h").text


def test_two_exact_hits_are_listed(people, fabric, pods, api, find):
    assert find("spine1").status_code == 200
    found = api(people.viewer).get("/api/v1/search/?q=spine1").json()
    assert ([hit["fabric"] for hit in found["exact"]], found["others"]) == (["hall", "pods"], [])


def test_a_long_list_is_cut_short_and_says_so(fabric, find):
    assert len(search("gpu").others) == MOST_HITS
    assert "Only the first" in find("gpu").text and "Only the first" not in find("gpu0").text


def test_odd_text_is_answered_or_refused(fabric, find):
    assert [find(text).status_code for text in ("", "9" * 40, "fe80::", "a\0", "x" * 201)] == [
        200,
        200,
        200,
        400,
        400,
    ]


@pytest.mark.parametrize(
    ("text", "kind", "name"),
    [
        *[
            (text, "link", "link:a1:mlx5_0")
            for text in ("leaf-a:1", "LINK:Leaf-A:01", "a1:HCA-1", PORT_GUID)
        ],
        *[(text, "device", "a1") for text in ("a1:9100", "A1.site.example:9400", "device:a1")],
        ("PODS", "fabric", "pods"),
    ],
)
def test_a_name_is_found_as_tools_and_people_write_it(
    people, pods, api, page, find, text, kind, name
):
    (hit,) = api(people.viewer).get("/api/v1/search/", {"q": text}).json()["exact"]
    assert (hit["kind"], hit["name"], hit["fabric"]) == (kind, name, "pods")
    assert find(text)["Location"] == hit["url"]
    assert page(people.viewer).get(hit["url"]).status_code == 200


def test_a_guid_of_both_an_adapter_and_its_port_finds_the_link_too(people):
    hall = pod_hall()
    next(device for device in hall["devices"] if device["name"] == "a1")["guids"] = [PORT_GUID]
    world.import_fabric(people.author, hall)
    assert [hit.name for hit in search(PORT_GUID).exact] == ["a1", "link:a1:mlx5_0"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ods", ["pods"]),
        ("leaf-?", ["leaf-a", "leaf-b", "leaf-c"]),
        ("spine[1-3],b1", ["spine1", "spine2", "b1"]),
        ("spine1:*", ["link:leaf-a:up1", "link:leaf-b:up1", "link:leaf-c:up1"]),
        ("leaf-a:33", []),
        ("a[1-99999]x[1-99999]", []),
        ("a[1-", []),
    ],
)
def test_parts_of_names_globs_and_host_lists_are_listed(pods, text, names):
    found = search(text)
    assert (found.exact, [hit.name for hit in found.others]) == ([], names)


def test_a_former_name_finds_the_device_and_says_so(people, pods):
    rename(people.author, pods, pod_hall(), a1="node7")
    assert [(hit.name, hit.detail) for hit in search("a1").exact] == [
        ("node7", "compute, formerly a1")
    ]


def test_a_name_that_could_be_two_devices_lists_both(people):
    world.import_fabric(people.author, renamed(pod_hall(), a1="cn1.east", b1="cn1.west"))
    assert [hit.name for hit in search("cn1:9100").exact] == ["cn1.east", "cn1.west"]
