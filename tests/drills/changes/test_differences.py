"""Two versions of a plan are compared word by word, as the reader would write them."""

from drills.changes.core.marking import marked_lines, marked_words
from drills.changes.services import planning
from drills.changes.services.documents import PlanDifference
from drills.changes.templatetags.plans import marked
from tests import world


def test_only_the_changed_words_and_their_neighbours_are_kept():
    words = [f"w{number}" for number in range(100)]
    pieces = marked_words(" ".join([*words, "twice"]), " ".join([*words, "<once>"]))
    assert pieces == [
        ("same", "w0 w1 w2 w3 w4 w5 … w94 w95 w96 w97 w98 w99"),
        ("removed", "twice"),
        ("added", "<once>"),
    ]


def test_lines_that_changed_alike_are_one():
    old = [f"Wave {number}: flash it" for number in range(16)]
    [line] = marked_lines(["Baseline", *old], ["Baseline", *(f"{each} twice" for each in old)])
    assert (line.pieces[-1], line.others) == (("added", "twice"), 15)


def test_no_difference_is_too_fine_to_show():
    step = {"title": "Isolate", "connector": "old"}
    for difference in (
        PlanDifference("floor", 0.8, 0.80001),
        PlanDifference("steps", [step], [step | {"connector": "new"}]),
    ):
        assert {"removed", "added"} <= {
            piece.kind for line in marked(difference) for piece in line.pieces
        }


def test_the_page_uses_the_readers_units_and_zone_and_keeps_text_as_text(people, fabric, page):
    change = world.draft(people, fabric, targets=["spine*"], driver="manual")
    later = world.window(start_h=3)
    planning.edit_change(
        people.author, change, {"work": "Flash <b>it.", "abort_below": 0.6, **later}
    )
    client = page(people.viewer)
    client.cookies["time_zone"] = "Asia/Tokyo"
    text = client.get(f"/changes/{change.pk}/versions/").text
    assert all(
        words in text for words in ("Abort threshold", "<del>50%</del>", "<ins>60%</ins>", "JST")
    )
    assert ("+00:00" in text, "<b>" in text, "&lt;b&gt;it." in text) == (False, False, True)
