"""Paging the rollback owner: an event at once, and an e-mail as soon as the mail server takes it."""

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction

from drills.runbooks.models import Page, Run
from fabricops.accounts.models import User
from fabricops.audit.services import record
from fabricops.common.hooks import Hook
from fabricops.server.outbox import Queue, Sending

PAGES: Queue[Page] = Queue("page", lease_s=30, waits_s=[30] * 19)

# Each says whether it would tell people of a failed rollback.
PAGERS: Hook[[], bool] = Hook()


def can_be_paged(user: User) -> bool:
    """Whether an e-mail or a chat message would tell them of a failed rollback."""
    return bool(settings.SENDS_EMAIL and user.email) or any(PAGERS.call())


def page_rollback_owner(run: Run, text: str) -> None:
    """Inside the transaction that records why."""
    PAGES.add([Page.objects.create(run=run, recipient=run.rollback_owner, text=text)])
    record(
        None,
        "run.paged",
        run,
        f"Paged {run.rollback_owner}: {text}",
        recipient=run.rollback_owner.username,
    )


def send_pages() -> None:
    PAGES.send_due(Page.objects.select_related("run", "recipient"), _send)


def _send(sending: Sending[Page]) -> None:
    page = sending.row
    if not settings.SENDS_EMAIL or not page.recipient.email:
        cause = (
            f"{page.recipient} has no address" if settings.SENDS_EMAIL else "no mail server is set"
        )
        _close(
            sending, "run.page_failed", f"No e-mail went to {page.recipient}: {cause}. Call them."
        )
        return
    steps = f"To roll back:\n{page.run.rollback_steps}\n\n" if page.run.rollback_steps else ""
    body = f"{page.text}\n\n{steps}{page.run.title}\n{settings.SITE_URL}{page.run.get_absolute_url()}\n"
    subject = f"{'[simulated] ' if page.run.simulated else ''}The rollback of {page.run} failed"
    try:
        send_mail(subject, body, None, [page.recipient.email])
    except OSError as error:
        # A mail server's refusal quotes the address, and viewers read events.
        cause = str(error).replace(page.recipient.email, "their address")
        if sending.number == 1:
            record(
                None,
                "run.page_failed",
                page.run,
                f"The e-mail to {page.recipient} has not gone yet: {cause}",
            )
        if sending.is_last:
            _close(
                sending, "run.page_failed", f"Gave up on the e-mail to {page.recipient}: {cause}"
            )
        else:
            sending.retry()
    else:
        _close(sending, "run.page_sent", f"E-mailed {page.recipient}")


@transaction.atomic
def _close(sending: Sending[Page], action: str, summary: str) -> None:
    sending.finish()
    record(None, action, sending.row.run, summary)
