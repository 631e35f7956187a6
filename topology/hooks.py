import time

from fabricops.common import clock
from topology.services.analysis import wake_stalled
from topology.services.answers import expire_answers, wake_stalled_questions
from topology.services.insights import wake_stalled_insights
from topology.services.netbox import wake_due_sources
from topology.services.uploads import expire_uploads

PAUSE_S = 1


def wake_lost_work() -> None:
    wake_stalled()
    wake_stalled_insights()
    wake_stalled_questions()
    wake_due_sources()
    # None of this is urgent, so it need not poll as often as the duties that guard a run.
    if not clock.is_manual():
        time.sleep(PAUSE_S)


RECONCILERS = [wake_lost_work]
EXPIRERS = [expire_uploads, expire_answers]
