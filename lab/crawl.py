"""Finds one page of each kind by following links, so that a new page is checked without being listed."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from urllib.parse import parse_qs, urljoin, urlsplit

from bs4 import BeautifulSoup

NOT_PAGES = re.compile(
    r"/(api|static)/|.*/(export|download|bundle|samples)/|.*[?&](export|download)="
)


def kind_of(address: str) -> str:
    """The address without what tells one object, or one filter's value, from another."""
    parts = urlsplit(address)
    path = re.sub(
        r"/\d+(?=/)", "/N", re.sub(r"^/(runbooks|policies)/[^_/][^/]*", r"/\1/NAME", parts.path)
    )
    return path + "".join(f" {name}=" for name in sorted(parse_qs(parts.query)))


def crawl(
    fetch: Callable[[str], str], most_parameters: int = 1
) -> Iterator[tuple[str, BeautifulSoup]]:
    """`fetch` gives the HTML at an address. Parts that a page loads later count as pages."""
    waiting, seen = deque(["/"]), {"/"}
    while waiting:
        address = waiting.popleft()
        document = BeautifulSoup(fetch(address), "html.parser")
        yield address, document
        for element in document.select("a[href], [hx-get]"):
            found = urljoin(address, str(element.get("href") or element["hx-get"])).partition("#")[
                0
            ]
            kind = kind_of(found)
            is_wanted = (
                found.startswith("/")
                and not NOT_PAGES.match(found)
                and kind.count("=") <= most_parameters
            )
            if is_wanted and kind not in seen:
                seen.add(kind)
                waiting.append(found)
