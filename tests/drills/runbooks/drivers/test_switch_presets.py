"""The presets for UFM, Cumulus, SONiC and Arista keep the drivers' contract, against stand-ins."""

import itertools

import pytest

from drills.runbooks.core.driver import Port, Target, Unproven
from drills.runbooks.drivers.command import draining
from drills.runbooks.drivers.http import HttpDriver
from fabricops.common.errors import InputError
from lab.servers import http_server
from tests.drills.runbooks.drivers.contract import Bench, DeviceContract
from tests.drills.runbooks.drivers.rigs import applied, configured, order, recorded, switch
from tests.drills.runbooks.drivers.switch_stand_ins import ActingUfm, Eapi, ShellSwitches
from tests.programs import require
from tests.topology.core.formats.captures import rail_lab
from tests.topology.core.sources.ufm_stand_in import SECRET

pytestmark = pytest.mark.system

SPINES = order("isolate", switch("spine1", ["1"]), switch("spine2", ["1"]))


class SwitchContract(DeviceContract):
    def test_the_version_is_read(self, bench):
        assert bench.driver().read(order("version", bench.order.targets[0])) == (True, self.version)


class EthernetContract(SwitchContract):
    @pytest.fixture(autouse=True)
    def short_watch(self, monkeypatch):
        monkeypatch.setattr(draining, "TRAFFIC_WATCH_S", 0.01)

    def test_the_counters_must_show_that_traffic_has_left(self, bench):
        assert "Traffic has left" in bench.driver().probe(applied(bench.driver(), SPINES)).detail

    def test_a_leaf_is_refused(self, bench):
        with pytest.raises(InputError, match="only for a spine or core"):
            bench.driver().describe(
                order("isolate", Target("device:leaf1", "leaf", ("leaf1",), ()))
            )


class TestCumulus(EthernetContract):
    version = "5.14.0"

    @pytest.fixture(params=["enabled", "maintenance"])
    def bench(self, tmp_path, request):
        switches = ShellSwitches(tmp_path, "cumulus-nvue", request.param)
        return Bench(switches.driver, SPINES, switches.is_any_out)

    def test_what_its_user_has_pending_is_set_aside(self, bench, tmp_path):
        (tmp_path / "spine1.others").touch()
        assert bench.state(applied(bench.driver(), SPINES)) == "applied"
        assert (tmp_path / "spine1.detached").exists()


class TestSonic(EthernetContract):
    version = "SONiC.202405.7"

    @pytest.fixture
    def bench(self, tmp_path):
        switches = ShellSwitches(tmp_path, "sonic", "Maintenance")
        return Bench(switches.driver, SPINES, switches.is_any_out)

    def test_a_switch_that_still_carries_traffic_is_not_isolated(self, bench, tmp_path):
        (tmp_path / "spine2.busy").touch()
        assert bench.state(applied(bench.driver(), SPINES)) == "partial"

    @pytest.mark.parametrize(
        "word", ["Not consistent", "No external neighbors", "Maintenance\nSystem Mode: Normal"]
    )
    def test_any_other_mode_is_neither_out_nor_back(self, tmp_path, word):
        driver = ShellSwitches(tmp_path, "sonic", word).driver()
        assert driver.probe(applied(driver, SPINES)).state == "waiting"


class TestArista(EthernetContract):
    version = "4.32.1F"

    @pytest.fixture
    def bench(self, tmp_path):
        require("curl")
        self.switches, netrc = Eapi(), tmp_path / "netrc"
        netrc.touch()
        with http_server(self.switches) as url:
            yield Bench(lambda: self.switches.driver(url, netrc), SPINES, self.switches.is_any_out)

    def test_a_switch_that_still_carries_traffic_is_not_isolated(self, bench):
        self.switches.packets = itertools.count(step=1000)
        assert bench.state(applied(bench.driver(), SPINES)) == "partial"

    def test_the_request_alone_is_neither_out_nor_back(self, bench):
        self.switches.quiesced_state = "maintenanceModeEnter"
        assert bench.state(applied(bench.driver(), SPINES)) == "waiting"


class TestUfm(SwitchContract):
    @pytest.fixture(params=[("Unhealthy", "Peer"), ("Peer", "Unhealthy")])
    def bench(self, request, monkeypatch):
        monkeypatch.setenv("FABRICOPS_TOKEN_UFM", SECRET)
        monkeypatch.setenv("FABRICOPS_TOKEN_UFM_IMAGES", 'of "the" images')
        self.ufm = ufm = ActingUfm(rail_lab(units=1, hosts=1))
        ufm.sides = request.param
        spines = [chip for chip in ufm.lab.chips if "spine" in chip.description][:2]
        self.version = f"31.{spines[0].firmware}.1024"
        with http_server(ufm) as url:
            settings = HttpDriver.presets["ufm"] | {"url": f"{url}/ufmRestV3"}
            targets = [self.target(f"spine{number}", chip) for number, chip in enumerate(spines)]
            yield Bench(
                lambda: configured(HttpDriver, **settings),
                order("isolate", *targets),
                lambda: bool(ufm.unhealthy),
            )

    def target(self, name, chip):
        numbers = [number for each, number, *_ in self.ufm.lab.each_port() if each is chip]
        ports = (Port(name, str(number), "leaf", "1", f"0x{chip.guid:016x}") for number in numbers)
        return Target(f"device:{name}", "spine", (name,), tuple(ports))

    def test_the_image_servers_password_is_only_in_the_environment(self, bench, monkeypatch):
        driver, upgrade = bench.driver(), order("upgrade", bench.order.targets[0], image="a.img")
        assert '"password":"***"' in driver.describe(upgrade)[0]
        driver.apply(recorded(driver, upgrade))
        assert self.ufm.jobs[0]["params"]["password"] == 'of "the" images'
        monkeypatch.delenv("FABRICOPS_TOKEN_UFM_IMAGES")
        with pytest.raises(InputError, match="FABRICOPS_TOKEN_UFM_IMAGES is not set"):
            driver.snapshot(upgrade)

    def test_a_port_that_is_not_active_fails_the_reading(self, bench):
        links = order("link-state", *bench.order.targets)
        assert bench.driver().read(links).ok
        self.ufm.states = {(chip, number): "Init" for chip, number, *_ in self.ufm.lab.each_port()}
        assert not bench.driver().read(links).ok

    @pytest.mark.parametrize(
        ("operation", "arguments"), [("reboot", {}), ("upgrade", {"image": 'a"b.img'})]
    )
    def test_a_job_is_followed_and_a_person_confirms_it(self, bench, operation, arguments):
        driver = bench.driver()
        sent = recorded(driver, order(operation, bench.order.targets[0], **arguments))
        driver.apply(sent)
        (job,), names = self.ufm.jobs, driver.queued_jobs()
        assert job.get("params", {}).get("image") == arguments.get("image")
        assert list(driver.job_states(names).values()) == ["running"]
        job["Status"] = "Completed With Warnings"
        assert list(driver.job_states(names).values()) == ["ended"]
        assert isinstance(driver.probe(sent), Unproven)
