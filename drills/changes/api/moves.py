"""What people do to a change. Each route calls one service."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from drills.changes.api import serializers
from drills.changes.models import Review
from drills.changes.services import approval, planning, readings, running
from drills.changes.services.consents import give_consent
from drills.changes.services.recurring import set_recurrence
from drills.runbooks.api.runs import RunSerializer
from fabricops.accounts.models import Role
from fabricops.web.api import ReasonSerializer, actor_of, validated
from fabricops.web.uploads import UploadSerializer
from topology.services.reading import File, Submission


def post(serializer: Any = None, **options: Any) -> Callable[[Any], Any]:
    return lambda method: extend_schema(request=serializer)(
        action(detail=True, methods=["post"], **options)(method)
    )


class ChangeMoves(GenericViewSet):
    @post()
    def replan(self, request: Request, pk: str) -> Response:
        """Plan the waves again for the fabric as it is now. Other waves void the approvals."""
        return self._after(planning.edit_change, values={})

    @post(url_path="read-versions")
    def read_versions(self, request: Request, pk: str) -> Response:
        """Ask the plan's connector what each target runs, and plan again. Other waves void the approvals."""
        return self._after(planning.read_versions)

    @post(serializers.RecurrenceSerializer)
    def recur(self, request: Request, pk: str) -> Response:
        """Have it planned and submitted again and again. Each occurrence needs its own approval."""
        return self._after(set_recurrence, serializers.RecurrenceSerializer)

    @post()
    def submit(self, request: Request, pk: str) -> Response:
        return self._after(approval.submit)

    @post(serializers.ApprovalSerializer)
    def approve(self, request: Request, pk: str) -> Response:
        return self._after(
            approval.review, serializers.ApprovalSerializer, decision=Review.Decision.APPROVE
        )

    @post(serializers.CommentSerializer, url_path="request-changes")
    def request_changes(self, request: Request, pk: str) -> Response:
        return self._after(
            approval.review, serializers.CommentSerializer, decision=Review.Decision.REQUEST_CHANGES
        )

    @post(serializers.CommentSerializer)
    def reject(self, request: Request, pk: str) -> Response:
        return self._after(
            approval.review, serializers.CommentSerializer, decision=Review.Decision.REJECT
        )

    @post(serializers.CommentSerializer)
    def comment(self, request: Request, pk: str) -> Response:
        return self._after(
            approval.review, serializers.CommentSerializer, decision=Review.Decision.COMMENT
        )

    @post(serializers.CommentSerializer, url_path="post-review")
    def post_review(self, request: Request, pk: str) -> Response:
        """Review an emergency change, or one whose template gave its consents, after it has run."""
        return self._after(
            approval.review, serializers.CommentSerializer, decision=Review.Decision.POST_REVIEW
        )

    @post(serializers.GrantOverrideSerializer)
    def override(self, request: Request, pk: str) -> Response:
        return self._after(approval.override, serializers.GrantOverrideSerializer)

    @post(serializers.ConsentSerializer, write_role=Role.VIEWER)
    def consent(self, request: Request, pk: str) -> Response:
        """Agree to the end of a job that you own, or as an approver to an action that cannot be undone."""
        return self._after(give_consent, serializers.ConsentSerializer)

    @post(ReasonSerializer)
    def cancel(self, request: Request, pk: str) -> Response:
        return self._after(approval.cancel, ReasonSerializer)

    @post(UploadSerializer)
    def capture(self, request: Request, pk: str) -> Response:
        """A capture, or ibqueryerrors' output, from before the first action of real maintenance or after its run."""
        sent = validated(UploadSerializer, request.data)
        return self._after(
            readings.paste_capture, submission=Submission([File(sent["content"], sent["filename"])])
        )

    @post(serializers.CloseSerializer)
    def close(self, request: Request, pk: str) -> Response:
        return self._after(running.close, serializers.CloseSerializer)

    @extend_schema(request=None, responses={201: RunSerializer})
    @action(detail=True, methods=["post"])
    def start(self, request: Request, pk: str) -> Response:
        return Response(
            RunSerializer(running.start(actor_of(request), self.get_object())).data, status=201
        )

    @extend_schema(request=None, responses={201: serializers.ChangeSerializer})
    @action(detail=True, methods=["post"])
    def rehearse(self, request: Request, pk: str) -> Response:
        """Start a simulated copy of a real plan, with no approval. Its `run` is null if the gate did not say go."""
        rehearsal = planning.rehearse(actor_of(request), self.get_object())
        return Response(self.get_serializer(rehearsal).data, status=201)

    def _after(
        self, service: Callable[..., object], body: Any = None, **arguments: Any
    ) -> Response:
        change = self.get_object()
        service(
            actor_of(self.request),
            change,
            **(validated(body, self.request.data) if body else {}),
            **arguments,
        )
        return Response(self.get_serializer(self.get_object()).data)
