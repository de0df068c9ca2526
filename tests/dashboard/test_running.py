import io
import re

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from analysis.models import Report
from analysis.tasks import make_report
from modelruns.models import Chunk
from modelruns.studyfiles import load_study
from modelruns.tasks import run_chunk
from tests.support.forms import page, submit
from tests.support.helpers import answer, command, join
from tests.support.ratings import simulated
from tests.support.studies import PROLIFIC, expire


def test_the_monitor_counts_what_happened(client, owned):
    study = owned("[wording]\ncomment = 'Comments?'", participants=9, reward=1.5)
    answer(join(study, "usable"), answers={"comment": "<b>Fun</b>"})
    answer(join(study, "failed"), passing=False)
    answer(join(study, "working"), pages=1)
    expire(answer(join(study, "left"), pages=3))
    response = client.get(page("monitor"))
    now = response.context["now"]
    assert (now.arrivals, now.usable, now.working, now.left_at) == (4, 1, 1, {3: 1})
    assert (now.excluded, now.flags["speeding"]) == ({"failed a check": 1}, 2)
    assert response.context["hourly"] == pytest.approx(90 / response.context["minutes"])
    assert "&lt;b&gt;Fun" in response.text


def test_the_monitors_figures_add_up_after_an_erasure(client, owned):
    study = owned(participants=9)
    for name in ("erased", "usable"):
        answer(join(study, name))
    answer(join(study, "failed"), passing=False)
    join(study, "working")
    command("erase", "trial", "p0001")
    text = client.get(page("monitor")).text
    figures = dict(re.findall(r"<dt>(.*?)</dt><dd>(\d+)</dd>", text))
    parts = {"At work": "1", "Finished": "2", "Left early": "0", "Erased": "1"}
    assert figures == {"Arrived": "4", **parts}
    assert "1 usable, 1 excluded. Completions: 3, including 1 since erased. The cap is 19." in text


def test_no_page_promises_a_cap_with_a_recruiter(client, owner, study_file):
    load_study(study_file(PROLIFIC)).members.create(user=owner)
    assert "completions" not in client.get(page("plan")).text
    command("launch", "trial")
    assert not re.search(r"\bcap\b", client.get(page("monitor")).text, re.IGNORECASE)


def test_the_payments_page_shows_who_is_flagged(client, owned):
    study = owned()
    person = answer(join(study, "a"), seconds=30, focus_losses=0)
    script = answer(join(study, "b"))
    text = client.get(page("payments")).text
    assert f">{person.code}\n{script.code}</textarea>" in text
    assert re.findall(r"<code>(\w+)</code></td><td>(.*?)<", text) == [
        (script.code, "speeding; no JavaScript")
    ]


def test_a_participant_is_excluded_and_restored_with_a_recorded_reason(client, owned):
    visit = answer(join(owned()))
    link = reverse("decide", args=["trial", 1])
    assert "Give a reason" in client.post(link, {"exclude": "", "reason": " "}, follow=True).text
    assert (
        "owner: Excluded p0001: Bot"
        in client.post(link, {"exclude": "", "reason": "Bot"}, follow=True).text
    )
    client.post(link, {"reason": "Not a bot"})
    visit.refresh_from_db()
    assert (visit.exclusion, visit.study.events.count()) == ("", 2)


def test_pages_make_the_same_queries_for_few_and_for_many_participants(client, owned):
    study, counts = owned(participants=200), []
    names = ("monitor", "participants", "payments", "candidates", "plan", "results", "settings")
    for people in (range(3), range(3, 70)):
        for n in people:
            answer(join(study, n), passing=n % 3 > 0)
        with CaptureQueriesContext(connection) as captured:
            for link in (
                reverse("index"),
                reverse("participant", args=["trial", 1]),
                *map(page, names),
            ):
                assert client.get(link).status_code == 200
        counts.append(len(captured))
    assert counts[0] == counts[1]


def test_a_run_shows_progress_can_be_cancelled_and_marks_failures(client, owner, model_study):
    study = load_study(model_study(["a1 ghost", *(f"a2 n{k}" for k in range(9))]))
    study.members.create(user=owner)
    text = client.post(page("generate"), follow=True).text
    assert ("No worker is running" in text, "0 of 20" in text) == (True, True)
    run_chunk(Chunk.objects.earliest("id").id)
    text = client.post(page("cancel"), follow=True).text
    assert ("no vector for" in text, "yet to be generated" in text) == (True, True)
    assert "0 of 12" in client.post(page("generate"), follow=True).text


def test_exports_are_what_the_command_writes(client, owned):
    answer(join(owned(items=["=é 汉 😀"], items_per_participant=1)))
    csv = client.get(reverse("export", args=["trial", "ratings", "csv"]))
    assert csv.streaming
    assert csv.getvalue().decode() == "\ufeff" + command("export", "trial")
    xlsx = client.get(reverse("export", args=["trial", "ratings", "xlsx"])).getvalue()
    cell = openpyxl.load_workbook(io.BytesIO(xlsx)).active["D2"]
    assert (cell.value, cell.data_type) == ("=é 汉 😀", "s")


def test_ratings_collected_elsewhere_are_checked_at_once_and_analysed_by_a_worker(client, owner):
    table = simulated(effect=20).rename(columns={"participant": "Worker"}).to_csv(index=False)

    def upload(text):
        file = SimpleUploadedFile("elsewhere.csv", text.encode())
        return submit(client, reverse("uploads"), file=file, participant="Worker")

    errors = upload(table + "p1,item 1,sys0,1,w,8o\n").context["form"].errors
    assert errors["file"][0].startswith('elsewhere.csv, row 962, column rating: "8o"')
    upload(table)
    make_report((report := Report.objects.get()).id)
    assert "higher than sys0" in client.get(reverse("uploads")).text
    assert "Variance components" in client.get(reverse("report", args=[report.id])).text
    assert not Report.objects.get().upload


def test_a_rehearsal_is_marked_and_leaves_the_study_alone(client, owned):
    study = owned(participants=8)
    client.post(page("analyze"), {"rehearse": ""})
    make_report(Report.objects.get().id)
    assert "SIMULATED" in client.get(page("results")).text
    assert not study.visits.exists()
    assert "simulated" not in client.get(reverse("index")).text
