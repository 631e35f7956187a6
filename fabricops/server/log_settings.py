"""What every process logs, and in which form."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from pythonjsonlogger.core import RESERVED_ATTRS

FORMATS = {
    "plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"},
    "json": {
        "()": "pythonjsonlogger.json.JsonFormatter",
        "fmt": ["levelname", "name", "message", "process"],
        "rename_fields": {"levelname": "level", "name": "logger"},
        "timestamp": "time",
        # Django attaches the request, whose query string may hold a token.
        "reserved_attrs": [*RESERVED_ATTRS, "request"],
    },
}


def logging_settings(log_format: str, level: str) -> dict[str, Any]:
    if log_format not in FORMATS:
        raise ImproperlyConfigured(f"FABRICOPS_LOG_FORMAT is plain or json, not '{log_format}'.")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": FORMATS[log_format]},
        "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "chosen"}},
        "root": {"handlers": ["console"], "level": level},
        "loggers": {
            **{
                name: {"level": "ERROR"}
                for name in ("django.request", "waitress.queue", "kombu.connection")
            },
            # Below this Celery tells of every tick, and the others quote URLs and codes that are secret.
            **{
                name: {"level": "WARNING"}
                for name in ("celery", "httpx", "httpcore", "urllib3", "authlib", "apprise")
            },
        },
    }
