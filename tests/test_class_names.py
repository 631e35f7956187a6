"""A class's name finds one class, so that a reader and a search need not ask which is meant."""

import re
from collections import defaultdict
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
REQUIRED_BY_DJANGO = {"Command", "Migration"}


def test_no_two_classes_share_a_name():
    files_by_name = defaultdict(list)
    for package in ("fabricops", "topology", "drills"):
        for file in (CHECKOUT / package).rglob("*.py"):
            for name in re.findall(r"^class (\w+)", file.read_text(), re.MULTILINE):
                files_by_name[name].append(str(file.relative_to(CHECKOUT)))

    repeated = {
        name: files
        for name, files in files_by_name.items()
        if name not in REQUIRED_BY_DJANGO and len(files) > 1
    }
    assert files_by_name["Fabric"]
    assert repeated == {}
