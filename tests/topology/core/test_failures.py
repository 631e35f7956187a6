import pytest
from msgspec.structs import replace

from tests.topology.core.capacity.samples import leaf_spine_cables, wired
from topology.core.fabric import Domain
from topology.core.failures import FailureIndex

FEEDS = tuple(Domain("power", feed, {"ups": ("u",)}) for feed in "ab")
INDEX = FailureIndex(
    replace(wired(leaf_spine_cables(), {"s0": {"power": ("a", "b")}}), domains=FEEDS)
)


@pytest.mark.parametrize(
    ("failed", "dead"),
    [(["power:a"], set()), (["power:a", "power:b"], {"s0"}), (["ups:u"], {"s0"})],
)
def test_a_device_is_down_when_all_that_it_lists_of_one_kind_is(failed, dead):
    assert INDEX.down(failed).devices == dead


def test_a_link_has_one_name_from_either_end():
    assert INDEX.canonical("link:s0:1") == INDEX.canonical("link:l0:3") == "link:l0:3"
