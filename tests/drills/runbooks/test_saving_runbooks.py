import pytest
from django.core.management import CommandError, call_command

from drills.runbooks.core.shipped import shipped_texts
from drills.runbooks.models import Runbook
from drills.runbooks.services.runbooks import find_runbook, install_shipped, save_runbook
from fabricops.common.errors import InputError
from tests import world

SPINE = shipped_texts()["lose-spine"]


def test_an_edit_in_the_page_is_a_new_version_and_plans_keep_theirs(people, fabric, page):
    change = world.approve(
        people, world.draft_drill(people, fabric, runbook=find_runbook("lose-spine"))
    )
    edited = SPINE.replace("Watch throughput", "Watch closely")
    reply = page(people.author).post(
        "/runbooks/lose-spine/edit/", {"text": edited, "based_on": 1}, follow=True
    )
    assert "+  - {kind: watch, title: Watch closely}" in reply.text
    change.refresh_from_db()
    assert (str(find_runbook("lose-spine")), str(change.runbook), change.state) == (
        "lose-spine@2",
        "lose-spine@1",
        "approved",
    )


def test_an_edit_of_an_old_version_is_refused_and_the_text_is_kept(people, page):
    save_runbook(people.admin, SPINE + "# one\n")
    reply = page(people.author).post(
        "/runbooks/lose-spine/edit/", {"text": SPINE + "# two", "based_on": 1}
    )
    assert reply.status_code == 409
    assert "# two" in reply.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SPINE + "fabric: nowhere\n", "no fabric 'nowhere'"),
        (SPINE + "fabric: hall\ntargets: [spine99]\n", "'spine99' matches nothing"),
        (SPINE.replace("id: fault", "id: fault, connector: ufm"), "no device access named 'ufm'"),
    ],
)
def test_a_name_that_is_not_there_is_refused_on_save(people, fabric, api, text, message):
    reply = api(people.author).post("/api/v1/runbooks/", {"text": text})
    assert (reply.status_code, message in reply.json()["detail"]) == (400, True)
    assert find_runbook("lose-spine").version == 1


@pytest.mark.parametrize(
    ("runbook", "targets", "message"),
    [
        ("lose-spine", ["leaf1"], "is for spine or core"),
        ("maintenance", ["spine1"], "is for maintenance"),
    ],
)
def test_a_plan_must_fit_its_runbook(people, fabric, runbook, targets, message):
    with pytest.raises(InputError, match=message):
        world.draft_drill(people, fabric, runbook=find_runbook(runbook), targets=targets)


def test_a_folder_of_runbooks_goes_out_and_comes_back_whole_or_not_at_all(people, tmp_path):
    call_command("runbooks", "export", tmp_path)
    (tmp_path / "lose-spine.yaml").write_text(SPINE + "# reviewed\n")
    (tmp_path / "zz.yaml").write_text("name: zz")
    with pytest.raises(CommandError, match=r"zz\.yaml"):
        call_command("runbooks", "import", tmp_path, user="author")
    assert not Runbook.objects.filter(version=2).exists()
    (tmp_path / "zz.yaml").unlink()
    call_command("runbooks", "import", tmp_path, user="author")
    assert [str(runbook) for runbook in Runbook.objects.filter(version=2)] == ["lose-spine@2"]


def test_an_upgrade_leaves_an_edited_runbook_alone(people):
    save_runbook(people.author, SPINE + "# ours\n")
    install_shipped()
    assert find_runbook("lose-spine").text.endswith("# ours\n")


@pytest.mark.parametrize("name", shipped_texts())
def test_every_shipped_runbook_can_be_rehearsed(people, time, name):
    hall = world.hall()
    hall["devices"][8]["needs"] = {"rail": "1"}
    fabric, runbook = world.import_fabric(people.author, hall), find_runbook(name)
    by_kind = {
        "link": "link:spine4:1",
        "leaf": "leaf1",
        "rail": "rail:1",
        "power": "power:a1",
        "spine": "spine4",
        "compute": "gpu01",
    }
    values = {
        "runbook": runbook,
        "targets": [by_kind[(*runbook.definition.kinds, "spine")[0]]],
        "affected_hosts": "empty" if "compute" in runbook.definition.kinds else "expose",
    }
    plan = world.draft_drill if runbook.definition.purpose == "drill" else world.draft
    run = world.play_confirming(
        world.start(people, plan(people, fabric, **values)), time, people.author
    )
    assert (run.state, run.actions.out().count()) == ("completed", 0)


@pytest.mark.parametrize(
    ("right", "wrong", "meant"),
    [
        ("reading: link-state", "reading: link-stat", "link-state"),
        ("kinds: [spine", "kinds: [spien", "spine"),
    ],
)
def test_a_misspelt_reading_or_kind_is_refused(people, fabric, right, wrong, meant):
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        save_runbook(people.author, SPINE.replace(right, wrong))


def test_a_site_s_own_readings_and_kinds_are_taken(people, bench):
    hall = world.hall("annex")
    hall["devices"][0]["needs"] = {"rack": "r1"}
    world.import_fabric(people.author, hall)
    bench.readings["optics"] = "fine"
    text = SPINE.replace("reading: link-state", "reading: optics").replace(
        "kinds: [spine", "kinds: [rack, spine"
    )
    assert "rack" in save_runbook(people.author, text).definition.kinds
