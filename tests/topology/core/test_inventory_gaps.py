import pytest

from topology.core.fabric import Device, Domain, Instance, Service, Topology
from topology.core.failures import FailureIndex
from topology.core.inventory_gaps import inventory_gaps

DOMAINS = (
    Domain("power", "a", {"power": ("feed-1",)}),
    Domain("power", "feed-1", {"ups": ("u",)}),
    Domain("power", "on-mains", {"power": ("mains",)}),
    Domain("power", "untraced", {"power": ("unknown",)}),
    Domain("rack", "powered", {"power": ("a",)}),
)
LEAF = Device(
    "leaf",
    "leaf",
    {"power": ("a",), "rack": ("r",), "rail": ("1",), "firmware": ("3",), "row": ("7",)},
)


def left_out(target, other, services=()):
    fabric = Topology("f", (LEAF, other), (), DOMAINS, services)
    return [gap.devices for gap in inventory_gaps(FailureIndex(fabric), [target])]


@pytest.mark.parametrize(
    ("target", "needs", "is_known"),
    [
        *((name, {}, False) for name in ("power:a", "ups:u", "rack:r", "firmware:3", "row:7")),
        ("rail:1", {}, True),
        ("device:leaf", {}, True),
        ("power:a", {"power": ("b",)}, True),
        ("power:a", {"rack": ("powered",)}, True),
        ("power:a", {"ups": ("u",)}, False),
        ("power:feed-1", {"power": ("b",)}, False),
        ("power:feed-1", {"power": ("a", "b")}, False),
        ("power:feed-1", {"power": ("untraced",)}, False),
        ("power:feed-1", {"power": ("a", "on-mains")}, True),
        ("ups:u", {"power": ("a", "b")}, False),
        ("ups:u", {"power": ("a", "on-mains")}, True),
        ("ups:u", {"power": ("b",), "ups": ("v",)}, True),
    ],
)
def test_a_device_is_left_out_unless_it_is_traced_as_far_as_the_target(target, needs, is_known):
    assert left_out(target, Device("spine", "spine", needs)) == ([] if is_known else ["spine"])


def test_hosts_count_where_their_loss_would_change_an_answer():
    manager = Service("subnet-manager", (Instance("sm"),))
    assert left_out("rack:r", Device("oss", "storage")) == ["oss"]
    assert left_out("firmware:3", Device("gpu", "compute")) == []
    assert left_out("rack:r", Device("sm", "management")) == []
    assert left_out("rack:r", Device("sm", "management"), (manager,)) == ["sm"]


def test_independence_of_one_kind_says_nothing_of_another():
    host = Device("gpu", "compute", independent_of=("power",))
    assert (left_out("ups:u", host), left_out("rack:r", host)) == ([], ["gpu"])
