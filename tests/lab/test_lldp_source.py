"""With no upload and no click, `may-i` follows the Clos through real lldpd."""

import signal

import pytest

from lab.client import crew_of
from lab.clos import network as clos
from lab.clos.lldp import lldp
from lab.clos.routers import routers
from lab.site import running_site
from tests.lab.following import Followed
from tests.programs import require, require_root
from tests.topology.core.formats.captures import cables
from topology.core.formats import read_capture

CABLES = {frozenset(end[:2] for end in ends) for ends in (*clos.UPLINKS, *clos.HOST_LINKS)}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    require("lldpd")
    require("bgpd")
    require_root()
    log = tmp_path_factory.mktemp("lldp") / "log"
    with clos.network() as network, routers(network, log), lldp(network, log) as running:
        yield running


@pytest.mark.parametrize("form", ["json0", "json", "keyvalue"])
@pytest.mark.parametrize("identity", ["chassis", "interfaces"])
def test_each_form_of_lldpcli_gives_the_clos(lab, form, identity):
    text = "".join(
        lab.show(device, what, form) for device in lab.daemons for what in (identity, "neighbors")
    )
    reading = read_capture([(text.encode(), "all.txt")])
    assert {ends for ends, _ in cables(reading.fabric)} == CABLES
    assert (reading.partial, reading.skipped_lines) == (False, ())


def test_the_answer_follows_a_link_and_is_unknown_while_a_switch_is_silent(lab, tmp_path):
    with running_site(tmp_path) as site, crew_of(site) as crew:
        settings = lab.source_settings() | {"switch_deadline_s": 4}
        # Every veth runs at 10 Gb/s, so one spine is enough for a leaf's one host.
        followed = Followed(crew, "spine[1-3]", name="clos", kind="lldp", settings=settings)

        def stored():
            revision = crew.operator.get(f"fabrics/{followed.fabric}/")["revision"]
            faults = crew.operator.get(f"fabrics/{followed.fabric}/state/")["faults"]
            return revision["id"], revision["counts"]["links"], len(faults)

        revision, links, faults = stored()
        assert (links, faults, followed.may_i()) == (len(CABLES), 0, "go")

        lab.network.ip("spine4", "link set swp3 down")
        assert followed.turns_to("no-go")
        lab.network.ip("spine4", "link set swp3 up")
        assert followed.turns_to("go")

        lab.daemons["leaf4"].send(signal.SIGSTOP)
        try:
            assert followed.turns_to("unknown")
            source = crew.operator.get(followed.path)
            assert (source["outcome"], "leaf4" in source["error"]) == ("partial", True)
            assert stored() == (revision, links, 0)
        finally:
            lab.daemons["leaf4"].send(signal.SIGCONT)
        assert followed.turns_to("go")
