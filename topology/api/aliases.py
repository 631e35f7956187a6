from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from fabricops.web.api import actor_of, validated
from fabricops.web.schema import struct_schema
from fabricops.web.uploads import UploadSerializer
from topology.api.imports import typed_field
from topology.core.aliases import Alias, read_alias_file
from topology.services import overlays


class AliasesSerializer(UploadSerializer):
    """Either `aliases`, or a node-name map or a table of GUIDs and names, as `file` or `content`."""

    aliases = typed_field(
        dict[str, str], "For each alias, the device or DEVICE:PORT that it means."
    )
    skip_unknown = serializers.BooleanField(
        default=False, help_text="Leave out what matches nothing."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        typed = attrs.pop("aliases", None)
        if typed:
            if attrs.keys() & {"file", "content"}:
                raise serializers.ValidationError({"aliases": "Send either these or a file."})
            return {
                "aliases": [Alias(of, alias) for alias, of in typed.items()],
                "skip_unknown": attrs["skip_unknown"],
            }
        attrs = super().validate(attrs)
        found = read_alias_file(attrs["content"], attrs["filename"])
        return {
            "aliases": found,
            "source": attrs["filename"],
            "skip_unknown": attrs["skip_unknown"],
        }


class Names(msgspec.Struct):
    devices: list[overlays.OtherNames]


class Added(msgspec.Struct):
    skipped: list[str]


# The routes under a fabric. A docstring would become that of every route of the fabrics.
class FabricAliasActions(viewsets.GenericViewSet):
    @extend_schema(responses={200: struct_schema(Names)})
    @action(detail=True, url_path="aliases")
    def other_names(self, request: Request, pk: str) -> Response:
        """The aliases and former names of the design's devices."""
        return Response(msgspec.to_builtins(Names(overlays.other_names(self.get_object()))))

    @extend_schema(request=AliasesSerializer, responses={201: struct_schema(Added)})
    @other_names.mapping.post
    def add_aliases(self, request: Request, pk: str) -> Response:
        """Add aliases. They become an overlay."""
        fabric = self.get_object()
        skipped = overlays.add_aliases(
            actor_of(request), fabric, **validated(AliasesSerializer, request.data)
        )
        return Response(msgspec.to_builtins(Added(skipped)), status=201)
