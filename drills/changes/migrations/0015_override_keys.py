"""Overrides were known by their wording. This reads the key of each finding out of the sentence that was stored."""

import re
from typing import Any

from django.db import migrations, models

CIRCUMSTANCES = re.compile(
    r"(?:[Pp]art-way, with only (.+?) out, )?(?:[Tt]ogether with (.+?), )?(?:[Ii]f (.+?) also fails, )?(.+)\."
)
# A pattern, the status, the cause, and the facts with the pattern's groups in them.
CONSEQUENCES = [
    (r"(\d+) hosts? would be cut off \((.+)\)", "no-go", "hosts-lost", ["{0}: {1}"]),
    (r"(\d+) hosts? would lose a port \((.+)\)", "no-go", "hosts-degraded", ["{0}: {1}"]),
    (r"[Ss]ome hosts would have no legal path between them", "no-go", "unroutable", []),
    (r".+ would be (?:at most )?(\S+) of healthy, under the floor of (\S+)", "no-go", "floor", ["{0}", "{1}"]),
    (r"[Tt]he capacity left is unknown, because a link has no rate", "unknown", "rate-missing", []),
    (r"[Tt]he reserved kind has too many failures to judge them all", "unknown", "search-limit", []),
    (
        r".+ between (\S+) and (\S+), so the floor of (\S+) cannot be proven",
        "unknown",
        "bracket",
        ["{0}", "{1}", "{2}"],
    ),
]
LOSSES = {
    "upper-switch": r"(.+) would hang on one upper switch\.",
    "supply": r"(.+) would be on their last .+\.",
    "instance": r"(.+) would be the only .+\.",
}
# A pattern, the code, the status, and the facts.
SENTENCES = [
    (r"Optic: (.+?) carries (.+), and also (.+), which the plan leaves .+", "optic", "no-go", ["{0}", "{1}", "{2}"]),
    (r"Subnet manager: The topology does not say .+", "subnet-manager", "unknown", []),
    (r"Jobs: The job list has not been read from (.+) lately\.", "job-list", "unknown", ["scheduler", "{0}"]),
    (r"Jobs: Hosts stay in service and will suffer, .+", "job-list", "unknown", ["no-job-list"]),
    (r"Jobs: Not among the jobs that may run without redundancy: (.+)\.", "unlisted-jobs", "no-go", ["{0}"]),
    (r"Error budget: The budget of (.+) is spent\.", "error-budget", "no-go", ["{0}"]),
    (r"Error budget: The budget of (.+) is not known\..*", "error-budget", "unknown", ["{0}"]),
    (r"Drills: The drill of change (\d+) is running\.", "drills", "no-go", ["{0}"]),
    (r"Freeze: '(.+)' lasts from (.+ UTC) to (.+ UTC)\.", "freeze", "no-go", ["{0}", "{1}", "{2}"]),
    (r"Maintenance window: The window lies inside none .+", "maintenance-window", "no-go", []),
    (
        r"Topology: Revision \d+ was last known true at .+, over (\d+) days ago\.",
        "topology",
        "unknown",
        ["stale", "{0}"],
    ),
    (r"Topology: (.+)", "topology", "unknown", ["capture", "{0}"]),
    (r"Baseline: It is simulated, .+", "baseline", "unknown", ["simulated"]),
    (r"Baseline: It was taken at .+, over (\d+) days ago\.", "baseline", "unknown", ["old", "{0}"]),
    *(
        (pattern, "redundancy", "no-go", facts)
        for kind, loss in LOSSES.items()
        for pattern, facts in [
            (rf"Redundancy: Unrelated work is frozen by change (\d+): {loss}", ["{0}", "theirs", kind, "{1}"]),
            (rf"Redundancy: {loss} That would freeze change (\d+), which is unrelated\.", ["{1}", "own", kind, "{0}"]),
        ]
    ),
]
JOB_IS_UNKNOWN = (
    "The fabric has no compute host",
    "It is listed on",
    "Some of its hosts already",
    "A link on its paths",
)


def key_of(finding: str) -> list[object] | None:
    """None for a sentence that is not understood. That finding then blocks again."""
    if found := re.fullmatch(r"Wave (\d+) (.+?): (.+)", finding):
        return _key_in_wave(int(found[1]), found[2], found[3])
    if found := re.fullmatch(r"Classes: The window also holds change (\d+), which is (.+) work\.", finding):
        return ["classes", None, "no-go", found[1], *found[2].split(" and ")]
    for pattern, code, status, facts in SENTENCES:
        if found := re.fullmatch(pattern, finding, re.DOTALL):
            return [code, None, status, *(fact.format(*found.groups()) for fact in facts)]
    return None


def _key_in_wave(wave: int, subject: str, reason: str) -> list[object] | None:
    if subject == "jobs" and (found := re.fullmatch(r"(.+?) \((.*?)\): (.+)", reason)):
        return ["jobs", wave, "unknown" if found[3].startswith(JOB_IS_UNKNOWN) else "no-go", found[1], found[2]]
    if reason == f"No {subject} would be left.":
        return ["service", wave, "no-go", subject, "service-lost", "", "", ""]
    if subject == "capacity" and (found := re.fullmatch(r"Only \S+ of the (\S+) combinations .+", reason)):
        return ["capacity", wave, "unknown", "combinations", found[1].replace(",", "")]
    if subject == "capacity" and (found := CIRCUMSTANCES.fullmatch(reason)):
        *circumstances, consequence = found.groups("")
        # The count of hosts had commas in it.
        consequence = re.sub(r"^[\d,]+", lambda count: count[0].replace(",", ""), consequence)
        for pattern, status, cause, facts in CONSEQUENCES:
            if figures := re.fullmatch(pattern, consequence):
                filled = [fact.format(*figures.groups()) for fact in facts]
                return ["capacity", wave, status, cause, *circumstances, *filled]
    return None


def fill_keys(apps: Any, schema_editor: Any) -> None:
    for override in apps.get_model("changes", "Override").objects.all():
        override.keys = [key for finding in override.findings if (key := key_of(finding))]
        override.save(update_fields=["keys"])


class Migration(migrations.Migration):
    dependencies = [("changes", "0014_reservations")]

    operations = [
        migrations.AddField("override", "keys", models.JSONField(default=list, editable=False)),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
    ]
