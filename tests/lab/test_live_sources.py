"""With no upload and no click, `may-i` follows a real subnet and a real Clos."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from lab.client import crew_of
from lab.clos import network as clos
from lab.clos.monitoring import node_exporters
from lab.infiniband.subnet import HOSTS, subnet
from lab.processes import wait_for
from lab.servers import prometheus
from lab.site import running_site
from tests.lab.following import Followed
from tests.programs import require, require_root


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("site")) as running:
        yield running


@pytest.fixture(scope="module")
def crew(site):
    with crew_of(site) as people:
        yield people


@pytest.fixture(scope="module")
def ibsim(tmp_path_factory):
    require("ibsim")
    with subnet(tmp_path_factory.mktemp("ibsim")) as built:
        yield built


@pytest.mark.parametrize("program", ["ibnetdiscover", "iblinkinfo"])
def test_a_link_unplugged_in_ibsim_turns_the_answer_and_its_repair_turns_it_back(
    crew, ibsim, program
):
    ibsim.wait_until_healthy()
    on_host = {"prefix": ibsim.on(HOSTS[0])}
    followed = Followed(
        crew, "spine[1-3]", name=program, kind="command", settings={"preset": program, **on_host}
    )
    settings = {"preset": "sminfo", **on_host}
    managers = Followed(
        crew, "", name="sminfo", kind="command", fabric=followed.fabric, settings=settings
    )
    assert "runs on sm1" in crew.operator.get(managers.path)["summary"]
    assert followed.may_i() == "go"
    revision = crew.operator.get(f"fabrics/{followed.fabric}/")["revision"]["id"]

    ibsim.console.write_text('Unlink "leaf3"[4]\n')
    assert followed.after_two_polls() == "no-go"
    ibsim.console.write_text('ReLink "leaf3"[4]\n')
    ibsim.wait_until_healthy()
    assert followed.after_two_polls() == "go"
    assert crew.operator.get(f"fabrics/{followed.fabric}/")["revision"]["id"] == revision
    for source in (followed, managers):
        crew.operator.post(f"{source.path}pause/")


def test_errors_injected_in_ibsim_open_a_case_that_gives_a_change_and_closes_on_clean_counters(
    crew, ibsim
):
    ibsim.wait_until_healthy()
    operator, on_host = crew.operator, {"prefix": ibsim.on(HOSTS[0])}

    def added(**source):
        path = f"live-sources/{crew.admin.post('live-sources/', settings=on_host, **source)['id']}/"
        return path, wait_for(lambda: (seen := operator.get(path))["read_at"] and seen, pause_s=0.2)

    cables, discovered = added(name="cables", kind="command")
    fabric = discovered["fabric"]
    counters, _ = added(name="errors", kind="ibqueryerrors", fabric=fabric)

    def read_now():
        before = operator.get(counters)["read_at"]
        operator.post(f"{counters}read/")
        wait_for(lambda: operator.get(counters)["read_at"] != before, pause_s=0.2)

    def open_cases():
        return operator.get("cases/", fabric=fabric, open=True)["results"]

    for count in (15, 120, 1234):
        ibsim.console.write_text(
            f'PerformanceSet "leaf3"[4] PortCounters.SymbolErrorCounter={count}\n'
        )
        wait_for(lambda count=count: f"== {count}]" in ibsim.tool("ibqueryerrors"))
        read_now()
    (case,) = wait_for(lambda: [each for each in open_cases() if each["remedies"]], pause_s=0.2)
    assert ("leaf3:4" in case["title"], len(open_cases())) == (True, 1)

    raised = operator.post(f"cases/{case['id']}/raise/")
    change = operator.get(f"changes/{raised['change']}/")
    assert (change["targets"], change["simulated"]) == (case["targets"], False)
    assert change["runbook"].startswith("replace-optic@")

    ibsim.tool("ibqueryerrors", "--clear-errors")
    read_now()
    wait_for(lambda: not open_cases(), pause_s=0.2)
    assert operator.get(f"cases/{case['id']}/")["change"] == change["id"]
    assert {each["provenance"] for each in operator.every("tool-outputs/", fabric=fabric)} == {
        "measured"
    }
    for source in (cables, counters):
        operator.post(f"{source}pause/")


def test_the_docs_cron_line_pushes_a_capture(site, crew, ibsim):
    fabric = crew.operator.upload(
        "fabrics/", "capture", ibsim.tool("ibnetdiscover"), name="pushed"
    )["id"]
    token = crew.operator.client.headers["Authorization"].removeprefix("Bearer ")
    environment = os.environ | {"FABRICOPS_URL": site.url, "FABRICOPS_API_TOKEN": token}

    def push(capture):
        command = [sys.executable, "-m", "fabricops", "push", "pushed", "-"]
        return subprocess.run(
            command, input=capture, env=environment, capture_output=True, text=True
        )

    assert "Nothing has changed" in push(ibsim.tool("ibnetdiscover")).stdout
    refused = push("")
    assert (refused.returncode, "is empty" in refused.stderr) == (1, True)
    assert crew.operator.get("live-sources/", fabric=fabric)["results"][0]["outcome"] == "failed"


def test_a_link_downed_in_the_clos_reaches_the_answer_through_node_exporter(crew, tmp_path):
    require("prometheus-node-exporter")
    require_root()
    with ExitStack() as stack:
        network = stack.enter_context(clos.network())
        exporters = stack.enter_context(node_exporters(network, clos.LEAVES, tmp_path))
        url = stack.enter_context(
            prometheus(tmp_path, list(exporters.values()), "1s", instances=list(exporters))
        )
        document = clos.fabric_file()
        fabric = crew.import_fabric(document)
        crew.admin.post(
            "monitoring/",
            fabric=fabric,
            source=crew.admin.post("sources/", name="lab", url=url)["id"],
        )
        found = wait_for(lambda: crew.operator.get("live-sources/", fabric=fabric)["results"])[0]
        crew.admin.client.delete(f"live-sources/{found['id']}/")
        followed = Followed(crew, "spine1", name="ports", kind="prometheus", fabric=fabric)
        assert followed.may_i() == "go"

        network.ip("spine2", "link set swp3 down")
        assert followed.after_two_polls() == "no-go"
        network.ip("spine2", "link set swp3 up")
        assert followed.after_two_polls() == "go"

    assert (followed.polled(2)["outcome"], followed.may_i()) == ("failed", "unknown")
