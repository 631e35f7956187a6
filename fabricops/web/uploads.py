from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from fabricops.common.errors import InputError


def read_upload(upload: UploadedFile) -> tuple[bytes, str]:
    """An upload's content and name."""
    if (upload.size or 0) > settings.MAX_UPLOAD_BYTES:
        raise InputError(
            f"{upload.name} is larger than the limit of {settings.MAX_UPLOAD_BYTES // 2**20} MiB."
        )
    return upload.read(), upload.name or "upload"


class UploadSerializer(serializers.Serializer):
    """A file: as `file` in a multipart request, or its text as `content`."""

    file = serializers.FileField(required=False, allow_empty_file=True)
    content = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    filename = serializers.CharField(required=False, max_length=255)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("file" in attrs) == ("content" in attrs):
            raise serializers.ValidationError({"file": "Send either a file or its content."})
        content, name = (
            read_upload(attrs.pop("file"))
            if "file" in attrs
            else (attrs["content"].encode(), "upload")
        )
        return {"filename": name, **attrs, "content": content}
