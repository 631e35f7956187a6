"""Fabrics in the API, with their questions and their capacity over time."""

import msgspec
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from fabricops.web.api import (
    NamesListField,
    ReasonSerializer,
    ServiceViewSet,
    actor_of,
    filtered_page,
    validated,
)
from fabricops.web.schema import StructField, struct_schema
from fabricops.web.uploads import UploadSerializer
from topology.api.aliases import FabricAliasActions
from topology.api.imports import CaptureSerializer, ImportSerializer, LaterCaptureSerializer
from topology.api.overlays import FabricOverlayActions
from topology.api.questions import (
    MapQuerySerializer,
    PlacementQuerySerializer,
    WhatIfQuerySerializer,
)
from topology.api.revisions import (
    DomainResultSerializer,
    RevisionSerializer,
    domains_schema,
    insights_schema,
)
from topology.api.state import State, as_document
from topology.core.causes import Cause
from topology.core.formats.columns import ColumnMappingError
from topology.core.placement import PlacementRule
from topology.core.state import Doubt
from topology.filters import DomainFilter
from topology.models import CapacityStep, Fabric, Revision
from topology.services import fabrics, jobs, reading, revisions, settings, studies
from topology.services.maps import FabricMap, map_of
from topology.services.state import state_of
from topology.services.tables import TablesAnswer, follow_tables
from topology.services.whatif import WhatIf, question_about, what_if


class CapacityStepSerializer(serializers.ModelSerializer):
    share = serializers.FloatField(
        allow_null=True, help_text="Of the designed capacity. Null is unknown."
    )
    reserve = serializers.FloatField(
        allow_null=True,
        help_text="The share over the floor after the worst loss of one more spine or core switch.",
    )
    causes = StructField(list[Cause], lambda step: step.cause_list)

    class Meta:
        model = CapacityStep
        fields = [
            "id",
            "at",
            "state",
            "in_doubt",
            "share",
            "reserve",
            "floor",
            "hosts_lost",
            "revision_number",
            "causes",
        ]


class FabricSerializer(serializers.ModelSerializer):
    revision = RevisionSerializer(read_only=True)
    has_design = serializers.SerializerMethodField(help_text="Every fabric has one.")

    class Meta:
        model = Fabric
        fields = [
            "id",
            "name",
            "technology",
            "routing",
            "floor",
            "max_topology_age_days",
            "max_baseline_age_days",
            "outside_hosts",
            "jobs_listed_at",
            "archived_at",
            "verified_at",
            "doubt",
            "has_design",
            "revision",
            "newest_revision",
        ]

    def get_has_design(self, fabric: Fabric) -> bool:
        return True


class DesignChoiceSerializer(serializers.Serializer):
    revision = serializers.PrimaryKeyRelatedField(
        queryset=Revision.objects.all(),
        allow_null=True,
        help_text="A revision's id, or null for the newest capture.",
    )


class RetirementSerializer(ReasonSerializer):
    targets = NamesListField(
        required=True, allow_empty=False, help_text="Devices and cables, by name or pattern."
    )


class ArchivedQuerySerializer(serializers.Serializer):
    archived = serializers.BooleanField(
        default=False, help_text="List the archived fabrics, and not those in use."
    )


class Placement(msgspec.Struct):
    rules: list[PlacementRule]
    # While there is one, no rule is known to hold.
    doubts: list[Doubt]


@extend_schema_view(list=extend_schema(parameters=[ArchivedQuerySerializer]))
class FabricViewSet(FabricAliasActions, FabricOverlayActions, ServiceViewSet):
    queryset = Fabric.objects.select_related(
        *(f"working_revision__{each}" for each in ("analysis", "capture", "created_by"))
    )
    serializer_class = FabricSerializer
    filterset_fields = ["name"]
    save = staticmethod(settings.save_settings)

    def get_queryset(self) -> QuerySet[Fabric]:
        if self.action != "list":
            return super().get_queryset()
        query = validated(ArchivedQuerySerializer, self.request.query_params)
        return super().get_queryset().filter(archived_at__isnull=not query["archived"])

    def handle_exception(self, error: Exception) -> Response:
        response = super().handle_exception(error)
        if isinstance(error, ColumnMappingError):
            response.status_code = 400
            names = ("headers", "fields", "required", "guess", "sample_rows")
            response.data["columns"] = {name: getattr(error, name) for name in names}
        return response

    @extend_schema(request=ImportSerializer, responses={201: FabricSerializer})
    def create(self, request: Request, *args: object, **kwargs: object) -> Response:
        """Import a file, or one for each plane, as a new fabric. It is stored at once."""
        revision = revisions.import_capture(
            actor_of(request), **validated(ImportSerializer, request.data)
        )
        return Response(FabricSerializer(revision.fabric).data, status=201)

    @extend_schema(request=CaptureSerializer, responses={200: struct_schema(reading.Preview)})
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """What importing this as a new fabric would store. Nothing is stored."""
        return Response(
            msgspec.to_builtins(reading.preview(**validated(CaptureSerializer, request.data)))
        )

    @extend_schema(request=CaptureSerializer, responses={200: struct_schema(reading.Preview)})
    @action(detail=True, methods=["post"], url_path="revisions/preview")
    def preview_revision(self, request: Request, pk: str) -> Response:
        """What importing this as a later capture would store. Nothing is stored."""
        upload = validated(CaptureSerializer, request.data)
        return Response(msgspec.to_builtins(reading.preview(fabric=self.get_object(), **upload)))

    @extend_schema(request=LaterCaptureSerializer, responses={201: RevisionSerializer})
    @action(detail=True, methods=["post"], url_path="revisions")
    def add_revision(self, request: Request, pk: str) -> Response:
        """Import a later capture. Overlays carry over to it."""
        upload = validated(LaterCaptureSerializer, request.data)
        revision = revisions.import_capture(actor_of(request), fabric=self.get_object(), **upload)
        return Response(RevisionSerializer(revision).data, status=201)

    @extend_schema(request=DesignChoiceSerializer)
    @action(detail=True, methods=["post"])
    def design(self, request: Request, pk: str) -> Response:
        """Start the design again from a revision's capture. What that and the newest both lack is retired."""
        choice = validated(DesignChoiceSerializer, request.data)
        return Response(
            FabricSerializer(
                revisions.restart_design(actor_of(request), self.get_object(), **choice)
            ).data
        )

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: str) -> Response:
        """Record that the topology is still true."""
        return Response(
            FabricSerializer(fabrics.confirm_topology(actor_of(request), self.get_object())).data
        )

    @extend_schema(request=RetirementSerializer)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: str) -> Response:
        """Take devices or cables that the newest capture lacks out of the design, for good."""
        values = validated(RetirementSerializer, request.data)
        return Response(
            FabricSerializer(revisions.retire(actor_of(request), self.get_object(), **values)).data
        )

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="confirm-jobs")
    def confirm_jobs(self, request: Request, pk: str) -> Response:
        """Record that the job list is complete, even if it is empty."""
        return Response(
            FabricSerializer(jobs.confirm_jobs(actor_of(request), self.get_object())).data
        )

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def archive(self, request: Request, pk: str) -> Response:
        """Take it out of use. Its records stay."""
        return Response(
            FabricSerializer(settings.archive(actor_of(request), self.get_object())).data
        )

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def unarchive(self, request: Request, pk: str) -> Response:
        """Put an archived fabric in use again."""
        return Response(
            FabricSerializer(settings.unarchive(actor_of(request), self.get_object())).data
        )

    @extend_schema(responses={200: struct_schema(State)})
    @action(detail=True)
    def state(self, request: Request, pk: str) -> Response:
        """All that every answer about the fabric rests on."""
        return Response(msgspec.to_builtins(as_document(state_of(self.get_object()))))

    @extend_schema(responses=CapacityStepSerializer(many=True))
    @action(detail=True, url_path="capacity-history", filter_backends=[])
    def capacity_history(self, request: Request, pk: str) -> Response:
        """Each change of the fabric's state, with its causes and the capacity that it left. The newest first."""
        page = self.paginate_queryset(self.get_object().capacity_steps.defer("scenarios"))
        return self.get_paginated_response(CapacityStepSerializer(page, many=True).data)

    @domains_schema
    @action(detail=True, filter_backends=[])
    def domains(self, request: Request, pk: str) -> Response:
        """Every failure domain of the working revision, worst first. Complete once its analysis is `done`."""
        results = studies.ranked_failures(self.get_object().revision)
        return filtered_page(self, DomainFilter, results, DomainResultSerializer)

    @insights_schema
    @action(detail=True)
    def insights(self, request: Request, pk: str) -> Response:
        """The findings, service risks, maintenance limits and worst pairs of the working revision."""
        return Response(msgspec.to_builtins(self.get_object().revision.analysis.insight_report))

    @extend_schema(parameters=[PlacementQuerySerializer], responses={200: struct_schema(Placement)})
    @action(detail=True)
    def placement(self, request: Request, pk: str) -> Response:
        """Where a job of so many nodes keeps its bandwidth under a failure. No rule means that it fits nowhere."""
        query = validated(PlacementQuerySerializer, request.query_params)
        state = state_of(self.get_object())
        return Response(
            msgspec.to_builtins(Placement(studies.placement(state, **query), state.doubts))
        )

    @extend_schema(request=UploadSerializer, responses={200: struct_schema(TablesAnswer)})
    @action(detail=True, methods=["post"])
    def tables(self, request: Request, pk: str) -> Response:
        """Follow real forwarding tables, in one file, over the fabric as it is now. Nothing is stored."""
        upload = validated(UploadSerializer, request.data)
        files = [reading.File(upload["content"], upload["filename"])]
        return Response(
            msgspec.to_builtins(follow_tables(actor_of(request), self.get_object(), files))
        )

    @extend_schema(parameters=[WhatIfQuerySerializer], responses={200: struct_schema(WhatIf)})
    @action(detail=True)
    def whatif(self, request: Request, pk: str) -> Response:
        """What is left if these things fail, on top of the present faults."""
        query = validated(WhatIfQuerySerializer, request.query_params)
        return Response(msgspec.to_builtins(what_if(self.get_object(), **query)))

    @extend_schema(parameters=[MapQuerySerializer], responses={200: struct_schema(FabricMap)})
    @action(detail=True)
    def map(self, request: Request, pk: str) -> Response:
        """The fabric, one pod or one device as the map draws it, with these failures on top of the present faults."""
        query = validated(MapQuerySerializer, request.query_params)
        question = question_about(self.get_object(), query["fail"], query["slow"])
        return Response(msgspec.to_builtins(map_of(question, query["pod"], query["device"])))
