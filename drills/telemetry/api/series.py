from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.telemetry.models import Series, Source
from drills.telemetry.services.sources import check_source, retire_source, save_source
from fabricops.accounts.models import Role
from fabricops.web.api import ReasonSerializer, ServiceViewSet, actor_of, validated
from fabricops.web.schema import struct_schema
from fabricops.web.uploads import UploadSerializer
from fabricops.web.versions import tagged


class RawSamples(msgspec.Struct):
    """Each sample is a time, in seconds since the Unix epoch, and a value."""

    provenance: str | None
    samples: list[tuple[float, float]]


samples_schema = extend_schema(responses={200: struct_schema(RawSamples)})


def samples_response(series: Series | None) -> Response:
    answer = RawSamples(series.provenance, list(series.read())) if series else RawSamples(None, [])
    return Response(msgspec.to_builtins(answer))


class SourceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Source
        fields = [
            "id",
            "name",
            "url",
            "token_variable",
            "tested_at",
            "last_error",
            "retired_at",
            "retired_reason",
        ]


class PrometheusSourceViewSet(ServiceViewSet):
    """Saving one also tests it: `last_error` says why it cannot be read."""

    queryset = Source.objects.all()
    serializer_class = SourceSerializer
    write_role = Role.ADMIN
    save = staticmethod(save_source)

    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self._tested(super().create(request, *args, **kwargs))

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return tagged(self._tested(super().update(request, *args, **kwargs)))

    @extend_schema(request=None)
    @action(["post"], detail=True, write_role=Role.OPERATOR)
    def test(self, request: Request, pk: str) -> Response:
        """Send it one query."""
        return Response(SourceSerializer(check_source(actor_of(request), self.get_object())).data)

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True)
    def retire(self, request: Request, pk: str) -> Response:
        """It is never read again. This is refused while anything still names it."""
        source = retire_source(
            actor_of(request), self.get_object(), **validated(ReasonSerializer, request.data)
        )
        return Response(SourceSerializer(source).data)

    def _tested(self, saved: Response) -> Response:
        source = check_source(actor_of(self.request), Source.objects.get(pk=saved.data["id"]))
        return Response(SourceSerializer(source).data, status=saved.status_code)


class TraceSerializer(UploadSerializer):
    column = serializers.CharField(required=False, help_text="The heading of the throughput.")
    time_zone = serializers.CharField(
        required=False, help_text="For times that name no zone; UTC if absent."
    )
