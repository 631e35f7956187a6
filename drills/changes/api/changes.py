from typing import Any

import msgspec
from drf_spectacular.utils import (
    OpenApiExample,
    OpenApiParameter,
    extend_schema,
    extend_schema_view,
)
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from drills.changes.api import serializers
from drills.changes.api.moves import ChangeMoves
from drills.changes.api.waiting import PREFER, still_planning, waits
from drills.changes.core.readiness import Readiness
from drills.changes.filters import ChangeFilter
from drills.changes.models import Change
from drills.changes.services import gate, planning
from drills.changes.services.consents import NeededConsent, missing_consents
from drills.changes.services.inbox import changes_to_review
from drills.changes.services.modelling import StillPlanningError
from drills.changes.services.requirements import owning_teams, requirements_of
from drills.changes.services.steps import DryStep, dry_run
from fabricops.accounts.models import Role
from fabricops.common.errors import InputError
from fabricops.web.api import ServiceViewSet, actor_of, validated
from fabricops.web.idempotency import exclusively
from fabricops.web.schema import struct_schema
from fabricops.web.versions import StaleError, tagged

TICKET_PARAMETER = OpenApiParameter(
    "ticket", str, OpenApiParameter.PATH, description="Such as CHG0030001."
)
PLAN_EXAMPLE = OpenApiExample(
    "A rehearsal of a firmware update",
    request_only=True,
    value={
        "fabric": 1,
        "title": "Update the spines' firmware",
        "change_class": "firmware",
        "targets": ["spine*"],
        "hypothesis": "Throughput stays above 70% of the baseline.",
        "prechecks": "No incident is open.",
        "success_measures": "Each spine runs the new version.",
        "abort_below": 0.6,
        "rollback_steps": "Boot the old image.",
        "rollback_owner": "admin",
        "decision_owner": "admin",
        "window_start": "2030-01-12T22:00:00Z",
        "window_end": "2030-01-13T04:00:00Z",
    },
)


class OwningTeam(msgspec.Struct):
    name: str
    function: str
    contact: str
    escalation: str


class Standing(msgspec.Struct):
    """`gate` is for the change's next move, and null where it has none."""

    gate: Readiness | None
    approved_by: list[str]
    approvals_missing: list[str]
    consents_missing: list[NeededConsent]
    owning_teams: list[OwningTeam]


class DryRun(msgspec.Struct):
    steps: list[DryStep]


@extend_schema_view(create=extend_schema(parameters=[PREFER], examples=[PLAN_EXAMPLE]))
class ChangeViewSet(ChangeMoves, ServiceViewSet):
    queryset = Change.objects.select_related(
        "author", "rollback_owner", "decision_owner", "run", "runbook", "recurrence"
    ).prefetch_related(
        "reservations",
        "reviews__reviewer",
        "reviews__version",
        "overrides__admin",
        "overrides__version",
        "consents__given_by__teams",
        "consents__version",
    )
    serializer_class = serializers.ChangeSerializer
    filterset_class = ChangeFilter
    write_role = Role.OPERATOR
    checks_own_version = True

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, StillPlanningError):
            return still_planning(exc.progress)
        return super().handle_exception(exc)

    def perform_create(self, serializer: Any) -> None:
        request = self.request
        serializer.instance = planning.create_change(
            actor_of(request), serializer.validated_data, wait=waits(request)
        )

    def perform_update(self, serializer: Any) -> None:
        values = dict(serializer.validated_data)
        change, version = serializer.instance, values.pop("version", None)
        planning.require_version(change, version)
        # Saving plans the waves again, so a mere repeat could void the approvals.
        if any(getattr(change, name) != value for name, value in values.items()):
            serializer.instance = planning.edit_change(
                actor_of(self.request), change, values, version=version, wait=waits(self.request)
            )

    @extend_schema(operation_id="changes_by_ticket_retrieve", parameters=[TICKET_PARAMETER])
    @action(
        detail=False,
        url_path=r"by-ticket/(?P<ticket>[^/\x00]{1,100})",
        http_method_names=["get", "put", "head"],
    )
    def by_ticket(self, request: Request, ticket: str) -> Response:
        """The newest change whose `external_id` is this ticket."""
        change = self.get_queryset().filter(external_id=ticket).first()
        if change is None:
            raise NotFound(f"No change has the ticket '{ticket}'.")
        return tagged(Response(self.get_serializer(change).data))

    @extend_schema(
        operation_id="changes_by_ticket_upsert",
        parameters=[TICKET_PARAMETER],
        request=serializers.ChangeSerializer(partial=True),
        responses=dict.fromkeys([200, 201], serializers.ChangeSerializer),
        examples=[PLAN_EXAMPLE],
    )
    @by_ticket.mapping.put
    def upsert(self, request: Request, ticket: str) -> Response:
        """Create the ticket's change, or set the given fields of its newest one."""
        if not isinstance(request.data, dict) or request.data.get("external_id", ticket) != ticket:
            raise InputError(
                "Send an object whose `external_id`, if it has one, is the ticket in the address."
            )
        with exclusively(f"the ticket '{ticket}'"):
            change = self.get_queryset().filter(external_id=ticket).first()
            if change:
                return tagged(self.update_if_matched(change, request.data))
            if "If-Match" in request.headers:
                raise StaleError(f"No change has the ticket '{ticket}'.")
            values = validated(serializers.ChangeSerializer, request.data)
            change = planning.create_change(
                actor_of(request), {**values, "external_id": ticket}, wait=waits(request)
            )
        return tagged(Response(self.get_serializer(change).data, status=201))

    @extend_schema(responses=serializers.ChangeSerializer(many=True))
    @action(detail=False, filter_backends=[])
    def inbox(self, request: Request) -> Response:
        """The changes that wait for the caller's review or consent, and their own that can no longer start."""
        waiting = self.get_queryset().filter(
            pk__in=changes_to_review(actor_of(request)).values("pk")
        )
        page = self.paginate_queryset(waiting.order_by("window_start", "id"))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(parameters=[PREFER], responses={200: struct_schema(Standing)})
    @action(detail=True)
    def readiness(self, request: Request, pk: str) -> Response:
        """What stands between the change and its next move."""
        change = self.get_object()
        requirements = requirements_of(change)
        teams = msgspec.convert(owning_teams(change), list[OwningTeam], from_attributes=True)
        standing = Standing(
            gate.readiness_of(change, wait=waits(request)),
            list(map(str, requirements.approvers)),
            requirements.missing,
            missing_consents(change),
            teams,
        )
        return Response(msgspec.to_builtins(standing))

    @extend_schema(
        parameters=[serializers.GateQuerySerializer], responses={200: struct_schema(Readiness)}
    )
    @action(detail=True, url_path="gate")
    def ask_gate(self, request: Request, pk: str) -> Response:
        """May the work be done at this moment? The same answer as `fabricops gate`."""
        query = validated(serializers.GateQuerySerializer, request.query_params)
        return Response(msgspec.to_builtins(gate.may_go_now(self.get_object(), **query)))

    @extend_schema(responses=serializers.PlanVersionSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def versions(self, request: Request, pk: str) -> Response:
        page = self.paginate_queryset(self.get_object().versions.select_related("author"))
        return self.get_paginated_response(serializers.PlanVersionSerializer(page, many=True).data)

    @extend_schema(responses={200: struct_schema(DryRun)})
    @action(detail=True, url_path="dry-run")
    def dry_run(self, request: Request, pk: str) -> Response:
        """Every step, and every command that it would send. Nothing is touched."""
        return Response(msgspec.to_builtins(DryRun(dry_run(self.get_object()))))
