from topology.core.names import Resolver
from topology.models import Job


def test_a_job_on_a_vast_list_of_strangers_is_refused_after_the_first_few(
    api, people, fabric, monkeypatch
):
    asked, hosts = [], Resolver.hosts
    monkeypatch.setattr(
        Resolver, "hosts", lambda names, term: asked.append(term) or hosts(names, term)
    )
    job = {
        "fabric": fabric.pk,
        "name": "train",
        "owner": "research",
        "hosts": "c[1-58]x[1-58]y[1-58]",
    }
    refusal = api(people.author).post("/api/v1/jobs/", job)
    assert (refusal.status_code, Job.objects.count(), len(asked)) == (400, 0, 21)
    assert "no compute host c1x1y[1-20], and others" in refusal.json()["detail"]
