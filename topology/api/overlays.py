import msgspec
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from fabricops.web.api import actor_of, validated
from fabricops.web.pages import download
from fabricops.web.schema import StructField, struct_schema
from topology.api.imports import TableUploadSerializer
from topology.api.revisions import RevisionSerializer
from topology.core.overlay.editor import UnmatchedError
from topology.core.overlay.preview import OverlayPreview
from topology.models import Overlay
from topology.services import overlays


class OverlayFileSerializer(TableUploadSerializer):
    """A file: as `file` in a multipart request, or its text as `content`."""

    replaces = serializers.PrimaryKeyRelatedField(
        queryset=Overlay.objects.defer("content"),
        required=False,
        allow_null=True,
        help_text="The id of the overlay that this one corrects. Nothing of that one stays.",
    )


class OverlayUploadSerializer(OverlayFileSerializer):
    """A file: as `file` in a multipart request, or its text as `content`."""

    skip_unknown = serializers.BooleanField(
        required=False,
        help_text="Leave out names that match nothing. Otherwise a refusal lists them as `unmatched`.",
    )


class OverlaySerializer(serializers.ModelSerializer):
    columns = StructField(dict[str, str])

    class Meta:
        model = Overlay
        fields = ["id", "fabric", "filename", "columns", "created_at"]


class OverlayViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """Overlays, in the order in which they are applied. Deleting one makes a revision without it."""

    queryset = Overlay.objects.defer("content")
    serializer_class = OverlaySerializer
    filterset_fields = ["fabric"]

    def perform_destroy(self, instance: Overlay) -> None:
        overlays.remove_overlay(actor_of(self.request), instance)

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True)
    def content(self, request: Request, pk: str) -> HttpResponse:
        """The file as it was sent."""
        overlay = self.get_object()
        return download(overlay.file.content, overlay.download_name, "application/octet-stream")


# The routes under a fabric. A docstring would become that of every route of the fabrics.
class FabricOverlayActions(viewsets.GenericViewSet):
    def handle_exception(self, error: Exception) -> Response:
        response = super().handle_exception(error)
        if isinstance(error, UnmatchedError):
            response.data["unmatched"] = msgspec.to_builtins(error.unmatched)
        return response

    @extend_schema(request=OverlayFileSerializer, responses={200: struct_schema(OverlayPreview)})
    @action(detail=True, methods=["post"], url_path="overlays/preview")
    def preview_overlay(self, request: Request, pk: str) -> Response:
        """The power chains that an overlay would give, and its names that match nothing. Nothing is stored."""
        upload = validated(OverlayFileSerializer, request.data)
        return Response(msgspec.to_builtins(overlays.preview(self.get_object(), **upload)))

    @extend_schema(request=OverlayUploadSerializer, responses={201: RevisionSerializer})
    @action(detail=True, methods=["post"], url_path="overlays")
    def add_overlay(self, request: Request, pk: str) -> Response:
        """Add racks, power and other domains from a partial fabric file or an inventory."""
        upload = validated(OverlayUploadSerializer, request.data)
        revision = overlays.add_overlay(actor_of(request), self.get_object(), **upload)
        return Response(RevisionSerializer(revision).data, status=201)
