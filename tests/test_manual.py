"""Every relative link in the README, the changelog and the manual leads to a file, and to a heading of it."""

import re
from collections import Counter
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
PAGES = [
    CHECKOUT / "README.md",
    CHECKOUT / "CHANGELOG.md",
    *sorted((CHECKOUT / "docs").rglob("*.md")),
]


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    """As GitHub makes them: a repeated heading gets -1, -2 and so on."""
    anchors, seen = set(), Counter()
    for heading in re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading).strip().lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return anchors


def broken_links_of(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


def test_every_link_in_the_manual_resolves():
    assert [
        f"{page.relative_to(CHECKOUT)}: {link}" for page in PAGES for link in broken_links_of(page)
    ] == []


def test_a_missing_page_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The plan's `fields`\n```sh\n# comment\n[example](nowhere.md)\n```\n"
        "[good](#the-plans-fields) [good](page.md) [outside](https://example.org/)\n"
        "[bad](gone.md) [bad](page.md#comment) ![bad](gone.png)\n"
    )
    assert broken_links_of(page) == ["gone.md", "page.md#comment", "gone.png"]
