"""Small tool outputs, and healthy baselines made of them."""

from drills.telemetry.services.baselines import baseline_from_outputs, upload_baseline
from drills.telemetry.services.outputs import store_output
from fabricops.common import clock

RULE = "-" * 60 + "\n"


def perftest(gbps, device="mlx5_0", size=65536, mtu=4096):
    return (
        f"  RDMA_Write BW Test\n Dual-port : OFF   Device : {device}\n Mtu : {mtu}[B]\n{RULE}"
        " #bytes  #iterations  BW peak[Gb/sec]  BW average[Gb/sec]  MsgRate[Mpps]\n"
        f" 2  1000  0.1  0.1  5.0\n {size}  1000  {gbps}  {gbps}  0.7\n{RULE}"
    )


def benchmark(fabric, gbps, host="gpu01", peer="gpu09", *, provenance="measured", **settings):
    text = perftest(gbps, **settings).encode()
    return store_output(None, fabric, text, "bw.txt", host=host, peer=peer, provenance=provenance)


def rails_baseline(people, fabric, weak=None):
    """Three hosts on four rails, near 390 Gb/s. The rail `weak` has 300."""
    outputs = [
        benchmark(
            fabric,
            (300 if rail == weak else 390) + host - rail,
            f"gpu0{host}",
            device=f"mlx5_{rail}",
        )
        for host in (1, 2, 3)
        for rail in range(4)
    ]
    return baseline_from_outputs(people.author, fabric, outputs, "Rails")


def trace(values):
    first = int(clock.now().timestamp()) - len(values)
    return "time,gbps\n" + "".join(
        f"{first + index},{value}\n" for index, value in enumerate(values)
    )


def trace_baseline(user, fabric, values=(100,) * 20):
    return upload_baseline(user, fabric, trace(values).encode(), "trace.csv")
