"""The journeys press and fill through a guide of docs/guides, which fails them if it says otherwise."""

import json
import os
import re
from pathlib import Path

from playwright.sync_api import expect

GUIDES = Path(__file__).parents[2] / "docs/guides"
DESK = {"viewport": {"width": 1100, "height": 800}}
PHONE_WIDTH = 390
MARGIN = 5
LARGEST_PICTURE = 100_000
LABELLED = "h1, h2, h3, label, .btn"
# An element's own words: a badge inside it changes as the work goes on.
WORDS_BETWEEN = """
(elements, [top, bottom]) => elements
  .filter((element) => {
    const box = element.getBoundingClientRect();
    return element.checkVisibility() && box.top + scrollY >= top && box.bottom + scrollY <= bottom;
  })
  .flatMap((element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE))
  .map((node) => node.textContent)
"""


class Hands:
    """Uses a page by its labels. By itself, it is for what no guide tells, or what a guide has told once already."""

    def use(self, label):
        pass

    def press(self, tab, label, exact=True):
        self.use(label)
        button, link = (
            tab.get_by_role(role, name=label, exact=exact) for role in ("button", "link")
        )
        button.or_(link).first.click()

    def field(self, tab, label, exact=True):
        self.use(label)
        return tab.get_by_label(label, exact=exact)

    def fill(self, tab, label, text):
        self.field(tab, label).fill(text)

    def choose(self, tab, label, option):
        self.field(tab, label).select_option(option)

    def upload(self, tab, label, name, text):
        self.field(tab, label).set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        )

    def picture(self, tab, name, first, last, width=None):
        pass


UNGUIDED = Hands()


class Guide(Hands):
    """Within `with`, each bold label and each picture of the guide must be used, in order."""

    def __init__(self, name, folder=GUIDES):
        self.page, self.pictures = folder / f"{name}.md", folder / "pictures"
        self.text = self.page.read_text()
        found = re.findall(r"\*\*(.+?)\*\*|!\[.*?\]\(pictures/(.+?)\)", self.text, re.DOTALL)
        self.ahead = [" ".join(label.split()) or picture for label, picture in found]

    def __enter__(self):
        return self

    def __exit__(self, error, *details):
        assert error or not self.ahead, (
            f"{self.page.name} goes on with {self.ahead}, and its journey does not"
        )

    def use(self, label):
        assert self.ahead[:1] == [label], (
            f"The journey uses '{label}' where {self.page.name} has {self.ahead[:1]}"
        )
        del self.ahead[0]

    def command(self, verb):
        """The arguments of the guide's `fabricops VERB`, up to a redirection."""
        return re.search(rf"\$ fabricops ({verb} [^>#\n]*)", self.text)[1].split()

    def picture(self, tab, name, first, last, width=None):
        """It shows the page from the selector `first` down to `last`. The words on it must still be on the page."""
        self.use(f"{name}.png")
        picture, words = self.pictures / f"{name}.png", self.pictures / f"{name}.json"
        if os.environ.get("RETAKE_PICTURES"):
            words.write_text(json.dumps(_take(tab, picture, first, last, width), indent=2) + "\n")
        assert picture.stat().st_size < LARGEST_PICTURE
        for shown in json.loads(words.read_text()):
            stale = (
                f"{picture.name} shows '{shown}', and the page does not. Run `make screenshots`."
            )
            expect(
                tab.locator(LABELLED).filter(has_text=shown, visible=True).first, stale
            ).to_be_visible()


def _take(tab, path, first, last, width):
    """Returns the headings, labels and buttons in the picture, but for those with a number, which may vary."""
    usual = tab.viewport_size
    width = width or usual["width"]
    tab.set_viewport_size({**usual, "width": width})
    tab.wait_for_load_state()
    tab.mouse.move(0, 0)
    bottom = (
        tab.locator(last).first.evaluate("each => each.getBoundingClientRect().bottom + scrollY")
        + MARGIN
    )
    tab.evaluate("scrollTo({top: 0, behavior: 'instant'})")
    top = max(0, tab.locator(first).first.bounding_box()["y"] - MARGIN)
    tab.screenshot(
        path=path, full_page=True, clip={"x": 0, "y": top, "width": width, "height": bottom - top}
    )
    texts = tab.locator(LABELLED).evaluate_all(WORDS_BETWEEN, [top, bottom])
    tab.set_viewport_size(usual)
    return sorted(
        {" ".join(text.split()) for text in texts if text.strip() and not re.search(r"\d", text)}
    )
