from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.triage.core.host_pairs import RackPair
from drills.triage.core.suspects import Suspect
from drills.triage.forms import ProbeForm
from drills.triage.models import Probe, ProbeResult, ProbeRound
from drills.triage.services import probes, rounds
from fabricops.web.api import ReasonSerializer, ServiceViewSet, UsernameField, actor_of, validated
from fabricops.web.schema import StructField


class ProbeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Probe
        fields = ["id", "fabric", *ProbeForm.Meta.fields, "retired_at", "retired_reason"]


class ProbeResultSerializer(serializers.ModelSerializer):
    verdict = serializers.CharField(help_text="passed, failed or unknown")

    class Meta:
        model = ProbeResult
        exclude = ["round"]


class ProbeRoundSerializer(serializers.ModelSerializer):
    verdict = serializers.CharField(help_text="passed, failed or unknown")
    started_by = UsernameField(read_only=True, allow_null=True)
    suspects = StructField(list[Suspect])
    matrix = StructField(list[RackPair], rounds.matrix_of)

    class Meta:
        model = ProbeRound
        exclude = ["racks", "has_second_opinions", "woken_at", "leased_until"]


class ProbeViewSet(ServiceViewSet):
    """Benchmarks between idle hosts."""

    queryset = Probe.objects.all()
    serializer_class = ProbeSerializer
    filterset_fields = ["fabric"]
    save = staticmethod(probes.save_probe)

    @extend_schema(request=None, responses={201: ProbeRoundSerializer})
    @action(detail=True, methods=["post"])
    def start(self, request: Request, pk: str) -> Response:
        """Start a round now."""
        return Response(
            ProbeRoundSerializer(probes.start_round(actor_of(request), self.get_object())).data,
            status=201,
        )

    @extend_schema(request=ReasonSerializer)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: str) -> Response:
        """It never runs again, and its rounds no longer open cases."""
        probe = probes.retire_probe(
            actor_of(request), self.get_object(), **validated(ReasonSerializer, request.data)
        )
        return Response(ProbeSerializer(probe).data)


class ProbeRoundViewSet(viewsets.ReadOnlyModelViewSet):
    """Each time that a probe ran, with the links that it suspects and, for acceptance, its matrix."""

    queryset = ProbeRound.objects.select_related("started_by")
    serializer_class = ProbeRoundSerializer
    filterset_fields = ["fabric", "probe"]

    @extend_schema(responses=ProbeResultSerializer(many=True), filters=False)
    @action(detail=True)
    def results(self, request: Request, pk: str) -> Response:
        """Every benchmark of the round."""
        page = self.paginate_queryset(self.get_object().results.all())
        return self.get_paginated_response(ProbeResultSerializer(page, many=True).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Send no more benchmarks."""
        probe_round = self.get_object()
        rounds.stop_round(actor_of(request), probe_round)
        return Response(ProbeRoundSerializer(probe_round).data)
