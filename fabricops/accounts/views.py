from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_filters import CharFilter, ChoiceFilter, FilterSet

from fabricops.accounts import services
from fabricops.accounts.forms import ProfileForm, TeamForm, TokenForm, UserForm
from fabricops.accounts.models import Role, Team, User
from fabricops.web.pages import Request, columns, edit_page, form_page, list_page, posted
from fabricops.web.resubmits import shown_once

FIRST_PASSWORD = "Your first password was printed to the server's log, where others may read it. Choose your own."


class PeopleFilter(FilterSet):
    q = CharFilter("username", lookup_expr="icontains", label="Name")
    role = ChoiceFilter(choices=Role.choices, label="Role")


def people(request: Request) -> HttpResponse:
    rows = PeopleFilter(request.GET, User.objects.prefetch_related("teams"))
    email = "email" if request.user.can_operate else ""
    fields = f"username role {email} is_active is_service last_login"
    export = columns(fields, teams=lambda user: list(user.teams.all()))
    return list_page(
        request,
        "accounts/people.html",
        rows,
        export,
        teams=Team.objects.prefetch_related("members"),
    )


def edit_user(request: Request, pk: int | None = None) -> HttpResponse:
    return edit_page(
        request, UserForm, pk, services.save_user, role=Role.ADMIN, back=reverse("people")
    )


def edit_team(request: Request, pk: int | None = None) -> HttpResponse:
    return edit_page(
        request, TeamForm, pk, services.save_team, role=Role.ADMIN, back=reverse("people")
    )


def profile(request: Request) -> HttpResponse:
    def save(values: dict) -> None:
        services.save_profile(request.user, values)
        messages.success(request, "Saved your account.")

    return form_page(
        request,
        ProfileForm(*posted(request), instance=User.objects.get(pk=request.user.pk)),
        save,
        title=f"Account: {request.user}",
        back=reverse("profile"),
        role=Role.VIEWER,
        template="accounts/profile.html",
        tokens=services.tokens_seen_by(request.user),
    )


def change_password(request: Request) -> HttpResponse:
    def save(values: dict) -> None:
        services.set_password(request.user, request.user, values["new_password1"])
        update_session_auth_hash(request, request.user)
        messages.success(request, "Changed your password.")

    form: forms.BaseForm = PasswordChangeForm(request.user, *posted(request))
    intro = FIRST_PASSWORD if request.user.must_change_password else ""
    back = "/" if request.user.must_change_password else reverse("profile")
    return form_page(
        request, form, save, title="Change password", intro=intro, back=back, role=Role.VIEWER
    )


def new_token(request: Request) -> HttpResponse:
    def issue(values: dict) -> HttpResponse:
        token, secret = services.issue_token(request.user, **values)
        return shown_once(
            render(request, "accounts/token.html", {"token": token, "secret": secret})
        )

    form = TokenForm(*posted(request), initial=request.GET.dict())
    if not request.user.is_admin:
        del form.fields["user"]
    return form_page(
        request,
        form,
        issue,
        title="New token",
        button="Create",
        back=reverse("profile"),
        role=Role.VIEWER,
    )


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    services.revoke_token(
        request.user, get_object_or_404(services.tokens_seen_by(request.user), pk=pk)
    )
    return redirect("profile")
