from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.telemetry.core.alertmanager import AlertNotification, Matcher, read_notification
from drills.telemetry.models import Alert, Alertmanager, Silence
from drills.telemetry.services.alerts import end_alert, receive_alerts
from drills.telemetry.services.silences import (
    MAX_SILENCE_HOURS,
    remove_silence,
    save_alertmanager,
    silence_alert,
)
from fabricops.accounts.authentication import BearerAuthentication
from fabricops.accounts.models import Role
from fabricops.web.api import NamesListField, ReasonSerializer, ServiceViewSet, actor_of, validated
from fabricops.web.schema import StructField, struct_schema


class AlertmanagerSerializer(serializers.ModelSerializer):
    device_labels = NamesListField(
        help_text="The labels that hold a device's name; `instance`, if absent."
    )

    class Meta:
        model = Alertmanager
        fields = [
            "id",
            "name",
            "url",
            "token_variable",
            "fabric",
            "device_labels",
            "name_suffix",
            "port_label",
            "last_error",
        ]


class AlertmanagerViewSet(ServiceViewSet):
    queryset = Alertmanager.objects.all()
    serializer_class = AlertmanagerSerializer
    write_role = Role.ADMIN
    save = staticmethod(save_alertmanager)


class AlertSerializer(serializers.ModelSerializer):
    status = serializers.ChoiceField(["firing", "resolved"])
    labels = StructField(dict[str, str])
    annotations = StructField(dict[str, str])

    class Meta:
        model = Alert
        fields = [
            "id",
            "name",
            "status",
            "labels",
            "annotations",
            "provenance",
            "starts_at",
            "ends_at",
            "received_at",
            "is_silenced",
            "listed_by",
        ]


class SilenceSerializer(serializers.ModelSerializer):
    matchers = StructField(list[Matcher])

    class Meta:
        model = Silence
        fields = [
            "id",
            "alertmanager",
            "origin_url",
            "comment",
            "matchers",
            "state",
            "created_at",
            "ends_at",
            "last_error",
        ]


class SilencesSerializer(serializers.Serializer):
    silences = SilenceSerializer(many=True)


class SilenceRequestSerializer(ReasonSerializer):
    hours = serializers.FloatField(default=2, min_value=0.1, max_value=MAX_SILENCE_HOURS)


class AlertViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Alert.objects.all()
    serializer_class = AlertSerializer
    filterset_fields = {"name": ["exact"], "ends_at": ["isnull"]}

    @extend_schema(
        request={"application/json": struct_schema(AlertNotification)},
        responses=inline_serializer("AlertReceipt", {"changed": serializers.IntegerField()}),
    )
    # Alertmanager retries no 429, so a throttle would lose alerts.
    @action(
        ["post"], detail=False, authentication_classes=[BearerAuthentication], throttle_classes=[]
    )
    def webhook(self, request: Request) -> Response:
        """Alertmanager's webhook receiver. It answers once the alerts are stored."""
        return Response(
            {"changed": receive_alerts(actor_of(request), read_notification(request.body))}
        )

    @extend_schema(request=SilenceRequestSerializer, responses={201: SilencesSerializer})
    @action(["post"], detail=True)
    def silence(self, request: Request, pk: str) -> Response:
        """Silence it by all of its labels, in every Alertmanager."""
        values = validated(SilenceRequestSerializer, request.data)
        silences = silence_alert(actor_of(request), self.get_object(), **values)
        return Response(SilencesSerializer({"silences": silences}).data, status=201)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def end(self, request: Request, pk: str) -> Response:
        """Mark as ended one that no Alertmanager here has listed."""
        return Response(AlertSerializer(end_alert(actor_of(request), self.get_object())).data)


class SilenceViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Silence.objects.all()
    serializer_class = SilenceSerializer
    filterset_fields = ["state", "origin_url"]

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def remove(self, request: Request, pk: str) -> Response:
        """End it before its change does."""
        return Response(
            SilenceSerializer(remove_silence(actor_of(request), self.get_object())).data
        )
