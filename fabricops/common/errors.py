"""Errors that a user can act on. Pages, the API and commands show their message as it is."""

STATUS_BY_CODE = {"stale": 412, "key_reused": 422}


class FabricOpsError(Exception):
    """Something was refused, and the message says why."""

    code = "refused"


class InputError(FabricOpsError):
    """A file or a value is wrong. The message names the place and the cause."""

    code = "invalid"


class ConflictError(FabricOpsError):
    """The request is well formed, but the present state does not allow it."""

    code = "conflict"


class ForbiddenError(FabricOpsError):
    """This user may not do this."""

    code = "forbidden"


# How a refusal becomes an HTTP status, for pages and the API alike.


def status_of(error: FabricOpsError) -> int:
    if error.code in STATUS_BY_CODE:
        return STATUS_BY_CODE[error.code]
    if isinstance(error, InputError):
        return 400
    if isinstance(error, ForbiddenError):
        return 403
    return 409
