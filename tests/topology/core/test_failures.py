import pytest
from msgspec.structs import replace

from fabricops.common.errors import InputError
from tests.topology.core.capacity.samples import leaf_spine_cables, wired
from topology.core.fabric import Domain
from topology.core.failures import FailureIndex

FEEDS = tuple(Domain("power", feed, {"ups": ("u",)}) for feed in "ab")
INDEX = FailureIndex(replace(wired(leaf_spine_cables(), {"s0": {"power": ("a", "b")}}), domains=FEEDS))


@pytest.mark.parametrize(
    ("failed", "dead"), [(["power:a"], set()), (["power:a", "power:b"], {"s0"}), (["ups:u"], {"s0"})]
)
def test_a_device_is_down_when_all_that_it_lists_of_one_kind_is(failed, dead):
    assert INDEX.down(failed).devices == dead


def test_a_link_has_one_name_from_either_end():
    assert INDEX.canonical("link:s0:1") == INDEX.canonical("link:l0:3") == "link:l0:3"


def test_a_bare_device_name_gets_a_hint():
    with pytest.raises(InputError, match="Did you mean device:s0"):
        INDEX.down(["s0"])


def test_a_link_that_is_slow_from_both_ends_keeps_the_lower_rate():
    assert INDEX.slow_rates(["link:s0:1=10", "link:l0:3 = 50"]) == {"link:l0:3": 10}
