from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.telemetry.api.series import TraceSerializer
from drills.telemetry.core.comparison import Comparison
from drills.telemetry.core.context import BaselineContext
from drills.telemetry.core.distributions import Distribution
from drills.telemetry.models import Baseline, Source, ToolOutput
from drills.telemetry.services import baselines, comparing
from fabricops.web.api import ReasonSerializer, UsernameField, actor_of, validated
from fabricops.web.schema import StructField, struct_schema
from topology.models import Fabric


class StatedContextSerializer(serializers.Serializer):
    """What a series of numbers cannot say of itself."""

    node_count = serializers.IntegerField(required=False, min_value=1, max_value=10**7)
    rank_placement = serializers.CharField(required=False, max_length=200)
    message_sizes = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**60), required=False
    )
    software_versions = serializers.DictField(
        child=serializers.CharField(max_length=200), required=False
    )
    settings = serializers.DictField(child=serializers.CharField(max_length=200), required=False)

    def validate(self, attrs: dict[str, Any]) -> BaselineContext:
        return BaselineContext(**attrs)


class TraceWindowSerializer(TraceSerializer):
    since = serializers.DateTimeField(required=False, help_text="Earlier samples are left out.")
    until = serializers.DateTimeField(required=False, help_text="Later samples are left out.")


class WindowSerializer(serializers.Serializer):
    hours = serializers.FloatField(
        required=False, min_value=0.01, max_value=2160, help_text="1, if absent."
    )
    until = serializers.DateTimeField(required=False, help_text="The window's end. Now, if absent.")
    source = serializers.PrimaryKeyRelatedField(queryset=Source.objects.all(), required=False)  # type: ignore[assignment]
    query = serializers.CharField(
        required=False, max_length=4000, help_text="The baseline's own, if absent."
    )


class BaselineTraceSerializer(TraceWindowSerializer):
    fabric = serializers.PrimaryKeyRelatedField(queryset=Fabric.objects.all())
    stated = StatedContextSerializer(required=False)


class ChosenOutputsSerializer(serializers.Serializer):
    outputs = serializers.PrimaryKeyRelatedField(
        queryset=ToolOutput.objects.defer("text"), many=True
    )


class BaselineOutputsSerializer(ChosenOutputsSerializer):
    fabric = serializers.PrimaryKeyRelatedField(queryset=Fabric.objects.all())
    name = serializers.CharField(required=False, max_length=255)


class BaselineQuerySerializer(serializers.Serializer):
    fabric = serializers.PrimaryKeyRelatedField(queryset=Fabric.objects.all())
    source = serializers.PrimaryKeyRelatedField(queryset=Source.objects.all())  # type: ignore[assignment]
    query = serializers.CharField(max_length=4000)
    name = serializers.CharField(required=False, max_length=255)
    hours = serializers.FloatField(
        required=False, min_value=0.01, max_value=2160, help_text="24, if absent."
    )
    until = serializers.DateTimeField(required=False, help_text="The window's end. Now, if absent.")
    host_label = serializers.CharField(
        required=False, allow_blank=True, help_text="instance, if absent."
    )
    rail_label = serializers.CharField(
        required=False, allow_blank=True, help_text="device, if absent."
    )
    peer_label = serializers.CharField(required=False, allow_blank=True)
    lower_is_better = serializers.BooleanField(required=False)
    stated = StatedContextSerializer(required=False)


class BriefBaselineSerializer(serializers.ModelSerializer):
    provenance = serializers.CharField(source="series.provenance")
    state = serializers.ChoiceField(["approved", "unapproved", "stale", "retired"])
    stale_at = serializers.DateTimeField()
    context = StructField(BaselineContext)  # type: ignore[assignment]
    created_by = UsernameField(read_only=True, allow_null=True)
    approved_by = UsernameField(read_only=True, allow_null=True)

    class Meta:
        model = Baseline
        fields = [
            *(
                "id",
                "fabric",
                "revision",
                "name",
                "provenance",
                "state",
                "median",
                "band",
                "unit",
                "sample_count",
            ),
            *(
                "step_s",
                "context",
                "taken_at",
                "stale_at",
                "created_by",
                "approved_by",
                "approved_at",
            ),
            *("retired_at", "retired_reason"),
        ]


class BaselineSerializer(BriefBaselineSerializer):
    distributions = StructField(list[Distribution])

    class Meta:
        model = Baseline
        fields = [*BriefBaselineSerializer.Meta.fields, "outputs", "distributions"]


class BaselineViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Baseline.objects.select_related(
        "series", "fabric", "created_by", "approved_by"
    ).defer("distributions")
    filterset_fields = ["fabric"]

    def get_serializer_class(self) -> type[serializers.ModelSerializer]:
        return BriefBaselineSerializer if self.action == "list" else BaselineSerializer

    @extend_schema(request=BaselineTraceSerializer, responses={201: BaselineSerializer})
    def create(self, request: Request) -> Response:
        """Make a baseline from a trace of healthy throughput."""
        baseline = baselines.upload_baseline(
            actor_of(request), **validated(BaselineTraceSerializer, request.data)
        )
        return Response(BaselineSerializer(baseline).data, status=201)

    @extend_schema(request=BaselineOutputsSerializer, responses={201: BaselineSerializer})
    @action(["post"], detail=False, url_path="from-outputs")
    def from_outputs(self, request: Request) -> Response:
        """Make a baseline from healthy benchmarks or training logs."""
        values = validated(BaselineOutputsSerializer, request.data)
        return Response(
            BaselineSerializer(baselines.baseline_from_outputs(actor_of(request), **values)).data,
            201,
        )

    @extend_schema(request=BaselineQuerySerializer, responses={201: BaselineSerializer})
    @action(["post"], detail=False, url_path="from-query")
    def from_query(self, request: Request) -> Response:
        """Make a baseline from some hours of a Prometheus query."""
        values = validated(BaselineQuerySerializer, request.data)
        return Response(
            BaselineSerializer(baselines.baseline_from_query(actor_of(request), **values)).data, 201
        )

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def approve(self, request: Request, pk: str) -> Response:
        """By an approver who did not make it."""
        return Response(
            BaselineSerializer(
                baselines.approve_baseline(actor_of(request), self.get_object())
            ).data
        )

    @extend_schema(parameters=[ChosenOutputsSerializer], responses={200: struct_schema(Comparison)})
    @action(detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        """Judge tool outputs by this baseline, and by each other."""
        outputs = validated(ChosenOutputsSerializer, request.query_params)["outputs"]
        return Response(msgspec.to_builtins(comparing.compare(self.get_object(), outputs)))

    @extend_schema(request=WindowSerializer, responses={200: struct_schema(Comparison)})
    @action(["post"], detail=True, url_path="compare-window")
    def compare_window(self, request: Request, pk: str) -> Response:
        """Judge some hours of Prometheus by this baseline. Nothing is stored."""
        values = validated(WindowSerializer, request.data)
        return Response(
            msgspec.to_builtins(
                comparing.compare_window(actor_of(request), self.get_object(), **values)
            )
        )

    @extend_schema(request=TraceWindowSerializer, responses={200: struct_schema(Comparison)})
    @action(["post"], detail=True, url_path="compare-trace")
    def compare_trace(self, request: Request, pk: str) -> Response:
        """Judge a trace by this baseline. Nothing is stored."""
        values = validated(TraceWindowSerializer, request.data)
        return Response(
            msgspec.to_builtins(
                comparing.compare_trace(actor_of(request), self.get_object(), **values)
            )
        )

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True)
    def retire(self, request: Request, pk: str) -> Response:
        """It judges nothing any more, and the gate holds a plan that names it."""
        values = validated(ReasonSerializer, request.data)
        return Response(
            BaselineSerializer(
                baselines.retire_baseline(actor_of(request), self.get_object(), **values)
            ).data
        )
