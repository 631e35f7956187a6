import pytest

from drills.telemetry.models import ToolOutput
from drills.telemetry.services import rereading
from drills.telemetry.services.baselines import baseline_from_outputs, flaw_in_outputs
from drills.telemetry.services.comparing import compare
from drills.telemetry.services.outputs import store_output
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.common.errors import ForbiddenError, InputError
from tests.drills.telemetry.samples import RULE, benchmark, perftest


def test_an_output_is_posted_and_read_back(people, fabric, api):
    client = api(people.author)
    made = client.post(
        "/api/v1/tool-outputs/", {"fabric": fabric.pk, "content": perftest(390), "host": "gpu01"}
    ).json()
    assert (made["format"], made["health"], made["provenance"]) == (
        "perftest",
        "healthy",
        "uploaded",
    )
    assert made["summary"]["peak_gbps"] == 390
    assert client.get(f"/api/v1/tool-outputs/{made['id']}/text/").content.decode() == perftest(390)
    assert [
        row["id"] for row in client.get("/api/v1/tool-outputs/?host=gpu01").json()["results"]
    ] == [made["id"]]
    assert Event.objects.filter(action="tooloutput.stored", actor=people.author).count() == 1


def test_a_pasted_run_that_was_cut_off_is_unknown_and_stays_text(people, fabric, page):
    text = perftest(390).removesuffix(RULE) + "<script>alert(1)</script>"
    shown = (
        page(people.author)
        .post("/tool-outputs/new/", {"fabric": fabric.pk, "text": text}, follow=True)
        .text
    )
    assert ToolOutput.objects.get().health == "unknown"
    assert "cut off" in shown
    assert "<script>alert" not in shown


@pytest.mark.parametrize(
    ("gbps", "size", "health", "said"),
    [
        (350, 65536, "healthy", ""),
        (350, 4096, "healthy", ""),
        (300, 65536, "unknown", "75% of the 400"),
        (195, 65536, "sick", "of the 400"),
        (40, 512, "unknown", "too small"),
    ],
)
def test_a_benchmark_is_held_against_the_fabric_s_link_rates(
    people, fabric, gbps, size, health, said
):
    for host in ("gpu01", "stranger", ""):
        output = store_output(
            people.author, fabric, perftest(gbps, size=size).encode(), "bw.txt", host=host
        )
        assert (output.health, said in output.headline) == (health, True)


def test_a_figure_that_the_links_cannot_judge_is_judged_by_a_baseline(people, fabric):
    usual, same, slow = (benchmark(fabric, gbps, size=512) for gbps in (40, 40, 20))
    baseline = baseline_from_outputs(people.author, fabric, [usual])
    assert [compare(baseline, [each]).verdict for each in (same, slow)] == ["within", "worse"]


def test_a_time_with_no_zone_takes_the_uploader_s_and_dates_the_output(people, fabric, api, page):
    people.author.time_zone = "Asia/Tokyo"
    people.author.save()
    text = "".join(f"2024-05-01 09:00:00 gpu01: {line}\n" for line in perftest(390).splitlines())
    made = (
        api(people.author)
        .post("/api/v1/tool-outputs/", {"fabric": fabric.pk, "content": text})
        .json()
    )
    assert (made["captured_at"], made["coverage"]["hosts"]) == ("2024-05-01T00:00:00Z", ["gpu01"])
    shown = page(people.author).get(f"/tool-outputs/{made['id']}/").text
    assert "read in Asia/Tokyo" in shown
    assert "gpu01 mlx5_0" in shown


def test_an_output_that_was_stored_without_coverage_opens(people, fabric, page):
    output = store_output(people.author, fabric, perftest(390).encode(), "bw.txt")
    del output.reading["coverage"], output.reading["time_zone"]
    output.save()
    shown = page(people.author).get(output.get_absolute_url()).text
    assert ("390" in shown, "What it covers" in shown) == (True, False)


def test_the_page_asks_for_a_file_or_a_text(people, fabric, page):
    assert (
        "Either choose a file"
        in page(people.author).post("/tool-outputs/new/", {"fabric": fabric.pk}).text
    )


def test_a_refused_output_leaves_nothing(people, fabric):
    content = perftest(390).encode()
    with pytest.raises(InputError, match=r"notes\.txt"):
        store_output(people.author, fabric, b"Dear diary", "notes.txt")
    with pytest.raises(InputError, match="future"):
        store_output(people.author, fabric, content, "bw.txt", captured_at=clock.after(3600))
    with pytest.raises(ForbiddenError):
        store_output(people.viewer, fabric, content, "bw.txt")
    assert not ToolOutput.objects.exists()


def stored_as_healthy(fabric, text):
    """As the first release left it."""
    output = benchmark(fabric, 390)
    del output.reading["coverage"]
    output.text, output.reader_version = text, 0
    output.save()
    return output


def test_after_an_upgrade_every_place_shows_today_s_judgement(
    people, fabric, api, page, monkeypatch
):
    monkeypatch.setattr(rereading, "is_migrated", lambda: True)
    texts = (
        perftest(390).rstrip(),
        perftest(195),
        "Dear diary",
        f"HF_TOKEN=hunter2\n{perftest(390)}",
    )
    sound, slow, unreadable, secret = (stored_as_healthy(fabric, text) for text in texts)
    good, bad = (baseline_from_outputs(people.author, fabric, [each]) for each in (sound, slow))
    rereading.read_outputs_again()

    def listed(health):
        rows = api(people.viewer).get("/api/v1/tool-outputs/", {"health": health}).json()["results"]
        return {row["id"] for row in rows}

    assert [listed(health) for health in ("healthy", "sick", "unknown")] == [
        {sound.pk, secret.pk},
        {slow.pk},
        {unreadable.pk},
    ]
    assert (flaw_in_outputs(good), "of the 400" in flaw_in_outputs(bad)) == ("", True)
    assert "judged it healthy" in page(people.viewer).get(slow.get_absolute_url()).text
    kept = [output.text for output in ToolOutput.objects.order_by("pk")]
    assert (kept[:3], "hunter2" in kept[3]) == (list(texts[:3]), False)
    assert ToolOutput.objects.get(pk=unreadable.pk).report.summary["peak_gbps"] == 390
    monkeypatch.delattr(rereading, "read_output")
    rereading.read_outputs_again()
