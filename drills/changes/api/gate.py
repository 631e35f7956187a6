"""The questions that pipelines and the command line ask."""

from datetime import timedelta
from typing import Any

import msgspec
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, views
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from drills.changes.api.serializers import GateQuerySerializer
from drills.changes.api.standard import PortSerializer
from drills.changes.api.waiting import PREFER, waits
from drills.changes.core.readiness import DEFAULT_DURATION, MayI, Readiness
from drills.changes.services import gate, isolating
from drills.changes.services.may_i import may_i
from fabricops.common.units import parse_duration
from fabricops.web.api import NamesListField, actor_of, validated
from fabricops.web.schema import struct_schema
from topology.services.fabrics import find_fabric

FABRIC_PARAMETER = OpenApiParameter(
    "fabric", str, OpenApiParameter.PATH, description="Its name, or its id."
)


class MayIQuerySerializer(serializers.Serializer):
    targets = NamesListField(
        required=True, allow_empty=False, help_text="Names or patterns. They go out together."
    )
    empty_hosts = serializers.BooleanField(
        default=False, help_text="Hosts that would be cut off or lose a port are emptied first."
    )

    def get_fields(self) -> dict[str, Any]:
        duration = serializers.CharField(
            default=DEFAULT_DURATION, help_text="How long they would be out."
        )
        return super().get_fields() | {"for": duration}

    def validate_for(self, text: str) -> timedelta:
        return parse_duration(text)


class MayIView(views.APIView):
    @extend_schema(
        operation_id="fabrics_may_i_retrieve",
        parameters=[FABRIC_PARAMETER, MayIQuerySerializer, PREFER],
        responses={200: struct_schema(MayI)},
    )
    def get(self, request: Request, fabric: str) -> Response:
        """May these be taken out together, now? The gate's answer, less the checks of a plan's own paperwork."""
        found = find_fabric(fabric)
        if found is None:
            raise NotFound(f"There is no fabric '{fabric[:100]}'.")
        query = validated(MayIQuerySerializer, request.query_params)
        answer = may_i(
            found,
            query["targets"],
            query["for"],
            empty_hosts=query["empty_hosts"],
            wait=waits(request),
        )
        return Response(msgspec.to_builtins(answer))


class OpticView(views.APIView):
    @extend_schema(
        operation_id="fabrics_optic_retrieve",
        parameters=[FABRIC_PARAMETER, PortSerializer],
        responses={200: struct_schema(isolating.OpticAnswer)},
    )
    def get(self, request: Request, fabric: str) -> Response:
        """Which cable is this port's, what shares its optic, may it go out now, and under which template?"""
        found = find_fabric(fabric)
        if found is None:
            raise NotFound(f"There is no fabric '{fabric[:100]}'.")
        query = validated(PortSerializer, request.query_params)
        link = isolating.link_in_alert(found, query["port"])
        return Response(
            msgspec.to_builtins(
                isolating.ask_about_optic(actor_of(request), found, link, query["duration"])
            )
        )


class NamedGateQuerySerializer(GateQuerySerializer):
    change = serializers.CharField(max_length=100, help_text="Its number, or its ticket's ID.")


class GateView(views.APIView):
    @extend_schema(parameters=[NamedGateQuerySerializer], responses={200: struct_schema(Readiness)})
    def get(self, request: Request) -> Response:
        """May the work be done at this moment? What `fabricops gate` asks."""
        query = validated(NamedGateQuerySerializer, request.query_params)
        return Response(
            msgspec.to_builtins(
                gate.may_go_now(gate.find_change(query["change"]), query.get("wave"))
            )
        )
