from tropelab.site.settings import *  # noqa: F403
from tropelab.site.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.site.database.newer"]
