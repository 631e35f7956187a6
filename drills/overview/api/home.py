"""The home page and the search in the API, and the short records that they list."""

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from drills.changes.models import Change
from drills.overview.services.fabrics_now import FabricNow
from drills.overview.services.first_steps import FirstStep
from drills.overview.services.fleet import FabricStanding
from drills.overview.services.needs import FabricAtRisk, needs_of
from drills.overview.services.search import MAX_LENGTH, SearchResult, search
from drills.runbooks.models import Run
from drills.telemetry.core.slos import Budget
from drills.telemetry.models import Slo
from fabricops.web.api import actor_of, validated
from fabricops.web.schema import StructField, struct_schema

# Enough of a record to show it in a list; its own route has the rest.


class RunBriefSerializer(serializers.ModelSerializer):
    class Meta:
        model = Run
        fields = ["id", "title", "fabric", "state", "simulated", "started_at"]


class ChangeBriefSerializer(serializers.ModelSerializer):
    simulated = serializers.BooleanField()

    class Meta:
        model = Change
        fields = ["id", "title", "fabric", "state", "simulated", "window_start"]


class SloBriefSerializer(serializers.ModelSerializer):
    simulated = serializers.BooleanField()
    budget = StructField(Budget)

    class Meta:
        model = Slo
        fields = ["id", "name", "fabric", "simulated", "budget", "evaluated_at"]


class NeedsSerializer(serializers.Serializer):
    fabrics = StructField(list[FabricNow])
    at_risk = StructField(list[FabricAtRisk])
    runs = RunBriefSerializer(many=True)
    handoffs = StructField(
        list[int], lambda needs: [each.run_id for each in needs.handoffs], help_text="Runs' ids."
    )
    to_review = ChangeBriefSerializer(many=True)
    burning_slos = SloBriefSerializer(many=True)
    unknown_slos = SloBriefSerializer(many=True)
    overdue_drills = StructField(list[FabricStanding])
    follow_ups = StructField(list[int], lambda needs: [each.pk for each in needs.follow_ups])
    overdue_follow_ups = StructField(
        list[int], lambda needs: [each.pk for each in needs.overdue_follow_ups]
    )
    firing_alerts = StructField(list[int], lambda needs: [each.pk for each in needs.firing_alerts])
    firing_alert_count = serializers.IntegerField()
    open_cases = StructField(list[int], lambda needs: [each.pk for each in needs.open_cases])
    open_case_count = serializers.IntegerField()
    first_steps = StructField(list[FirstStep])


class HomeView(APIView):
    @extend_schema(responses=NeedsSerializer)
    def get(self, request: Request) -> Response:
        """What needs the caller."""
        return Response(NeedsSerializer(needs_of(actor_of(request))).data)


class SearchQuerySerializer(serializers.Serializer):
    q = serializers.CharField(max_length=MAX_LENGTH)


class SearchView(APIView):
    @extend_schema(parameters=[SearchQuerySerializer], responses={200: struct_schema(SearchResult)})
    def get(self, request: Request) -> Response:
        """Devices, GUIDs, pods, domains, changes, tickets, running jobs and runbooks."""
        return Response(
            msgspec.to_builtins(search(validated(SearchQuerySerializer, request.query_params)["q"]))
        )
