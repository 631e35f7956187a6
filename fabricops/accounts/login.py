"""The login page, and the two routes of single sign-on."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from fabricops.accounts import oidc, sign_on, throttling
from fabricops.accounts.forms import LoginForm
from fabricops.common.errors import FabricOpsError

TEMPLATE = "accounts/login.html"
# The role is read at login, so a session must not outlast it by much.
SIGN_ON_SESSION_S = 12 * 3600


class LoginView(auth_views.LoginView):
    template_name = TEMPLATE
    form_class = LoginForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return {**super().get_context_data(**context), "has_provider": bool(settings.OIDC_ISSUER)}

    def form_valid(self, form: Any) -> HttpResponse:
        throttling.record_login(form.get_user(), throttling.address_of(self.request))
        response = super().form_valid(form)
        throttling.note_success(self.request, response, form.cleaned_data["username"])
        return response

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.wait_s:
            response.status_code, response["Retry-After"] = 429, form.wait_s
        elif form.has_error(NON_FIELD_ERRORS):
            throttling.record_wrong_password(
                form.cleaned_data["username"], throttling.address_of(self.request)
            )
        return response


@login_not_required
@never_cache
def start_sign_on(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    request.session["after_sign_on"] = wanted if is_ours else ""
    try:
        return oidc.send_to_provider(request)
    except FabricOpsError as error:
        return _refusal(request, error)


@login_not_required
@never_cache
def finish_sign_on(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        user = sign_on.admit(oidc.verified_claims(request))
    except FabricOpsError as error:
        return _refusal(request, error)
    wanted = request.session.pop("after_sign_on", "")
    throttling.record_login(user, throttling.address_of(request))
    auth.login(request, user)
    request.session.set_expiry(SIGN_ON_SESSION_S)
    return redirect(wanted or settings.LOGIN_REDIRECT_URL)


def _refusal(request: HttpRequest, error: FabricOpsError) -> HttpResponse:
    wanted = request.session.get("after_sign_on", "")
    context = {
        "form": LoginForm(request),
        "has_provider": True,
        "next": wanted,
        "refusal": str(error),
    }
    return render(
        request, TEMPLATE, context, status=502 if isinstance(error, oidc.ProviderError) else 403
    )
