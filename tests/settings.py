"""The real settings, on a data folder that lasts for one test run."""

import atexit
import os
import secrets
import shutil
import tempfile

os.environ["TROPELAB_HOME"] = tempfile.mkdtemp(prefix="tropelab-test-")
atexit.register(shutil.rmtree, os.environ["TROPELAB_HOME"], ignore_errors=True)
for name in ("TROPELAB_URL", "TROPELAB_ASSETS", "TROPELAB_DEBUG", "PROLIFIC_TOKEN"):
    os.environ.pop(name, None)
# Or each of the hundreds of commands that tests start would compile Tropelab anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# It switches on the tests of workers. Each starts a Redis of its own, so none shares a queue.
# Parallel test processes inherit this environment, so it is kept there under another name.
if "REDIS_URL" in os.environ:
    os.environ["TEST_REDIS_URL"] = os.environ.pop("REDIS_URL")
TEST_REDIS_URL = os.environ.get("TEST_REDIS_URL")
# Playwright keeps an event loop running in the thread that also queries the database.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from tropelab.site.settings import *  # noqa: E402, F403
from tropelab.site.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, where the servers and workers that tests start will look for it.
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
else:
    DATABASES["default"]["TEST"] = {"NAME": f"test_tropelab_{secrets.token_hex(4)}"}
