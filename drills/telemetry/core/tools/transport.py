"""What a job's log, or a host's limits and environment, says of a fall back to TCP and of its
cause.
"""

import re

from drills.telemetry.core.tools.lines import quoted
from drills.telemetry.core.tools.report import ToolReport

# Registering GPU and host buffers needs far more than the usual default of 64 KiB or 8 MiB.
ENOUGH_MEMLOCK_BYTES = 2**30
OVER_TCP = re.compile(
    r"Using network Socket|via NET/Socket|tcp data transfer mode|libfabric provider: (?:tcp|sockets)"
    r"|Selected [Pp]rovider is (?:tcp|sockets)"
)
OVER_RDMA = re.compile(r"Using network (?!Socket)\w|libfabric provider: (?:verbs|mlx|efa|cxi|psm)")
# What NCCL counts as one node is one NVLink domain, which may be a whole rack.
NODES = re.compile(r"NCCL INFO comm \w+ rank \d+ nRanks \d+ nNodes (\d+)")
FINISHED = re.compile(r"Destroy COMPLETE")
STARTED = re.compile(r"Init (?:START|COMPLETE)|Using network")
NO_VERBS = re.compile(
    r"Failed to open libibverbs|libibverbs\.so[.\d]*: cannot open|no userspace device-specific driver found"
    r"|couldn't load driver|(?:ibv_devinfo|ibstat): (?:command )?not found"
)
NO_MEMORY = re.compile(
    r"RLIMIT_MEMLOCK is \d+|ibv_(?:reg_mr|create_cq|create_qp)[^\n]{0,120}Cannot allocate memory"
)
MEMLOCK = re.compile(
    r"max locked memory +(?:\((kbytes|kB), -l\) +)?(unlimited|\d{1,20})", re.IGNORECASE
)
SETTING = re.compile(
    r"\b(NCCL_IB_DISABLE|NCCL_NET|UCX_TLS|OMPI_MCA_btl|FI_PROVIDER|I_MPI_FABRICS)"
    r"(?:=[\"']?| set by environment to )([\w,^:]{1,200})"
)
RDMA_NAME = re.compile(r"all|ib|openib|ofi|uct|verbs|efa|mlx|cxi|srd|psm\d?|(?:rc|dc|ud)(?:_\w+)?")
SIGNATURE = re.compile(
    "|".join(pattern.pattern for pattern in (OVER_TCP, NO_VERBS, NO_MEMORY, SETTING))
    + "|NCCL INFO|[Mm]ax locked memory"
)

UCX_SIGNATURE = re.compile(r"# {1,20}Transport: {1,9}(\w{1,40})")
# It describes its settings in comments, and tells of what it could not open in angle brackets.
KNOWN = re.compile(r"^#(?!\s*(?:<|ERROR|WARN|Error:|Warning:))")
RDMA = re.compile(r"(?:rc|dc|ud)(?:_\w+)?|srd|ugni_\w+")
VERSION = re.compile(r"(?:UCT version=|Library version: |# Version )(\d[\d.]{1,12})")


def read(text: str, report: ToolReport) -> None:
    note_transport(text, report)
    uses_rdma = None
    if _over_tcp(text):
        uses_rdma = False
    elif OVER_RDMA.search(text):
        uses_rdma = True
    report.summary = {"uses_rdma": uses_rdma, **report.context.settings}
    *earlier, since_finished = FINISHED.split(text)
    if uses_rdma is None:
        report.find("transport-not-shown", "gap", "This does not show which transport a job chose.")
    elif uses_rdma and (not earlier or STARTED.search(since_finished)):
        report.find(
            "run-cut-off",
            "gap",
            "The job chose RDMA, but the log does not show that it ended well.",
        )


def note_transport(text: str, report: ToolReport) -> None:
    # Within one host NCCL uses NVLink, whatever network it names.
    if report.context.node_count != 1:
        found = _over_tcp(text)
        if found:
            report.find(
                "tcp-fallback", "error", f"Traffic went over TCP, not RDMA: {quoted(found[0])}."
            )
        elif _is_nvlink_only(text):
            report.find(
                "nvlink-only",
                "info",
                "All ranks are in one NVLink domain: this does not measure the fabric.",
            )
    found = NO_VERBS.search(text)
    if found:
        report.find(
            "rdma-core-missing",
            "warning",
            f"The verbs library or its driver is missing: {quoted(found[0])}.",
        )
    found = NO_MEMORY.search(text)
    if found:
        report.find("memlock-low", "warning", f"Memory could not be locked: {quoted(found[0])}.")
    found = MEMLOCK.search(text)
    if found:
        _note_memlock(found[2], 1024 if found[1] else 1, report)
    for name, value in dict(SETTING.findall(text)).items():
        report.context.settings[name] = value
        if _forbids_rdma(name, value.lower()):
            report.find("transport-setting", "warning", f"{name}={value} rules out RDMA.")


def _over_tcp(text: str) -> re.Match[str] | None:
    found = OVER_TCP.search(text)
    return None if found and _is_nvlink_only(text) else found


def _is_nvlink_only(text: str) -> bool:
    if "via NET/" in text:
        return False
    counts = set(NODES.findall(text))
    return counts == {"1"} if counts else "via P2P/MNNVL" in text


def _note_memlock(limit: str, unit_bytes: int, report: ToolReport) -> None:
    shown = f"{int(limit) * unit_bytes // 1024:,} KiB" if limit.isdigit() else "unlimited"
    report.context.settings["memlock"] = shown
    if limit.isdigit() and int(limit) * unit_bytes < ENOUGH_MEMLOCK_BYTES:
        report.find("memlock-low", "warning", f"Locked memory is limited to {shown}.")


def _forbids_rdma(name: str, value: str) -> bool:
    if name == "NCCL_IB_DISABLE":
        return value == "1"
    if name == "NCCL_NET":
        return value == "socket"
    names = re.split("[,:]", value.removeprefix("^"))
    if value.startswith("^"):
        return name == "UCX_TLS" and "ib" in names
    return bool({"tcp", "sockets"} & set(names)) and not any(map(RDMA_NAME.fullmatch, names))


# `ucx_info -d`: the transports that MPI can use.


def read_ucx(text: str, report: ToolReport) -> None:
    transports = sorted(set(UCX_SIGNATURE.findall(text)))
    has_rdma = any(map(RDMA.fullmatch, transports))
    report.summary = {"has_rdma_transport": has_rdma, "transports": transports}
    found = VERSION.search(text)
    if found:
        report.context.software_versions["ucx"] = found[1]
    if not has_rdma:
        report.find(
            "no-rdma-transport",
            "error",
            "UCX lists no RDMA transport, so MPI between hosts goes over TCP.",
        )
    note_transport(text, report)
