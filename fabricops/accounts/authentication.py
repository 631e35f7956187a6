"""Who calls the API, and whether they may write."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from fabricops.accounts.models import Role, Token, User
from fabricops.accounts.services import find_token
from fabricops.common.errors import ForbiddenError


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = find_token(key)
        if token is None or token.scope == Token.Scope.CALENDAR:
            raise AuthenticationFailed(
                "The token is unknown, expired, revoked or not for the API. "
                "If its owner uses single sign-on, they may need to log in again."
            )
        return token.user, token


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class RolePermission(BasePermission):
    """Refuses a write before its body is read. Services check the exact role again."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.user, User):
            return False
        if request.user.must_change_password and not isinstance(request.auth, Token):
            raise ForbiddenError("Change your first password, at /account/password/.")
        request.user.require(getattr(view, "read_role", Role.VIEWER))
        if request.method not in SAFE_METHODS:
            if isinstance(request.auth, Token) and request.auth.scope != Token.Scope.WRITE:
                raise ForbiddenError("This token may only read.")
            request.user.require(getattr(view, "write_role", Role.OPERATOR))
        return True
