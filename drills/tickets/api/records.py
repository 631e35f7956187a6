from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views, viewsets
from rest_framework.request import Request

from drills.changes.models.plans import validate_year
from drills.tickets import downloads
from drills.tickets.models import Bundle
from fabricops.web.api import actor_of, validated

ZIP = {(200, "application/zip"): OpenApiTypes.BINARY}


class BundleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Bundle
        fields = ["id", "change", "edition", "digest", "created_at"]


class BundleViewSet(viewsets.ReadOnlyModelViewSet):
    """The editions that are kept. `changes/{id}/bundle/` gives the files."""

    queryset = Bundle.objects.defer("content")
    serializer_class = BundleSerializer
    filterset_fields = ["change", "digest"]


class EditionSerializer(serializers.Serializer):
    edition = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31 - 1, help_text="Else the newest."
    )


class PeriodQuerySerializer(serializers.Serializer):
    since = serializers.DateTimeField(validators=[validate_year])
    until = serializers.DateTimeField(
        validators=[validate_year], help_text="The first moment that is left out."
    )


class FileView(views.APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client may ask for the file's own type, for which there is no renderer."""
        return super().perform_content_negotiation(request, force=True)

    def find_bundle(self, pk: int) -> Bundle:
        return downloads.find_bundle(
            pk, validated(EditionSerializer, self.request.query_params).get("edition")
        )


class BundleView(FileView):
    @extend_schema(parameters=[EditionSerializer], responses=ZIP)
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The evidence bundle, with its digest in the `Bundle-Digest` header."""
        return downloads.bundle_response(self.find_bundle(pk))


class ReportView(FileView):
    @extend_schema(parameters=[EditionSerializer], responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The bundle's report: one file, to read offline or to print."""
        return downloads.report_response(self.find_bundle(pk))


class ExportView(FileView):
    @extend_schema(parameters=[PeriodQuerySerializer], responses=ZIP)
    def get(self, request: Request) -> HttpResponseBase:
        """Every change of a period, with its bundle."""
        return downloads.export_response(
            actor_of(request), **validated(PeriodQuerySerializer, request.query_params)
        )
