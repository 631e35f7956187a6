"""What an import takes, and how it says that it needs its columns named."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from fabricops.common import clock
from fabricops.web.schema import struct_schema
from fabricops.web.uploads import UploadSerializer, read_upload
from topology.core.formats import FORMATS
from topology.core.formats.times import JUST_TAKEN
from topology.core.overlay.corrections import Correction
from topology.models import Fabric
from topology.services.reading import File, Submission

UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
EARLIEST_YEAR = 1970
NOT_TEXT = "Null and surrogate characters are not allowed."


class TextFile(msgspec.Struct):
    content: str
    filename: str = "upload"


def typed_field(shape: Any, help_text: str) -> serializers.JSONField:
    """JSON of a msgspec type. In a multipart request it is sent as text."""

    @extend_schema_field(struct_schema(shape))
    class TypedField(serializers.JSONField):
        def to_internal_value(self, data: Any) -> Any:
            document = super().to_internal_value(data)
            try:
                value = msgspec.convert(document, shape)
            except msgspec.ValidationError as error:
                raise serializers.ValidationError(str(error)) from None
            except UnicodeError:
                raise serializers.ValidationError(NOT_TEXT) from None
            if any(map(UNSTORABLE.search, _texts(document))):
                raise serializers.ValidationError(NOT_TEXT)
            return value

    return TypedField(required=False, help_text=help_text)


def _texts(document: Any) -> Iterator[str]:
    if isinstance(document, str):
        yield document
    elif isinstance(document, dict | list):
        for part in [*document, *document.values()] if isinstance(document, dict) else document:
            yield from _texts(part)


class TableUploadSerializer(UploadSerializer):
    columns = typed_field(
        dict[str, str], "For a table: by field, the heading or number of its column."
    )


class OffsetTimeField(serializers.DateTimeField):
    """It keeps its offset, which tells the sender's zone."""

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.utcoffset() is None or value.year < EARLIEST_YEAR:
            raise serializers.ValidationError(
                "Give a time with its offset, such as 2030-01-12T22:00:00+09:00."
            )
        if value > clock.now() + JUST_TAKEN:
            raise serializers.ValidationError("It is in the future. Check the sender's clock.")
        return value


class FilesSerializer(TableUploadSerializer):
    """A file: as `file` in a multipart request, or its text as `content`. Further planes go beside it."""

    format = serializers.ChoiceField(
        list(FORMATS), required=False, help_text="Recognised from the content if absent."
    )
    more_files = typed_field(
        list[TextFile], "Further planes or parts. In a multipart request, repeat `file` instead."
    )
    taken_at = OffsetTimeField(
        required=False,
        help_text="When it was taken, with the offset of its host's clock, as `date -Is` prints it.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A serializer's field takes the last of a repeated key.
        earlier = (
            self.initial_data.getlist("file")[:-1] if hasattr(self.initial_data, "getlist") else []
        )
        if not all(hasattr(upload, "read") for upload in earlier):
            raise serializers.ValidationError({"file": "Each must be a file."})
        attrs = super().validate(attrs)
        files = [
            *(File(*read_upload(upload)) for upload in earlier),
            File(attrs.pop("content"), attrs.pop("filename")),
            *(File(file.content.encode(), file.filename) for file in attrs.pop("more_files", ())),
        ]
        options = {
            name: attrs.pop(name)
            for name in ("format", "columns", "corrections", "taken_at")
            if name in attrs
        }
        return {**attrs, "submission": Submission(files, **options)}


class CaptureSerializer(FilesSerializer):
    corrections = typed_field(list[Correction], "Roles by pattern. They become an overlay.")


class StoredCaptureSerializer(CaptureSerializer):
    routing = serializers.ChoiceField(
        Fabric.Routing.choices,
        required=False,
        help_text="It becomes the fabric's setting. State it for InfiniBand.",
    )


class ImportSerializer(StoredCaptureSerializer):
    name = serializers.CharField(max_length=100, required=False)


class LaterCaptureSerializer(StoredCaptureSerializer):
    same_fabric = serializers.BooleanField(
        default=False, help_text="Take it, though it looks like another fabric."
    )
