"""NetBox as a source."""

from typing import Annotated

from msgspec import Meta

from fabricops.common.secrets import PREFIX, SecretName, secret
from topology.core.formats.netbox import NetBoxError, read_netbox
from topology.core.formats.netbox.client import api_address
from topology.core.observation import SourceObservation
from topology.core.sources.kind import (
    LONGEST_READ_S,
    SourceFabric,
    SourceKind,
    SourceSettings,
    TimeLimit,
)

Slug = Annotated[str, Meta(pattern=r"\A[-\w]{0,100}\Z")]


class NetBoxSettings(SourceSettings, kw_only=True, forbid_unknown_fields=True):
    url: Annotated[
        str, Meta(max_length=500, title="Address", description="Such as https://netbox.example.org")
    ]
    token_variable: Annotated[
        SecretName,
        Meta(
            description=f"The environment variable, beginning {PREFIX}, in which the bulk workers have the token."
        ),
    ]
    site: Annotated[Slug, Meta(description="Only this site, by its slug.")] = ""
    tag: Annotated[Slug, Meta(description="Only devices with this tag.")] = ""
    deadline_s: TimeLimit = LONGEST_READ_S

    def __post_init__(self) -> None:
        try:
            api_address(self.url)
        except NetBoxError as error:
            raise ValueError(str(error)) from None


def _read(settings: NetBoxSettings, place: SourceFabric) -> SourceObservation:
    token = secret(settings.token_variable)
    reading = read_netbox(
        settings.url,
        token,
        site=settings.site,
        tag=settings.tag,
        name=place.name,
        deadline_s=settings.deadline_s,
    )
    return SourceObservation(reading)


NETBOX = SourceKind(
    "netbox",
    "NetBox",
    "Cables become links; racks, power chains and patch panels become failure domains.",
    NetBoxSettings,
    _read,
    main_settings=("url", "token_variable", "site", "tag"),
    every_s=3600,
    is_live=False,
)
