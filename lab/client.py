"""The people of a lab, who use the product through its REST API alone."""

import json
import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

import httpx

from lab.processes import LabError, wait_for
from lab.site import Site

Json = dict[str, Any]


class RefusedError(LabError):
    def __init__(self, reply: httpx.Response) -> None:
        super().__init__(
            f"{reply.request.method} {reply.url.path}: HTTP {reply.status_code} {reply.text[:2000]}"
        )
        self.status = reply.status_code


class Person:
    def __init__(self, client: httpx.Client) -> None:
        self.client = client

    def get(self, path: str, **query: Any) -> Json:
        return _checked(self.client.get(path, params=query))

    def post(self, path: str, **body: Any) -> Json:
        return _checked(self.client.post(path, json=body))

    def patch(self, path: str, **body: Any) -> Json:
        return _checked(self.client.patch(path, json=body))

    def upload(self, path: str, filename: str, content: str, **fields: str) -> Json:
        return _checked(
            self.client.post(path, files={"file": (filename, content.encode())}, data=fields)
        )

    def every(self, path: str, **query: Any) -> Iterator[Json]:
        number, has_more = 1, True
        while has_more:
            page = self.get(path, page=number, page_size=1000, **query)
            yield from page["results"]
            number, has_more = number + 1, page["next"] is not None


def _checked(reply: httpx.Response) -> Json:
    if not reply.is_success:
        raise RefusedError(reply)
    return reply.json()


class Crew:
    """An operator writes and runs each plan; an approver and the admin approve it."""

    def __init__(self, site: Site) -> None:
        self.passwords = {"admin": site.password("admin")}
        self.admin = Person(site.client("admin"))
        for role in ("operator", "approver"):
            self.passwords[role] = secrets.token_urlsafe(12)
            self.admin.post("users/", username=role, role=role, password=self.passwords[role])
        with ThreadPoolExecutor() as threads:
            self.operator, self.approver = map(
                Person, threads.map(site.client, ("operator", "approver"))
            )

    def import_fabric(self, document: Json, name: str = "") -> int:
        return self.operator.upload(
            "fabrics/", "fabric.json", json.dumps(document), name=name or document["name"]
        )["id"]

    def plan_drill(self, plan: Json) -> int:
        return self.operator.post("drills/", rollback_owner="operator", **plan)["id"]

    def start(self, drill: int) -> int:
        """Takes the drill from wherever it stands to a run, so it may be called again after a lost reply."""
        path = f"changes/{drill}/"
        change = self.operator.get(path)
        if change["state"] == "draft":
            change = self.operator.post(f"{path}submit/")
        for approver in (self.approver, self.admin):
            if change["state"] == "submitted":
                change = approver.post(f"{path}approve/", plan_hash=change["plan_hash"])
        return change["run"] or self.operator.post(f"{path}start/")["id"]

    def attend(self, run: int) -> Json:
        """Looks at the run. It confirms the prechecks, and skips any check by eye, since nobody is looking."""
        seen = self.operator.get(f"runs/{run}/")
        for prompt in seen["prompts"]:
            if prompt["closed_at"] is None:
                answer = "skipped" if prompt["purpose"] == "check" else "done"
                self.operator.post(
                    f"runs/{run}/answer/", prompt=prompt["id"], answer=answer, note="By a script."
                )
        return seen

    def finish(self, run: int) -> Json:
        try:
            return wait_for(
                lambda: (seen := self.attend(run))["finished_at"] and seen, seconds=300, pause_s=0.5
            )
        except TimeoutError:
            raise LabError(f"Run {run} did not end:\n{self.story(run)}") from None

    def events(self, run: int) -> list[Json]:
        return list(self.operator.every("events/", subject_type="run", subject_id=run))

    def story(self, run: int) -> str:
        return "\n".join(
            f"{event['at'][11:21]} {' '.join(event['summary'].split())}"
            for event in self.events(run)
        )


@contextmanager
def crew_of(site: Site) -> Iterator[Crew]:
    crew = Crew(site)
    with closing(crew.admin.client), closing(crew.operator.client), closing(crew.approver.client):
        yield crew
