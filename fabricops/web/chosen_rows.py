from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

BATCH = 500


class ChosenRows(Sequence[Any]):
    """For a list whose rows are costly to choose: counting and paging would each choose them again."""

    def __init__(self, rows: QuerySet[Any], keys: list[int]) -> None:
        self.rows, self.keys = rows, keys

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.rows.get(pk=self.keys[index])
        found = self.rows.in_bulk(self.keys[index])
        return [found[key] for key in self.keys[index]]

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), BATCH):
            yield from self[start : start + BATCH]
