from typing import Any, get_args

from django import forms

from fabricops.web.uploads import read_upload
from topology.core.fabric import Role
from topology.core.formats import FORMATS
from topology.core.formats.columns import ColumnMappingError
from topology.models import Fabric
from topology.services.reading import File

FORMAT_CHOICES = [
    ("", "Recognise it from the content"),
    *((name, format.label) for name, format in FORMATS.items()),
]


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, upload) for upload in data or [None]]


class FilesForm(forms.Form):
    def read_files(self) -> list[File]:
        return [File(*read_upload(upload)) for upload in self.cleaned_data["file"]]


class TablesForm(FilesForm):
    file = FilesField(
        help_text="The output of dump_fts, or of ibroute for each switch; opensm-lfts.dump; or .fdbs."
    )


class CaptureForm(FilesForm):
    file = FilesField(
        allow_empty_file=True,
        help_text="The output of ibnetdiscover, a cable plan, or any other format below. "
        "Choose one for each plane, or for LLDP those of every switch. Add opensm.log to say how it is routed.",
    )
    format = forms.ChoiceField(choices=FORMAT_CHOICES, required=False)


class NameForm(forms.Form):
    name = forms.CharField(max_length=100, required=False)
    same_fabric = forms.BooleanField(label="It is this fabric all the same", required=False)
    routing = forms.ChoiceField(
        label="How is it routed?",
        choices=[("", "I do not know"), *Fabric.Routing.choices[:2]],
        required=False,
    )


class ImportForm(CaptureForm):
    name = forms.CharField(
        max_length=100, required=False, help_text="Empty takes the name from the file."
    )


class CorrectionForm(forms.Form):
    pattern = forms.CharField(
        label="These devices", max_length=20_000, help_text="Such as oss*, or gpu[07-08],login1"
    )
    role = forms.ChoiceField(
        label="Are", choices=[(role, role) for role in get_args(Role)], initial="storage"
    )


class ColumnsForm(forms.Form):
    """Columns are chosen by number, since headings may repeat."""

    def __init__(self, data: Any, unclear: ColumnMappingError) -> None:
        super().__init__(data)
        numbered = [
            (str(number), f"{number}: {heading[:60]}")
            for number, heading in enumerate(unclear.headers, 1)
        ]
        for field, label in unclear.fields.items():
            guess = unclear.guess.get(field)
            self.fields[field] = forms.ChoiceField(
                label=label,
                choices=[("", "–"), *numbered],
                required=False,
                initial=None if guess is None else str(unclear.headers.index(guess) + 1),
            )

    def clean(self) -> dict[str, str]:
        return {field: number for field, number in self.cleaned_data.items() if number}
