import django_filters

from drills.exercises.models import Drill
from topology.models import Fabric


class DrillFilter(django_filters.FilterSet):
    q = django_filters.CharFilter("change__title", lookup_expr="icontains", label="Title")
    fabric = django_filters.ModelChoiceFilter(
        "change__fabric", queryset=Fabric.objects.all(), label="Fabric"
    )

    class Meta:
        model = Drill
        fields = ["q", "fabric", "verdict"]
