import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import rail_lab
from tests.topology.core.formats.samples import workbook
from topology.core.failures import FailureIndex
from topology.core.formats.columns import ColumnMappingError
from topology.core.overlay import apply_overlay
from topology.core.overlay.reapplying import OverlayFile, with_overlays

LAB = rail_lab().read()
TWO_PDUS = "Hostname,PDU A,PDU B\nspine1,pa,pb\n"


def read(*texts, lenient=False, columns=None):
    files = [
        OverlayFile(text.encode(), f"file{number}", columns or {})
        for number, text in enumerate(texts, 1)
    ]
    return with_overlays(LAB, files, lenient=lenient)


def falls(reading, *failed):
    return "spine1" in FailureIndex(reading.fabric).down(failed).devices


def supplies(reading):
    return reading.fabric.devices_by_name["spine1"].needs.get("power")


def warns(reading, text):
    return any(text in warning for warning in reading.warnings)


@pytest.mark.parametrize(
    "texts",
    [
        ["Hostname,PDU,Feed\nspine1,pa,f1\nspine1,pb,f1\n"],
        ["Hostname,Circuit,Rack PDU\nspine1,f1,pa\nspine1,f1,pb\n"],
        ["Hostname,PDU A,PDU B,Power feed\nspine1,pa,pb,f1\n"],
        ['Hostname,PDUs,Feed\nspine1,"pa, pb",f1\n'],
        ["Hostname,PSU,PDU,Feed\nspine1,PSU1,pa,f1\nspine1,PSU2,pb,f1\n"],
        ["Hostname,Power,PDU A,PDU B,Feed\nspine1,750 W,pa,pb,f1\n"],
        ["Name,PDU A,PDU B,Feed\npa,,,f1\nspine1,pa,pb,\npb,,,f1\n"],
        [TWO_PDUS, "PDU,Feed\npa,f1\npb,f1\n"],
        [TWO_PDUS, "Hostname,Feed\nspine1,f1\n"],
        ["Hostname,Feed\nspine1,f1\n", TWO_PDUS],
    ],
)
def test_a_feed_is_behind_its_pdus_and_no_backup_for_them(texts):
    reading = read(*texts)
    assert supplies(reading) == ("pa", "pb")
    assert falls(reading, "power:f1") and not falls(reading, "power:pa")


@pytest.mark.parametrize(
    "texts",
    [
        ["Hostname,PDU A,UPS A,PDU B,UPS B\nspine1,pa,u1,pb,u2\n"],
        ["Hostname,UPS B,UPS A,PDU A,PDU B\nspine1,u2,u1,pa,pb\n"],
        ["Hostname,PSU1 PDU,PSU2 PDU,PSU1 UPS,PSU2 UPS\nspine1,pa,pb,u1,u2\n"],
        ["Hostname,Primary PDU,Backup PDU,UPS 1,UPS 2\nspine1,pa,pb,u1,u2\n"],
        ["Hostname,PDU,UPS,PDU,UPS\nspine1,pa,u1,pb,u2\n"],
        ["Hostname,PDU,UPS,PDU.1,UPS.1\nspine1,pa,u1,pb,u2\n"],
        ["Hostname,PDU A1,PDU A2,PDU B1,UPS A,UPS B\nspine1,pa,pa,pb,u1,u2\n"],
        ["Hostname,PDU A,Feed A,UPS A,PDU B,Feed B,UPS B\nspine1,pa,f1,u1,pb,f2,u2\n"],
        ["Hostname,PDU,UPS\nspine1,pa,u1\nspine1,pb,u2\n"],
        [TWO_PDUS, "PDU name,Room,UPS\nPA,hall,u1\nPB,hall,u2\n"],
        ["PDU,UPS\npa,u1\npb,u2\n", TWO_PDUS],
        [TWO_PDUS, "PDU,UPS\npa,u1\n", "Name,UPS\npb,u2\n"],
    ],
)
def test_each_side_keeps_its_own_ups(texts):
    reading = read(*texts)
    assert falls(reading, "power:pa", "ups:u2") and falls(reading, "power:pb", "ups:u1")
    assert not falls(reading, "power:pa", "ups:u1")


@pytest.mark.parametrize("columns", [{}, {"device": "1", "power_a": "2", "power_b": "3"}])
def test_a_second_sheet_of_a_workbook_maps_pdus_to_upses(columns):
    sheets = {
        "PDUs": [["PDU", "UPS"], ["pa", "u1"], ["pb", "u1"]],
        "Devices": [["Hostname", "PDU A", "PDU B"], ["spine1", "pa", "pb"]],
    }
    assert falls(
        apply_overlay(LAB.fabric, workbook(sheets), "site.xlsx", columns=columns), "ups:u1"
    )


def test_several_power_columns_can_be_mapped():
    text = "Gerät,Leiste 1,Leiste 2,USV 1,USV 2\nspine1,pdu-a,pdu-b,ups-1,ups-2\n"
    columns = {"device": "1", "power_a": "2", "power_b": "3", "ups_a": "4", "ups_b": "USV 2"}
    reading = read(text, columns=columns)
    assert falls(reading, "power:pdu-a", "ups:ups-2") and not falls(reading, "ups:ups-1")


@pytest.mark.parametrize(
    "text", ["Gerät,PDU,UPS\nspine1,pa,u1\n", "Firmware,PDU,UPS\n3.10,pa,u1\n"]
)
def test_a_sheet_of_devices_does_not_pass_for_a_sheet_of_pdus(text):
    with pytest.raises(ColumnMappingError, match="which column names the devices"):
        read(text)


@pytest.mark.parametrize("other", ["Feed-1", "FEED 1", "feed_01", "feed–1"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Hostname,Feed\nspine2,feed-1\nleaf1-1,feed-1\nspine1,{}\n"],
        ["Hostname,Feed\nspine2,feed-1\n", "Hostname,Feed\nspine1,{}\n"],
        [
            "devices:\n- name: spine2\n  needs:\n    power: feed-1",
            "devices:\n- name: spine1\n  needs:\n    Power: {}",
        ],
    ],
)
def test_one_feed_in_two_spellings_is_one_feed(texts, other):
    reading = read(*(text.format(other) for text in texts))
    assert supplies(reading) == ("feed-1",)
    assert warns(reading, f"{other} as feed-1")


def test_numbers_that_differ_stay_apart():
    reading = read("Hostname,PDU A,PDU B,Firmware\nspine1,p1-1,p11,3.1\nspine2,,,3.01\n")
    assert supplies(reading) == ("p1-1", "p11")
    assert reading.fabric.devices_by_name["spine2"].needs == {"firmware": ("3.01",)}


@pytest.mark.parametrize(
    "text",
    [
        *(
            "not connected",
            "Not-Connected",
            "unused",
            "0",
            "0.0",
            "N/C",
            "empty",
            "spare",
            "no",
            "FALSE",
            "---",
        ),
        *(
            "#REF!",
            "(blank)",
            "unknown",
            "???",
            "yes",
            "same as A",
            "no PDU",
            "pb (planned)",
            "pb - failed",
            "pb?",
        ),
        *("PA", "pa outlet 7"),
    ],
)
def test_what_names_no_second_supply_is_no_backup(text):
    assert supplies(read(f"Hostname,PDU A,PDU B\nspine1,pa,{text}\n")) == ("pa",)


@pytest.mark.parametrize(
    "cell", ["pdu-a/pdu-b", '"pdu-a\npdu-b"', "pdu-a and pdu-b", "pdu-a+pdu-b", "pdu-a;pdu-b;n/a"]
)
def test_a_cell_may_list_supplies(cell):
    assert supplies(read(f"Hostname,Rack,Power\nspine1,r1,{cell}\n")) == ("pdu-a", "pdu-b")


@pytest.mark.parametrize("b_side", ["not connected,f2", ",f2", "pb,not connected"])
def test_a_side_with_a_missing_stage_is_no_backup(b_side):
    assert supplies(read(f"Hostname,PDU A,Feed A,PDU B,Feed B\nspine1,pa,f1,{b_side}\n")) == ("pa",)


def test_a_device_with_no_pdu_needs_its_feed():
    assert supplies(read("Hostname,PDU,Feed\nspine1,,f1\n")) == ("f1",)


@pytest.mark.parametrize(("ups", "is_shared"), [("", True), ("tbd", True), ("mains", False)])
def test_a_pdu_whose_ups_is_not_known_is_no_backup_for_a_ups(ups, is_shared):
    reading = read(TWO_PDUS, f"PDU,UPS\npa,u1\npb,{ups}\n")
    assert (falls(reading, "ups:u1"), warns(reading, "No UPS is known for pb")) == (
        is_shared,
        is_shared,
    )
    assert not falls(reading, "power:pa")


def test_a_pdu_with_a_transfer_switch_survives_one_ups():
    reading = read("Hostname,PDU,UPS A,UPS B\nspine1,pa,u1,u2\n")
    assert falls(reading, "ups:u1", "ups:u2") and not falls(reading, "ups:u1")


AMBIGUOUS = [
    (
        ['Hostname,PDU A,PDU B,UPS\nspine1,pa,pb,"u1, u2"\n'],
        "line 2: .*which of u1, u2 is behind which of pa, pb",
    ),
    (
        ["Hostname,PDU,UPS\nspine1,pa,u1\nspine2,pa,u2\n"],
        "line 3: pa is fed by u2 here, and by u1 on line 2",
    ),
    (["Hostname,PDU left,PDU right,UPS A,UPS B\nspine1,pa,pb,u1,u2\n"], "which side 'UPS A' is on"),
    (
        ["Hostname,PDU 1,PDU 2,PDU 3,UPS A,UPS B\nspine1,pa,pb,pc,u1,u2\n"],
        "which side 'UPS A' is on",
    ),
    (["Hostname,Power,PDU,UPS\nspine1,row-7,pa,u1\n"], "whether 'Power' is a second supply"),
    (
        [TWO_PDUS, "Hostname,UPS A,UPS B\nspine1,u1,u2\n"],
        "rows of spine1: .*which of u1, u2 is behind",
    ),
    (
        ["Hostname,PDU A,UPS A\nspine1,pa,u1\nspine1,pb,u2\n"],
        "line 3: spine1 is given two values for 'PDU A'",
    ),
    (["Hostname,PDU,UPS\nspine1,pa,u1\nspine1.hall-b,pb,u2\n"], "line 3: .*spine1.hall-b"),
    (["Hostname,PDU,Feed,UPS\nspine1,pa,pb,u1\nspine2,pb,pa,u1\n"], "feed each other"),
]


@pytest.mark.parametrize(("texts", "cause"), AMBIGUOUS)
def test_an_ambiguous_sheet_is_refused(texts, cause):
    with pytest.raises(InputError, match=cause):
        read(*texts)


@pytest.mark.parametrize("texts", [texts for texts, _ in AMBIGUOUS])
def test_an_ambiguous_sheet_that_is_stored_already_is_read_at_its_worst(texts):
    reading = read(*texts, lenient=True)
    assert falls(reading, "ups:u1") and warns(reading, "is ambiguous")


def test_a_cdu_and_its_loop_are_both_needed():
    reading = read("Hostname,CDU A,CDU B,Loop\nspine1,c1,c2,l1\n")
    assert falls(reading, "cooling:l1") and falls(reading, "cooling:c1", "cooling:c2")
    assert not falls(reading, "cooling:c1")
