"""Turns what an OpenID Connect provider vouches for into a user with a role."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from fabricops.accounts.models import Role, User
from fabricops.accounts.services import PEOPLE_CHANGED, end_logins_and_tokens
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError


def admit(claims: Mapping[str, Any]) -> User:
    """A person is their issuer and subject. A name or an e-mail address never leads to an account."""
    user = User.objects.filter(oidc_issuer=claims["iss"], oidc_subject=claims["sub"]).first()
    if _groups_were_left_out(claims):
        raise ForbiddenError(
            "The provider left out your groups, as you are in too many. "
            "Ask its admin to send only the groups that are assigned to FabricOps."
        )
    role = _highest_role(claims.get(settings.OIDC_GROUPS_CLAIM))
    if role is None:
        if user:
            _shut_out(user)
        raise ForbiddenError("You are in no group that may use FabricOps. Ask to be added to one.")
    if user is None:
        return _create(claims, role)
    if not user.is_active:
        raise ForbiddenError("An admin has disabled your account.")
    if user.role != role:
        with transaction.atomic():
            user.note_gains(role)
            user.role = role
            user.save(update_fields=["role", "gained_at"])
            record(
                None,
                "user.updated",
                user,
                f"The groups of {user} now give the {role} role",
                values={"role": role},
            )
            PEOPLE_CHANGED.call()
    _confirm(user)
    return user


@transaction.atomic
def _confirm(user: User) -> None:
    was_trusted, user.confirmed_at = user.is_trusted_at(clock.now()), clock.now()
    user.save(update_fields=["confirmed_at"])
    if not was_trusted:
        PEOPLE_CHANGED.call()


def _groups_were_left_out(claims: Mapping[str, Any]) -> bool:
    """Entra ID says so above 200 groups. With no such sign, a missing claim is how providers say "none"."""
    if settings.OIDC_GROUPS_CLAIM in claims:
        return False
    elsewhere = claims.get("_claim_names")
    return bool(claims.get("hasgroups")) or (
        isinstance(elsewhere, dict) and settings.OIDC_GROUPS_CLAIM in elsewhere
    )


def _highest_role(groups: object) -> str | None:
    names = groups if isinstance(groups, list) else [groups]
    return next(
        (
            role
            for role in reversed(Role.values)
            if any(n in settings.OIDC_GROUPS[role] for n in names)
        ),
        None,
    )


def _create(claims: Mapping[str, Any], role: str) -> User:
    name = claims.get(settings.OIDC_USERNAME_CLAIM) or claims.get("email") or claims["sub"]
    email = claims.get("email") if claims.get("email_verified", True) in (True, "true") else ""
    user = User(
        username=User.normalize_username(str(name)),
        email=email or "",
        role=role,
        oidc_issuer=claims["iss"],
        oidc_subject=claims["sub"],
        confirmed_at=clock.now(),
    )
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError as error:
        field, texts = next(iter(error.message_dict.items()))
        raise InputError(
            f"The {field} that the provider gave cannot be used. {texts[0]}"
        ) from error
    taken = ConflictError(
        f"Another account is named {user}. Ask an admin to rename it, then log in again."
    )
    if User.objects.twin_of(user.username):
        raise taken
    try:
        with transaction.atomic():
            user.save()
            record(None, "user.created", user, f"Created {user} as {role}, by single sign-on")
            PEOPLE_CHANGED.call()
    except IntegrityError:
        raise taken from None
    return user


@transaction.atomic
def _shut_out(user: User) -> None:
    """Whoever has left every group must not go on through another browser or a token."""
    user.role = Role.VIEWER
    user.save(update_fields=["role"])
    end_logins_and_tokens(user)
    record(
        None, "user.refused", user, f"{user} is in no mapped group: ended their sessions and tokens"
    )
    PEOPLE_CHANGED.call()
