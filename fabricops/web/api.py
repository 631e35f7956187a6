"""What every API route shares: one error shape, and writes that go through a service."""

from collections.abc import Callable
from typing import Any, cast

from django.core.exceptions import ValidationError as DjangoValidationError
from django.db import transaction
from rest_framework import exceptions, mixins, serializers, views, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from fabricops.accounts.models import User
from fabricops.common.errors import FabricOpsError, status_of
from fabricops.web.versions import require_match, tagged


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{code, detail}`, with `fields` where particular ones are wrong."""
    if isinstance(error, FabricOpsError):
        return Response({"code": error.code, "detail": str(error)}, status=status_of(error))
    if isinstance(error, RecursionError):
        error = exceptions.ParseError("The request is nested too deeply.")
    if isinstance(error, DjangoValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    response = views.exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = {
            name: _flatten(texts) for name, texts in serializers.as_serializer_error(error).items()
        }
        detail = " ".join(f"{name}: {' '.join(texts)}" for name, texts in fields.items())
        response.data = {"code": "invalid", "detail": detail, "fields": fields}
    else:
        response.data = {
            "code": response.data["detail"].code,
            "detail": str(response.data["detail"]),
        }
    return response


def _flatten(texts: Any) -> list[str]:
    if isinstance(texts, str):
        return [str(texts)]
    return [
        text
        for item in (texts.values() if isinstance(texts, dict) else texts)
        for text in _flatten(item)
    ]


def actor_of(request: Request) -> User:
    return cast(User, request.user)


def validated(
    serializer_class: type[serializers.Serializer], data: Any, **options: Any
) -> dict[str, Any]:
    serializer = serializer_class(data=data, **options)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def filtered_page(
    view: Any, filter_class: Any, rows: Any, serializer_class: type[serializers.Serializer]
) -> Response:
    """A filtered, paged list that hangs under another record."""
    filters = filter_class(view.request.query_params, rows)
    if not filters.is_valid():
        raise exceptions.ValidationError(filters.errors)
    return view.get_paginated_response(
        serializer_class(view.paginate_queryset(filters.qs), many=True).data
    )


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=2000)


class NamesListField(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"child": serializers.CharField(), "required": False, **options})


class SecretField(serializers.CharField):
    """Name the field `secret`: a stored reply to an Idempotency-Key leaves that one out."""

    def __init__(self) -> None:
        super().__init__(
            read_only=True,
            allow_null=True,
            source="new_secret",
            help_text="Shown once, when it is made.",
        )


class UsernameField(serializers.SlugRelatedField):
    def __init__(self, **options: Any) -> None:
        if not options.get("read_only"):
            options.setdefault("queryset", User.objects.filter(is_active=True))
        super().__init__(slug_field="username", **options)


class ServiceViewSet(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet
):
    """Plain records, written by `save(actor, instance, values)`."""

    http_method_names = ["get", "post", "patch", "delete", "head", "options"]
    save: Callable[..., Any]
    # True where the service checks a version itself, and computes too long to run under a lock.
    checks_own_version = False

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return tagged(super().retrieve(request, *args, **kwargs))

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if "If-Match" not in request.headers or self.checks_own_version:
            return tagged(self.update_if_matched(self.get_object(), request.data))
        with transaction.atomic():
            found = self.get_object()
            type(found).objects.select_for_update(no_key=True).get(pk=found.pk)
            return tagged(self.update_if_matched(self.get_object(), request.data))

    def update_if_matched(self, instance: Any, data: Any) -> Response:
        if "If-Match" in self.request.headers:
            require_match(self.request.headers["If-Match"], self.get_serializer(instance).data)
        serializer = self.get_serializer(instance, data=data, partial=True)
        serializer.is_valid(raise_exception=True)
        self.perform_update(serializer)
        instance._prefetched_objects_cache = {}
        return Response(serializer.data)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = self.save(
            actor_of(self.request), serializer.Meta.model(), serializer.validated_data
        )

    def perform_update(self, serializer: Any) -> None:
        serializer.instance = self.save(
            actor_of(self.request), serializer.instance, serializer.validated_data
        )


class DeletableViewSet(mixins.DestroyModelMixin, ServiceViewSet):
    """Plain records that `remove(actor, instance)` also deletes."""

    remove: Callable[..., Any]

    def perform_destroy(self, instance: Any) -> None:
        self.remove(actor_of(self.request), instance)
