from tropelab.settings import *  # noqa: F403
from tropelab.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.database.newer"]
