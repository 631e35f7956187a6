from django.db import models

from drills.runbooks.models import Action


class SimulatedOutage(models.Model):
    """Something that is out in one run's simulated fabric."""

    action = models.ForeignKey(Action, models.PROTECT, related_name="simulated_outages")
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "simulator_outage"

    def __str__(self) -> str:
        return f"simulated: {self.action}"
