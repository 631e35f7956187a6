from collections.abc import Sequence
from typing import Any, cast

from django import forms

from fabricops.web.forms import NamesField
from topology.core.formats.columns import ColumnMappingError
from topology.core.overlay import power_columns
from topology.core.overlay.headings import NO_COLUMN
from topology.forms.imports import ColumnsForm
from topology.models import Overlay


class OverlayForm(forms.Form):
    file = forms.FileField(
        allow_empty_file=True,
        help_text="An inventory in CSV or xlsx, or a partial fabric file in YAML or JSON.",
    )

    replaces = forms.ChoiceField(
        required=False, help_text="Nothing stays of a file that is replaced."
    )

    def __init__(self, *args: Any, overlays: Sequence[Overlay], **options: Any) -> None:
        super().__init__(*args, **options)
        self.overlays = overlays
        choices = [("", "The file of the same name, if there is one"), ("nothing", "Nothing")]
        choices += [(str(each.pk), str(each)) for each in overlays]
        cast(forms.ChoiceField, self.fields["replaces"]).choices = choices
        if not overlays:
            del self.fields["replaces"]

    def replaced(self, filename: str) -> Overlay | None:
        choice = self.cleaned_data.get("replaces")
        if choice:
            return next((each for each in self.overlays if str(each.pk) == choice), None)
        return next((each for each in reversed(self.overlays) if each.filename == filename), None)


class SaveOverlayForm(forms.Form):
    skip_unknown = forms.BooleanField(required=False, label="Skip the names that match nothing")


class InventoryColumnsForm(ColumnsForm):
    def __init__(self, data: Any, unclear: ColumnMappingError) -> None:
        super().__init__(data, unclear)
        self.guessed = {_stage_or_field(field) for field in unclear.guess}

    def clean(self) -> dict[str, str]:
        """A column that was suggested and then cleared must not come back by its heading."""
        chosen = super().clean()
        declined = self.guessed - set(map(_stage_or_field, chosen))
        return chosen | dict.fromkeys(sorted(declined), NO_COLUMN)

    def power_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in power_columns.LABELS]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in power_columns.LABELS]


def _stage_or_field(field: str) -> str:
    return power_columns.MAPPED[field][0].field if field in power_columns.MAPPED else field


class SubnetManagersForm(forms.Form):
    devices = NamesField(
        label="They run on", help_text="The master and every standby, such as ufm[01-02], leaf01"
    )


class AliasForm(forms.Form):
    of = forms.CharField(
        label="This device or port", max_length=600, required=False, help_text="leaf01, or leaf01:5"
    )
    alias = forms.CharField(label="Is also called", max_length=255, required=False)
    file = forms.FileField(
        label="Or read them from a file",
        required=False,
        help_text="An OpenSM node-name map, or a table of GUIDs and host names.",
    )
    skip_unknown = forms.BooleanField(
        label="Skip GUIDs that are not in this fabric", required=False
    )

    def clean(self) -> None:
        typed = [bool(self.cleaned_data.get(name)) for name in ("of", "alias")]
        if any(typed) if self.cleaned_data.get("file") else not all(typed):
            raise forms.ValidationError("Give either a device with its alias, or a file.")
