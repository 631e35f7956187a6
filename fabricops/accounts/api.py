from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from fabricops.accounts import services
from fabricops.accounts.models import Role, Team, Token, User
from fabricops.web.api import SecretField, ServiceViewSet, UsernameField, actor_of, validated


class UserSerializer(serializers.ModelSerializer):
    password = serializers.CharField(write_only=True, required=False)
    teams = serializers.SlugRelatedField(
        slug_field="name", many=True, queryset=Team.objects.all(), required=False
    )

    class Meta:
        model = User
        fields = [
            "id",
            "username",
            "email",
            "role",
            "teams",
            "time_zone",
            "is_active",
            "is_service",
            "password",
        ]

    def to_representation(self, instance: User) -> dict[str, Any]:
        email = instance.email_seen_by(actor_of(self.context["request"]))
        return {**super().to_representation(instance), "email": email}


class UserViewSet(ServiceViewSet):
    queryset = User.objects.prefetch_related("teams")
    serializer_class = UserSerializer
    filterset_fields = ["username", "role", "is_service"]
    write_role = Role.ADMIN
    save = staticmethod(services.save_user)


class TeamSerializer(serializers.ModelSerializer):
    class Meta:
        model = Team
        fields = ["id", "name", "function", "contact", "escalation"]


class TeamViewSet(ServiceViewSet):
    queryset = Team.objects.all()
    serializer_class = TeamSerializer
    write_role = Role.ADMIN
    save = staticmethod(services.save_team)


class TokenSerializer(serializers.ModelSerializer):
    user = UsernameField(
        required=False, help_text="An admin may name a service account. Otherwise the caller."
    )
    days = serializers.IntegerField(
        write_only=True, required=False, min_value=1, max_value=services.MAX_TOKEN_DAYS
    )
    secret = SecretField()

    class Meta:
        model = Token
        fields = [
            "id",
            "user",
            "name",
            "scope",
            "days",
            "secret",
            "created_at",
            "expires_at",
            "revoked_at",
        ]


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """The caller's tokens; for an admin, everyone's. Deleting one revokes it."""

    queryset = Token.objects.all()
    serializer_class = TokenSerializer
    write_role = Role.VIEWER

    def get_queryset(self) -> QuerySet[Token]:
        user = self.request.user
        return services.tokens_seen_by(user) if isinstance(user, User) else Token.objects.none()

    @extend_schema(responses={201: TokenSerializer})
    def create(self, request: Request) -> Response:
        """A token that is made with a token expires no later than that one."""
        values, not_after = validated(TokenSerializer, request.data), None
        if isinstance(request.auth, Token):
            # Otherwise someone whom the provider has removed could renew their own for ever.
            is_own = values.get("user") in (None, request.auth.user)
            not_after = request.auth.works_until if is_own else request.auth.expires_at
        token, secret = services.issue_token(actor_of(request), **values, not_after=not_after)
        return Response({**TokenSerializer(token).data, "secret": secret}, status=201)

    def perform_destroy(self, instance: Any) -> None:
        services.revoke_token(actor_of(self.request), instance)


router = SimpleRouter()
router.register("users", UserViewSet)
router.register("teams", TeamViewSet)
router.register("tokens", TokenViewSet)
urlpatterns = router.urls
