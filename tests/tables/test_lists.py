import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tables import workbook
from tropelab.errors import UserError
from tropelab.tables.formats.source import Source
from tropelab.tables.items import ItemRow, item_table, items_of


def items(name, data, **mapped):
    data = data.encode() if isinstance(data, str) else data
    return [item.text for item in items_of(item_table(Source(name, data), mapped))]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("list.txt", "fiery temper\n\n  life, a river \n"),
        ("list.txt", "Metaphors\nfiery temper\nlife, a river"),
        ("list.txt", "My study, wave 2\nitem\nfiery temper\nlife, a river"),
        ("list.txt", "Stimuli\n\nText\nfiery temper\nlife, a river"),
        ("list.csv", 'fiery temper\n"life, a river"\n'),
        ("table.csv", "Items\nitem\nfiery temper\nlife, a river\n"),
        ("table.csv", 'id,Item\n1,fiery temper\n2,"life, a river"\n'),
        ("table.txt", "id\ttext\n1\tfiery temper\n2\tlife, a river\n"),
        ("list.xlsx", workbook([["fiery temper"], [], ["life, a river"]])),
        ("items.jsonl", '{"id": 0, "text": "fiery temper"}\n{"id": 1, "text": "life, a river"}'),
    ],
    ids=range(10),
)
def test_items_come_as_a_table_or_a_plain_list(name, data):
    assert items(name, data) == ["fiery temper", "life, a river"]


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["anchor", "bridge", "text", "window"],
        ["anchor", "item", "ice cream", "window"],
        ['"Come in," said the cook.', "[laughs] It rained.", "{name} is a tide"],
    ],
)
def test_no_line_of_a_plain_list_is_lost(name, lines):
    assert items(name, "\n".join(lines)) == lines


def test_in_a_text_file_no_comma_or_quotation_mark_joins_or_splits_lines():
    lines = ['"We sail at dawn.', "Letters, text, images", 'Then we rest."', "It rained."]
    assert items("list.txt", "\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "sentence\nhot air\ncold war\nicy stare", 'row 1: "sentence" may be a heading'),
        ("a.txt", "text\nwindow\nyarn", 'row 1: "text" may be a heading'),
        ("a.txt", "hot air\ncold war\ntext\nicy stare", 'row 3: "text" may be a heading'),
        ("a.csv", "item\nhot air\nitem\nicy stare", 'row 3: "item" may be a heading'),
        ("a.csv", 'item\n"We sail.\nIt rained.\nWe rest."', "row 2: a quotation mark joins 3"),
        ("a.csv", "stimulus,target\nfiery temper,temper\n", 'no column "item"'),
        ("a.txt", "fiery temper\t12\nhot air\t3\n", 'no column "item"'),
    ],
    ids=range(7),
)
def test_what_can_be_read_two_ways_is_named(name, data, message):
    with pytest.raises(UserError, match=message):
        items(name, data)


@given(
    st.lists(st.sampled_from(["text", "item", "phrase", "yarn", "anchor"]), min_size=2, unique=True)
)
def test_under_the_heading_item_every_word_is_an_item(words):
    assert items("list.txt", "\n".join(["item", *words])) == words


def test_a_heading_can_be_named():
    assert items("a.csv", "id,sent,text\n1,hot air,x\n", item="sent") == ["hot air"]
    assert items("a.csv", "sent\nhot air\n", item="sent") == ["hot air"]
    with pytest.raises(UserError, match='no column "snet"'):
        items("a.csv", "sent\nhot air\n", item="snet")


@pytest.mark.parametrize("title", ["Metaphors", "Items,,", "Metaphors,\n\nby the lab"])
def test_a_title_that_looks_like_a_heading_is_not_the_header(title):
    table = item_table(Source("a.csv", f"{title}\nitem,target,source\nhot air,air,hot\n".encode()))
    assert items_of(table) == [ItemRow("hot air", "air", "hot")]
    assert table.notes[0].endswith("above the header.")


def test_a_markdown_fence_around_a_list_is_no_entry():
    source = Source("items.txt", b"```text\nicy stare\nthin alibi\n```\n")
    table = item_table(source)
    assert (table.texts("item"), table.rows) == (["icy stare", "thin alibi"], [2, 3])
