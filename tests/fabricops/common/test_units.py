import pytest

from fabricops.common.errors import InputError
from fabricops.common.units import format_gbps, format_number, parse_duration


def test_a_slow_link_is_not_shown_as_no_link():
    assert [format_gbps(gbps) for gbps in (0.02, 1e-12, 194.46, 51_200)] == [
        "0.02",
        "0",
        "194.5",
        "51,200",
    ]


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("2h", 120), ("90 min", 90), ("1H30M", 90), ("1,5 hours", 90), ("1d", 1440)],
)
def test_a_duration_is_read_as_people_type_it(text, minutes):
    assert parse_duration(text).total_seconds() == 60 * minutes


@pytest.mark.parametrize("text", ["", "2", "h", "-2h", "2 months", "2h or so"])
def test_a_duration_is_never_guessed(text):
    with pytest.raises(InputError, match="not a length of time"):
        parse_duration(text)


def test_a_number_is_written_out():
    numbers = (1_234_567.8, 999_999.9, 1234.5, 0.00002, 0, -2e9, 1e-12, float("inf"))
    written = [
        "1,234,568",
        "1,000,000",
        "1,234.5",
        "0.00002",
        "0",
        "-2,000,000,000",
        "1e-12",
        "inf",
    ]
    assert [format_number(number) for number in numbers] == written
