from datetime import MAXYEAR, MINYEAR, datetime

import django_filters
from django.core.exceptions import ValidationError

from fabricops.audit.models import Event
from fabricops.web.forms import MinuteInput


def _check_year(moment: datetime) -> None:
    """The first and the last year that Python knows may overflow on the way to UTC."""
    if moment.year in (MINYEAR, MAXYEAR):
        raise ValidationError("Check the year.")


def _time_filter(lookup: str, label: str) -> django_filters.Filter:
    return django_filters.IsoDateTimeFilter(
        "at", lookup, label=label, widget=MinuteInput, validators=[_check_year]
    )


class EventFilter(django_filters.FilterSet):
    actor = django_filters.CharFilter("actor_name", label="Who")
    action = django_filters.CharFilter(lookup_expr="startswith", label="Action")
    q = django_filters.CharFilter("summary", lookup_expr="icontains", label="Text")
    since = _time_filter("gte", "From")
    until = _time_filter("lt", "Before")

    class Meta:
        model = Event
        fields = ["q", "actor", "action", "subject_type", "subject_id", "since", "until"]
