"""Telling people, by e-mail and in chat, of what waits for them."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Q
from django.urls import reverse

from drills.changes.models import Change
from drills.changes.services.requirements import author_ids, teams_owning
from drills.changes.services.running import awaits_post_review
from drills.exercises.models import FollowUp
from drills.tickets.core.sending import DEADLINE_S, SendError
from drills.tickets.models import Channel, Delivery, Topic
from drills.tickets.services.deliveries import CHATS, EMAILS, deliver_due, queue_deliveries
from fabricops.accounts.models import Role, User
from fabricops.audit.models import Event
from fabricops.audit.services import save_audited
from fabricops.common.errors import InputError
from fabricops.common.secrets import excerpt, secret
from topology.core.margins import RiskCode
from topology.models import Fabric

# Chat services read these as mentions, links and tags.
INERT = str.maketrans({"@": "＠", "<": "‹", ">": "›", "[": "(", "]": ")"})
# The worst first.
RISK_HEADLINES: dict[RiskCode, str] = {
    "under-floor": "Under the floor",
    "single-point": "A single point of failure",
    "reserve-used-up": "No margin is left for one more failure",
}
FOLLOW_UP_HEADLINES = {
    "drill.action_added": "An action",
    "drill.action_reassigned": "An action",
    "drill.action_overdue": "An overdue action",
}


class Notice(NamedTuple):
    topic: Topic
    headline: str
    people: Iterable[User]
    path: str
    # Those whose own channels are told too.
    teams: Sequence[str] = ()


def save_channel(actor: User, channel: Channel, values: dict[str, Any]) -> Channel:
    actor.require(Role.ADMIN)
    if set(values.get("topics", ())) - set(Topic.values):
        raise InputError(f"A channel's topics are among: {', '.join(Topic.values)}.")
    return save_audited(actor, channel, values)


def queue_notices(event: Event, change: Change) -> None:
    notice = (
        _approval_notice(event, change)
        or _blocked_notice(event, change)
        or _run_notice(event, change)
    )
    if notice:
        title = f"{'[simulated] ' if change.simulated else ''}{notice.headline}: {change.title}"
        _queue(event, notice, title, f"Change {change.pk} on {change.fabric}")


def queue_risk_notices(event: Event) -> None:
    fabric = Fabric.objects.get(pk=event.subject_id)
    teams = teams_owning(fabric)
    reachable = User.objects.filter(is_active=True).exclude(email="")
    people = list(reachable.filter(teams__in=teams)) or list(reachable.filter(role=Role.ADMIN))
    headline = next(text for code, text in RISK_HEADLINES.items() if code in event.data["risks"])
    path = reverse("fabric-history", args=[fabric.pk])
    notice = Notice(Topic.AT_RISK, headline, people, path, [team.name for team in teams])
    _queue(event, notice, f"{headline}: {fabric}", f"The history of {fabric}")


def queue_follow_up_notices(event: Event) -> None:
    follow_up = FollowUp.objects.select_related("owner", "drill__change").get(
        pk=event.data["follow_up"]
    )
    owner, drill = follow_up.owner, follow_up.drill
    # Nobody reads the mail of an owner who has left.
    people = (
        [owner]
        if owner.is_active and not owner.is_service
        else User.objects.filter(role=Role.ADMIN)
    )
    headline = f"{FOLLOW_UP_HEADLINES[event.action]} for {owner}"
    notice = Notice(Topic.FOLLOW_UP, headline, people, drill.get_absolute_url())
    _queue(event, notice, f"{headline}: {drill.change.title}", f"The report of {drill}")


def _queue(event: Event, notice: Notice, title: str, about: str) -> None:
    title = " ".join(title.split())
    body = f"{event.summary}\n\n{about}\n{settings.SITE_URL}{notice.path}\n"
    people = dict.fromkeys(notice.people if settings.SENDS_EMAIL else ())
    targets = [{"channel": each} for each in _channels(notice.topic, notice.teams)]
    targets += [{"recipient": each} for each in people if each.is_active and each.email]  # type: ignore[dict-item]
    queue_deliveries(Delivery(event=event, title=title, body=body, **target) for target in targets)


def chat_hears_of_failed_rollbacks() -> bool:
    return any(
        os.environ.get(channel.url_variable, "").strip()
        for channel in _channels(Topic.ROLLBACK_FAILED)
    )


def _channels(topic: Topic, teams: Sequence[str] = ()) -> list[Channel]:
    channels = Channel.objects.filter(Q(team=None) | Q(team__name__in=teams), is_active=True)
    return [each for each in channels if not each.topics or topic in each.topics]


def deliver_emails() -> None:
    deliver_due(EMAILS, _email)


def deliver_chats() -> None:
    deliver_due(CHATS, _chat, paused=Delivery.objects.filter(channel__is_active=False))


def _approval_notice(event: Event, change: Change) -> Notice | None:
    if event.action == "change.submitted" and change.state == "submitted":
        headline = "Approval is due"
    elif event.action == "change.approval_lapsed" and change.state == "submitted":
        headline = "Approval is due again"
    elif event.action == "change.finished" and awaits_post_review(change):
        is_emergency = change.kind == Change.Kind.EMERGENCY
        headline = f"{'An emergency' if is_emergency else 'A standard'} change needs its review"
    else:
        return None
    approvers = User.objects.filter(role__in=[Role.APPROVER, Role.ADMIN]).exclude(
        pk__in=author_ids(change)
    )
    return Notice(Topic.APPROVAL, headline, approvers, change.get_absolute_url())


def _blocked_notice(event: Event, change: Change) -> Notice | None:
    """Only where the answer has become worse."""
    if (
        event.action != "change.rechecked"
        or event.data["answer"] == "go"
        or event.data.get("before") == "no-go"
    ):
        return None
    run = change.run
    what = f"Run {run.pk} will hold" if run else "An approved change cannot start"
    owners = [
        change.author,
        change.decision_owner,
        change.rollback_owner,
        run.started_by if run else None,
    ]
    headline = f"{what}, as the gate now says {event.data['answer']}"
    return Notice(Topic.BLOCKED, headline, filter(None, owners), change.get_absolute_url())


def _run_notice(event: Event, change: Change) -> Notice | None:
    run = change.run
    if run is None or event.subject_type != "run":
        return None
    involved, path = (
        [run.rollback_owner, run.decision_owner, run.started_by, change.author],
        run.get_absolute_url(),
    )
    match event.action:
        case "run.handed_off":
            team = event.data["team"]
            return Notice(
                Topic.HANDOFF,
                f"A handoff waits for {team}",
                User.objects.filter(teams__name=team),
                path,
                [team],
            )
        case "run.abort_requested":
            return Notice(Topic.ABORT, f"Run {run.pk} is aborting", involved, path)
        case "run.rollback_failed":
            # The run itself pages its rollback owner.
            others = [
                each
                for each in (*involved, *User.objects.filter(role=Role.ADMIN))
                if each != run.rollback_owner
            ]
            return Notice(
                Topic.ROLLBACK_FAILED, f"The rollback of run {run.pk} failed", others, path
            )
    return None


def _email(delivery: Delivery) -> None:
    assert delivery.recipient is not None
    try:
        send_mail(delivery.title, delivery.body, None, [delivery.recipient.email])
    except (OSError, ValueError) as error:
        raise SendError(f"The mail server did not take it: {excerpt(str(error))}") from error


def _chat(delivery: Delivery) -> None:
    # Imported late: it takes a while, and most processes never need it.
    import apprise

    assert delivery.channel is not None
    variable, client = (
        delivery.channel.url_variable,
        apprise.Apprise(asset=apprise.AppriseAsset(http_redirects=False)),
    )
    try:
        if not client.add(secret(variable)):
            raise InputError(f"{variable} holds no URL that Apprise knows.")
    except InputError as error:
        raise SendError(str(error)) from error
    title, body = delivery.title.translate(INERT), delivery.body.translate(INERT)
    if not client.notify(body, title, body_format=apprise.NotifyFormat.TEXT, timeout=DEADLINE_S):
        raise SendError("The chat service did not take it. The server's log has Apprise's reason.")
