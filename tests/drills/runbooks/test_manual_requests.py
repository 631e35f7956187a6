"""A request to take something out stands only while the gate says go."""

import pytest

from drills.changes.models import Period
from drills.runbooks.services import control
from drills.runbooks.services.executor import advance_run
from drills.simulator.playback import play
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from tests import world


@pytest.fixture
def run(people, fabric, time):
    run = world.start(people, world.draft_drill(people, fabric, driver="manual"))
    return world.play_confirming(run, time, people.author, until=lambda run: run.actions.exists())


def freeze():
    return Period.objects.create(name="Freeze", starts_at=clock.now(), ends_at=clock.after(86_400))


def test_it_is_withdrawn_when_the_gate_turns_and_asked_again_when_it_turns_back(
    run, people, time, page
):
    request, period = world.open_prompt(run), freeze()
    play(run, time, most_s=3)
    assert (run.state, world.open_prompt(run)) == ("holding", None)
    assert "is withdrawn" in page(people.author).get(f"/runs/{run.pk}/card/").text
    with pytest.raises(ConflictError):
        control.answer_prompt(people.author, request, "done")
    period.delete()
    play(run, time, most_s=2)
    assert (run.state, world.open_prompt(run).text) == ("running", request.text)
    assert world.play_confirming(run, time, people.author).state == "completed"


def test_also_while_a_person_holds_the_run(run, people, time):
    control.hold(people.author, run)
    freeze()
    assert world.open_prompt(play(run, time, most_s=3)) is None


def test_also_when_no_worker_asks_the_gate(run, time):
    time.advance(30)
    advance_run(run.pk, in_worker=False)
    assert world.open_prompt(run) is None


def test_it_may_have_been_done_so_in_the_end_its_undo_is_asked_for(run, time):
    freeze()
    play(run, time, most_s=3)
    time.advance(900)
    assert world.open_prompt(play(run, time, most_s=2)).purpose == "undo"
