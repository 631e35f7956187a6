"""Takes out what must not be stored: a process's environment, InfiniBand's keys, and the usual shapes of secrets."""

import csv
import io
import json
import re

from drills.telemetry.core.tools.report import ToolTextError
from fabricops.common.secrets import KEY_NAME, REMOVED, without_secret_shapes

ENVIRONMENT = re.compile(r'"env"\s{0,100}:\s{0,100}(?=[\[{])')


def without_secrets(text: str) -> str:
    return without_secret_shapes(_without_key_columns(_without_environment(text)))


def _without_environment(text: str) -> str:
    kept, position = [], 0
    while found := ENVIRONMENT.search(text, position):
        kept.append(text[position : found.end()] + "null")
        try:
            _, position = json.JSONDecoder().raw_decode(text, found.end())
        except (ValueError, RecursionError):
            return "".join(kept)  # It has no end, so nothing after its start is safe.
    return "".join(kept) + text[position:]


def _without_key_columns(text: str) -> str:
    """ibdiagnet's tables: each begins with START_NAME and a header."""
    if "START_" not in text:
        return text
    kept: list[str] = []
    columns: list[int] | None = []
    for line in text.splitlines():
        if line.lstrip().startswith(("START_", "END_")):
            columns = None
        elif columns is None and line.strip():
            names = (name.strip(' "') for name in line.split(","))
            columns = [
                index
                for index, name in enumerate(names)
                if re.fullmatch(KEY_NAME, name, re.IGNORECASE)
            ]
        elif columns and line.strip():
            line = _blanked(line, columns)
        kept.append(line)
    return "\n".join(kept) + "\n"


def _blanked(line: str, columns: list[int]) -> str:
    try:
        cells = next(csv.reader([line]))
    except csv.Error as error:
        raise ToolTextError(f"a table is not valid CSV ({error})") from None
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(
        REMOVED if at in columns else cell for at, cell in enumerate(cells)
    )
    return row.getvalue()
