from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from fabricops.accounts.models import Role
from fabricops.common.masking import without_programs
from fabricops.common.secrets import PREFIX
from fabricops.web.api import DeletableViewSet, actor_of, validated
from topology.api.imports import FilesSerializer
from topology.models import LiveSource
from topology.models.sources import validate_netbox_address
from topology.services import source_reads, sources
from topology.services.fabrics import find_fabric

STATE = ["due_at", "read_at", "error"]


class LiveSourceSerializer(serializers.ModelSerializer):
    settings = serializers.DictField(
        required=False, help_text="Those of its kind. Only an admin is shown a command."
    )
    error = serializers.CharField(read_only=True, help_text="Empty if the last attempt worked.")
    is_overdue = serializers.BooleanField(read_only=True)

    class Meta:
        model = LiveSource
        fields = [
            *("id", "name", "fabric", "kind", "settings", "every_s", "paused", *STATE),
            *("outcome", "is_overdue", "summary", "failed_at", "last_error", "routes"),
        ]
        # The service checks the name, also where no fabric is given.
        validators: list[Any] = []
        extra_kwargs = {"fabric": {"required": False}}

    def to_representation(self, instance: LiveSource) -> dict[str, Any]:
        shown, request = super().to_representation(instance), self.context.get("request")
        if not (request and request.user.is_admin):
            shown["settings"] = without_programs(shown["settings"])
        return shown


class SourceViewSet(DeletableViewSet):
    filterset_fields = ["fabric"]
    write_role = Role.ADMIN
    save = staticmethod(sources.save_source)
    remove = staticmethod(sources.remove_source)

    def reply(self, source: LiveSource, status: int = 200) -> Response:
        return Response(self.get_serializer(source).data, status=status)


class LiveSourceViewSet(SourceViewSet):
    """What keeps fabrics current. Only an admin may set one; saving it starts a read."""

    queryset = LiveSource.objects.all()
    serializer_class = LiveSourceSerializer
    filterset_fields = ["fabric", "kind"]

    @extend_schema(request=None, responses={202: LiveSourceSerializer})
    @action(detail=True, methods=["post"], write_role=Role.OPERATOR)
    def read(self, request: Request, pk: str) -> Response:
        """Test it now. The read is over when `due_at` is null or in the future."""
        return self.reply(sources.request_read(actor_of(request), self.get_object()), 202)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], write_role=Role.OPERATOR)
    def pause(self, request: Request, pk: str) -> Response:
        """Stop reading it. Answers then no longer wait for it."""
        return self.reply(sources.set_paused(actor_of(request), self.get_object(), True))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], write_role=Role.OPERATOR)
    def resume(self, request: Request, pk: str) -> Response:
        """Read it again, at once."""
        return self.reply(sources.set_paused(actor_of(request), self.get_object(), False))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], write_role=Role.OPERATOR, url_path="accept-loss")
    def accept_loss(self, request: Request, pk: str) -> Response:
        """Say that what a partial read lacked is really gone. The next read is taken as whole."""
        return self.reply(sources.accept_loss(actor_of(request), self.get_object()))


class MinutesField(serializers.IntegerField):
    def to_representation(self, value: int) -> int:
        return round(value / 60)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        minutes = super().run_validation(data)
        return minutes and 60 * minutes


class NetBoxSourceSerializer(serializers.ModelSerializer):
    url = serializers.CharField(
        source="settings.url", max_length=500, validators=[validate_netbox_address]
    )
    token_variable = serializers.RegexField(
        rf"^{PREFIX}\w+$", source="settings.token_variable", max_length=100
    )
    site = serializers.SlugField(
        source="settings.site", max_length=100, required=False, allow_blank=True
    )
    tag = serializers.SlugField(
        source="settings.tag", max_length=100, required=False, allow_blank=True
    )
    every_minutes = MinutesField(
        source="every_s", min_value=5, max_value=525_600, allow_null=True, default=None
    )
    error = serializers.CharField(read_only=True)

    class Meta:
        model = LiveSource
        fields = [
            "id",
            "name",
            "fabric",
            "url",
            "token_variable",
            "site",
            "tag",
            "every_minutes",
            *STATE,
        ]
        validators: list[Any] = []
        extra_kwargs = {"fabric": {"required": False}}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        stored = self.instance.settings if isinstance(self.instance, LiveSource) else {}
        return {**attrs, "kind": "netbox", "settings": stored | attrs.get("settings", {})}


class NetBoxSourceViewSet(SourceViewSet):
    """The live sources that read NetBox, with their settings as fields."""

    queryset = LiveSource.objects.filter(kind="netbox")
    serializer_class = NetBoxSourceSerializer

    @extend_schema(request=None, responses={202: NetBoxSourceSerializer})
    @action(detail=True, methods=["post"], write_role=Role.OPERATOR)
    def read(self, request: Request, pk: str) -> Response:
        """Read it now. The read is over when `due_at` is null or in the future."""
        return self.reply(sources.request_read(actor_of(request), self.get_object()), 202)


class PushView(APIView):
    @extend_schema(
        operation_id="fabrics_push_create",
        parameters=[OpenApiParameter("fabric", str, "path", description="Its name or id.")],
        request=FilesSerializer,
        responses=LiveSourceSerializer,
    )
    def post(self, request: Request, fabric: str) -> Response:
        """Send a capture as a live source does. One that is partial, or of another fabric, is refused."""
        found = find_fabric(fabric)
        if found is None:
            raise NotFound(
                f"There is no fabric '{fabric[:100]}'. Import its first capture on the Fabrics page."
            )
        source = source_reads.take_push(
            actor_of(request), found, **validated(FilesSerializer, request.data)
        )
        return Response(LiveSourceSerializer(source).data)
