from datetime import timedelta
from functools import cached_property
from typing import Any

import msgspec
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, views, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from drills.changes.forms.policies import PeriodForm
from drills.changes.models import ApprovalPolicy, Ownership, Period
from drills.changes.models.plans import validate_year
from drills.changes.models.policies import RiskLevel
from drills.changes.services.calendar import (
    MAX_DAYS,
    CalendarEntry,
    CapacitySpan,
    capacity_over_time,
    entries,
)
from drills.changes.services.policies import (
    all_fabrics,
    delete_rule,
    save_rule,
    unmatched_in_ownership,
)
from fabricops.accounts.models import Role
from fabricops.common import clock
from fabricops.web.api import DeletableViewSet, NamesListField, actor_of, validated
from fabricops.web.schema import struct_schema
from topology.models import Fabric


class PolicySerializer(serializers.ModelSerializer):
    functions = NamesListField()

    class Meta:
        model = ApprovalPolicy
        fields = ["risk", "approvals", "needs_owners", "functions"]


class PolicyViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet):
    """One approval policy for each risk."""

    queryset = ApprovalPolicy.objects.all()
    serializer_class = PolicySerializer
    http_method_names = ["get", "patch", "head", "options"]
    lookup_field = "risk"
    write_role = Role.ADMIN

    def filter_queryset(self, queryset: Any) -> Any:
        return list(ApprovalPolicy.by_risk().values())

    def get_object(self) -> ApprovalPolicy:
        if self.kwargs["risk"] not in RiskLevel.values:
            raise Http404
        return ApprovalPolicy.for_risk(self.kwargs["risk"])

    def perform_update(self, serializer: Any) -> None:
        save_rule(actor_of(self.request), serializer.instance, serializer.validated_data)


class PolicyRuleViewSet(DeletableViewSet):
    write_role = Role.ADMIN
    save = staticmethod(save_rule)
    remove = staticmethod(delete_rule)


class OwnershipSerializer(serializers.ModelSerializer):
    patterns = NamesListField(required=True)
    unmatched = serializers.SerializerMethodField(
        help_text="The patterns and names that match nothing."
    )

    class Meta:
        model = Ownership
        fields = ["id", "team", "fabric", "patterns", "unmatched"]

    @cached_property
    def fabrics(self) -> list[Fabric]:
        return all_fabrics()

    def get_unmatched(self, ownership: Ownership) -> list[str]:
        return unmatched_in_ownership(ownership, self.fabrics)


class OwnershipViewSet(PolicyRuleViewSet):
    """Which team owns what."""

    queryset = Ownership.objects.all()
    serializer_class = OwnershipSerializer
    filterset_fields = ["team", "fabric"]


class PeriodSerializer(serializers.ModelSerializer):
    class Meta:
        model = Period
        fields = ["id", *PeriodForm.Meta.fields]


class PeriodViewSet(PolicyRuleViewSet):
    """Freezes and standing maintenance windows."""

    queryset = Period.objects.all()
    serializer_class = PeriodSerializer
    filterset_fields = ["kind", "fabric"]


class CalendarQuerySerializer(serializers.Serializer):
    fabric = serializers.PrimaryKeyRelatedField(queryset=Fabric.objects.all(), required=False)
    start = serializers.DateTimeField(
        required=False, validators=[validate_year], help_text="Now, if absent."
    )
    days = serializers.IntegerField(default=31, min_value=1, max_value=MAX_DAYS)


class CalendarSpan(msgspec.Struct):
    """`capacity` is given for one fabric only."""

    entries: list[CalendarEntry]
    capacity: list[CapacitySpan]


class CalendarView(views.APIView):
    @extend_schema(
        parameters=[CalendarQuerySerializer], responses={200: struct_schema(CalendarSpan)}
    )
    def get(self, request: Request) -> Response:
        """Windows, freezes and the lowest capacity over time."""
        query = validated(CalendarQuerySerializer, request.query_params)
        start, fabric = query.get("start", clock.now()), query.get("fabric")
        span = (start, start + timedelta(days=query["days"]))
        answer = CalendarSpan(
            entries(fabric, span), capacity_over_time(fabric, span) if fabric else []
        )
        return Response(msgspec.to_builtins(answer))
