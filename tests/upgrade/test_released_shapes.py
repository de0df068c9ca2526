"""What 0.1.0 stored in other shapes means the same after the upgrade."""

import json
import random

from tests.support.helpers import succeed
from tests.support.installation import connect

# What the released database happens to lack, as 0.1.0 would have written it.
MORE_EVENTS = [
    ("Paused with 3 of 10 usable participants", False),
    ("Resumed with 3 of 10 usable participants", False),
    ("Closed with 9 of 10 usable participants", True),
    ("Reopened with 9 of 10 usable participants", True),
    ("Enlarged from 10 to 1200 participants", True),
    ("Cap on completions set to 2500", False),
    ("Excluded p0003: said {this}: 12\nand that", True),
]
PRACTICE = {"item": "icy stare", "accept": {"hostile": [60, 100], "cold": [0, 100]}}

ANSWERS = """
import json
from survey.pages.plans import page_of
from survey.pages.script import launched_script

found = {}
for answer in Answer.objects.filter(candidate=None).select_related("trial__visit"):
    trial, visit = answer.trial, answer.trial.visit
    if answer.asked:
        name, value = answer.asked, answer.text
    else:
        page = page_of(launched_script(visit.study_id), visit.plan[trial.step])
        name, value = list(page.fields())[answer.position - 1].text, answer.value
    found.setdefault(trial.id, {})[name] = value
print(json.dumps(found))
"""


def sql(released, statement, *values):
    """Reads or writes the database as it is, without migrating it."""
    with connect(released) as database:
        marked = statement.replace("?", "%s") if "DATABASE_URL" in released else statement
        cursor = database.execute(marked, values)
        return cursor.fetchall() if cursor.description else None


def upgraded(released, script):
    succeed("migrate", **released)
    return json.loads(succeed("shell", "-v0", "-c", script, **released))


def value_after_upgrade(released, expression):
    return upgraded(released, f"import json; print(json.dumps({expression}))")


def test_events_read_exactly_as_they_did(released):
    insert = (
        """INSERT INTO survey_event (at, "by", text, departs, study_id) VALUES (?, '', ?, ?, 1)"""
    )
    for text, departs in MORE_EVENTS:
        sql(released, insert, "2027-01-02 15:00:00", text, departs)
    before = sql(released, "SELECT text, departs FROM survey_event ORDER BY id")
    after = value_after_upgrade(released, "[(e.text, e.departs) for e in Event.objects.all()]")
    assert len(after) == 5 + len(MORE_EVENTS)
    assert after == [[text, bool(departs)] for text, departs in before]


def practise(released):
    """Turns the first page of the first visit into practice."""
    ((design,),) = sql(released, "SELECT CAST(design_data AS TEXT) FROM survey_study WHERE id = 1")
    design = json.loads(design) | {"practice": [PRACTICE]}
    sql(released, "UPDATE survey_study SET design_data = ? WHERE id = 1", json.dumps(design))
    ((plan,),) = sql(released, "SELECT CAST(plan AS TEXT) FROM survey_visit WHERE id = 1")
    plan = [["practice", 0, [1, 0]], *json.loads(plan)[1:]]
    sql(released, "UPDATE survey_visit SET plan = ? WHERE id = 1", json.dumps(plan))
    given = json.dumps({"hostile": 77, "cold": 0})
    sql(released, "UPDATE survey_trial SET answers = ? WHERE visit_id = 1 AND step = 0", given)


def test_checks_practice_questions_and_comments_are_all_answers(released):
    practise(released)
    trials = "SELECT id, CAST(answers AS TEXT) FROM survey_trial WHERE answers IS NOT NULL"
    before = {str(id): json.loads(answers) for id, answers in sql(released, trials)}
    last_pages = """
        SELECT max(survey_trial.id), comment FROM survey_trial JOIN survey_visit
        ON visit_id = survey_visit.id WHERE comment <> '' GROUP BY visit_id, comment"""
    for id, comment in sql(released, last_pages):
        before[str(id)]["comment"] = comment
    asked = {name for answers in before.values() for name in answers}
    assert asked == {"intense", "warm", "hostile", "cold", "answer_native", "comment"}
    assert upgraded(released, ANSWERS) == before


def test_flags_are_lists(released):
    sql(released, "UPDATE survey_visit SET flags = 'speeding; scripted input' WHERE id = 1")
    lists = {
        "": [],
        "speeding": ["speeding"],
        "speeding; scripted input": ["speeding", "scripted input"],
    }
    before = [flags for (flags,) in sql(released, "SELECT flags FROM survey_visit ORDER BY id")]
    assert set(before) == set(lists)
    after = value_after_upgrade(released, "[visit.flags for visit in Visit.objects.order_by('id')]")
    assert after == [lists[flags] for flags in before]


def test_whoever_could_view_ratings_can_view_answers(released):
    grant = """
        INSERT INTO auth_user_user_permissions (user_id, permission_id)
        SELECT auth_user.id, auth_permission.id FROM auth_user, auth_permission
        WHERE username = 'colleague' AND codename = 'view_rating'"""
    sql(released, grant)
    held = "list(User.objects.get(username='colleague').get_all_permissions())"
    assert value_after_upgrade(released, held) == ["survey.view_answer"]


def restore_assets(folder):
    """The files that 0.1.0's write.py gave its models, byte for byte."""
    folder.mkdir()
    dice, words = random.Random(1), [f"a{k}" for k in range(40)] + [f"n{k}" for k in range(8)]
    vectors = (" ".join([w, *(f"{dice.gauss(0, 1):.3f}" for _ in range(8))]) for w in words)
    (folder / "toy.txt").write_text("\n".join(vectors))
    norms = (f"a{k},{2 + k % 3}" for k in range(40))
    (folder / "toy.csv").write_text("\n".join(["word,concreteness", *norms]))


def test_generate_gives_a_draft_with_its_own_lexicon_the_same_candidates(released):
    restore_assets(released["TROPELAB_HOME"] / "assets")
    candidates = """
        SELECT item_id, name, rank, text FROM survey_candidate
        JOIN survey_system ON system_id = survey_system.id
        JOIN survey_study ON study_id = survey_study.id WHERE slug = 'draft' ORDER BY 1, 2, 3"""
    before = sql(released, candidates)
    succeed("generate", "draft", **released)
    assert (len(before), sql(released, candidates)) == (32, before)
    succeed("launch", "draft", **released)
