from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.telemetry.core.tools import TOOL_FORMATS, Context, Finding, Measurement, OutputCoverage
from drills.telemetry.models import ToolOutput
from drills.telemetry.services.outputs import store_output, withdraw_output
from fabricops.web.api import ReasonSerializer, UsernameField, actor_of, validated
from fabricops.web.pages import download
from fabricops.web.schema import StructField
from fabricops.web.uploads import UploadSerializer
from topology.models import Fabric


class ToolOutputUploadSerializer(UploadSerializer):
    fabric = serializers.PrimaryKeyRelatedField(queryset=Fabric.objects.all())
    host = serializers.CharField(
        required=False, allow_blank=True, max_length=255, help_text="Where the tool ran."
    )
    peer = serializers.CharField(
        required=False, allow_blank=True, max_length=255, help_text="A benchmark's far end."
    )
    format = serializers.ChoiceField(
        list(TOOL_FORMATS), required=False, help_text="Recognised, if absent."
    )
    captured_at = serializers.DateTimeField(
        required=False, help_text="If absent, the last time in the output, or now."
    )
    time_zone = serializers.CharField(
        required=False, help_text="For times that name no zone; yours or UTC if absent."
    )


class BriefToolOutputSerializer(serializers.ModelSerializer):
    created_by = UsernameField(read_only=True, allow_null=True)

    class Meta:
        model = ToolOutput
        fields = [
            *(
                "id",
                "fabric",
                "revision",
                "host",
                "peer",
                "filename",
                "format",
                "health",
                "headline",
            ),
            *(
                "provenance",
                "captured_at",
                "created_at",
                "created_by",
                "read_by",
                "withdrawn_at",
                "withdrawn_reason",
            ),
        ]


class ToolOutputSerializer(BriefToolOutputSerializer):
    summary = StructField(dict[str, Any], source="report.summary")
    findings = StructField(list[Finding], source="report.findings")
    context = StructField(Context, source="report.context")  # type: ignore[assignment]
    coverage = StructField(OutputCoverage, source="report.coverage")
    time_zone = serializers.CharField(source="report.time_zone")
    measurements = StructField(list[Measurement], source="report.measurements")

    class Meta:
        model = ToolOutput
        fields = [
            *BriefToolOutputSerializer.Meta.fields,
            "summary",
            "findings",
            "context",
            "coverage",
            "time_zone",
            "measurements",
        ]


class ToolOutputViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = ToolOutput.objects.brief().select_related("created_by")
    filterset_fields = ["fabric", "host", "format", "health", "provenance"]

    def get_serializer_class(self) -> type[serializers.ModelSerializer]:
        return BriefToolOutputSerializer if self.action == "list" else ToolOutputSerializer

    @extend_schema(request=ToolOutputUploadSerializer, responses={201: ToolOutputSerializer})
    def create(self, request: Request) -> Response:
        """Read and keep what a benchmark or a diagnostic tool printed."""
        output = store_output(
            actor_of(request), **validated(ToolOutputUploadSerializer, request.data)
        )
        return Response(ToolOutputSerializer(output).data, status=201)

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True)
    def withdraw(self, request: Request, pk: str) -> Response:
        """It is no longer evidence for any case, and baselines made of it are retired."""
        output = withdraw_output(
            actor_of(request), self.get_object(), **validated(ReasonSerializer, request.data)
        )
        return Response(ToolOutputSerializer(output).data)

    @extend_schema(responses={(200, "text/plain"): str})
    @action(detail=True)
    def text(self, request: Request, pk: str) -> HttpResponse:
        """The output as it was stored, without secrets."""
        output = self.get_object()
        return download(output.text, output.filename, "text/plain; charset=utf-8")
