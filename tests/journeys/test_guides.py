"""A guide that has drifted from its journey fails it."""

import pytest

from tests.journeys.guides import GUIDES, Guide


@pytest.fixture
def guide(tmp_path):
    (tmp_path / "short.md").write_text(
        "Press **Plan\n   it**, then **Save**.\n\n![The plan](pictures/plan.png)\n"
    )
    return Guide("short", tmp_path)


def test_a_label_out_of_order_fails(guide):
    with pytest.raises(AssertionError, match=r"uses 'Save' where short\.md has \['Plan it'\]"):
        guide.use("Save")


def test_what_is_left_over_fails(guide):
    with pytest.raises(AssertionError, match=r"goes on with \['Save', 'plan\.png'\]"), guide:
        guide.use("Plan it")


def test_every_picture_is_in_a_guide():
    shown = {
        each
        for page in GUIDES.glob("*.md")
        for each in Guide(page.stem).ahead
        if each.endswith(".png")
    }
    assert {f"{path.stem}.png" for path in (GUIDES / "pictures").iterdir()} == shown
