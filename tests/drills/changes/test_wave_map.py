from tests import world
from tests.topology.views.test_map import cells


def test_each_wave_is_drawn_against_the_plans_floor_and_more_can_fail(fabric, people, page):
    change, browser = (
        world.draft(people, fabric, targets=["spine[4-5]"], floor=0.8),
        page(people.viewer),
    )
    url = f"/changes/{change.pk}/waves/"
    assert f"{url}1/" in browser.get(change.get_absolute_url()).text
    assert [cells(browser.get(f"{url}{n}/"), "failed") for n in (1, 2)] == [
        list(w.targets) for w in change.wave_list
    ]
    worse = browser.get(f"{url}1/", {"also": "device:spine8"}, follow=True).text
    assert "75% of the designed capacity is left; the floor is 80%" in worse
    assert f"{url}2/?fail=spine8" in worse
    assert [browser.get(f"{url}{n}/").status_code for n in (0, 3)] == [404, 404]


def test_hosts_that_a_wave_empties_are_not_drawn_as_lost(fabric, people, page):
    change = world.draft(people, fabric, targets=["leaf1"], affected_hosts="empty")
    response = page(people.viewer).get(f"/changes/{change.pk}/waves/1/", {"device": "leaf1"})
    assert (len(cells(response, "emptied")), cells(response, "cut-off")) == (8, [])
