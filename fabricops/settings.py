"""Settings. What a site may change comes from the environment; docs/deployment.md lists it."""

import os
from collections.abc import Callable
from importlib.machinery import PathFinder
from ipaddress import ip_network
from pathlib import Path
from typing import Any, TypeVar

import environ
from django.core.exceptions import ImproperlyConfigured

from fabricops.home import find_home, secret_key
from fabricops.server.log_settings import logging_settings
from fabricops.web import api_settings

Value = TypeVar("Value")
env = environ.Env()
PACKAGE = Path(__file__).resolve().parent
HOME = find_home()


def _parsed(name: str, parse: Callable[[str], Value], default: str) -> Value:
    try:
        return parse(os.environ.get(name) or default)
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} cannot be read: {error}") from error


GIVEN_SECRET_KEY = os.environ.get("FABRICOPS_SECRET_KEY", "")
SECRET_KEY = GIVEN_SECRET_KEY or secret_key(HOME)
DEBUG = env.bool("FABRICOPS_DEBUG", default=False)
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *env.list("FABRICOPS_ALLOWED_HOSTS", default=[]),
]
BEHIND_HTTPS_PROXY = env.bool("FABRICOPS_BEHIND_HTTPS_PROXY", default=False)
if BEHIND_HTTPS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = (
        SECURE_HSTS_INCLUDE_SUBDOMAINS
    ) = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Probes and scrapers on the same machine come past the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^healthz(/ready)?$", r"^metrics$"]
    # Joining the browsers' HSTS preload list binds a whole domain, and is for its owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'"],
        # Plotly writes styles, and Bootstrap's icons are data URLs.
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

INSTALLED_APPS = [
    # Before Django's own, whose `changepassword` it replaces.
    "fabricops.accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "bootstrap",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "fabricops.audit",
    "fabricops.server",
    "fabricops.web",
    "topology",
    "drills.telemetry",
    "drills.runbooks",
    "drills.changes",
    "drills.exercises",
    "drills.triage",
    "drills.tickets",
    "drills.simulator",
    "drills.overview",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "fabricops.server.middleware.ObservingMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "fabricops.accounts.middleware.FirstPasswordMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "fabricops.web.middleware.PageMiddleware",
    "fabricops.web.middleware.ApiMiddleware",
]
ROOT_URLCONF = "fabricops.urls"
WSGI_APPLICATION = "fabricops.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package; a checkout has them beside it.
        "DIRS": [
            PACKAGE / "templates"
            if (PACKAGE / "templates").is_dir()
            else PACKAGE.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "fabricops.server.health.page_context",
            ],
            "builtins": [
                "fabricops.web.templatetags.display",
                "fabricops.audit.templatetags.history",
                "topology.templatetags.references",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    }
]
FILTERS_EMPTY_CHOICE_LABEL = "Any"
FORM_RENDERER = "fabricops.web.forms.Renderer"

STATIC_URL = "/static/"
_plotly = PathFinder.find_spec("plotly")
STATICFILES_DIRS = (
    [("plotly", Path(_plotly.origin).parent / "package_data")] if _plotly and _plotly.origin else []
)
# Served straight from the installed packages, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", default="")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "fabricops.sqlite3"}
}
_options = DATABASES["default"].setdefault("OPTIONS", {})
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # IMMEDIATE takes the write lock at once, and FULL keeps a committed intent through a power cut.
    _options.update(
        transaction_mode="IMMEDIATE",
        timeout=20,
        init_command="PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    )
else:
    _options.setdefault("connect_timeout", 5)
DATABASES["default"].update(CONN_MAX_AGE=60, CONN_HEALTH_CHECKS=True)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "/login/"
LOGIN_REDIRECT_URL = "/"
OIDC_ISSUER = env.str("FABRICOPS_OIDC_ISSUER", default="")
OIDC_CLIENT_ID = env.str("FABRICOPS_OIDC_CLIENT_ID", default="fabricops")
# Not through `env`, which takes a leading $ for the name of another variable.
OIDC_CLIENT_SECRET = os.environ.get("FABRICOPS_OIDC_CLIENT_SECRET", "")
OIDC_SCOPES = env.str("FABRICOPS_OIDC_SCOPES", default="openid profile email")
OIDC_USERNAME_CLAIM = env.str("FABRICOPS_OIDC_USERNAME_CLAIM", default="preferred_username")
OIDC_TRUST_DAYS = env.int("FABRICOPS_OIDC_TRUST_DAYS", default=30)
OIDC_GROUPS_CLAIM = env.str("FABRICOPS_OIDC_GROUPS_CLAIM", default="groups")
OIDC_GROUPS = {
    role: [
        name.strip()
        for name in env.list(f"FABRICOPS_OIDC_{role.upper()}_GROUPS", default=[])
        if name.strip()
    ]
    for role in ("viewer", "operator", "approver", "admin")
}
MESSAGE_TAGS = {40: "danger"}

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

SITE_URL = env.str("FABRICOPS_URL", default="").rstrip("/")
SENDS_EMAIL = bool(env.str("EMAIL_URL", default=""))
if SENDS_EMAIL:
    globals().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("FABRICOPS_EMAIL_FROM", default="fabricops@localhost")
EMAIL_TIMEOUT = 10
# Loopback and link-local networks that webhooks and ticket systems may be on, such as 127.0.0.0/8.
ALLOWED_DESTINATIONS = _parsed(
    "FABRICOPS_ALLOWED_DESTINATIONS",
    lambda text: [ip_network(each) for each in text.replace(",", " ").split()],
    "",
)

HEARTBEAT_URL = env.str("FABRICOPS_HEARTBEAT_URL", default="")
SAMPLE_DAYS = _parsed("FABRICOPS_SAMPLE_DAYS", int, "90")

MAX_UPLOAD_BYTES = 128 * 2**20
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_UPLOAD_BYTES
# A capture by LLDP has a file or more for each switch.
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

CELERY_BROKER_URL = (
    env.str("CELERY_BROKER_URL", default="") or env.str("REDIS_URL", default="") or "memory://"
)
EMBEDDED = CELERY_BROKER_URL == "memory://"
# Without these a frozen Redis hangs a request for most of a minute.
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"polling_interval": 0.05}
    if EMBEDDED
    else {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0}
)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_DEFAULT_QUEUE = "bulk"
CELERY_TASK_QUEUES = {
    name: {"exchange": name, "routing_key": name} for name in ("safety", "bulk", "sources")
}
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

ENABLED_DRIVERS = env.list("FABRICOPS_DRIVERS", default=[])

REST_FRAMEWORK = api_settings.REST_FRAMEWORK
SPECTACULAR_SETTINGS = api_settings.SPECTACULAR_SETTINGS

LOG_FORMAT = env.str("FABRICOPS_LOG_FORMAT", default="plain")
LOGGING = logging_settings(LOG_FORMAT, env.str("FABRICOPS_LOG_LEVEL", default="WARNING").upper())
