"""How a refusal becomes an HTTP status, for pages and the API alike."""

from fabricops.common.errors import FabricOpsError, ForbiddenError, InputError

STATUS_BY_CODE = {"stale": 412, "key_reused": 422}


def status_of(error: FabricOpsError) -> int:
    by_kind = 400 if isinstance(error, InputError) else 403 if isinstance(error, ForbiddenError) else 409
    return STATUS_BY_CODE.get(error.code, by_kind)
