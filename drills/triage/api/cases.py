import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.telemetry.core.throughput import Timings
from drills.triage.core.cases import CaseEvidence
from drills.triage.core.coverage import MonitoringCoverage
from drills.triage.core.ports import UnplacedAdapter
from drills.triage.core.ranking import RankedHost
from drills.triage.forms import MonitoringForm
from drills.triage.models import Assessment, Case, Monitoring
from drills.triage.services import assessing, throughput
from drills.triage.services.cases import dismiss_case, name_adapters, raise_change, reopen_case
from fabricops.web.api import ReasonSerializer, ServiceViewSet, actor_of, validated
from fabricops.web.schema import StructField
from topology.models import Fabric


class MonitoringSerializer(serializers.ModelSerializer):
    timings = StructField(Timings | None)
    tested_samples = StructField(list[tuple[float, float]])

    class Meta:
        model = Monitoring
        fields = [
            *("id", "fabric", *MonitoringForm.Meta.fields),
            *(
                "tested_at",
                "test_error",
                "tested_query",
                "tested_samples",
                "scrape_s",
                "clock_offset_s",
                "timings",
            ),
        ]


class MonitoringViewSet(ServiceViewSet):
    """Where each fabric's counters are, and how they are labelled."""

    queryset = Monitoring.objects.all()
    serializer_class = MonitoringSerializer
    filterset_fields = ["fabric"]
    save = staticmethod(throughput.save_and_check)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        """Find the throughput query and the scrape interval, from which real plans take their timings."""
        return Response(
            MonitoringSerializer(
                throughput.check_throughput(actor_of(request), self.get_object())
            ).data
        )


class AssessmentSerializer(serializers.ModelSerializer):
    problems = StructField(list[str])
    is_stale = serializers.BooleanField()
    ranking = StructField(list[RankedHost])
    coverage = StructField(MonitoringCoverage | None)
    unplaced_adapters = StructField(list[UnplacedAdapter])

    class Meta:
        model = Assessment
        fields = [
            "id",
            "fabric",
            "assessed_at",
            "problems",
            "counters_at",
            "is_stale",
            "simulated",
            "ranking",
            "coverage",
            "unplaced_adapters",
        ]


class AssessSerializer(serializers.Serializer):
    fabric = serializers.PrimaryKeyRelatedField(queryset=Fabric.objects.all())


class AdaptersSerializer(serializers.Serializer):
    ports = serializers.DictField(
        child=serializers.CharField(), help_text="By adapter, one of its `free_ports`."
    )


class AssessmentViewSet(viewsets.ReadOnlyModelViewSet):
    """Each fabric's latest ranking of hosts, and its monitoring coverage."""

    queryset = Assessment.objects.all()
    serializer_class = AssessmentSerializer
    filterset_fields = ["fabric"]

    @extend_schema(request=AssessSerializer, responses={200: AssessmentSerializer})
    def create(self, request: Request) -> Response:
        """Assess a fabric now. It opens and closes cases, and acts on nothing."""
        fabric = validated(AssessSerializer, request.data)["fabric"]
        return Response(AssessmentSerializer(assessing.assess(actor_of(request), fabric)).data)

    @extend_schema(request=AdaptersSerializer)
    @action(detail=True, methods=["post"])
    def adapters(self, request: Request, pk: str) -> Response:
        """Say which ports the `unplaced_adapters` are, for all their hosts at once."""
        assessment = name_adapters(
            actor_of(request), self.get_object(), **validated(AdaptersSerializer, request.data)
        )
        return Response(AssessmentSerializer(assessment).data)


class CaseSerializer(serializers.ModelSerializer):
    evidence = StructField(list[CaseEvidence])
    targets = StructField(list[str])
    jobs = StructField(list[str])
    commands = StructField(list[str])
    remedies = StructField(list[str])

    class Meta:
        model = Case
        exclude = ["from_counters"]


class CaseFilter(django_filters.FilterSet):
    open = django_filters.BooleanFilter("closed_at", "isnull")

    class Meta:
        model = Case
        fields = ["fabric", "kind", "recommendation", "simulated"]


class RemedySerializer(serializers.Serializer):
    remedy = serializers.CharField(
        default="", help_text="One of the case's remedies. By default, the first."
    )


class CaseViewSet(viewsets.ReadOnlyModelViewSet):
    """What is wrong, the evidence, and the recommendation."""

    queryset = Case.objects.all()
    serializer_class = CaseSerializer
    filterset_class = CaseFilter

    @extend_schema(request=RemedySerializer, responses={201: CaseSerializer})
    @action(detail=True, methods=["post"], url_path="raise")
    def raise_change(self, request: Request, pk: str) -> Response:
        """Draft the matching change; `change` in the answer is its id."""
        case = self.get_object()
        raise_change(actor_of(request), case, **validated(RemedySerializer, request.data))
        return Response(CaseSerializer(case).data, status=201)

    @extend_schema(request=ReasonSerializer)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, pk: str) -> Response:
        """Close it. It comes back only if it gets more urgent, or ends and happens again."""
        case = dismiss_case(
            actor_of(request), self.get_object(), **validated(ReasonSerializer, request.data)
        )
        return Response(CaseSerializer(case).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def reopen(self, request: Request, pk: str) -> Response:
        """Take a dismissal back."""
        return Response(CaseSerializer(reopen_case(actor_of(request), self.get_object())).data)
