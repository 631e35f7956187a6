from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm

from fabricops.accounts import throttling
from fabricops.accounts.models import Team, Token, User
from fabricops.accounts.services import MAX_TOKEN_DAYS, TOKEN_DAYS


class LoginForm(AuthenticationForm):
    wait_s = 0

    def clean(self) -> dict[str, Any]:
        if self.request and not self.errors:
            self.wait_s = throttling.take_try(self.request, self.cleaned_data["username"])
        if self.wait_s:
            raise forms.ValidationError(
                f"Too many wrong passwords have been tried. Wait {self.wait_s} s, "
                "or use a browser in which you have logged in before."
            )
        return super().clean()

    def confirm_login_allowed(self, user: Any) -> None:
        if user.is_service:
            raise self.get_invalid_login_error()
        super().confirm_login_allowed(user)


class UserForm(forms.ModelForm):
    password = forms.CharField(
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Empty keeps the present one. An account that has none can only use tokens.",
    )

    class Meta:
        model = User
        fields = ["username", "email", "role", "teams", "is_active", "is_service"]
        widgets = {"teams": forms.CheckboxSelectMultiple}


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["email", "time_zone"]


class TeamForm(forms.ModelForm):
    class Meta:
        model = Team
        fields = ["name", "function", "contact", "escalation"]


class TokenForm(forms.ModelForm):
    user = forms.ModelChoiceField(
        User.objects.filter(is_service=True, is_active=True),
        required=False,
        label="For",
        empty_label="Me",
    )
    days = forms.IntegerField(
        label="Valid for (days)", initial=TOKEN_DAYS, min_value=1, max_value=MAX_TOKEN_DAYS
    )

    class Meta:
        model = Token
        fields = ["name", "scope"]
