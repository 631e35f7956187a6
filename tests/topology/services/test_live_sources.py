"""What any live source does to the state, whatever it reads."""

import sys
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.test import override_settings

from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.server.metrics import exposition
from tests import world
from tests.topology.steps import hall_without, open_faults, upload
from topology.core.formats import read_bytes
from topology.core.observation import ObservedPort, SourceObservation
from topology.core.sources import KINDS
from topology.core.sources.kind import SourceKind, SourceSettings
from topology.models import Fabric, LiveSource, Outage
from topology.services import source_reads

URL = "/api/v1/live-sources/"


def ports(*, only=lambda name: True, **changed):
    """Every leaf's port as its agent would give it. `leaf1_up2={"is_up": False}` changes one."""
    ends = [(link[end], link[f"{end}_port"]) for link in world.hall()["links"] for end in "ab"]
    wanted = [(name, port) for name, port in ends if name.startswith("leaf") and only(name)]
    well = {"is_up": True, "gbps": 400}
    return tuple(
        ObservedPort(name.upper(), port, **well | changed.get(f"{name}_{port}", {}))
        for name, port in wanted
    )


def capture_of(document):
    return read_bytes(world.as_file(document), "capture.json")


@pytest.fixture
def live(people, fabric, api, time, monkeypatch):
    """A source of the hall that gives, or raises, what the test hands to `poll`."""
    seen = SimpleNamespace(next=None)

    def read(settings, place):
        if isinstance(seen.next, Exception):
            raise seen.next
        return seen.next

    monkeypatch.setitem(KINDS, "agent", SourceKind("agent", "Agent", "", SourceSettings, read))
    operator, admin = api(people.author), api(people.admin)

    def add(name):
        return admin.post(
            URL, {"name": name, "fabric": fabric.pk, "kind": "agent"}, format="json"
        ).json()["id"]

    def poll(next, pk=None):
        seen.next = next
        time.advance(300)
        source_reads.read_source(pk or first)
        return LiveSource.objects.get(pk=pk or first)

    def may_i(targets="spine[7-8]"):
        return operator.get("/api/v1/fabrics/hall/may-i/", {"targets": targets}).json()["answer"]

    first = add("agent")
    return SimpleNamespace(
        poll=poll, add=add, may_i=may_i, post=lambda verb: operator.post(f"{URL}{first}/{verb}/")
    )


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"is_up": False}, "link:leaf1:up2 down"),
        ({"gbps": 100}, "link:leaf1:up2 at 100 Gb/s"),
        ({"trouble": "dropped 12 times in 5 min"}, "link:leaf1:up2 down"),
    ],
)
def test_a_port_in_trouble_is_a_fault_until_it_is_seen_well(live, fabric, change, fault):
    assert live.may_i() == "unknown"
    live.poll(SourceObservation(ports=ports()))
    assert live.may_i() == "go"
    for _ in range(2):
        live.poll(SourceObservation(ports=ports(leaf1_up2=change)))
    assert (open_faults(fabric), live.may_i()) == ([fault], "no-go")
    live.poll(SourceObservation(ports=ports()))
    assert (open_faults(fabric), live.may_i()) == ([], "go")
    assert Event.objects.filter(action__startswith="fault.").count() == 2


def test_a_fault_follows_its_link_and_ends_only_on_what_covers_it(live, fabric):
    for change, faults in [
        ({"gbps": 100}, ["link:leaf1:up2 at 100 Gb/s"]),
        ({"gbps": None}, ["link:leaf1:up2 at 100 Gb/s"]),
        ({"is_up": False}, ["link:leaf1:up2 down"]),
        ({"gbps": 200}, ["link:leaf1:up2 at 200 Gb/s"]),
    ]:
        live.poll(SourceObservation(ports=ports(leaf1_up2=change)))
        assert open_faults(fabric) == faults
    others = tuple(port for port in ports() if (port.device, port.port) != ("LEAF1", "up2"))
    assert live.poll(SourceObservation(ports=others)).outcome == "good"
    assert open_faults(fabric) == faults


def test_uncabled_ports_are_no_fault_and_strangers_are_named(live, fabric):
    source = live.poll(
        SourceObservation(
            ports=(*ports(), ObservedPort("leaf1", "60", False), ObservedPort("leaf99", "1", False))
        )
    )
    assert (open_faults(fabric), source.outcome) == ([], "good")
    assert "Not in the design: leaf99" in source.summary


@pytest.mark.parametrize(
    ("read", "outcome"),
    [
        (InputError("It did not finish."), "failed"),
        (KeyError("surprise"), "failed"),
        (SourceObservation(), "partial"),
        (SourceObservation(ports=ports(only=lambda name: name < "leaf3")), "partial"),
        (
            SourceObservation(
                ports=ports(only=lambda name: name != "leaf4"), unanswered={"leaf4": "Timed out."}
            ),
            "partial",
        ),
        (SourceObservation(capture_of(hall_without("leaf3", "leaf4"))), "partial"),
    ],
)
def test_a_failed_or_partial_read_gives_unknown_and_loses_nothing(live, fabric, read, outcome):
    good = live.poll(SourceObservation(ports=ports(leaf1_up8={"is_up": False})))
    assert live.may_i() == "go"
    source = live.poll(read)
    assert (source.outcome, source.read_at, live.may_i()) == (outcome, good.read_at, "unknown")
    assert open_faults(fabric) == ["link:leaf1:up8 down"]
    assert (source.due_at - clock.now(), Fabric.objects.get().revisions.count()) == (
        timedelta(seconds=30),
        1,
    )
    assert 'fabricops_source_up{fabric="hall",source="agent"} 0' in exposition().decode()
    mended = live.poll(SourceObservation(ports=ports()))
    assert (live.may_i(), mended.error, bool(mended.last_error)) == ("go", "", True)


def test_a_partial_read_still_opens_the_faults_that_it_shows(live, fabric):
    live.poll(
        SourceObservation(
            ports=ports(leaf1_up2={"is_up": False}), unanswered={"spine1": "Timed out."}
        )
    )
    assert open_faults(fabric) == ["link:leaf1:up2 down"]


def test_a_switch_whose_links_are_all_down_need_not_answer(live, fabric):
    dead = {f"leaf{leaf}_up8": {"is_up": False} for leaf in range(1, 5)}
    assert (
        live.poll(
            SourceObservation(ports=ports(**dead), unanswered={"spine8": "Timed out."})
        ).outcome
        == "good"
    )
    assert (live.may_i("spine7"), live.may_i("spine[6-7]")) == ("go", "no-go")


def test_a_source_that_stops_gives_unknown_until_it_is_paused(live, time):
    live.poll(SourceObservation(ports=ports()))
    time.advance(660)
    assert live.may_i() == "go"
    time.advance(1)
    assert live.may_i() == "unknown"
    assert live.post("pause").json()["paused"]
    assert (live.may_i(), live.post("read").status_code) == ("go", 409)
    live.post("resume")
    assert live.may_i() == "unknown"


def test_a_person_can_say_that_the_loss_is_real(live, fabric):
    assert live.post("accept-loss").status_code == 409
    half = SourceObservation(capture_of(hall_without("spine1", "spine2", "spine3", "spine4")))
    assert live.poll(half).outcome == "partial"
    live.post("accept-loss")
    assert [live.poll(half).outcome for _ in range(2)] == ["good", "good"]
    assert (len(open_faults(fabric)), live.may_i("spine8")) == (4, "no-go")


@pytest.mark.parametrize("by_capture", [False, True])
def test_what_a_run_had_out_when_it_was_seen_is_no_fault(live, fabric, time, by_capture):
    outage = Outage.objects.create(
        fabric=fabric, run_number=1, revision_number=1, targets=["device:spine8"]
    )
    dead = {f"leaf{leaf}_up8": {"is_up": False} for leaf in range(1, 5)}
    seen = (
        {"capture": capture_of(hall_without("spine8"))} if by_capture else {"ports": ports(**dead)}
    )
    live.poll(SourceObservation(**seen))
    Outage.objects.filter(pk=outage.pk).update(ended_at=clock.after(1))
    live.poll(SourceObservation(**seen, true_at=clock.now()))
    assert open_faults(fabric) == []
    live.poll(SourceObservation(**seen))
    assert open_faults(fabric) != []


def test_one_source_does_not_clear_what_another_sees(live, fabric):
    other = live.add("other")
    live.poll(SourceObservation(ports=ports(leaf1_up2={"trouble": "it flaps"})), other)
    live.poll(SourceObservation(ports=ports()))
    assert open_faults(fabric) == ["link:leaf1:up2 down"]
    LiveSource.objects.filter(pk=other).delete()
    live.poll(SourceObservation(ports=ports()))
    assert open_faults(fabric) == []


def test_the_page_shows_each_source_and_tests_it(live, people, fabric, page):
    source = live.poll(InputError("<b>No</b> route to host."))
    browser, url = page(people.author), f"/fabrics/{fabric.pk}/sources/"
    for address in (url, "/live-sources/", fabric.get_absolute_url()):
        assert "&lt;b&gt;No&lt;/b&gt; route to host." in browser.get(address).text
    assert f'action="/live-sources/{source.pk}/read/"' in browser.get(url).text
    assert page(people.viewer).post(f"/live-sources/{source.pk}/read/").status_code == 403
    assert browser.post(f"/live-sources/{source.pk}/read/").url == url
    assert LiveSource.objects.get().is_due


class TestCommand:
    @pytest.fixture
    def printing(self, people, page, settings, tmp_path):
        """Adds, in the page, a source that runs a Python program, and reads it once."""
        settings.ENABLED_DRIVERS = ["command"]

        def add(program, **values):
            (tmp_path / "tool.py").write_text(program)
            form = {
                "name": "new",
                "preset": "other",
                "command": f"{sys.executable} {tmp_path}/tool.py",
                **values,
            }
            assert (
                page(people.admin)
                .post("/live-sources/new/command/", form | {"every_s": "5 min"})
                .status_code
                == 302
            )
            source_reads.read_source(LiveSource.objects.get().pk)
            return LiveSource.objects.get()

        return add

    def test_the_first_read_makes_the_fabric(self, printing):
        source = printing(f"print({world.as_file(world.hall()).decode()!r})")
        assert (source.outcome, source.every_s, source.fabric.name) == ("good", 300, "new")
        assert source.fabric.revision.counts["links"] == 64

    @pytest.mark.parametrize(
        ("program", "cause"),
        [
            ("import time; time.sleep(60)", "did not finish"),
            (f"print({world.as_file(world.hall()).decode()!r}); exit('MAD failed')", "MAD failed"),
            ("", "is empty"),
        ],
    )
    def test_one_that_hangs_or_fails_gives_nothing(self, printing, program, cause):
        source = printing(program, deadline_s=1 if "sleep" in program else 60)
        assert (source.fabric, cause in source.error) == (None, True)

    def test_only_an_admin_runs_a_program_and_only_with_the_servers_leave(self, people, api):
        values = {"name": "new", "kind": "command", "settings": {"prefix": ["env", "KEY=hunter22"]}}
        assert api(people.admin).post(URL, values, format="json").status_code == 400
        with override_settings(ENABLED_DRIVERS=["command"]):
            assert api(people.approver).post(URL, values, format="json").status_code == 403
            pk = api(people.admin).post(URL, values, format="json").json()["id"]
        for route in (URL, "/api/v1/events/"):
            assert "hunter22" not in api(people.viewer).get(route).text
        source_reads.read_source(pk)
        assert "FABRICOPS_DRIVERS" in LiveSource.objects.get().error

    @pytest.mark.parametrize(
        "wrong",
        [
            {"ssh_host": "-oProxyCommand=x"},
            {"adapters": ["a b"]},
            {"preset": "other"},
            {"presett": "sminfo"},
        ],
    )
    def test_wrong_settings_are_refused(self, people, api, wrong):
        reply = api(people.admin).post(
            URL, {"name": "new", "kind": "command", "settings": wrong}, format="json"
        )
        assert (reply.status_code, LiveSource.objects.count()) == (400, 0)


class TestPush:
    @pytest.fixture
    def push(self, people, fabric, api, time):
        client = api(people.author)

        def sent(document, after_s=300):
            time.advance(after_s)
            return client.post(
                "/api/v1/fabrics/HALL/push/", {"file": upload(world.as_file(document))}, "multipart"
            )

        return sent

    def doubts(self, people, fabric, api):
        return [
            each["code"]
            for each in api(people.viewer)
            .get(f"/api/v1/fabrics/{fabric.pk}/state/")
            .json()["doubts"]
        ]

    def test_it_opens_and_closes_faults(self, push, people, fabric, api):
        assert "1 fault opened" in push(hall_without("spine8")).json()["summary"]
        assert open_faults(fabric) == ["device:spine8 down"]
        push(world.hall())
        assert open_faults(fabric) == []
        assert (
            api(people.viewer).post("/api/v1/fabrics/hall/push/", {"content": "x"}).status_code
            == 403
        )
        assert (
            api(people.author).post("/api/v1/fabrics/hal/push/", {"content": "x"}).status_code
            == 404
        )

    def test_half_of_the_fabric_is_refused_and_leaves_a_doubt(self, push, people, fabric, api):
        assert push(hall_without("leaf3", "leaf4")).json()["code"] == "partial-capture"
        assert (open_faults(fabric), self.doubts(people, fabric, api)) == ([], ["source"])
        push(world.hall())
        assert self.doubts(people, fabric, api) == []

    @pytest.mark.parametrize(
        ("gaps_s", "doubts"), [((300, 302, 299), ["source"]), ((300, 60, 4000), [])]
    )
    def test_regular_pushes_that_stop_are_missed(
        self, push, people, fabric, api, time, gaps_s, doubts
    ):
        for gap_s in gaps_s:
            push(world.hall(), gap_s)
        time.advance(900)
        assert self.doubts(people, fabric, api) == doubts
