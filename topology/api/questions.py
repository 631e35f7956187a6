"""Questions to the model, and the designer."""

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from fabricops.web.api import NamesListField, actor_of, validated
from fabricops.web.schema import struct_schema
from topology.api.revisions import RevisionSerializer
from topology.core.generate import KINDS, Design, parse_ratio
from topology.core.generate.compare import DesignSummary
from topology.core.verdict import DEFAULT_FLOOR
from topology.models import Job
from topology.services import revisions, studies


class FailuresQuerySerializer(serializers.Serializer):
    fail = NamesListField(default=list, help_text="Names or patterns.")  # type: ignore[assignment]
    slow = NamesListField(default=list, help_text="link:DEVICE:PORT=GBPS")


class MapQuerySerializer(FailuresQuerySerializer):
    pod = serializers.CharField(default="", max_length=600, help_text="For the pod level.")
    device = serializers.CharField(
        default="", max_length=600, help_text="A switch or a host, for the device level."
    )


class WhatIfQuerySerializer(FailuresQuerySerializer):
    outage_s = serializers.FloatField(
        required=False,
        min_value=0,
        help_text="Compared with each job's NCCL timeout. Absent means long.",
    )


class PlacementQuerySerializer(serializers.Serializer):
    nodes = serializers.IntegerField(min_value=2)
    against = serializers.CharField(
        default="spine", help_text="Any one failure of a role or kind, or one by name."
    )
    pattern = serializers.ChoiceField(Job.Pattern.choices, default="alltoall")
    keep = serializers.FloatField(
        default=1, min_value=0, max_value=1, help_text="A share of the job's bandwidth."
    )


class ShapeSerializer(serializers.Serializer):
    """What is absent has the default of `fabricops generate`."""

    kind = serializers.ChoiceField(KINDS)
    nodes = serializers.IntegerField()
    radix = serializers.IntegerField(required=False)
    core_oversubscription = serializers.CharField(default="1:1")
    gpus_per_node = serializers.IntegerField(required=False)
    gbps = serializers.FloatField(required=False)
    dual_tor = serializers.BooleanField(default=False)
    nodes_per_rack = serializers.IntegerField(required=False)
    nodes_per_pod = serializers.IntegerField(required=False)
    routing = serializers.ChoiceField(["ecmp", "adaptive", "static"], required=False)

    def validate_core_oversubscription(self, text: str) -> float:
        return parse_ratio(text)


class ComparisonQuerySerializer(ShapeSerializer):
    oversubscription = NamesListField(
        default=list, help_text="Such as 2:1. Repeat it to compare; absent means 1:1."
    )
    floor = serializers.FloatField(default=DEFAULT_FLOOR, min_value=0, max_value=1)


class GenerateSerializer(ShapeSerializer):
    oversubscription = serializers.CharField(default="1:1")
    name = serializers.CharField(max_length=100, default="")


class DesignComparison(msgspec.Struct):
    designs: list[DesignSummary]


class DesignerViewSet(viewsets.ViewSet):
    @extend_schema(
        parameters=[ComparisonQuerySerializer], responses={200: struct_schema(DesignComparison)}
    )
    @action(detail=False)
    def compare(self, request: Request) -> Response:
        """What designs take to build, and what they lose to one failure."""
        values = validated(ComparisonQuerySerializer, request.query_params)
        floor, ratios = values.pop("floor"), values.pop("oversubscription") or ["1:1"]
        designs = [Design(**values, oversubscription=parse_ratio(ratio)) for ratio in ratios]
        return Response(
            msgspec.to_builtins(DesignComparison(studies.summarise_designs(designs, floor)))
        )

    @extend_schema(request=GenerateSerializer, responses={201: RevisionSerializer})
    @action(detail=False, methods=["post"])
    def generate(self, request: Request) -> Response:
        """Save a design as a new fabric."""
        values = validated(GenerateSerializer, request.data)
        name, ratio = values.pop("name"), parse_ratio(values.pop("oversubscription"))
        revision = revisions.generate_fabric(
            actor_of(request), Design(**values, oversubscription=ratio), name
        )
        return Response(RevisionSerializer(revision).data, status=201)
