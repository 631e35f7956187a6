from collections.abc import Iterator
from typing import Any

import msgspec
from django import forms
from django.utils import timezone

from drills.changes.models import Change
from drills.changes.models.plans import NAME_LIST_FIELDS, SHARE_FIELDS
from drills.changes.services.planning import WRITABLE_FIELDS
from drills.runbooks.core.signals import ROLES
from drills.runbooks.models import Runbook
from drills.runbooks.services.connectors import connector_names
from fabricops.accounts.models import Role, User
from fabricops.common.units import format_share
from fabricops.web.forms import MinuteInput, NamesField, ShareField
from topology.models import Fabric

TIMING = ["step_s", "baseline_s", "observe_s", "settle_timeout_s", "abort_after_s", "stale_after_s", "hold_s"]
STABILITY = ["band_share", "band_sigmas", "min_level", "max_band_share", "min_samples", "max_gap_steps"]
TUNING = TIMING + STABILITY
JOBS = ["affected_hosts", "cordon_driver", "sacrificial_jobs", "allowed_jobs"]
EXCEPTIONS = ["related_to", "extra_classes", "class_exception"]
THROUGHPUT = ["source", "query", "freshness_query", "baseline"]
SIGNALS = [*(f"signal-{role}" for role in ROLES), "step_time_limit", "errors_limit", "expected_alarms", "guard_rules"]
OWNERS = ["window_start", "window_end", "rollback_owner", "decision_owner"]

# Each section's title, whether it starts open, and its fields.
Sections = list[tuple[str, bool, list[str]]]
CHANGE_SECTIONS: Sections = [
    ("What and why", True, ["title", "change_class", "kind", "driver", "runbook", "external_id", "hypothesis"]),
    (
        "Scope and waves",
        True,
        ["targets", "floor", "reserve", "minutes_per_device", "decisions", "canary"],
    ),
    ("The work", True, ["prechecks", "work", "success_measures"]),
    ("Abort and rollback", True, ["abort_below", "rollback_minutes", "abort_conditions", "rollback_steps"]),
    ("Hosts and jobs", True, JOBS),
    ("When and who", True, OWNERS),
    ("Throughput of a real run", True, THROUGHPUT),
    ("More signals", False, SIGNALS),
    ("Exceptions", False, EXCEPTIONS),
    ("Timing and stability", False, TUNING),
]
DRILL_SECTIONS: Sections = [
    (
        "The drill",
        True,
        ["title", "targets", "driver", "runbook", "hypothesis", "abort_below", "floor"],
    ),
    ("Hosts and jobs", True, JOBS),
    ("When and who", True, OWNERS),
    ("Throughput of a real run", True, THROUGHPUT),
    (
        "Checks and rollback",
        False,
        ["prechecks", "success_measures", "abort_conditions", "rollback_steps", "rollback_minutes"],
    ),
    ("More signals, and the envelope", False, [*SIGNALS, "unchecked"]),
    ("Exceptions", False, ["change_class", "reserve", "external_id", *EXCEPTIONS]),
    ("Timing and stability", False, TUNING),
]


class PlanForm(forms.ModelForm):
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = Change
        fields = [name for name in WRITABLE_FIELDS if name != "signals"]
        field_classes = {**dict.fromkeys(SHARE_FIELDS, ShareField), **dict.fromkeys(NAME_LIST_FIELDS, NamesField)}
        widgets = {"window_start": MinuteInput, "window_end": MinuteInput, "related_to": forms.NumberInput}

    def __init__(self, *args: Any, fabric: Fabric, is_drill: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.layout = DRILL_SECTIONS if is_drill else CHANGE_SECTIONS
        shown = {"version", *(name for _, _, names in self.layout for name in names)}
        self.fields = {name: field for name, field in self.fields.items() if name in shown}
        fields: dict[str, Any] = self.fields
        self._offer_connectors_and_runbooks("drill" if is_drill else "maintenance")
        for role, about in ROLES.items():
            fields[f"signal-{role}"] = forms.CharField(label=about.label, help_text=about.help_text, required=False)
            self.initial[f"signal-{role}"] = self.initial.get("signals", self.instance.signals).get(role)
        operators = User.objects.filter(is_active=True).exclude(role=Role.VIEWER)
        fields["rollback_owner"].queryset = fields["decision_owner"].queryset = operators
        fields["baseline"].queryset = fabric.baselines.select_related("series").defer("distributions")
        self._offer_proposal_and_rules(fabric)
        fields["window_start"].help_text = f"In {timezone.get_current_timezone_name()}."
        if "kind" in fields and not self.instance.template_id:
            fields["kind"].choices = [choice for choice in Change.Kind.choices if choice[0] != Change.Kind.STANDARD]

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.pop("use_proposal", False) and self.proposal:
            self.cleaned_data |= msgspec.structs.asdict(self.proposal)
        queries = {role: self.cleaned_data.pop(f"signal-{role}", "") for role in ROLES}
        return {**self.cleaned_data, "signals": {role: query for role, query in queries.items() if query}}

    def _offer_proposal_and_rules(self, fabric: Fabric) -> None:
        names = ", ".join(fabric.rules.values_list("name", flat=True))
        guards = self.fields["guard_rules"]
        guards.help_text = f"They abort the run if they fire, or have no data. Rules: {names or 'none'}."
        self.proposal = proposal = self.instance.proposal
        if proposal:
            about = (
                f"Abort under {format_share(proposal.abort_below)} for {proposal.abort_after_s:g} s; stable within "
                f"{format_share(proposal.band_share)}. It replaces what is typed for those three."
            )
            label = "Use the baseline's proposal"
            self.fields["use_proposal"] = forms.BooleanField(label=label, help_text=about, required=False)
            self.layout = [
                (title, is_open, [*shown, "use_proposal"] if "abort_below" in shown else shown)
                for title, is_open, shown in self.layout
            ]

    def _offer_connectors_and_runbooks(self, purpose: str) -> None:
        connectors = [(name, f"For real, through {name}") for name in connector_names()]
        self.fields["driver"] = forms.ChoiceField(
            label="Run it as", initial="simulator", choices=[*Change.Driver.choices, *connectors]
        )
        self.fields["cordon_driver"] = forms.ChoiceField(
            label="Cordon hosts", choices=[("", "By hand"), *connectors], required=False
        )
        fitting = [runbook.pk for runbook in Runbook.objects.newest() if runbook.definition.purpose == purpose]
        chosen = self.initial.get("runbook")
        offered = Runbook.objects.filter(pk__in=[*fitting, getattr(chosen, "pk", chosen)])
        self.fields["runbook"] = forms.ModelChoiceField(offered, required=False, empty_label="The default")

    def sections(self) -> Iterator[tuple[str, bool, list[forms.BoundField]]]:
        for title, is_open, names in self.layout:
            yield title, is_open or any(name in self.errors for name in names), [self[name] for name in names]
