import pytest

from tests.drills.telemetry.tools import samples
from tests.drills.telemetry.tools.samples import NCCL, NCCL_HEAD, NCCL_ROWS, codes, read, values


@pytest.mark.parametrize("label", ["", " 0: ", "[1,0]<stdout>:", "    "])
def test_nccl_tests_under_any_launcher(label):
    report = read("".join(f"{label}{line}\n" for line in NCCL.splitlines()))
    assert (report.health, report.summary["rows"], report.summary["peak_busbw_gb_per_s"]) == (
        "healthy",
        3,
        41.25,
    )
    assert (values(report, "busbw"), values(report, "collective_time")) == ([11, 40], [30.5, 1.2e7])
    assert {(one.host, one.peer, one.operation) for one in report.measurements} == {
        ("gpu01", "gpu02", "all_reduce")
    }
    assert (report.context.node_count, report.context.software_versions["nccl"]) == (2, "2.27.5")


def test_a_row_that_a_debug_line_splits_is_put_together():
    report = read(
        NCCL.replace("-1     30.5", "-1gpu01:11:11 [0] NCCL INFO Launch mode Parallel\n     30.5")
    )
    assert (report.health, values(report, "busbw")) == ("healthy", [11, 40])


def test_rounding_error_in_the_old_column_is_no_failure():
    old = "# size count type time algbw busbw error time algbw busbw error\n8 2 float 9.5 1.0 2.0 2e-07 9.5 1.0 3.0 0\n"
    footer = "# Avg bus bandwidth : 2\n"
    assert (read(old + footer).health, read(old).summary["peak_busbw_gb_per_s"]) == ("healthy", 3)
    assert read(old.replace("2e-07", "1e+00*") + footer).health == "sick"


def test_a_later_good_run_does_not_hide_a_failed_one():
    report = read(f"{NCCL_HEAD}gpu02: Test NCCL failure common.cu:1 'network error'\n{NCCL}")
    assert (report.health, report.findings[0].host) == ("sick", "gpu02")
    assert [report.summary[key] for key in ("runs", "failed", "complete")] == [2, True, False]


@pytest.mark.parametrize(("good", "bad"), [("11.00  0", "11.00  5"), ("0 OK", "3 FAILED")])
def test_wrong_values_are_a_failure(good, bad):
    assert codes(read(NCCL.replace(good, bad))) == {"wrong-values"}


def test_rows_pasted_alone_are_read_but_not_healthy():
    report = read(NCCL_ROWS)
    assert (report.health, report.summary["peak_busbw_gb_per_s"]) == ("unknown", 41.25)


def test_sockets_between_hosts_are_a_fallback_and_within_one_are_not():
    log = NCCL + "gpu01:11:11 [0] NCCL INFO Using network Socket\n"
    assert (codes(read(log)), codes(read(log.replace("gpu02", "gpu01")))) == (
        {"tcp-fallback"},
        {"single-node"},
    )


def test_sockets_are_no_fallback_within_one_nvlink_domain():
    log = (
        NCCL
        + "a:1:1 [0] NCCL INFO Using network Socket\na:1:1 [0] NCCL INFO comm 0x1 rank 0 nRanks 2 nNodes 1\n"
    )
    assert (codes(read(log)), codes(read(log.replace("nNodes 1", "nNodes 2")))) == (
        {"nvlink-only"},
        {"tcp-fallback"},
    )


def test_the_time_column_may_be_the_cpu_s():
    assert values(read(NCCL.replace(" time ", " cputime ")), "collective_time") == [30.5, 1.2e7]


@pytest.mark.parametrize(
    ("text", "health", "code"),
    [
        (
            NCCL_HEAD
            + "4194304 1 float sum -1 9 400.00 0.00 0 9 400.00 0.00 0\n# Avg bus bandwidth : 0\n",
            "unknown",
            "no-peers",
        ),
        (
            NCCL_HEAD
            + "4194304 1 float sum -1 9e9 0.00 0.00 0 9e9 0.00 0.00 0\n# Avg bus bandwidth : 0\n",
            "sick",
            "no-traffic",
        ),
        (
            samples.perftest() + samples.perftest(0, device="mlx5_1").replace("0x0011", "0x0021"),
            "sick",
            "no-traffic",
        ),
        (
            samples.perftest().replace("0.7\n", "0.7\n 65536 9 0.00 2.00 0.1\n"),
            "sick",
            "no-traffic",
        ),
        (samples.osu().replace("1022.00", "0.00"), "sick", "no-traffic"),
    ],
    ids=["one rank", "nccl", "one adapter", "collapse", "osu"],
)
def test_a_run_that_moved_nothing_is_not_healthy(text, health, code):
    report = read(text)
    assert (report.health, codes(report)) == (health, {code})


@pytest.mark.parametrize("figure", ["-5.00", "nan", "inf", "90000000.00"])
@pytest.mark.parametrize(
    ("text", "good", "key", "rest"),
    [
        (NCCL, "41.25", "peak_busbw_gb_per_s", 12.5),
        (samples.perftest(), "390.00", "peak_gbps", None),
        (samples.osu(), "1021.00", "rows", 22),
    ],
    ids=["nccl", "perftest", "osu"],
)
def test_an_impossible_figure_is_no_measurement(text, good, key, rest, figure):
    report = read(text.replace(good, figure))
    assert (report.health, report.summary[key], report.findings[0].code) == (
        "unknown",
        rest,
        "impossible-figure",
    )
    assert all(0 <= one.value <= 1.2e7 for one in report.measurements)


def test_the_unit_of_perftest_s_json_follows_from_its_message_rate():
    text = samples.PERFTEST_JSON
    for same in (text, text.replace("200.0", "23841.86"), text.replace('"', "")):
        assert (read(same).health, read(same).summary["peak_gbps"]) == (
            "healthy",
            pytest.approx(200),
        )
    unsettled = read(text.replace("0.025", "0.5"))
    assert (unsettled.health, unsettled.measurements) == ("unknown", [])


def test_nccl_json():
    report = read(samples.NCCL_JSON)
    assert (report.health, values(report, "busbw"), report.summary["collectives"]) == (
        "healthy",
        [3.5],
        ["all_gather"],
    )
    assert report.context.rank_placement == {"gpu01": 2, "gpu02": 1}
    assert read(samples.NCCL_JSON.replace('"true"', '"false"')).health == "sick"


@pytest.mark.parametrize(
    ("unit", "gbps"), [("Gb/sec", 1000), ("MB/sec", 8.388608), ("MiB/sec", 8.388608)]
)
def test_perftest_counts_a_megabyte_as_two_to_the_twenty(unit, gbps):
    assert read(samples.perftest(1000, unit)).summary["peak_gbps"] == gbps


def test_a_client_and_its_server_are_one_measurement():
    assert values(read(samples.perftest() * 2), "bandwidth") == [390]


def test_perftest_latency_takes_the_typical_column():
    header = "#bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] 99% percentile[usec]"
    report = read(f"Send Latency Test\n{header}\n2 1000 1.1 9.9 1.3 1.4 1.8\n{samples.RULE}\n")
    assert (report.summary["typical_latency_us"], values(report, "latency_p99")) == (1.3, [1.8])


def test_a_failed_perftest_has_no_figure():
    report = read("Couldn't connect to gpu02:18515\nUnable to init the socket connection\n")
    assert (report.health, report.summary["peak_gbps"]) == ("sick", None)


def test_osu_counts_a_megabyte_as_a_million():
    report = read(samples.osu())
    assert (report.health, report.summary["last_value"], values(report, "bandwidth")[0]) == (
        "healthy",
        1022,
        8,
    )


def test_a_short_osu_sweep_is_whole_only_if_it_was_asked_for():
    short = samples.osu(last=10)
    assert (read(short).health, read(f"$ mpirun osu_bw -m 1:1024\n{short}").health) == (
        "unknown",
        "healthy",
    )
    assert read(samples.osu().replace("1003.00", "1003.00  Fail")).health == "sick"


def test_megatron_records_that_were_wrapped():
    report = read(samples.megatron(30, 2, 2.5))
    assert (report.health, report.summary["median_step_time_s"]) == ("healthy", 2.5)
    assert values(report, "throughput_per_gpu") == [140.5] * 3
    assert (
        read(samples.megatron(30, 2, 2) + "Watchdog caught collective operation timeout").health
        == "sick"
    )


def test_torchtitan_step_times_come_from_timestamps():
    report = read(samples.TORCHTITAN)
    assert (report.summary["steps"], values(report, "step_time")) == (3, [1.5, 1.5])
    assert values(report, "tokens_per_gpu") == [6100] * 3


@pytest.mark.parametrize(
    ("text", "last_needed"),
    [
        (NCCL, "Avg bus bandwidth"),
        (samples.NCCL_JSON, "}"),
        (samples.perftest(), "0.7\n-----"),
        (samples.osu(), "1022.00"),
        (samples.megatron(3, 2, 2), "/"),
        (samples.ibstat(("Active", 400, "InfiniBand")), "Link layer: I"),
    ],
    ids=["nccl", "json", "perftest", "osu", "megatron", "ibstat"],
)
def test_no_cut_before_the_end_is_healthy(text, last_needed):
    end = text.rindex(last_needed) + len(last_needed)
    reports = (samples.read_or_none(text[:cut]) for cut in range(1, end))
    assert {report.health for report in reports if report} == {"unknown"}
