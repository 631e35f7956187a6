"""Addresses and secrets, as every destination names them."""

from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from drills.tickets.core.sending import check_url
from fabricops.common.errors import InputError
from fabricops.common.secrets import PREFIX


def validate_destination(url: str) -> None:
    try:
        check_url(url, settings.ALLOWED_DESTINATIONS)
    except InputError as error:
        raise ValidationError(str(error)) from error


def destination(help_text: str) -> Any:
    return models.CharField(
        "URL", max_length=1000, validators=[validate_destination], help_text=help_text
    )


def variable(holds: str, blank: bool = False) -> Any:
    rule = RegexValidator(rf"^{PREFIX}[A-Za-z0-9_]+\Z", f"The name must begin with {PREFIX}.")
    help_text = f"The environment variable, {PREFIX}…, that holds {holds}."
    return models.CharField(max_length=100, blank=blank, validators=[rule], help_text=help_text)


def word(help_text: str) -> Any:
    rule = RegexValidator(r"^[A-Za-z0-9_ .-]*\Z", "Use letters, digits, spaces and _ . - only.")
    return models.CharField(max_length=100, blank=True, validators=[rule], help_text=help_text)
