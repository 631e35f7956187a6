"""Files wait here between the import form and the preview's Save. They are private, and go after a day."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from django.db import transaction

from fabricops.accounts.models import Role, User
from fabricops.common import clock
from topology.core.formats.columns import ColumnMappingError
from topology.core.overlay.corrections import Correction
from topology.models import Revision, Upload, UploadedFile
from topology.services import revisions
from topology.services.reading import File, Submission

KEEP_S = 24 * 3600


def hold(actor: User, files: Sequence[File], **options: Any) -> Upload:
    """A capture that cannot be read is refused here, unless it only needs its columns named."""
    actor.require(Role.OPERATOR)
    upload = Upload(owner=actor, **options)
    if not upload.is_overlay:
        with suppress(ColumnMappingError):
            Submission(files, upload.format).read()
    with transaction.atomic():
        upload.save()
        for content, filename in files:
            UploadedFile.objects.create(upload=upload, content=content, filename=filename[:255])
    return upload


def submission_of(upload: Upload) -> Submission:
    files = [File(bytes(file.content), file.filename) for file in upload.files.all()]
    corrections = msgspec.convert(upload.corrections, list[Correction])
    return Submission(
        files, upload.format, upload.columns, corrections, arrived_at=upload.created_at
    )


def map_columns(upload: Upload, columns: Mapping[str, str]) -> None:
    submission_of(upload)._replace(columns=columns).read()
    Upload.objects.filter(pk=upload.pk).update(columns=columns)


def set_corrections(upload: Upload, corrections: Sequence[Correction]) -> None:
    submission = submission_of(upload)._replace(corrections=corrections)
    submission.overlays(submission.read())
    Upload.objects.filter(pk=upload.pk).update(corrections=msgspec.to_builtins(corrections))


def save_capture(
    actor: User, upload: Upload, name: str = "", same_fabric: bool = False, routing: str = ""
) -> Revision:
    submission = submission_of(upload)
    revision = revisions.import_capture(
        actor, submission, upload.fabric, name=name, same_fabric=same_fabric, routing=routing
    )
    discard(upload)
    return revision


def discard(upload: Upload) -> None:
    Upload.objects.filter(pk=upload.pk).delete()


def expire_uploads() -> None:
    Upload.objects.filter(created_at__lt=clock.after(-KEEP_S)).delete()
