from itertools import combinations

from tests.topology.core.planner.fabrics import clos, failing
from topology.core.pairs import worst_pairs

PANELS = {f"link:leaf2:up{n}": {"panel": f"pp{n % 2}"} for n in (1, 2, 3, 4)}


def test_a_small_fabric_is_searched_in_full():
    engine = clos(leaves=2, spines=3, hosts=2)
    search = worst_pairs(engine)
    every = [engine.impact(failing(*names)) for names in combinations(engine.failures.names(), 2)]
    assert (search.exhaustive, search.pairs_tried) == (True, len(every))
    assert search.worst[0].impact.severity == min(impact.severity for impact in every)


def test_a_small_budget_still_finds_two_panels_that_cut_a_leaf_off():
    search = worst_pairs(clos(needs=PANELS), budget=5)
    assert (search.exhaustive, search.pairs_tried, search.pairs_possible) == (False, 5, 861)
    assert set(search.hidden[0].failures) == {"panel:pp0", "panel:pp1"}
    assert search.hidden[0].impact.figures.hosts_lost == 4


def test_a_small_budget_still_finds_both_feeds():
    engine = clos(needs={f"device:spine{n}": {"power": "a b"} for n in (1, 2, 3, 4)})
    (pair, *_) = worst_pairs(engine, dict(engine.sweep()), budget=3).hidden
    assert set(pair.failures) == {"power:a", "power:b"}
    assert [impact.verdict for impact in (*pair.alone, pair.impact)] == [
        "healthy",
        "healthy",
        "outage",
    ]


def test_the_search_stops_when_its_time_is_up():
    assert worst_pairs(clos(leaves=2, hosts=1), seconds=-1).pairs_tried == 1
