from fabricops.common.units import format_gbps


def test_a_slow_link_is_not_shown_as_no_link():
    assert [format_gbps(gbps) for gbps in (0.02, 1e-12, 194.46, 51_200)] == ["0.02", "0", "194.5", "51,200"]
