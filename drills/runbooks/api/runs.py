from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from drills.runbooks.core.steps import Guards, Step
from drills.runbooks.models import Action, Evidence, Prompt, Run
from drills.runbooks.services import control, failed_rollbacks
from drills.telemetry.api import samples_response, samples_schema
from fabricops.accounts.models import Role
from fabricops.common.errors import FabricOpsError
from fabricops.web.api import ReasonSerializer, UsernameField, actor_of, validated
from fabricops.web.schema import StructField

MAX_ABORT_REASON = 2000


class ActionSerializer(serializers.ModelSerializer):
    title = serializers.CharField(source="step.title")
    targets = StructField(list[str], source="step.targets")
    undo_instruction = serializers.CharField(source="step.undo_instruction")
    awaits_a_person = serializers.BooleanField(
        help_text="It counts as out until someone says that it is restored."
    )
    restored_by = UsernameField(read_only=True, allow_null=True)

    class Meta:
        model = Action
        fields = [
            "id",
            "step_index",
            "title",
            "targets",
            "state",
            "detail",
            "intended_at",
            "applied_at",
            "undone_at",
            "undo_instruction",
            "awaits_a_person",
            "restored_by",
        ]


class PromptSerializer(serializers.ModelSerializer):
    answered_by = UsernameField(read_only=True, allow_null=True)
    to_record = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Prompt
        fields = [
            "id",
            "purpose",
            "text",
            "team",
            "opened_at",
            "closed_at",
            "answer",
            "answered_by",
            "done_at",
            "note",
            "to_record",
        ]


class EvidenceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Evidence
        fields = ["kind", "title", "at", "ok", "provenance", "proves", "detail", "data"]


class RunSerializer(serializers.ModelSerializer):
    started_by = UsernameField(read_only=True)
    rollback_owner = UsernameField(read_only=True)
    decision_owner = UsernameField(read_only=True)
    steps = StructField(list[Step])
    guards = StructField(Guards)
    actions = ActionSerializer(many=True)
    prompts = PromptSerializer(many=True)
    evidence = EvidenceSerializer(many=True)

    class Meta:
        model = Run
        fields = [
            "id",
            "title",
            "fabric",
            "revision",
            "simulated",
            "state",
            "cursor",
            "hold_reason",
            "hold_requested",
            "may_overrun",
            "abort_requested_at",
            "abort_reason",
            "baseline",
            "started_by",
            "rollback_owner",
            "decision_owner",
            "started_at",
            "reverse_by",
            "ends_by",
            "finished_at",
            "steps",
            "guards",
            "rollback_steps",
            "actions",
            "prompts",
            "evidence",
        ]


class AbortSerializer(serializers.Serializer):
    reason = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text=f"The first {MAX_ABORT_REASON:,} characters are kept.",
    )


def _abort_reason(request: Request) -> str:
    """Nothing that is wrong with the reason may stop an abort."""
    try:
        return validated(AbortSerializer, request.data).get("reason", "")[:MAX_ABORT_REASON]
    except (APIException, FabricOpsError):
        return ""


class AddedStepSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=2000)


class RollbackNoteSerializer(serializers.Serializer):
    note = serializers.CharField(max_length=4000, help_text="What you did, and what you saw.")


class RestoredSerializer(RollbackNoteSerializer):
    action = serializers.IntegerField(min_value=1, max_value=2**62)


class AnswerSerializer(serializers.Serializer):
    prompt = serializers.IntegerField(min_value=1, max_value=2**62)
    answer = serializers.ChoiceField(
        Prompt.Answer.choices, help_text="At a decision, `done` is go on."
    )
    note = serializers.CharField(
        max_length=4000, required=False, allow_blank=True, help_text="What was read back."
    )
    done_at = serializers.DateTimeField(required=False)
    recorded = serializers.DictField(
        child=serializers.CharField(max_length=200),
        required=False,
        help_text="By each label in `to_record`.",
    )


class RunViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Run.objects.select_related(
        "started_by", "rollback_owner", "decision_owner"
    ).prefetch_related(
        "actions__outage", "actions__restored_by", "evidence", "prompts__answered_by"
    )
    serializer_class = RunSerializer
    filterset_fields = ["fabric", "state", "simulated"]
    write_role = Role.OPERATOR

    def _after(self, service: Any, **arguments: Any) -> Response:
        service(actor_of(self.request), self.get_object(), **arguments)
        return Response(RunSerializer(self.get_object()).data)

    @extend_schema(request=AbortSerializer)
    @action(detail=True, methods=["post"])
    def abort(self, request: Request, pk: str) -> Response:
        """Stop, undo what is out, and check the recovery."""
        return self._after(control.abort, reason=_abort_reason(request))

    @extend_schema(request=ReasonSerializer)
    @action(detail=True, methods=["post"], url_path="abort-reason")
    def abort_reason(self, request: Request, pk: str) -> Response:
        """Say afterwards why it was aborted. It is kept as the event `run.abort_explained`."""
        return self._after(control.explain_abort, **validated(ReasonSerializer, request.data))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def hold(self, request: Request, pk: str) -> Response:
        """Start no further step. Guards still watch."""
        return self._after(control.hold)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        return self._after(control.resume)

    @extend_schema(request=ReasonSerializer)
    @action(detail=True, methods=["post"], url_path="go-on")
    def go_on(self, request: Request, pk: str) -> Response:
        """The decision owner lets the run pass the last safe time to reverse."""
        return self._after(control.allow_overrun, **validated(ReasonSerializer, request.data))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def acknowledge(self, request: Request, pk: str) -> Response:
        """Record that the alarm has reached whoever is on call."""
        return self._after(control.acknowledge)

    @extend_schema(request=RollbackNoteSerializer)
    @action(detail=True, methods=["post"], url_path="acknowledge-rollback")
    def acknowledge_rollback(self, request: Request, pk: str) -> Response:
        """Take over a failed rollback. The run ends, and its targets count as out until they are back."""
        return self._after(
            failed_rollbacks.acknowledge_rollback, **validated(RollbackNoteSerializer, request.data)
        )

    @extend_schema(request=RestoredSerializer)
    @action(detail=True, methods=["post"])
    def restored(self, request: Request, pk: str) -> Response:
        """Say that the targets of an action that `awaits_a_person` are in service."""
        values = validated(RestoredSerializer, request.data)
        restored = get_object_or_404(self.get_object().actions, pk=values["action"])
        failed_rollbacks.confirm_restored(actor_of(request), restored, values["note"])
        return Response(RunSerializer(self.get_object()).data)

    @extend_schema(request=AddedStepSerializer)
    @action(detail=True, methods=["post"], url_path="add-step")
    def add_step(self, request: Request, pk: str) -> Response:
        """Record a step that had to be done, and that the runbook lacks."""
        return self._after(control.note_added_step, **validated(AddedStepSerializer, request.data))

    @extend_schema(request=AnswerSerializer)
    @action(detail=True, methods=["post"], write_role=Role.VIEWER)
    def answer(self, request: Request, pk: str) -> Response:
        """Answer an open prompt: a manual step, a check, a decision or a handoff."""
        values = validated(AnswerSerializer, request.data)
        prompt = get_object_or_404(self.get_object().prompts, pk=values.pop("prompt"))
        control.answer_prompt(actor_of(request), prompt, **values)
        return Response(RunSerializer(self.get_object()).data)

    @samples_schema
    @action(detail=True)
    def samples(self, request: Request, pk: str) -> Response:
        return samples_response(self.get_object().throughput)
