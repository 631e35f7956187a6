import pytest
from django.core.exceptions import ValidationError

from drills.telemetry.core.prometheus import TelemetryError
from drills.telemetry.models import validate_service_url
from drills.telemetry.services.series import token_in


@pytest.mark.parametrize(
    "url", ["http://prometheus..example", "http://prometheus:99999", "http://prometheus:port"]
)
def test_an_address_that_no_request_could_go_to_is_refused(url):
    with pytest.raises(ValidationError, match="Give an address"):
        validate_service_url(url)


def test_a_token_from_a_file_loses_its_line_break(monkeypatch):
    monkeypatch.setenv("FABRICOPS_TOKEN_A", "hunter2\n")
    assert token_in("FABRICOPS_TOKEN_A") == "hunter2"


@pytest.mark.parametrize("token", ["hunter2\nmore", "hunter2é"])
def test_a_token_that_fits_no_header_is_refused_and_not_shown(monkeypatch, token):
    monkeypatch.setenv("FABRICOPS_TOKEN_A", token)
    with pytest.raises(TelemetryError, match="HTTP does not allow") as refusal:
        token_in("FABRICOPS_TOKEN_A")
    assert "hunter2" not in str(refusal.value)
