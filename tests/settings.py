"""The real settings, on a data folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile

os.environ["TROPELAB_HOME"] = tempfile.mkdtemp(prefix="tropelab-test-")
atexit.register(shutil.rmtree, os.environ["TROPELAB_HOME"], ignore_errors=True)
for name in ("TROPELAB_URL", "TROPELAB_ASSETS", "TROPELAB_DEBUG", "PROLIFIC_TOKEN"):
    os.environ.pop(name, None)
# Only the tests of workers use Redis, and they ask for it by this name.
TEST_REDIS_URL = os.environ.pop("REDIS_URL", None)
# Playwright keeps an event loop running in the thread that also queries the database.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from tropelab.site.settings import *  # noqa: E402, F403
from tropelab.site.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, where the servers and workers that tests start will look for it.
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
