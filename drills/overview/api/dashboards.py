"""The dashboards in the API, and a site's own queries for them."""

from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.overview.api.home import ChangeBriefSerializer, RunBriefSerializer, SloBriefSerializer
from drills.overview.core.metrics import METRICS
from drills.overview.core.panels import Panel
from drills.overview.core.port_panels import CounterTable
from drills.overview.models import PanelQuery
from drills.overview.services import fleet, needs, panels, part_details
from drills.overview.services.capacity import CapacityNow, capacity_now
from drills.overview.services.meters import delete_query, save_query
from fabricops.accounts.models import Role
from fabricops.web.api import DeletableViewSet, validated
from fabricops.web.schema import StructField, struct_schema
from topology.models import Fabric, Job


class FleetDashboardSerializer(serializers.Serializer):
    fabrics = StructField(list[fleet.FabricStanding])
    slos = SloBriefSerializer(many=True)
    outcomes = StructField(fleet.ChangeOutcomes)


class FabricDashboardSerializer(serializers.Serializer):
    capacity = StructField(CapacityNow)
    around = StructField(part_details.Surroundings)
    runs = RunBriefSerializer(many=True)
    changes = ChangeBriefSerializer(many=True)


class OnFabricSerializer(serializers.Serializer):
    fabric = serializers.PrimaryKeyRelatedField(
        queryset=Fabric.objects.select_related("working_revision__analysis")
    )


class InPodSerializer(OnFabricSerializer):
    pod = serializers.CharField(default="")


class NamedSerializer(OnFabricSerializer):
    name = serializers.CharField(help_text="A device's name, or link:DEVICE:PORT.")


class WhichPanelSerializer(InPodSerializer):
    name = serializers.ChoiceField(panels.PANELS)
    job = serializers.PrimaryKeyRelatedField(queryset=Job.objects.all(), required=False)
    device = serializers.CharField(default="", help_text="For gpu-activity, in place of a job.")


class WhichPortsSerializer(OnFabricSerializer):
    device = serializers.CharField(default="")
    link = serializers.CharField(default="", help_text="link:DEVICE:PORT")


def _answer(read: Any, question: type[serializers.Serializer], request: Request) -> Response:
    return Response(msgspec.to_builtins(read(**validated(question, request.query_params))))


class DashboardViewSet(viewsets.ViewSet):
    @extend_schema(responses=FleetDashboardSerializer)
    @action(detail=False)
    def fleet(self, request: Request) -> Response:
        """Each fabric's worst failure and drill coverage, every SLO, and how changes have ended."""
        found = {"fabrics": fleet.fabric_standings(), "slos": fleet.slos_worst_first()}
        return Response(
            FleetDashboardSerializer({**found, "outcomes": fleet.change_outcomes()}).data
        )

    @extend_schema(parameters=[InPodSerializer], responses=FabricDashboardSerializer)
    @action(detail=False)
    def fabric(self, request: Request) -> Response:
        """Capacity now, and the work, faults, cases and jobs on a fabric or in a pod."""
        values = validated(InPodSerializer, request.query_params)
        found = {
            "capacity": capacity_now(**values),
            "around": part_details.surroundings_of_pod(**values),
        }
        work = {
            "runs": needs.runs_on(values["fabric"]),
            "changes": needs.changes_ahead(values["fabric"]),
        }
        return Response(FabricDashboardSerializer({**found, **work}).data)

    @extend_schema(
        parameters=[NamedSerializer], responses={200: struct_schema(part_details.DeviceView)}
    )
    @action(detail=False)
    def device(self, request: Request) -> Response:
        """A host or a switch, with its jobs, cases and faults."""
        return _answer(part_details.describe_device, NamedSerializer, request)

    @extend_schema(
        parameters=[NamedSerializer], responses={200: struct_schema(part_details.LinkView)}
    )
    @action(detail=False)
    def link(self, request: Request) -> Response:
        """A cable: both ends, what shares it, and its cases and faults."""
        return _answer(part_details.describe_link, NamedSerializer, request)

    @extend_schema(parameters=[WhichPanelSerializer], responses={200: struct_schema(Panel)})
    @action(detail=False)
    def panel(self, request: Request) -> Response:
        """One live panel. Where Prometheus gives nothing, the answer is still 200, and `problem` says why."""
        return _answer(panels.read_panel, WhichPanelSerializer, request)

    @extend_schema(parameters=[WhichPortsSerializer], responses={200: struct_schema(CounterTable)})
    @action(detail=False)
    def counters(self, request: Request) -> Response:
        """The live counters of a device's ports, or of both ends of a link."""
        return _answer(panels.read_counters, WhichPortsSerializer, request)


class PanelQuerySerializer(serializers.ModelSerializer):
    metric = serializers.ChoiceField(list(METRICS))

    class Meta:
        model = PanelQuery
        fields = ["id", "fabric", "metric", "query"]


class PanelQueryViewSet(DeletableViewSet):
    """A site's own queries for the dashboards. Delete one to have the default again."""

    queryset = PanelQuery.objects.all()
    serializer_class = PanelQuerySerializer
    filterset_fields = ["fabric"]
    write_role = Role.ADMIN
    save = staticmethod(save_query)
    remove = staticmethod(delete_query)
