import pytest

from drills.runbooks.core.definition import read_definition
from drills.runbooks.core.shipped import shipped_texts
from fabricops.common.errors import InputError

HEAD = "name: mine\ntitle: Mine\npurpose: drill\n"
OUT = "{kind: action, id: a, operation: isolate, title: Out}"
BACK = "{kind: undo, of: a, title: Back}"
WAIT = "{kind: wait-stable, title: Wait}"
STEPS = f"steps: [{OUT}, {BACK}, {WAIT}]\n"


@pytest.mark.parametrize("name", shipped_texts())
def test_shipped_runbooks_are_valid_and_named_as_their_files(name):
    assert read_definition(shipped_texts()[name]).name == name


def test_keys_and_keywords_may_be_in_any_case():
    shouted = (HEAD + STEPS).replace("drill", "DRILL").replace("kind: undo", "Kind: Undo")
    assert read_definition(shouted) == read_definition(HEAD + STEPS)


def test_an_abort_rule_is_read_as_a_share():
    assert read_definition(f"{HEAD}{STEPS}abort: {{below: 60%, after_s: 2}}").abort.share == 0.6


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("steps: []", "from 1 to 60 steps"),
        (f"steps: [{OUT}, {WAIT}]", "'a' has no undo"),
        (f"steps: [{BACK}]", "no action 'a' is in place"),
        (f"steps: [{OUT}, {WAIT}, {BACK}]", "wait-stable step must follow"),
        (f"steps: [{OUT}, {OUT.replace('id: a', 'id: b')}]", "one failure at a time"),
        (f"steps: [{OUT}, {BACK}, {OUT}]", "'a' is taken"),
        (f"steps: [{WAIT}]", "exactly one fault"),
        (
            "steps: [{kind: action, id: r, operation: reboot, title: R}]",
            "isolate the targets before",
        ),
        ("steps: [{kind: action, id: e, operation: evict, title: E}]", "add on: hosts"),
        ("steps: [{kind: shell, title: Run}]", "steps, item 1, kind: Invalid value 'shell'"),
        ("steps: [{kind: action, id: a, operation: 'rm -rf', title: T}]", "item 1, operation"),
        ("steps: [{kind: action, id: a, operation: x, title: T, on: leaf01}]", "item 1, on"),
        ("steps: [{kind: check, title: Look}]", "needs an instruction"),
        ("steps: [{kind: watch, title: '{target}'}]", "{target} is not one of"),
        (f"{STEPS}before: [{OUT}]", "belong under steps"),
        (f"{STEPS}abort: {{bellow: 60%}}", "unknown field `bellow`"),
        (f"{STEPS}abort: {{below: 0%}}", "between 0% and 100%"),
        (f"{STEPS}abort: {{below: most}}", "'most' is not a share"),
        (f"{STEPS}targets: [spine1]", "name the fabric"),
        (f"{STEPS}format: 2", "format 2 is not known"),
        ("steps: [", "line"),
    ],
)
def test_an_invalid_runbook_is_refused_with_its_cause(body, message):
    with pytest.raises(InputError) as refusal:
        read_definition(HEAD + body, "mine.yaml")
    assert str(refusal.value).startswith("mine.yaml")
    assert message in str(refusal.value)
