import msgspec
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from fabricops.accounts.models import Role
from fabricops.server import restore_hold
from fabricops.web.api import actor_of
from fabricops.web.schema import struct_schema


class RestoreView(APIView):
    @extend_schema(responses={200: struct_schema(restore_hold.Hold)})
    def get(self, request: Request) -> Response:
        """Whether a restored backup awaits an admin's confirmation, and what waits for it."""
        return Response(msgspec.to_builtins(restore_hold.describe()))


class ConfirmRestoreView(APIView):
    write_role = Role.ADMIN

    @extend_schema(request=None, responses={200: struct_schema(restore_hold.Hold)})
    def post(self, request: Request) -> Response:
        """Let the restored site act on real devices and other systems. First cancel changes that have run since."""
        restore_hold.confirm(actor_of(request))
        return Response(msgspec.to_builtins(restore_hold.describe()))


urlpatterns = [
    path("restore/", RestoreView.as_view(), name="restore"),
    path("restore/confirm/", ConfirmRestoreView.as_view(), name="restore-confirm"),
]
