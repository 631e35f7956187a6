"""`ETag` and `If-Match`, against lost updates. A page's form carries the same in a hidden field."""

import hashlib
import json
from typing import Any

from django import forms
from django.utils.http import parse_etags
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from fabricops.common.errors import ConflictError

TAG_FIELD = "if_match"


class StaleError(ConflictError):
    code = "stale"


def tagged(response: Response) -> Response:
    response["ETag"] = _tag(response.data)
    return response


def require_match(header: str, data: Any) -> None:
    # A proxy that compresses the answer marks its tag as weak.
    if not {"*", _tag(data)} & {tag.removeprefix("W/") for tag in parse_etags(header)}:
        raise StaleError("The record has changed since you read it. Read it again before you edit.")


def tag_of_form(form: forms.BaseForm) -> str:
    """Of the stored values that the form starts from."""
    stored = {name: form.initial.get(name) for name in form.fields}
    return _tag(json.dumps(stored, default=str, sort_keys=True)).strip('"')


def require_unchanged(form: forms.BaseForm) -> None:
    """The refusal gives what would be overwritten, as the form keeps what was typed."""
    if form.data.get(TAG_FIELD) in (None, tag_of_form(form)):
        return
    differing = [form[name] for name in form.changed_data if name in form.initial]
    stored = [f"{field.label}: {_in_words(field)}" for field in differing]
    advice = "Someone has saved this since you opened it. Save again to replace what it has now:"
    if stored:
        raise StaleError("\n".join([advice, *stored]))


def _in_words(field: forms.BoundField) -> str:
    if isinstance(field.field, forms.ModelChoiceField) and isinstance(field.initial, int):
        return str(field.field.to_python(field.initial))
    if isinstance(field.initial, bool):
        return "yes" if field.initial else "no"
    if isinstance(field.initial, list):
        return ", ".join(map(str, field.initial)) or "(empty)"
    value = field.field.prepare_value(field.initial)
    return "(empty)" if value in (None, "") else str(value)


def _tag(data: Any) -> str:
    return f'"{hashlib.sha256(JSONEncoder(sort_keys=True).encode(data).encode()).hexdigest()[:32]}"'
