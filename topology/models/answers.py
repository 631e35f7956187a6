from django.db import models

from fabricops.common import clock
from topology.models.analyses import Work


class StoredAnswer(Work):
    """What one function gave for one question about one topology. See services/answers.py."""

    class State(models.TextChoices):
        ASKED = "asked"
        ANSWERED = "answered"
        # No worker will answer it, so whoever needs it works it out, and meets the error if there is one.
        DECLINED = "declined"

    key = models.CharField(max_length=64, primary_key=True)
    state = models.CharField(max_length=20, choices=State, default=State.ASKED, db_index=True)
    # These three tell a worker what to do, and are empty once it is done.
    function = models.CharField(max_length=200)
    digest = models.CharField(max_length=64)
    question = models.BinaryField()
    answer = models.BinaryField()
    created_at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"answer {self.key[:12]}"
