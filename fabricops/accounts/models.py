from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, ClassVar
from zoneinfo import available_timezones

from django.conf import settings
from django.contrib.auth import models as auth_models
from django.core.exceptions import ValidationError
from django.db import models

from fabricops.common import clock
from fabricops.common.errors import ForbiddenError


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    APPROVER = "approver"
    ADMIN = "admin"


def validate_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError("Give a time zone such as Europe/Berlin.")


class Team(models.Model):
    class Function(models.TextChoices):
        NETWORK = "network"
        PLATFORM = "platform"
        SERVER = "server"
        SCHEDULER = "scheduler"
        STORAGE = "storage"
        SECURITY = "security"
        APPLICATION = "application"

    name = models.CharField(max_length=100, unique=True)
    function = models.CharField(max_length=20, choices=Function)
    contact = models.CharField(
        max_length=300, help_text="Where to reach the team: a channel, a list or a number."
    )
    escalation = models.CharField(
        max_length=300, blank=True, help_text="Whom to try when that gets no answer."
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class UserManager(auth_models.UserManager["User"]):
    def twin_of(self, username: str, own_name: str = "") -> str | None:
        """Another account's name that reads the same. Compared here, because SQLite folds the case of ASCII only."""
        folded = User.normalize_username(username).casefold()
        others = self.exclude(username=own_name).values_list("username", flat=True)
        return next((name for name in others if name.casefold() == folded), None)

    def refuse_twin(self, username: str, own_name: str = "") -> None:
        """With `Bob` beside `bob`, nobody could tell which of them approved a plan."""
        twin = self.twin_of(username, own_name)
        if twin:
            raise ValidationError(
                {
                    "username": f"There is already a user {twin}. Letter case does not tell two apart."
                }
            )

    def create_user(
        self, username: str, email: str | None = None, password: str | None = None, **fields: Any
    ) -> "User":
        self.refuse_twin(username)
        return super().create_user(username, email, password, **fields)

    def create_superuser(
        self, username: str, email: str | None = None, password: str | None = None, **fields: Any
    ) -> "User":
        self.refuse_twin(username)
        return super().create_superuser(username, email, password, role=Role.ADMIN, **fields)


class User(auth_models.AbstractUser):
    role = models.CharField(
        max_length=20,
        choices=Role,
        default=Role.VIEWER,
        help_text="Viewers read. Operators plan, run and abort. Approvers also approve. Admins also configure.",
    )
    teams = models.ManyToManyField(Team, blank=True, related_name="members")
    time_zone = models.CharField(
        max_length=64,
        blank=True,
        validators=[validate_time_zone],
        help_text="Empty follows the browser.",
    )

    is_service = models.BooleanField(
        "service account",
        default=False,
        help_text="A program: it uses tokens, cannot log in, and never approves.",
    )
    # Who this is at the OpenID Connect provider. Empty for a local account.
    oidc_issuer = models.CharField(max_length=500, blank=True, editable=False)
    oidc_subject = models.CharField(max_length=255, blank=True, editable=False)
    # Set while the password is the one that was printed to the log.
    must_change_password = models.BooleanField(default=False, editable=False)
    # Raising it ends every login.
    login_epoch = models.PositiveIntegerField(default=0, editable=False)
    # When the provider last vouched for them, which it does at each login.
    confirmed_at = models.DateTimeField(null=True, editable=False)
    # When they last gained each role and team, and their account by being enabled again. What they
    # approved or agreed to before then does not count again. Absent for what they began with.
    gained_at = models.JSONField(default=dict, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(
                fields=["oidc_issuer", "oidc_subject"],
                condition=~models.Q(oidc_subject=""),
                name="one_user_a_subject",
            )
        ]

    def clean(self) -> None:
        super().clean()
        stored_name = (
            User.objects.filter(pk=self.pk).values_list("username", flat=True).first() or ""
        )
        # Twins that an earlier release let in can still be edited.
        if self.username != stored_name:
            User.objects.refuse_twin(self.username, stored_name)
        # Otherwise an author who holds its token could approve their own plan.
        if self.is_service and self.role not in (Role.VIEWER, Role.OPERATOR):
            raise ValidationError(
                {"role": "A service account is a viewer or an operator: only people approve."}
            )

    def get_session_auth_hash(self) -> str:
        return super().get_session_auth_hash() + (
            f":{self.login_epoch}" if self.login_epoch else ""
        )

    def email_seen_by(self, reader: "User") -> str:
        return self.email if reader.can_operate or reader == self else ""

    def has_role(self, role: str) -> bool:
        return self.is_active and Role.values.index(self.role) >= Role.values.index(role)

    @property
    def trusted_until(self) -> datetime | None:
        """A provider does not tell when it removes someone. None for a local account."""
        if not self.oidc_subject:
            return None
        return (self.confirmed_at or self.date_joined) + timedelta(days=settings.OIDC_TRUST_DAYS)

    def is_trusted_at(self, moment: datetime) -> bool:
        return self.trusted_until is None or moment < self.trusted_until

    def note_gains(self, role: str, teams: Iterable[Team] = (), *, is_active: bool = False) -> None:
        """Call it before the user is given these."""
        roles = Role.values[Role.values.index(self.role) + 1 : Role.values.index(role) + 1]
        joined = set(teams) - set(self.teams.all())
        account = ["account"] if is_active and not self.is_active else []
        for gain in [*account, *roles, *(f"team:{team.pk}" for team in joined)]:
            self.gained_at[gain] = clock.now().isoformat()

    def has_been_active(self, since: datetime) -> bool:
        return self.is_active and not self._gained_after("account", since)

    def has_had_role(self, role: str, since: datetime) -> bool:
        return self.has_role(role) and not self._gained_after(role, since)

    def teams_since(self, since: datetime) -> list[Team]:
        return [
            team for team in self.teams.all() if not self._gained_after(f"team:{team.pk}", since)
        ]

    def _gained_after(self, gain: str, moment: datetime) -> bool:
        return gain in self.gained_at and datetime.fromisoformat(self.gained_at[gain]) > moment

    def require(self, role: str) -> None:
        if not self.has_role(role):
            raise ForbiddenError(
                f"This needs the {role} role; {self.username} has the {self.role} role."
            )

    @property
    def can_operate(self) -> bool:
        return self.has_role(Role.OPERATOR)

    @property
    def can_approve(self) -> bool:
        return self.has_role(Role.APPROVER)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


class Token(models.Model):
    """An API token. Only its hash is kept."""

    class Scope(models.TextChoices):
        WRITE = "write", "All that its owner may do"
        READ = "read", "Read only"
        CALENDAR = "calendar", "The calendar feed only"

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=20, choices=Scope, default=Scope.WRITE)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=clock.now, editable=False)
    expires_at = models.DateTimeField(editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"token {self.name}"

    @property
    def works_until(self) -> datetime:
        """Only a login shows that the provider still knows its owner. The next one extends this."""
        trusted_until = self.user.trusted_until
        if trusted_until is None:
            return self.expires_at
        new_until = self.created_at + timedelta(days=settings.OIDC_TRUST_DAYS)
        return min(self.expires_at, max(trusted_until, new_until))

    @property
    def is_live(self) -> bool:
        """It works, or will again after its owner's next login."""
        return self.revoked_at is None and self.expires_at > clock.now() and self.user.is_active

    @property
    def is_valid(self) -> bool:
        return self.is_live and self.works_until > clock.now()


class LoginTry(models.Model):
    """A password that was tried and has not proved right."""

    # A keyed hash of what it counts against: a name at one origin, a name, or an address.
    key = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"login tried at {self.at}"
