import json
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from tropelab.report.saving import save


def version(number, figure):
    summary = {"analyses": [], "subject": "same", "figures": [figure], "version": number}
    names = ["table.csv", figure, "report.html"]
    return {"results.json": json.dumps(summary).encode()} | dict.fromkeys(names, b"%d" % number)


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_a_later_version_leaves_no_figure_of_the_earlier_and_keeps_the_users_files(tmp_path):
    save(version(1, "figures/old.svg"), tmp_path, "")
    (tmp_path / "figures" / "mine.svg").write_bytes(b"mine")
    save(later := version(2, "figures/new.svg"), tmp_path, "")
    assert held(tmp_path) == later | {"figures/mine.svg": b"mine"}


@pytest.mark.parametrize("is_first", [True, False])
def test_an_interrupted_report_is_never_mixed_and_its_page_never_stands_alone(
    tmp_path, monkeypatch, is_first
):
    earlier, later = version(1, "figures/old.svg"), version(2, "figures/new.svg")

    def interrupting(act, steps, last):
        def acting(*arguments, **keywords):
            if next(steps) == last:
                raise KeyboardInterrupt
            return act(*arguments, **keywords)

        return acting

    for last in range(14):
        folder, steps = tmp_path / str(last), count()
        if not is_first:
            save(earlier, folder, "")
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            for name in ("write_bytes", "unlink", "replace", "rename"):
                patch.setattr(Path, name, interrupting(getattr(Path, name), steps, last))
            save(later, folder, "")
        left = held(folder)
        assert left.items() <= earlier.items() or left.items() <= later.items()
        if "report.html" in left or is_first:
            assert left in ({}, earlier, later)
        assert held(save(later, folder, "")) == later
