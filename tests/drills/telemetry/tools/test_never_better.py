"""Losing the end of an output, or gaining an error line, never makes it healthy."""

import random

import pytest

from tests.drills.telemetry.tools import samples
from tests.drills.telemetry.tools.samples import BY_FORMAT, NCCL, codes, read, read_or_none

UP, DOWN = ("Active", 400, "InfiniBand"), ("Down", 10, "InfiniBand")
WARN = "gpu02:7:9 [0] transport/net_ib.cc:1 NCCL WARN "
ERRORS = [
    "ERROR: something new went wrong",
    "Warning: the answer is partial",
    "ibwarn: [7] mad_rpc: no answer",
    "-E- Lost the device",
    "RuntimeError: peer is gone",
    "Permission denied",
    "pdsh@login: gpu09: ssh exited with exit code 255",
    "Connection timed out",
    "Killed",
    f"{WARN}Something that no version has printed yet",
]
# Each has its fault as late as its tool can print one.
UNWELL = [
    *(text for _, text in BY_FORMAT if read(text).health != "healthy"),
    NCCL.replace("17.4", "17.4 FAILED"),
    NCCL.replace("# Out of", f"{WARN}NET/IB : Got async event : port error\n# Out of"),
    samples.NCCL_JSON.replace('""', '"network error"'),
    samples.perftest(0),
    samples.PERFTEST_JSON.replace("0.025", "7.0"),
    samples.osu().replace("1022.00", "0.00"),
    samples.megatron(3, 2, -2),
    samples.ibstat(DOWN),
    samples.ibstat(UP, DOWN).replace("CA 'mlx5_1'\n", "").replace("ports: 1", "ports: 2"),
    samples.IBSTATUS.replace("4: ACTIVE", "1: DOWN"),
    samples.CLEAN_SWEEP.replace("Suppressed:", "Suppressed: PortRcvErrors"),
    samples.CLEAN_SWEEP.replace("## Supp", "##   3 PMA query failures\n## Supp"),
    samples.PERFQUERY.replace("IntegrityErrors:......0", "IntegrityErrors:......12"),
    samples.MLXLINK.replace("15E-255", "15E-9"),
    samples.IBPORTSTATE.replace("...4X", "...1X"),
    samples.IBDIAGNET_LOG.replace("checks  0          0", "checks  0          10"),
    samples.ETHTOOL.replace("phy: 0", "phy: 120"),
    "link mlx5_0/1 packet_seq_err 0 np_cnp_sent 0 rx_icrc_encapsulated 120\n",
    samples.JOB_LOG.replace("\n", f"\n{WARN}NET/OFI Request completed with error\n", 1),
]


def health_of(text):
    report = read_or_none(text)
    return report.health if report else "refused"


@pytest.mark.parametrize("text", UNWELL, ids=range(len(UNWELL)))
def test_no_cut_makes_it_healthy(text):
    assert health_of(text) in ("sick", "unknown")
    line_ends = {at + 1 for at, character in enumerate(text) if character == "\n"}
    anywhere = random.Random(text).sample(range(len(text)), min(len(text), 60))
    cuts = {*line_ends, *anywhere, *range(max(len(text) - 20, 0), len(text))}
    assert [text[:cut] for cut in sorted(cuts) if health_of(text[:cut]) == "healthy"] == []


@pytest.mark.parametrize(
    ("text", "unseen"),
    [
        (samples.ibstat(UP, DOWN), "mlx5_1"),
        (
            samples.perftest() + samples.perftest(0, device="mlx5_1").replace("0x0011", "0x0021"),
            "mlx5_1",
        ),
        (samples.ETHTOOL + "  rx_symbol_err_phy: 120\n", "rx_symbol_err_phy"),
    ],
    ids=["ibstat", "perftest", "ethtool"],
)
def test_a_cut_between_whole_records_does_not_cover_what_it_lost(text, unseen):
    """These tools print no end mark, so what is left is just what they print for fewer ports or counters."""
    assert unseen in repr(read(text).coverage)
    healthy = [cut for cut in range(len(text)) if health_of(text[:cut]) == "healthy"]
    assert healthy
    for cut in healthy:
        assert unseen not in repr(read(text[:cut]).coverage)
        last_line = text[:cut].rpartition("\n")[2]
        assert not last_line.strip(" -") or text[cut] == "\n"


@pytest.mark.parametrize(
    "text", [text for _, text in BY_FORMAT], ids=[format for format, _ in BY_FORMAT]
)
def test_with_an_error_line_anywhere_it_is_not_healthy(text):
    dice, lines = random.Random(text), [f"{line}\n" for line in text.splitlines()]
    for error in ERRORS:
        for at in (0, dice.randrange(len(lines)), len(lines)):
            damaged = "".join([*lines[:at], f"{error}\n", *lines[at:]])
            assert health_of(damaged) != "healthy", damaged


def test_a_line_that_no_rule_knows_is_quoted_once_for_all_ranks():
    (finding,) = read(NCCL + "".join(f"rank {rank}: odd failure\n" for rank in range(9))).findings
    assert (finding.code, "“rank 0: odd failure”" in finding.message) == ("unknown-message", True)


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("NET/IB : mlx5_3:1 Got non-fatal async event: port error(10)", "port-flap"),
        ("NET/IB: Got completion from peer 10.0.0.2<9> with status=12 hca mlx5_3", "network-error"),
        ("Call to ibv_modify_qp failed with 110 on dev mlx5_3:1", "network-error"),
    ],
)
def test_nccl_s_own_errors_name_their_host_and_adapter_in_any_log(message, code):
    for text in (NCCL, samples.JOB_LOG, samples.megatron(3, 2, 2)):
        (finding,) = read(f"{text}{WARN}{message}\n").findings
        assert (finding.code, finding.severity, finding.host, finding.device) == (
            code,
            "error",
            "gpu02",
            "mlx5_3",
        )


@pytest.mark.parametrize(
    "line",
    [
        "gpu01:7:7 [0] NCCL INFO NET/Plugin: Failed to find ncclCollNetPlugin_v8 symbol.",
        "Warning: Permanently added 'gpu02' (ED25519) to the list of known hosts.",
        "$ timeout 60 srun all_reduce_perf || echo failed",
    ],
)
def test_everyday_noise_leaves_a_run_healthy(line):
    assert codes(read(f"{line}\n{NCCL}")) == set()
