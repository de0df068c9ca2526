from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, count, product
from math import ceil
from random import Random

import httpx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from survey.design.launch import review_study
from survey.models import Visit
from survey.monitoring.standing import standing
from survey.pages.plans import hand_of
from tests.support.helpers import answer, exported, join
from tests.support.studies import criteria, launched, outputs, run_crowd
from tropelab.errors import UserError

SLUGS = (f"s{n}" for n in count())


def hands(study):
    return [hand_of(visit) for visit in study.visits.filter(place=Visit.Place.USED)]


def spread(counts):
    return max(counts) - min(counts)


def any_assignment_is_within_one(pages, items, systems, per_page):
    """Two items of three systems cannot share three pages of two: one has 4 raters, or more."""
    least = pages * per_page // (items * systems)
    fewest, most = ceil(least * systems / per_page), (least + 1) * systems // per_page
    return fewest * items <= pages <= most * items


def raters_by_item(study, size):
    """For each item, how many usable raters each set of `size` systems has."""
    systems = sorted(system.id for system in study.systems.all())
    seen = Counter(
        (item, cell)
        for hand in hands(study)
        for item, dealt in hand.items()
        for cell in combinations(sorted(dealt), size)
    )
    return [[seen[i.id, cell] for cell in combinations(systems, size)] for i in study.items.all()]


@pytest.mark.parametrize("kind", ["slider", "scale", "pair", "ranking", "best_worst", "text"])
@settings(max_examples=8)
@example(items=3, systems=3, each=1, per_page=1, wanted=13, seed=1)
@given(
    items=st.integers(3, 6),
    systems=st.integers(3, 5),
    each=st.integers(1, 3),
    per_page=st.integers(1, 3),
    wanted=st.integers(2, 14),
    seed=st.integers(),
)
def test_every_kind_is_balanced_despite_dropouts(
    open_study, kind, items, systems, each, per_page, wanted, seed
):
    per_page = {"pair": 2, "ranking": max(per_page, 2), "best_worst": 3}.get(kind, per_page)
    keys = {"items_per_participant": each, "participants": wanted, "systems_per_page": per_page}
    study = open_study(criteria(kind), **outputs(items, systems), **keys, slug=next(SLUGS))
    run_crowd(study, Random(seed), dropping=0.3, failing=0)
    raters = raters_by_item(study, 2 if kind == "pair" else 1)
    assert len(hands(study)) == wanted
    assert all(len(dealt) == per_page for hand in hands(study) for dealt in hand.values())
    assert spread([item.coverage for item in study.items.all()]) <= 1
    assert max(map(spread, raters)) <= 1
    cells = [count for item in raters for count in item]
    fits = any_assignment_is_within_one(wanted * each, items, systems, per_page)
    assert spread(cells) <= (1 if kind == "pair" or fits else 2)
    assert standing(study).cell_raters == (min(cells), max(cells))


def test_sides_are_balanced_and_each_person_meets_the_systems_about_equally(open_study):
    keys = {"items_per_participant": 12, "participants": 24}
    study = open_study(criteria("pair"), **outputs(24, 4), **keys)
    run_crowd(study, Random(1), dropping=0.2, failing=0)
    rows = [row for row in exported("trial", "--choices") if not row["exclusion_reason"]]
    orders = Counter((row["item"], row["first"], row["second"]) for row in rows)
    assert (len(orders), set(orders.values())) == (24 * 12, {1})
    met = [Counter(system for pair in hand.values() for system in pair) for hand in hands(study)]
    assert sum(spread(person.values()) for person in met) / len(met) <= 2


def test_an_item_with_more_systems_gets_more_pages(open_study):
    rows = [f"phrase {i},s{s},text {i}.{s}" for i in range(6) for s in range(2 + i % 2 * 2)]
    keys = {"items_per_participant": 2, "participants": 18, "systems_per_page": 1}
    study = open_study(criteria("scale"), candidates=rows, preset="none", **keys)
    run_crowd(study, Random(2), dropping=0, failing=0)
    assert standing(study).cell_raters == (2, 2)


@pytest.mark.django_db(transaction=True)
def test_simultaneous_arrivals_get_each_pair_once(open_study, server):
    study = open_study(criteria("pair"), **outputs(6, 4), participants=12)

    def arrive(n):
        return httpx.post(f"{server}/s/trial/", data={"consent": "yes", "nonce": f"{n:032x}"})

    with ThreadPoolExecutor(12) as pool:
        assert {response.status_code for response in pool.map(arrive, range(12))} == {303}
    study.refresh_from_db()
    assert standing(study).cell_raters == (1, 1)


def test_identical_texts_are_a_tie_that_nobody_is_shown(open_study):
    rows = [f"phrase {i},{s},{'same' if i == 0 else s}" for i in range(3) for s in "xy"]
    study = open_study(criteria("pair"), items=3, candidates=rows, preset="none")
    visit = answer(join(study), value=0)
    assert len(visit.plan) == 1 + 2
    found = {row["item"]: row for row in exported("trial", "--choices")}
    tie = found.pop("phrase 0")
    assert (tie["choice"], tie["identical"], tie["seconds"]) == ("tie", "true", "")
    assert [row["choice"] for row in found.values()] == [row["first"] for row in found.values()]


def grouped(study_file, tmp_path, groups, conditions, fillers=0, **keys):
    path = study_file(criteria("text"), systems=(), preset="none", **keys)
    rows = [f"item {g}.{c},g{g},c{c}" for g, c in product(range(groups), range(conditions))]
    rows += [f"filler {n},," for n in range(fillers)]
    (tmp_path / "items.txt").write_text("\n".join(["item,group,condition", *rows]))
    return launched(path)


@settings(max_examples=15)
@given(
    conditions=st.integers(2, 4),
    groups=st.integers(4, 8),
    each=st.integers(2, 8),
    wanted=st.integers(2, 12),
    seed=st.integers(),
)
def test_nobody_sees_two_of_a_group_and_conditions_come_out_even(
    db, study_file, tmp_path, conditions, groups, each, wanted, seed
):
    keys = {"items_per_participant": min(each, groups), "participants": wanted}
    study = grouped(study_file, tmp_path, groups, conditions, **keys, slug=next(SLUGS))
    run_crowd(study, Random(seed), dropping=0.3, failing=0)
    items = study.items.in_bulk()
    for hand in hands(study):
        assert len({items[id].group for id in hand}) == len(hand) == min(each, groups)
        seen = Counter(items[id].condition for id in hand)
        assert spread([seen[f"c{c}"] for c in range(conditions)]) <= 1
    assert spread([item.coverage for item in items.values()]) <= 1


@pytest.mark.parametrize(
    ("groups", "each", "wanted"), [(7, 7, 3), (5, 5, 9), (6, 2, 9), (60, 4, 45)]
)
def test_a_latin_square_is_exact_though_the_conditions_do_not_divide_a_persons_items(
    db, study_file, tmp_path, groups, each, wanted
):
    for seed in range(3):
        keys = {"items_per_participant": each, "participants": wanted, "slug": next(SLUGS)}
        study = grouped(study_file, tmp_path, groups, 3, **keys)
        for person in range(wanted):
            join(study, f"{seed} {person}")
        assert {item.coverage for item in study.items.all()} == {wanted * each // (groups * 3)}


def test_a_whole_latin_square_with_fillers_is_exact(db, study_file, tmp_path):
    keys = {"items_per_participant": 16, "participants": 12}
    study = grouped(study_file, tmp_path, 12, 3, fillers=4, **keys)
    run_crowd(study, Random(3), dropping=0.3, failing=0)
    rows = [row for row in exported("trial", "--texts") if not row["exclusion_reason"]]
    assert set(Counter((row["participant"], row["condition"]) for row in rows).values()) == {4}
    assert set(Counter(row["item"] for row in rows if row["group"]).values()) == {4}


def test_a_person_cannot_be_asked_for_more_items_than_there_are_groups(db, study_file, tmp_path):
    with pytest.raises(UserError, match="only 2 items can be shown to one person"):
        grouped(study_file, tmp_path, 2, 3)


@pytest.mark.parametrize(("each", "raters"), [(8, "2.0 to 4.0"), (12, "2.0 to 8.0")])
def test_fillers_take_no_place_from_a_condition_and_launch_gives_the_true_raters(
    db, study_file, tmp_path, each, raters
):
    study = grouped(study_file, tmp_path, 4, 4, 8, items_per_participant=each, participants=8)
    run_crowd(study, Random(4), dropping=0, failing=0)
    items = study.items.in_bulk()
    for hand in hands(study):
        assert sorted(filter(None, (items[id].condition for id in hand))) == [
            "c0",
            "c1",
            "c2",
            "c3",
        ]
    counts = [item.coverage for item in items.values()]
    assert review_study(study).raters == raters == f"{min(counts):.1f} to {max(counts):.1f}"
