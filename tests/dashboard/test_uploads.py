import subprocess

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analysis.models import Report
from analysis.tasks import make_report
from survey.models import Candidate
from tests.support.forms import page, submit
from tests.support.ratings import simulated
from tropelab import home


def analysed(client, table, saved_as="utf-8", **fields):
    file = SimpleUploadedFile("elsewhere.csv", table.to_csv(index=False).encode(saved_as))
    assert submit(client, reverse("uploads"), file=file, **fields).status_code in (200, 302)
    make_report(Report.objects.latest("id").id)
    return Report.objects.latest("id")


def test_every_column_can_be_mapped_and_those_not_used_are_named(client, owner):
    table = simulated(ranks=1).assign(attentive=lambda t: t["participant"] != "p0", café=1)
    ignoring = analysed(client, table).finding
    assert "by 24 participants" in ignoring
    assert 'Columns not used: "attentive", "café".' in ignoring
    fields = {"passed_check": "attentive", "where": "participant!=p1", "encoding": "cp1252"}
    assert "by 22 participants" in analysed(client, table, "cp1252", **fields).finding


def test_several_headings_for_the_rating_are_criteria(client, owner):
    table = simulated(ranks=1, effect=20).assign(other=lambda t: 100 - t["rating"])
    finding = analysed(
        client, table.rename(columns={"rating": "own"}), rating="own\r\nother"
    ).finding
    assert finding.startswith("own: sys1 was rated")
    assert "other: sys1 was rated" in finding


@pytest.mark.django_db(transaction=True)
def test_a_failed_analysis_keeps_no_workers_id(client, owner):
    table = simulated(systems=1).replace({"p0": "A1WORKER", "p1": "A2WORKER"})
    report = analysed(client, table, where="participant!=A2WORKER")
    assert "only one system" in report.error
    assert (bytes(report.upload), report.reading) == (b"", {"name": "elsewhere.csv"})
    # By another process, since closing the file in this one would drop SQLite's locks on it.
    assert subprocess.run(["grep", "-rq", "A1WORKER", home.folder()]).returncode == 1


def test_a_new_studys_upload_can_have_other_headings_and_another_encoding(client, owner):
    text = "mr,team,ref,bleu\nледяной взгляд,a,злой,1\nледяной взгляд,b,холодный,2\n"

    def create(**fields):
        file = SimpleUploadedFile("outputs.csv", text.encode("cp1251"))
        return submit(client, reverse("create"), candidate_file=file, models=[], **fields)

    assert "row 2: this is not UTF-8" in create().context["form"].errors["candidate_file"][0]
    headings = {"columns__item": "mr", "columns__system": "team", "columns__candidate": "ref"}
    response = create(encoding="windows-1251", **headings)
    assert sorted(Candidate.objects.values_list("text", flat=True)) == ["злой", "холодный"]
    assert response.status_code == 302
    assert all("bleu" in candidate.carried for candidate in Candidate.objects.all())


def test_the_plan_page_uses_the_studys_own_design(client, owned):
    outputs = [f"phrase {n},{system},by {system}" for n in range(100) for system in "ab"]
    owned(items=100, candidates=outputs, participants=30, checks=[], reward=2)
    response = client.get(page("plan"))
    plan = response.context["plan"]
    assert (plan.question.candidates, plan.own.cost) == (1, 60)
    assert "1 candidate from each system, 3 items for each participant" in response.text
