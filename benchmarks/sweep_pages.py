"""Every page, at the paper's size, at ten times that, and with a crowd."""

import os
import re
from collections import defaultdict

import httpx

from benchmarks.common import TROPELAB, run_parts, timed
from benchmarks.services import background, free_port, wait_for_port
from benchmarks.studies import fill, write_study
from benchmarks.sweep import FOLDER, show, tropelab

SIZES = {"paper": (109, 60), "tenfold": (1090, 600), "crowd": (109, 10_000)}
GENERAL = ["", "new/", "try/", "uploads/", "password/", "admin/"]
OF_A_STUDY = ["monitor/", "participants/", "participants/1/", "payments/", "payments/list/"]
OF_A_STUDY += ["payments/screened-out/", "candidates/", "plan/", "print/", "preregistration/"]
OF_A_STUDY += ["results/", "settings/", "study-file.zip", "export/ratings.csv"]
OF_A_DRAFT = ["items/", "criteria/", "wording/", "rules/", "recruiting/", "analysis/", "plan/"]
REPEATS = 5


def log_in(browser):
    os.environ["DJANGO_SUPERUSER_PASSWORD"] = password = os.urandom(12).hex()
    tropelab("createsuperuser", "--noinput", "--username=sweep", "--email=")
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get("/login/").text)[1]
    form = {"username": "sweep", "password": password, "csrfmiddlewaretoken": token}
    browser.post("/login/", data=form)


def paths_of(slug, report, browser):
    consent = f"/s/{slug}/"
    nonce = re.search(r'name="nonce" value="(\w+)"', browser.get(consent).text)[1]
    visit = browser.post(consent, data={"consent": "yes", "nonce": nonce}).headers["Location"]
    preview = re.search(r"/s/\S+", tropelab("preview", slug)[2])[0]
    paths = {"consent": consent, "visit": visit, "preview": preview}
    paths |= {f"/{page}": f"/{page}" for page in GENERAL}
    paths |= {page: f"/studies/{slug}/{page}" for page in OF_A_STUDY}
    paths |= {f"a draft's {page}": f"/studies/{slug}-draft/{page}" for page in OF_A_DRAFT}
    return paths | {
        f"a report's /{p}": f"/reports/{report}/{p}" for p in ("", "report.zip", "delete/")
    }


def pages():
    port, milliseconds = free_port(), defaultdict(list)
    for slug, (items, people) in SIZES.items():
        tropelab("load_study", write_study(FOLDER, items, 2 * people, slug))
        tropelab("copy_study", slug, f"{slug}-draft")
        tropelab("launch", slug)
        fill(os.environ, people, slug)
        tropelab("analyze", slug, "--on-worker")
    with (
        background([*TROPELAB, "serve", "--port", port, "--no-worker", "--workers", 1]),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as browser,
    ):
        wait_for_port(port)
        log_in(browser)
        for report, slug in enumerate(SIZES, 1):
            for name, path in paths_of(slug, report, browser).items():
                seconds, page = timed(lambda p=path: browser.get(p, follow_redirects=True), REPEATS)
                page.raise_for_status()
                milliseconds[name].append(1000 * seconds)
    print("  (items, participants):", *SIZES.values())
    show(milliseconds, "ms")


if __name__ == "__main__":
    run_parts(__doc__, [pages])
