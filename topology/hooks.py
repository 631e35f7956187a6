from topology.services.analysis import wake_stalled
from topology.services.answers import expire_answers, wake_stalled_questions
from topology.services.insights import wake_stalled_insights
from topology.services.netbox import wake_due_sources
from topology.services.uploads import expire_uploads

RECONCILERS = [wake_stalled, wake_stalled_insights, wake_stalled_questions, wake_due_sources]
EXPIRERS = [expire_uploads, expire_answers]
