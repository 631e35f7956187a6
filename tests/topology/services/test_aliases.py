import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import FACTORY_NAME, rail_lab
from tests.topology.steps import capture, stored, upload
from topology.core.aliases import read_alias_file
from topology.core.scheduled_job import ScheduledJob
from topology.services import jobs
from topology.services.engines import engine_of
from topology.services.state import state_of

ONE, TWO = "0x0002c90300000001", "0x0002c90300000002"


@pytest.mark.parametrize(
    "text",
    [
        f'# The hall\n{ONE} "gpu01"\n\n{TWO}\t"gpu02"  # new\n',
        f"GUID host\r\n{ONE} gpu01\r\n{TWO.upper()} gpu02\r\n",
        "gpu01 0002:c903:0000:0001\ngpu02 0002:c903:0000:0002\n",
        f"{ONE},gpu01\n{TWO},gpu02\n",
        f"Hall A\n\nRack;Host name;Node GUID\nr1;gpu01;{ONE}\n;;\nr1;gpu02;{TWO}\n",
        f"rack\thostname\tguid\nr1\tgpu01\t{ONE}\nr1\tgpu02\t{TWO}\n",
    ],
)
def test_a_file_is_read_however_it_was_saved(text):
    assert read_alias_file(text.encode(), "names") == [(ONE, "gpu01"), (TWO, "gpu02")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{ONE} gpu01\n2.48E+15 gpu02\n", "line 2 is not a GUID"),
        (f"{ONE},r1,gpu01\n", "head that of the names"),
        (f"guid,name\n{ONE},\n", "line 2 needs a GUID and one name"),
        (f"guid,rack\n{ONE},r1\n", "no column is headed"),
        ("guid,name\n", "no line with a GUID"),
    ],
)
def test_what_is_unclear_is_named(text, cause):
    with pytest.raises(InputError, match=f"names.*{cause}"):
        read_alias_file(text.encode(), "names")


def test_an_alias_typed_for_a_device_or_a_port_works_everywhere(fabric, people, page, api):
    page(people.author).post(
        f"/fabrics/{fabric.pk}/aliases/new/", {"of": "SPINE1", "alias": "top-a"}
    )
    client, url = api(people.author), f"/api/v1/fabrics/{fabric.pk}/"
    assert client.post(f"{url}aliases/", {"aliases": {"etp2": "top-a:2"}}).status_code == 201
    assert client.get(f"{url}whatif/?fail=TOP-A:etp2&fail=top-a").json()["failed"] == [
        "link:leaf2:up1",
        "device:spine1",
    ]
    assert client.get(f"{url}aliases/").json()["devices"][0]["port_aliases"] == {"etp2": "2"}
    assert "etp2 is 2" in page(people.viewer).get(f"/fabrics/{fabric.pk}/aliases/").text


@pytest.mark.parametrize(
    ("typed", "cause"),
    [({"spine2": "spine1"}, "is the name of"), ({"x": "spine9"}, "no one device")],
)
def test_an_alias_that_would_mislead_is_refused(fabric, people, api, typed, cause):
    before = stored()
    assert (
        cause
        in api(people.author)
        .post(f"/api/v1/fabrics/{fabric.pk}/aliases/", {"aliases": typed})
        .json()["detail"]
    )
    assert stored() == before


def test_a_node_name_map_places_the_jobs_of_nameless_hosts(people, page):
    lab = rail_lab()
    adapters = {chip.description: chip for chip in lab.chips if not chip.is_switch}
    for chip in adapters.values():
        chip.description = FACTORY_NAME
    fabric = capture(people.author, lab.ibnetdiscover())
    jobs.replace_scheduled_jobs(fabric, "slurm", [ScheduledJob("1 train", "ada", "gpu[01-02]")])
    assert state_of(fabric).jobs == ()
    text = (
        "".join(f'0x{chip.guid:016x} "{name}"\n' for name, chip in adapters.items())
        + f'{ONE} "elsewhere"\n'
    )
    browser, url = page(people.author), f"/fabrics/{fabric.pk}/aliases/new/"
    assert ONE in browser.post(url, {"file": upload(text, "ib-node-name-map")}).text
    assert (
        "Skipped"
        in browser.post(url, {"file": upload(text), "skip_unknown": "on"}, follow=True).text
    )
    fabric.refresh_from_db()
    guids = {
        guid
        for host in state_of(fabric).jobs[0].hosts
        for guid in engine_of(fabric.revision).fabric.devices_by_name[host].guids
    }
    assert {name for name, chip in adapters.items() if f"0x{chip.guid:016x}" in guids} == {
        f"gpu0{host} mlx5_{rail}" for host in (1, 2) for rail in (0, 1)
    }
