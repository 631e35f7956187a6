"""CSV for spreadsheets, in which text cannot become a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

# Excel also takes the full-width forms.
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text is quoted, so no locale's separator splits it. A leading byte-order mark tells Excel that it is UTF-8."""
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(inert, header))
    writer.writerows(map(inert, row) for row in rows)
    return "\ufeff" + output.getvalue()


def original_text(cell: str) -> str:
    """Undo the apostrophe that `write_csv` puts before a would-be formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def inert(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    return (
        f"'{text}"
        if text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(FORMULA_STARTS)
        else text
    )
