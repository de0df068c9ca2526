import pytest

from tests.support.language import WORDS


@pytest.fixture
def lexicon(tmp_path):
    (tmp_path / "features.txt").write_text("\n".join(WORDS), encoding="utf-8")
    return tmp_path / "features.txt"
