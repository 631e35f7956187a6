import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import encode_multipart

from fabricops.accounts.models import Team
from fabricops.web.models import KeyedRequest
from tests import world

TEAM = {"name": "Network", "function": "network", "contact": "#network"}


def post(client, body=TEAM, key="k-1", path="teams/"):
    return client.post(f"/api/v1/{path}", body, headers={"Idempotency-Key": key})


def test_a_repeat_gets_the_first_answer(people, api):
    first, again = post(api(people.admin)), post(api(people.admin), key='"k-1"')
    assert (again.status_code, again.json(), again["Idempotent-Replayed"]) == (
        201,
        first.json(),
        "true",
    )
    assert Team.objects.count() == 1


def test_a_refusal_is_repeated_too(people, api):
    Team.objects.create(**TEAM)
    assert post(api(people.admin)).status_code == 400
    Team.objects.all().delete()
    assert post(api(people.admin)).status_code == 400


def test_another_body_is_refused_until_the_key_expires(people, api, time):
    post(client := api(people.admin))
    refusal = post(client, {**TEAM, "name": "Other"})
    assert (refusal.status_code, refusal.json()["code"]) == (422, "key_reused")
    time.advance(86_401)
    assert post(client, {**TEAM, "name": "Other"}).status_code == 201


def test_a_request_that_never_finished_is_not_run_again(people, api):
    post(client := api(people.admin))
    KeyedRequest.objects.update(status=None)
    assert post(client).json()["code"] == "in_progress"


def test_nobody_else_gets_the_stored_answer(people, api, client):
    post(api(people.admin))
    assert [
        post(each).status_code for each in (api(people.viewer), api(people.admin, "read"), client)
    ] == [
        403,
        403,
        401,
    ]


def test_no_secret_is_stored(people, api):
    first, again = (
        post(api(people.viewer), {"name": "x"}, path="tokens/").json() for _ in range(2)
    )
    assert again == {**first, "secret": None}
    assert first["secret"].encode() not in bytes(KeyedRequest.objects.get().content)


def test_an_upload_is_the_same_under_another_boundary(people, api):
    def upload(boundary):
        body = encode_multipart(
            boundary, {"file": SimpleUploadedFile("hall.json", world.as_file(world.hall()))}
        )
        content_type = f"multipart/form-data; boundary={boundary}"
        return api(people.author).generic(
            "POST", "/api/v1/fabrics/", body, content_type, HTTP_IDEMPOTENCY_KEY="k"
        )

    assert [upload(boundary).status_code for boundary in ("first-boundary", "other-boundary")] == [
        201,
        201,
    ]


@pytest.mark.parametrize("key", ['""', "k" * 256])
def test_a_malformed_key_is_refused(people, api, key):
    assert post(api(people.admin), key=key).json()["code"] == "invalid"
