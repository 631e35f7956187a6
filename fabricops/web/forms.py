"""Form fields for what operators type, and how every form is drawn."""

import re
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from fabricops.common.errors import InputError
from fabricops.common.units import parse_share

# The first choice of a decision, so that none is ever preset.
UNCHOSEN = ("", "Choose…")


class StyledField(forms.BoundField):
    def build_widget_attrs(
        self, attrs: dict[str, Any], widget: forms.Widget | None = None
    ) -> dict[str, Any]:
        widget = widget or self.field.widget
        attrs = super().build_widget_attrs(attrs, widget)
        if isinstance(widget, forms.CheckboxInput):
            style = "form-check-input"
        elif isinstance(widget, forms.RadioSelect):
            style = "choices"
        else:
            style = "form-select" if isinstance(widget, forms.Select) else "form-control"
        if isinstance(widget, forms.Textarea) and widget.attrs.get("rows") == "10":
            attrs["rows"] = "2"
        return {**attrs, "class": f"{style} is-invalid" if self.errors else style}


class Renderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"
    bound_field_class = StyledField


class ShareField(forms.CharField):
    """A fraction, typed and shown as a percentage."""

    def __init__(self, **options: Any) -> None:
        for numeric_option in ("min_value", "max_value"):
            options.pop(numeric_option, None)
        super().__init__(**options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:g}%" if isinstance(value, float | int) else value

    def to_python(self, value: Any) -> Any:
        try:
            return parse_share(str(value)) if value not in self.empty_values else None
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class NamesField(forms.CharField):
    """A list of names or patterns, apart by commas or lines. Commas inside a host list's brackets stay."""

    SEPARATOR = re.compile(r"[\r\n]+|,(?![^\[\]]{0,2000}\])")

    def __init__(self, **options: Any) -> None:
        for json_option in ("encoder", "decoder"):
            options.pop(json_option, None)
        super().__init__(**options)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        text = super().to_python(self.prepare_value(value)) or ""
        return [name.strip() for name in self.SEPARATOR.split(text) if name.strip()]


class MinuteInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M")


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=2000, widget=forms.Textarea)
