from datetime import date

import django_filters
from django import forms
from django.db.models import QuerySet

from drills.changes.models import Change, Template


class ChangeFilter(django_filters.FilterSet):
    q = django_filters.CharFilter("title", lookup_expr="icontains", label="Title")
    day = django_filters.DateFilter(
        method="open_on", label="Window on", widget=forms.DateInput({"type": "date"})
    )

    class Meta:
        model = Change
        fields = ["q", "fabric", "state", "kind", "risk", "outcome", "external_id", "day"]

    def open_on(self, changes: QuerySet[Change], name: str, day: date) -> QuerySet[Change]:
        return changes.filter(window_start__date__lte=day, window_end__date__gte=day)


class TemplateFilter(django_filters.FilterSet):
    q = django_filters.CharFilter("name", lookup_expr="icontains", label="Name")

    class Meta:
        model = Template
        fields = ["q", "fabric"]
