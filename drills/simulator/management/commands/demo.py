from datetime import timedelta
from typing import Any

from django.core.management.base import BaseCommand
from django.db import transaction

from drills.changes.models import Change, Ownership, Period
from drills.changes.services import approval, planning, running, standard
from drills.changes.services.policies import save_rule
from drills.exercises.services.planning import plan_drill, suggest
from drills.simulator import demo_telemetry, demo_triage
from drills.simulator.demo_fabric import NAME, demo_fabric
from drills.simulator.playback import play
from fabricops.accounts.models import Role, Team, User
from fabricops.accounts.services import create_with_generated_password, save_team
from fabricops.common import clock
from topology.core.fabric import Topology
from topology.core.formats import Reading
from topology.models import Fabric, Job
from topology.services.analysis import sweep_part
from topology.services.jobs import save_job
from topology.services.revisions import create_fabric

ROLES = {"admin": Role.ADMIN, "author": Role.OPERATOR, "approver": Role.APPROVER}


class Command(BaseCommand):
    help = "Add the demo: a fabric, people, a change that awaits approval and a rehearsed drill."

    def handle(self, *args: Any, **options: Any) -> None:
        if Fabric.objects.filter(name=NAME).exists():
            return
        with (
            transaction.atomic(),
            clock.stopped_at(clock.now() - timedelta(minutes=10)) as self.time,
        ):
            stored = {name: User.objects.twin_of(name) for name in ROLES}
            new = [name for name in ROLES if not stored[name]]
            passwords = {name: create_with_generated_password(name, ROLES[name]) for name in new}
            self.admin, self.author, self.approver = (
                User.objects.get(username=stored[name] or name) for name in ROLES
            )
            self.add_fabric()
            self.rehearse_drill()
            self.add_jobs_and_rules()
            self.submit_firmware_change()
            self.approve_optic_template()
            # What tools print from here on is no part of the drill's evidence.
            self.time.advance(1)
            demo_telemetry.add(self.admin, self.author, self.approver, self.fabric)
            demo_triage.add(self.admin, self.author, self.fabric)
        for name, password in passwords.items():
            self.stdout.write(f"Log in as {name} with password {password}")

    def topology(self) -> Topology:
        return demo_fabric()

    def add_fabric(self) -> None:
        revision = create_fabric(
            self.author,
            Reading(self.topology(), "fabric"),
            "the demo",
            routing=Fabric.Routing.ADAPTIVE,
            technology=Fabric.Technology.INFINIBAND,
        )
        self.fabric = revision.fabric
        for part in revision.analysis.parts.all():
            sweep_part(part.pk)

    def rehearse_drill(self) -> None:
        values = {**suggest(self.author, self.fabric, ["ups:ups-a"]), "fabric": self.fabric}
        change = approval.submit(self.author, plan_drill(self.author, values).change)
        self.time.advance(120)
        change = approval.review(
            self.approver, change, "approve", "A rehearsal only.", change.plan_hash
        )
        self.time.advance(60)
        play(running.start(self.author, change), self.time)

    def add_jobs_and_rules(self) -> None:
        for name, hosts, pattern in (
            ("pretrain", "gpu[001-096]", "alltoall"),
            ("finetune", "gpu[097-112]", "ring"),
        ):
            values = {
                "name": name,
                "owner": "research",
                "hosts": hosts,
                "pattern": pattern,
                "step_time_s": 2.5,
            }
            save_job(self.author, Job(fabric=self.fabric), values)
        team = Team.objects.filter(name="network").first()
        team = team or save_team(
            self.admin, Team(), {"name": "network", "function": "network", "contact": "#network"}
        )
        team.members.add(self.author, self.approver)
        save_rule(
            self.admin,
            Ownership(),
            {"team": team, "fabric": self.fabric, "patterns": ["spine", "leaf", "link"]},
        )
        start = (clock.now() + timedelta(days=4)).replace(hour=0, minute=0, second=0, microsecond=0)
        freeze = {
            "name": "Checkpoint day",
            "fabric": self.fabric,
            "starts_at": start,
            "repeats": "monthly",
        }
        save_rule(self.admin, Period(), {**freeze, "ends_at": start + timedelta(days=1)})

    def plan(self, **values: Any) -> Change:
        owners = {"rollback_owner": self.author, "decision_owner": self.author}
        shared = {
            "fabric": self.fabric,
            "abort_below": 0.7,
            "observe_s": 5,
            **planning.default_window(hours=72),
        }
        return planning.create_change(self.author, {**shared, **owners, **values})

    def submit_firmware_change(self) -> None:
        change = self.plan(
            title="Firmware 3.12 on every spine",
            change_class="firmware",
            hypothesis="Spines can be flashed a few at a time while training keeps at least 90% of its throughput.",
            targets=["spine*"],
            floor=0.75,
            reserve="spine",
            prechecks="No port shows new symbol errors. Both subnet managers answer sminfo.",
            work="Prove that traffic has gone, flash 3.12, and reboot.",
            success_measures="Each spine reports 3.12, and all its ports are active at 400 Gb/s.",
            rollback_steps="Boot the earlier image, and restore the ports.",
        )
        approval.submit(self.author, change)

    def approve_optic_template(self) -> None:
        change = self.plan(
            title="Replace an optic",
            change_class="cabling",
            hypothesis="The link comes back at full speed, and its errors stop.",
            targets=["link:spine01:1"],
            minutes_per_device=20,
            prechecks="The spare optic is at hand, and the cable's label matches both ends.",
            work="Swap the optic, and clean the connector.",
            success_measures="The link is active at 400 Gb/s, with no symbol error in a soak of ten minutes.",
            rollback_steps="Put the old optic back.",
        )
        template = standard.propose_template(
            self.author,
            change,
            {"name": change.title, "allowed_targets": ["link"], "max_targets": 2},
        )
        standard.approve_template(self.approver, template)
        approval.cancel(self.author, change, "It was written only to make the template.")
