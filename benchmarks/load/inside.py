"""What needs Django, in a process with a site's settings: `demo`, `large`, or `queries ADDRESSES`."""

import json
import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "fabricops.settings"
django.setup()

from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402

from benchmarks.load import history  # noqa: E402
from fabricops.accounts.models import User  # noqa: E402


def admins_client() -> Client:
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(username="admin"))
    return client


def fill(size: str) -> None:
    call_command("migrate", verbosity=0)
    if size == "large":
        call_command(history.LargeDemo())
        history.add_history()
    else:
        call_command("demo")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    print(admins_client().cookies["sessionid"].value)


if sys.argv[1] == "queries":
    client = admins_client()
    print(
        json.dumps([history.count_queries(client, address) for address in json.loads(sys.argv[2])])
    )
else:
    fill(sys.argv[1])
