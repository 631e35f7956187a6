"""What Glewlwyd cannot be made to say, from a stand-in provider."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from fabricops.accounts import oidc
from fabricops.accounts.sign_on import admit
from fabricops.common.errors import ForbiddenError

PERSON = {"iss": "issuer", "sub": "s1", "preferred_username": "oncall"}


@pytest.mark.parametrize(
    ("subject", "is_taken"), [({"sub": "s1"}, True), ({"sub": "s2"}, False), ({}, False)]
)
def test_userinfo_counts_only_for_the_tokens_own_subject(monkeypatch, subject, is_taken):
    provider = SimpleNamespace(
        authorize_access_token=lambda request, **options: {
            "id_token": "signed",
            "userinfo": PERSON,
        },
        server_metadata={"userinfo_endpoint": "there"},
        userinfo=lambda token: {**subject, "groups": ["admins"]},
    )
    monkeypatch.setattr(oidc, "_provider", lambda: nullcontext(provider))
    with nullcontext() if is_taken else pytest.raises(oidc.ProviderError):
        assert oidc.verified_claims(None)["groups"] == ["admins"]


@pytest.mark.parametrize(
    ("sign", "refusal", "status"),
    [
        ({"_claim_names": {"groups": "src1"}}, "too many", 200),
        ({"hasgroups": True}, "too many", 200),
        ({"_claim_names": {"address": "src1"}}, "in no group", 401),
        ({}, "in no group", 401),
    ],
)
def test_groups_that_were_too_many_to_send_revoke_nothing(
    people, settings, api, sign, refusal, status
):
    settings.OIDC_GROUPS = {"viewer": [], "operator": ["noc"], "approver": [], "admin": []}
    user = admit({**PERSON, "groups": ["noc"]})
    script = api(user)
    with pytest.raises(ForbiddenError, match=refusal):
        admit({**PERSON, **sign})
    user.refresh_from_db()
    assert (script.get("/api/v1/runs/").status_code, user.can_operate) == (status, status == 200)
