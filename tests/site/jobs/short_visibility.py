"""Settings under which Redis hands an unacknowledged message to another worker within seconds."""

from tropelab.site.settings import *  # noqa: F403

BROKER_OPTIONS = {"visibility_timeout": 1}
