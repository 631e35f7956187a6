from typing import Any

import msgspec
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from fabricops.common.progress import Progress
from fabricops.web.api import UsernameField, actor_of, filtered_page, validated
from fabricops.web.pages import download
from fabricops.web.schema import StructField, filter_parameters, struct_schema
from topology.core.drift import Drift
from topology.core.figures import Figures
from topology.core.formats import SkippedLine
from topology.core.formats.writers import WRITERS
from topology.core.lint import LintFinding
from topology.core.verdict import WORST_FIRST, Impact
from topology.filters import DomainFilter
from topology.models import Analysis, DomainResult, Revision
from topology.models.analyses import InsightReport
from topology.services import revisions, studies
from topology.services.analysis import ask_for_analysis, restart_analysis


class AnalysisSerializer(serializers.ModelSerializer):
    done = serializers.IntegerField(read_only=True)
    progress = StructField(Progress | None, help_text="Null unless it is running.")
    healthy = StructField(Figures | None)
    warnings = StructField(list[str])
    count_by_kind = StructField(dict[str, int])
    count_by_verdict = StructField(dict[str, int])

    class Meta:
        model = Analysis
        fields = [
            "state",
            "done",
            "total",
            "progress",
            "floor",
            "healthy",
            "warnings",
            "count_by_kind",
            "count_by_verdict",
            "error",
            "started_at",
            "finished_at",
        ]


class RevisionSerializer(serializers.ModelSerializer):
    digest = serializers.CharField(source="snapshot_id", read_only=True)
    filename = serializers.CharField(source="capture.filename", read_only=True)
    format = serializers.CharField(source="capture.format", read_only=True)
    partial = serializers.BooleanField(source="capture.partial", read_only=True)  # type: ignore[assignment]
    captured_at = serializers.DateTimeField(
        source="capture.captured_at", read_only=True, allow_null=True
    )
    overlays = StructField(list[str])
    created_by = UsernameField(read_only=True, allow_null=True)
    warnings = StructField(list[str])
    inferences = StructField(list[str])
    skipped_lines = StructField(list[SkippedLine])
    analysis = AnalysisSerializer(read_only=True)

    class Meta:
        model = Revision
        fields = [
            "id",
            "fabric",
            "number",
            "digest",
            "filename",
            "format",
            "partial",
            "overlays",
            "counts",
            "warnings",
            "inferences",
            "skipped_lines",
            "captured_at",
            "created_at",
            "created_by",
            "analysis",
        ]


class DomainResultSerializer(serializers.ModelSerializer):
    domain = serializers.CharField(source="name")
    storage_lost = serializers.IntegerField(source="impact.figures.storage_lost")
    verdict = serializers.ChoiceField(WORST_FIRST, source="shown_verdict")
    impact = StructField(Impact, source="result")

    class Meta:
        model = DomainResult
        fields = [
            "domain",
            "kind",
            "verdict",
            "hosts_lost",
            "hosts_degraded",
            "storage_lost",
            "switches_down",
            "links_down",
            "impact",
        ]

    def to_representation(self, instance: DomainResult) -> dict[str, Any]:
        row = super().to_representation(instance)
        return row | {"impact": row["impact"] | {"verdict": row["verdict"]}}


domains_schema = extend_schema(
    parameters=filter_parameters(DomainFilter),
    responses=DomainResultSerializer(many=True),
    filters=False,
)
insights_schema = extend_schema(responses={200: struct_schema(InsightReport)})


class CompareQuerySerializer(serializers.Serializer):
    to = serializers.PrimaryKeyRelatedField(
        queryset=Revision.objects.all(), help_text="Any revision's id."
    )


class LintReport(msgspec.Struct):
    findings: list[LintFinding]


class RevisionViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Revision.objects.select_related("analysis", "capture", "created_by")
    serializer_class = RevisionSerializer
    filterset_fields = ["fabric", "number"]

    def get_object(self) -> Revision:
        revision = super().get_object()
        # Clients poll the revision itself until its analysis is done.
        return (
            ask_for_analysis(revision)
            if self.action in ("retrieve", "domains", "insights")
            else revision
        )

    @domains_schema
    @action(detail=True, filter_backends=[])
    def domains(self, request: Request, pk: str) -> Response:
        """Every failure domain, worst first. Complete once the analysis is `done`."""
        return filtered_page(
            self, DomainFilter, studies.ranked_failures(self.get_object()), DomainResultSerializer
        )

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def document(self, request: Request, pk: str) -> HttpResponse:
        """The revision as a fabric file."""
        return HttpResponse(self.get_object().snapshot.document, content_type="application/json")

    @extend_schema(
        parameters=[OpenApiParameter("to", enum=list(WRITERS), default="fabric")],
        responses={
            (200, "application/json"): OpenApiTypes.OBJECT,
            (200, "*/*"): OpenApiTypes.BINARY,
        },
    )
    @action(detail=True)
    def export(self, request: Request, pk: str) -> HttpResponse:
        """The revision as a file for git, Slurm, PTM or the people who pull cables."""
        return download(
            *studies.export(self.get_object(), request.query_params.get("to", "fabric"))
        )

    @insights_schema
    @action(detail=True)
    def insights(self, request: Request, pk: str) -> Response:
        """Findings, service risks, maintenance limits and the worst pairs of failures."""
        return Response(msgspec.to_builtins(self.get_object().analysis.insight_report))

    @extend_schema(responses={200: struct_schema(LintReport)})
    @action(detail=True)
    def lint(self, request: Request, pk: str) -> Response:
        """Weaknesses that the revision shows on its own."""
        return Response(msgspec.to_builtins(LintReport(studies.lint_revision(self.get_object()))))

    @extend_schema(parameters=[CompareQuerySerializer], responses={200: struct_schema(Drift)})
    @action(detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        """How another revision differs from this one, which is taken as the design."""
        other = validated(CompareQuerySerializer, request.query_params)["to"]
        return Response(msgspec.to_builtins(studies.compare_revisions(self.get_object(), other)))

    @extend_schema(request=None, responses={202: AnalysisSerializer})
    @action(detail=True, methods=["post"])
    def analyse(self, request: Request, pk: str) -> Response:
        """Compute the sweep again."""
        return Response(
            AnalysisSerializer(restart_analysis(actor_of(request), self.get_object())).data,
            status=202,
        )

    @extend_schema(request=None, responses={200: RevisionSerializer})
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw its capture, as if that had never come. The reply is the design as it then is."""
        fabric = revisions.withdraw_capture(actor_of(request), self.get_object())
        return Response(RevisionSerializer(fabric.revision).data)
