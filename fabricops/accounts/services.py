"""Changing users, teams and tokens, each with its audit event."""

import hashlib
import secrets
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.db.models import QuerySet

from fabricops.accounts.models import Role, Team, Token, User
from fabricops.audit.services import record, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from fabricops.common.hooks import Hook

LABELS = {"username": "name", "role": "role", "time_zone": "time zone"}

TOKEN_DAYS = 90
MAX_TOKEN_DAYS = 3650

# An account or a team was added or edited, so someone's authority may be another.
PEOPLE_CHANGED: Hook[[], None] = Hook()


# An edit of a user, in words for the audit log.


def describe_edit(user: User, values: Mapping[str, Any]) -> str:
    """Before the edit is made. It names no address and no password."""
    return "; ".join(_changes(user, values) if user.pk else _beginnings(user, values))


def _changes(user: User, values: Mapping[str, Any]) -> Iterator[str]:
    for field, label in LABELS.items():
        old = getattr(user, field)
        if values.get(field, old) != old:
            yield f"{label} from {old or 'none'} to {values[field] or 'none'}"
    if "teams" in values and set(values["teams"]) != set(user.teams.all()):
        yield f"teams from {_names(user.teams.all())} to {_names(values['teams'])}"
    if values.get("email", user.email) != user.email:
        yield "new e-mail address" if values["email"] else "no e-mail address"
    if values.get("password"):
        yield "new password"
    if values.get("is_active", user.is_active) != user.is_active:
        yield "enabled" if values["is_active"] else "disabled, which ends their logins and tokens"


def _beginnings(user: User, values: Mapping[str, Any]) -> Iterator[str]:
    yield f"role {values.get('role', user.role)}"
    if values.get("is_service"):
        yield "service account"
    if values.get("teams"):
        yield f"teams {_names(values['teams'])}"


def _names(teams: Any) -> str:
    return ", ".join(sorted(team.name for team in teams)) or "none"


@transaction.atomic
def create_with_generated_password(username: str, role: Role, *, must_change: bool = False) -> str:
    password = secrets.token_urlsafe(12)
    user = User.objects.create_user(
        username, password=password, role=role, must_change_password=must_change
    )
    record(None, "user.created", user, f"Created {username} as {role}")
    PEOPLE_CHANGED.call()
    return password


@transaction.atomic
def save_user(actor: User, user: User, values: dict[str, Any]) -> User:
    actor.require(Role.ADMIN)
    values = dict(values)
    if user.pk and values.get("is_service", user.is_service) != user.is_service:
        raise InputError(
            "A person cannot become a service account, nor the reverse. Add another account."
        )
    if user.oidc_subject and values.get("role", user.role) != user.role:
        raise InputError(f"{user} uses single sign-on: their groups give their role.")
    detail = describe_edit(user, values)
    # On enabling too, for whoever was disabled by an earlier release.
    if user.pk and values.get("is_active", user.is_active) != user.is_active:
        end_logins_and_tokens(user)
    if user.pk and values.get("role", user.role) in Role.values:
        user.note_gains(
            values.get("role", user.role),
            values.get("teams", ()),
            is_active=values.get("is_active", False),
        )
    user.is_service = values.get("is_service", user.is_service)
    password = values.pop("password", "")
    if password:
        _give_password(user, password)
    elif not user.pk:
        user.set_unusable_password()
    save_audited(actor, user, values, detail)
    PEOPLE_CHANGED.call()
    if user == actor and not user.is_admin:
        raise ConflictError("You cannot give up your own admin role; ask another admin.")
    return user


def end_logins_and_tokens(user: User) -> None:
    """Inside the transaction that records why."""
    user.login_epoch += 1
    user.save(update_fields=["login_epoch"])
    user.tokens.filter(revoked_at=None).update(revoked_at=clock.now())


@transaction.atomic
def save_profile(actor: User, values: dict[str, Any]) -> User:
    # Read again, or this would write back a role that an admin has just taken away.
    user = User.objects.select_for_update(no_key=True).get(pk=actor.pk)
    own: dict[str, Any] = {key: values[key] for key in ("email", "time_zone") if key in values}
    user = save_audited(actor, user, own, describe_edit(user, own))
    PEOPLE_CHANGED.call()
    return user


@transaction.atomic
def set_password(actor: User | None, user: User, password: str) -> User:
    """The actor is the user, or nobody on the command line."""
    _give_password(user, password)
    user.save(update_fields=["password", "must_change_password"])
    summary = (
        "Changed their password" if actor else f"Set the password of {user}, on the command line"
    )
    record(actor, "user.password_changed", user, summary)
    return user


def _give_password(user: User, password: str) -> None:
    if user.oidc_subject:
        raise InputError(f"{user} uses single sign-on: they have no password here.")
    if user.is_service:
        raise InputError("A service account has no password. Give it a token.")
    if user.must_change_password and user.check_password(password):
        raise InputError("That is the password that was printed to the log. Choose another.")
    validate_password(password, user)
    user.set_password(password)
    user.must_change_password = False


@transaction.atomic
def save_team(actor: User, team: Team, values: dict[str, Any]) -> Team:
    actor.require(Role.ADMIN)
    team = save_audited(actor, team, values)
    PEOPLE_CHANGED.call()
    return team


@transaction.atomic
def issue_token(
    actor: User,
    name: str,
    scope: str = Token.Scope.WRITE,
    days: int = TOKEN_DAYS,
    *,
    user: User | None = None,
    not_after: datetime | None = None,
) -> tuple[Token, str]:
    """The token and its secret, which cannot be shown again. It is the actor's, unless `user` is a service account."""
    owner = user or actor
    if owner != actor:
        actor.require(Role.ADMIN)
        if not owner.is_service:
            raise ForbiddenError(
                "People make their own tokens. An admin makes them only for service accounts."
            )
    if not 1 <= days <= MAX_TOKEN_DAYS:
        raise InputError(f"A token lasts from 1 to {MAX_TOKEN_DAYS} days.")
    secret, expires_at = f"fo_{secrets.token_urlsafe(32)}", clock.now() + timedelta(days=days)
    token = Token(digest=_digest(secret), expires_at=min(expires_at, not_after or expires_at))
    return save_audited(actor, token, {"name": name, "scope": scope, "user": owner}), secret


def tokens_seen_by(user: User) -> QuerySet[Token]:
    """An admin sees, and can revoke, everyone's."""
    tokens = Token.objects.select_related("user")
    return tokens if user.is_admin else tokens.filter(user=user)


@transaction.atomic
def revoke_token(actor: User, token: Token) -> None:
    if token.user != actor:
        actor.require(Role.ADMIN)
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=clock.now()):
        record(actor, "token.revoked", token, f"Revoked {token}")


def find_token(secret: str) -> Token | None:
    token = Token.objects.select_related("user").filter(digest=_digest(secret)).first()
    return token if token and token.is_valid else None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
