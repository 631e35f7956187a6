from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.tickets.filters import DeliveryFilter
from drills.tickets.forms import CHANNEL_FIELDS, WEBHOOK_FIELDS
from drills.tickets.models import Attempt, Channel, Delivery, Topic, Webhook
from drills.tickets.services import deliveries, notices, webhooks
from fabricops.accounts.models import Role, Team
from fabricops.web.api import DeletableViewSet, NamesListField, SecretField, UsernameField, actor_of

WEBHOOK_EXAMPLE = OpenApiExample(
    "Changes and the ends of runs",
    value={
        "name": "pipeline",
        "url": "https://hooks.example.com/fabricops",
        "events": ["change.*", "run.finished"],
    },
    request_only=True,
)


class WebhookSerializer(serializers.ModelSerializer):
    events = NamesListField(
        max_length=100, help_text="Actions or patterns, such as change.*. Empty means all."
    )
    secret = SecretField()

    class Meta:
        model = Webhook
        fields = ["id", *WEBHOOK_FIELDS, "secret"]


@extend_schema_view(create=extend_schema(examples=[WEBHOOK_EXAMPLE]))
class WebhookViewSet(DeletableViewSet):
    """Only admins see these, since an address may hold a secret."""

    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer
    filterset_fields = ["name", "is_active"]
    read_role = write_role = Role.ADMIN
    save = staticmethod(webhooks.save_webhook)
    remove = staticmethod(webhooks.delete_destination)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def rotate(self, request: Request, pk: str) -> Response:
        """Make a new secret. The old one signs too, for 24 hours."""
        return Response(
            WebhookSerializer(webhooks.rotate_secret(actor_of(request), self.get_object())).data
        )


class ChannelSerializer(serializers.ModelSerializer):
    topics = NamesListField(
        child=serializers.ChoiceField(Topic.choices), help_text="Empty means all."
    )
    team = serializers.SlugRelatedField(
        slug_field="name", queryset=Team.objects.all(), required=False, allow_null=True
    )

    class Meta:
        model = Channel
        fields = ["id", *CHANNEL_FIELDS]


class ChannelViewSet(DeletableViewSet):
    queryset = Channel.objects.select_related("team")
    serializer_class = ChannelSerializer
    read_role = write_role = Role.ADMIN
    save = staticmethod(notices.save_channel)
    remove = staticmethod(webhooks.delete_destination)


class AttemptSerializer(serializers.ModelSerializer):
    class Meta:
        model = Attempt
        fields = ["at", "status", "error"]


class DeliverySerializer(serializers.ModelSerializer):
    action = serializers.CharField(source="event.action")
    recipient = UsernameField(read_only=True, allow_null=True)
    due_at = serializers.DateTimeField(allow_null=True, required=False)
    attempts = AttemptSerializer(many=True)

    class Meta:
        model = Delivery
        fields = [
            "id",
            "event",
            "action",
            "webhook",
            "channel",
            "recipient",
            "state",
            "due_at",
            "body",
            "attempts",
        ]


class DeliveryViewSet(viewsets.ReadOnlyModelViewSet):
    """The log of webhooks, chat messages and e-mails, newest first."""

    queryset = deliveries.delivery_log()
    serializer_class = DeliverySerializer
    filterset_class = DeliveryFilter
    read_role = write_role = Role.ADMIN

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def replay(self, request: Request, pk: str) -> Response:
        """Send it again, with the same `webhook-id`."""
        return Response(
            DeliverySerializer(deliveries.replay(actor_of(request), self.get_object())).data
        )
