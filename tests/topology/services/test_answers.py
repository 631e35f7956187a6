import pytest

from fabricops.common.errors import InputError
from fabricops.common.memory import ENTRY_BYTES, Memory
from fabricops.server import due_work
from tests import world
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.models import StoredAnswer
from topology.services import answers
from topology.services.answers import Pending, ask, ask_each

pytestmark = pytest.mark.django_db(transaction=True)
SPINE = Scenario(frozenset(["device:spine1"]))
computed = []


def share_left(engine: Engine, scenario: Scenario) -> float | None:
    computed.append(scenario)
    return engine.impact(scenario).share


@pytest.fixture(autouse=True)
def _fresh(large):
    computed.clear()


def hurried(fabric, scenario=SPINE):
    return ask_each(share_left, fabric.revision, [scenario], wait=False)[0]


def test_another_process_finds_the_answer(fabric, new_process):
    assert ask(share_left, fabric.revision, SPINE) == 0.875
    new_process()
    assert (hurried(fabric), computed) == (0.875, [SPINE])


def test_other_code_or_another_topology_does_not(fabric, people, monkeypatch):
    ask(share_left, fabric.revision, SPINE)
    other = world.import_fabric(people.author, world.hall("other", spines=4))
    assert ask(share_left, other.revision, SPINE) == 0.75
    monkeypatch.setattr(answers, "CODE_DIGEST", b"newer")
    assert isinstance(hurried(fabric), Pending)


def test_a_worker_answers_once_however_many_ask(fabric, new_process):
    pending = hurried(fabric)
    assert (hurried(fabric), computed, answers.progress_of(pending.key)) == (
        pending,
        [],
        answers.NOT_STARTED,
    )
    answers.work_out(pending.key)
    answers.work_out(pending.key)
    new_process()
    assert (hurried(fabric), computed, answers.progress_of(pending.key)) == (0.875, [SPINE], None)


def test_a_worker_with_other_code_leaves_it_to_the_asker(fabric, monkeypatch):
    pending = hurried(fabric)
    with monkeypatch.context() as patch:
        patch.setattr(answers, "CODE_DIGEST", b"older")
        answers.work_out(pending.key)
    assert computed == []
    assert hurried(fabric) == 0.875


def test_a_refusal_reaches_whoever_asked(fabric):
    wrong = Scenario(frozenset(["device:nothing"]))
    answers.work_out(hurried(fabric, wrong).key)
    with pytest.raises(InputError, match="has no 'device:nothing'"):
        hurried(fabric, wrong)


def test_a_question_whose_worker_died_is_sent_again(fabric, time, monkeypatch):
    sent, key = [], hurried(fabric).key
    monkeypatch.setattr(due_work, "publish", lambda *message, queue: sent.append(message))
    due_work.claim(StoredAnswer.objects.all(), answers.LEASE_S)
    for seconds, expected in ((answers.LEASE_S - 1, []), (2, [(answers.TASK, key)])):
        time.advance(seconds)
        answers.wake_stalled_questions()
        assert sent == expected


def test_on_a_small_fabric_a_page_computes_until_its_time_is_up(fabric, time, monkeypatch):
    monkeypatch.setattr(answers, "SMALL_FABRIC_LINKS", 1000)
    work_out = answers._work_out
    monkeypatch.setattr(
        answers, "_work_out", lambda *arguments: (time.advance(0.6), work_out(*arguments))[1]
    )
    scenarios = [Scenario(frozenset([f"device:spine{n}"])) for n in (1, 2, 3)]
    *done, last = ask_each(share_left, fabric.revision, scenarios, wait=False)
    assert done == [0.875, 0.875] and isinstance(last, Pending)


def test_old_answers_expire(fabric, time):
    ask(share_left, fabric.revision, SPINE)
    time.advance(answers.KEEP_S + 1)
    ask(share_left, fabric.revision, Scenario())
    answers.expire_answers()
    assert StoredAnswer.objects.count() == 1


def test_a_remembered_answer_is_worked_out_once_and_no_caller_can_spoil_it(
    new_process, django_assert_num_queries
):
    @answers.remembered
    def listed(scenario, nodes=0):
        computed.append(scenario)
        return sorted(scenario.failed)

    with django_assert_num_queries(0):
        listed(SPINE).clear()
        assert (listed(SPINE), listed(Scenario(), 10**30), len(computed)) == (
            ["device:spine1"],
            [],
            2,
        )
    new_process()
    assert (listed(SPINE), len(computed)) == (["device:spine1"], 3)


def test_memory_is_bounded_by_size_and_forgets_what_went_unused_longest():
    memory = Memory(2 * (ENTRY_BYTES + 10))
    for key in "aba":
        memory.keep(key, b"0123456789")
    memory.get("a")
    memory.keep("c", b"c")
    assert [key for key in "abc" if memory.get(key)] == ["a", "c"]
