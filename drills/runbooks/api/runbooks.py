from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from drills.runbooks.models import Runbook
from drills.runbooks.services.drift import Departure, departures_of_runbook
from drills.runbooks.services.runbooks import find_runbook, save_runbook
from fabricops.common.errors import InputError
from fabricops.web.api import UsernameField, actor_of, validated
from fabricops.web.schema import StructField


@extend_schema_field(OpenApiTypes.STR)
class RunbookField(serializers.Field):
    """`NAME` for the newest version, or `NAME@VERSION`."""

    def to_representation(self, value: Runbook) -> str:
        return str(value)

    def to_internal_value(self, data: Any) -> Runbook:
        try:
            return find_runbook(serializers.CharField().run_validation(data))
        except InputError as error:
            raise serializers.ValidationError(str(error)) from error


class RunbookSerializer(serializers.ModelSerializer):
    author = UsernameField(read_only=True, allow_null=True)
    text = serializers.CharField(trim_whitespace=False, help_text="The YAML.")
    based_on = serializers.IntegerField(
        write_only=True, required=False, help_text="Refused unless it is the newest."
    )
    drift = StructField(list[Departure], compute=departures_of_runbook)

    class Meta:
        model = Runbook
        fields = ["id", "name", "version", "text", "based_on", "author", "created_at", "drift"]
        read_only_fields = ["name", "version", "created_at"]
        validators: list[Any] = []


class RunbookViewSet(viewsets.ReadOnlyModelViewSet):
    """Every version of every runbook, each one's newest first."""

    queryset = Runbook.objects.select_related("author")
    serializer_class = RunbookSerializer
    filterset_fields = ["name", "version"]

    @extend_schema(responses={201: RunbookSerializer})
    def create(self, request: Request) -> Response:
        """Save a new version, unless the text is that of the newest."""
        runbook = save_runbook(actor_of(request), **validated(RunbookSerializer, request.data))
        return Response(RunbookSerializer(runbook).data, status=201)
