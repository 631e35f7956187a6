"""What msgspec says of a runbook or a connector's settings, for someone who has not seen the schema."""

import re

# By a part of the pattern that a text failed to match.
FORMS = {
    "https?://": "an address such as https://host/api, with no user, query or placeholder",
    "FABRICOPS_TOKEN_": "the name of an environment variable that begins with FABRICOPS_TOKEN_",
    "[a-z0-9-]": "a name of up to 60 lower-case letters, digits and hyphens",
    "/[^?#": "a path that begins with /, and has no space or query",
}


def in_words(error: Exception) -> str:
    """`$.steps[0].kind` becomes "steps, item 1, kind"."""
    cause, _, place = str(error).partition(" - at `$.")
    if cause.startswith("Expected `str` matching regex"):
        cause = next((f"give {form}" for part, form in FORMS.items() if part in cause), cause)
    place = re.sub(
        r"\[(\d+)\]",
        lambda index: f".item {int(index[1]) + 1}",
        place.rstrip("`").replace("[...]", ""),
    )
    return f"{place.replace('.', ', ')}: {cause}" if place else cause
