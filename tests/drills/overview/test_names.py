"""Dashboards take a name as the resolver does, and follow a device through a rename."""

import re

import pytest

from drills.overview.core.panels import Meter
from drills.overview.core.port_panels import top_talkers, worst_by_leaf
from drills.overview.core.questions import MetricAnswer
from drills.overview.services.layouts import layout_of
from drills.overview.services.part_details import describe_device, describe_link
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.services.outputs import store_output
from drills.triage.core.observations import Labels
from drills.triage.services.assessing import assess
from fabricops.common.errors import InputError
from tests import world
from tests.drills.overview.conftest import pod_hall
from tests.drills.renames import rename, renamed
from tests.drills.telemetry.tools import samples


def test_cases_and_jobs_stay_with_a_renamed_host_and_its_link(people, pods, job):
    slow_port = samples.ibstat(("Active", 200, "InfiniBand"))
    store_output(people.author, pods, slow_port.encode(), "ibstat.txt", host="a1")
    assess(None, pods)
    rename(people.author, pods, pod_hall(), a1="node7")
    device, link = describe_device(pods, "A1"), describe_link(pods, "link:a1:mlx5_0")
    assert (device.name, link.name) == ("node7", "link:node7:mlx5_0")
    assert [(each.around.case_count, each.around.job_count) for each in (device, link)] == [
        (1, 1),
        (1, 1),
    ]


def test_a_name_that_could_be_two_devices_is_refused_with_both(people):
    fabric = world.import_fabric(people.author, renamed(pod_hall(), a1="cn1.east", b1="cn1.west"))
    with pytest.raises(InputError, match=r"cn1\.east or cn1\.west"):
        describe_device(fabric, "cn1")


def test_prometheus_is_asked_for_a_host_under_each_of_its_names(people):
    fabric = world.import_fabric(people.author, renamed(pod_hall(), a1="node7.ib.example"))
    ((_, pattern),) = layout_of(fabric).hosts_among(["node7.ib.example"], ["instance"])
    names = ["NODE7:9100", "node7.example", "a1:9100", "a12:9100"]
    assert [bool(re.fullmatch(pattern, name)) for name in names] == [True, True, True, False]


def test_a_panel_names_the_series_that_it_leaves_out(pods):
    series = [
        ({"instance": name, "device": "mlx5_0"}, [TracePoint(0, 5)])
        for name in ("a1:9100", "other9:9100")
    ]
    meter = Meter(lambda question: MetricAnswer(series), layout_of(pods), Labels(), "measured", 0)
    for panel in (top_talkers(meter, ""), worst_by_leaf(meter, "ecn", "")):
        assert "other9:9100" in panel.notes[0]
