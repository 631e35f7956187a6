"""Rules and SLOs in the API."""

from typing import Any

import msgspec
from django.http import HttpResponse
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.telemetry.core.rules import Condition
from drills.telemetry.core.slos import Budget, Burn
from drills.telemetry.models import Rule, Slo
from drills.telemetry.services import rules, slos
from drills.telemetry.services.rules import prometheus_rules
from fabricops.accounts.models import Role
from fabricops.web.api import DeletableViewSet, NamesListField, actor_of, validated
from fabricops.web.pages import download
from fabricops.web.schema import StructField, struct_schema
from topology.models import Fabric

LOGIC_FIELDS = ["fabric", "source", "conditions", "match_on", "for_s", "least_series", "severity"]


class WritableStructField(serializers.Field):
    """JSON of a msgspec type, checked on its way in."""

    def __init__(self, shape: Any, **options: Any) -> None:
        self.shape = shape
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> Any:
        try:
            return msgspec.to_builtins(msgspec.convert(data, self.shape))
        except msgspec.ValidationError as error:
            raise serializers.ValidationError(str(error)) from None

    def to_representation(self, value: Any) -> Any:
        return value


class WritableStructFieldSchema(OpenApiSerializerFieldExtension):
    target_class = WritableStructField

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        return struct_schema(self.target.shape)


class RuleSerializer(serializers.ModelSerializer):
    conditions = WritableStructField(list[Condition])
    match_on = NamesListField(
        help_text="Labels that the conditions must share. Empty means anywhere."
    )
    expression = serializers.CharField(
        source="logic.firing", read_only=True, help_text="As PromQL."
    )

    class Meta:
        model = Rule
        fields = ["id", "name", *LOGIC_FIELDS, "expression"]


class RuleTrialSerializer(RuleSerializer):
    hours = serializers.FloatField(default=24, help_text="How far back to look.")

    class Meta:
        model = Rule
        fields = [*LOGIC_FIELDS, "hours"]


class RuleViewSet(DeletableViewSet):
    queryset = Rule.objects.all()
    serializer_class = RuleSerializer
    filterset_fields = ["fabric"]
    save = staticmethod(rules.save_rule)
    remove = staticmethod(rules.delete_rule)

    @extend_schema(request=RuleTrialSerializer, responses={200: struct_schema(rules.Trial)})
    @action(["post"], detail=False, url_path="try")
    def trial(self, request: Request) -> Response:
        """When a rule would have fired. Nothing is saved."""
        values = validated(RuleTrialSerializer, request.data)
        hours = values.pop("hours")
        return Response(
            msgspec.to_builtins(rules.try_rule(actor_of(request), Rule(**values), hours))
        )


class SloSerializer(serializers.ModelSerializer):
    custom_burns = WritableStructField(
        list[Burn], required=False, help_text="In place of the preset."
    )
    burns = StructField(list[Burn])
    budget = StructField(Budget)
    provenance = serializers.CharField(source="series.provenance", read_only=True)
    last_error = serializers.CharField(source="series.last_error", read_only=True)

    class Meta:
        model = Slo
        fields = [
            *(
                "id",
                "name",
                "fabric",
                "kind",
                "source",
                "query",
                "threshold",
                "objective",
                "period_days",
                "preset",
            ),
            *("custom_burns", "burns", "provenance", "budget", "evaluated_at", "last_error"),
        ]


class SloViewSet(DeletableViewSet):
    queryset = Slo.objects.select_related("series")
    serializer_class = SloSerializer
    filterset_fields = ["fabric", "kind"]
    write_role = Role.APPROVER
    save = staticmethod(slos.save_slo)
    remove = staticmethod(slos.delete_slo)


class ExportQuerySerializer(serializers.Serializer):
    fabric = serializers.PrimaryKeyRelatedField(queryset=Fabric.objects.all(), required=False)


class PrometheusRulesView(views.APIView):
    @extend_schema(parameters=[ExportQuerySerializer], responses={(200, "application/yaml"): dict})
    def get(self, request: Request) -> HttpResponse:
        """Every rule and SLO, as a file for Prometheus's `rule_files`."""
        text = prometheus_rules(**validated(ExportQuerySerializer, request.query_params))
        return download(text, "fabricops.rules.yml", "application/yaml")
