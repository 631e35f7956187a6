from typing import Any

from rest_framework import mixins, serializers, viewsets

from fabricops.web.api import DeletableViewSet, actor_of
from topology.filters import FaultFilter, JobFilter
from topology.forms.records import JobForm
from topology.models import Fault, Job
from topology.services import faults, jobs


class FaultSerializer(serializers.ModelSerializer):
    class Meta:
        model = Fault
        fields = [
            "id",
            "fabric",
            "name",
            "gbps",
            "rate_unknown",
            "note",
            "origin",
            "seen_by",
            "unmatched",
            "opened_at",
            "cleared_at",
        ]
        validators: list[Any] = []


class FaultViewSet(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    """What is known to be down or slow. Deleting a fault clears it, and keeps its record."""

    queryset = Fault.objects.all()
    serializer_class = FaultSerializer
    filterset_class = FaultFilter

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = faults.report_fault(
            actor_of(self.request), **serializer.validated_data
        )

    def perform_destroy(self, instance: Fault) -> None:
        faults.clear_fault(actor_of(self.request), instance)


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = [
            "id",
            "fabric",
            *JobForm.Meta.fields,
            "scheduler",
            "started_at",
            "ends_at",
            "ended_at",
        ]
        validators: list[Any] = []


class JobViewSet(DeletableViewSet):
    """Jobs on a fabric. Deleting a job ends it, and keeps its record."""

    queryset = Job.objects.all()
    serializer_class = JobSerializer
    filterset_class = JobFilter
    save = staticmethod(jobs.save_job)
    remove = staticmethod(jobs.end_job)
