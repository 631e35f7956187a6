from collections.abc import Iterator
from typing import Any

import msgspec
from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from drills.changes.core.schedule import MAX_WINDOWS
from drills.changes.forms.windows import PausesField
from drills.changes.models import Change
from drills.changes.models.plans import NAME_LIST_FIELDS, SHARE_FIELDS
from drills.changes.models.tuning import SETTINGS
from drills.changes.services.everyday import EverydayJob
from drills.changes.services.planning import WRITABLE_COLUMNS, confirmed_ticket
from drills.runbooks.core.signals import ROLES
from drills.runbooks.models import Runbook
from drills.runbooks.services.connectors import connector_names
from fabricops.accounts.models import Role, User
from fabricops.common.units import format_share
from fabricops.web.forms import MinuteInput, NamesField, ShareField
from topology.models import Fabric

TIMING = [
    "step_s",
    "baseline_s",
    "observe_s",
    "settle_timeout_s",
    "abort_after_s",
    "stale_after_s",
    "hold_s",
]
STABILITY = [
    "band_share",
    "band_sigmas",
    "min_level",
    "max_band_share",
    "min_samples",
    "max_gap_steps",
]
TUNING = TIMING + STABILITY
JOBS = ["affected_hosts", "cordon_driver", "sacrificial_jobs", "allowed_jobs"]
EXCEPTIONS = ["related_to", "extra_classes", "class_exception"]
THROUGHPUT = ["source", "query", "freshness_query", "baseline"]
SIGNALS = [
    *(f"signal-{role}" for role in ROLES),
    "step_time_limit",
    "errors_limit",
    "expected_alarms",
    "guard_rules",
]
OWNERS = ["window_start", "window_end", "rollback_owner", "decision_owner"]

# Each section's title, whether it starts open, and its fields.
Sections = list[tuple[str, bool, list[str]]]
CHANGE_SECTIONS: Sections = [
    (
        "What and why",
        True,
        [
            "title",
            "change_class",
            "kind",
            "driver",
            "runbook",
            "arguments",
            "external_id",
            "hypothesis",
        ],
    ),
    (
        "Scope and waves",
        True,
        [
            "targets",
            "target_version",
            "floor",
            "reserve",
            "minutes_per_device",
            "decisions",
            "canary",
        ],
    ),
    ("The work", True, ["prechecks", "work", "success_measures"]),
    (
        "Abort and rollback",
        True,
        ["abort_below", "rollback_minutes", "abort_conditions", "rollback_steps"],
    ),
    ("Hosts and jobs", True, JOBS),
    ("When and who", True, [*OWNERS, "pauses"]),
    ("Throughput of a real run", True, THROUGHPUT),
    ("More signals", False, SIGNALS),
    ("Exceptions", False, EXCEPTIONS),
    ("Timing and stability", False, TUNING),
]
DRILL_SECTIONS: Sections = [
    (
        "The drill",
        True,
        [
            "title",
            "targets",
            "driver",
            "runbook",
            "arguments",
            "hypothesis",
            "abort_below",
            "floor",
        ],
    ),
    ("Hosts and jobs", True, JOBS),
    ("When and who", True, OWNERS),
    ("Throughput of a real run", True, THROUGHPUT),
    (
        "Checks and rollback",
        False,
        ["prechecks", "success_measures", "abort_conditions", "rollback_steps", "rollback_minutes"],
    ),
    ("More signals, and what must be back afterwards", False, [*SIGNALS, "unchecked"]),
    ("Exceptions", False, ["change_class", "reserve", "external_id", *EXCEPTIONS]),
    ("Timing and stability", False, TUNING),
]


def connector_choices(fabric: Fabric) -> list[tuple[str, str]]:
    return [(name, f"For real, through {name}") for name in connector_names(fabric)]


def runbooks_for(purpose: str, chosen: Runbook | int | None = None) -> QuerySet[Runbook]:
    """The newest of each, and the version that is chosen already."""
    fitting = [
        runbook.pk for runbook in Runbook.objects.newest() if runbook.definition.purpose == purpose
    ]
    return Runbook.objects.filter(pk__in=[*fitting, getattr(chosen, "pk", chosen)])


class ArgumentsField(forms.CharField):
    def __init__(self) -> None:
        about = "If the runbook asks for any: one on each line, as in image = os-3.12.img"
        super().__init__(
            required=False, max_length=10_000, widget=forms.Textarea({"rows": 2}), help_text=about
        )

    def prepare_value(self, value: Any) -> Any:
        return (
            "\n".join(f"{name} = {each}" for name, each in value.items())
            if isinstance(value, dict)
            else value
        )

    def clean(self, value: Any) -> dict[str, str]:
        arguments = {}
        for line in filter(str.strip, super().clean(value).splitlines()):
            name, equals, text = (part.strip() for part in line.partition("="))
            if not equals or name in arguments:
                raise forms.ValidationError("Give each argument once, as in image = os-3.12.img")
            arguments[name] = text
        return arguments


class ShortPlanForm(forms.Form):
    """What, when and a ticket."""

    FURTHER_IN = ("title", "work", "runbook", "arguments", "driver")

    targets = NamesField()
    target_version = forms.CharField(
        max_length=100,
        required=False,
        help_text="As the switches show it. Those that run it already are skipped.",
    )
    window_start = forms.DateTimeField(label="Start", required=False, widget=MinuteInput)
    window_end = forms.DateTimeField(
        label="End",
        required=False,
        widget=MinuteInput,
        help_text="Empty leaves time for the work and its rollback.",
    )
    window_count = forms.IntegerField(
        label="Windows",
        required=False,
        min_value=1,
        max_value=MAX_WINDOWS,
        help_text="One approval covers them all, and the work goes on where it stopped. Empty means one.",
    )
    window_repeats = forms.ChoiceField(
        label="They repeat", required=False, choices=[("weekly", "weekly"), ("daily", "daily")]
    )
    external_id = forms.CharField(label="Ticket", max_length=100, required=False)
    title = forms.CharField(max_length=200, required=False, help_text="Empty takes the runbook's.")
    work = forms.CharField(
        label="The work", max_length=10_000, required=False, widget=forms.Textarea
    )

    def __init__(self, *args: Any, fabric: Fabric, job: EverydayJob, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["targets"].help_text = f"Such as {job.example}"
        self.fields[
            "window_start"
        ].help_text = f"In {timezone.get_current_timezone_name()}. Empty means now."
        self.fields["runbook"] = forms.ModelChoiceField(
            runbooks_for(job.purpose), required=False, empty_label="The one that fits the targets"
        )
        self.fields["arguments"] = ArgumentsField()
        fitting = ("", "Device access that can do it, or else by hand")
        manual = (Change.Driver.MANUAL.value, Change.Driver.MANUAL.label)
        self.fields["driver"] = forms.ChoiceField(
            label="Run it as", required=False, choices=[fitting, manual, *connector_choices(fabric)]
        )
        if job.purpose == Change.Purpose.DRILL:
            del self.fields["work"]
        if job.change_class != "firmware":
            del (
                self.fields["target_version"],
                self.fields["window_count"],
                self.fields["window_repeats"],
            )

    def first_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.FURTHER_IN]

    def further_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.FURTHER_IN]


class PlanForm(forms.ModelForm):
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)
    pauses = PausesField()
    arguments = ArgumentsField()

    class Meta:
        model = Change
        fields = [name for name in WRITABLE_COLUMNS if name != "signals"]
        help_texts = {"sacrificial_jobs": "The jobs that may be killed, if their owners agree."}
        field_classes = {
            **dict.fromkeys(SHARE_FIELDS, ShareField),
            **dict.fromkeys(NAME_LIST_FIELDS, NamesField),
        }
        widgets = {
            "window_start": MinuteInput,
            "window_end": MinuteInput,
            "related_to": forms.NumberInput,
        }

    def __init__(self, *args: Any, fabric: Fabric, is_drill: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, setting in SETTINGS.items():
            self.fields[name] = setting.formfield(
                **({"form_class": ShareField} if name in SHARE_FIELDS else {})
            )
            self.initial.setdefault(name, getattr(self.instance, name))
        self.layout = DRILL_SECTIONS if is_drill else CHANGE_SECTIONS
        shown = {"version", *(name for _, _, names in self.layout for name in names)}
        self.fields = {name: field for name, field in self.fields.items() if name in shown}
        fields: dict[str, Any] = self.fields
        self._offer_connectors_and_runbooks(fabric, "drill" if is_drill else "maintenance")
        for role, about in ROLES.items():
            fields[f"signal-{role}"] = forms.CharField(
                label=about.label, help_text=about.help_text, required=False
            )
            self.initial[f"signal-{role}"] = self.initial.get("signals", self.instance.signals).get(
                role
            )
        operators = User.objects.filter(is_active=True, is_service=False).exclude(role=Role.VIEWER)
        fields["rollback_owner"].queryset = fields["decision_owner"].queryset = operators
        fields["baseline"].queryset = (
            fabric.baselines.filter(retired_at=None).select_related("series").defer("distributions")
        )
        fields["source"].queryset = fields["source"].queryset.filter(retired_at=None)
        self._offer_proposal_and_rules(fabric)
        fields["window_start"].help_text = f"In {timezone.get_current_timezone_name()}."
        if self.instance.pk and confirmed_ticket(self.instance):
            # A form that was opened before the ticket was confirmed then keeps it too.
            fields["external_id"].disabled = True
            fields[
                "external_id"
            ].help_text = "It is confirmed. To name another, unlink it on the change's page."
        if "kind" in fields and not self.instance.template_id:
            fields["kind"].choices = [
                choice for choice in Change.Kind.choices if choice[0] != Change.Kind.STANDARD
            ]

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.pop("use_proposal", False) and self.proposal:
            self.cleaned_data |= msgspec.structs.asdict(self.proposal)
        queries = {role: self.cleaned_data.pop(f"signal-{role}", "") for role in ROLES}
        return {
            **self.cleaned_data,
            "signals": {role: query for role, query in queries.items() if query},
        }

    def _offer_proposal_and_rules(self, fabric: Fabric) -> None:
        names = ", ".join(fabric.rules.values_list("name", flat=True))
        guards = self.fields["guard_rules"]
        guards.help_text = (
            f"They abort the run if they fire, or have no data. Rules: {names or 'none'}."
        )
        self.proposal = proposal = self.instance.proposal
        if proposal:
            about = (
                f"Abort under {format_share(proposal.abort_below)} for {proposal.abort_after_s:g} s; stable within "
                f"{format_share(proposal.band_share)}. It replaces what is typed for those three."
            )
            label = "Use the baseline's proposal"
            self.fields["use_proposal"] = forms.BooleanField(
                label=label, help_text=about, required=False
            )
            self.layout = [
                (title, is_open, [*shown, "use_proposal"] if "abort_below" in shown else shown)
                for title, is_open, shown in self.layout
            ]

    def _offer_connectors_and_runbooks(self, fabric: Fabric, purpose: str) -> None:
        connectors = connector_choices(fabric)
        self.fields["driver"] = forms.ChoiceField(
            label="Run it as", initial="manual", choices=[*Change.Driver.choices, *connectors]
        )
        self.fields["cordon_driver"] = forms.ChoiceField(
            label="Cordon hosts", choices=[("", "By hand"), *connectors], required=False
        )
        offered = runbooks_for(purpose, self.initial.get("runbook"))
        self.fields["runbook"] = forms.ModelChoiceField(
            offered, required=False, empty_label="The default"
        )

    def sections(self) -> Iterator[tuple[str, bool, list[forms.BoundField]]]:
        for title, is_open, names in self.layout:
            yield (
                title,
                is_open or any(name in self.errors for name in names),
                [self[name] for name in names],
            )
