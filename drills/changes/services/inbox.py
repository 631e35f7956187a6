"""What waits for one person's review."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from drills.changes.models import Change, PlanVersion, Review, Template
from drills.changes.services.consents import awaiting_consent
from drills.changes.services.running import awaiting_post_review
from fabricops.accounts.models import User

MOST_SHOWN = 100


def changes_to_review(user: User) -> QuerySet[Change]:
    """Those to approve, to review afterwards, or to consent to."""
    waiting = Q(pk__in=awaiting_consent(user))
    if user.can_approve:
        waiting |= _to_decide(user)
    return Change.objects.filter(waiting).brief().order_by("window_start", "id")


def _to_decide(user: User) -> Q:
    own = Review.objects.standing_approvals().filter(
        change=OuterRef("pk"), version__number=OuterRef("version"), reviewer=user
    )
    to_approve = Q(state="submitted") & ~Exists(own)
    has_edited = Exists(PlanVersion.objects.filter(change=OuterRef("pk"), author=user))
    return (to_approve | awaiting_post_review()) & ~has_edited & ~Q(author=user)


def templates_to_review(user: User) -> list[Template]:
    if not user.can_approve:
        return []
    waiting = Template.objects.filter(approved_at=None, retired_at=None)
    return list(waiting.exclude(authors=user).exclude(approvers=user)[:MOST_SHOWN])
