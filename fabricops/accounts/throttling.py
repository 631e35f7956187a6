"""Records logins, slows the guessing of passwords, and lets a user in from wherever they have been
before.
"""

import logging
import math
import secrets
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from fabricops.accounts.models import LoginTry, User
from fabricops.audit.models import Event
from fabricops.audit.services import record
from fabricops.common import clock

ADDRESS_KNOWN_S = 90 * 24 * 3600
# The log is kept for good, so a stranger must not be able to fill it.
ONE_FAILURE_IN_S = 300

logger = logging.getLogger(__name__)

MOST_TRIES = 5
MOST_FOR_A_NAME = 20
MOST_FROM_AN_ADDRESS = 50
WINDOW_S = 300
BROWSER_KNOWN_S = 365 * 24 * 3600


# Logins, in the audit log.


@transaction.atomic
def record_login(user: User, address: str) -> None:
    means = "by single sign-on" if user.oidc_subject else "with a password"
    record(user, "user.logged_in", user, f"Logged in {means}, from {address}", address=address)


@transaction.atomic
def record_wrong_password(username: str, address: str) -> None:
    """Only for a name that exists: people type passwords into the name field."""
    user = User.objects.filter(username=username).first()
    if user is None:
        return
    failures = Event.objects.about(user).filter(action="user.login_failed")
    if not failures.filter(at__gt=clock.after(-ONE_FAILURE_IN_S)).exists():
        record(
            None,
            "user.login_failed",
            user,
            f"A login as {user} failed, from {address}",
            address=address,
        )


def has_logged_in_from(username: str, address: str) -> bool:
    logins = Event.objects.filter(action="user.logged_in", at__gt=clock.after(-ADDRESS_KNOWN_S))
    return logins.filter(actor__username=username, data__address=address).exists()


# Slows the guessing of passwords, and lets a user in from wherever they have been before.
#
# Tries are counted for one user name from one origin. A browser in which that user has logged in
# before is an origin of its own; any other is known by its address. Strangers, who have neither
# such a browser nor an address that the user has logged in from, also share one allowance for the
# name, and one for their address. Sessions, tokens and single sign-on never come here.


def take_try(request: HttpRequest, username: str) -> int:
    """Count a try. Returns 0, or the seconds to wait if none is left."""
    limits, address = {_key(request, username): MOST_TRIES}, address_of(request)
    if not _browser(request, username) and not has_logged_in_from(username, address):
        limits[_hashed(f"name {username}")] = MOST_FOR_A_NAME
        limits[_hashed(f"address {address}")] = MOST_FROM_AN_ADDRESS
    # Stored before they are counted, so that guesses sent together cannot all be the first.
    tries = LoginTry.objects.bulk_create(LoginTry(key=key) for key in limits)
    wait_s = max(_wait_s(this, limits[this.key]) for this in tries)
    if wait_s:
        LoginTry.objects.filter(pk__in=[this.pk for this in tries]).delete()
        logger.warning("Throttled a login from %s", address)
    return wait_s


def _wait_s(this: LoginTry, most: int) -> int:
    others = LoginTry.objects.filter(key=this.key, at__gt=clock.after(-WINDOW_S)).exclude(
        pk=this.pk
    )
    times = list(others.order_by("-at").values_list("at", flat=True)[:most])
    return max(1, math.ceil(WINDOW_S - clock.seconds_since(times[-1]))) if len(times) == most else 0


def note_success(request: HttpRequest, response: HttpResponse, username: str) -> None:
    LoginTry.objects.filter(key=_key(request, username)).delete()
    response.set_signed_cookie(
        _cookie_name(username),
        secrets.token_urlsafe(16),
        max_age=BROWSER_KNOWN_S,
        path=settings.LOGIN_URL,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def expire_tries() -> None:
    LoginTry.objects.filter(at__lte=clock.after(-WINDOW_S)).delete()


def address_of(request: HttpRequest) -> str:
    text = request.META.get("REMOTE_ADDR", "")
    if settings.BEHIND_HTTPS_PROXY:
        # The proxy wrote the last one. The client may have written any before it.
        text = request.headers.get("X-Forwarded-For", text).rpartition(",")[2].strip()
    try:
        address = ip_address(text)
    except ValueError:
        return request.META.get("REMOTE_ADDR", "")
    if isinstance(address, IPv6Address):
        # One machine can use every address of its /64.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)


def _key(request: HttpRequest, username: str) -> str:
    return _hashed(f"{_browser(request, username) or address_of(request)} {username}")


def _browser(request: HttpRequest, username: str) -> str | None:
    return request.get_signed_cookie(_cookie_name(username), default=None, max_age=BROWSER_KNOWN_S)


def _cookie_name(username: str) -> str:
    """One for each user, since people share a console. The signature covers the name."""
    return f"known_{_hashed(username)[:16]}"


def _hashed(text: str) -> str:
    # People type passwords into the name field.
    return salted_hmac("fabricops.throttling", text, algorithm="sha256").hexdigest()
