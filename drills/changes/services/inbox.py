"""What waits for one person's review."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from drills.changes.models import ApprovalPolicy, Change, PlanVersion, Review, Template
from drills.changes.services.authority import standing
from drills.changes.services.consents import awaiting_consent
from drills.changes.services.requirements import template_requirements, template_state
from drills.changes.services.running import awaiting_post_review
from fabricops.accounts.models import User
from fabricops.common import clock

MOST_SHOWN = 100


def changes_to_review(user: User) -> QuerySet[Change]:
    """Those to approve, to review afterwards, or to consent to; and one's own that the gate has turned against."""
    waiting = Q(pk__in=awaiting_consent(user)) | _to_mend(user)
    if user.can_approve:
        waiting |= _to_decide(user)
    return Change.objects.filter(waiting).brief().order_by("window_start", "id")


def _to_mend(user: User) -> Q:
    is_own = Q(author=user) | Q(decision_owner=user) | Q(rollback_owner=user)
    is_ahead = Q(state="approved", window_end__gt=clock.now()) | Q(state="running")
    return is_own & is_ahead & Q(rechecked_answer__in=["no-go", "unknown"])


def _to_decide(user: User) -> Q:
    own = Review.objects.filter(
        reviewer=user, decision=Review.Decision.APPROVE, change__state="submitted"
    )
    own = own.select_related("reviewer", "version", "change").prefetch_related("change__reviews")
    own = own.defer("version__document", "change__steps", "change__prediction")
    to_approve = Q(state="submitted") & ~Q(pk__in=[review.change_id for review in standing(own)])
    its_own = Q(change=OuterRef("pk")) | Q(change=OuterRef("occurrence_of"))
    has_edited = Exists(PlanVersion.objects.filter(its_own, author=user))
    return (to_approve | awaiting_post_review()) & ~has_edited & ~Q(author=user)


def templates_to_review(user: User) -> list[Template]:
    if not user.can_approve:
        return []
    policies = ApprovalPolicy.by_risk()

    def waits(template: Template) -> bool:
        if template_state(template, policies) == "approved":
            return False
        requirements = template_requirements(template, policies)
        # Where a lower policy has left nothing missing, any approver's press completes it.
        return user not in requirements.approvers or not requirements.missing

    templates = Template.objects.filter(retired_at=None).exclude(authors=user).with_votes()
    return [template for template in templates if waits(template)][:MOST_SHOWN]
