from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import request_test, save_connector
from drills.runbooks.services.scheduler import request_job_list
from fabricops.accounts.models import Role
from fabricops.common.masking import hidden
from fabricops.web.api import ServiceViewSet, actor_of


class ConnectorSerializer(serializers.ModelSerializer):
    class Meta:
        model = Connector
        fields = [
            "id",
            "name",
            "driver",
            "settings",
            "fabrics",
            "fabric",
            "jobs_read_at",
            "jobs_error",
        ]
        fields += ["is_being_tested", "tested_at", "test_results"]

    def to_representation(self, instance: Connector) -> dict[str, Any]:
        return {**super().to_representation(instance), "settings": hidden(instance.settings)}


class ConnectorViewSet(ServiceViewSet):
    """Drivers with their settings. A value that reads `(hidden)` is kept when it is sent back so."""

    queryset = Connector.objects.prefetch_related("fabrics")
    serializer_class = ConnectorSerializer
    filterset_fields = ["name", "driver"]
    write_role = Role.ADMIN
    save = staticmethod(save_connector)

    @extend_schema(request=None, responses={202: ConnectorSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        """Read through the connector, and change nothing. Look at `test_results` once `is_being_tested` is false."""
        request_test(actor_of(request), self.get_object())
        return Response(self.get_serializer(self.get_object()).data, status=202)

    @extend_schema(request=None, responses={202: ConnectorSerializer})
    @action(detail=True, methods=["post"], url_path="read-jobs", write_role=Role.OPERATOR)
    def read_jobs(self, request: Request, pk: str) -> Response:
        """Read a scheduler's job list now. `jobs_read_at` or `jobs_error` then tells how it went."""
        request_job_list(actor_of(request), self.get_object())
        return Response(self.get_serializer(self.get_object()).data, status=202)
