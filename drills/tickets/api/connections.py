from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_view
from rest_framework import mixins, serializers, views, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.changes.models import Change
from drills.tickets.core.workflow import PARTS
from drills.tickets.forms import CONNECTION_FIELDS
from drills.tickets.models import Connection, Identity, Ticket
from drills.tickets.services import connections, linking
from fabricops.accounts.models import Role
from fabricops.common.errors import InputError
from fabricops.web.api import DeletableViewSet, ServiceViewSet, UsernameField, actor_of

CONNECTION_EXAMPLE = OpenApiExample(
    "ServiceNow",
    request_only=True,
    value={
        "name": "servicenow",
        "kind": "servicenow",
        "url": "https://servicenow.example.com",
        "username": "fabricops",
        "token_variable": "FABRICOPS_TOKEN_SERVICENOW",
        "project": "Network",
    },
)


class ConnectionSerializer(serializers.ModelSerializer):
    states = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="The ticket's state for each of a change's, where it differs from the default.",
    )
    plan_fields = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text=f"The ticket's field for any of {', '.join(PARTS)}. An empty name writes none.",
    )
    risks = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="What the ticket's risk field holds for low, medium and high, where it differs from the default.",
    )
    account = UsernameField(read_only=True)

    class Meta:
        model = Connection
        fields = ["id", *CONNECTION_FIELDS, "account"]
        # The service validates it, with its own message.
        extra_kwargs: dict[str, Any] = {"is_automatic": {"validators": []}}


@extend_schema_view(create=extend_schema(examples=[CONNECTION_EXAMPLE]))
class ConnectionViewSet(ServiceViewSet):
    queryset = Connection.objects.select_related("account")
    serializer_class = ConnectionSerializer
    filterset_fields = ["name", "kind"]
    write_role = Role.ADMIN
    save = staticmethod(connections.save_connection)


def connection_field() -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField(slug_field="name", queryset=Connection.objects.all())


class IdentitySerializer(serializers.ModelSerializer):
    connection = connection_field()
    user = UsernameField()

    class Meta:
        model = Identity
        fields = ["id", "connection", "external_name", "user"]


class IdentityViewSet(DeletableViewSet):
    """Who a person in a ticket system is here."""

    queryset = Identity.objects.select_related("connection", "user")
    serializer_class = IdentitySerializer
    filterset_fields = ["connection"]
    write_role = Role.ADMIN
    save = staticmethod(connections.save_identity)
    remove = staticmethod(connections.delete_identity)


class TicketSerializer(serializers.ModelSerializer):
    change = serializers.PrimaryKeyRelatedField(queryset=Change.objects.all())
    connection = connection_field()
    key = serializers.CharField(
        max_length=100, required=False, allow_blank=True, help_text="Empty creates a ticket."
    )
    url = serializers.CharField(read_only=True)
    remote_state_name = serializers.CharField(
        read_only=True, help_text="Such as Scheduled, where `remote_state` is -2."
    )
    is_confirmed = serializers.BooleanField(
        required=False,
        help_text="Until then it is only read. Send true only for a key that nobody typed.",
    )

    class Meta:
        model = Ticket
        fields = [
            *(
                "id",
                "change",
                "connection",
                "key",
                "url",
                "is_confirmed",
                "title",
                "objection",
                "read_at",
            ),
            *("remote_state", "remote_state_name", "asked_hash", "attached_digest"),
            *("synced_at", "warning", "error", "failing_since"),
        ]
        validators: list[Any] = []


class TicketViewSet(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    """The link of a change to its ticket. Deleting one leaves the ticket itself as it is."""

    queryset = Ticket.objects.select_related("connection")
    serializer_class = TicketSerializer
    filterset_fields = ["change", "connection", "key"]
    write_role = Role.OPERATOR

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = linking.link(actor_of(self.request), **serializer.validated_data)

    def perform_destroy(self, instance: Any) -> None:
        linking.unlink(actor_of(self.request), instance)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: str) -> Response:
        """Say that the ticket with this `title` is the change's. Nothing is written to it before."""
        return Response(
            TicketSerializer(linking.confirm(actor_of(request), self.get_object())).data
        )

    @extend_schema(request=None, responses={202: TicketSerializer})
    @action(detail=True, methods=["post"])
    def sync(self, request: Request, pk: str) -> Response:
        """Have the ticket read now, and not at the next poll."""
        return Response(
            TicketSerializer(linking.sync_soon(actor_of(request), self.get_object())).data,
            status=202,
        )


class CallbackView(views.APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(request={"application/json": {"type": "object"}}, responses={202: None}, auth=[])
    def post(self, request: Request, pk: int) -> Response:
        """For the ticket system: read this ticket now.

        It takes no token, but the connection's callback secret: as `X-Hub-Signature`, or as `Authorization: Bearer`.
        """
        body = request.stream.read(connections.MAX_CALLBACK_BYTES + 1) if request.stream else b""
        if len(body) > connections.MAX_CALLBACK_BYTES:
            raise InputError(
                f"A callback has at most {connections.MAX_CALLBACK_BYTES // 2**20} MiB."
            )
        connections.take_callback(
            Connection.objects.filter(pk=pk, is_active=True).first(), request.headers, body
        )
        return Response(status=202)
