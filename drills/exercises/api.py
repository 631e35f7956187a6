from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from drills.changes.api.serializers import PlanSerializer
from drills.exercises.core.verdict import AspectResult
from drills.exercises.filters import DrillFilter
from drills.exercises.models import Drill, FollowUp
from drills.exercises.services import judging, planning, reviews
from drills.exercises.services.coverage import Coverage, coverage_of
from drills.exercises.services.timeline import (
    HandoffDelay,
    Milestone,
    gpu_hours_lost,
    handoff_delays,
    milestones,
)
from drills.runbooks.services.drift import Departure
from drills.telemetry.api import TraceSerializer, samples_response, samples_schema
from drills.telemetry.core.recovery import Marks, Recovery
from fabricops.accounts.models import Role
from fabricops.web.api import NamesListField, ServiceViewSet, UsernameField, actor_of, validated
from fabricops.web.idempotency import exclusively
from fabricops.web.schema import StructField, struct_schema
from fabricops.web.versions import require_match, tagged
from topology.models import Fabric


class DrillPlanSerializer(PlanSerializer):
    """A plan. The title, window, class, prechecks, success measures and rollback steps have defaults."""

    title = serializers.CharField(max_length=200, required=False)
    targets = NamesListField(required=True)


class DrillSerializer(serializers.ModelSerializer):
    """Its plan is submitted, approved and started as the change of the same number."""

    id = serializers.IntegerField(source="pk")
    title = serializers.CharField(source="change.title")
    fabric = serializers.IntegerField(source="change.fabric_id")
    state = serializers.CharField(source="change.state")
    plan_hash = serializers.CharField(source="change.plan_hash")
    run = serializers.IntegerField(source="change.run_id", allow_null=True)
    simulated = serializers.BooleanField(source="change.simulated")
    provenance = serializers.CharField(source="series.provenance", allow_null=True)
    scope = StructField(list[str], source="change.scope")
    predicted_level = serializers.FloatField(allow_null=True)
    reasons = StructField(list[str])
    marks = StructField(Marks | None)
    recovery = StructField(Recovery | None)
    envelope = StructField(list[AspectResult])
    reviewed_by = UsernameField(read_only=True, allow_null=True)

    class Meta:
        model = Drill
        fields = [
            "id",
            "change",
            "title",
            "fabric",
            "state",
            "plan_hash",
            "run",
            "simulated",
            "provenance",
            "scope",
            "predicted_level",
            "verdict",
            "reasons",
            "marks",
            "marks_typed_in",
            "recovery",
            "envelope",
            "lost_seconds",
            "findings",
            "reviewed_by",
            "reviewed_at",
        ]


class DrillReportSerializer(DrillSerializer):
    timeline = StructField(list[Milestone], compute=milestones)
    handoffs = StructField(list[HandoffDelay], compute=handoff_delays)
    gpu_hours_lost = StructField(float | None, compute=gpu_hours_lost)
    drift = StructField(list[Departure], compute=reviews.drift_of)
    runbook_neglected = StructField(bool, compute=reviews.is_runbook_neglected)

    class Meta:
        model = Drill
        fields = [
            *DrillSerializer.Meta.fields,
            "timeline",
            "handoffs",
            "gpu_hours_lost",
            "drift",
            "runbook_neglected",
        ]


class DrillReviewSerializer(serializers.Serializer):
    findings = serializers.CharField(max_length=10_000, allow_blank=True)


class DrillTraceSerializer(TraceSerializer):
    fault_at = serializers.DateTimeField(required=False)
    repair_at = serializers.DateTimeField(required=False)


class DrillViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Drill.objects.select_related("change__run", "series", "reviewed_by")
    serializer_class = DrillSerializer
    filterset_class = DrillFilter
    lookup_url_kwarg = "id"

    def get_serializer_class(self) -> type[DrillSerializer]:
        return DrillSerializer if self.action == "list" else DrillReportSerializer

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return tagged(super().retrieve(request, *args, **kwargs))

    @extend_schema(request=DrillPlanSerializer, responses={201: DrillSerializer})
    def create(self, request: Request) -> Response:
        drill = planning.plan_drill(actor_of(request), validated(DrillPlanSerializer, request.data))
        return Response(DrillSerializer(drill).data, status=201)

    @extend_schema(request=DrillTraceSerializer)
    @action(detail=True, methods=["post"])
    def trace(self, request: Request, id: str) -> Response:
        """Judge a real drill on an uploaded trace."""
        upload = validated(DrillTraceSerializer, request.data)
        return Response(
            self.get_serializer(
                judging.upload_trace(actor_of(request), self.get_object(), **upload)
            ).data
        )

    @extend_schema(request=DrillReviewSerializer)
    @action(detail=True, methods=["post"])
    def review(self, request: Request, id: str) -> Response:
        """It replaces the findings. Send the drill's `ETag` as `If-Match`, so as not to replace any unread."""
        values = validated(DrillReviewSerializer, request.data)
        with exclusively(reverse("drill-review", args=[self.get_object().pk])):
            drill = self.get_object()
            if "If-Match" in request.headers:
                require_match(request.headers["If-Match"], self.get_serializer(drill).data)
            drill = reviews.review_drill(actor_of(request), drill, **values)
        return tagged(Response(self.get_serializer(drill).data))

    @samples_schema
    @action(detail=True)
    def samples(self, request: Request, id: str) -> Response:
        """The raw samples that the verdict rests on."""
        return samples_response(self.get_object().series)


class FollowUpSerializer(serializers.ModelSerializer):
    owner = UsernameField()
    is_overdue = serializers.BooleanField(read_only=True)

    class Meta:
        model = FollowUp
        fields = ["id", "drill", "text", "owner", "due_on", "done_at", "is_overdue"]


class FollowUpViewSet(ServiceViewSet):
    """Actions that came of drills."""

    queryset = FollowUp.objects.select_related("owner")
    serializer_class = FollowUpSerializer
    filterset_fields = ["drill", "owner"]
    write_role = Role.OPERATOR
    save = staticmethod(reviews.save_follow_up)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], write_role=Role.VIEWER)
    def done(self, request: Request, pk: str) -> Response:
        return Response(
            FollowUpSerializer(reviews.finish_follow_up(actor_of(request), self.get_object())).data
        )


class CoverageView(views.APIView):
    @extend_schema(responses={200: struct_schema(Coverage)})
    def get(self, request: Request, pk: int) -> Response:
        """Which kinds of failure are proven, their measured record beside the model, and the next drill by risk."""
        return Response(msgspec.to_builtins(coverage_of(get_object_or_404(Fabric, pk=pk))))


router = SimpleRouter()
router.register("drills", DrillViewSet)
router.register("actions", FollowUpViewSet)
urlpatterns = [
    *router.urls,
    path("fabrics/<int:pk>/coverage/", CoverageView.as_view(), name="coverage"),
]
