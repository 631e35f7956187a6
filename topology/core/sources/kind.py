"""What every kind of live source has: typed settings, and a read that changes nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

import msgspec

from fabricops.common.errors import InputError
from topology.core.names import Resolver
from topology.core.observation import SourceObservation

LONGEST_READ_S = 900

TimeLimit = Annotated[
    float,
    msgspec.Meta(
        ge=1,
        le=LONGEST_READ_S,
        title="Time limit (s)",
        description="A read that takes longer has failed.",
    ),
]


class SourceSettings(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """Each field is text, a number, a flag, a `Literal` or a list of words. Its `Meta` gives the form's wording."""

    deadline_s: TimeLimit = 60

    @property
    def runs_any_program(self) -> bool:
        """Such settings need the server's leave, as a connector that runs commands does."""
        return False


Settings = TypeVar("Settings", bound=SourceSettings)


class SourceFabric(NamedTuple):
    """The fabric that a source reads. Only its name is known until the first read has made it."""

    name: str
    fabric_id: int | None = None
    names: Resolver | None = None


@dataclass(frozen=True)
class SourceKind(Generic[Settings]):
    code: str
    label: str
    summary: str
    settings: type[Settings]
    # It raises a FabricOpsError for a read that failed. None for a source that sends by itself.
    read: Callable[[Settings, SourceFabric], SourceObservation] | None
    # What the form shows at once. The rest is one click further in.
    main_settings: tuple[str, ...] = ()
    every_s: int | None = 300
    makes_fabric: bool = True
    # False where a failed read leaves the cables no less known, as for what somebody wrote down.
    is_live: bool = True

    @property
    def is_polled(self) -> bool:
        return self.read is not None

    def parse(self, values: Mapping[str, Any]) -> Settings:
        try:
            return msgspec.convert(values, self.settings)
        except msgspec.ValidationError as error:
            raise InputError(f"The settings are wrong: {error}") from None


PUSH = SourceKind(
    "push",
    "Push",
    "A host of the site sends captures with `fabricops push`. The first push adds this source.",
    SourceSettings,
    read=None,
    every_s=None,
    makes_fabric=False,
)
