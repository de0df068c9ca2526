import pytest

from tropelab.errors import UserError
from tropelab.tables.formats.source import Source
from tropelab.tables.ratings.reader import read_ratings
from tropelab.tables.ratings.scale import Scale
from tropelab.tables.ratings.shapes import Layout

HEADER = "participant,item,system,rating"
ROWS = [
    f"r{person},seg{item},{system},{1 + (3 * person + 2 * item + len(system)) % 7}"
    for person in range(4)
    for item in range(3)
    for system in ("base", "new")
]


def read(rows=ROWS, header=HEADER, **layout):
    return read_ratings(Source("r.csv", "\n".join([header, *rows]).encode()), Layout(**layout))


def with_cell(cell_for):
    return [f"{row},{cell_for(row)}" for row in ROWS]


def test_a_named_heading_is_not_confused_with_one_like_it():
    columns, notes = read(
        with_cell(len), "participant,item,system,Q1_1,Q11", columns=[("rating", "q1.1")]
    )
    assert (columns["rating"], notes) == (read()[0]["rating"], ['Columns not used: "Q11".'])
    with pytest.raises(UserError, match='no column "Q1_1"'):
        read(header="participant,item,system,Q11", columns=[("rating", "Q1_1")])


@pytest.mark.parametrize(
    "columns",
    [
        [("item", "participant")],
        [("participant", "item"), ("item", "item")],
        [("rating", "rating")] * 2,
    ],
)
def test_one_heading_cannot_serve_twice(columns):
    with pytest.raises(UserError, match="cannot be both"):
        read(columns=columns)


def test_a_column_named_for_another_use_loses_its_usual_one():
    columns, _ = read(header="participant,item,system,rank", columns=[("rating", "rank")])
    assert "rank" not in columns


@pytest.mark.parametrize(
    ("where", "people", "note"),
    [
        (
            ["status=approved"],
            {"r0", "r1", "r2"},
            'Left out 6 rows whose Status is not "approved".',
        ),
        (["Status!=Approved"], {"r3"}, 'Left out 18 rows whose Status is "Approved".'),
        (["participant=r0", "participant=r3"], {"r0", "r3"}, "is not one that was named."),
        (["rating!=99.0", "status!=Rejected"], {"r0", "r1", "r2"}, '"Rejected".'),
    ],
)
def test_rows_are_chosen_before_they_are_read_and_the_others_are_counted(where, people, note):
    rows = with_cell(lambda row: "Rejected" if "r3" in row else "Approved")
    if "r3" not in people:
        rows[-1] = "r3,seg2,new,n/a?,Rejected"
    columns, notes = read(rows, f"{HEADER},Status", where=where)
    assert set(columns["participant"]) == people
    assert notes[-1].endswith(note)


@pytest.mark.parametrize(
    ("where", "message"),
    [("state=x", 'no column "state"'), ("item", "COLUMN=VALUE"), ("item=x", "no row to read")],
)
def test_a_condition_that_cannot_be_met_is_explained(where, message):
    with pytest.raises(UserError, match=message):
        read(where=[where])


@pytest.mark.parametrize(("yes", "no"), [("True", "False"), ("1", "0"), ("yes", ""), ("x", "NA")])
def test_a_flag_can_stand_for_the_reason_of_exclusion(yes, no):
    rows = with_cell(lambda row: yes if "r3" in row else no)
    columns, _ = read(rows, f"{HEADER},drop", columns=[("exclusion_reason", "drop")])
    assert columns["exclusion_reason"] == [""] * 18 + ["marked as excluded"] * 6


@pytest.mark.parametrize("again", [ROWS, ROWS[6:12], ROWS[6:12] * 2])
def test_a_participant_whose_rows_all_repeat_is_named(again):
    with pytest.raises(UserError, match=rf"row 26, .*repeats row {ROWS.index(again[0]) + 2}"):
        read(ROWS + again)


def test_two_ratings_of_one_item_and_system_stay_legal():
    second = [row if "r0" in row else f"{row[:-1]}4" for row in ROWS]  # r0 never tells them apart.
    assert len(read(ROWS + second)[0]["rating"]) == 48
    columns, notes = read(ROWS + ROWS[:2])
    assert len(columns["rating"]) == 26
    assert notes == ["Counted as further ratings: 2 rows equal to an earlier one."]


@pytest.mark.parametrize("code", [99, 77, 15])
def test_a_code_far_above_a_small_scale_is_not_taken_for_a_rating(code):
    rows = [*ROWS, f"r4,seg1,new,{code}", f"r4,seg2,new,{code}"]
    with pytest.raises(UserError, match=f"row 26, .*2 ratings of {code} among ratings of 1 to 7"):
        read(rows)
    assert read(rows, scale=Scale(0, 100))[0]["rating"][-1] == code


def test_sliders_that_pile_up_at_the_low_end_are_not_taken_for_a_small_scale():
    rows = ROWS + [f"r4,seg{n},new,{value}" for n, value in enumerate(range(14, 101, 7))]
    assert max(read(rows)[0]["rating"]) == 98


@pytest.mark.parametrize("others", [[11, 99, 99], [12, 44], [15, 40, 55, 70, 100]])
def test_a_typo_or_another_scale_does_not_hide_values_that_do_not_belong(others):
    rows = ROWS + [f"r4,seg{n},new,{value}" for n, value in enumerate(others)]
    with pytest.raises(UserError, match=f"{len(others)} ratings of .* among ratings of 1 to 7"):
        read(rows)


def test_a_slip_in_a_names_spelling_is_noted_but_two_names_are_not_merged():
    columns, notes = read([*ROWS[:-1], ROWS[-1].replace("new", "New")])
    assert columns == read()[0]
    assert notes == ['Read as another spelling of the same system: "New".']
    for old, twin in (("base", "New"), ("seg0", "SEG1")):
        with pytest.raises(UserError, match=r"differ only in case.* each has rows of its own"):
            read([row.replace(old, twin) for row in ROWS])


def test_missing_ids_are_not_one_person():
    assert "NA" in read([row.replace("r0", "NA") for row in ROWS])[0]["participant"]
    with pytest.raises(UserError, match="several people whose IDs are missing"):
        read([row.replace("r0", "NA").replace("r1", "NA") for row in ROWS])


def test_an_empty_column_of_ranks_is_no_column():
    assert read(with_cell(lambda row: ""), f"{HEADER},rank") == read()


def test_someone_whom_an_export_keeps_despite_a_failed_check_is_counted_in_a_note():
    rows = with_cell(lambda row: f"false,,{str(not row.startswith('r0')).lower()}")
    columns, notes = read(rows, f"{HEADER},simulated,exclusion_reason,passed_check")
    assert set(columns["exclusion_reason"]) == {""}
    assert notes[0].startswith("Kept 1 participant who failed a check")
