"""The form of a live source, with a field for each of its kind's settings."""

import shlex
from typing import Any

import msgspec
from django import forms
from msgspec import inspect

from fabricops.common.errors import InputError
from fabricops.common.units import format_duration, parse_duration
from topology.core.sources.kind import SourceKind
from topology.models import Fabric, LiveSource


class IntervalField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return format_duration(value) if isinstance(value, int) else value

    def to_python(self, value: Any) -> Any:
        try:
            return (
                round(parse_duration(self.prepare_value(value)).total_seconds()) if value else None
            )
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class WordsField(forms.CharField):
    """Words apart by spaces or lines, quoted as in a shell. No shell runs them."""

    def prepare_value(self, value: Any) -> Any:
        return shlex.join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        try:
            return shlex.split(self.prepare_value(value) or "")
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from error


class LiveSourceForm(forms.ModelForm):
    every_s = IntervalField(
        label="Read every", required=False, help_text="Such as 5m. Empty reads only on demand."
    )

    class Meta:
        model = LiveSource
        fields = ["name", "fabric", "every_s"]

    def __init__(self, *args: Any, kind: SourceKind[Any], **options: Any) -> None:
        super().__init__(*args, **options)
        self.kind = kind
        self.fields["fabric"].queryset = Fabric.objects.in_use()  # type: ignore[attr-defined]
        if not kind.makes_fabric:
            self.fields["fabric"].required, self.fields["fabric"].help_text = True, ""
        if not kind.is_polled:
            self.fields["every_s"].label = "Expect one every"
            self.fields["every_s"].help_text = "Such as 5m. Three pushes at even intervals set it."
        struct = inspect.type_info(kind.settings)
        assert isinstance(struct, inspect.StructType)
        self.setting_names = [field.name for field in struct.fields]
        for field in struct.fields:
            self.fields[field.name] = _form_field(field)
        self.initial |= self.instance.settings

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", "fabric", *self.kind.main_settings, "every_s")]

    @property
    def further_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.setting_names if name not in self.kind.main_settings]

    @property
    def has_further_errors(self) -> bool:
        return any(field.errors for field in self.further_fields)

    def clean(self) -> dict[str, Any]:
        """As the API takes them: the settings together."""
        values = self.cleaned_data
        settings = {
            name: value
            for name in self.setting_names
            if (value := values.pop(name, None)) is not None
        }
        for field in msgspec.structs.fields(self.kind.settings):
            if field.name in settings:
                self._check(field, settings[field.name])
        return values | {"kind": self.kind.code, "settings": settings}

    def _check(self, field: msgspec.structs.FieldInfo, value: Any) -> None:
        try:
            msgspec.convert(value, field.type)
        except msgspec.ValidationError:
            self.add_error(field.name, "This is not a value that the field takes.")


def _form_field(field: inspect.Field) -> forms.Field:
    shape = field.type
    wording: dict[str, Any] = {}
    if isinstance(shape, inspect.Metadata):
        wording = shape.extra_json_schema or {}
        shape = shape.type
    options: dict[str, Any] = {
        "label": wording.get("title"),
        "help_text": wording.get("description", ""),
        "required": field.required,
        "initial": None if field.default is msgspec.NODEFAULT else field.default,
    }
    if isinstance(shape, inspect.LiteralType):
        return forms.TypedChoiceField(
            choices=[(each, each) for each in shape.values], empty_value=None, **options
        )
    if isinstance(shape, inspect.IntType):
        return forms.IntegerField(min_value=shape.ge, max_value=shape.le, **options)
    if isinstance(shape, inspect.FloatType):
        return forms.FloatField(min_value=shape.ge, max_value=shape.le, **options)
    by_shape = {
        inspect.BoolType: forms.BooleanField,
        inspect.ListType: WordsField,
        inspect.StrType: forms.CharField,
    }
    return by_shape[type(shape)](**options)
