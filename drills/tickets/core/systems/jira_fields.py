"""A value in the form that a Jira field's type takes."""

from collections.abc import Callable
from typing import Any

import msgspec

from drills.tickets.core.systems.base import Value
from fabricops.common.errors import InputError

LONGEST_LINE = 255


class JiraFieldType(msgspec.Struct):
    type: str = ""
    items: str = ""
    system: str = ""
    custom: str = ""


class JiraField(msgspec.Struct, rename="camel"):
    name: str = ""
    schema: JiraFieldType = msgspec.field(default_factory=JiraFieldType)
    allowed_values: list[Any] = []


class EditScreen(msgspec.Struct):
    fields: dict[str, JiraField] = {}

    def id_of(self, name: str) -> str | None:
        """By its ID, or by a name that only one field has."""
        if name in self.fields:
            return name
        ids = [
            field_id
            for field_id, field in self.fields.items()
            if field.name.lower() == name.lower()
        ]
        return ids[0] if len(ids) == 1 else None


def encode(field: JiraField, value: Value, rich: Callable[[str], object]) -> object:
    schema = field.schema
    words = [value] if isinstance(value, str) else value
    text = ", ".join(words)
    if schema.custom.endswith(":textarea") or schema.system in ("description", "environment"):
        return rich(text) if text else None
    if schema.custom.endswith(":textfield"):
        line = " ".join(text.split())
        return line if len(line) <= LONGEST_LINE else line[: LONGEST_LINE - 1] + "…"
    if schema.type in ("option", "priority"):
        return _choice(field, text)
    if schema.type == "array" and schema.items in ("option", "component"):
        return [_choice(field, word) for word in words]
    if schema.type == "array" and schema.items == "string" and "\n" not in text:
        # A label holds no space.
        return ["_".join(word.split()) for word in words]
    raise InputError(
        f"{field.name} is a kind of field that FabricOps cannot fill with this. Map a text field instead."
    )


def as_text(value: object) -> str:
    """Empty only if the field is."""
    if isinstance(value, dict) and (label := _label(value)):
        return label
    if not value or (isinstance(value, dict) and value.get("content") == []):
        return ""
    return value if isinstance(value, str) else msgspec.json.encode(value, order="sorted").decode()


def _choice(field: JiraField, word: str) -> dict[str, object]:
    for choice in field.allowed_values:
        if isinstance(choice, dict) and _label(choice).lower() == word.lower():
            return {"id": choice.get("id")}
    raise InputError(f"{field.name} has no choice '{word[:60]}'.")


def _label(choice: dict[str, Any]) -> str:
    return str(choice.get("value") or choice.get("name") or "")
