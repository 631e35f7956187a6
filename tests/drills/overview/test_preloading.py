from drills.overview.services.preloading import preload_fabrics
from tests import world
from topology.services import engines


def test_after_preloading_no_page_reads_a_topology(
    people, page, monkeypatch, django_assert_num_queries
):
    fabric = world.import_fabric(people.author, world.hall("never-seen", spines=5))
    engines._slot.cache_clear()
    preload_fabrics()
    with django_assert_num_queries(1):
        preload_fabrics()
    monkeypatch.setattr("topology.models.captures.from_document", None)
    for address in (
        "/search/?q=spine",
        f"/fabrics/{fabric.pk}/map/",
        f"/fabrics/{fabric.pk}/dashboard/",
    ):
        assert page(people.viewer).get(address).status_code == 200
