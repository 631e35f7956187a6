"""What `fabricops wave` calls."""

from collections.abc import Callable
from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from drills.changes.core.handover import MAX_EVIDENCE_BYTES, Handover
from drills.changes.services import gate, handover
from fabricops.web.api import actor_of, validated
from fabricops.web.schema import struct_schema


class NextWaveSerializer(serializers.Serializer):
    change = serializers.CharField(max_length=100, help_text="Its number, or its ticket's ID.")


class WaveDoneSerializer(NextWaveSerializer):
    evidence = serializers.CharField(
        max_length=MAX_EVIDENCE_BYTES, required=False, trim_whitespace=False
    )


class AbortWavesSerializer(NextWaveSerializer):
    reason = serializers.CharField(max_length=2000, required=False, allow_blank=True)


def _answer(request: Request, service: Callable[..., Handover], body: Any) -> Response:
    values = validated(body, request.data)
    change = gate.find_change(values.pop("change"))
    return Response(msgspec.to_builtins(service(actor_of(request), change, **values)))


class NextWaveView(views.APIView):
    @extend_schema(request=NextWaveSerializer, responses={200: struct_schema(Handover)})
    def post(self, request: Request) -> Response:
        """Take the next wave, if the gate says go. It starts an approved change. Ask again while `state` is busy."""
        return _answer(request, handover.take_wave, NextWaveSerializer)


class WaveDoneView(views.APIView):
    @extend_schema(request=WaveDoneSerializer, responses={200: struct_schema(Handover)})
    def post(self, request: Request) -> Response:
        """Say that the wave is back in service. Send it again while `state` is busy."""
        return _answer(request, handover.return_wave, WaveDoneSerializer)


class AliveView(views.APIView):
    @extend_schema(request=NextWaveSerializer, responses={200: struct_schema(Handover)})
    def post(self, request: Request) -> Response:
        """A sign of life. Once a wave has had one, 3 minutes without another abort the run."""
        return _answer(request, handover.note_alive, NextWaveSerializer)


class AbortWavesView(views.APIView):
    @extend_schema(request=AbortWavesSerializer, responses={200: struct_schema(Handover)})
    def post(self, request: Request) -> Response:
        """Abort the run. A wave that was taken counts as out until it is given back."""
        return _answer(request, handover.abort_waves, AbortWavesSerializer)
