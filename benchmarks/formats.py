"""Does ten times the input cost about ten times the time and memory?"""

import gc
import time
import tracemalloc
from collections.abc import Callable

from fabricops.common.terminal import print_table
from tests.topology.core.formats.captures import FORMS, Lab
from tests.topology.core.formats.samples import workbook
from topology.core.drift import compare
from topology.core.formats import read_bytes
from topology.core.formats.writers import WRITERS
from topology.core.lint import lint

RAILS, HOSTS_PER_POD, SPINES_PER_POD = 8, 16, 8


def three_tiers(pods: int) -> Lab:
    """Pods of 128 GPUs, joined by cores that grow in number with them."""
    lab = Lab()
    cores = [lab.switch(f"core{number}") for number in range(SPINES_PER_POD * (1 + pods // 32))]
    for pod in range(pods):
        leaves = [lab.switch(f"leaf{pod}-{rail}") for rail in range(RAILS)]
        spines = [lab.switch(f"spine{pod}-{number}") for number in range(SPINES_PER_POD)]
        for rail, leaf in enumerate(leaves):
            for host in range(HOSTS_PER_POD):
                lab.cable(lab.chip(f"gpu{pod * HOSTS_PER_POD + host} mlx5_{rail}"), leaf)
            for spine in spines * 2:
                lab.cable(leaf, spine)
        for number, spine in enumerate(spines):
            above = cores[number::SPINES_PER_POD]
            for uplink in range(RAILS * 2):
                lab.cable(spine, above[(pod + uplink) % len(above)])
    return lab


def jobs(pods: int) -> dict[str, Callable[[], object]]:
    lab = three_tiers(pods)
    fabric = lab.read().fabric
    files = {form: getattr(lab, form)().encode() for form in FORMS}
    files |= {writer.filename(fabric): writer.write(fabric).encode() for writer in WRITERS.values()}
    rows = [[link.a, link.a_port, link.b, link.b_port] for link in fabric.links]
    files["lab.xlsx"] = workbook({"plan": [["From", "From port", "To", "To port"], *rows]})

    def reader(name: str) -> Callable[[], object]:
        return lambda: read_bytes(files[name], name)

    return {name: reader(name) for name in files} | {
        "diff": lambda: compare(fabric, fabric),
        "lint": lambda: lint(fabric),
    }


def cost(job: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The least CPU time in seconds, and the peak of allocated memory in MiB."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak / 2**20


def main(pods: int = 5) -> None:
    small, large = jobs(pods), jobs(10 * pods)
    rows = []
    for name in small:
        (small_s, small_mib), (large_s, large_mib) = cost(small[name], 5), cost(large[name], 2)
        rows.append(
            [
                name,
                f"{large_s:.2f}",
                f"{large_s / small_s:.1f}",
                f"{large_mib:.1f}",
                f"{large_mib / small_mib:.1f}",
            ]
        )
    print(f"{384 * pods:,} links against {3840 * pods:,}")
    print_table(rows, ["Input", "Seconds", "Times", "MiB", "Times"])
