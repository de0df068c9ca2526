import gzip
import zipfile

import numpy as np
import pytest

from tropelab import api
from tropelab.errors import UserError
from tropelab.systems.backends import vectors as module
from tropelab.systems.backends.vectors import load_vectors

TEXT = "cat 1 2 3\nCat 4 5 6\ncafé -0.5 1e-1 0\n. . . 7 8 9\n# 1 1 1\ncat 9 9 9\nvoid 0 0 0\n"


def load(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return load_vectors(str(path))


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        "7 3\n" + TEXT,
        "\ufeff" + TEXT.replace("\n", " \r\n") + "\n\n",
        TEXT.replace("cat 1 2 3", "cat\t1\t2  3").replace("é", "e\u0301"),
    ],
)
def test_glove_and_word2vec_text_give_the_same_vectors(tmp_path, data):
    vectors = load(tmp_path / "v.txt", data)
    assert vectors[["cat", "Cat", "CAT", ". . .", "#"]].tolist() == [
        [1, 2, 3],
        [4, 5, 6],
        [1, 2, 3],
        [7, 8, 9],
        [1, 1, 1],
    ]
    assert "café" in vectors
    assert "void" not in vectors


def test_archives_are_read_and_gloves_gives_its_300_dimensions(tmp_path):
    assert load(tmp_path / "v.TXT.GZ", gzip.compress(TEXT.encode()))[["cat"]].tolist() == [
        [1, 2, 3]
    ]
    with zipfile.ZipFile(tmp_path / "glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "cat 0 1")
        archive.writestr("glove.6B.300d.txt", TEXT)
    assert load_vectors(str(tmp_path / "glove.6B.zip"))[["cat"]].tolist() == [[1, 2, 3]]


def test_a_file_is_parsed_once_and_again_when_it_changes(tmp_path, monkeypatch):
    load(tmp_path / "v.txt", "once 1 2\n")
    with monkeypatch.context() as patch:
        patch.delattr(module, "read_vectors")
        assert load_vectors(str(tmp_path / "v.txt"))[["once"]].tolist() == [[1, 2]]
    assert load(tmp_path / "v.txt", "once 3 4\n")[["once"]].tolist() == [[3, 4]]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("v.txt", "", "no vectors"),
        ("v.txt", "a 1 2\nb 1\n", 'line 2: "b" is not followed by 2'),
        ("v.txt", "a 1 2\nb 1 2 3\n", "line 2"),
        ("v.txt", "a 1 2\n\nb 1 nan\n", "line 3"),
        ("v.txt", "a 1 2\nb\n", "line 2"),
        ("v.txt", "a 1,5 2,5\n", "line 1"),
        ("v.txt", "3 2\na 1 2\n", "promises 3 words"),
        ("v.txt", "a " + "1 " * 200_000, "longer than"),
        ("v.bin", b"2 2\na \xff\xfe\x00\x01", "not UTF-8"),
        ("v.txt", TEXT.encode("utf-16"), "not UTF-8"),
        ("v.txt", "лёд 1 2\nвзгляд 3 4\n. 5 6".encode("cp1251"), "most words"),
        ("v.gz", gzip.compress(TEXT.encode())[:-12], "damaged"),
        ("v.zip", b"not a zip", "damaged"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_file_is_explained_every_time(tmp_path, name, data, message):
    for _ in range(2):
        with pytest.raises(UserError, match=message):
            load(tmp_path / name, data)


def test_a_few_unreadable_words_are_counted_also_from_the_cache(tmp_path, caplog):
    cut = "café".encode()[:-1]
    data = cut + b" 1 1\nicy 1 0\nstare 1 1\ncold 2 1\nwarm -1 0\n" + cut + b"\xff 3 3\n"
    (tmp_path / "words.txt").write_text("warm\ncold")
    for _ in range(2):
        caplog.clear()
        assert load(tmp_path / "v.vec", data)[["icy", "warm"]].tolist() == [[1, 0], [-1, 0]]
        assert "not UTF-8 text: 2 of 6." in caplog.text
    model = api.load_model("baseline", vectors="v.vec", lexicon="words.txt")
    assert api.interpret(model, "icy stare")[0].candidates[0].word == "cold"
    assert "2 of 6" in model.provenance["vectors_warning"]


@pytest.mark.parametrize("dimensions", [2, 50, 300])
@pytest.mark.parametrize("seed", range(5))
def test_word2vecs_binary_format_is_refused(tmp_path, dimensions, seed):
    table = np.random.default_rng(seed).normal(size=(20, dimensions)).astype(np.float32)
    rows = (b"word%d %s\n" % (n, row.tobytes()) for n, row in enumerate(table))
    with pytest.raises(UserError, match="save binary vectors as text"):
        load(tmp_path / "v.bin", b"20 %d\n" % dimensions + b"".join(rows))
