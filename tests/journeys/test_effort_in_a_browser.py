"""Three of the guides, from an empty start, and what their jobs cost an operator. The browser does the counting."""

import re
import time

from playwright.sync_api import expect

from tests import servers
from tests.journeys.captures import capture
from tests.journeys.guides import DESK, PHONE_WIDTH, UNGUIDED, Guide

ALERT = '[FIRING:1] 03:02 SymbolErrorsRising {instance="leaf2:9100", port="35", severity="page"} 412 in 5m'
PASSWORD = "a long walk between racks"
VERSION = "31.2012.4036"
COUNTING = """
document.addEventListener("input", (event) => noteEffort("field", location.pathname + " " + event.target.name), true);
document.addEventListener("click", (event) => event.isTrusted && noteEffort("press", event.target.innerText), true);
"""


class Effort:
    """Each field that was typed in or chosen from, and each press, since the last `reset`."""

    def __init__(self, tab):
        self.reset()
        tab.expose_function("noteEffort", lambda kind, what: self.seen[kind].append(what))
        tab.add_init_script(COUNTING)

    def reset(self):
        self.seen = {"field": [], "press": []}

    @property
    def fields(self):
        return set(self.seen["field"])

    @property
    def presses(self):
        return self.seen["press"]


def capture_now():
    # With four, a leaf could not spare both links of a twin-port optic.
    return capture(spines=8, taken=time.asctime(time.gmtime()))


def change_the_first_password(guide, admin, printed):
    guide.fill(admin, "Old password", printed)
    guide.fill(admin, "New password", PASSWORD)
    guide.fill(admin, "New password confirmation", PASSWORD)
    guide.press(admin, "Save")


def import_the_fabric(guide, author):
    guide.press(author, "Import that file")
    guide.upload(author, "File", "hall.txt", capture_now())
    guide.press(author, "Import")
    guide.choose(author, "How is it routed?", "adaptive")
    guide.picture(author, "import", "h1", ".tiles")
    guide.press(author, "Save")
    guide.press(author, "Racks and power")
    guide.press(author, "Say where the subnet managers run")
    guide.fill(author, "They run on", "leaf1, leaf4")
    guide.press(author, "Save")


def ask(guide, author, targets, answer):
    guide.fill(author, "May I take out", targets)
    guide.press(author, "Ask")
    expect(author.locator("#readiness h2")).to_contain_text(
        re.compile(rf"(?<!-){answer}\s+Taking out")
    )


def get_the_first_answers(guide, author):
    guide.press(author, "Map")
    ask(guide, author, "spine1", "go")
    guide.picture(author, "go", "h1", "#readiness")
    ask(guide, author, "spine[1-6]", "no-go")
    guide.picture(author, "no-go", ".may-i", "#readiness")


def add_the_approver(guide, admin):
    guide.press(admin, "Set-up")
    guide.press(admin, "People and teams")
    guide.press(admin, "Add a user")
    guide.fill(admin, "Username", "approver")
    guide.choose(admin, "Role", "approver")
    guide.fill(admin, "Password", PASSWORD)
    guide.press(admin, "Save")
    expect(admin.get_by_role("link", name="approver", exact=True)).to_be_visible()


def open_job(guide, author, job):
    guide.press(author, "Changes")
    guide.press(author, "Plan a change")
    guide.press(author, job, exact=False)


def open_from_the_inbox(guide, approver, title):
    guide.press(approver, "Changes")
    guide.press(approver, "Inbox")
    UNGUIDED.press(approver, title, exact=False)


def submit_a_firmware_campaign(guide, author):
    open_job(guide, author, "Update firmware")
    guide.fill(author, "Targets", "spine*")
    guide.fill(author, "Target version", VERSION)
    guide.fill(author, "Ticket", "CHG0031")
    guide.press(author, "Plan it")
    expect(author.locator("main")).to_contain_text("For real, with manual steps")
    expect(author.locator("main")).to_contain_text("8 targets in")
    expect(author.locator("[data-next-step=submit]")).to_be_visible()
    guide.picture(author, "waves", "#readiness", ".waves")
    guide.press(author, "Submit for approval")
    expect(author.locator("h1")).to_contain_text("submitted")


def approve_the_campaign(guide, approver):
    open_from_the_inbox(guide, approver, "Update the firmware")
    guide.press(approver, "Approve version 1")
    guide.press(approver, "Agree to the reboot step", exact=False)
    guide.fill(
        approver, "What you agree to, in your words", "Reboot each spine once it is isolated."
    )
    guide.press(approver, "Agree to change", exact=False)
    expect(approver.locator("h1")).to_contain_text("approved")


def paste_a_capture(guide, tab, moment):
    guide.press(tab, f"Paste a capture from {moment} the work")
    guide.fill(tab, "The capture", capture_now())
    guide.press(tab, "Read it")


def do_a_wave(guide, author):
    """Returns how many switches it had."""
    prompt = author.locator("[data-prompt]")
    expect(prompt).to_contain_text("Only write the new image")
    guide.press(author, "Done")
    expect(prompt).to_contain_text("Reboot into the new image")
    author.wait_for_load_state()
    versions = guide.field(author, "Version of", exact=False).all()
    for version in versions:
        version.fill(VERSION)
    guide.fill(author, "The state that you read back", "Every port is active, at 4x NDR.")
    guide.picture(author, "wave", "[data-prompt]", "[data-prompt]")
    guide.press(author, "Done")
    return len(versions)


def run_the_campaign(guide, author):
    author.reload()
    guide.press(author, "Start for real")
    # The page reloads when a request appears, which would cancel a press.
    expect(author.locator("[data-prompt]")).to_contain_text("Run the prechecks")
    paste_a_capture(guide, author, "before")
    guide.press(author, "Done")
    done = do_a_wave(guide, author)
    guide.press(author, "Go on")
    while done < 8:
        done += do_a_wave(UNGUIDED, author)
    guide.press(author, "See the result")
    expect(author.locator("main")).to_contain_text("8 of 8 targets done")
    expect(author.get_by_role("cell", name=f"{VERSION} (typed in)")).to_have_count(8)


def prove_and_close(guide, author):
    paste_a_capture(guide, author, "after")
    guide.press(author, "Plan")
    guide.press(author, "Close")
    guide.choose(author, "Outcome", "success")
    guide.press(author, "Close change", exact=False)
    expect(author.locator("h1")).to_contain_text("success")


def shorten_the_waits(author):
    UNGUIDED.press(author, "Edit")
    author.get_by_text("Timing and stability").click()
    expect(author.get_by_label("Fault lasts (s)")).to_have_value(re.compile(r"600(\.0)?$"))
    UNGUIDED.fill(author, "Fault lasts (s)", "0.1")
    UNGUIDED.fill(author, "Baseline lasts (s)", "1")
    UNGUIDED.press(author, "Save the plan")


def make_the_optics_template(guide, author, approver):
    open_job(guide, author, "Replace a cable or optic")
    guide.fill(author, "Targets", "leaf1:33")
    guide.press(author, "Plan it")
    shorten_the_waits(author)
    guide.press(author, "More")
    guide.press(author, "Make a standard change of it")
    guide.press(author, "Propose")
    expect(author.locator("h1")).to_contain_text("submitted")
    open_from_the_inbox(guide, approver, "Replace an optic")
    guide.press(approver, "Approve")
    expect(approver.locator("h1")).to_contain_text("approved")


def isolate_the_link(guide, author):
    guide.fill(author, "The port, as the alert gave it", ALERT)
    guide.press(author, "Find the cable")
    expect(author.locator("h1")).to_contain_text("spine3:2")
    expect(author.locator("#readiness")).to_contain_text("may share an optic")
    guide.picture(author, "optic", "h1", "#readiness")
    guide.press(author, "Isolate it now")
    guide.press(author.locator("[data-prompt=apply]"), "Done")
    expect(author.locator("#run-now .tiles > div").first).to_contain_text("applied")


def change_the_part(guide, author):
    expect(author.locator("[data-prompt]")).to_contain_text("serial numbers")
    guide.press(author, "Technician's card")
    guide.fill(author, "Old serial number", "MT2231FT01187")
    guide.fill(author, "New serial number", "MT2410FT00342")
    guide.fill(author, "The state that you read back", "Active, 4x NDR, no errors.")
    # The card reloads by itself when someone else holds the run.
    author.reload()
    expect(author.get_by_label("New serial number")).to_have_value("MT2410FT00342")
    guide.picture(author, "card", "[data-prompt]", "[data-prompt]", width=PHONE_WIDTH)
    guide.press(author, "Done")
    guide.press(author, "See the result")


def review_in_the_morning(guide, approver):
    open_from_the_inbox(guide, approver, "Replace")
    guide.press(approver, "The run")
    expect(approver.locator("main")).to_contain_text("MT2410FT00342")
    guide.press(approver, "Plan")
    guide.field(approver.locator("#approvals"), "Comment").fill(
        "The serial numbers match the stock list."
    )
    guide.press(approver, "Record the review")


def import_the_sample(site, author):
    """For a reader with no fabric at hand."""
    sample = servers.succeeds(site, *Guide("first-answer").command("generate"))
    UNGUIDED.press(author, "Fabrics")
    UNGUIDED.press(author, "Import a fabric")
    UNGUIDED.upload(author, "File", "sample.json", sample)
    for label in ("Import", "Save", "Map"):
        UNGUIDED.press(author, label)


def test_the_first_answer_a_firmware_campaign_and_a_bad_optic_take_little_effort(
    migrated_site, tmp_path, browse
):
    with migrated_site(tmp_path).serving() as site:
        with Guide("first-answer") as guide:
            author = browse(site, "admin", guide=guide, **DESK)
            effort = Effort(author)
            change_the_first_password(guide, author, site.password("admin"))
            effort.reset()
            import_the_fabric(guide, author)
            fields_to_import = effort.fields
            get_the_first_answers(guide, author)
            add_the_approver(guide, author)
        approver = browse(site, "approver", PASSWORD, **DESK)

        with Guide("firmware-campaign") as guide:
            effort.reset()
            submit_a_firmware_campaign(guide, author)
            fields = fields_to_import | effort.fields
            assert 0 < len(fields) <= 6, fields
            approve_the_campaign(guide, approver)
            run_the_campaign(guide, author)
            prove_and_close(guide, author)

        with Guide("optic-at-night") as guide:
            make_the_optics_template(guide, author, approver)
            open_job(guide, author, "Replace a cable or optic")
            effort.reset()
            isolate_the_link(guide, author)
            assert 0 < len(effort.presses) <= 4, effort.presses
            assert len(effort.fields) == 1
            change_the_part(guide, author)
            review_in_the_morning(guide, approver)
            prove_and_close(guide, approver)

        import_the_sample(site, author)
        ask(UNGUIDED, author, "spine01", "go")
        ask(UNGUIDED, author, "spine[01-06]", "no-go")
