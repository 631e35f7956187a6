import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from fabricops.audit.filters import EventFilter
from fabricops.audit.models import Event
from fabricops.audit.sealing import ChainCheck, Feed, check_chain, read_feed
from fabricops.web.api import validated
from fabricops.web.schema import struct_schema


class EventSerializer(serializers.ModelSerializer):
    actor = serializers.CharField(
        source="actor_name", help_text="Empty where FabricOps itself acted."
    )
    data = serializers.JSONField(source="shown_data")  # type: ignore[assignment]

    class Meta:
        model = Event
        fields = ["id", "at", "actor", "action", "subject_type", "subject_id", "summary", "data"]


class FeedQuerySerializer(serializers.Serializer):
    after = serializers.IntegerField(
        default=0, min_value=0, max_value=2**62, help_text="The last `cursor`."
    )
    limit = serializers.IntegerField(default=100, min_value=1, max_value=1000)


class EventViewSet(viewsets.ReadOnlyModelViewSet):
    """The audit log, oldest first."""

    queryset = Event.objects.all()
    serializer_class = EventSerializer
    filterset_class = EventFilter

    @extend_schema(parameters=[FeedQuerySerializer], responses={200: struct_schema(Feed)})
    @action(detail=False)
    def feed(self, request: Request) -> Response:
        """Every event once, in the order of the hash chain. A poller resumes from `cursor` and misses none."""
        return Response(
            msgspec.to_builtins(read_feed(**validated(FeedQuerySerializer, request.query_params)))
        )

    @extend_schema(responses={200: struct_schema(ChainCheck)})
    @action(detail=False)
    def check(self, request: Request) -> Response:
        """Recompute the whole hash chain, as `fabricops checkaudit` does."""
        return Response(msgspec.to_builtins(check_chain()))


router = SimpleRouter()
router.register("events", EventViewSet)
urlpatterns = router.urls
