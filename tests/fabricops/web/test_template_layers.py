"""Templates follow the order of the apps, which import-linter cannot see."""

import re
import tomllib

from django.template.backends.django import get_installed_libraries

from fabricops.web.slots import SLOTS
from lab.processes import CHECKOUT

TEMPLATES = CHECKOUT / "templates"
CONTRACTS = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["importlinter"][
    "contracts"
]
[DRILLS_APPS] = [each["layers"] for each in CONTRACTS if each.get("containers") == ["drills"]]
LOWEST_FIRST = ["fabricops", "topology", *reversed(DRILLS_APPS)]


def level_of(name):
    """Of a template or a module. What belongs to no app of `topology` or `drills` is the lowest."""
    app = re.split(r"[./]", name.removeprefix("drills."))[0]
    return LOWEST_FIRST.index(app) if app in LOWEST_FIRST else 0


def upward_uses(name, source):
    libraries = get_installed_libraries()
    loaded = [word for words in re.findall(r"{%\s*load\s(.*?)%}", source) for word in words.split()]
    used = re.findall(r"""["']([\w/]+\.html)["']""", source) + [
        libraries.get(word, "") for word in loaded
    ]
    return [each for each in used if level_of(each) > level_of(name)]


def sources():
    return {
        str(path.relative_to(TEMPLATES)): path.read_text() for path in TEMPLATES.rglob("*.html")
    }


def test_no_template_uses_a_template_or_a_tag_of_a_higher_app():
    found = {
        name: uses for name, source in sources().items() if (uses := upward_uses(name, source))
    }
    assert not found, "Use a slot: see fabricops/web/slots.py."


def test_an_upward_use_is_found():
    source = (
        '{% load static dashboards %}{% include "changes/waves.html" %}{% extends "base.html" %}'
    )
    assert upward_uses("topology/map.html", source) == [
        "changes/waves.html",
        "drills.overview.templatetags.dashboards",
    ]
    assert upward_uses("overview/home.html", source) == []


def test_every_slot_is_filled():
    slots = {
        name for source in sources().values() for name in re.findall(r'{%\s*slot "(.*?)"', source)
    }
    assert slots <= SLOTS.keys()
