import pytest

from topology.models import Fault
from topology.services.faults import report_fault
from topology.services.whatif import question_about, what_if

LINK = "link:leaf1:up1"


@pytest.mark.parametrize(("typed", "used"), [(300, 100), (50, 50)])
def test_a_typed_rate_never_mends_a_slow_link(people, fabric, typed, used):
    report_fault(people.author, fabric, LINK, gbps=100)
    assert question_about(fabric, [], [f"{LINK}={typed}"]).scenario.slow_gbps == {LINK: used}


def test_nor_one_whose_rate_is_unknown(fabric):
    Fault.objects.create(fabric=fabric, name=LINK, rate_unknown=True)
    assert what_if(fabric, [], [f"{LINK}=400"]).impact.share is None


def test_an_old_topology_is_a_warning(fabric, time):
    warning = "The topology is over 30 days old."
    assert warning not in what_if(fabric, []).warnings
    time.advance(31 * 24 * 3600)
    assert warning in what_if(fabric, []).warnings


def test_a_host_that_is_down_is_told_apart_from_what_a_spine_adds(people, fabric, page):
    report_fault(people.author, fabric, "device:gpu01")
    assert what_if(fabric, []).impact.verdict == "outage"
    assert what_if(fabric, ["spine1"]).impact.verdict == "degraded"
    text = page(people.author).get(f"/fabrics/{fabric.pk}/whatif/?fail=spine1").text
    assert ("is cut off" in text, "Lost already" in text) == (False, True)
