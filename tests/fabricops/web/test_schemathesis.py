"""Generated requests to every operation, in this process: no server error, and no answer that the schema lacks."""

import json
import os
import re

import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from fabricops.accounts.services import issue_token

EXAMPLES = int(os.environ.get("FABRICOPS_API_EXAMPLES", "3"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# Writes that store or call an address. Their own tests give them one on loopback.
NAMES_A_HOST = re.compile(
    r"/(sources|webhooks|channels|connections|connectors|\w+-sources)/(\{id\}/)?$"
)


def test_every_operation(people, populated, sealed_off, request):
    # As Django's test client does, so that the test's transaction outlives a request.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
        request.addfinalizer(lambda signal=signal: signal.connect(close_old_connections))
    schema = schemathesis.openapi.from_dict(
        json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))
    )
    schema.app = get_wsgi_application()
    headers, failures, tried = (
        {"Authorization": f"Bearer {issue_token(people.admin, 'fuzz')[1]}"},
        {},
        set(),
    )
    for operation in (each.ok() for each in schema.get_all_operations()):
        if operation.method == "get" or not NAMES_A_HOST.search(operation.path):
            exercise(operation, headers, failures, tried)
    assert len(tried) > 100
    assert not failures, "\n\n".join(failures.values())


def exercise(operation, headers, failures, tried):
    modes = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=HealthCheck,
    )
    @given(st.one_of(modes), st.sampled_from([1, 2, None]))
    def send(case, known_id):
        # A generated id would nearly always end at 404.
        if known_id and "id" in (case.path_parameters or {}):
            case.path_parameters["id"] = known_id
        tried.add(operation.label)
        with transaction.atomic():
            try:
                case.call_and_validate(headers=headers, checks=CHECKS)
            except (FailureGroup, Exception) as error:
                causes = [str(each)[:700] for each in getattr(error, "exceptions", [repr(error)])]
                sent = (case.path_parameters, case.query, case.body)
                failures.setdefault(
                    operation.label, f"{operation.label} {str(sent)[:500]}: {' '.join(causes)}"
                )
            transaction.set_rollback(True)

    send()
