from importlib import import_module

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from drills.runbooks.models import Page
from drills.runbooks.services.paging import send_pages
from drills.telemetry.models import Alertmanager, Silence
from drills.telemetry.services.silences import send_silences
from drills.tickets.models import Channel, Delivery, Webhook
from drills.tickets.services import deliveries, notices, outbox
from fabricops.accounts.models import Team
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.server.models import Outgoing
from fabricops.server.outbox import Queue, Sending
from tests import world

TEAMS = Queue("team", lease_s=100, waits_s=[5, 50])


@pytest.fixture
def teams(db, time):
    made = [Team.objects.create(name=name) for name in ("one", "two")]
    TEAMS.add(made)
    return made


def tried(send, paused=None):
    names = []
    TEAMS.send_due(
        Team.objects.all(), lambda sending: (names.append(sending.row.name), send(sending)), paused
    )
    return names


def test_a_row_that_fails_holds_up_no_other_and_waits_longer_each_time(teams, time):
    def send(sending):
        assert sending.row.name == "two"
        sending.finish()

    assert tried(send) == ["one", "two"]
    for seconds, names in [(4, []), (1, ["one"]), (49, []), (1, ["one"]), (50, ["one"])]:
        time.advance(seconds)
        assert tried(send) == names


def test_a_dead_senders_rows_come_due_again_and_it_can_finish_nothing(teams, time):
    dead = []
    assert (tried(dead.append), tried(dead.append)) == (["one", "two"], [])
    time.advance(TEAMS.lease_s)
    assert tried(Sending.retry) == ["one", "two"]
    assert [sending.finish() for sending in dead] == [False, False]


def test_a_row_that_is_queued_again_while_it_is_sent_goes_once_more(teams):
    tried(lambda sending: (TEAMS.add([sending.row]), sending.finish()))
    assert (tried(Sending.finish), tried(Sending.finish)) == (["one", "two"], [])


def test_a_paused_row_waits_and_a_deleted_one_is_dropped(teams):
    teams[1].delete()
    assert tried(Sending.finish, paused=Team.objects.all()) == []
    assert tried(Sending.finish) == ["one"]
    assert not Outgoing.objects.filter(kind="team").exists()


def test_what_an_earlier_release_had_yet_to_send_is_sent(
    people, fabric, time, settings, mailoutbox
):
    settings.SENDS_EMAIL, settings.MIGRATION_MODULES, people.author.email = (
        True,
        {},
        "oncall@example.org",
    )
    people.author.save()
    run, (first, second) = (
        world.start(people, world.draft_drill(people, fabric)),
        Event.objects.all()[:2],
    )
    pager = Alertmanager.objects.create(name="pager", url="http://127.0.0.1:9")
    hook, room = Webhook.objects.create(name="hook"), Channel.objects.create(name="room")
    # Of each pair, the first was sent already.
    for text in ("sent", "unsent"):
        page = Page.objects.create(run=run, recipient=people.author, text=text)
        silence = Silence.objects.create(alertmanager=pager, matchers=[], ends_at=clock.now())
        targets = [{"recipient": people.author}, {"webhook": hook}, {"channel": room}]
        mail, post, chat = (
            Delivery.objects.create(event=first, body=text, tries=2, **each) for each in targets
        )
    Outgoing.objects.all().delete()
    with connection.cursor() as cursor:
        now = connection.ops.adapt_datetimefield_value(clock.now())
        cursor.execute(
            "CREATE TABLE tickets_outbox (event_id bigint, is_routed bool, due_at timestamp)"
        )
        for event, is_routed in ((first, False), (second, True)):
            cursor.execute(
                "INSERT INTO tickets_outbox VALUES (%s, %s, %s)", [event.pk, is_routed, now]
            )
        cursor.execute("ALTER TABLE runbooks_page ADD attempts integer DEFAULT 3")
        for row in (page, silence, mail):
            cursor.execute(f"ALTER TABLE {row._meta.db_table} ADD due_at timestamp")
            cursor.execute(
                f"UPDATE {row._meta.db_table} SET due_at = %s WHERE id >= %s", [now, row.pk]
            )
    graph = MigrationLoader(None).graph
    moves = [key for key in graph.nodes if key[1].endswith("one_outbox") and key[0] != "server"]
    before = graph.make_state(moves, at_end=False).apps
    for app, name in moves:
        import_module(f"drills.{app}.migrations.{name}").move_to_the_outbox(before, None)

    assert set(Outgoing.objects.values_list("kind", "key", "attempts")) == {
        (outbox.EVENTS.kind, first.pk, 0),
        (outbox.BUNDLES.kind, second.pk, 0),
        (deliveries.EMAILS.kind, mail.pk, 2),
        (deliveries.WEBHOOKS.kind, post.pk, 2),
        (deliveries.CHATS.kind, chat.pk, 2),
        ("page", page.pk, 3),
        ("silence", silence.pk, 0),
    }
    for duty in (send_pages, send_silences, notices.deliver_emails):
        duty()
    assert [each.body.split()[0] for each in mailoutbox] == ["unsent", "unsent"]
    assert Silence.objects.get(pk=silence.pk).state == "removed"
