from datetime import timedelta
from functools import cached_property

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.changes.api.serializers import ChangeSerializer
from drills.changes.models import ApprovalPolicy, Change, Template
from drills.changes.services import isolating, standard
from drills.changes.services.authority import voters_of
from drills.changes.services.policies import unmatched_in_template
from drills.changes.services.requirements import Policies, template_state
from fabricops.common.units import parse_duration
from fabricops.web.api import NamesListField, actor_of, validated
from fabricops.web.schema import StructField


class TemplateSerializer(serializers.ModelSerializer):
    change = serializers.PrimaryKeyRelatedField(
        queryset=Change.objects.all(),
        write_only=True,
        help_text="The change whose method it takes.",
    )
    allowed_targets = NamesListField(required=True)
    state = serializers.SerializerMethodField(help_text="submitted, approved, lapsed or retired.")
    approvers = serializers.SerializerMethodField(help_text="Those whose approval stands.")
    unmatched = StructField(
        list[str], compute=unmatched_in_template, help_text="Allowed targets that match nothing."
    )

    class Meta:
        model = Template
        fields = [
            "id",
            "change",
            "name",
            "fabric",
            "allowed_targets",
            "max_targets",
            "max_risk",
            "includes_consents",
            "method",
            "state",
            "approvers",
            "unmatched",
        ]

    @cached_property
    def policies(self) -> Policies:
        return ApprovalPolicy.by_risk()

    def get_state(self, template: Template) -> str:
        return template_state(template, self.policies)

    def get_approvers(self, template: Template) -> list[str]:
        return [voter.username for voter in voters_of(template)]


class RaiseSerializer(serializers.Serializer):
    targets = NamesListField(required=True)
    window_start = serializers.DateTimeField(required=False)
    external_id = serializers.CharField(max_length=100, required=False)


class PortSerializer(serializers.Serializer):
    port = serializers.CharField(
        help_text="DEVICE:PORT, or the text of an alert that names one port."
    )
    duration = serializers.CharField(
        default=isolating.DEFAULT_TIME_OUT, help_text="How long it may stay out."
    )

    def validate_duration(self, text: str) -> timedelta:
        return parse_duration(text)


class IsolateSerializer(PortSerializer):
    external_id = serializers.CharField(max_length=100, required=False)


class TemplateViewSet(viewsets.ReadOnlyModelViewSet):
    """Templates of standard changes."""

    queryset = Template.objects.with_votes()
    serializer_class = TemplateSerializer
    filterset_fields = ["fabric"]

    @extend_schema(responses={201: TemplateSerializer})
    def create(self, request: Request) -> Response:
        values = validated(TemplateSerializer, request.data)
        template = standard.propose_template(actor_of(request), values.pop("change"), values)
        return Response(TemplateSerializer(template).data, status=201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, pk: str) -> Response:
        return Response(
            TemplateSerializer(standard.approve_template(actor_of(request), self.get_object())).data
        )

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: str) -> Response:
        return Response(
            TemplateSerializer(standard.retire_template(actor_of(request), self.get_object())).data
        )

    @extend_schema(request=RaiseSerializer, responses={201: ChangeSerializer})
    @action(detail=True, methods=["post"], url_path="raise")
    def raise_change(self, request: Request, pk: str) -> Response:
        """If the gate says go, the change is approved, or submitted to an owning team. Otherwise it is a draft."""
        change = standard.raise_standard(
            actor_of(request), self.get_object(), **validated(RaiseSerializer, request.data)
        )
        return Response(ChangeSerializer(change).data, status=201)

    @extend_schema(request=IsolateSerializer, responses={201: ChangeSerializer})
    @action(detail=True, methods=["post"])
    def isolate(self, request: Request, pk: str) -> Response:
        """Raise it for the port's link or optic, and start it. Its `run` is null if it must still wait."""
        change = isolating.isolate(
            actor_of(request), self.get_object(), **validated(IsolateSerializer, request.data)
        )
        return Response(ChangeSerializer(change).data, status=201)
