"""What an author writes. Every field here is part of the plan's hash.

The hash leaves out empty values, so a field that is added later must default to empty: then old approvals stay valid.
"""

from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from drills.changes.models.tuning import SETTINGS, Tuned, number
from drills.runbooks.core.signals import ROLES
from drills.runbooks.models import Runbook
from drills.telemetry.models import Baseline, Source
from topology.models.fabrics import SHARE

MAX_NAMES = 20_000


def validate_names(names: object) -> None:
    if (
        not isinstance(names, list)
        or len(names) > MAX_NAMES
        or not all(isinstance(name, str) for name in names)
    ):
        raise ValidationError(f"Give a list of at most {MAX_NAMES:,} names.")


def validate_waves(waves: object) -> None:
    if not isinstance(waves, list) or not all(isinstance(wave, list) and wave for wave in waves):
        raise ValidationError("Give a list of names for each wave.")
    validate_names([name for wave in waves for name in wave])


def validate_signals(signals: object) -> None:
    if not isinstance(signals, dict) or not all(
        role in ROLES and isinstance(query, str) and 0 < len(query) <= 4000 and "\0" not in query
        for role, query in signals.items()
    ):
        raise ValidationError(f"Give a query for any of: {', '.join(ROLES)}.")


def validate_arguments(arguments: object) -> None:
    if not isinstance(arguments, dict) or not all(
        isinstance(value, str | int | float) for value in arguments.values()
    ):
        raise ValidationError("Give each argument's name, with text or a number.")


def validate_year(moment: Any) -> None:
    if not 2000 <= moment.year < 2200:
        raise ValidationError("Check the year.")


def prose(label: str | None = None, help_text: str = "") -> Any:
    return models.TextField(label, max_length=10_000, blank=True, help_text=help_text)


def names(help_text: str) -> Any:
    return models.JSONField(
        default=list, blank=True, validators=[validate_names], help_text=help_text
    )


def person(help_text: str) -> Any:
    user = settings.AUTH_USER_MODEL
    return models.ForeignKey(
        user, models.PROTECT, null=True, blank=True, related_name="+", help_text=help_text
    )


class ChangeClass(models.TextChoices):
    FIRMWARE = "firmware"
    TOPOLOGY = "topology"
    CABLING = "cabling"
    ROUTING = "routing"
    HOST_POLICY = "host-policy"


class Method(Tuned):
    """How the work is done: the part of a plan that a standard change's template fixes."""

    class Driver(models.TextChoices):
        SIMULATOR = "simulator", "Rehearsal on the simulator"
        MANUAL = "manual", "For real, with manual steps"

    class AffectedHosts(models.TextChoices):
        PROTECT = "protect", "None may be"
        EMPTY = "empty", "Cordon and empty them first"
        EXPOSE = "expose", "Leave them in service, with sacrificial jobs only"

    class Decisions(models.TextChoices):
        CANARY = "canary", "After the canary"
        EVERY_WAVE = "every-wave", "After every wave"
        NEVER = "never", "Only at the last safe time to reverse"

    hypothesis = prose(help_text="What you expect, in a form that the evidence can contradict.")
    change_class = models.CharField("class", max_length=20, choices=ChangeClass, blank=True)
    driver = models.CharField(
        "run it as",
        max_length=40,
        default=Driver.SIMULATOR,
        help_text="simulator, manual, or a connector's name.",
    )
    cordon_driver = models.CharField(
        "cordon through",
        max_length=40,
        blank=True,
        help_text="The connector for hosts. Empty means by hand.",
    )
    runbook = models.ForeignKey(
        Runbook,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty takes the plainest one.",
    )
    arguments = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_arguments],
        help_text="The values that the runbook asks for, by name.",
    )
    target_version = models.CharField(
        max_length=100,
        blank=True,
        help_text="As the switches show it. Those that run it already are skipped.",
    )

    floor = models.FloatField(
        null=True, blank=True, validators=SHARE, help_text="Empty takes the fabric's."
    )
    reserve = models.CharField(
        max_length=100, blank=True, help_text="Survive one more failure of this kind: spine, link…"
    )
    canary = models.BooleanField("begin with a canary of one target", default=True)
    affected_hosts = models.CharField(
        "hosts cut off or degraded",
        max_length=20,
        choices=AffectedHosts,
        default=AffectedHosts.PROTECT,
    )
    minutes_per_device = number("minutes per device", 30, 0.01, 10_000)
    decisions = models.CharField(
        "decision points", max_length=20, choices=Decisions, default=Decisions.CANARY
    )

    prechecks = prose(help_text="What must be true before anything is touched.")
    work = prose("the work", "What the technician does on each target while it is out.")
    success_measures = prose()
    abort_below = models.FloatField(
        "abort threshold",
        null=True,
        blank=True,
        validators=SHARE,
        help_text="A share of the baseline's throughput.",
    )
    abort_conditions = prose("other abort conditions", "What a person should abort for.")
    rollback_steps = prose()
    rollback_minutes = number("rollback takes (minutes)", 10, 0.01, 10_000)

    source = models.ForeignKey(
        Source, models.PROTECT, null=True, blank=True, related_name="+", verbose_name="Prometheus",
        help_text="For a real run. With none, a person watches, and a drill takes an uploaded trace.",
    )  # fmt: skip
    query = models.CharField(
        "throughput query", max_length=4000, blank=True, help_text="PromQL that gives one series."
    )
    freshness_query = models.CharField(
        "raw metric",
        max_length=1000,
        blank=True,
        help_text="A selector behind the query; its scrapes date each sample.",
    )
    signals = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_signals],
        help_text=f"Queries, by role: {', '.join(ROLES)}.",
    )
    expected_alarms = names("The names of the Prometheus alerts that the fault should fire.")
    guard_rules = names("The names of rules that abort the run if they fire, or have no data.")
    unchecked = names("What a drill need not prove to be back: counters, routing, affinity.")

    class Meta:
        abstract = True


class Plan(Method):
    """The method, and what, when and who."""

    class Kind(models.TextChoices):
        NORMAL = "normal"
        EMERGENCY = "emergency"
        STANDARD = "standard"

    title = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.NORMAL)
    targets = names("Names or patterns: spine*, leaf[01-04], link:leaf01:5, power:pdu-a1")
    fixed_waves = models.JSONField(
        default=list,
        blank=True,
        validators=[validate_waves],
        help_text="Each wave's targets. Empty asks the planner.",
    )
    window_start = models.DateTimeField(null=True, blank=True, validators=[validate_year])
    window_end = models.DateTimeField(null=True, blank=True, validators=[validate_year])
    pauses = models.JSONField(
        default=list,
        blank=True,
        help_text="They divide the window into several. Each is a start and an end.",
    )
    rollback_owner = person("Restores the fabric if the run cannot.")
    decision_owner = person("Says go on or stop.")
    baseline = models.ForeignKey(
        Baseline, models.PROTECT, null=True, blank=True, related_name="+", verbose_name="pre-change baseline",
        help_text="With live throughput the run takes its own, which must reach this one.",
    )  # fmt: skip
    extra_classes = names("Other classes of work in this plan. They need an exception.")
    class_exception = prose(help_text="Why classes may be mixed in this plan or its window.")
    allowed_jobs = names("The jobs that may run while redundancy is removed. * allows all.")
    sacrificial_jobs = names("The jobs that may be killed, with their owners' consent.")

    class Meta:
        abstract = True


METHOD_FIELDS = [
    *(field.name for field in Method._meta.fields if field.name != "tuning"),
    *SETTINGS,
]
PLAN_FIELDS = [
    field.name for field in Plan._meta.fields if field.name not in ("tuning", *METHOD_FIELDS)
]
PLAN_FIELDS += METHOD_FIELDS
# What no plan is submitted without, and how the gate names it.
REQUIRED = {
    "hypothesis": "a hypothesis",
    "change_class": "a class",
    "targets": "targets",
    "prechecks": "prechecks",
    "success_measures": "success measures",
    "abort_below": "an abort threshold",
    "rollback_steps": "rollback steps",
    "rollback_owner": "a rollback owner",
    "decision_owner": "a decision owner",
    "window_start": "a window's start",
    "window_end": "a window's end",
}
SHARE_FIELDS = ["floor", "abort_below", "band_share", "min_level", "max_band_share"]
NAME_LIST_FIELDS = [
    "targets",
    "extra_classes",
    "allowed_jobs",
    "sacrificial_jobs",
    "expected_alarms",
    "guard_rules",
    "unchecked",
]
