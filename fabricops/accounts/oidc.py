"""The conversation with an OpenID Connect provider: the code flow, with PKCE."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoOAuth2App, OAuth
from authlib.integrations.requests_client import OAuth2Session
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from joserfc.errors import JoseError
from requests import PreparedRequest, RequestException, Response
from requests.adapters import BaseAdapter

from fabricops.common.errors import FabricOpsError
from fabricops.common.fetching import FetchError, build_request, fetch, trusting

logger = logging.getLogger(__name__)

DEADLINE_S = 5


class ProviderError(FabricOpsError):
    """The provider could not be reached, or vouched for nobody."""


class _Adapter(BaseAdapter):
    """Has Authlib's requests sent by `fetch`, so that a provider that trickles cannot hold a page's thread."""

    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        # REQUESTS_CA_BUNDLE arrives as a path.
        ca_file = options["verify"] if isinstance(options["verify"], str) else ""
        headers = {**request.headers, "Accept-Encoding": "identity"}
        outgoing = build_request(
            str(request.method), str(request.url), headers=headers, content=request.body
        )
        fetched = fetch(outgoing, deadline_s=DEADLINE_S, trust=trusting(ca_file), use_proxy=True)
        response = Response()
        response.request, response.url, response.status_code = (
            request,
            str(request.url),
            fetched.status_code,
        )
        response.headers.update(fetched.headers)
        response.raw = BytesIO(fetched.content)
        return response

    def close(self) -> None:
        """It keeps no connection."""


class _Session(OAuth2Session):
    def get_adapter(self, url: str) -> BaseAdapter:
        return _Adapter()


class _App(DjangoOAuth2App):
    client_cls = _Session


class _Registry(OAuth):
    oauth2_client_cls = _App


def send_to_provider(request: HttpRequest) -> HttpResponse:
    path = reverse("oidc-callback")
    callback = settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)
    with _provider() as provider:
        return provider.authorize_redirect(request, callback)


def verified_claims(request: HttpRequest) -> dict[str, Any]:
    """Of whoever has come back from the provider."""
    expected = {
        "iss": {"essential": True, "values": [settings.OIDC_ISSUER]},
        "aud": {"essential": True, "values": [settings.OIDC_CLIENT_ID]},
    }
    with _provider() as provider:
        token = provider.authorize_access_token(request, claims_options=expected)
        if "id_token" not in token:
            raise ProviderError("The provider sent no ID token.")
        claims = dict(token["userinfo"])
        # Some providers keep the ID token small, and tell the rest only when asked.
        is_whole = {settings.OIDC_GROUPS_CLAIM, settings.OIDC_USERNAME_CLAIM} <= claims.keys()
        if not is_whole and "userinfo_endpoint" in provider.server_metadata:
            told = provider.userinfo(token=token)
            if told.get("sub") != claims["sub"]:
                raise ProviderError(
                    "The provider's userinfo is not about the person in its ID token."
                )
            claims = {**told, **claims}
    return claims


@contextmanager
def _provider() -> Iterator[Any]:
    """Discovered anew each time, so that a provider that is down is told on our page, beside the password form."""
    try:
        yield _Registry().register(
            "oidc",
            client_id=settings.OIDC_CLIENT_ID,
            client_secret=settings.OIDC_CLIENT_SECRET or None,
            server_metadata_url=f"{settings.OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.OIDC_SCOPES.split()])),
                "code_challenge_method": "S256",
            },
        )
    except (FetchError, RequestException) as error:
        logger.warning("The OIDC provider does not answer: %s", error)
        raise ProviderError(
            "The provider does not answer. A local account can still log in below."
        ) from error
    except (AuthlibBaseError, JoseError, RuntimeError, ValueError) as error:
        # Its words can come from the address bar, so they go to the log and not onto the page.
        logger.warning("An OIDC login failed: %r", str(error))
        raise ProviderError(
            "The provider did not confirm the login. Try again; the server's log says why."
        ) from error
