import json

import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import cables, read_text, roles
from tests.topology.core.formats.switches import DOMAIN, SYSTEMS, clos, mac
from topology.core.drift import compare
from topology.core.formats import read_capture

MIXED = ["nvue", "sonic", "arista", "keyvalue"]


def assert_whole(reading, fabric):
    assert cables(reading.fabric) == fabric.cables()
    assert (reading.format, reading.partial, reading.warnings) == ("lldp", False, ())


def edited(files, old, new):
    return [(content.replace(old.encode(), new.encode()), name) for content, name in files]


@pytest.mark.parametrize(
    "systems", [*([system] for system in SYSTEMS), MIXED, MIXED[::-1]], ids="+".join
)
def test_both_ends_make_one_cable_at_the_lower_rate(systems):
    fabric = clos(systems, cables=2)
    fabric.gbps["leaf1", 3] = 100
    reading = read_capture(fabric.files())
    assert_whole(reading, fabric)
    assert [roles(reading)[name] for name in ("gpu1", "leaf2", "spine1")] == [
        "compute",
        "leaf",
        "spine",
    ]


@pytest.mark.parametrize(
    "pattern", ["{0}.{1}.json", "lldp-{1}-{0}.txt", "out/{0}/{1}.json", "{0}-0301_{1}.log"]
)
def test_a_switch_may_have_a_file_for_each_command(pattern):
    fabric = clos(["json", "sonic", "arista", "nvue"])
    files = [
        (output.encode(), pattern.format(device, key))
        for device in fabric.systems
        for key, output in fabric.outputs(device).items()
        if key != "chassis" or pattern.endswith(".txt")
    ]
    assert_whole(read_capture(files), fabric)


@pytest.mark.parametrize(
    "heading",
    [
        "# {}",
        "=== {} ===",
        "\n==> {}.lldp.txt <==",
        "admin@{}:~$ show lldp table",
        "\x1b[01;32madmin@{}\x1b[00m:~$ show lldp table",
        "{}#show lldp neighbors detail | json",
        "---------------\n{}\n---------------",
        "{} | CHANGED | rc=0 >>",
    ],
)
def test_one_file_may_gather_the_switches_under_headings(heading):
    fabric = clos()
    assert_whole(read_text(fabric.gathered(MIXED, heading).replace("\n", "\r\n")), fabric)


def test_one_file_may_have_the_switch_before_every_line():
    fabric = clos(MIXED)
    lines = [
        (number, f"{name}: {line}")
        for name in fabric.systems
        for number, line in enumerate(fabric.text(name).split("\n"))
    ]
    assert_whole(read_text("\n".join(line for _, line in sorted(lines))), fabric)


def test_one_json_object_may_gather_the_switches():
    fabric = clos(["json0", "sonic", "arista", "nvue"])
    document = {
        name: {
            key: json.loads(output) if output[0] in "[{" else output
            for key, output in fabric.outputs(name).items()
        }
        for name in fabric.systems
    }
    document["spine1"] = {"jsonrpc": "2.0", "id": 1, "result": list(document["spine1"].values())}
    assert_whole(read_text(json.dumps(document), "all.json"), fabric)


@pytest.mark.parametrize("system", SYSTEMS)
def test_outputs_may_be_joined_end_to_end_if_each_names_itself(system):
    fabric = clos([system])
    assert_whole(
        read_text("".join(fabric.text(name, without=()) for name in fabric.systems)), fabric
    )
    with pytest.raises(InputError, match=r"all\.txt: it does not say whose each output is"):
        read_text(
            "".join(fabric.outputs(name)["neighbors"] for name in list(fabric.systems)[:2]),
            "all.txt",
        )


def test_a_file_with_no_name_is_placed_by_its_cables_or_refused():
    fabric = clos(["nvue"])
    (content, _), *others = fabric.files()
    assert_whole(read_capture([(content, "10.0.0.7.json"), *others]), fabric)
    with pytest.raises(InputError, match="does not say whose"):
        read_capture([(content, "lldp.json")])


def test_a_switchs_own_name_outweighs_its_files():
    fabric = clos(["json0"])
    contents, names = zip(*fabric.files(without=()), strict=True)
    assert_whole(read_capture(zip(contents, names[::-1], strict=True)), fabric)


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("absent", range(4))
def test_a_switch_without_a_file_makes_it_partial_and_is_not_gone(system, absent):
    fabric = clos([system])
    files = fabric.files()
    name = files.pop(absent)[1].removesuffix(".txt")
    reading = read_capture(files)
    assert reading.partial
    assert any(f"are not listed: {name}" in warning for warning in reading.warnings)
    assert reading.fabric.devices_by_name[name].is_switch


def test_a_switch_whose_lldp_has_stopped_is_not_gone():
    fabric = clos()
    fabric.deaf |= {
        end for port, far in fabric.ports["spine2"].items() for end in (("spine2", port), far)
    }
    reading = read_capture(fabric.files())
    assert reading.partial
    assert "no neighbour at all is listed for spine2" in reading.warnings[0]


def test_another_commands_output_is_skipped():
    fabric = clos(["arista"])
    version = b'{\n"modelName": "X1",\n"slot1": {"a": 1}\n}\n'
    reading = read_capture([(version + content, name) for content, name in fabric.files()[:1]])
    assert "leaf1" in roles(reading)
    assert [line.number for line in reading.skipped_lines] == [1]


def test_a_heading_with_nothing_under_it_makes_it_partial():
    reading = read_text(
        clos().gathered(MIXED) + "# spine3\nssh: connect to host spine3 port 22: No route to host\n"
    )
    assert reading.partial
    assert "no output under the name of spine3" in reading.warnings[0]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_remembered_neighbour_on_a_port_that_is_down_is_no_cable(system):
    fabric = clos([system])
    design = read_capture(fabric.files()).fabric
    fabric.down.add(("spine2", 1))
    reading = read_capture(fabric.files())
    assert not reading.partial
    assert compare(design, reading.fabric).failed == (f"link:leaf1:{fabric.port_name('leaf1', 4)}",)


def test_a_cable_that_one_switch_alone_lists_needs_link_state():
    fabric = clos(["nvue"])
    fabric.deaf.add(("spine1", 1))
    assert not read_capture(fabric.files()).partial
    assert read_capture(fabric.files(without=("chassis", "links"))).partial


@pytest.mark.parametrize("system", ["json0", "sonic"])
def test_ports_with_descriptions_of_their_own_are_matched_by_address_or_alias(system):
    fabric = clos([system], cables=2)
    fabric.cable("leaf1", "spine1", 20, 31)
    fabric.cable("leaf1", "spine1", 21, 30)
    fabric.descriptions = {
        (name, port): "fabric link" for name in fabric.systems for port in fabric.ports[name]
    }
    assert_whole(read_capture(fabric.files()), fabric)
    guessed = read_capture(fabric.files(without=("chassis", "links", "speeds")))
    assert len(guessed.fabric.links) == len(fabric.cables())
    assert "paired in the order of their ports" in guessed.warnings[0]


def test_sonics_alias_is_kept_as_the_ports_other_name():
    fabric = read_capture(clos(["sonic"]).files()).fabric
    assert fabric.devices_by_name["spine1"].port_aliases == {
        "etp1": "Ethernet0",
        "etp2": "Ethernet8",
    }


def test_a_sonic_alias_may_be_the_name_of_another_port():
    fabric = clos(["sonic"])
    files = edited(edited(fabric.files(), "     etp1", "Ethernet8"), "  etp1  ", "  Ethernet8  ")
    assert cables(read_capture(files).fabric) == fabric.cables()


def test_devices_that_differ_only_in_their_domain_stay_apart():
    files = edited(clos(["nvue"]).files(), f"gpu3{DOMAIN}", "GPU1.other.example.org")
    assert set(read_capture(files).fabric.hosts) == {
        f"gpu1{DOMAIN}",
        "GPU1.other.example.org",
        "gpu2",
        "gpu4",
    }


def test_hosts_with_a_default_name_are_told_apart():
    files = edited(
        edited(clos(["nvue"]).files(), f"gpu1{DOMAIN}", "localhost"), f"gpu3{DOMAIN}", "localhost"
    )
    assert {f"device-{mac(name).replace(':', '')}" for name in ("gpu1", "gpu3")} < set(
        roles(read_capture(files))
    )


def test_two_hosts_of_one_name_make_it_partial():
    reading = read_capture(edited(clos(["nvue"]).files(), "gpu3.", "gpu1."))
    assert reading.partial
    assert "several cables are said to end at gpu1:eth0" in reading.warnings[0]


def test_an_adapter_that_speaks_beside_its_host_adds_no_cable():
    fabric = clos(["keyvalue"])
    firmware = "lldp.swp1.via=LLDP\nlldp.swp1.chassis.mac=02:00:00:00:00:01\nlldp.swp1.port.mac=02:00:00:00:00:02\n"
    (content, name), *others = fabric.files()
    assert_whole(read_capture([(firmware.encode() + content, name), *others]), fabric)


def test_a_management_switch_is_left_out_with_its_own_cables():
    fabric = clos(["nvue"])
    expected = fabric.cables()
    fabric.cable("aux7", "gpu1")
    fabric.systems["aux7"] = "nvue"
    assert cables(read_capture(fabric.files()).fabric) == expected


def test_lldpds_own_interfaces_are_no_neighbours():
    fabric = clos(["keyvalue"])
    own = "lldp.swp1.status=RX and TX\nlldp.swp1.chassis.name=leaf1\nlldp.swp1.port.descr=swp1\n"
    assert_whole(
        read_capture(
            [*fabric.files(), (b"local-chassis.chassis.name=leaf1\n\n" + own.encode(), "leaf1.kv")]
        ),
        fabric,
    )


@pytest.mark.parametrize("system", ["json0", "nvue", "sonic", "arista"])
def test_a_truncated_output_is_refused(system):
    fabric = clos([system])
    text = fabric.outputs("leaf1")["neighbors"]
    with pytest.raises(InputError, match=r"leaf1\.txt: line .*truncated"):
        read_capture([(text[: -len(text) // 4].encode(), "leaf1.txt"), *fabric.files()[1:]])


def test_two_times_of_one_switch_are_refused():
    fabric = clos()
    earlier = fabric.text("leaf1")
    fabric.unplug("leaf1", 3)
    with pytest.raises(InputError, match="leaf1 has two different outputs"):
        read_capture([*fabric.files(), (earlier.encode(), "leaf1-old.txt")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("-----\nLLDP neighbors:\n-----\n", "-f json0"),
        ("/sys/class/net/swp1/speed:1000\n", "lists no LLDP neighbours"),
    ],
)
def test_what_cannot_give_cables_says_why(text, message):
    with pytest.raises(InputError, match=message):
        read_text(text, "leaf1.txt")
