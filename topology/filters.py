import django_filters
from django import forms

from topology.core.verdict import WORST_FIRST
from topology.models import DomainResult, Fabric, Fault, Job


class FabricFilter(django_filters.FilterSet):
    q = django_filters.CharFilter("name", lookup_expr="icontains", label="Name")

    class Meta:
        model = Fabric
        fields = ["q"]


class DomainFilter(django_filters.FilterSet):
    q = django_filters.CharFilter("label", lookup_expr="icontains", label="Name")
    kind = django_filters.CharFilter(label="Kind", widget=forms.HiddenInput)
    verdict = django_filters.ChoiceFilter(
        "shown_verdict", label="Verdict", choices=[(each, each) for each in WORST_FIRST]
    )

    class Meta:
        model = DomainResult
        fields = ["q", "kind", "verdict"]


class FaultFilter(django_filters.FilterSet):
    open = django_filters.BooleanFilter("cleared_at", lookup_expr="isnull")

    class Meta:
        model = Fault
        fields = ["fabric", "origin", "open"]


class JobFilter(django_filters.FilterSet):
    running = django_filters.BooleanFilter("ended_at", lookup_expr="isnull")

    class Meta:
        model = Job
        fields = ["fabric", "name", "running"]
