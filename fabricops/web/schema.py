"""The cores' own types in the API and its OpenAPI schema, so that no shape is written twice."""

import copy
import json
from collections.abc import Callable
from typing import Any

import msgspec
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

REF_TEMPLATE = "#/components/schemas/{name}"
ERROR_SCHEMA = {
    "type": "object",
    "required": ["code", "detail"],
    "properties": {
        "code": {"type": "string"},
        "detail": {"type": "string"},
        "fields": {
            "type": "object",
            "additionalProperties": {"type": "array", "items": {"type": "string"}},
        },
    },
}
HEADERS = {
    "Idempotency-Key": "Any unique text of up to 255 characters. For 24 hours a repeat gets the first answer.",
    "If-Match": "The `ETag` of what was read. If the record has changed since, the answer is 412.",
}

_components: dict[str, Any] = {}


def struct_schema(shape: Any) -> dict[str, Any]:
    """The JSON schema of a msgspec type, for `extend_schema(responses={200: ...})`."""
    (schema,), components = msgspec.json.schema_components([shape], ref_template=REF_TEMPLATE)
    # Two apps may each have a type of one name. The later one is numbered, so that neither replaces the other.
    while name := next(
        (name for name, each in components.items() if _components.get(name, each) != each), None
    ):
        old, new = (json.dumps(REF_TEMPLATE.format(name=each)) for each in (name, f"{name}2"))
        schema, components = json.loads(json.dumps([schema, components]).replace(old, new))
        components[f"{name}2"] = components.pop(name)
    _components.update(components)
    return schema


def filter_parameters(filter_class: Any) -> list[OpenApiParameter]:
    """The query parameters of `filtered_page`."""
    return [
        OpenApiParameter(name, enum=[value for value, _ in filter.extra.get("choices", ())] or None)
        for name, filter in filter_class.base_filters.items()
    ]


class StructField(serializers.ReadOnlyField):
    """A value of a msgspec type, or the same as stored JSON. `compute` makes it from the whole record."""

    def __init__(
        self, shape: Any, compute: Callable[[Any], Any] | None = None, **options: Any
    ) -> None:
        self.shape, self.compute = shape, compute
        if compute:
            options["source"] = "*"
        super().__init__(**options)

    def to_representation(self, value: Any) -> Any:
        return msgspec.to_builtins(self.compute(value) if self.compute else value)


class StructFieldSchema(OpenApiSerializerFieldExtension):
    target_class = StructField

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        return struct_schema(self.target.shape)


class Schema(AutoSchema):
    def _map_serializer_field(
        self, field: Any, direction: Any, bypass_extensions: bool = False
    ) -> Any:
        # DRF forgets that a choice may be blank when it is read-only.
        model = getattr(getattr(field.parent, "Meta", None), "model", None)
        if model and isinstance(field, serializers.ChoiceField) and field.read_only:
            field.allow_blank = any(
                each.name == field.source and each.blank for each in model._meta.fields
            )
        return super()._map_serializer_field(field, direction, bypass_extensions)


def mend_keywords(result: Any, **arguments: Any) -> Any:
    if isinstance(result, dict):
        # A pattern may allow the empty text too.
        if {"type": "string", "maxLength": 0} in result.get("oneOf", ()):
            result["anyOf"] = result.pop("oneOf")
        # A tuple of one type is a list of fixed length, which more tools understand.
        members = result.get("prefixItems")
        if members and all(each == members[0] for each in members):
            result["items"] = result.pop("prefixItems")[0]
    if isinstance(result, dict | list):
        for part in result.values() if isinstance(result, dict) else result:
            mend_keywords(part)
    return result


def add_struct_components(result: dict[str, Any], **arguments: Any) -> dict[str, Any]:
    schemas = result["components"]["schemas"]
    clashes = sorted(schemas.keys() & _components.keys())
    if clashes:
        raise ValueError(f"A serializer and a struct share a name: {clashes}")
    schemas.update(copy.deepcopy(sorted(_components.items())))
    return result


def add_error_responses(result: dict[str, Any], **arguments: Any) -> dict[str, Any]:
    result["components"]["schemas"]["Error"] = ERROR_SCHEMA
    content = {"application/json": {"schema": {"$ref": REF_TEMPLATE.format(name="Error")}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = {
                "description": "Refused; `detail` says why.",
                "content": content,
            }
    return result


def add_shared_headers(result: dict[str, Any], **arguments: Any) -> dict[str, Any]:
    """The headers that `ApiMiddleware` and `ServiceViewSet` read."""
    result["components"]["parameters"] = {
        name: {"name": name, "in": "header", "description": text, "schema": {"type": "string"}}
        for name, text in HEADERS.items()
    }
    for operations in result["paths"].values():
        for method, operation in operations.items():
            is_edit = method == "put" or operation["operationId"].endswith("partial_update")
            takes_key = method != "get" and {"token": []} in operation.get("security", ())
            for name in ["Idempotency-Key"] * takes_key + ["If-Match"] * is_edit:
                operation.setdefault("parameters", []).append(
                    {"$ref": f"#/components/parameters/{name}"}
                )
    return result
