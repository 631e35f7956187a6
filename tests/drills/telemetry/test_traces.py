from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from drills.telemetry.core.traces import read_trace
from fabricops.common.errors import InputError

START = datetime(2026, 3, 4, 9, 0, tzinfo=UTC).timestamp()
CLEAN = [(START, 1200.5), (START + 1, 980), (START + 2, 1100.25)]


@pytest.mark.parametrize(
    "text",
    [
        "timestamp,value\n2026-03-04T09:00:00Z,1200.5\n2026-03-04T09:00:01Z,980\n2026-03-04T09:00:02Z,1100.25",
        "Drill 7\n\nTime;VALUE\n04.03.2026 09:00:00;1.200,5\n\n04.03.2026 09:00:01;980\n04.03.2026 09:00:02;1.100,25",
        'Time,Gb/s\n3/4/2026 9:00:00 AM,"1,200.5"\n3/4/2026 9:00:01 AM,980\n3/4/2026 9:00:02 AM,"1,100.25"\nTotal,3280',
        "1772614800000\t1200.5\n1772614801000\t980\n1772614802000\t1100.25",
        "value,time\n1100.25 Gb/s,2026-03-04 10:00:02+01:00\n"
        "980 Gb/s,2026-03-04 09:00:01\n1200.5 Gb/s,2026-03-04 09:00",
        "date,time,rate\n2026-03-04,09:00:00,1200.5\n2026-03-04,09:00:01,980\n2026-03-04,09:00:02,1100.25\n"
        "2026-03-04,09:00:03,NaN",
        "time,value\n46085.375,1200.5\n46085.375011574,980\n46085.375023148,1100.25",
    ],
)
def test_a_trace_as_people_save_it_reads_like_a_clean_one(text):
    assert read_trace(text.encode("utf-16"), "trace.csv", near=START + 1) == CLEAN


def test_times_without_a_zone_take_the_one_given():
    content = b"time,a,b\n2026-03-04 10:00:00,1,1200.5\n2026-03-04 10:00:01,1,980"
    assert read_trace(content, "trace.csv", column="B", zone=ZoneInfo("Europe/Berlin")) == CLEAN[:2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("time,value\n1,5", "fewer than two samples"),
        ("name,role\nleaf,spine\nx,y", "no column of numbers"),
        ("time,a,b\n1,5,6\n2,5,6", "there are 'a', 'b'"),
        ("time,value\n1,5\n2,fast", "line 3: 'fast' is not a number"),
        ("time,value\n1,5\n2026-13-45 10:00,6", "line 3: '2026-13-45 10:00' is not a time"),
        ("time,value\n1,5\nnoon,6\n3,7", "line 3: 'noon' is not a time"),
        ("time,value\n1,5\n0001-01-01 00:00:00,6", "line 3: '0001-01-01 00:00:00' is not a time"),
        ("time,value\n1,5\n1,6", "line 3: a second value"),
        ("time,value\n1,900 Mb/s\n2,1.1 Gb/s", "another unit"),
        ("time;value\n1;999\n2;1,001", "decimals or thousands"),
        ("time,value\n1,5,5\n2,6,5", "more cells than headings"),
        ("time,value\n01/02/2026 10:00:00,5\n01/02/2026 10:00:01,5", "the day or the month first"),
        ("time,value\n2026-01-02 10:00:00 CST,5\n2026-01-02 10:00:01 CST,5", "names the zone CST"),
    ],
)
def test_a_wrong_or_ambiguous_trace_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=rf"^trace\.csv.*{message}"):
        read_trace(text.encode(), "trace.csv")
