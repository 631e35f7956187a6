import pytest

JOB = {"name": "train", "owner": "ml", "hosts": "gpu[01-16]"}


@pytest.fixture
def client(people, api):
    return api(people.author)


@pytest.fixture
def ask(fabric, client):
    return lambda question: client.get(f"/api/v1/fabrics/{fabric.pk}/{question}").json()


def test_shares_are_of_the_design_and_of_the_fabric_as_it_is(fabric, client, ask):
    fault = client.post("/api/v1/faults/", {"fabric": fabric.pk, "name": "ups:a"}).json()
    answer = ask("whatif/?fail=spine8")
    assert (answer["impact"]["bisection_share"], answer["shares_of_now"]["bisection"]) == (0.5, 0.8)
    assert (answer["explanation"]["cut"]["gbps"], answer["explanation"]["disjoint_paths"]) == (
        3200,
        4,
    )
    assert ask("whatif/")["shares_of_now"] == {"bisection": 1, "alltoall": 1, "storage": None}
    client.delete(f"/api/v1/faults/{fault['id']}/")
    assert ask("whatif/")["impact"]["verdict"] == "healthy"


@pytest.mark.parametrize(
    ("outage", "status"), [("", "killed"), ("&outage_s=29", "slowed"), ("&outage_s=31", "killed")]
)
def test_a_job_outlives_an_outage_under_its_timeout(fabric, client, ask, outage, status):
    client.post("/api/v1/jobs/", {"fabric": fabric.pk, **JOB, "gpus": 100})
    [job] = ask(f"whatif/?fail=link:gpu01:1{outage}")["jobs"]
    assert (job["status"], job["gpu_hours_lost_per_hour"]) == (status, 100)


@pytest.mark.parametrize("gbps", [0, 1e-9, 400, 800, "nan"])
def test_a_slow_link_must_be_slower_than_its_design(fabric, client, gbps):
    fault = {"fabric": fabric.pk, "name": "link:leaf1:up1", "gbps": gbps}
    assert client.post("/api/v1/faults/", fault).status_code == 400


@pytest.mark.parametrize(
    "wrong", [{"hosts": "gpu99"}, {"communication_share": "nan"}, {"step_time_s": "nan"}]
)
def test_a_job_that_the_model_cannot_take_is_refused(fabric, client, wrong):
    assert client.post("/api/v1/jobs/", {"fabric": fabric.pk, **JOB, **wrong}).status_code == 400
    assert not fabric.jobs.exists()


@pytest.mark.parametrize(
    "question",
    [
        "whatif/?fail=nothing",
        "whatif/?slow=link:leaf1:up1",
        "whatif/?outage_s=nan",
        "placement/?nodes=1",
        "placement/?nodes=4&against=core",
    ],
)
def test_a_wrong_question_is_refused(ask, question):
    assert ask(question)["code"] == "invalid"


def test_domains_come_worst_first_and_can_be_filtered(ask):
    assert [each["domain"] for each in ask("domains/?kind=ups")["results"]] == [
        "ups:a",
        "ups:b",
        "ups:c",
    ]


def test_placement_counts_the_present_faults(fabric, client, ask):
    client.post("/api/v1/faults/", {"fabric": fabric.pk, "name": "link:gpu01:1"})
    rule = ask("placement/?nodes=8")["rules"][0]
    assert (rule["level"], len(rule["groups"])) == ("leaf-group", 3)


def test_designs_are_compared_and_saved(client):
    shape = {"kind": "leaf-spine", "nodes": 24, "radix": 12, "gpus_per_node": 1}
    designs = client.get(
        "/api/v1/designer/compare/", shape | {"oversubscription": ["1:1", "2:1"]}
    ).json()["designs"]
    assert [design["cables"] for design in designs] == [48, 36]
    saved = client.post("/api/v1/designer/generate/", shape | {"oversubscription": "2:1"})
    assert (saved.status_code, saved.json()["counts"]["links"]) == (201, 36)
